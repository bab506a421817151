// compile: compute main crates/douze/examples/spirv/bindless.spv

Texture2D<uint> textures[] : register(t0, space1);
StructuredBuffer<uint> choices : register(t0);
RWStructuredBuffer<uint> texels : register(u0);

[numthreads(4, 1, 1)]
void main(uint thread : SV_DispatchThreadID)
{
    texels[thread] = textures[NonUniformResourceIndex(choices[thread])].Load(int3(0, 0, 0));
}
