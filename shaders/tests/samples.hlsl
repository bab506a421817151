// Gives each sample of an integer target its own value, and lists the samples of one.
//
// also: .dxc.spv .dxil .dxbc
// compile: fragment number_sample tests/spirv/number_sample.spv
// compile: compute list_samples tests/spirv/list_samples.spv

cbuffer Numbering : register(b0) { uint sample; uint mask; uint bias; };
#ifdef __SLANG__
[[vk::image_format("unknown")]]
#endif
Texture2DMS<uint> numbered : register(t0);
RWStructuredBuffer<uint> results : register(u0);

static const uint WIDTH = 5;
static const uint SAMPLES = 4;

uint index_of(uint2 pixel, uint sample) { return (pixel.y * WIDTH + pixel.x) * SAMPLES + sample; }

uint number_sample(float4 position : SV_Position, out uint coverage : SV_Coverage) : SV_Target {
    coverage = 1u << sample;
    return (index_of(uint2(position.xy), sample) * 0x9E3779B1u & mask) + bias;
}

[numthreads(1, 1, 1)]
void list_samples(uint3 thread : SV_DispatchThreadID) {
    results[index_of(thread.xy, thread.z)] = numbered.Load(int2(thread.xy), thread.z);
}
