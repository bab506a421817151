// Meshlets that are fans of six triangles, drawn by mesh shaders or from a vertex buffer.
// also: .dxc.spv .dxil
// compile: vertex from_buffer tests/spirv/mesh_reference.spv
// compile: amplification choose tests/spirv/mesh_choose.spv
// compile: mesh by_group tests/spirv/mesh_by_group.spv
// compile: mesh by_payload tests/spirv/mesh_by_payload.spv
// compile: mesh to_slices tests/spirv/mesh_to_slices.spv
// compile: fragment tinted tests/spirv/mesh_tinted.spv
// compile: fragment reordered tests/spirv/mesh_reordered.spv
// compile: fragment white tests/spirv/mesh_white.spv

#define VERTICES 8
#define TRIANGLES 6

cbuffer Constants : register(b0)
{
    uint firstMeshlet;
    // One bit for each triangle of a meshlet that is culled.
    uint culled;
};
cbuffer Choice : register(b1)
{
    // One bit for each meshlet that is drawn.
    uint chosen;
};
// A position, and then red and green.
StructuredBuffer<float4> corners : register(t0);
StructuredBuffer<float> palette : register(t1);

struct Vertex
{
    float4 position : SV_Position;
    float red : RED;
    float green : GREEN;
};

struct Primitive
{
    uint tint : TINT;
    bool isCulled : SV_CullPrimitive;
};

struct Payload
{
    uint meshlets[32];
};

struct Interpolated
{
    float4 position : SV_Position;
    float red : RED;
    float green : GREEN;
    nointerpolation uint tint : TINT;
};

Interpolated from_buffer(float4 corner : CORNER, uint tint : TINT)
{
    Interpolated vertex = { float4(corner.xy, 0.0, 1.0), corner.z, corner.w, tint };
    return vertex;
}

groupshared Payload survivors;

[numthreads(32, 1, 1)]
void choose(uint lane : SV_GroupIndex)
{
    if ((chosen >> lane & 1) != 0)
        survivors.meshlets[countbits(chosen & ((1u << lane) - 1))] = lane;
    GroupMemoryBarrierWithGroupSync();
    DispatchMesh(countbits(chosen), 1, 1, survivors);
}

// A mesh shader's outputs cannot be passed to a function.
#define WRITE_MESHLET(meshlet) \
    SetMeshOutputCounts(VERTICES, TRIANGLES); \
    float4 corner = corners[VERTICES * (meshlet) + lane]; \
    Vertex vertex = { float4(corner.xy, 0.0, 1.0), corner.z, corner.w }; \
    outVertices[lane] = vertex; \
    if (lane < TRIANGLES) \
    { \
        Primitive primitive = { TRIANGLES * (meshlet) + lane, (culled >> lane & 1) != 0 }; \
        outPrimitives[lane] = primitive; \
        outTriangles[lane] = uint3(0, lane + 1, lane + 2); \
    }

[numthreads(VERTICES, 1, 1)]
[outputtopology("triangle")]
void by_group(uint lane : SV_GroupIndex, uint3 group : SV_GroupID,
              out vertices Vertex outVertices[VERTICES], out indices uint3 outTriangles[TRIANGLES],
              out primitives Primitive outPrimitives[TRIANGLES])
{
    WRITE_MESHLET(firstMeshlet + group.x + 4 * group.y + 8 * group.z)
}

[numthreads(VERTICES, 1, 1)]
[outputtopology("triangle")]
void by_payload(uint lane : SV_GroupIndex, uint3 group : SV_GroupID, in payload Payload given,
                out vertices Vertex outVertices[VERTICES], out indices uint3 outTriangles[TRIANGLES],
                out primitives Primitive outPrimitives[TRIANGLES])
{
    WRITE_MESHLET(given.meshlets[group.x])
}

struct Bare
{
    float4 position : SV_Position;
};

struct Routed
{
    uint slice : SV_RenderTargetArrayIndex;
};

// Covers the slice `firstMeshlet`.
[numthreads(3, 1, 1)]
[outputtopology("triangle")]
void to_slices(uint lane : SV_GroupIndex, out vertices Bare outVertices[3],
               out indices uint3 outTriangles[1], out primitives Routed outPrimitives[1])
{
    SetMeshOutputCounts(3, 1);
    outVertices[lane].position = float4(lane == 1 ? 3.0 : -1.0, lane == 2 ? -3.0 : 1.0, 0.0, 1.0);
    if (lane == 0)
    {
        outTriangles[0] = uint3(0, 1, 2);
        outPrimitives[0].slice = firstMeshlet;
    }
}

float4 tinted(Interpolated pixel) : SV_Target
{
    return float4(pixel.red, pixel.green, palette[pixel.tint], 1.0);
}

// After a mesh shader, inputs are matched by name, so their order is free.
struct Reordered
{
    nointerpolation uint tint : TINT;
    float green : GREEN;
    float red : RED;
};

float4 reordered(Reordered pixel) : SV_Target
{
    return float4(pixel.red, pixel.green, palette[pixel.tint], 1.0);
}

float4 white() : SV_Target
{
    return 1.0;
}
