// Copies one sample of every pixel between multisampled colour, depth and stencil. Choosing the
// sample through the coverage mask needs no optional feature.
// compile: fragment ToColour crates/douze-vk/shaders/copy_depth_to_colour.spv -DFROM_DEPTH --no-register-shifts
// compile: fragment ToDepth crates/douze-vk/shaders/copy_depth_to_depth.spv -DFROM_DEPTH --no-register-shifts
// compile: fragment ToColour crates/douze-vk/shaders/copy_bits_to_colour.spv --no-register-shifts
// compile: fragment ToDepth crates/douze-vk/shaders/copy_bits_to_depth.spv --no-register-shifts
// compile: fragment ToStencil crates/douze-vk/shaders/copy_bits_to_stencil.spv --no-register-shifts

#include "unorm24.hlsl"

struct Constants
{
    uint sample;
    uint sourceDepthBits; // 16, 24 or 32, as D3D12 sees the format
    uint targetDepthBits;
    uint stencilBit;
    uint sourceReadsHigh;
    int shiftX; // from a pixel of the target to its source
    int shiftY;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;

#ifdef FROM_DEPTH
[[vk::binding(0)]] Texture2DMS<float> source;

uint LoadBits(float4 position)
{
    float depth = source.Load(int2(position.xy) + int2(constants.shiftX, constants.shiftY), constants.sample);
    if (constants.sourceDepthBits == 16)
        return uint(depth * 65535.0 + 0.5);
    if (constants.sourceDepthBits == 32)
        return asuint(depth);
    return constants.sourceReadsHigh != 0 ? HighFloatToUnorm24(depth) : FloatToUnorm24(depth);
}
#else
[[vk::binding(0)]] [[vk::image_format("unknown")]] Texture2DMS<uint> source;

uint LoadBits(float4 position)
{
    return source.Load(int2(position.xy) + int2(constants.shiftX, constants.shiftY), constants.sample);
}
#endif

uint ToColour(float4 position : SV_Position, out uint coverage : SV_Coverage) : SV_Target
{
    coverage = 1u << constants.sample;
    return LoadBits(position);
}

float ToDepth(float4 position : SV_Position, out uint coverage : SV_Coverage) : SV_Depth
{
    coverage = 1u << constants.sample;
    uint bits = LoadBits(position);
    if (constants.targetDepthBits == 16)
        return float(bits) / 65535.0;
    return constants.targetDepthBits == 24 ? Unorm24ToFloat(bits) : saturate(asfloat(bits));
}

// Few devices let a shader write stencil, so each bit is a draw that covers the samples having it.
uint ToStencil(float4 position : SV_Position) : SV_Coverage
{
    return ((LoadBits(position) >> constants.stencilBit) & 1) << constants.sample;
}
