// compile: vertex place crates/douze/examples/spirv/triangle_vertex.spv
// compile: fragment paint crates/douze/examples/spirv/triangle_pixel.spv

struct Varyings
{
    float4 position : SV_Position;
    float3 color : COLOR;
};

Varyings place(float2 position : POSITION, float3 color : COLOR)
{
    return { float4(position, 0.0, 1.0), color };
}

float4 paint(Varyings input) : SV_Target
{
    return float4(input.color, 1.0);
}
