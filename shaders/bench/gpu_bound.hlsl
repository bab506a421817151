// Compute shaders that spend their time on one kind of access, to show what checking it costs.
//
// compile: compute samples crates/douze-bench/shaders/gpu_samples.spv
// compile: compute constant_loop crates/douze-bench/shaders/gpu_constants.spv
// compile: compute structured_loop crates/douze-bench/shaders/gpu_structures.spv

cbuffer Lights : register(b0) { uint4 count; float4 lights[255]; };
Texture2D<float4> picture : register(t0);
StructuredBuffer<float4> particles : register(t1);
RWStructuredBuffer<float4> results : register(u0);
SamplerState bilinear : register(s0);

[numthreads(64, 1, 1)]
void samples(uint3 thread : SV_DispatchThreadID) {
    float2 uv = float2(thread.x % 1024, thread.x / 1024) / 1024;
    float4 sum = 0;
    for (uint i = 0; i < count.x; i++)
        sum += picture.SampleLevel(bilinear, uv + i * 0.003, 0);
    results[thread.x] = sum;
}

[numthreads(64, 1, 1)]
void constant_loop(uint3 thread : SV_DispatchThreadID) {
    float4 sum = 0;
    for (uint i = 0; i < count.x; i++) {
        float3 way = lights[i].xyz - thread.x;
        sum += lights[i] * rsqrt(dot(way, way) + 1);
    }
    results[thread.x] = sum;
}

[numthreads(64, 1, 1)]
void structured_loop(uint3 thread : SV_DispatchThreadID) {
    float4 sum = 0;
    for (uint i = 0; i < count.x; i++) {
        float4 other = particles[(thread.x + 64 * i) % 65536];
        float3 way = other.xyz - thread.x;
        sum += other * rsqrt(dot(way, way) + 1);
    }
    results[thread.x] = sum;
}
