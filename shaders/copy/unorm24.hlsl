// 24-bit normalised depth to and from float. Both directions use integer arithmetic, because a
// float has no bit to spare and GPUs divide inexactly.

static const uint UNORM24_MAX = 0xFFFFFF;

// The float nearest to value / (2^24 - 1). In binary that quotient is `value` repeated for ever,
// so the first bit that does not fit is a one, and value / 2^24 always rounds up.
float Unorm24ToFloat(uint value)
{
    value &= UNORM24_MAX;
    return value == 0 ? 0.0 : asfloat(asuint(float(value) * (1.0 / 16777216.0)) + 1);
}

// floor(depth * (2^24 - 1) + 0.5), for depth clamped to [0, 1].
uint FloatToUnorm24(float depth)
{
    if (!(depth > 1.0 / 33554432.0))
        return 0;
    if (depth >= 1.0)
        return UNORM24_MAX;
    if (depth == 0.5)
        return 0x800000; // The only tie.

    // depth * 2^24 is mantissa / 2^shift, and multiplying by 2^24 - 1 instead takes between a half
    // and one off the mantissa.
    uint mantissa = (asuint(depth) & 0x7FFFFF) | 0x800000;
    uint shift = 126 - (asuint(depth) >> 23);
    return (mantissa - 1 + ((1u << shift) >> 1)) >> shift;
}

// The same for a driver that samples `value` as value * (1.0 / 16777215), which is up to one step
// too high. It samples the top two values alike, as 1.0.
uint HighFloatToUnorm24(float depth)
{
    uint value = FloatToUnorm24(depth);
    bool isBelow = value != 0 && depth < 1.0 && float(value - 1) * asfloat(0x33800001u) == depth;
    return isBelow ? value - 1 : value;
}
