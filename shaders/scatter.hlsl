// Copies words between buffers. Each group fills those words of one granule that its mask names.
// compile: compute main crates/douze-vk/shaders/scatter.spv --no-register-shifts

struct Granule
{
    uint *to;
    uint *from;
    uint2 mask;
};

// A uniform parameter is a push constant.
[numthreads(64, 1, 1)]
void main(uniform Granule *granules, uint3 group : SV_GroupID, uint word : SV_GroupIndex)
{
    int index = int(group.x);
    uint2 mask = granules[index].mask;
    if (((word < 32 ? mask.x : mask.y) >> (word & 31) & 1) != 0)
        granules[index].to[int(word)] = granules[index].from[int(word)];
}
