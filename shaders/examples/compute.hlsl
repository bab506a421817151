// compile: compute main crates/douze/examples/spirv/compute.spv

cbuffer Constants : register(b0)
{
    uint stride;
};
RWStructuredBuffer<uint> numbers : register(u0);

// One step of a sum: the lower half takes in the upper.
[numthreads(64, 1, 1)]
void main(uint index : SV_DispatchThreadID)
{
    if (index < stride)
        numbers[index] += numbers[index + stride];
}
