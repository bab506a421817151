// compile: compute cull crates/douze/examples/spirv/indirect_cull.spv
// compile: vertex place crates/douze/examples/spirv/indirect_vertex.spv
// compile: fragment paint crates/douze/examples/spirv/indirect_pixel.spv

cbuffer Constants : register(b0)
{
    float reach;
};
StructuredBuffer<float2> positions : register(t0);
// A count, and then from byte 16 the draws' arguments.
RWByteAddressBuffer commands : register(u0);

// Appends a draw for each point that is within reach of the centre.
[numthreads(64, 1, 1)]
void cull(uint index : SV_DispatchThreadID)
{
    if (length(positions[index]) > reach)
        return;
    uint slot;
    commands.InterlockedAdd(0, 1, slot);
    // One vertex, one instance, the start vertex and the start instance.
    commands.Store4(16 + 16 * slot, uint4(1, 1, index, 0));
}

float4 place(float2 position : POSITION) : SV_Position
{
    return float4(position, 0.0, 1.0);
}

float4 paint() : SV_Target
{
    return 1.0;
}
