// compile: library all crates/douze/examples/spirv/path_tracing.spv

RaytracingAccelerationStructure scene : register(t0);
RWStructuredBuffer<uint> pixels : register(u0);
// The arguments of each hit group's record.
cbuffer Material : register(b0, space1) { float3 albedo; };

static const uint SAMPLES = 16;
static const uint BOUNCES = 4;

// Where a ray ends. The sky has a distance below 0.
struct Hit { float3 colour; float distance; float3 normal; };
struct Surface { float3 normal; };

float random(inout uint state) {
    state = state * 747796405u + 2891336453u;
    uint word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return float((word >> 22) ^ word) / 4294967296.0;
}

float3 onSphere(inout uint state) {
    float z = 2 * random(state) - 1, angle = 6.2831853 * random(state);
    return float3(sqrt(1 - z * z) * float2(cos(angle), sin(angle)), z);
}

[shader("raygeneration")]
void Camera() {
    uint2 pixel = DispatchRaysIndex().xy, size = DispatchRaysDimensions().xy;
    uint index = pixel.y * size.x + pixel.x, state = index * 9781;
    float3 light = 0;
    for (uint path = 0; path < SAMPLES; path++) {
        float2 film = (float2(pixel) + float2(random(state), random(state))) / float2(size) - 0.5;
        RayDesc ray = { float3(0, 1, -5), 0.001, normalize(float3(film.x, -film.y, 1)), 100 };
        float3 carried = 1;
        for (uint bounce = 0; bounce < BOUNCES; bounce++) {
            Hit hit = { float3(0, 0, 0), 0, float3(0, 0, 0) };
            TraceRay(scene, RAY_FLAG_NONE, 0xff, 0, 1, 0, ray, hit);
            carried *= hit.colour;
            if (hit.distance < 0) {
                light += carried;
                break;
            }
            ray.Origin += hit.distance * ray.Direction;
            ray.Direction = normalize(hit.normal + 0.999 * onSphere(state));
        }
    }
    uint3 bytes = uint3(255 * sqrt(saturate(light / SAMPLES)));
    pixels[index] = bytes.r | bytes.g << 8 | bytes.b << 16;
}

[shader("miss")]
void Sky(inout Hit hit) {
    hit.colour = lerp(float3(1, 1, 1), float3(0.3, 0.5, 1), saturate(2 * WorldRayDirection().y));
    hit.distance = -1;
}

void shade(inout Hit hit, float3 normal) {
    hit.colour = albedo;
    hit.distance = RayTCurrent();
    hit.normal = normal;
}

[shader("closesthit")]
void Ground(inout Hit hit, BuiltInTriangleIntersectionAttributes where) { shade(hit, float3(0, 1, 0)); }

[shader("closesthit")]
void Ball(inout Hit hit, Surface surface) { shade(hit, surface.normal); }

// The sphere of radius 1 around the instance's origin.
[shader("intersection")]
void Sphere() {
    float3 origin = ObjectRayOrigin(), direction = ObjectRayDirection();
    float along = dot(origin, direction), square = along * along - dot(origin, origin) + 1;
    if (square > 0) {
        float distance = -along - sqrt(square);
        Surface surface = { origin + distance * direction };
        ReportHit(distance, 0, surface);
    }
}
