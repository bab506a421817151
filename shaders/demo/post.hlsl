// Post-processing: a bloom pyramid, then tone mapping of each sample before they are averaged.
// compile: compute shrink crates/douze-cli/shaders/shrink.spv -DFORMAT='"rgba16f"'
// compile: compute grow crates/douze-cli/shaders/grow.spv -DFORMAT='"rgba16f"'
// compile: compute tone_map crates/douze-cli/shaders/tone_map.spv -DFORMAT='"rgba8"'

#include "scene.hlsl"

Texture2D source : register(t0);
Texture2D bloom : register(t1);
[[vk::image_format(FORMAT)]] RWTexture2D<float4> output : register(u0);

// Four bilinear taps, `reach` from the centre along each diagonal.
float3 blurred(Texture2D image, float2 uv, float2 reach)
{
    float3 sum = 0.0;
    for (uint i = 0; i < 4; i++)
        sum += image.SampleLevel(clamped, uv + reach * (2.0 * float2(i % 2, i / 2) - 1.0), 0.0).rgb;
    return sum / 4.0;
}

[numthreads(8, 8, 1)]
void shrink(uint2 pixel : SV_DispatchThreadID)
{
    float2 size = size_of(output);
    if (all(pixel < uint2(size)))
        output[pixel] = float4(blurred(source, (pixel + 0.5) / size, 0.45 / size), 1.0);
}

[numthreads(8, 8, 1)]
void grow(uint2 pixel : SV_DispatchThreadID)
{
    float2 size = size_of(output);
    if (any(pixel >= uint2(size)))
        return;
    float3 wider = blurred(bloom, (pixel + 0.5) / size, 1.2 / size);
    output[pixel] = float4(lerp(source.Load(int3(pixel, 0)).rgb, wider, 0.8), 1.0);
}

// Leaves colours alone up to the knee, so the picture keeps them, and rolls the rest off to white.
float3 compress(float3 color)
{
    const float KNEE = 0.8, ROOM = 1.0 - KNEE;
    float peak = max(KNEE, max(color.r, max(color.g, color.b)));
    float mapped = 1.0 - ROOM * ROOM / (peak - KNEE + ROOM);
    return lerp(mapped, color * mapped / peak, 1.0 / (1.0 + 0.25 * (peak - mapped)));
}

float3 to_srgb(float3 color)
{
    return select(color < 0.0031308, 12.92 * color, 1.055 * pow(color, 1.0 / 2.4) - 0.055);
}

[numthreads(8, 8, 1)]
void tone_map(uint2 pixel : SV_DispatchThreadID)
{
    float2 size = size_of(output), uv = (pixel + 0.5) / size;
    if (any(pixel >= uint2(size)))
        return;
    uint2 rendered;
    source.GetDimensions(rendered.x, rendered.y);
    uint side = rendered.x / uint(size.x);

    // Only what is brighter than the picture can be spreads, or its dark parts would fog.
    float3 halo = bloom.SampleLevel(clamped, uv, 0.0).rgb;
    halo *= 0.02 + 0.3 * smoothstep(0.0, 3.0, max(halo.r, max(halo.g, halo.b)));
    float vignette = 1.0 - 0.5 * smoothstep(0.3, 0.8, length(uv - 0.5));

    float3 sum = 0.0;
    for (uint i = 0; i < side * side; i++)
    {
        float3 color = source.Load(int3(pixel * side + uint2(i % side, i / side), 0)).rgb;
        sum += compress((color + halo) * vignette);
    }
    float dither = (noise_at(pixel) - 0.5) / 255.0;
    output[pixel] = float4(to_srgb(sum / (side * side)) + dither, 1.0);
}
