// The graphics shaders of the scenarios.
//
// also: .dxc.spv .dxil .dxbc
// compile: vertex cover tests/spirv/cover.spv
// compile: vertex colored tests/spirv/colored.spv
// compile: vertex record_ids tests/spirv/record_ids.spv -DVERTEX_ID=SV_VertexID -DINSTANCE_ID=SV_InstanceID
// compile: vertex record_ids tests/spirv/record_vulkan_ids.spv -DVERTEX_ID=SV_VulkanVertexID -DINSTANCE_ID=SV_VulkanInstanceID
// compile: geometry to_last_slice tests/spirv/to_last_slice.spv
// compile: hull pass_patch tests/spirv/pass_patch.spv
// compile: domain interpolate tests/spirv/interpolate.spv
// compile: fragment flat tests/spirv/flat.spv
// compile: fragment varying tests/spirv/varying.spv
// compile: fragment textured tests/spirv/textured.spv
// compile: fragment load_texel tests/spirv/load_texel.spv
// compile: fragment two_colors tests/spirv/two_colors.spv
// compile: fragment color_and_tag tests/spirv/color_and_tag.spv
// compile: fragment count_pixels tests/spirv/count_pixels.spv

#ifndef __SLANG__
#define SV_VulkanVertexID SV_VertexID
#define SV_VulkanInstanceID SV_InstanceID
#endif

#ifndef VERTEX_ID
#define VERTEX_ID SV_VertexID
#define INSTANCE_ID SV_InstanceID
#endif

cbuffer Paint : register(b0) { float4 color; float depth; };
Texture2D<float4> picture : register(t0);
SamplerState filter : register(s0);
RWStructuredBuffer<uint4> results : register(u0);

struct Pixel { float4 position : SV_Position; float4 value : VALUE; };

Pixel pixel(float4 position, float4 value) {
    Pixel result = { position, value };
    return result;
}

// One clockwise triangle over the whole viewport. Its value is the texture coordinate.
Pixel cover(uint id : SV_VertexID) {
    float2 uv = float2(id & 1, id >> 1) * 2;
    return pixel(float4(uv.x * 2 - 1, 1 - uv.y * 2, depth, 1), float4(uv, 0, 0));
}

Pixel colored(float2 position : POSITION, float4 tint : COLOR) {
    return pixel(float4(position, 0, 1), tint);
}

// Each vertex files its ids and its per-instance input under its per-vertex input.
float4 record_ids(uint slot : SLOT, uint tag : TAG, uint vertex : VERTEX_ID, uint instance : INSTANCE_ID)
    : SV_Position {
    results[slot + 4 * (instance & 3)] = uint4(vertex, instance, tag, 1);
    return float4(0, 0, 0, 1);
}

struct Layered { float4 position : SV_Position; float4 value : VALUE; uint slice : SV_RenderTargetArrayIndex; };

[maxvertexcount(3)]
void to_last_slice(triangle Pixel corners[3], inout TriangleStream<Layered> stream) {
    for (int corner = 0; corner < 3; corner++) {
        Layered layered = { corners[corner].position, corners[corner].value, 1 };
        stream.Append(layered);
    }
}

struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; };

Factors factors() {
    Factors result = { { 2, 2, 2 }, 2 };
    return result;
}

[domain("tri")] [partitioning("integer")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("factors")]
Pixel pass_patch(InputPatch<Pixel, 3> patch, uint id : SV_OutputControlPointID) {
    return patch[id];
}

[domain("tri")]
Pixel interpolate(Factors unused, float3 at : SV_DomainLocation, const OutputPatch<Pixel, 3> patch) {
    return pixel(patch[0].position * at.x + patch[1].position * at.y + patch[2].position * at.z, patch[0].value);
}

float4 flat() : SV_Target { return color; }

float4 varying(Pixel input) : SV_Target { return input.value; }

float4 textured(Pixel input) : SV_Target { return picture.Sample(filter, input.value.xy); }

float4 load_texel(Pixel input) : SV_Target { return picture.Load(int3(int2(input.position.xy), 0)); }

void two_colors(out float4 first : SV_Target0, out float4 second : SV_Target1) {
    first = color;
    second = color.wzyx;
}

void color_and_tag(out float4 first : SV_Target0, out uint tag : SV_Target1) {
    first = color;
    tag = 77;
}

void count_pixels() { InterlockedAdd(results[0].x, 1); }
