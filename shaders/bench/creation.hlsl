// A lit, shadowed material, for timing the creation of one pipeline from SPIR-V and from DXIL.
//
// compile: vertex vertex_main crates/douze-bench/shaders/creation_vertex.dxc.spv
// compile: vertex vertex_main crates/douze-bench/shaders/creation_vertex.dxil
// compile: fragment pixel_main crates/douze-bench/shaders/creation_pixel.dxc.spv
// compile: fragment pixel_main crates/douze-bench/shaders/creation_pixel.dxil

struct Vertex { float3 position; float3 normal; float2 uv; };
struct Light { float3 position; float range; float3 color; float unused; };

cbuffer View : register(b0) { float4x4 to_clip; float4x4 to_shadow; float3 eye; uint light_count; };
StructuredBuffer<Vertex> vertices : register(t0);
StructuredBuffer<Light> lights : register(t1);
Texture2D<float4> albedo_map : register(t2);
Texture2D<float2> surface_map : register(t3);
Texture2D<float> shadow_map : register(t4);
SamplerState filter : register(s0);

struct Pixel { float4 clip : SV_Position; float3 position : POSITION; float3 normal : NORMAL; float2 uv : TEXCOORD; };

Pixel vertex_main(uint id : SV_VertexID) {
    Vertex input = vertices[id];
    Pixel result = { mul(to_clip, float4(input.position, 1)), input.position, input.normal, input.uv };
    return result;
}

float3 reflectance(float3 normal, float3 view, float3 light, float3 albedo, float roughness, float metal) {
    float3 middle = normalize(view + light);
    float nl = saturate(dot(normal, light)), nv = saturate(dot(normal, view)), nm = saturate(dot(normal, middle));
    float alpha = pow(roughness, 4);
    float distribution = alpha / (3.14159 * pow(nm * nm * (alpha - 1) + 1, 2));
    float visibility = 0.5 / max(lerp(2 * nl * nv, nl + nv, roughness * roughness), 1e-4);
    float3 fresnel = lerp(lerp(0.04, albedo, metal), 1, pow(1 - saturate(dot(view, middle)), 5));
    return nl * (albedo * (1 - metal) / 3.14159 + distribution * visibility * fresnel);
}

float4 pixel_main(Pixel input) : SV_Target {
    float4 albedo = albedo_map.Sample(filter, input.uv);
    float2 surface = surface_map.Sample(filter, input.uv);
    float3 normal = normalize(input.normal), view = normalize(eye - input.position);
    float3 shadow = mul(to_shadow, float4(input.position, 1)).xyz;
    float lit = 0;
    [unroll] for (int tap = 0; tap < 9; tap++) {
        lit += shadow_map.SampleLevel(filter, shadow.xy + int2(tap % 3 - 1, tap / 3 - 1) / 2048.0, 0) > shadow.z;
    }
    float3 color = lit / 9 * reflectance(normal, view, float3(0, 1, 0), albedo.rgb, surface.x, surface.y);
    for (uint index = 0; index < light_count; index++) {
        Light light = lights[index];
        float3 offset = light.position - input.position;
        float falloff = saturate(1 - length(offset) / light.range);
        color += falloff * light.color * reflectance(normal, view, normalize(offset), albedo.rgb, surface.x, surface.y);
    }
    return float4(color, albedo.a);
}
