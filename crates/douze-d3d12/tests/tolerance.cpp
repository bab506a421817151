// Mistakes that only a C caller can make, and that Windows survives.
#include "gpu.h"

GPU_TEST("a stale address, a null pipeline or heap and a zero handle leave the list running") {
    const Resource source = upload(Words{7}), copy = committed(buffer_desc(4));
    const D3D12_GPU_VIRTUAL_ADDRESS stale = upload(Words(4))->GetGPUVirtualAddress();
    list->IASetVertexBuffers(0, 1, at(D3D12_VERTEX_BUFFER_VIEW{stale, 16, 4}));
    expect_error("ABI-6");
    list->IASetIndexBuffer(at(D3D12_INDEX_BUFFER_VIEW{stale, 16, DXGI_FORMAT_R32_UINT}));
    expect_error("ABI-6");
    list->SetPipelineState(nullptr);
    expect_error("ABI-1");
    const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1, true);
    ID3D12DescriptorHeap *heaps[] = {views.Get(), nullptr};
    list->SetDescriptorHeaps(2, heaps);
    expect_error("ABI-1");
    const D3D12_CPU_DESCRIPTOR_HANDLE none[2] = {};
    list->OMSetRenderTargets(2, none, FALSE, none);
    list->CopyResource(copy.Get(), source.Get());
    CHECK(read(copy) == Words{7});
}

GPU_TEST("a draw that is dropped reaches the info queue as a warning, once") {
    for (const bool is_first : {true, false}) {
        list->DrawInstanced(3, 1, 0, 0);
        run();
        const std::string warnings = take_messages(D3D12_MESSAGE_SEVERITY_WARNING);
        CHECK((warnings.find("DRAW-1") != std::string::npos) == is_first);
    }
}

GPU_TEST("a view that is both raw and structured goes by its format") {
    const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1, true);
    for (const DXGI_FORMAT format : {DXGI_FORMAT_R32_TYPELESS, DXGI_FORMAT_UNKNOWN}) {
        const Resource buffer = committed(buffer_desc(16, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
        D3D12_UNORDERED_ACCESS_VIEW_DESC view = {format, D3D12_UAV_DIMENSION_BUFFER};
        view.Buffer = {1, 1, 8, 0, D3D12_BUFFER_UAV_FLAG_RAW};
        device->CreateUnorderedAccessView(buffer.Get(), nullptr, &view, cpu(views));
        expect_error("ABI-9");
        const UINT sevens[4] = {7, 7, 7, 7};
        list->ClearUnorderedAccessViewUint({}, cpu(views), buffer.Get(), sevens, 0, nullptr);
        CHECK(read(buffer) == (format == DXGI_FORMAT_UNKNOWN ? Words{0, 0, 7, 7} : Words{0, 7, 0, 0}));
    }
}

GPU_TEST("a component mapping or an address mode that is left at zero still makes a descriptor") {
    const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
    const auto samplers = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 1);
    const Resource buffer = upload(Words{7});
    D3D12_SHADER_RESOURCE_VIEW_DESC view = {DXGI_FORMAT_R32_UINT, D3D12_SRV_DIMENSION_BUFFER};
    view.Buffer = {0, 1};
    device->CreateShaderResourceView(buffer.Get(), &view, cpu(views));
    device->CreateSampler(at(D3D12_SAMPLER_DESC{}), cpu(samplers));
    const std::string errors = take_messages();
    CHECK(errors.c_str() == doctest::Contains("ABI-2"));
    CHECK(errors.find("Create") == std::string::npos);
}

GPU_TEST("a render pass refuses what D3D12's runtime refuses in one") {
    const Resource source = upload(Words{7}), copy = committed(buffer_desc(4));
    for (int call = 0; call < 4; call++) {
        list->BeginRenderPass(0, nullptr, nullptr, D3D12_RENDER_PASS_FLAG_NONE);
        if (call == 0) list->CopyResource(copy.Get(), source.Get());
        if (call == 1) list->OMSetRenderTargets(0, nullptr, FALSE, nullptr);
        if (call == 2) list->Dispatch(1, 1, 1);
        if (call == 3) list->DiscardResource(copy.Get(), nullptr);
        list->EndRenderPass();
        expect_close(E_INVALIDARG, "in a render pass");
    }
}
