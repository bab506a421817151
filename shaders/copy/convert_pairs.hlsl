// Converts between the words of a pair format and the two texels that an image holds for each.
// compile: compute main crates/douze-vk/shaders/convert_pairs.spv --no-register-shifts

struct Constants
{
    // The two bytes of a word that are its greens.
    uint greens;
    // Whether the texels are the source. Otherwise the words are.
    uint readsTexels;
    uint pairCount;
};

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// One word for each pair, and then two texels for each.
[[vk::binding(0)]] RWStructuredBuffer<uint> scratch;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.pairCount)
        return;

    uint left = constants.pairCount + 2 * thread.x;
    uint word = scratch[constants.readsTexels != 0 ? left : thread.x];
    uint halvesSwapped = word << 16 | word >> 16;
    scratch[thread.x] = word;
    scratch[left] = word;
    scratch[left + 1] = (word & ~constants.greens) | (halvesSwapped & constants.greens);
}
