// Adds up the Vulkan queries that each of a run of D3D12 queries was split into.
// compile: compute main crates/douze-vk/shaders/sum_spans.spv --no-register-shifts

struct Constants
{
    uint firstSpan;
    uint spansPerQuery;
    uint firstQuery;
    uint queryCount;
    uint countersPerQuery;
    uint isBinary;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// 64-bit counts, low half first: not every device has 64-bit integers.
[[vk::binding(0)]] StructuredBuffer<uint2> spans;
[[vk::binding(1)]] RWStructuredBuffer<uint2> results;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.queryCount)
        return;

    uint first = constants.firstSpan + thread.x * constants.spansPerQuery;
    for (uint counter = 0; counter < constants.countersPerQuery; counter++)
    {
        uint2 sum = 0;
        for (uint i = 0; i < constants.spansPerQuery; i++)
        {
            uint2 span = spans[(first + i) * constants.countersPerQuery + counter];
            sum += span;
            if (sum.x < span.x)
                sum.y++;
        }
        if (constants.isBinary != 0)
            sum = uint2(min(sum.x | sum.y, 1u), 0);
        results[(constants.firstQuery + thread.x) * constants.countersPerQuery + counter] = sum;
    }
}
