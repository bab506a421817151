// The benchmark's other draws and its dispatch. The draws use draw.hlsl's vertex shader.
//
// compile: fragment salted crates/douze-bench/shaders/salted.spv
// compile: fragment many_tables crates/douze-bench/shaders/many_tables.spv
// compile: fragment bindless crates/douze-bench/shaders/bindless.spv
// compile: compute store crates/douze-bench/shaders/store.spv

cbuffer Constants : register(b0) { uint4 tint; };
Texture2D<float4> picture : register(t0);

// The benchmark overwrites this number in the SPIR-V, to get shaders that no cache has seen.
static const uint SALT = 0x5A175A17;

float4 salted(float4 position : SV_Position) : SV_Target {
    return picture.Load(int3(int2(position.xy), 0)) + float4(tint ^ SALT) / 255;
}

Texture2D<float4> materials[4] : register(t0, space1);
Texture2D<float4> lights[4] : register(t0, space2);
Texture2D<float4> decals[4] : register(t0, space3);
Texture2D<float4> probes[4] : register(t0, space4);

float4 many_tables(float4 position : SV_Position) : SV_Target {
    int3 texel = int3(int2(position.xy), 0);
    float4 sum = float4(tint) / 255;
    [ForceUnroll] for (int i = 0; i < 4; i++) {
        sum += materials[i].Load(texel) * lights[i].Load(texel);
        sum += decals[i].Load(texel) * probes[i].Load(texel);
    }
    return sum;
}

Texture2D<float4> everything[] : register(t0, space5);

float4 bindless(float4 position : SV_Position) : SV_Target {
    return everything[tint.x].Load(int3(int2(position.xy), 0));
}

RWStructuredBuffer<uint> words : register(u0);

[numthreads(1, 1, 1)]
void store() { words[tint.x] = tint.y; }
