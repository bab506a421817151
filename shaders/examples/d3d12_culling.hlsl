// The C++ example whose GPU chooses what to draw.
//
// compile: compute cull crates/douze-d3d12/examples/culling_cull.spv
// compile: vertex place crates/douze-d3d12/examples/culling_vertex.spv
// compile: fragment paint crates/douze-d3d12/examples/culling_pixel.spv

struct Tile {
    float2 corner;
    float size;
    uint color;
};

cbuffer Light : register(b0) {
    float2 centre;
    float reach;
};
StructuredBuffer<Tile> tiles : register(t0);
// A count, and then from byte 16 the arguments of the draws.
RWByteAddressBuffer commands : register(u0);

// Appends a draw for each tile whose middle the light reaches.
[numthreads(64, 1, 1)]
void cull(uint index : SV_DispatchThreadID) {
    Tile tile = tiles[index];
    if (distance(tile.corner + tile.size / 2, centre) > reach)
        return;
    uint slot;
    commands.InterlockedAdd(0, 1, slot);
    // Four vertices of one instance. The start instance picks the tile from the vertex buffer.
    commands.Store4(16 + 16 * slot, uint4(4, 1, 0, index));
}

struct Fragment {
    float4 position : SV_Position;
    nointerpolation float4 color : COLOR;
};

Fragment place(float3 square : POSITION, float4 color : COLOR, uint vertex : SV_VertexID) {
    float2 position = square.xy + square.z * float2(vertex >> 1, vertex & 1);
    Fragment fragment = { float4(position, 0, 1), color };
    return fragment;
}

float4 paint(Fragment fragment) : SV_Target {
    return fragment.color;
}
