// Dispatches: descriptors, addresses, and saved pipelines.
#include "gpu.h"

namespace {

// output[i] = the root constant + the table's constant buffer + input[i]
struct Sum : Gpu {
    const std::string shader = read_file("crates/douze-d3d12/tests/sum.spv");
    const ComPtr<ID3D12DescriptorHeap> views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 4, true);
    const Resource output = committed(buffer_desc(8, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS));
    ComPtr<ID3D12RootSignature> signature;
    ComPtr<ID3D12PipelineState> pipeline;
    D3D12_COMPUTE_PIPELINE_STATE_DESC desc;

    Sum() {
        signature = make_signature(1);
        desc = {signature.Get(), {shader.data(), shader.size()}};
        OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));
    }

    ComPtr<ID3D12RootSignature> make_signature(UINT constants) {
        const CD3DX12_DESCRIPTOR_RANGE range(D3D12_DESCRIPTOR_RANGE_TYPE_CBV, 1, 1);
        CD3DX12_ROOT_PARAMETER parameters[4];
        parameters[0].InitAsConstants(constants, 0);
        parameters[1].InitAsDescriptorTable(1, &range);
        parameters[2].InitAsShaderResourceView(0);
        parameters[3].InitAsUnorderedAccessView(0);
        return root_signature(CD3DX12_ROOT_SIGNATURE_DESC(4, parameters));
    }

    // The table is descriptor 3, and the root constant is 100.
    void bind(D3D12_GPU_VIRTUAL_ADDRESS input) {
        const UINT step = device->GetDescriptorHandleIncrementSize(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
        const BYTE unaligned[] = {0, 100, 0, 0, 0};
        list->SetPipelineState(pipeline.Get());
        list->SetDescriptorHeaps(1, views.GetAddressOf());
        list->SetComputeRootSignature(signature.Get());
        list->SetComputeRoot32BitConstants(0, 1, unaligned + 1, 0);
        list->SetComputeRootDescriptorTable(1, {views->GetGPUDescriptorHandleForHeapStart().ptr + 3 * step});
        list->SetComputeRootShaderResourceView(2, input);
        list->SetComputeRootUnorderedAccessView(3, output->GetGPUVirtualAddress());
    }

    Words sum(D3D12_GPU_VIRTUAL_ADDRESS input) {
        bind(input);
        list->Dispatch(2, 1, 1);
        return read(output);
    }

    void check_pipeline() {
        const Resource data = upload(Words(64, 4));
        device->CreateConstantBufferView(at(D3D12_CONSTANT_BUFFER_VIEW_DESC{data->GetGPUVirtualAddress(), 256}), cpu(views, 3));
        CHECK(sum(data->GetGPUVirtualAddress()) == Words{108, 108});
    }
};

}  // namespace

TEST_CASE_FIXTURE(Sum, "handles and addresses take arithmetic") {
    Words words(192);
    words[64] = 20, words[128] = 1, words[129] = 2;
    const Resource data = upload(words);
    const auto staging = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 3);
    CHECK(staging->GetGPUDescriptorHandleForHeapStart().ptr == 0);
    const D3D12_GPU_VIRTUAL_ADDRESS start = data->GetGPUVirtualAddress();
    device->CreateConstantBufferView(at(D3D12_CONSTANT_BUFFER_VIEW_DESC{start + 256, 256}), cpu(staging, 2));
    const D3D12_CPU_DESCRIPTOR_HANDLE sources[] = {cpu(staging, 0), cpu(staging, 2)};
    device->CopyDescriptors(1, at(cpu(views, 2)), at(2u), 2, sources, nullptr, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV);
    CHECK(sum(start + 512) == Words{121, 122});
}

TEST_CASE_FIXTURE(Sum, "an address in overlapping buffers survives the release of any of them") {
    const auto heap = buffer_heap(2 * kTile, D3D12_HEAP_TYPE_UPLOAD);
    for (int released = 0; released < 2; released++) {
        Resource buffers[] = {placed(heap.Get(), 0, buffer_desc(2 * kTile)), placed(heap.Get(), kTile, buffer_desc(256))};
        map(buffers[1])[0] = 7, map(buffers[1])[1] = released;
        const D3D12_GPU_VIRTUAL_ADDRESS address = buffers[0]->GetGPUVirtualAddress() + kTile;
        REQUIRE(buffers[1]->GetGPUVirtualAddress() == address);
        device->CreateConstantBufferView(at(D3D12_CONSTANT_BUFFER_VIEW_DESC{address, 256}), cpu(views, 3));
        buffers[released].Reset();
        CHECK(sum(address) == Words{114, 107u + released});
    }
}

TEST_CASE_FIXTURE(Sum, "a released buffer's address and a released heap's handle are reported") {
    Resource data = upload(Words(64));
    const D3D12_CONSTANT_BUFFER_VIEW_DESC view = {data->GetGPUVirtualAddress(), 256};
    const D3D12_CPU_DESCRIPTOR_HANDLE stale = cpu(descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1));
    device->CreateConstantBufferView(&view, stale);
    expect_error("not a descriptor of a live heap");
    device->CreateConstantBufferView(&view, cpu(views, 4));
    expect_error("BIND-1");
    data.Reset();
    bind(view.BufferLocation);
    expect_error("not in a live buffer");
    run();
}

TEST_CASE_FIXTURE(Sum, "DXIL and DXBC run, unless they are damaged or cut short") {
    for (const std::string ending : {"dxil", "dxbc"}) {
        std::string code = read_file("crates/douze-d3d12/tests/sum." + ending);
        desc.CS = {code.data(), code.size()};
        OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));
        check_pipeline();
        desc.CS.BytecodeLength--;
        CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
        expect_error("BLOB-1");
        desc.CS.BytecodeLength++, code[code.size() - 8] ^= 1;
        CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
        expect_error("BLOB-2");
    }
}

TEST_CASE_FIXTURE(Sum, "unsigned DXIL runs only while experimental shader models are enabled") {
    const std::string code = read_file("crates/douze-d3d12/tests/sum.dxil").replace(4, 16, 16, '\0');
    desc.CS = {code.data(), code.size()};
    OK(D3D12EnableExperimentalFeatures(1, &D3D12ExperimentalShaderModels, nullptr, nullptr));
    OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));
    check_pipeline();
    OK(D3D12EnableExperimentalFeatures(0, nullptr, nullptr, nullptr));
    CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
    expect_error("DXIL-3");
}

TEST_CASE_FIXTURE(Sum, "a shader's own root signature serves the pipeline and the list") {
    desc.pRootSignature = nullptr;
    CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
    expect_error("pRootSignature");
    const std::string code = read_file("crates/douze-d3d12/tests/sum.dxil");
    desc.CS = {code.data(), code.size()};
    OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));
    OK(device->CreateRootSignature(0, code.data(), code.size(), IID_PPV_ARGS(&signature)));
    check_pipeline();
}

TEST_CASE_FIXTURE(Sum, "a stream makes a pipeline, unless it is cut short or repeats itself") {
    struct {
        CD3DX12_PIPELINE_STATE_STREAM_ROOT_SIGNATURE signature;
        CD3DX12_PIPELINE_STATE_STREAM_CS shader, again;
    } stream = {signature.Get(), desc.CS, desc.CS};
    const auto create = [&](SIZE_T size) {
        return device->CreatePipelineState(at(D3D12_PIPELINE_STATE_STREAM_DESC{size, &stream}), IID_PPV_ARGS(&pipeline));
    };
    CHECK(create(sizeof stream) == E_INVALIDARG);
    expect_error("repeats");
    CHECK(create(sizeof stream - 8) == E_INVALIDARG);
    expect_error("cut short");
    OK(create(sizeof stream - sizeof stream.again));
    check_pipeline();
}

TEST_CASE_FIXTURE(Sum, "a pipeline comes back from its cached blob, and from a saved library") {
    ComPtr<ID3DBlob> blob;
    OK(pipeline->GetCachedBlob(&blob));
    desc.CachedPSO = {blob->GetBufferPointer(), blob->GetBufferSize() - 1};
    CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
    expect_error("CACHE-1");
    desc.CachedPSO.CachedBlobSizeInBytes++;
    OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&pipeline)));

    ComPtr<ID3D12PipelineLibrary> library;
    OK(device->CreatePipelineLibrary(nullptr, 0, IID_PPV_ARGS(&library)));
    OK(library->StorePipeline(L"sum", pipeline.Get()));
    std::vector<char> saved(library->GetSerializedSize());
    OK(library->Serialize(saved.data(), saved.size()));
    OK(device->CreatePipelineLibrary(saved.data(), saved.size(), IID_PPV_ARGS(&library)));
    CHECK(library->LoadComputePipeline(L"other", &desc, IID_PPV_ARGS(&pipeline)) == E_INVALIDARG);
    OK(library->LoadComputePipeline(L"sum", &desc, IID_PPV_ARGS(&pipeline)));
    check_pipeline();
}

TEST_CASE_FIXTURE(Sum, "a saved pipeline is refused for another root signature, unless it is of the first format") {
    ComPtr<ID3DBlob> blob;
    ComPtr<ID3D12PipelineLibrary> library;
    ComPtr<ID3D12PipelineState> first, second;
    OK(pipeline->GetCachedBlob(&blob));
    OK(device->CreatePipelineLibrary(nullptr, 0, IID_PPV_ARGS(&library)));
    OK(library->StorePipeline(L"sum", pipeline.Get()));
    CHECK(library->StorePipeline(L"sum", pipeline.Get()) == E_INVALIDARG);
    OK(library->LoadComputePipeline(L"sum", &desc, IID_PPV_ARGS(&first)));
    OK(library->LoadComputePipeline(L"sum", &desc, IID_PPV_ARGS(&second)));
    CHECK((first.Get() == second.Get() && second.Reset() == 1 && first.Reset() == 0));
    take_messages();

    const auto longer = make_signature(2);
    desc.pRootSignature = longer.Get();
    CHECK(library->LoadComputePipeline(L"sum", &desc, IID_PPV_ARGS(&first)) == E_INVALIDARG);
    expect_error("CACHE-3");
    desc.CachedPSO = {blob->GetBufferPointer(), blob->GetBufferSize()};
    CHECK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&first)) == E_INVALIDARG);
    expect_error("CACHE-3");

    // The first format is a bare cache, which in a library follows the names and one more zero.
    const std::string cache = std::string(static_cast<char *>(blob->GetBufferPointer()), blob->GetBufferSize()).substr(24);
    REQUIRE(cache.substr(0, 4) == "DXBC");
    desc.CachedPSO = {cache.data(), cache.size()};
    OK(device->CreateComputePipelineState(&desc, IID_PPV_ARGS(&first)));
    std::string saved = std::string(reinterpret_cast<const char *>(L"old\0"), sizeof L"old\0") + cache;
    desc = {signature.Get(), desc.CS};
    for (int generation = 0; generation < 2; generation++) {
        OK(device->CreatePipelineLibrary(saved.data(), saved.size(), IID_PPV_ARGS(&library)));
        OK(library->LoadComputePipeline(L"old", &desc, IID_PPV_ARGS(&pipeline)));
        saved.resize(library->GetSerializedSize());
        OK(library->Serialize(saved.data(), saved.size()));
    }
    check_pipeline();
}

TEST_CASE_FIXTURE(Sum, "an indirect dispatch runs unless its predicate skips it") {
    const D3D12_INDIRECT_ARGUMENT_DESC dispatch = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH};
    ComPtr<ID3D12CommandSignature> commands;
    OK(device->CreateCommandSignature(at(D3D12_COMMAND_SIGNATURE_DESC{12, 1, &dispatch}), nullptr,
                                      IID_PPV_ARGS(&commands)));

    const Resource ones = upload(Words(64, 1));
    device->CreateConstantBufferView(at(D3D12_CONSTANT_BUFFER_VIEW_DESC{ones->GetGPUVirtualAddress(), 256}), cpu(views, 3));
    for (const auto skip_if : {D3D12_PREDICATION_OP_NOT_EQUAL_ZERO, D3D12_PREDICATION_OP_EQUAL_ZERO}) {
        bind(ones->GetGPUVirtualAddress());
        list->SetPredication(ones.Get(), 8, skip_if);
        list->ExecuteIndirect(commands.Get(), 1, ones.Get(), 4, nullptr, 0);
        CHECK(read(output) == Words{skip_if == D3D12_PREDICATION_OP_EQUAL_ZERO ? 102u : 0, 0});
    }
}

TEST_CASE_FIXTURE(Sum, "each indirect dispatch sets its own root constant and root descriptors") {
    SKIP_UNLESS(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(D3D12_FEATURE_D3D12_OPTIONS).ResourceBindingTier >= 2, "binding tier 2");
    struct Command {
        D3D12_GPU_VIRTUAL_ADDRESS input, output;
        UINT constant;
        D3D12_DISPATCH_ARGUMENTS groups;
    };
    D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {{D3D12_INDIRECT_ARGUMENT_TYPE_SHADER_RESOURCE_VIEW},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_UNORDERED_ACCESS_VIEW},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH}};
    arguments[0].ShaderResourceView = {2}, arguments[1].UnorderedAccessView = {2}, arguments[2].Constant = {0, 0, 1};
    const D3D12_COMMAND_SIGNATURE_DESC layout = {sizeof(Command), 4, arguments};
    ComPtr<ID3D12CommandSignature> commands;
    CHECK(device->CreateCommandSignature(&layout, signature.Get(), IID_PPV_ARGS(&commands)) == E_INVALIDARG);
    expect_error("INDIRECT-7");
    arguments[1].UnorderedAccessView = {3};
    CHECK(device->CreateCommandSignature(&layout, nullptr, IID_PPV_ARGS(&commands)) == E_INVALIDARG);
    expect_error("pRootSignature");
    OK(device->CreateCommandSignature(&layout, signature.Get(), IID_PPV_ARGS(&commands)));

    Words values(64);
    values[0] = 1, values[1] = 20, values[2] = 30;
    const Resource input = upload(values);
    const D3D12_GPU_VIRTUAL_ADDRESS from = input->GetGPUVirtualAddress(), to = output->GetGPUVirtualAddress();
    const Resource buffer = upload(std::vector<Command>{{from + 4, to, 400, {1, 1, 1}}, {from + 8, to + 4, 500, {1, 1, 1}}});
    device->CreateConstantBufferView(at(D3D12_CONSTANT_BUFFER_VIEW_DESC{from, 256}), cpu(views, 3));
    bind(from);
    list->ExecuteIndirect(commands.Get(), 2, buffer.Get(), 0, nullptr, 0);
    CHECK(read(output) == Words{421, 531});
}
