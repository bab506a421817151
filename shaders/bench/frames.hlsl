// The shaders of the whole frames, as a Direct3D 12 renderer writes them.
//
// compile: vertex mesh crates/douze-bench/shaders/frames/mesh.spv
// compile: vertex full_screen crates/douze-bench/shaders/frames/full_screen.spv
// compile: fragment four_maps crates/douze-bench/shaders/frames/four_maps.spv
// compile: fragment two_of_all crates/douze-bench/shaders/frames/two_of_all.spv
// compile: fragment fade crates/douze-bench/shaders/frames/fade.spv
// compile: compute increment crates/douze-bench/shaders/frames/increment.spv

cbuffer Object : register(b0) { float4 translation; };
cbuffer Material : register(b1) { float4 base_color; };
cbuffer Choice : register(b2) { uint4 chosen; };
Texture2D<float4> material_maps[4] : register(t0);
Texture2D<float4> every_map[] : register(t0, space1);
Texture2D<float4> previous_pass : register(t0, space2);
RWByteAddressBuffer counters : register(u0);
SamplerState linear_wrap : register(s0);

float4 mesh(float3 position : POSITION) : SV_Position {
    return float4(translation.xyz + position, 1);
}

float4 full_screen(uint vertex : SV_VertexID) : SV_Position {
    return float4(float2(vertex & 1, vertex >> 1) * 4 - 1, 0, 1);
}

float4 four_maps(float4 pixel : SV_Position) : SV_Target {
    float4 color = base_color;
    [ForceUnroll] for (int i = 0; i < 4; i++) {
        color += material_maps[i].Sample(linear_wrap, pixel.xy);
    }
    return color;
}

float4 two_of_all(float4 pixel : SV_Position) : SV_Target {
    float4 first = every_map[chosen.x].Sample(linear_wrap, pixel.xy);
    return first + every_map[chosen.y].Sample(linear_wrap, pixel.xy);
}

float4 fade(float4 pixel : SV_Position) : SV_Target {
    return lerp(previous_pass.Sample(linear_wrap, pixel.xy / 256), 0.5, 0.5);
}

[numthreads(64, 1, 1)]
void increment(uint thread : SV_DispatchThreadID) {
    counters.Store(thread * 4, counters.Load(thread * 4) + 1);
}
