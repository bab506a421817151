// Converts packed 24-bit depth in place, between what Vulkan copies and what D3D12 copies.
// compile: compute main crates/douze-vk/shaders/convert_depth.spv --no-register-shifts

#include "unorm24.hlsl"

// The values of `douze_map::DepthConversion`.
static const uint ZERO_TOP_BYTE = 0;
static const uint FLOAT_TO_UNORM24 = 1;

struct Constants
{
    uint conversion;
    uint texelCount;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
[[vk::binding(0)]] RWStructuredBuffer<uint> texels;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.texelCount)
        return;

    uint bits = texels[thread.x];
    if (constants.conversion == ZERO_TOP_BYTE)
        bits &= UNORM24_MAX;
    else if (constants.conversion == FLOAT_TO_UNORM24)
        bits = FloatToUnorm24(asfloat(bits));
    else
        bits = asuint(Unorm24ToFloat(bits));
    texels[thread.x] = bits;
}
