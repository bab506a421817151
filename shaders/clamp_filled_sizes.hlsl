// Limits the filled size of each stream-output slot to the size of its view.
// compile: compute main crates/douze-vk/shaders/clamp_filled_sizes.spv --no-register-shifts

struct Constants
{
    uint4 viewSizes;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
[[vk::binding(0)]] RWStructuredBuffer<uint4> filledSizes;

[numthreads(1, 1, 1)]
void main()
{
    filledSizes[0] = min(filledSizes[0], constants.viewSizes);
}
