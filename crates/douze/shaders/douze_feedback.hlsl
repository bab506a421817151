// Sampler feedback for douze: records which regions of which mips a sample reads.
//
//     Texture2D<float4> albedo : register(t0);
//     SamplerState albedoSampler : register(s0);
//     FEEDBACK_MAP feedback : register(u0);
//
//     WriteSamplerFeedback(feedback, albedo, albedoSampler, FeedbackTrilinear(FEEDBACK_WRAP), uv);
//
// WriteSamplerFeedbackBias, ...Level and ...Grad take the further arguments of SampleBias,
// SampleLevel and SampleGrad. A Texture2DArray takes a float3 location. The plain and bias forms
// need derivatives, so they are for pixel shaders, where [earlydepthstencil] keeps hidden pixels
// from writing.
//
// Both kinds of map are an array of uints with a texel for each region of mip 0. Sampling region
// (x, y) of mip n sets bit n of texel (x, y).

#ifndef DOUZE_FEEDBACK_HLSL
#define DOUZE_FEEDBACK_HLSL

// The type of a feedback map, whatever its kind and array size.
#define FEEDBACK_MAP [[vk::image_format("r32ui")]] RWTexture2DArray<uint>

// The values of D3D12_TEXTURE_ADDRESS_MODE that feedback supports.
static const uint FEEDBACK_WRAP = 1;
static const uint FEEDBACK_CLAMP = 3;

// What a shader cannot ask of a SamplerState. Constants here fold away the code of other filters.
struct FeedbackSampler {
    uint2 address;       // for u and v
    bool linearTexels;   // the minification or magnification filter is linear
    bool linearMips;     // the mip filter is linear
    uint maxAnisotropy;  // 1 for a filter that is not anisotropic
    float mipLodBias;    // the sampler's own bias
};

FeedbackSampler FeedbackAnisotropic(uint2 address, uint maxAnisotropy) {
    FeedbackSampler filter = { address, true, true, maxAnisotropy, 0.0 };
    return filter;
}

FeedbackSampler FeedbackTrilinear(uint2 address) {
    return FeedbackAnisotropic(address, 1);
}

FeedbackSampler FeedbackPoint(uint2 address) {
    FeedbackSampler filter = { address, false, false, 1, 0.0 };
    return filter;
}

namespace douze_feedback {

// The tracked texture, and the place at which it is sampled.
struct Location {
    uint2 size;
    uint slices;
    uint mips;
    float3 uv;
};

// Along one axis of a mip of `size` texels: the first region within `radius` texels of `u`, how many
// are, and how many the mip has. Regions past the last continue at the first.
uint3 RegionSpan(float u, float radius, uint size, uint shift, uint address) {
    uint regions = ((size - 1) >> shift) + 1;
    bool wraps = address == FEEDBACK_WRAP;
    float centre = (wraps ? frac(u) : u) * size;
    float2 ends = floor(float2(centre - radius, centre + radius));
    bool2 crosses = bool2(wraps && ends.x < 0.0, wraps && ends.y >= size);
    if (wraps && ends.y - ends.x >= size) {
        return uint3(0, regions, regions);
    }
    ends += float2(crosses.x ? 1.0 : 0.0, crosses.y ? -1.0 : 0.0) * size;
    // The integer minimum bounds the result even if the location is not a number.
    uint2 span = min(uint2(clamp(ends, 0.0, float(size))), size - 1) >> shift;
    uint count = span.y - span.x + 1 + (any(crosses) ? regions : 0);
    return uint3(span.x, min(count, regions), regions);
}

void Mark(RWTexture2DArray<uint> map, uint3 texel, uint3 grid, uint mip) {
    texel = min(texel, grid - 1); // in case the texture is not the one that was paired
    // Thousands of pixels ask for the same bit. All but the first few only read it.
    if ((map[texel] & (1u << mip)) == 0) {
        InterlockedOr(map[texel], 1u << mip);
    }
}

// Marks every region within `reach` of the location, at the levels of detail `lods.x` to `lods.y`.
void Write(RWTexture2DArray<uint> map, Location at, FeedbackSampler filter,
        float2 lods, float2 reach) {
    uint3 grid;
    map.GetDimensions(grid.x, grid.y, grid.z);
    // A real map is at least two regions wide; a null one records nothing.
    if (grid.x < 2 || at.mips == 0) {
        return;
    }
    // Only one power of two divides the texture into that many regions.
    uint2 shift = firstbithigh(at.size - 1) - firstbithigh(grid.xy - 1);
    uint slice = min(uint(max(round(at.uv.z), 0.0)), at.slices - 1);

    lods = clamp(lods, 0.0, float(at.mips - 1));
    lods = filter.linearMips ? float2(floor(lods.x), ceil(lods.y)) : ceil(lods - 0.5);
    float filterRadius = filter.maxAnisotropy > 1 ? 1.5 : filter.linearTexels ? 0.5 : 0.0;
    float2 uv = at.uv.xy - float2(filter.address == FEEDBACK_WRAP) * floor(at.uv.xy);
    uint lastMip = min(uint(lods.y), at.mips - 1);
    for (uint mip = uint(lods.x); mip <= lastMip; mip++) {
        uint2 size = max(at.size >> mip, 1);
        float2 radius = min(reach, 2.0) * size + filterRadius;
        // Most footprints lie inside one region.
        float2 low = uv * size - radius, high = uv * size + radius;
        uint2 region = uint2(low) >> shift;
        [branch] if (all(low >= 0.0) && all(high < size) && all(region == uint2(high) >> shift)) {
            Mark(map, uint3(region, slice), grid, mip);
            continue;
        }
        uint3 xs = RegionSpan(at.uv.x, radius.x, size.x, shift.x, filter.address.x);
        uint3 ys = RegionSpan(at.uv.y, radius.y, size.y, shift.y, filter.address.y);
        for (uint y = ys.x; y < ys.x + ys.y; y++) {
            for (uint x = xs.x; x < xs.x + xs.y; x++) {
                Mark(map, uint3(x < xs.z ? x : x - xs.z, y < ys.z ? y : y - ys.z, slice), grid, mip);
            }
        }
    }
}

// How far from the location an anisotropic filter may place its taps. That is half the pixel's
// footprint on most hardware, but some filters overlap their neighbours or widen with the bias.
float2 Reach(FeedbackSampler filter, float2 dx, float2 dy, float bias) {
    float scale = exp2(max(bias + filter.mipLodBias, 0.0));
    return filter.maxAnisotropy > 1 ? scale * (abs(dx) + abs(dy)) : float2(0.0, 0.0);
}

// How far either way a sample's level of detail may be from ours. Hardware approximates lengths
// and logarithms, but is exact along an axis and at a power of two, where whole biases switch mips.
float2 Slack(bool isExact) {
    return isExact ? float2(0.0, 0.0) : float2(-0.0625, 0.0625);
}

// The least and the greatest level of detail that hardware may choose for these gradients. It may
// measure the footprint by its longer side, or by the major axis of its ellipse.
float2 GradientLods(Location at, FeedbackSampler filter, float2 dx, float2 dy) {
    dx *= at.size;
    dy *= at.size;
    float xx = dot(dx, dx), yy = dot(dy, dy);
    float axis = 0.5 * (xx + yy + length(float2(xx - yy, 2.0 * dot(dx, dy))));
    float2 widths = max(sqrt(float2(max(xx, yy), axis)), 1e-10);
    if (filter.maxAnisotropy > 1) {
        // Rounding the number of taps, at worst to a power of two, can halve or double each one.
        float2 minor = abs(dx.x * dy.y - dx.y * dy.x) / widths.yx;
        float2 tap = max(minor, widths / filter.maxAnisotropy);
        widths = float2(0.5 * tap.x, min(2.0 * tap.y, widths.y));
    }
    bool isExact = dx.x * dx.y == 0.0 && dy.x * dy.y == 0.0 && frac(filter.mipLodBias) == 0.0;
    return log2(widths) + filter.mipLodBias + Slack(isExact);
}

} // namespace douze_feedback

// HLSL compilers disagree on generics, so a macro declares the operations for each texture type.
#define DOUZE_FEEDBACK_OPERATIONS(TEXTURE, COORDINATE)                                             \
    void WriteSamplerFeedbackBias(RWTexture2DArray<uint> map, TEXTURE tracked,                     \
            SamplerState state, FeedbackSampler filter, COORDINATE uv, float bias) {               \
        float lod = tracked.CalculateLevelOfDetailUnclamped(state, uv.xy) + bias;                  \
        float2 lods = lod + douze_feedback::Slack(frac(bias + filter.mipLodBias) == 0.0);          \
        float2 reach = douze_feedback::Reach(filter, ddx(uv.xy), ddy(uv.xy), bias);                \
        douze_feedback::Write(map, DouzeFeedbackLocate(tracked, uv), filter, lods, reach);         \
    }                                                                                              \
    void WriteSamplerFeedback(RWTexture2DArray<uint> map, TEXTURE tracked,                         \
            SamplerState state, FeedbackSampler filter, COORDINATE uv) {                           \
        WriteSamplerFeedbackBias(map, tracked, state, filter, uv, 0.0);                            \
    }                                                                                              \
    void WriteSamplerFeedbackLevel(RWTexture2DArray<uint> map, TEXTURE tracked,                    \
            SamplerState state, FeedbackSampler filter, COORDINATE uv, float lod) {                \
        douze_feedback::Location at = DouzeFeedbackLocate(tracked, uv);                            \
        douze_feedback::Write(map, at, filter, lod + filter.mipLodBias, 0.0);                      \
    }                                                                                              \
    void WriteSamplerFeedbackGrad(RWTexture2DArray<uint> map, TEXTURE tracked,                     \
            SamplerState state, FeedbackSampler filter, COORDINATE uv, float2 dx, float2 dy) {     \
        douze_feedback::Location at = DouzeFeedbackLocate(tracked, uv);                            \
        float2 lods = douze_feedback::GradientLods(at, filter, dx, dy);                            \
        douze_feedback::Write(map, at, filter, lods, douze_feedback::Reach(filter, dx, dy, 0.0));  \
    }

#define DOUZE_FEEDBACK_TEXEL_TYPE(TEXEL)                                                           \
    douze_feedback::Location DouzeFeedbackLocate(Texture2D<TEXEL> tracked, float2 uv) {            \
        douze_feedback::Location at = { uint2(0, 0), 1, 0, float3(uv, 0.0) };                      \
        tracked.GetDimensions(0, at.size.x, at.size.y, at.mips);                                   \
        return at;                                                                                 \
    }                                                                                              \
    douze_feedback::Location DouzeFeedbackLocate(Texture2DArray<TEXEL> tracked, float3 uv) {       \
        douze_feedback::Location at = { uint2(0, 0), 0, 0, uv };                                   \
        tracked.GetDimensions(0, at.size.x, at.size.y, at.slices, at.mips);                        \
        return at;                                                                                 \
    }                                                                                              \
    DOUZE_FEEDBACK_OPERATIONS(Texture2D<TEXEL>, float2)                                            \
    DOUZE_FEEDBACK_OPERATIONS(Texture2DArray<TEXEL>, float3)

DOUZE_FEEDBACK_TEXEL_TYPE(float)
DOUZE_FEEDBACK_TEXEL_TYPE(float2)
DOUZE_FEEDBACK_TEXEL_TYPE(float3)
DOUZE_FEEDBACK_TEXEL_TYPE(float4)

#undef DOUZE_FEEDBACK_TEXEL_TYPE
#undef DOUZE_FEEDBACK_OPERATIONS

#endif
