// Rewrites a copy of some indirect commands, for a Vulkan command that cannot take them as they are.
// compile: compute main crates/douze-vk/shaders/rewrite_commands.spv --no-register-shifts

struct Constants
{
    uint commandCount;
    uint strideInWords;
    uint hasCount;
    // Added to the start index of indexed draws; otherwise 0.
    uint indexShift;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// The count, and then the commands. Each starts with its vertices, indices or groups along x.
[[vk::binding(0)]] RWStructuredBuffer<uint> words;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.commandCount)
        return;

    uint command = 1 + thread.x * constants.strideInWords;
    if (constants.hasCount != 0 && thread.x >= words[0])
        words[command] = 0;
    words[command + 2] += constants.indexShift;
}
