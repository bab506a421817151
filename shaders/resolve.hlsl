// Resolves a band of a multisampled texture into a buffer, as the bits of the destination's texels.
//
// compile: compute main crates/douze-vk/shaders/resolve_float.spv --no-register-shifts -DSAMPLE=float4 -DFLOATS
// compile: compute main crates/douze-vk/shaders/resolve_uint.spv --no-register-shifts -DSAMPLE=uint4
// compile: compute main crates/douze-vk/shaders/resolve_sint.spv --no-register-shifts -DSAMPLE=int4

#include "copy/unorm24.hlsl"

// D3D12_RESOLVE_MODE; anything else is the average.
static const uint MODE_MIN = 1;
static const uint MODE_MAX = 2;

// Anything else is a float.
static const uint ENCODING_UNORM = 0;
static const uint ENCODING_SRGB = 1;
static const uint ENCODING_SNORM = 2;

struct Band {
    uint4 channel_shifts;
    uint4 channel_bits;
    uint2 origin;
    uint2 size;
    uint row_pitch;
    uint texel_bytes;
    uint sample_count;
    uint mode;
    uint encoding;
};

[[vk::push_constant]] ConstantBuffer<Band> band;
[[vk::binding(0)]] [[vk::image_format("unknown")]] Texture2DMS<SAMPLE> source;
[[vk::binding(1)]] RWStructuredBuffer<uint> destination;

SAMPLE resolve(uint2 pixel) {
    SAMPLE low = source.Load(pixel, 0);
    SAMPLE high = low;
    // Dividing by a power of two is exact, and doing it first cannot overflow.
    SAMPLE mean = low / int(band.sample_count);
    for (uint index = 1; index < band.sample_count; index++) {
        SAMPLE next = source.Load(pixel, index);
        low = min(low, next);
        high = max(high, next);
        mean += next / int(band.sample_count);
    }
    // The clamp undoes the sum's rounding where all samples are equal.
    return band.mode == MODE_MIN ? low : band.mode == MODE_MAX ? high : clamp(mean, low, high);
}

uint largest(uint bits) {
    return 0xFFFFFFFF >> (32 - bits);
}

#ifdef FLOATS
float to_srgb(float light) {
    return light <= 0.0031308 ? 12.92 * light : 1.055 * pow(light, 1 / 2.4) - 0.055;
}

// Five bits of exponent, rounded towards zero. f32tof16 would need the device to have half floats.
uint small_float(float size, uint mantissa_bits) {
    if (size < 1.0 / (1 << 14)) {
        return uint(size * (1 << (14 + mantissa_bits)));
    }
    if (isinf(size) || isnan(size)) {
        return 31 << mantissa_bits | uint(isnan(size));
    }
    return (asuint(size) - ((127 - 15) << 23)) >> (23 - mantissa_bits);
}

uint encode(float value, uint channel, uint bits) {
    if (bits == 24) {
        return FloatToUnorm24(value);
    }
    if (band.encoding == ENCODING_SRGB && channel < 3) {
        value = to_srgb(saturate(value));
    }
    if (band.encoding == ENCODING_UNORM || band.encoding == ENCODING_SRGB) {
        return uint(round(saturate(value) * largest(bits)));
    }
    if (band.encoding == ENCODING_SNORM) {
        return uint(int(round(clamp(value, -1, 1) * largest(bits - 1))));
    }
    if (bits == 16) {
        return (asuint(value) >> 31 << 15) | small_float(abs(value), 10);
    }
    return bits == 32 ? asuint(value) : small_float(abs(value), bits - 5);
}
#else
uint encode(uint value, uint channel, uint bits) {
    return value;
}
#endif

// A thread writes whole words: one texel, or the several that share a word.
[numthreads(8, 8, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    uint word_count = max(band.texel_bytes / 4, 1);
    uint texel_count = max(4 / band.texel_bytes, 1);
    uint first = thread.x * texel_count;
    if (first >= band.size.x || thread.y >= band.size.y) {
        return;
    }

    uint4 words = 0;
    for (uint texel = 0; texel < min(texel_count, band.size.x - first); texel++) {
        SAMPLE value = resolve(band.origin + uint2(first + texel, thread.y));
        for (uint channel = 0; channel < 4; channel++) {
            uint bits = band.channel_bits[channel];
            uint shift = band.channel_shifts[channel] + 8 * band.texel_bytes * texel;
            if (bits != 0) {
                words[shift / 32] |= (encode(value[channel], channel, bits) & largest(bits)) << shift % 32;
            }
        }
    }
    for (uint word = 0; word < word_count; word++) {
        destination[thread.y * band.row_pitch / 4 + thread.x * word_count + word] = words[word];
    }
}
