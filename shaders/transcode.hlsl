// Transcodes between a feedback map and tightly packed bytes, with one thread for each byte.
//
// Bit n of texel (x, y) says that region (x, y) of mip n was sampled. An encoded MIN_MIP byte is
// kept inverted in the top byte of its own texel, so that zero still means "nothing requested".
//
// compile: compute decode crates/douze-vk/shaders/feedback_decode.spv --no-register-shifts
// compile: compute encode crates/douze-vk/shaders/feedback_encode.spv --no-register-shifts

[[vk::push_constant]] cbuffer Constants {
    uint2 origin;       // the first region of the rectangle
    uint2 size;         // its size
    uint2 grid;         // the regions that have a byte of their own
    uint2 textureSize;  // mip 0 of the tracked texture
    uint2 regionShift;  // log2 of the region's size
    uint firstSlice;
    uint byteCount;
    uint mip;           // the mip of a MIP_REGION_USED map
    uint minMipLevels;  // the mip count of a MIN_MIP map, or else 0
    uint groupsPerRow;
};

[[vk::binding(0)]] [[vk::image_format("r32ui")]] RWTexture2DArray<uint> map;
[[vk::binding(1)]] RWStructuredBuffer<uint> words;

static const uint THREADS = 128;

uint ByteIndex(uint3 group, uint thread) {
    return (group.y * groupsPerRow + group.x) * THREADS + thread;
}

uint3 RegionOf(uint index) {
    uint row = index / size.x;
    return uint3(origin + uint2(index % size.x, row % size.y), firstSlice + row / size.y);
}

uint2 LastRegion(uint level) {
    return (max(textureSize >> level, 1) - 1) >> regionShift;
}

// The last byte of a row or column also covers the regions that have none.
uint2 LastCovered(uint2 region) {
    uint2 last = LastRegion(mip);
    return uint2(region.x + 1 == grid.x ? last.x : region.x, region.y + 1 == grid.y ? last.y : region.y);
}

uint DecodeMinMip(uint3 region) {
    // No early exit, so that the loads do not wait for each other.
    uint requested = 0;
    [unroll] for (uint level = 0; level < 15; level++) {
        requested |= map[uint3(min(region.xy >> level, LastRegion(level)), region.z)] & (1u << level);
    }
    requested &= (1u << minMipLevels) - 1;
    return min(firstbitlow(requested), ~map[region] >> 24);
}

uint DecodeRegionUsed(uint3 region) {
    uint2 last = LastCovered(region.xy);
    uint bits = map[region] | map[uint3(last, region.z)] | map[uint3(last.x, region.yz)]
        | map[uint3(region.x, last.y, region.z)];
    return (bits >> mip & 1) * 0xFF;
}

groupshared uint decoded[THREADS];

[numthreads(THREADS, 1, 1)]
void decode(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    uint index = ByteIndex(group, thread);
    uint3 region = RegionOf(min(index, byteCount - 1));
    if (minMipLevels != 0) {
        decoded[thread] = DecodeMinMip(region);
    } else {
        decoded[thread] = DecodeRegionUsed(region);
    }
    GroupMemoryBarrierWithGroupSync();
    if (thread % 4 == 0 && index < byteCount) {
        words[index / 4] = decoded[thread] | decoded[thread + 1] << 8 | decoded[thread + 2] << 16
            | decoded[thread + 3] << 24;
    }
}

[numthreads(THREADS, 1, 1)]
void encode(uint3 group : SV_GroupID, uint thread : SV_GroupIndex) {
    uint index = ByteIndex(group, thread);
    if (index >= byteCount) {
        return;
    }
    uint3 region = RegionOf(index);
    uint value = words[index / 4] >> (index % 4 * 8) & 0xFF;
    if (minMipLevels != 0) {
        map[region] = ~value << 24;
        return;
    }
    uint2 last = LastCovered(region.xy);
    for (uint y = region.y; y <= last.y; y++) {
        for (uint x = region.x; x <= last.x; x++) {
            uint3 texel = uint3(x, y, region.z);
            map[texel] = (map[texel] & ~(1u << mip)) | (min(value, 1) << mip);
        }
    }
}
