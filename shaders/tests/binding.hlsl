// The compute shaders of the scenarios. Most report what they read through the root UAV at u0.
//
// also: .dxc.spv .dxil .dxbc
// compile: compute gather tests/spirv/gather.spv
// compile: compute load tests/spirv/load_1_5.spv -profile spirv_1_5 -fspv-reflect --not=.dxil --not=.dxbc
// compile: compute many_constants tests/spirv/many_constants.spv
// compile: compute load tests/spirv/load.spv
// compile: compute sample_red tests/spirv/sample_red.spv
// compile: compute append tests/spirv/append.spv --not=.dxbc
// compile: compute store tests/spirv/store.spv
// compile: compute halve tests/spirv/halve.spv
// compile: compute increment tests/spirv/increment.spv
// compile: compute count_atomically tests/spirv/count_atomically.spv
// compile: compute count_and_mark tests/spirv/count_and_mark.spv --not=.dxbc
// compile: compute wave_sum tests/spirv/wave_sum.spv --not=.dxbc
// compile: compute index_range tests/spirv/index_range.spv --not=.dxbc
// compile: compute index_heaps tests/spirv/index_heaps.spv -DHEAPS --model=6_6 --not=.dxbc

RWStructuredBuffer<uint> results : register(u0);
cbuffer Arguments : register(b0) { uint slot; uint argument; };

struct Word { uint value; };
ConstantBuffer<Word> root_cbv : register(b1);
ConstantBuffer<Word> table_cbv : register(b2);
Texture2D<uint> numbers : register(t0);
StructuredBuffer<uint3> root_srv : register(t1);
ByteAddressBuffer raw : register(t2);
Buffer<uint> typed : register(t3);
#ifdef DXBC
Texture2D<uint> pair0 : register(t7, space3);
Texture2D<uint> pair1 : register(t8, space3);
#define PAIR(index) pair##index
#else
Texture2D<uint> pair[2] : register(t7, space3);
#define PAIR(index) pair[index]
#endif

[numthreads(1, 1, 1)]
void gather() {
    results[0] = argument;
    results[1] = root_cbv.value;
    results[2] = root_srv[1].y;
    results[3] = table_cbv.value;
    results[4] = raw.Load(4);
    results[5] = typed[1];
    results[6] = PAIR(0).Load(0);
    results[7] = PAIR(1).Load(0);
}

cbuffer First : register(b3) { uint4 first[6]; };
cbuffer Second : register(b4) { uint4 second[9]; uint2 last; };

[numthreads(1, 1, 1)]
void many_constants() {
    results[3 * last.x] = first[5].w;
    results[3 * last.x + 1] = second[8].w;
    results[3 * last.x + 2] = last.y;
}

[numthreads(1, 1, 1)]
void load() { results[slot] = numbers.Load(0); }

Texture2D<float4> picture : register(t0, space1);
SamplerState filter : register(s0);

// Reports red, in 255ths, at the horizontal coordinate in `argument`.
[numthreads(1, 1, 1)]
void sample_red() {
    results[slot] = uint(round(255 * picture.SampleLevel(filter, float2(asfloat(argument), 0.5), 0).r));
}

#ifndef DXBC
AppendStructuredBuffer<uint> appended : register(u1);

[numthreads(1, 1, 1)]
void append() { appended.Append(argument); }
#endif

RWTexture2D<float4> image : register(u3);

[numthreads(1, 1, 1)]
void store(uint3 id : SV_DispatchThreadID) { image[id.xy] = argument / 255.0; }

[numthreads(1, 1, 1)]
void halve(uint3 id : SV_DispatchThreadID) { image[id.xy] /= 2; }

RWTexture2D<uint> counts : register(u4);

[numthreads(1, 1, 1)]
void increment(uint3 id : SV_DispatchThreadID) { counts[id.xy] += 1; }

[numthreads(4, 1, 1)]
void count_atomically() { InterlockedAdd(counts[uint2(0, 0)], 1); }

#ifndef DXBC
RWTexture2D<uint> marks : register(u5);
RWTexture2D<uint> more_counts[2] : register(u6);

[numthreads(4, 1, 1)]
void count_and_mark() {
    InterlockedAdd(counts[uint2(0, 0)], 1);
    InterlockedAdd(more_counts[1][uint2(0, 0)], 2);
    more_counts[0][uint2(0, 0)] = 3;
    marks[uint2(1, 0)] = 7;
}

[numthreads(1, 1, 1)]
void wave_sum() { results[0] = WaveActiveSum(argument); }

Texture2D<uint> textures[] : register(t0, space2);

[numthreads(4, 1, 1)]
void index_range(uint3 id : SV_DispatchThreadID) {
    results[slot + id.x] = textures[NonUniformResourceIndex(id.x)].Load(0);
}
#endif

#ifdef HEAPS
// Descriptors 0 to 2 of the view heap are a picture, constants and the results.
[numthreads(1, 1, 1)]
void index_heaps() {
    Texture2D<float4> found = ResourceDescriptorHeap[0];
    StructuredBuffer<uint> words = ResourceDescriptorHeap[1];
    RWStructuredBuffer<uint> output = ResourceDescriptorHeap[2];
    SamplerState chosen = SamplerDescriptorHeap[argument];
    output[slot] = words[0] + uint(round(255 * found.SampleLevel(chosen, float2(1.25, 0.5), 0).r));
}
#endif
