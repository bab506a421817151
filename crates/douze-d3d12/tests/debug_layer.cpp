// The debug layer's reports, as the info queue gives them.
#include "gpu.h"

#include <sstream>

namespace {

// The ids of the stored messages.
std::vector<D3D12_MESSAGE_ID> stored_ids(ID3D12InfoQueue *messages) {
    std::vector<D3D12_MESSAGE_ID> ids;
    for (UINT64 i = 0; i < messages->GetNumStoredMessages(); i++) {
        D3D12_MESSAGE message[64];
        SIZE_T size = sizeof message;
        OK(messages->GetMessage(i, message, &size));
        ids.push_back(message->ID);
    }
    return ids;
}

}  // namespace

GPU_TEST("a fault has D3D12's id and the resource's name, and its list still runs") {
    const Resource texture = committed(texture_desc(kRgba, 4), D3D12_RESOURCE_STATE_COPY_DEST);
    const Resource source = upload(Words{7}), destination = readback(4);
    OK(texture->SetName(L"albedo"));
    transition(texture, D3D12_RESOURCE_STATE_COPY_SOURCE, kCommon);
    list->CopyResource(destination.Get(), source.Get());
    run();
    CHECK(stored_ids(messages.Get()) == std::vector{D3D12_MESSAGE_ID_RESOURCE_BARRIER_BEFORE_AFTER_MISMATCH});
    expect_error("albedo");
    CHECK(*map(destination) == 7);
    CHECK(device->GetDeviceRemovedReason() == S_OK);
}

GPU_TEST("a resource without a name goes by its pointer, size and format") {
    const Resource texture = committed(texture_desc(kRgba, 4), D3D12_RESOURCE_STATE_COPY_SOURCE);
    list->CopyResource(texture.Get(), committed(texture_desc(kRgba, 4)).Get());
    run();
    CHECK(stored_ids(messages.Get()) == std::vector{D3D12_MESSAGE_ID_INVALID_SUBRESOURCE_STATE});
    std::ostringstream expected;
    expected << "the committed texture " << texture.Get() << " (4x4, R8G8B8A8_UNORM)";
    expect_error(expected.str().c_str());
}

GPU_TEST("a correct program gets no message, until it asks for advice, which has ids of its own") {
    const Resource source = upload(Words{7}), buffer = committed(buffer_desc(4));
    transition(buffer, kCommon, D3D12_RESOURCE_STATE_COPY_DEST);
    list->CopyResource(buffer.Get(), source.Get());
    run();
    CHECK(messages->GetNumStoredMessages() == 0);
    CHECK(messages->GetNumMessagesDeniedByStorageFilter() == 1);

    OK(messages->PushEmptyStorageFilter());
    const Resource texture = committed(texture_desc(kRgba, 4), D3D12_RESOURCE_STATE_GENERIC_READ);
    transition(texture, D3D12_RESOURCE_STATE_GENERIC_READ, D3D12_RESOURCE_STATE_COPY_DEST);
    transition(texture, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_COPY_SOURCE);
    run();
    const auto ids = stored_ids(messages.Get());
    REQUIRE(ids.size() == 2);
    CHECK((ids[0] != ids[1] && UINT(ids[0]) > D3D12_MESSAGE_ID_D3D12_MESSAGES_END));
    CHECK(take_messages(D3D12_MESSAGE_SEVERITY_INFO).c_str() == doctest::Contains("HINT-6"));
}

GPU_TEST("a refused call has the id of its mistake") {
    list->Close();
    list->ClearState(nullptr);
    CHECK(stored_ids(messages.Get()) == std::vector{D3D12_MESSAGE_ID_COMMAND_LIST_CLOSED});
    expect_error("ClearState");
}

TEST_CASE("GPU-based validation names the element of an unbounded range that was never written") {
    ComPtr<ID3D12Debug1> debug;
    OK(D3D12GetDebugInterface(IID_PPV_ARGS(&debug)));
    debug->SetEnableGPUBasedValidation(TRUE);
    Gpu gpu;
    debug->SetEnableGPUBasedValidation(FALSE);
    const auto options = gpu.feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(D3D12_FEATURE_D3D12_OPTIONS);
    SKIP_UNLESS(options.ResourceBindingTier > D3D12_RESOURCE_BINDING_TIER_1, "bindless");

    const CD3DX12_DESCRIPTOR_RANGE range(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, UINT_MAX, 0, 2);
    CD3DX12_ROOT_PARAMETER parameters[3];
    parameters[0].InitAsConstants(2, 0);
    parameters[1].InitAsUnorderedAccessView(0);
    parameters[2].InitAsDescriptorTable(1, &range);
    const auto signature = gpu.root_signature(CD3DX12_ROOT_SIGNATURE_DESC(3, parameters));
    const std::string shader = read_file("tests/spirv/index_range.spv");
    ComPtr<ID3D12PipelineState> pipeline;
    OK(gpu.device->CreateComputePipelineState(at(D3D12_COMPUTE_PIPELINE_STATE_DESC{signature.Get(), {shader.data(), shader.size()}}),
                                              IID_PPV_ARGS(&pipeline)));
    const auto views = gpu.descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 4, true);
    const Resource texture = gpu.committed(texture_desc(DXGI_FORMAT_R32_UINT, 1));
    const Resource results = gpu.committed(buffer_desc(16, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
    for (INT index : {0, 1, 3}) gpu.device->CreateShaderResourceView(texture.Get(), nullptr, gpu.cpu(views, index));

    gpu.list->SetPipelineState(pipeline.Get());
    gpu.list->SetDescriptorHeaps(1, views.GetAddressOf());
    gpu.list->SetComputeRootSignature(signature.Get());
    gpu.list->SetComputeRoot32BitConstant(0, 0, 0);
    gpu.list->SetComputeRootUnorderedAccessView(1, results->GetGPUVirtualAddress());
    gpu.list->SetComputeRootDescriptorTable(2, views->GetGPUDescriptorHandleForHeapStart());
    gpu.list->Dispatch(1, 1, 1);
    gpu.run();
    CHECK(stored_ids(gpu.messages.Get()) == std::vector{D3D12_MESSAGE_ID_GPU_BASED_VALIDATION_DESCRIPTOR_UNINITIALIZED});
    CHECK(gpu.take_messages(D3D12_MESSAGE_SEVERITY_WARNING).c_str() == doctest::Contains("dispatch 0 of its list, `textures` at element 2 of t0"));
}

GPU_TEST("every version of the debug interfaces is there") {
    ComPtr<ID3D12Debug2> second;
    ComPtr<ID3D12Debug3> third;
    OK(D3D12GetDebugInterface(IID_PPV_ARGS(&second)));
    OK(second.As(&third));
    second->SetGPUBasedValidationFlags(D3D12_GPU_BASED_VALIDATION_FLAGS_NONE);

    ComPtr<ID3D12DebugDevice1> first_device;
    ComPtr<ID3D12DebugDevice2> second_device;
    OK(device.As(&first_device));
    OK(first_device.As(&second_device));
    OK(first_device->ReportLiveDeviceObjects(D3D12_RLDO_SUMMARY));
    OK(second_device->ReportLiveDeviceObjects(D3D12_RLDO_SUMMARY));
    CHECK(stored_ids(messages.Get()) == std::vector(2, D3D12_MESSAGE_ID_LIVE_OBJECT_SUMMARY));
}
