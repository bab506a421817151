// One triangle that covers the viewport: the vertex shader of every internal draw.
// compile: vertex main crates/douze-vk/shaders/full_screen.spv --no-register-shifts

// SV_VertexID would subtract the base vertex, which needs an optional feature.
float4 main(uint vertex : SV_VulkanVertexID) : SV_Position
{
    return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? 3.0 : -1.0, 0.0, 1.0);
}
