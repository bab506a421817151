// Gives timestamps the high bits that the device's counter lacks.
// compile: compute main crates/douze-vk/shaders/extend_timestamps.spv --no-register-shifts

struct Constants
{
    uint firstQuery;
    uint queryCount;
    uint missingBits;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// The high half of the time at which the list was submitted.
[[vk::binding(0)]] StructuredBuffer<uint> now;
// Low half first: not every device has 64-bit integers.
[[vk::binding(1)]] RWStructuredBuffer<uint2> results;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.queryCount)
        return;

    uint index = constants.firstQuery + thread.x;
    uint near = now[0];
    int ahead = int((results[index].y - near) << constants.missingBits) >> constants.missingBits;
    results[index].y = near + uint(ahead);
}
