// Rays that run along z through a grid, and file what they meet.
//
// also: .dxc.spv .dxil
// compile: library all tests/spirv/rays.spv -DLIBRARY
// compile: compute query tests/spirv/ray_query.spv --model=6_5
// compile: compute query tests/spirv/ray_query_bindless.spv --model=6_5 -DBINDLESS
// compile: compute stand_in tests/spirv/ray_stand_in.spv
// compile: library all tests/spirv/rays_with_subobjects.dxil --model=6_6 -DLIBRARY -DSUBOBJECTS

cbuffer Globals : register(b0) { uint mask; uint firstResult; };
RWStructuredBuffer<uint4> results : register(u0);
#if defined(BINDLESS)
RaytracingAccelerationStructure scenes[] : register(t0);
#define SCENE scenes[firstResult]
#else
RaytracingAccelerationStructure scene : register(t0);
#define SCENE scene
#endif

static const uint GRID = 8;
static const uint HIT_BY_QUERY = 7;

// The offsets keep each ray away from every edge between whole coordinates.
RayDesc rayThrough(uint2 cell) {
    RayDesc ray;
    ray.Origin = float3(float2(cell) + float2(0.37, 0.21), 0);
    ray.Direction = float3(0, 0, 1);
    ray.TMin = 0;
    ray.TMax = 1000;
    return ray;
}

void file(uint2 cell, uint4 found) { results[firstResult + cell.y * GRID + cell.x] = found; }

#ifndef LIBRARY

// Takes the root arguments of rays, and traces none.
[numthreads(GRID, GRID, 1)]
void stand_in(uint3 thread : SV_DispatchThreadID) { file(thread.xy, mask); }

// It accepts the even primitives of geometry that is not opaque, as `Holes` does.
[numthreads(GRID, GRID, 1)]
void query(uint3 thread : SV_DispatchThreadID) {
    RayQuery<RAY_FLAG_NONE> search;
    search.TraceRayInline(SCENE, RAY_FLAG_NONE, mask, rayThrough(thread.xy));
    while (search.Proceed()) {
        if (search.CandidatePrimitiveIndex() % 2 == 0)
            search.CommitNonOpaqueTriangleHit();
    }
    uint4 found = 0;
    if (search.CommittedStatus() == COMMITTED_TRIANGLE_HIT) {
        uint depth = uint(round(search.CommittedRayT()));
        found = uint4(HIT_BY_QUERY, search.CommittedInstanceID(), search.CommittedPrimitiveIndex(), depth);
    }
    file(thread.xy, found);
}

#else

// The local root arguments.
cbuffer Record : register(b0, space1) { uint tag; };
cbuffer Viewed : register(b1, space1) { uint viewed; };
StructuredBuffer<uint> words : register(t0, space1);
Texture2D<float4> picture : register(t1, space1);
SamplerState fixedSampler : register(s0, space1);
SamplerState chosenSampler : register(s1, space1);

struct Payload { uint4 found; };
struct Square { uint colour; };
struct Number { uint value; };

uint depth() { return uint(round(RayTCurrent())); }

[shader("raygeneration")]
void Start() {
    Payload payload;
    payload.found = 0;
    TraceRay(SCENE, RAY_FLAG_NONE, mask, 0, 1, 0, rayThrough(DispatchRaysIndex().xy), payload);
    file(DispatchRaysIndex().xy, payload.found);
}

[shader("miss")]
void Sky(inout Payload payload) { payload.found = uint4(tag, 0, 0, 0); }

[shader("closesthit")]
void Paint(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    payload.found = uint4(tag, InstanceID(), PrimitiveIndex(), depth());
}

[shader("anyhit")]
void Holes(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    if (PrimitiveIndex() % 2 == 1)
        IgnoreHit();
}

// Goes on from behind the hit, and adds its own tag to whatever is found there.
[shader("closesthit")]
void Glass(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    RayDesc ray = rayThrough(DispatchRaysIndex().xy);
    ray.TMin = RayTCurrent() + 0.5;
    Payload behind;
    behind.found = 0;
    TraceRay(SCENE, RAY_FLAG_NONE, mask, 0, 1, 0, ray, behind);
    payload.found = behind.found + uint4(tag, 0, 0, 0);
}

// A chessboard of 4 by 4 at z = 3, of which only the squares of one colour are there.
[shader("intersection")]
void Board() {
    float3 origin = ObjectRayOrigin();
    Square square;
    square.colour = uint(origin.x) + uint(origin.y);
    if (all(origin.xy > 0) && all(origin.xy < 4) && square.colour % 2 == 0)
        ReportHit(3 - origin.z, 0, square);
}

[shader("closesthit")]
void PaintSquare(inout Payload payload, Square square) {
    payload.found = uint4(tag, InstanceID(), square.colour, depth());
}

uint redBeyondEdge(SamplerState how) { return uint(round(255 * picture.SampleLevel(how, float2(1.25, 0.5), 0).r)); }

[shader("closesthit")]
void Gather(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    payload.found = uint4(tag + viewed, words[1], redBeyondEdge(fixedSampler), redBeyondEdge(chosenSampler));
}

[shader("raygeneration")]
void Call() {
    uint2 cell = DispatchRaysIndex().xy;
    Number number;
    number.value = cell.x;
    CallShader(cell.y % 2, number);
    file(cell, uint4(number.value, tag, DispatchRaysDimensions().xy));
}

[shader("callable")]
void Add(inout Number number) { number.value += tag; }

[shader("callable")]
void Multiply(inout Number number) { number.value *= tag; }

#endif

#ifdef SUBOBJECTS

[shader("raygeneration")]
void StartFromHeap() {
    RaytracingAccelerationStructure found = ResourceDescriptorHeap[1];
    Payload payload = { uint4(0, 0, 0, 0) };
    TraceRay(found, RAY_FLAG_NONE, mask, 0, 1, 0, rayThrough(DispatchRaysIndex().xy), payload);
    file(DispatchRaysIndex().xy, payload.found);
}

GlobalRootSignature Shared = {
    "RootFlags(CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED), RootConstants(num32BitConstants = 2, b0), UAV(u0), SRV(t0)"
};
LocalRootSignature Tagged = { "RootConstants(num32BitConstants = 1, b0, space = 1)" };
LocalRootSignature Padded = {
    "RootConstants(num32BitConstants = 1, b9, space = 1), RootConstants(num32BitConstants = 1, b0, space = 1)"
};
SubobjectToExportsAssociation PaddedSky = { "Padded", "Sky" };
TriangleHitGroup Painted = { "Holes", "Paint" };
RaytracingShaderConfig Sizes = { 16, 8 };
RaytracingPipelineConfig Depth = { 1 };

#endif
