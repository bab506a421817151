// Builds a record for each indirect command, from a recipe that gives the source of each word.
// compile: compute main crates/douze-vk/shaders/gather_root_words.spv --no-register-shifts

// Places and strides are in words.
struct Constants
{
    uint commandCount;
    uint hasCount;
    uint recipe;
    uint commands;
    uint commandStride;
    uint records;
    uint recordStride;
    // The address of the first record.
    uint addressLow;
    uint addressHigh;
};

// The sources. Any other number is a literal.
static const uint ARGUMENT = 1, COUNTED_ARGUMENT = 2, INDEX = 3, ADDRESS_LOW = 4, ADDRESS_HIGH = 5;

[[vk::push_constant]] ConstantBuffer<Constants> constants;
// Word 0 is the count.
[[vk::binding(0)]] RWStructuredBuffer<uint> words;

[numthreads(64, 1, 1)]
void main(uint3 thread : SV_DispatchThreadID)
{
    if (thread.x >= constants.commandCount)
        return;

    uint command = constants.commands + thread.x * constants.commandStride;
    uint record = thread.x * constants.recordStride;
    uint low = constants.addressLow + 4 * record;
    bool runs = constants.hasCount == 0 || thread.x < words[0];
    for (uint i = 0; i < constants.recordStride; i++)
    {
        uint source = words[constants.recipe + 2 * i];
        uint value = words[constants.recipe + 2 * i + 1];
        if (source == COUNTED_ARGUMENT && !runs)
            value = 0;
        else if (source == ARGUMENT || source == COUNTED_ARGUMENT)
            value = words[command + value];
        else if (source == INDEX)
            value = thread.x;
        else if (source == ADDRESS_LOW)
            value = low;
        else if (source == ADDRESS_HIGH)
            value = constants.addressHigh + uint(low < constants.addressLow);
        words[constants.records + record + i] = value;
    }
}
