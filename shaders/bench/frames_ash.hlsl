// frames.hlsl for hand-written Vulkan. A descriptor heap is a buffer that these shaders read, a
// table is an index into it, and a root descriptor is an address. The full-screen triangle is
// frames.hlsl's.
//
// compile: vertex mesh crates/douze-bench/shaders/frames_ash/mesh.spv --no-register-shifts
// compile: fragment four_maps crates/douze-bench/shaders/frames_ash/four_maps.spv --no-register-shifts
// compile: fragment two_of_all crates/douze-bench/shaders/frames_ash/two_of_all.spv --no-register-shifts
// compile: fragment fade crates/douze-bench/shaders/frames_ash/fade.spv --no-register-shifts
// compile: compute increment crates/douze-bench/shaders/frames_ash/increment.spv --no-register-shifts
// compile: fragment four_maps_and_view crates/douze-bench/shaders/frames_ash/four_maps_and_view.spv --no-register-shifts
// compile: compute scatter crates/douze-bench/shaders/frames_ash/scatter.spv --no-register-shifts

static const uint TEXTURE = 1, CONSTANTS = 2, STORAGE = 3;

struct Descriptor {
    uint *address;
    // A buffer view's size in bytes, or a texture's index in `views`.
    uint size_or_view;
    uint kind;
};

struct RootArguments {
    float4 *first_address;
    float4 *second_address;
    uint2 tables;
    uint2 constants;
};

[[vk::push_constant]] ConstantBuffer<RootArguments> root;
[[vk::binding(0)]] SamplerState linear_wrap;
[[vk::binding(1)]] StructuredBuffer<Descriptor> heap;
[[vk::binding(2)]] Texture2D<float4> views[];

// A descriptor of another kind reads the first view, which is black.
float4 sample_table(uint index, float2 uv) {
    Descriptor descriptor = heap[root.tables.x + index];
    uint view = descriptor.kind == TEXTURE ? descriptor.size_or_view : 0;
    return views[view].Sample(linear_wrap, uv);
}

float4 add_four_maps(float4 color, float2 uv) {
    [ForceUnroll] for (uint i = 0; i < 4; i++) {
        color += sample_table(i, uv);
    }
    return color;
}

float4 mesh(float3 position : POSITION) : SV_Position {
    return float4(loadAligned<16>(root.first_address).xyz + position, 1);
}

float4 four_maps(float4 pixel : SV_Position) : SV_Target {
    return add_four_maps(loadAligned<16>(root.second_address), pixel.xy);
}

float4 four_maps_and_view(float4 pixel : SV_Position) : SV_Target {
    Descriptor material = heap[root.tables.y];
    float4 base_color = 0;
    if (material.kind == CONSTANTS && material.size_or_view >= 16) {
        base_color = loadAligned<16>((float4 *)material.address);
    }
    return add_four_maps(base_color, pixel.xy);
}

float4 two_of_all(float4 pixel : SV_Position) : SV_Target {
    return sample_table(root.constants.x, pixel.xy) + sample_table(root.constants.y, pixel.xy);
}

float4 fade(float4 pixel : SV_Position) : SV_Target {
    return lerp(sample_table(0, pixel.xy / 256), 0.5, 0.5);
}

[numthreads(64, 1, 1)]
void increment(uint thread : SV_DispatchThreadID) {
    Descriptor counters = heap[root.tables.x];
    if (counters.kind == STORAGE && thread < counters.size_or_view / 4) {
        counters.address[thread] += 1;
    }
}

// 256 bytes to copy.
struct Update {
    uint4 *source;
    uint4 *destination;
};

// Does the `constants.x` updates at the first address, with 16 threads for each.
[numthreads(64, 1, 1)]
void scatter(uint thread : SV_DispatchThreadID) {
    if (thread / 16 < root.constants.x) {
        Update update = ((Update *)root.first_address)[thread / 16];
        uint row = thread % 16;
        storeAligned<16>(update.destination + row, loadAligned<16>(update.source + row));
    }
}
