// Compute shaders that write what they read to `results`, to check the code that the shader
// rewriter puts in place of each access. Dispatch one group.
//
// compile: compute constant_layout tests/spirv/lowering_constants.spv
// compile: compute structured_layout tests/spirv/lowering_structured.spv
// compile: compute out_of_bounds tests/spirv/lowering_bounds.spv
// compile: compute typed_buffers tests/spirv/lowering_typed.spv
// compile: compute textures tests/spirv/lowering_textures.spv

RWStructuredBuffer<uint> results : register(u0);

// Byte offsets are on the right. It has 40 words, so it fits in root constants.
cbuffer Constants : register(b0) {
    uint first;                      // 0
    uint3 triple;                    // 4
    uint4 vectors[2];                // 16
    row_major float2x3 by_rows;      // 48
    column_major float3x2 by_columns; // 80
    uint spaced[3];                  // 112
};

// Word i of b0 holds i. Results: 3, 9, 17, 25, 25, 32, 0, 0. The last two are undefined where b0 is
// a Vulkan uniform buffer, whose accesses the rewriter leaves alone.
[numthreads(1, 1, 1)]
void constant_layout(uint3 id : SV_DispatchThreadID) {
    uint one = id.x + 1;
    float3x2 whole = by_columns;
    results[0] = triple.z + first;
    results[1] = vectors[one][one];
    results[2] = asuint(by_rows[one][one]);
    results[3] = asuint(by_columns[one][one]);
    results[4] = asuint(whole[1][1]);
    results[5] = spaced[one];
    results[6] = vectors[one << 28].x; // Times the stride, this wraps to 0.
    results[7] = vectors[-int(one)].y;
}

struct Inner { uint3 triple; uint pair[2]; };
struct Element { uint first; Inner inner[2]; column_major float2x3 by_columns; }; // 17 words

StructuredBuffer<Element> elements : register(t0);
RWStructuredBuffer<Element> copies : register(u1);

// t0 has two elements, and its word i holds i. u1 has room for one, and gets words 17 to 33.
// Results: 2, 68, 27, 25, 31, 0.
[numthreads(1, 1, 1)]
void structured_layout(uint3 id : SV_DispatchThreadID) {
    uint one = id.x + 1, count, stride;
    elements.GetDimensions(count, stride);
    results[0] = count;
    results[1] = stride;
    results[2] = elements[one].inner[one].pair[one];
    results[3] = elements[1].inner[1].triple.z;
    results[4] = asuint(elements[one].by_columns[one][one]);
    results[5] = elements[one + 1].inner[0].triple.x;
    copies[0] = elements[one];
    copies[one] = elements[0];
}

ByteAddressBuffer raw[2] : register(t1);
RWStructuredBuffer<int> words : register(u2);

// t1 and t2 have four words each: 10 to 13, and 20 to 23. u2 has two, 5 and 6, which become -1 and
// 9; the words around them must not change. Results: 13, 21, 0, 0, 0, 5, 6, 0, 0.
[numthreads(1, 1, 1)]
void out_of_bounds(uint3 id : SV_DispatchThreadID) {
    uint one = id.x + 1;
    int before;
    results[0] = raw[0].Load(12);
    results[1] = raw[one].Load(4);
    results[2] = raw[0].Load(16 * one);
    results[3] = raw[one + 1].Load(0);
    results[4] = raw[0 - one].Load(0);
    InterlockedMin(words[0], -1, before);
    results[5] = before;
    InterlockedCompareExchange(words[one], 6, 9, before);
    results[6] = before;
    InterlockedAdd(words[one + 1], 1, before);
    results[7] = before;
    results[8] = words[one << 30];
    words[one << 30] = 77;
    words[0 - one] = 77;
}

Buffer<uint> typed : register(t3);
RWBuffer<uint> typed_words : register(u3);

// Both are R32_UINT. t3 has three elements, 30 to 32. u3 has two, 5 and 6, which become 7 and 9;
// the elements around them must not change. Results: 3, 32, 0, 0, 6, 0, 0.
[numthreads(1, 1, 1)]
void typed_buffers(uint3 id : SV_DispatchThreadID) {
    uint one = id.x + 1, count, before;
    typed.GetDimensions(count);
    results[0] = count;
    results[1] = typed[one + 1];
    results[2] = typed[one + 2];
    results[3] = typed[0 - one];
    typed_words[0] = 7;
    typed_words[one + 1] = 77;
    InterlockedAdd(typed_words[one], 3, before);
    results[4] = before;
    InterlockedAdd(typed_words[one + 1], 3, before);
    results[5] = before;
    results[6] = typed_words[one + 1];
}

Texture2D<float> pictures[2] : register(t4);
RWTexture2D<uint> image : register(u4);
SamplerState nearest : register(s0);

[noinline] uint corner(uint picture, SamplerState filter) {
    return uint(pictures[picture].SampleLevel(filter, 0.99, 0));
}

// t4 is null, and t5 is 2 x 1 R32_FLOAT texels, 40 and 41. s0 takes the nearest texel. u4 is 2 x 1
// R32_UINT texels, 5 and 6, which become 7 and 9. Results: 2, 1, 40, 41, 0, 0, 0, 6.
[numthreads(1, 1, 1)]
void textures(uint3 id : SV_DispatchThreadID) {
    uint one = id.x + 1, width, height, before;
    pictures[one].GetDimensions(width, height);
    results[0] = width;
    results[1] = height;
    results[2] = uint(pictures[1][uint2(0, 0)]);
    results[3] = corner(one, nearest);
    results[4] = corner(0, nearest);
    results[5] = corner(one + 1, nearest);
    results[6] = uint(pictures[0][uint2(0, 0)]);
    image[uint2(0, 0)] = 7;
    InterlockedAdd(image[uint2(1, 0)], 3, before);
    results[7] = before;
}
