// Reads one place of a texture in each way that a shader can. The entry points share registers,
// which Slang would warn of.
//
// also: .dxc.spv .dxil .dxbc
// compile: compute probe tests/spirv/probe.spv -warnings-disable 39001
// compile: compute compare tests/spirv/probe_compare.spv -warnings-disable 39001
// compile: compute load_element tests/spirv/probe_element.spv -warnings-disable 39001

cbuffer Place : register(b0) { float3 location; float lod; int4 texel; };
Texture2DArray<float4> picture : register(t0);
SamplerState filter : register(s0);
RWStructuredBuffer<float4> results : register(u0);

[numthreads(1, 1, 1)]
void probe() {
    results[0] = picture.SampleLevel(filter, location, lod);
    results[1] = picture.Load(texel);
    uint4 size;
    picture.GetDimensions(texel.w, size.x, size.y, size.z, size.w);
    results[2] = size;
}

Texture2D<float> shadow : register(t0);
SamplerComparisonState comparison : register(s0);

// The third coordinate is the reference.
[numthreads(1, 1, 1)]
void compare() { results[0] = shadow.SampleCmpLevelZero(comparison, location.xy, location.z); }

Buffer<float4> elements : register(t0);

[numthreads(1, 1, 1)]
void load_element() { results[1] = elements[texel.x]; }
