// What the demo's shaders share. crates/douze-cli/src/demo/scene.rs fills the constants.

static const uint OBJECTS = 15;
// The solids come first, then the picture, the lamps and the floor.
static const uint PICTURE = 10;
static const uint FLOOR = 14;

// A box grown by a radius. With no size of its own it is a sphere.
struct Object
{
    float3 centre;
    float radius;
    float3 half_size;
    float yaw;
    float3 color;
    float roughness;
    float metal;
    float glow;
    // How much of the picture half of a face shows, or 0 for none.
    float2 picture_span;
};

cbuffer Scene : register(b0)
{
    column_major float4x4 to_shadow;
    float3 to_sun;
    float shadow_depth_per_width;
    Object objects[OBJECTS];
};

cbuffer Camera : register(b1)
{
    column_major float4x4 to_clip;
    column_major float4x4 from_clip;
    float3 eye;
};

Texture2D picture : register(t0, space1);
Texture2D paving : register(t1, space1);
Texture2D grain : register(t2, space1);

SamplerState clamped : register(s0);
SamplerState repeated : register(s1);
SamplerComparisonState nearer : register(s2);
SamplerState unfiltered : register(s3);

float3 turn(float3 v, float yaw)
{
    float s = sin(yaw), c = cos(yaw);
    return float3(c * v.x + s * v.z, v.y, c * v.z - s * v.x);
}

// Mid grey shows through a transparent picture, so that both dark and light ink stay visible.
float3 on_backing(float4 texel)
{
    return lerp(0.216, texel.rgb, texel.a);
}

float noise_at(uint2 pixel)
{
    return grain.Load(int3(pixel % 64, 0)).r;
}

float2 size_of(RWTexture2D<float4> image)
{
    float2 size;
    image.GetDimensions(size.x, size.y);
    return size;
}
