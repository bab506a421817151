// The same shaders as shaders/bench/draw.hlsl.

var<immediate> tint: vec4<u32>;
@group(0) @binding(0) var picture: texture_2d<f32>;

@vertex
fn vertex_main(@builtin(vertex_index) id: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(id & 1), f32(id >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn pixel_main(@builtin(position) position: vec4<f32>) -> @location(0) vec4<f32> {
    return textureLoad(picture, vec2<i32>(position.xy), 0) + vec4<f32>(tint) / 255;
}
