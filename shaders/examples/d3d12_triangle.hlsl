// The C++ example's textured triangle.
//
// also: .dxil
// compile: vertex vertex_main crates/douze-d3d12/examples/triangle_vertex.spv
// compile: fragment pixel_main crates/douze-d3d12/examples/triangle_pixel.spv

cbuffer Constants : register(b0) { float4 tint; };
Texture2D<float4> picture : register(t0);
SamplerState nearest : register(s0);

struct Fragment {
    float4 position : SV_Position;
    float2 uv : TEXCOORD;
};

Fragment vertex_main(float2 position : POSITION, float2 uv : TEXCOORD) {
    Fragment fragment = { float4(position, 0.5, 1), uv };
    return fragment;
}

float4 pixel_main(Fragment fragment) : SV_Target {
    return picture.Sample(nearest, fragment.uv) * tint;
}
