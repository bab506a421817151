// The benchmark's textured pass: a plain that recedes through several mips, with and without
// sampler feedback.
//
// compile: fragment pixel_main crates/douze-bench/shaders/plain.spv
// compile: fragment pixel_main crates/douze-bench/shaders/plain_feedback.spv -DFEEDBACK

#include "douze_feedback.hlsl"

cbuffer Constants : register(b0) { uint2 screen; };
Texture2D<float4> ground : register(t0);
SamplerState trilinear : register(s0);
FEEDBACK_MAP feedback : register(u0);

float4 pixel_main(float4 position : SV_Position) : SV_Target {
    float2 place = position.xy / screen;
    float2 uv = float2(place.x - 0.5, 0.3) * 0.45 / (place.y + 0.15);
#ifdef FEEDBACK
    WriteSamplerFeedback(feedback, ground, trilinear, FeedbackTrilinear(FEEDBACK_WRAP), uv);
#endif
    return ground.Sample(trilinear, uv);
}
