// Adds one number from each way of binding, so that the sum shows which of them arrived.
//
// compile: compute main crates/douze-d3d12/tests/sum.spv

cbuffer RootConstants : register(b0) { uint from_root; };
cbuffer InTable : register(b1) { uint from_table; };
ByteAddressBuffer input : register(t0);
RWByteAddressBuffer output : register(u0);

[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    output.Store(4 * id, from_root + from_table + input.Load(4 * id));
}
