// compile: vertex place crates/douze-cli/examples/tutorial/vertex.spv
// compile: fragment shade crates/douze-cli/examples/tutorial/pixel.spv

cbuffer Constants : register(b0)
{
    float4x4 world;
    float4x4 view_projection;
};
Texture2D albedo : register(t0);
SamplerState bilinear : register(s0);

struct Varyings
{
    float4 position : SV_Position;
    float3 normal : NORMAL;
    float2 uv : TEXCOORD;
};

Varyings place(float3 position : POSITION, float3 normal : NORMAL, float2 uv : TEXCOORD)
{
    Varyings output;
    output.position = mul(view_projection, mul(world, float4(position, 1.0)));
    output.normal = mul(world, float4(normal, 0.0)).xyz;
    output.uv = uv;
    return output;
}

float4 shade(Varyings input) : SV_Target
{
    float3 to_light = normalize(float3(-0.4, 1.0, -0.5));
    float light = 0.08 + 0.92 * saturate(dot(normalize(input.normal), to_light));
    return float4(albedo.Sample(bilinear, input.uv).rgb * light, 1.0);
}
