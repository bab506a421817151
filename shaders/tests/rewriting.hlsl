// Every way to use a resource, for the tests of the shader rewriter. Nothing runs these.
//
// compile: compute buffers crates/douze-shader/tests/spirv/buffers.spv
// compile: fragment images crates/douze-shader/tests/spirv/images.spv
// compile: fragment images crates/douze-shader/tests/spirv/images_1_5.spv -profile spirv_1_5

struct Inner { float3 a; int b[3]; row_major float2x3 c; };
struct Outer { double d; Inner inner[2]; column_major float3x2 m; uint64_t wide; double3 e; };
struct Light { float3 a; row_major float2x3 c; };
struct Constants { uint index; float4 rows[4]; row_major float4x4 r; float3x3 c; Inner inner; };

ConstantBuffer<Constants> constants : register(b0);
ConstantBuffer<Light> many[3] : register(b1);
StructuredBuffer<Outer> source : register(t0);
ByteAddressBuffer raw[2] : register(t1);
RWStructuredBuffer<Outer> target : register(u0);
globallycoherent RWByteAddressBuffer shared_words : register(u1);
RWStructuredBuffer<int> counted : register(u2);

[noinline] uint first(ByteAddressBuffer from) { return from.Load(0); }
[noinline] float corner(ConstantBuffer<Light> from) { return from.c[1][2]; }
[noinline] void put(RWStructuredBuffer<int> to, inout int value) { to[value++] = 3; }

[numthreads(1, 1, 1)]
void buffers(uint3 id : SV_DispatchThreadID) {
    uint count, stride, before;
    source.GetDimensions(count, stride);
    Constants whole = constants;
    target[id.x] = source[id.y];
    target[1].inner[id.z].c[id.x][id.y] = constants.rows[id.x][id.y] + whole.c[1][1];
    target[2].m[id.x] = mul(constants.r, constants.r[id.y]).xy + corner(many[id.x]) + many[2].a.y;
    shared_words.InterlockedMax(4, count, before);
    shared_words.InterlockedCompareExchange(8, stride, shared_words.Load(12), before);
    shared_words.Store3(16, raw[id.x].Load3(before) + first(raw[1]) + first(raw[id.y]));
    InterlockedMin(counted[before], -1);
    put(counted, counted[0]);
}

Texture1D<float4> line_texture : register(t3);
Texture2D<float4> flat[4] : register(t4);
Texture2DArray<float4> layers : register(t8);
Texture2D<float> depth : register(t9);
Texture2DMS<int4> samples : register(t10);
Texture3D<uint> volume : register(t11);
TextureCube<float4> cube : register(t12);
Buffer<float4> elements[2] : register(t13);
RWTexture2D<uint> atomic_image : register(u3);
RWTexture2D<uint> plain_image : register(u4);
globallycoherent RWTexture1D<float4> coherent_image : register(u5);
RWBuffer<uint> atomic_elements[2] : register(u6);
RWBuffer<float2> plain_elements : register(u8);
SamplerState filters[2] : register(s0);
SamplerComparisonState compare : register(s2);

[noinline] float4 blur(Texture2D<float4> from, SamplerState filter) { return from.Sample(filter, 0.5); }
[noinline] float4 fetch(Buffer<float4> from) { return from[1]; }
[noinline] void mark(RWTexture2D<uint> to, RWBuffer<float2> other) { to[uint2(1, 2)] = uint(other[3].x); }
[noinline] void add(RWBuffer<uint> to) { InterlockedAdd(to[1], 2); }

float4 images(float4 at : SV_Position, nointerpolation uint index : INDEX) : SV_Target {
    uint width, height, levels, count, before, status;
    float4 sum = blur(flat[index], filters[index]) + blur(flat[1], filters[0]);
    sum += line_texture.SampleGrad(filters[1], at.x, 1, 2, 1) + line_texture.Load(int2(at.xy));
    sum += flat[0].GatherGreen(filters[0], at.xy, int2(1, 1)) + flat[2].Load(int3(at.xyz));
    sum += flat[3].Sample(filters[0], at.xy, int2(0, 0), 0, status);
    sum += layers.SampleBias(filters[0], at.xyz, 1) + cube.SampleLevel(filters[0], at.xyz, 1);
    sum += depth.SampleCmp(compare, at.xy, at.z) + depth.GatherCmp(compare, at.xy, at.z);
    sum += samples.Load(int2(at.xy), 1) + volume[uint3(at.xyz)] + CheckAccessFullyMapped(status);
    sum += flat[0].CalculateLevelOfDetail(filters[0], at.xy) + fetch(elements[index]);
    flat[index].GetDimensions(1, width, height, levels);
    sum += width + height + levels;
    samples.GetDimensions(width, height, count);
    sum += width + height + count;
    cube.GetDimensions(width, height);
    coherent_image.GetDimensions(levels);
    elements[0].GetDimensions(count);
    InterlockedAdd(atomic_image[uint2(at.xy)], width + levels + count, before);
    InterlockedCompareExchange(atomic_elements[index][before], 1, 2, before);
    coherent_image[before] = coherent_image[0] + plain_image[uint2(0, 0)];
    plain_elements[index] = sum.xy;
    mark(plain_image, plain_elements);
    add(atomic_elements[0]);
    return sum;
}
