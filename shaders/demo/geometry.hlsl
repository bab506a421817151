// Draws the objects into the shadow map, which needs no pixel shader, or into a G-buffer.
// compile: vertex place crates/douze-cli/shaders/place.spv
// compile: fragment describe crates/douze-cli/shaders/describe.spv

#include "scene.hlsl"

struct Varyings
{
    float4 position : SV_Position;
    float3 local : LOCAL;
    float3 normal : NORMAL;
    nointerpolation uint index : OBJECT;
};

struct GBuffer
{
    float4 color_roughness : SV_Target0;
    float4 normal_object : SV_Target1;
};

Varyings place(float3 corner : CORNER, float3 normal : NORMAL, uint index : SV_InstanceID)
{
    Object object = objects[index];
    float3 local = corner * object.half_size + normal * object.radius;
    float3 world = object.centre + turn(local, object.yaw);
    return { mul(to_clip, float4(world, 1.0)), local, normal, index };
}

// Flattens a point onto the face that `normal` leaves, upright to someone who looks at that face.
float2 on_face(float3 at, float3 normal)
{
    float3 facing = abs(normal);
    if (facing.y > max(facing.x, facing.z))
        return float2(at.x, -at.z);
    return float2(facing.x > facing.z ? at.z * sign(normal.x) : -at.x * sign(normal.z), -at.y);
}

GBuffer describe(Varyings input)
{
    Object object = objects[input.index];
    float3 normal = normalize(input.normal);

    // The gradients are taken before flattening, which jumps at the edges.
    float3 face = input.local / (object.half_size + object.radius);
    float2 span = object.picture_span, uv = 0.5 + span * on_face(face, normal);
    float2 dx = span * on_face(ddx(face), normal), dy = span * on_face(ddy(face), normal);
    float3 printed = on_backing(picture.SampleGrad(clamped, uv, dx, dy));
    float2 slab = paving.Sample(repeated, turn(input.local, 0.6).xz / 1.5).rg;

    float4 surface = float4(span.x > 0.0 ? printed : object.color, object.roughness);
    if (input.index == FLOOR)
        surface *= float4(slab.rrr, 1.0 + slab.g);
    return { surface, float4(turn(normal, object.yaw), input.index) };
}
