// feedback.hlsl's pixel shader, with shader model 6.5's own feedback in place of the include.
//
// compile: fragment main tests/bytecode/feedback_2d.dxil --model=6_5
// compile: fragment main tests/bytecode/feedback_array.dxil --model=6_5 -DARRAY

cbuffer Request : register(b0) {
    float3 uv;
    uint operation;
    float2 across;
    float2 down;
    uint4 filter;
    float lodOrBias;
};

// The second form also reaches its map as an element of an array.
#ifdef ARRAY
Texture2DArray<float4> tracked : register(t0);
FeedbackTexture2DArray<SAMPLER_FEEDBACK_MIP_REGION_USED> maps[2] : register(u0);
#define FEEDBACK maps[0]
#define LOCATION(xy) float3(xy, uv.z)
#else
Texture2D<float4> tracked : register(t0);
FeedbackTexture2D<SAMPLER_FEEDBACK_MIN_MIP> FEEDBACK : register(u0);
#define LOCATION(xy) xy
#endif
SamplerState state : register(s0);

float4 main(float4 position : SV_Position) : SV_Target {
    float2 xy = uv.xy + floor(position.x) * across + floor(position.y) * down;
    switch (operation) {
    case 0:
        FEEDBACK.WriteSamplerFeedback(tracked, state, LOCATION(xy));
        break;
    case 1:
        FEEDBACK.WriteSamplerFeedbackBias(tracked, state, LOCATION(xy), lodOrBias);
        break;
    case 2:
        FEEDBACK.WriteSamplerFeedbackLevel(tracked, state, LOCATION(xy), lodOrBias);
        break;
    default:
        FEEDBACK.WriteSamplerFeedbackGrad(tracked, state, LOCATION(xy), across, down);
    }
    return 0;
}
