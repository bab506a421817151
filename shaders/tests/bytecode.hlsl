// What only DXIL and DXBC can say. Compute shaders report through the root UAV at u0.
//
// compile: compute far_registers tests/bytecode/far_registers.dxil --names
// compile: compute far_registers tests/bytecode/far_registers.dxbc
// compile: compute constant tests/bytecode/one.dxil -DCONSTANT=1
// compile: compute constant tests/bytecode/two.dxil -DCONSTANT=2
// compile: compute reverse tests/bytecode/reverse.dxil
// compile: compute reverse tests/bytecode/reverse.dxbc
// compile: compute shuffle tests/bytecode/shuffle.dxil
// compile: compute shuffle tests/bytecode/shuffle.dxbc
// compile: compute count_in_range tests/bytecode/count_in_range.dxil
// compile: compute count_in_heap tests/bytecode/count_in_heap.dxil --model=6_6
// compile: compute waves tests/bytecode/waves.dxil --model=6_5
// compile: compute lanes tests/bytecode/lanes_8.dxil -DLANES=8 --model=6_6
// compile: compute lanes tests/bytecode/lanes_32.dxil -DLANES=32 --model=6_6
// compile: compute halves tests/bytecode/halves.dxil --model=6_2 -enable-16bit-types
// compile: compute wide tests/bytecode/wide.dxil
// compile: compute model_6_6 tests/bytecode/model_6_6.dxil --model=6_6
// compile: vertex packed tests/bytecode/packed.dxil --names
// compile: vertex packed tests/bytecode/packed.dxbc
// compile: fragment unpack tests/bytecode/unpack.dxil
// compile: fragment unpack tests/bytecode/unpack.dxbc
// compile: fragment count_samples tests/bytecode/count_samples.dxil
// compile: fragment in_order tests/bytecode/in_order.dxil
// compile: fragment in_order tests/bytecode/in_order.dxbc
// compile: geometry split tests/bytecode/split.dxil
// compile: hull measure tests/bytecode/measure.dxil
// compile: domain place tests/bytecode/place.dxil

#ifndef CONSTANT
#define CONSTANT 0
#endif

RWStructuredBuffer<uint> results : register(u0);
cbuffer Arguments : register(b0) { uint argument; };

cbuffer Far : register(b4000, space9) { uint4 unread; uint far_constant; };
StructuredBuffer<uint3> far_buffer : register(t123456, space77777);

[numthreads(2, 3, 4)]
void far_registers() { results[0] = far_constant + far_buffer[1].z; }

[numthreads(1, 1, 1)]
void constant() { results[0] = CONSTANT; }

RWStructuredBuffer<uint> exchange : register(u1);

// Each thread reads what another has written.
[numthreads(64, 1, 1)]
void reverse(uint id : SV_GroupIndex) {
    exchange[id] = id + argument;
    DeviceMemoryBarrierWithGroupSync();
    results[id] = exchange[63 - id];
}

ByteAddressBuffer raw_words : register(t0);
StructuredBuffer<uint> words : register(t1);

// Indices that look like a scale and a bias, and are not.
[numthreads(8, 1, 1)]
void shuffle(uint id : SV_GroupIndex) {
    results[id] = words[7 - id];
    results[8 + id] = words[id ^ 2];
    results[16 + id] = words[id | 4];
    results[24 + id] = raw_words.Load(28 - 4 * id);
    results[32 + id] = raw_words.Load(4 * id ^ 8);
    InterlockedAdd(results[40 + (id ^ 6)], id);
    InterlockedAdd(results[55 - id], id);
}

// The compiler packs the first three values into one register.
struct Packed {
    float4 position : SV_Position;
    nointerpolation uint first : FIRST;
    nointerpolation uint2 second : SECOND_VALUE7;
    nointerpolation uint third : THIRD;
    nointerpolation uint rows[2] : ROW3;
};

Packed packed(uint id : SV_VertexID, uint tag : TAG2) {
    float4 position = float4(float(id & 1) * 4 - 1, 1 - float(id >> 1) * 4, 0, 1);
    Packed result = { position, 1, uint2(2, 3), tag, { 5, 6 } };
    return result;
}

// The second pixel of a row is discarded, and its neighbour still has derivatives.
uint unpack(Packed input) : SV_Target {
    if (input.position.x > 1) {
        discard;
    }
    uint slope = uint(ddx(7 * input.position.x));
    return slope << 12 | input.rows[1] << 8 | input.third << 4 | input.second.y;
}

RasterizerOrderedStructuredBuffer<uint> history : register(u0, space2);

// Appends the tag of each triangle to a number, which shows the order in which they ran.
void in_order(Packed input) { history[0] = history[0] * 10 + input.third; }

#ifndef DXBC

void count_samples() { results[0] = GetRenderTargetSampleCount(); }

RWByteAddressBuffer bytes : register(u1);
RWStructuredBuffer<uint> lists[] : register(u0, space1);

[numthreads(6, 1, 1)]
void count_in_range(uint id : SV_GroupIndex) {
    RWStructuredBuffer<uint> list = lists[NonUniformResourceIndex(id % 2)];
    list[list.IncrementCounter()] = 7 + id % 2;
}

[numthreads(4, 1, 1)]
void waves(uint id : SV_GroupIndex) {
    results[id] = WavePrefixSum(id + argument);
    results[4 + id] = WaveReadLaneAt(10 * id, 3 - id);
    results[8 + id] = WaveMatch(id % 2).x;
}

#if __SHADER_TARGET_MINOR >= 6

struct Amount { uint value; };

// Descriptor 2 is a constant buffer.
[numthreads(6, 1, 1)]
void count_in_heap(uint id : SV_GroupIndex) {
    RWStructuredBuffer<uint> list = ResourceDescriptorHeap[NonUniformResourceIndex(id % 2)];
    ConstantBuffer<Amount> amount = ResourceDescriptorHeap[2];
    list[list.IncrementCounter()] = amount.value + id % 2;
}

#ifdef LANES
[WaveSize(LANES)] [numthreads(64, 1, 1)]
void lanes() { results[0] = WaveActiveCountBits(true); }
#endif

[numthreads(2, 2, 1)]
void model_6_6(uint2 id : SV_GroupThreadID) {
    bytes.InterlockedAdd64(0, 0xc0000000ull);
    float height = 3.0 * id.x + 5.0 * id.y;
    results[0] = uint(ddx(height));
    results[1] = uint(ddy(height));
    results[2] = pack_clamp_u8(int4(1, 2, 300, -4) * int(argument));
    results[3] = dot4add_u8packed(0x01020304 * argument, 0x01010101, 100);
}

#endif

#ifdef __HLSL_ENABLE_16_BIT
[numthreads(1, 1, 1)]
void halves() {
    // 2049 is the first integer that a half cannot hold.
    results[0] = uint(half(argument) + half(2048.0));
    bytes.Store<uint16_t>(2, uint16_t(argument) - uint16_t(2));
}
#endif

[numthreads(1, 1, 1)]
void wide() {
    uint64_t square = uint64_t(argument) * argument;
    results[0] = uint(square);
    results[1] = uint(square >> 32);
    asuint(double(argument) + 0.25, results[2], results[3]);
}

struct Even { uint value : EVEN; };
struct Odd { uint2 values : ODD; };

[maxvertexcount(1)]
void split(point Packed input[1], inout PointStream<Even> evens, inout PointStream<Odd> odds) {
    uint tag = input[0].third;
    if (tag % 2 == 0) {
        Even even = { tag };
        evens.Append(even);
    } else {
        Odd odd = { uint2(tag, 100 + tag) };
        odds.Append(odd);
    }
}

struct Line { float factors[2] : SV_TessFactor; uint sum : SUM; };
struct End { uint tag : TAG; };

Line sum_tags(InputPatch<Packed, 2> patch) {
    Line result = { { 1, 1 }, patch[0].third + patch[1].third };
    return result;
}

[domain("isoline")] [partitioning("integer")] [outputtopology("point")]
[outputcontrolpoints(2)] [patchconstantfunc("sum_tags")]
End measure(InputPatch<Packed, 2> patch, uint id : SV_OutputControlPointID) {
    End end = { patch[id].third };
    return end;
}

// A point for each end of the line, with its own tag and the sum of both.
[domain("isoline")]
void place(Line whole, float2 at : SV_DomainLocation, const OutputPatch<End, 2> patch,
        out float4 position : SV_Position, out uint2 tags : TAGS) {
    position = float4(0, 0, 0, 1);
    tags = uint2(patch[uint(at.x)].tag, whole.sum);
}

#endif
