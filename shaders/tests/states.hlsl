// One way to write or read a cell of a resource for each resource state. A cell is a texel, or a
// word at a multiple of 256 bytes. Readers report its bits through u0.
//
// also: .dxc.spv .dxil .dxbc
// compile: vertex cover tests/spirv/cell_cover.spv
// compile: vertex stream tests/spirv/cell_stream.spv
// compile: vertex read_vertex tests/spirv/cell_read_vertex.spv
// compile: vertex read_index tests/spirv/cell_read_index.spv
// compile: fragment paint tests/spirv/cell_paint.spv
// compile: fragment report_depth tests/spirv/cell_report_depth.spv
// compile: fragment read_pixel tests/spirv/cell_pixel_buffer.spv -DBUFFER
// compile: fragment read_pixel tests/spirv/cell_pixel_texture.spv
// compile: fragment read_pixel tests/spirv/cell_pixel_samples.spv -DSAMPLES
// compile: compute read_compute tests/spirv/cell_compute_buffer.spv -DBUFFER
// compile: compute read_compute tests/spirv/cell_compute_texture.spv
// compile: compute read_compute tests/spirv/cell_compute_samples.spv -DSAMPLES
// compile: compute write_compute tests/spirv/cell_write_buffer.spv -DBUFFER
// compile: compute write_compute tests/spirv/cell_write_texture.spv
// compile: compute read_constant tests/spirv/cell_read_constant.spv
// compile: compute count_groups tests/spirv/count_groups.spv

cbuffer Arguments : register(b0) { uint cell; uint bits; };
cbuffer Constant : register(b1) { uint constant; };
RWStructuredBuffer<uint> report : register(u0);

#if defined(BUFFER)
ByteAddressBuffer source : register(t0);
RWByteAddressBuffer destination : register(u1);
uint Read() { return source.Load(256 * cell); }
void Write() { destination.Store(256 * cell, bits); }
#elif defined(SAMPLES)
Texture2DMS<float> source : register(t0);
uint Read() { return asuint(source.Load(int2(cell, 0), 3)); }
void Write() {}
#else
Texture2D<float> source : register(t0);
RWTexture2D<float> destination : register(u1);
uint Read() { return asuint(source.Load(int3(cell, 0, 0))); }
void Write() { destination[uint2(cell, 0)] = asfloat(bits); }
#endif

// Covers the left or the right half of the viewport, at the depth in `bits`.
float4 cover(uint id : SV_VertexID) : SV_Position {
    float2 corner = id == 2 ? float2(-2, 0) : float2(0, id == 0 ? 2 : -2);
    return float4(cell == 0 ? corner : -corner, asfloat(bits), 1);
}

uint stream() : VALUE { return bits; }

float4 read_vertex(uint value : VALUE) : SV_Position {
    report[0] = value;
    return float4(0, 0, 0, 1);
}

float4 read_index(uint index : SV_VertexID) : SV_Position {
    report[0] = index;
    return float4(0, 0, 0, 1);
}

float paint() : SV_Target { return asfloat(bits); }

// Runs only where the depth test passes.
[earlydepthstencil]
void report_depth() { report[0] = bits; }

[earlydepthstencil]
void read_pixel() { report[0] = Read(); }

[numthreads(1, 1, 1)]
void read_compute() { report[0] = Read(); }

[numthreads(1, 1, 1)]
void write_compute() { Write(); }

[numthreads(1, 1, 1)]
void read_constant() { report[0] = constant; }

[numthreads(1, 1, 1)]
void count_groups() { InterlockedAdd(report[0], 1); }
