// Fills a buffer with 16 bytes over and over, where vkCmdFillBuffer repeats only four.
//
// compile: compute main crates/douze-vk/shaders/fill.spv --no-register-shifts

struct Fill {
    uint4 pattern;
    uint count;
};

[[vk::push_constant]] ConstantBuffer<Fill> fill;
[[vk::binding(0)]] RWStructuredBuffer<uint4> destination;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID) {
    if (thread.x < fill.count) {
        destination[thread.x] = fill.pattern;
    }
}
