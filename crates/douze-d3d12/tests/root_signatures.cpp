// Root signatures as blobs.
#include "gpu.h"

namespace {

// The checksum covers every other byte, so an equal one means the same blob. The two expected below
// were read from public blobs of these root signatures. Their source is not recorded, and DXC was
// not run to confirm them.
std::string checksum_of(ID3DBlob *blob) {
    std::string text;
    for (int i = 4; i < 20; i++) {
        const BYTE byte = static_cast<BYTE *>(blob->GetBufferPointer())[i];
        text += {"0123456789abcdef"[byte >> 4], "0123456789abcdef"[byte & 15]};
    }
    return text;
}

}  // namespace

TEST_CASE("version 1.0 serialises to a known checksum, and reads back as volatile 1.1") {
    const CD3DX12_DESCRIPTOR_RANGE ranges[] = {{D3D12_DESCRIPTOR_RANGE_TYPE_CBV, 1, 20},
                                               {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 2, 0}};
    CD3DX12_ROOT_PARAMETER parameters[5];
    parameters[0].InitAsConstants(4, 0);
    parameters[1].InitAsConstants(2, 2);
    parameters[2].InitAsDescriptorTable(2, ranges);
    parameters[3].InitAsConstantBufferView(21);
    parameters[4].InitAsShaderResourceView(5);
    const CD3DX12_STATIC_SAMPLER_DESC sampler(0);
    ComPtr<ID3DBlob> blob;
    OK(D3D12SerializeRootSignature(at(CD3DX12_ROOT_SIGNATURE_DESC(5, parameters, 1, &sampler)),
                                   D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
    CHECK(checksum_of(blob.Get()) == "01636959092675e01a604d0e1c471183");

    ComPtr<ID3D12VersionedRootSignatureDeserializer> reader;
    OK(D3D12CreateVersionedRootSignatureDeserializer(blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&reader)));
    CHECK(reader->GetUnconvertedRootSignatureDesc()->Version == D3D_ROOT_SIGNATURE_VERSION_1_0);
    const D3D12_VERSIONED_ROOT_SIGNATURE_DESC *newer;
    OK(reader->GetRootSignatureDescAtVersion(D3D_ROOT_SIGNATURE_VERSION_1_1, &newer));
    CHECK(newer->Desc_1_1.pParameters[2].DescriptorTable.pDescriptorRanges[1].Flags ==
          (D3D12_DESCRIPTOR_RANGE_FLAG_DESCRIPTORS_VOLATILE | D3D12_DESCRIPTOR_RANGE_FLAG_DATA_VOLATILE));
    CHECK(memcmp(newer->Desc_1_1.pStaticSamplers, &sampler, sizeof sampler) == 0);
}

TEST_CASE("version 1.1 serialises to a known checksum, and damage is noticed") {
    const CD3DX12_DESCRIPTOR_RANGE1 uavs(D3D12_DESCRIPTOR_RANGE_TYPE_UAV, UINT_MAX, 0);
    const CD3DX12_DESCRIPTOR_RANGE1 samplers(D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, 4, 1, 0, {}, 10);
    CD3DX12_ROOT_PARAMETER1 parameters[3];
    parameters[0].InitAsDescriptorTable(1, &uavs, D3D12_SHADER_VISIBILITY_PIXEL);
    parameters[1].InitAsDescriptorTable(1, &samplers);
    parameters[2].InitAsUnorderedAccessView(3, 2, {}, D3D12_SHADER_VISIBILITY_VERTEX);
    const CD3DX12_STATIC_SAMPLER_DESC sampler(
        2, D3D12_FILTER_ANISOTROPIC, D3D12_TEXTURE_ADDRESS_MODE_BORDER, D3D12_TEXTURE_ADDRESS_MODE_WRAP,
        D3D12_TEXTURE_ADDRESS_MODE_WRAP, 1.5f, 8, D3D12_COMPARISON_FUNC_LESS,
        D3D12_STATIC_BORDER_COLOR_OPAQUE_WHITE, 1, 9, D3D12_SHADER_VISIBILITY_PIXEL, 3);
    const CD3DX12_VERSIONED_ROOT_SIGNATURE_DESC desc(3, parameters, 1, &sampler,
                                                     D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
    ComPtr<ID3DBlob> blob;
    OK(D3D12SerializeVersionedRootSignature(&desc, &blob, nullptr));
    CHECK(checksum_of(blob.Get()) == "909da51325ec591598d30d962e9f87f4");

    ComPtr<ID3D12RootSignatureDeserializer> reader;
    BYTE *const bytes = static_cast<BYTE *>(blob->GetBufferPointer());
    OK(D3D12CreateRootSignatureDeserializer(bytes, blob->GetBufferSize(), IID_PPV_ARGS(&reader)));
    CHECK(reader->GetRootSignatureDesc()->pParameters[2].Descriptor.RegisterSpace == 2);
    bytes[100] ^= 1;
    CHECK(D3D12CreateRootSignatureDeserializer(bytes, blob->GetBufferSize(), IID_PPV_ARGS(&reader)) == E_INVALIDARG);
}

TEST_CASE("an invalid root signature gives its reason in the error blob") {
    CD3DX12_ROOT_PARAMETER too_many;
    too_many.InitAsConstants(65, 0);
    ComPtr<ID3DBlob> blob, errors;
    CHECK(D3D12SerializeRootSignature(at(CD3DX12_ROOT_SIGNATURE_DESC(1, &too_many)),
                                      D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, &errors) == E_INVALIDARG);
    CHECK(blob.Get() == nullptr);
    ID3DBlob *untouched = errors.Get();
    CHECK(D3D12SerializeVersionedRootSignature(at(CD3DX12_VERSIONED_ROOT_SIGNATURE_DESC(1, &too_many)), &untouched,
                                               nullptr) == E_INVALIDARG);
    CHECK(untouched == errors.Get());
    CHECK(static_cast<const char *>(errors->GetBufferPointer()) == doctest::Contains("ROOT-2"));
}

GPU_TEST("a deserialiser is no IUnknown, and a container without a root signature fails") {
    ComPtr<ID3DBlob> blob;
    OK(D3D12SerializeRootSignature(at(D3D12_ROOT_SIGNATURE_DESC{}), D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
    char *const bytes = static_cast<char *>(blob->GetBufferPointer());
    const SIZE_T size = blob->GetBufferSize();
    ComPtr<IUnknown> unknown;
    ComPtr<ID3D12RootSignatureDeserializer> reader;
    ComPtr<ID3D12VersionedRootSignatureDeserializer> versioned;
    CHECK(D3D12CreateRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&unknown)) == E_NOINTERFACE);
    CHECK(D3D12CreateVersionedRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&unknown)) == E_NOINTERFACE);
    OK(D3D12CreateRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&reader)));
    OK(D3D12CreateVersionedRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&versioned)));
    CHECK(reader.As(&unknown) == E_NOINTERFACE);
    CHECK(versioned.As(&unknown) == E_NOINTERFACE);

    // Unsigned, and with its one part renamed.
    memset(bytes + 4, 0, 16);
    memcpy(bytes + 36, "STAT", 4);
    ComPtr<ID3D12RootSignature> signature;
    CHECK(D3D12CreateRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&reader)) == E_FAIL);
    CHECK(D3D12CreateVersionedRootSignatureDeserializer(bytes, size, IID_PPV_ARGS(&versioned)) == E_FAIL);
    CHECK(device->CreateRootSignature(0, bytes, size, IID_PPV_ARGS(&signature)) == E_FAIL);
    expect_error("BLOB-3");
}

GPU_TEST("version 1.2 keeps a static sampler's flags, and converts to 1.1") {
    CD3DX12_STATIC_SAMPLER_DESC1 samplers[] = {CD3DX12_STATIC_SAMPLER_DESC1(3), CD3DX12_STATIC_SAMPLER_DESC1(4)};
    samplers[1].Filter = D3D12_FILTER_MIN_MAG_MIP_POINT;
    samplers[1].BorderColor = D3D12_STATIC_BORDER_COLOR_OPAQUE_WHITE_UINT;
    samplers[1].Flags = D3D12_SAMPLER_FLAG_UINT_BORDER_COLOR;
    D3D12_VERSIONED_ROOT_SIGNATURE_DESC desc = {D3D_ROOT_SIGNATURE_VERSION_1_2};
    desc.Desc_1_2 = {0, nullptr, 2, samplers};
    ComPtr<ID3DBlob> blob;
    OK(D3D12SerializeVersionedRootSignature(&desc, &blob, nullptr));
    ComPtr<ID3D12RootSignature> signature;
    OK(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&signature)));

    ComPtr<ID3D12VersionedRootSignatureDeserializer> reader;
    OK(D3D12CreateVersionedRootSignatureDeserializer(blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&reader)));
    const D3D12_VERSIONED_ROOT_SIGNATURE_DESC *read = reader->GetUnconvertedRootSignatureDesc();
    REQUIRE(read->Version == D3D_ROOT_SIGNATURE_VERSION_1_2);
    CHECK(memcmp(read->Desc_1_2.pStaticSamplers, samplers, sizeof samplers) == 0);
    OK(reader->GetRootSignatureDescAtVersion(D3D_ROOT_SIGNATURE_VERSION_1_1, &read));
    CHECK(read->Desc_1_1.pStaticSamplers[1].ShaderRegister == 4);
}
