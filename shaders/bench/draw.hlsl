// The benchmark's draw: a triangle with no vertex input, shaded by four constants and one texture.
// Hand-written Vulkan takes the constants as push constants, which douze arranges by itself.
//
// compile: vertex vertex_main crates/douze-bench/shaders/draw_vertex.spv
// compile: mesh mesh_main crates/douze-bench/shaders/draw_mesh.spv
// compile: fragment pixel_main crates/douze-bench/shaders/draw_pixel.spv
// compile: fragment pixel_main crates/douze-bench/shaders/draw_pixel_ash.spv -DPUSH --no-register-shifts

#ifdef PUSH
[[vk::push_constant]] cbuffer Constants { uint4 tint; };
[[vk::binding(0)]] Texture2D<float4> picture;
#else
cbuffer Constants : register(b0) { uint4 tint; };
Texture2D<float4> picture : register(t0);
#endif

float4 vertex_main(uint id : SV_VertexID) : SV_Position {
    return float4(float2(id & 1, id >> 1) * 4 - 1, 0, 1);
}

struct Vertex { float4 position : SV_Position; };

[numthreads(3, 1, 1)]
[outputtopology("triangle")]
void mesh_main(uint id : SV_GroupIndex, out vertices Vertex corners[3], out indices uint3 triangles[1]) {
    SetMeshOutputCounts(3, 1);
    corners[id].position = vertex_main(id);
    if (id == 0) triangles[0] = uint3(0, 1, 2);
}

float4 pixel_main(float4 position : SV_Position) : SV_Target {
    return picture.Load(int3(int2(position.xy), 0)) + float4(tint) / 255;
}
