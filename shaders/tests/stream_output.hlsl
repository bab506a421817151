// also: .dxc.spv .dxil .dxbc
// compile: vertex numbered tests/spirv/numbered.spv
// compile: geometry twice tests/spirv/twice.spv

cbuffer Arguments : register(b0) { uint first; };

struct Vertex { float4 position : SV_Position; uint4 numbers : NUMBERS; };

// Three of them cover the viewport. Vertex n carries n, n + 100, n + 200 and n + 300, from `first`.
Vertex numbered(uint id : SV_VertexID) {
    float4 position = float4(float(id & 1) * 4 - 1, 1 - float(id >> 1) * 4, 0, 1);
    Vertex result = { position, first + id + uint4(0, 100, 200, 300) };
    return result;
}

[maxvertexcount(2)]
void twice(point Vertex input[1], inout PointStream<Vertex> stream) {
    stream.Append(input[0]);
    Vertex second = { input[0].position, input[0].numbers + 1000 };
    stream.Append(second);
}
