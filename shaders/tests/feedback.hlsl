// Writes feedback for the tests. Each draw samples a square of pixels, with texture coordinates
// that start at `uv` and advance by `dx` and `dy` a pixel.
//
// compile: vertex vertex_main tests/spirv/feedback_vertex.spv
// compile: fragment pixel_main tests/spirv/feedback_2d.spv
// compile: fragment pixel_main tests/spirv/feedback_array.spv -DARRAY

#include "douze_feedback.hlsl"

cbuffer Request : register(b0) {
    float3 uv;
    uint operation;
    float2 dx;
    float2 dy;
    uint2 address;
    uint isLinear;
    uint maxAnisotropy;
    float lodOrBias;
};

#ifdef ARRAY
Texture2DArray<float4> tracked : register(t0);
#define LOCATION(xy) float3(xy, uv.z)
#else
Texture2D<float4> tracked : register(t0);
#define LOCATION(xy) xy
#endif
SamplerState state : register(s0);
FEEDBACK_MAP feedback : register(u0);

float4 vertex_main(uint id : SV_VertexID) : SV_Position {
    return float4(float2(id >> 1, id & 1) * 4 - 1, 0, 1);
}

float4 pixel_main(float4 position : SV_Position) : SV_Target {
    float2 xy = uv.xy + floor(position.x) * dx + floor(position.y) * dy;
    FeedbackSampler filter = FeedbackPoint(address);
    if (isLinear != 0) {
        filter = FeedbackAnisotropic(address, maxAnisotropy);
    }
    switch (operation) {
    case 0:
        WriteSamplerFeedback(feedback, tracked, state, filter, LOCATION(xy));
        return tracked.Sample(state, LOCATION(xy));
    case 1:
        WriteSamplerFeedbackBias(feedback, tracked, state, filter, LOCATION(xy), lodOrBias);
        return tracked.SampleBias(state, LOCATION(xy), lodOrBias);
    case 2:
        WriteSamplerFeedbackLevel(feedback, tracked, state, filter, LOCATION(xy), lodOrBias);
        return tracked.SampleLevel(state, LOCATION(xy), lodOrBias);
    default:
        WriteSamplerFeedbackGrad(feedback, tracked, state, filter, LOCATION(xy), dx, dy);
        return tracked.SampleGrad(state, LOCATION(xy), dx, dy);
    }
}
