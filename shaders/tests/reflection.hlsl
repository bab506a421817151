// One of every kind of resource and varying, for the tests of reflection and of pipeline plans.
//
// compile: compute every_kind crates/douze-shader/tests/spirv/every_kind.spv
// compile: compute every_kind crates/douze-shader/tests/spirv/every_kind_1_5.spv -profile spirv_1_5 -fspv-reflect
// compile: compute every_kind crates/douze-shader/tests/spirv/unshifted.spv --no-register-shifts -warnings-disable 39001,39029
// compile: compute bindless crates/douze-shader/tests/spirv/bindless.spv
// compile: vertex vertex_main crates/douze-shader/tests/spirv/vertex.spv
// compile: fragment pixel_main crates/douze-shader/tests/spirv/pixel.spv

struct Camera { uint index; float3 eye; float4x4 view; float4 planes[2]; };

cbuffer Tint : register(b0) { uint4 tint; };
ConstantBuffer<Camera> camera : register(b1, space2);
ByteAddressBuffer bytes : register(t1);
Texture2D<float> shadows[3] : register(t2);
Texture2D<float4> pictures[] : register(t0, space1);
SamplerComparisonState compare : register(s1);
RWTexture2D<float4> image : register(u1);
RWBuffer<uint> typed : register(u2);
AppendStructuredBuffer<uint> appended : register(u3);

[numthreads(1, 1, 1)]
void every_kind(uint3 id : SV_DispatchThreadID) {
    Camera whole = camera;
    appended.Append(tint.x + bytes.Load(0) + whole.index);
    image[id.xy] = shadows[2].SampleCmpLevelZero(compare, 0, 0.5) + camera.view[1] + camera.planes[1];
    typed[0] = 1;
}

[numthreads(1, 1, 1)]
void bindless(uint3 id : SV_DispatchThreadID) {
    RWStructuredBuffer<float4> result = ResourceDescriptorHeap[tint.x];
    SamplerState filter = SamplerDescriptorHeap[tint.y];
    result[0] = pictures[NonUniformResourceIndex(id.x)].SampleLevel(filter, 0, 0);
}

struct Vertex { float3 position : POSITION; uint bone : BONE; float4x4 world : WORLD; };
struct Pixel { float4 position : SV_Position; float3 normal : NORMAL; };

Pixel vertex_main(Vertex input, uint id : SV_VulkanVertexID) {
    Pixel output;
    output.position = mul(input.world, float4(input.position, id + input.bone + tint.x));
    output.normal = input.position;
    return output;
}

void pixel_main(Pixel input, out float4 color : SV_Target0, out uint2 tag : SV_Target1) {
    color = float4(input.normal, tint.y);
    tag = tint.zw;
}
