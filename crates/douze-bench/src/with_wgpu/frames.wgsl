// The same shaders as shaders/bench/frames.hlsl. frames_bindless.wgsl has `two_of_all`.

@group(1) @binding(0) var<uniform> translation: vec4<f32>;
@group(1) @binding(1) var<uniform> base_color: vec4<f32>;
@group(1) @binding(2) var linear_wrap: sampler;
@group(0) @binding(0) var map_0: texture_2d<f32>;
@group(0) @binding(1) var map_1: texture_2d<f32>;
@group(0) @binding(2) var map_2: texture_2d<f32>;
@group(0) @binding(3) var map_3: texture_2d<f32>;
@group(0) @binding(0) var<storage, read_write> counters: array<u32>;

@vertex
fn mesh(@location(0) position: vec3<f32>) -> @builtin(position) vec4<f32> {
    return vec4(translation.xyz + position, 1);
}

@vertex
fn full_screen(@builtin(vertex_index) vertex: u32) -> @builtin(position) vec4<f32> {
    return vec4(vec2(f32(vertex & 1), f32(vertex >> 1)) * 4 - 1, 0, 1);
}

@fragment
fn four_maps(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    return base_color
        + textureSample(map_0, linear_wrap, pixel.xy) + textureSample(map_1, linear_wrap, pixel.xy)
        + textureSample(map_2, linear_wrap, pixel.xy) + textureSample(map_3, linear_wrap, pixel.xy);
}

@fragment
fn fade(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    return mix(textureSample(map_0, linear_wrap, pixel.xy / 256), vec4(0.5), 0.5);
}

@compute @workgroup_size(64)
fn increment(@builtin(global_invocation_id) id: vec3<u32>) {
    counters[id.x] += 1;
}
