// compile: compute evaluate crates/douze-vk/shaders/evaluate_predicate.spv --no-register-shifts
// compile: compute undo crates/douze-vk/shaders/undo_if_skipped.spv --no-register-shifts

struct Constants
{
    // For `evaluate`, whether zero skips. For `undo`, the number of elements.
    uint value;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// D3D12's 64 bits, which `evaluate` replaces with Vulkan's 32: commands run unless word 0 is zero.
[[vk::binding(0)]] RWStructuredBuffer<uint> predicate;
[[vk::binding(1)]] StructuredBuffer<uint4> before;
[[vk::binding(2)]] RWStructuredBuffer<uint4> after;

[numthreads(1, 1, 1)]
void evaluate()
{
    bool isZero = (predicate[0] | predicate[1]) == 0;
    // The largest number can also serve as the count of indirect commands.
    predicate[0] = isZero == (constants.value != 0) ? 0 : 0xffffffff;
}

[numthreads(64, 1, 1)]
void undo(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x < constants.value && predicate[0] == 0)
        after[thread.x] = before[thread.x];
}
