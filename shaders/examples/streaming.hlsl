// The streaming example's scene: an endless textured plain, sampled no finer than what is resident.
//
// compile: vertex vertex_main crates/douze/examples/streaming/flight/vertex.spv
// compile: fragment pixel_main crates/douze/examples/streaming/flight/pixel.spv

#include "douze_feedback.hlsl"

// Lengths are in texture coordinates.
cbuffer Camera : register(b0) {
    float3 eye;
    float heading;
    float aspect;
};

Texture2D<float4> ground : register(t0);
SamplerState trilinear : register(s0);
// For each tile of mip 0, the finest mip that is resident there.
[[vk::image_format("unknown")]] Texture2D<uint> finestMips : register(t1);
FEEDBACK_MAP feedback : register(u0);

static const float PITCH = 0.62;
static const float HALF_HEIGHT = 0.5;

struct Vertex {
    float4 position : SV_Position;
    float2 screen : SCREEN;
};

Vertex vertex_main(uint id : SV_VertexID) {
    float2 screen = float2(id >> 1, id & 1) * 4 - 1;
    Vertex vertex = { float4(screen, 0, 1), screen };
    return vertex;
}

float2 GroundUnder(float2 screen) {
    float2 film = screen * float2(aspect, 1) * HALF_HEIGHT;
    float ahead = cos(PITCH) + film.y * sin(PITCH);
    float down = sin(PITCH) - film.y * cos(PITCH);
    float2 forward = float2(cos(heading), sin(heading));
    return eye.xy + (ahead * forward + film.x * float2(-forward.y, forward.x)) * eye.z / down;
}

// Whether all four texels of a bilinear sample of `mip` are resident.
bool IsResident(float2 uv, uint mip) {
    uint2 size, grid;
    ground.GetDimensions(size.x, size.y);
    finestMips.GetDimensions(grid.x, grid.y);
    int2 mipSize = max(size >> mip, 1);
    int2 first = int2(floor(frac(uv) * mipSize - 0.5));
    uint finest = 0;
    for (int corner = 0; corner < 4; corner++) {
        uint2 texel = (first + int2(corner & 1, corner >> 1)) & (mipSize - 1);
        finest = max(finest, finestMips[(texel << mip) / (size / grid)]);
    }
    return finest <= mip;
}

float ClampToResident(float2 uv, float lod) {
    uint mip = uint(ceil(lod));
    if (IsResident(uv, uint(lod)) && IsResident(uv, mip)) {
        return lod;
    }
    while (!IsResident(uv, mip)) {
        mip++;
    }
    return mip;
}

float4 pixel_main(Vertex vertex) : SV_Target {
    float2 uv = GroundUnder(vertex.screen);
    float lod = max(ground.CalculateLevelOfDetailUnclamped(trilinear, uv), 0);
    WriteSamplerFeedback(feedback, ground, trilinear, FeedbackTrilinear(FEEDBACK_WRAP), uv);
    lod = ClampToResident(uv, lod);
    return ground.SampleLevel(trilinear, uv, lod);
}
