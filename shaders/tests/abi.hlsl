// Adds one number from each way of binding, so that the sum shows which of them arrived.
//
// also: .dxil .dxbc
// compile: compute main crates/douze-d3d12/tests/sum.spv

cbuffer RootConstants : register(b0) { uint from_root; };
cbuffer InTable : register(b1) { uint from_table; };
ByteAddressBuffer input : register(t0);
RWByteAddressBuffer output : register(u0);

#if !defined(__SLANG__) && !defined(DXBC)
[RootSignature("RootConstants(num32BitConstants = 1, b0), DescriptorTable(CBV(b1)), SRV(t0), UAV(u0)")]
#endif
[numthreads(1, 1, 1)]
void main(uint id : SV_DispatchThreadID) {
    output.Store(4 * id, from_root + from_table + input.Load(4 * id));
}
