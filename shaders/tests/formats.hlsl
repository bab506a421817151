// Shaders that use a view of any format, and report the bits of the first texel that they find.
//
// compile: compute load tests/spirv/formats/load_float.spv -DT=float
// compile: compute load tests/spirv/formats/load_uint.spv -DT=uint
// compile: compute load tests/spirv/formats/load_int.spv -DT=int
// compile: compute store tests/spirv/formats/store_float.spv -DT=float
// compile: compute store tests/spirv/formats/store_uint.spv -DT=uint
// compile: compute store tests/spirv/formats/store_int.spv -DT=int
// compile: compute load_uav tests/spirv/formats/load_uav_float.spv -DT=float
// compile: compute load_uav tests/spirv/formats/load_uav_uint.spv -DT=uint
// compile: compute load_uav tests/spirv/formats/load_uav_int.spv -DT=int
// compile: compute atomics tests/spirv/formats/atomics_uint.spv -DT=uint -DATOMICS
// compile: compute atomics tests/spirv/formats/atomics_int.spv -DT=int -DATOMICS
// compile: compute filter tests/spirv/formats/filter.spv -DT=float
// compile: compute compare tests/spirv/formats/compare.spv -DT=float
// compile: compute convert tests/spirv/formats/convert.spv -DT=float
// compile: vertex read_in_draw tests/spirv/formats/read_in_draw.spv -DT=float
// compile: vertex fetch tests/spirv/formats/fetch.spv -DT=uint

// No one shader uses two of the views that share a register.
#pragma warning(disable: 39001)

#define T4 vector<T, 4>

cbuffer Arguments : register(b0) { T4 given; };
RWStructuredBuffer<T4> results : register(u0);

Texture2D<T4> flat : register(t0);
Texture1D<T4> row : register(t1);
Texture3D<T4> volume : register(t2);
Buffer<T4> elements : register(t3);
Texture2DMS<T4> samples : register(t4);
TextureCube<float4> cube : register(t5);
SamplerState smooth : register(s0);
SamplerComparisonState less : register(s1);

// `colors` has the format that DXC would guess, whatever its view has.
RWTexture2D<T> scalars : register(u1);
[[vk::image_format("rgba32f")]] RWTexture2D<float4> colors : register(u2);
RWTexture2D<T4> vectors : register(u1);

[numthreads(1, 1, 1)]
void load() {
    results[0] = flat.Load(int3(0, 0, 0));
    results[1] = row.Load(int2(0, 0));
    results[2] = volume.Load(int4(0, 0, 0, 0));
    results[3] = elements[0];
    results[4] = samples.Load(int2(0, 0), 1);
    results[5] = flat.Load(int3(0, 0, 1));
}

[numthreads(1, 1, 1)]
void store() { vectors[uint2(0, 0)] = given; }

[numthreads(1, 1, 1)]
void load_uav() { results[0] = scalars[uint2(0, 0)]; }

#ifdef ATOMICS
// Takes 0 to 5, 7, 6, 9, 8 and then 3. Each result is what the next operation found.
[numthreads(1, 1, 1)]
void atomics() {
    T4 first, second;
    InterlockedExchange(scalars[uint2(0, 0)], 5, first.x);
    InterlockedAdd(scalars[uint2(0, 0)], 2, first.x);
    InterlockedAnd(scalars[uint2(0, 0)], 6, first.y);
    InterlockedMax(scalars[uint2(0, 0)], 9, first.z);
    InterlockedMin(scalars[uint2(0, 0)], 8, first.w);
    InterlockedCompareExchange(scalars[uint2(0, 0)], 8, 3, second.x);
    InterlockedAdd(scalars[uint2(0, 0)], 0, second.y);
    results[0] = first;
    results[1] = second.xyxy;
}
#endif

// The textures are 4 by 4, and the texels of a compressed block differ.
[numthreads(1, 1, 1)]
void filter() {
    results[0] = T4(flat.SampleLevel(smooth, 0.125, 0));
    results[1] = T4(cube.SampleLevel(smooth, float3(1, 0.75, 0.75), 0));
    results[2] = T4(flat.Gather(smooth, 0));
}

float4 read_in_draw() : SV_Position {
    return float4(flat.Load(0) + volume.Load(0)) + cube.SampleLevel(smooth, 1, 0);
}

Texture2D<float> depths : register(t0);

[numthreads(1, 1, 1)]
void compare() {
    results[0] = T4(T(depths.SampleCmpLevelZero(less, 0.5, 0)), T(depths.SampleCmpLevelZero(less, 0.5, 1)),
        T(depths.GatherCmp(less, 0.5, 0).x), T(depths.GatherCmp(less, 0.5, 1).x));
}

[numthreads(1, 1, 1)]
void convert(uint2 at : SV_DispatchThreadID) { colors[at] = float4(scalars[at], 0, 0, 1); }

// An input takes the bits of whatever kind of number its element has.
float4 fetch(T4 element : ELEMENT) : SV_Position {
    results[0] = element;
    return float4(0, 0, 0, 1);
}
