// Shaders whose expectations the debug layer checks.
//
// also: .dxc.spv .dxil .dxbc
// compile: compute next_mip tests/spirv/debug_next_mip.spv
// compile: compute optional tests/spirv/debug_optional.spv
// compile: compute constants tests/spirv/debug_constants.spv
// compile: compute structures tests/spirv/debug_structures.spv
// compile: compute compare tests/spirv/debug_compare.spv
// compile: vertex indexed_vertex tests/spirv/debug_indexed_vertex.spv --not=.dxbc
// compile: fragment indexed_pixel tests/spirv/debug_indexed_pixel.spv --not=.dxbc

RWStructuredBuffer<uint> results : register(u0);
cbuffer Arguments : register(b0) { uint slot; uint argument; };

Texture2D<uint> albedo : register(t0);
RWTexture2D<uint> smaller : register(u1);

[numthreads(1, 1, 1)]
void next_mip() { smaller[uint2(0, 0)] = albedo.Load(0) + 1; }

Texture2D<uint> detail : register(t1);

// `albedo` is behind a guard, and `detail` behind a switch.
[numthreads(1, 1, 1)]
void optional(uint3 id : SV_DispatchThreadID) {
    if (id.x > slot)
        return;
    uint sum = albedo.Load(0);
    if (argument != 0)
        sum += detail.Load(0);
    results[0] = sum;
}

// The code reads as far as byte 276.
cbuffer Large : register(b1) { uint4 padding[17]; uint4 last; uint4 unread; uint4 bones[100]; };

[numthreads(1, 1, 1)]
void constants() { results[slot] = last.x + argument; }

struct Particle { float3 position; uint age; };
StructuredBuffer<Particle> particles : register(t2);

[numthreads(1, 1, 1)]
void structures() { results[0] = particles[1].age; }

Texture2D<float> shadow : register(t3);
SamplerComparisonState comparison : register(s0);

[numthreads(1, 1, 1)]
void compare() { results[0] = uint(shadow.SampleCmpLevelZero(comparison, 0.5, 0.5)); }

#ifndef DXBC
Texture2D<uint> textures[] : register(t0, space2);

// A triangle over the whole target, at the depth in texture `slot`.
float4 indexed_vertex(uint id : SV_VertexID) : SV_Position {
    return float4(id == 1 ? 3 : -1, id == 2 ? -3 : 1, textures[slot].Load(0) / 16.0, 1);
}

uint indexed_pixel(float4 position : SV_Position) : SV_Target {
    return textures[NonUniformResourceIndex(uint(position.x))].Load(0);
}
#endif
