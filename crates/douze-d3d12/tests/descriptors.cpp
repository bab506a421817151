// Descriptors: where a view may start, and what a refused one leaves behind.
#include "gpu.h"

namespace {

// output[i] = input[i], through a table of a null constant buffer and the input's raw view.
struct RawReader : Gpu {
    const std::string shader = read_file("crates/douze-d3d12/tests/sum.spv");
    const ComPtr<ID3D12DescriptorHeap> views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 2, true);
    const Resource input = upload(Words{10, 11, 12, 13, 14, 15});
    const Resource output = committed(buffer_desc(12, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
    ComPtr<ID3D12RootSignature> signature;
    ComPtr<ID3D12PipelineState> pipeline;

    RawReader() {
        const CD3DX12_DESCRIPTOR_RANGE ranges[] = {{D3D12_DESCRIPTOR_RANGE_TYPE_CBV, 1, 1},
                                                   {D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0}};
        CD3DX12_ROOT_PARAMETER parameters[3];
        parameters[0].InitAsConstants(1, 0);
        parameters[1].InitAsDescriptorTable(2, ranges);
        parameters[2].InitAsUnorderedAccessView(0);
        signature = root_signature(CD3DX12_ROOT_SIGNATURE_DESC(3, parameters));
        const D3D12_COMPUTE_PIPELINE_STATE_DESC desc = {signature.Get(), {shader.data(), shader.size()}};
        OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));
    }

    void describe(UINT64 first, UINT count) {
        D3D12_SHADER_RESOURCE_VIEW_DESC view = {DXGI_FORMAT_R32_TYPELESS, D3D12_SRV_DIMENSION_BUFFER,
                                                D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
        view.Buffer = {first, count, 0, D3D12_BUFFER_SRV_FLAG_RAW};
        device->CreateShaderResourceView(input.Get(), &view, cpu(views, 1));
    }

    Words three_words() {
        list->SetPipelineState(pipeline.Get());
        list->SetDescriptorHeaps(1, views.GetAddressOf());
        list->SetComputeRootSignature(signature.Get());
        list->SetComputeRoot32BitConstant(0, 0, 0);
        list->SetComputeRootDescriptorTable(1, views->GetGPUDescriptorHandleForHeapStart());
        list->SetComputeRootUnorderedAccessView(2, output->GetGPUVirtualAddress());
        list->Dispatch(3, 1, 1);
        return read(output);
    }
};

}  // namespace

TEST_CASE_FIXTURE(RawReader, "a raw view starts at any word, and ends where it says") {
    describe(1, 2);
    CHECK(three_words() == Words{11, 12, 0});
    describe(3, 3);
    CHECK(three_words() == Words{13, 14, 15});
}

TEST_CASE_FIXTURE(RawReader, "a refused view leaves null in place of the one before") {
    describe(0, 3);
    CHECK(three_words() == Words{10, 11, 12});
    describe(800, 3);
    expect_error("VIEW-5");
    CHECK(three_words() == Words{0, 0, 0});
}
