// Shaders that file their root arguments, for indirect commands that set them.
//
// compile: compute file_in_dispatch tests/spirv/file_in_dispatch.spv
// compile: compute file_chosen tests/spirv/file_chosen.spv
// compile: vertex file_in_draw tests/spirv/file_in_draw.spv

cbuffer Constants : register(b0) { uint slot; uint kept; uint tag; };
cbuffer Viewed : register(b1) { uint viewed; };
StructuredBuffer<uint> input : register(t0);
Texture2D<uint> choices[2] : register(t1);
RWStructuredBuffer<uint4> results : register(u0);

void file() { results[slot] = uint4(kept, tag, viewed, input[0]); }

[numthreads(1, 1, 1)]
void file_in_dispatch() { file(); }

[numthreads(1, 1, 1)]
void file_chosen() { results[slot] = choices[slot].Load(int3(0, 0, 0)); }

float4 file_in_draw() : SV_Position {
    file();
    return float4(0, 0, 0, 1);
}
