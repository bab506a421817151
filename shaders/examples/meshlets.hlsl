// compile: amplification cull crates/douze/examples/spirv/meshlets_cull.spv
// compile: mesh hexagon crates/douze/examples/spirv/meshlets_mesh.spv
// compile: fragment paint crates/douze/examples/spirv/meshlets_pixel.spv

#define GROUP 32
#define RADIUS 0.22

StructuredBuffer<float2> centres : register(t0);
RWByteAddressBuffer survivorCount : register(u0);

struct Payload
{
    uint meshlets[GROUP];
};

groupshared Payload survivors;
groupshared uint count;

// Each thread tests one meshlet's bounds against the view, and the group starts those that are left.
[numthreads(GROUP, 1, 1)]
void cull(uint meshlet : SV_DispatchThreadID, uint lane : SV_GroupIndex)
{
    if (lane == 0)
        count = 0;
    GroupMemoryBarrierWithGroupSync();
    if (all(abs(centres[meshlet]) < 1.0 + RADIUS))
    {
        uint slot;
        InterlockedAdd(count, 1, slot);
        survivors.meshlets[slot] = meshlet;
    }
    GroupMemoryBarrierWithGroupSync();
    if (lane == 0)
        survivorCount.InterlockedAdd(0, count);
    DispatchMesh(count, 1, 1, survivors);
}

struct Vertex
{
    float4 position : SV_Position;
};

// Each group makes one meshlet: six vertices, and a fan of four triangles.
[numthreads(6, 1, 1)]
[outputtopology("triangle")]
void hexagon(uint lane : SV_GroupIndex, uint3 group : SV_GroupID, in payload Payload given,
             out vertices Vertex corners[6], out indices uint3 fan[4])
{
    SetMeshOutputCounts(6, 4);
    float angle = radians(60.0 * lane);
    float2 centre = centres[given.meshlets[group.x]];
    corners[lane].position = float4(centre + RADIUS * float2(sin(angle), cos(angle)), 0.0, 1.0);
    if (lane < 4)
        fan[lane] = uint3(0, lane + 1, lane + 2);
}

float4 paint() : SV_Target
{
    return 1.0;
}
