// Lights a G-buffer: a low sun with soft shadows, the sky, the lamps, and the floor's reflection.
// compile: compute light crates/douze-cli/shaders/light.spv

#include "scene.hlsl"

Texture2D color_roughness : register(t0);
Texture2D normal_object : register(t1);
Texture2D<float> depth : register(t2);
Texture2D<float> shadow_map : register(t3);
// The scene as the floor sees it, flipped left to right. Alpha is the height above the floor.
Texture2D reflection : register(t4);
[[vk::image_format("rgba16f")]] RWTexture2D<float4> lit : register(u0);

static const float PI = 3.14159265;
static const float3 SUNLIGHT = float3(6.2, 4.3, 2.9);
// The tangent of the sun's radius, well above the real one, for wide penumbras.
static const float SUN_SIZE = 0.045;

struct Surface
{
    float3 position;
    float3 normal;
    float3 to_eye;
    float3 diffuse;
    float3 specular;
    float roughness;
};

// Point `index` of `count` on a sunflower spiral, which covers the unit disc evenly.
float2 spiral(uint index, uint count, float noise)
{
    float angle = 2.39996 * index + 2.0 * PI * noise;
    return sqrt((index + 0.5) / count) * float2(cos(angle), sin(angle));
}

float3 sky(float3 direction)
{
    float height = max(direction.y, 0.0);
    float sunward = 0.5 + 0.5 * dot(direction, to_sun);
    float3 horizon = lerp(float3(0.016, 0.026, 0.075), float3(1.5, 0.5, 0.3), pow(sunward, 4.0));
    float3 above = lerp(float3(0.004, 0.008, 0.03), float3(0.25, 0.3, 0.5), height * height);
    return lerp(above, horizon, exp(-9.0 * height));
}

// Percentage-closer soft shadows: the farther the blockers, the wider the filter.
float sunlit(Surface surface, float noise)
{
    float3 at = mul(to_shadow, float4(surface.position + 0.02 * surface.normal, 1.0)).xyz;
    float2 uv = 0.5 + float2(0.5, -0.5) * at.xy;
    // The taps follow the receiver's plane, so that it does not shade itself.
    float3 plane = mul(to_shadow, float4(surface.normal, 0.0)).xyz;
    float2 slope = float2(-1.0, 1.0) * plane.xy / min(plane.z, -0.002)
        / (2.0 * shadow_depth_per_width * shadow_depth_per_width);
    slope = clamp(slope, -4.0, 4.0);

    const float REACH = 0.014;
    float2 blockers = 0.0;
    for (uint i = 0; i < 10; i++)
    {
        float2 offset = REACH * spiral(i, 10, noise) * (i / 9.0);
        float gap = at.z + dot(slope, offset) - shadow_map.SampleLevel(unfiltered, uv + offset, 0.0);
        blockers += gap > 0.001 ? float2(gap, 1.0) : 0.0;
    }
    float gap = blockers.x / max(blockers.y, 1.0);
    float radius = clamp(gap * shadow_depth_per_width * SUN_SIZE, 0.0006, REACH);

    float shaded = 0.0;
    uint taps = blockers.y > 0.0 && all(abs(at.xy) < 1.0) && at.z < 1.0 ? 16 : 0;
    for (uint tap = 0; tap < taps; tap++)
    {
        float2 offset = radius * spiral(tap, 16, noise);
        shaded += 1.0 - shadow_map.SampleCmpLevelZero(nearer, uv + offset, at.z + dot(slope, offset));
    }
    return 1.0 - shaded / 16.0;
}

// Each object hides about as much sky as a sphere in its nearest part would.
float open_sky(Surface surface)
{
    float open = 1.0;
    for (uint i = 0; i < PICTURE; i++)
    {
        Object object = objects[i];
        float inset = min(object.half_size.x, min(object.half_size.y, object.half_size.z));
        float3 local = turn(surface.position - object.centre, -object.yaw);
        float3 core = object.half_size - inset;
        float3 toward = turn(clamp(local, -core, core) - local, object.yaw);
        float radius = 1.2 * inset + object.radius, squared = dot(toward, toward);
        open *= 1.0 - saturate(dot(surface.normal, toward) * rsqrt(squared) * radius * radius / squared);
    }
    return open;
}

// Lambert and GGX, times the cosine.
float3 reflected(Surface surface, float3 to_light)
{
    float3 halfway = normalize(to_light + surface.to_eye);
    float n_h = saturate(dot(surface.normal, halfway)), l_h = saturate(dot(to_light, halfway));
    float alpha_2 = pow(surface.roughness, 4.0), spread = n_h * n_h * (alpha_2 - 1.0) + 1.0;
    float3 fresnel = lerp(surface.specular, 1.0, pow(1.0 - l_h, 5.0));
    float3 highlight = fresnel * min(alpha_2 / (4.0 * spread * spread * max(l_h * l_h, 0.1)), 60.0);
    return (surface.diffuse + highlight) / PI * saturate(dot(surface.normal, to_light));
}

// What an object reflects: the picture, the floor or the sky.
float3 surroundings(Surface surface)
{
    float3 ray = reflect(-surface.to_eye, surface.normal);
    float3 ground = objects[FLOOR].color * (0.15 + SUNLIGHT * to_sun.y / PI);
    float blur = 0.02 + surface.roughness * surface.roughness;
    float3 distant = lerp(ground, 2.0 * sky(ray), smoothstep(-blur, blur, ray.y));

    Object panel = objects[PICTURE];
    float travel = (panel.centre.z - surface.position.z) / max(ray.z, 0.001);
    float2 hit = (surface.position + travel * ray - panel.centre).xy / panel.half_size.xy;
    float2 inside = saturate((1.0 - abs(hit)) / (2.0 * blur) + 0.5);
    float3 seen = on_backing(picture.SampleLevel(clamped, 0.5 + float2(0.5, -0.5) * hit, 5.0));
    return lerp(distant, seen, travel > 0.0 ? inside.x * inside.y : 0.0);
}

// The reflection blurs with height, as it does on polished stone.
float3 mirrored(float2 uv, float roughness, float noise, uint taps)
{
    uv.x = 1.0 - uv.x;
    float height = reflection.SampleLevel(clamped, uv, 0.0).a;
    float2 radius = roughness * float2(0.008, 0.04) * (0.1 + min(height, 1.5));
    float3 sum = 0.0;
    for (uint i = 0; i < taps; i++)
        sum += min(reflection.SampleLevel(clamped, uv + radius * spiral(i, taps, noise), 0.0).rgb, 4.0);
    return sum / max(taps, 1);
}

[numthreads(8, 8, 1)]
void light(uint2 pixel : SV_DispatchThreadID)
{
    float2 size = size_of(lit), uv = (pixel + 0.5) / size;
    if (any(pixel >= uint2(size)))
        return;
    int3 texel = int3(pixel, 0);
    float z = depth.Load(texel);
    float4 world = mul(from_clip, float4(float2(2.0, -2.0) * (uv - 0.5), max(z, 1e-5), 1.0));
    float3 position = world.xyz / world.w, ray = normalize(position - eye);
    if (z == 0.0)
    {
        lit[pixel] = float4(sky(ray), 1.0);
        return;
    }

    float4 material = color_roughness.Load(texel), geometry = normal_object.Load(texel);
    uint index = uint(geometry.w);
    Object object = objects[index];
    Surface surface = {
        position, normalize(geometry.xyz), -ray,
        material.rgb * (1.0 - object.metal), lerp(0.04, material.rgb, object.metal), material.a
    };
    float noise = noise_at(pixel);

    float3 color = SUNLIGHT * sunlit(surface, noise) * reflected(surface, to_sun);
    for (uint i = PICTURE + 1; i < FLOOR; i++)
    {
        Object lamp = objects[i];
        float3 toward = lamp.centre - position;
        float solid_angle = PI * lamp.radius * lamp.radius / dot(toward, toward);
        color += lamp.color * lamp.glow * solid_angle * reflected(surface, normalize(toward));
    }

    // Near the floor, a face that looks down sees little sky.
    float open = open_sky(surface) * lerp(0.6 + 0.4 * surface.normal.y, 1.0, saturate(position.y));
    float3 ambient = lerp(float3(0.13, 0.1, 0.1), float3(0.12, 0.17, 0.32), 0.5 + 0.5 * surface.normal.y);
    color += surface.diffuse * ambient * open;

    float grazing = pow(1.0 - saturate(dot(surface.normal, surface.to_eye)), 5.0);
    float3 fresnel = lerp(surface.specular, 1.0 - surface.roughness, grazing);
    float3 polish = mirrored(uv, surface.roughness, noise, index == FLOOR ? 14 : 0);
    color += index == FLOOR ? (fresnel + 0.05) * polish : fresnel * open * surroundings(surface);

    // The picture is lit from behind, so it keeps its own colours.
    color = (index == PICTURE ? 0.0 : color) + material.rgb * object.glow;
    float haze = 1.0 - exp(-0.09 * max(distance(position, eye) - 16.0, 0.0));
    lit[pixel] = float4(lerp(color, sky(ray), haze), position.y);
}
