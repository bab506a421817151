// The pixel shader of the indirect and bundle cases, which reads a root constant and a root CBV.
//
// compile: fragment pixel_main crates/douze-bench/shaders/indirect_pixel.spv

cbuffer Constants : register(b0) { uint tint; };
cbuffer Object : register(b1) { float4 color; };

float4 pixel_main() : SV_Target { return color + float(tint) / 255; }
