// The shaders of the conformance scenarios. The graphics ones share drawing.hlsl's root signature.
//
// compile: fragment discards crates/douze-shader/tests/spirv/discards.spv -profile spirv_1_5
// also: .dxc.spv .dxil .dxbc
// compile: vertex corner tests/spirv/corner.spv
// compile: vertex fetch tests/spirv/fetch_float.spv -DFETCHED=float4
// compile: vertex fetch tests/spirv/fetch_int.spv -DFETCHED=int4
// compile: vertex fetch_rows tests/spirv/fetch_rows.spv
// compile: fragment two_rows tests/spirv/two_rows.spv
// compile: vertex three_values tests/spirv/three_values.spv
// compile: fragment read_values tests/spirv/read_values.spv
// compile: fragment read_swapped_names tests/spirv/read_swapped_names.spv
// compile: fragment read_swapped_sizes tests/spirv/read_swapped_sizes.spv
// compile: geometry route tests/spirv/route.spv
// compile: geometry outline tests/spirv/outline.spv
// compile: hull odd_line tests/spirv/odd_line.spv
// compile: domain along_line tests/spirv/along_line.spv
// compile: fragment leading tests/spirv/leading.spv
// compile: fragment position tests/spirv/position.spv -fvk-use-dx-position-w
// compile: fragment given_depth tests/spirv/given_depth.spv
// compile: fragment given_coverage tests/spirv/given_coverage.spv
// compile: fragment given_bits tests/spirv/given_bits.spv
// compile: fragment slope_after_discard tests/spirv/slope_after_discard.spv --not=.dxbc
// compile: fragment discard_in_loop tests/spirv/discard_in_loop.spv
// compile: fragment discards tests/spirv/discards.spv --not=.dxbc
// compile: fragment not_a_number tests/spirv/not_a_number.spv

#ifndef FETCHED
#define FETCHED float4
#endif

cbuffer Paint : register(b0) { float4 color; float depth; };
RWStructuredBuffer<uint4> results : register(u0);

struct Pixel { float4 position : SV_Position; float4 value : VALUE; };

Pixel corner(float4 position : POSITION, float4 value : VALUE) {
    Pixel result = { position, value };
    return result;
}

// Files the bits of its input under its ids. Draws have either one vertex or one instance.
float4 fetch(FETCHED input : VALUE, uint vertex : SV_VertexID, uint instance : SV_InstanceID) : SV_Position {
    results[vertex + instance] = asuint(input);
    return float4(0, 0, 0, 1);
}

float4 fetch_rows(float4 rows[2] : ROW) : SV_Position { return rows[0] + rows[1]; }

void two_rows(out float4 rows[2] : SV_Target) { rows[0] = rows[1] = color; }

struct Values { float4 position : SV_Position; float4 tint : COLOR; float4 glow : GLOW; float2 uv : TEXCOORD; };

Values three_values() { return (Values)0; }

float4 read_values(Values input) : SV_Target { return input.tint + input.glow + input.uv.xyxy; }

float4 read_swapped_names(float4 glow : GLOW, float4 tint : COLOR) : SV_Target { return tint - glow; }

float4 read_swapped_sizes(float4 first : COLOR, float2 second : TEXCOORD) : SV_Target { return first + second.xyxy; }

struct Routed {
    float4 position : SV_Position;
    uint slice : SV_RenderTargetArrayIndex;
    uint viewport : SV_ViewportArrayIndex;
};

// The first vertex's value names a slice and a viewport.
[maxvertexcount(3)]
void route(triangle Pixel corners[3], inout TriangleStream<Routed> stream) {
    for (int corner = 0; corner < 3; corner++) {
        Routed routed = { corners[corner].position, uint(corners[0].value.x), uint(corners[0].value.y) };
        stream.Append(routed);
    }
}

// Turns a triangle into its first edge.
[maxvertexcount(2)]
void outline(triangle Pixel corners[3], inout LineStream<Pixel> stream) {
    stream.Append(corners[0]);
    stream.Append(corners[1]);
}

struct Factors { float edges[2] : SV_TessFactor; };

Factors factors() {
    Factors result = { { 1, 2 } };
    return result;
}

// The partitioning rounds two segments up to three, whose four ends become points.
[domain("isoline")] [partitioning("fractional_odd")] [outputtopology("point")]
[outputcontrolpoints(2)] [patchconstantfunc("factors")]
Pixel odd_line(InputPatch<Pixel, 2> patch, uint id : SV_OutputControlPointID) {
    return patch[id];
}

[domain("isoline")]
Pixel along_line(Factors unused, float2 at : SV_DomainLocation, const OutputPatch<Pixel, 2> patch) {
    return corner(lerp(patch[0].position, patch[1].position, at.x), patch[0].value);
}

float4 leading(float4 at : SV_Position, nointerpolation float4 value : VALUE) : SV_Target { return value; }

float4 position(float4 at : SV_Position) : SV_Target { return at; }

float given_depth() : SV_Depth { return color.x; }

void given_coverage(out float4 target : SV_Target, out uint coverage : SV_Coverage) {
    target = color;
    coverage = 0xffffffff;
}

uint4 given_bits() : SV_Target { return asuint(color); }

// The left pixel of each pair is discarded before the value that the right one needs is computed.
float4 slope_after_discard(float4 at : SV_Position) : SV_Target {
    clip(at.x - 1);
    if (at.x > 2 && at.x < 3) {
        discard;
    }
    InterlockedAdd(results[0].x, 1);
    return ddx_fine(at.x * at.x);
}

// The compiler drops the `break`, since nothing follows its kind of discard.
float4 discard_in_loop(float4 at : SV_Position) : SV_Target {
    for (uint step = 0; at.x < 1 || step < 3; step++) {
        if (step >= 3) {
            discard;
            break;
        }
    }
    return color;
}

void give_up() { discard; }

// Each of the first five pixels is discarded in another way.
float4 discards(float4 at : SV_Position) : SV_Target {
    float4 result = color;
    clip(at.x - 1);
    if (at.x > 2) {
        result.y = 1;
    } else {
        discard;
    }
    if (at.x < 3) {
        result.x = 0;
        discard;
    }
    if (at.x < 4) {
        give_up();
    }
    if (at.x < 5) {
        results[0].x = uint(at.x);
        discard;
    }
    return result;
}

// The colour's red is NaN, and its green a tie.
float4 not_a_number() : SV_Target {
    return float4(saturate(color.x), min(color.x, color.z), max(color.w, color.x), round(color.y));
}
