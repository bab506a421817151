// Apart from frames.wgsl, because only a device with binding arrays accepts it.

enable wgpu_binding_array;

var<immediate> chosen: vec2<u32>;
@group(1) @binding(2) var linear_wrap: sampler;
@group(0) @binding(0) var every_map: binding_array<texture_2d<f32>>;

@fragment
fn two_of_all(@builtin(position) pixel: vec4<f32>) -> @location(0) vec4<f32> {
    return textureSample(every_map[chosen.x], linear_wrap, pixel.xy)
        + textureSample(every_map[chosen.y], linear_wrap, pixel.xy);
}
