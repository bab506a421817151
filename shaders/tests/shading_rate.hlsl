// Shows which pixels share one run of the pixel shader.
// also: .dxc.spv .dxil
// compile: vertex cover tests/spirv/rate_cover.spv
// compile: vertex cover_at_rate tests/spirv/rate_from_vertex.spv --model=6_4
// compile: mesh mesh_at_rate tests/spirv/rate_from_mesh.spv
// compile: fragment centre tests/spirv/rate_centre.spv
// compile: fragment centre_with_depth tests/spirv/rate_centre_with_depth.spv
// compile: fragment own_rate tests/spirv/rate_read.spv --model=6_4

cbuffer Constants : register(b0)
{
    uint primitiveRate;
};

float4 cover(uint vertex : SV_VertexID) : SV_Position
{
    return float4(vertex == 1 ? 3.0 : -1.0, vertex == 2 ? -3.0 : 1.0, 0.0, 1.0);
}

struct RatedVertex
{
    float4 position : SV_Position;
    uint rate : SV_ShadingRate;
};

RatedVertex cover_at_rate(uint vertex : SV_VertexID)
{
    RatedVertex rated = { cover(vertex), primitiveRate };
    return rated;
}

struct Vertex
{
    float4 position : SV_Position;
};

struct Primitive
{
    uint rate : SV_ShadingRate;
};

[numthreads(3, 1, 1)]
[outputtopology("triangle")]
void mesh_at_rate(uint lane : SV_GroupIndex, out vertices Vertex outVertices[3],
                  out indices uint3 outTriangles[1], out primitives Primitive outPrimitives[1])
{
    SetMeshOutputCounts(3, 1);
    outVertices[lane].position = cover(lane);
    if (lane == 0)
    {
        outTriangles[0] = uint3(0, 1, 2);
        outPrimitives[0].rate = primitiveRate;
    }
}

// The centre of the coarse pixel, in half pixels: x in the low half, and y in the high one.
uint centre(float4 position : SV_Position) : SV_Target
{
    uint2 halves = uint2(round(2.0 * position.xy));
    return halves.x | halves.y << 16;
}

uint centre_with_depth(float4 position : SV_Position, out float depth : SV_Depth) : SV_Target
{
    depth = 0.5;
    return centre(position);
}

uint own_rate(float4 position : SV_Position, uint rate : SV_ShadingRate) : SV_Target
{
    return rate;
}
