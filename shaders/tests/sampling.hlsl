// Reads one place of a texture in each way that a shader can.
//
// compile: compute probe tests/spirv/probe.spv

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
