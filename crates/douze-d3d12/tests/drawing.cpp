// Draws, with the example's shaders.
#include "gpu.h"

namespace {

constexpr auto kTarget = D3D12_RESOURCE_STATE_RENDER_TARGET;

// Draws a tinted white texture over a 2x2 target.
struct Canvas : Gpu {
    const std::string vertex = read_file("crates/douze-d3d12/examples/triangle_vertex.spv");
    const std::string pixel = read_file("crates/douze-d3d12/examples/triangle_pixel.spv");
    const Resource target = committed(texture_desc(kRgba, 2, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET), kTarget);
    const Resource texture = committed(texture_desc(kRgba, 1));
    const Resource vertices = upload(std::vector<float>{9, 9, 9, 9, -1, 1, 0, 0, 3, 1, 0, 0, -1, -3, 0, 0});
    const ComPtr<ID3D12DescriptorHeap> targets = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1),
                                       views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1, true),
                                       samplers = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_SAMPLER, 1, true);
    const D3D12_INPUT_ELEMENT_DESC elements[2] = {{"LOCATION", 0, DXGI_FORMAT_R32G32_FLOAT},
                                                  {"LOCATION", 1, DXGI_FORMAT_R32G32_FLOAT, 0, 8}};
    ComPtr<ID3D12RootSignature> signature;
    CD3DX12_PIPELINE_STATE_STREAM2 stream;

    Canvas() {
        const CD3DX12_DESCRIPTOR_RANGE ranges[] = {{D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0},
                                                   {D3D12_DESCRIPTOR_RANGE_TYPE_SAMPLER, 1, 0}};
        CD3DX12_ROOT_PARAMETER parameters[3];
        parameters[0].InitAsConstants(4, 0);
        parameters[1].InitAsDescriptorTable(1, &ranges[0]);
        parameters[2].InitAsDescriptorTable(1, &ranges[1]);
        signature = root_signature(CD3DX12_ROOT_SIGNATURE_DESC(
            3, parameters, 0, nullptr,
            D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT | D3D12_ROOT_SIGNATURE_FLAG_ALLOW_STREAM_OUTPUT));

        // The texture is zeros, which its view's mapping turns to white.
        const auto one = D3D12_SHADER_COMPONENT_MAPPING_FORCE_VALUE_1;
        D3D12_SHADER_RESOURCE_VIEW_DESC white = {kRgba, D3D12_SRV_DIMENSION_TEXTURE2D,
                                                 D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING(one, one, one, one)};
        white.Texture2D.MipLevels = UINT_MAX;
        const auto wrap = D3D12_TEXTURE_ADDRESS_MODE_WRAP;
        device->CreateShaderResourceView(texture.Get(), &white, cpu(views));
        device->CreateSampler(at(D3D12_SAMPLER_DESC{{}, wrap, wrap, wrap}), cpu(samplers));
        device->CreateRenderTargetView(target.Get(), nullptr, cpu(targets));

        stream.pRootSignature = signature.Get();
        stream.VS = {{vertex.data(), vertex.size()}};
        stream.PS = {{pixel.data(), pixel.size()}};
        stream.InputLayout = {{elements, 2}};
        stream.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
        stream.RTVFormats = {{{kRgba}, 1}};
        stream.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC1(D3D12_DEPTH_STENCIL_DESC{});
    }

    // Sets all but the targets.
    void bind(float red, float green) { bind(red, green, {sizeof stream, &stream}); }

    void bind(float red, float green, const D3D12_PIPELINE_STATE_STREAM_DESC &desc) {
        ComPtr<ID3D12PipelineState> pipeline;
        REQUIRE_MESSAGE(device->CreatePipelineState(&desc, IID_PPV_ARGS(&pipeline)) == S_OK, take_messages());
        ID3D12DescriptorHeap *const heaps[] = {views.Get(), samplers.Get()};
        const float tint[] = {red, green, 0, 0};
        list->SetPipelineState(pipeline.Get());
        list->SetDescriptorHeaps(2, heaps);
        list->SetGraphicsRootSignature(signature.Get());
        list->SetGraphicsRoot32BitConstants(0, 4, tint, 0);
        list->SetGraphicsRootDescriptorTable(1, views->GetGPUDescriptorHandleForHeapStart());
        list->SetGraphicsRootDescriptorTable(2, samplers->GetGPUDescriptorHandleForHeapStart());
        list->RSSetViewports(1, at(CD3DX12_VIEWPORT(target.Get())));
        list->RSSetScissorRects(1, at(CD3DX12_RECT(0, 0, 2, 2)));
        list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
        list->IASetVertexBuffers(0, 1, at(D3D12_VERTEX_BUFFER_VIEW{vertices->GetGPUVirtualAddress() + 16, 48, 16}));
    }
};

}  // namespace

TEST_CASE_FIXTURE(Canvas, "an indexed draw is blended, tested for depth and stencil, and counted") {
    const DXGI_FORMAT format = DXGI_FORMAT_D32_FLOAT_S8X24_UINT;
    const Resource depth = committed(texture_desc(format, 2, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL),
                                     D3D12_RESOURCE_STATE_DEPTH_WRITE);
    const auto depths = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
    device->CreateDepthStencilView(depth.Get(), at(D3D12_DEPTH_STENCIL_VIEW_DESC{format, D3D12_DSV_DIMENSION_TEXTURE2D}), cpu(depths));
    // Depth passes in the top row, and stencil in the left column.
    list->ClearDepthStencilView(cpu(depths), D3D12_CLEAR_FLAG_DEPTH, 1, 0, 1, at(CD3DX12_RECT(0, 0, 2, 1)));
    list->ClearDepthStencilView(cpu(depths), D3D12_CLEAR_FLAG_STENCIL, 0, 3, 1, at(CD3DX12_RECT(0, 0, 1, 2)));
    CD3DX12_DEPTH_STENCIL_DESC1 tests(D3D12_DEFAULT);
    tests.StencilEnable = TRUE, tests.FrontFace.StencilFunc = D3D12_COMPARISON_FUNC_EQUAL;
    CD3DX12_BLEND_DESC blend(D3D12_DEFAULT);
    blend.RenderTarget[0].BlendEnable = TRUE, blend.RenderTarget[0].SrcBlend = D3D12_BLEND_BLEND_FACTOR;
    stream.DepthStencilState = tests, stream.DSVFormat = format, stream.BlendState = blend;

    ComPtr<ID3D12QueryHeap> queries;
    OK(device->CreateQueryHeap(at(D3D12_QUERY_HEAP_DESC{D3D12_QUERY_HEAP_TYPE_OCCLUSION, 1}), IID_PPV_ARGS(&queries)));
    const Resource indices = upload(std::vector<UINT16>{7, 7, 0, 1, 2}), count = readback(8);
    const float only_green[] = {0, 1, 0, 0};
    bind(1, 1);
    list->OMSetRenderTargets(1, at(cpu(targets)), TRUE, at(cpu(depths)));
    list->OMSetStencilRef(3);
    list->OMSetBlendFactor(only_green);
    list->IASetIndexBuffer(at(D3D12_INDEX_BUFFER_VIEW{indices->GetGPUVirtualAddress() + 4, 6, DXGI_FORMAT_R16_UINT}));
    list->BeginQuery(queries.Get(), D3D12_QUERY_TYPE_OCCLUSION, 0);
    list->DrawIndexedInstanced(3, 1, 0, 0, 0);
    list->EndQuery(queries.Get(), D3D12_QUERY_TYPE_OCCLUSION, 0);
    list->ResolveQueryData(queries.Get(), D3D12_QUERY_TYPE_OCCLUSION, 0, 1, count.Get(), 0);
    CHECK(read(target, kTarget) == Words{0xff00, 0, 0, 0});
    CHECK(*map(count) == 1);
}

TEST_CASE_FIXTURE(Canvas, "stream output writes vertices and their size at two addresses of one buffer") {
    const D3D12_SO_DECLARATION_ENTRY x = {0, "SV_Position", 0, 0, 1, 0};
    const UINT stride = 4;
    stream.StreamOutput = {{&x, 1, &stride, 1, 0}};
    const Resource buffer = committed(buffer_desc(20));
    const D3D12_GPU_VIRTUAL_ADDRESS start = buffer->GetGPUVirtualAddress();
    bind(1, 0);
    list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
    list->SOSetTargets(0, 1, at(D3D12_STREAM_OUTPUT_BUFFER_VIEW{start + 8, 12, start}));
    list->DrawInstanced(3, 1, 0, 0);
    constexpr UINT kMinusOne = 0xbf800000, kThree = 0x40400000;
    CHECK(read(buffer) == Words{12, 0, kMinusOne, kThree, kMinusOne});
    CHECK(read(target, kTarget) == Words(4, 0xff));
}

TEST_CASE_FIXTURE(Canvas, "a render pass that is split in two clears once, and keeps what was drawn") {
    const float blue[] = {0, 0, 1, 0};
    D3D12_RENDER_PASS_RENDER_TARGET_DESC color = {cpu(targets), {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR},
                                                  {D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE}};
    color.BeginningAccess.Clear.ClearValue = CD3DX12_CLEAR_VALUE(kRgba, blue);
    bind(1, 0);
    list->RSSetScissorRects(1, at(CD3DX12_RECT(0, 0, 2, 1)));
    list->BeginRenderPass(1, &color, nullptr, D3D12_RENDER_PASS_FLAG_SUSPENDING_PASS);
    list->DrawInstanced(3, 1, 0, 0);
    list->EndRenderPass();
    list->BeginRenderPass(1, &color, nullptr, D3D12_RENDER_PASS_FLAG_RESUMING_PASS);
    list->EndRenderPass();
    CHECK(read(target, kTarget) == Words{0xff, 0xff, 0xff0000, 0xff0000});

    list->EndRenderPass();
    expect_close(E_INVALIDARG, "no render pass is open");
    list->BeginRenderPass(1, &color, nullptr, D3D12_RENDER_PASS_FLAG_NONE);
    expect_close(E_INVALIDARG, "a render pass is open");
    list->BeginRenderPass(1, nullptr, nullptr, D3D12_RENDER_PASS_FLAG_NONE);
    expect_close(E_INVALIDARG, "pRenderTargets");
}

TEST_CASE_FIXTURE(Canvas, "every pipeline stream of d3dx12.h draws") {
    UINT red = 0;
    const auto draw = [&](auto stream) {
        bind(++red / 255.0f, 0, {sizeof stream, &stream});
        list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
        list->DrawInstanced(3, 1, 0, 0);
        CHECK(read(target, kTarget) == Words(4, red));
    };
    const D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = stream.GraphicsDescV0();
    draw(CD3DX12_PIPELINE_STATE_STREAM(desc)), draw(CD3DX12_PIPELINE_STATE_STREAM1(desc));
    draw(CD3DX12_PIPELINE_STATE_STREAM2(desc)), draw(CD3DX12_PIPELINE_STATE_STREAM3(desc));
    draw(CD3DX12_PIPELINE_STATE_STREAM4(desc)), draw(CD3DX12_PIPELINE_STATE_STREAM5(desc));
    CD3DX12_PIPELINE_STATE_STREAM6 newest(desc);
    draw(newest);

    ComPtr<ID3D12RootSignature1> serialisable;
    OK(signature.As(&serialisable));
    std::vector<BYTE> blob(serialisable->GetSerializedSize());
    OK(serialisable->GetSerializedData(blob.data(), blob.size()));
    newest.pRootSignature = nullptr;
    newest.SerializedRootSignature = CD3DX12_SERIALIZED_ROOT_SIGNATURE_DESC(blob.data(), blob.size());
    draw(newest);
}

TEST_CASE_FIXTURE(Canvas, "a pass draws over what the last one preserved locally, and gives no slot to a surface that it leaves alone") {
    CHECK(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS18>(D3D12_FEATURE_D3D12_OPTIONS18).RenderPassesValid);
    D3D12_RENDER_PASS_RENDER_TARGET_DESC surfaces[] = {
        {{}, {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_NO_ACCESS}, {D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_NO_ACCESS}},
        {cpu(targets), {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE}, {D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE_LOCAL_RENDER}}};
    for (const LONG row : {0, 1}) {
        bind(1 - row, row);
        list->RSSetScissorRects(1, at(CD3DX12_RECT(0, row, 2, row + 1)));
        list->BeginRenderPass(2, surfaces, nullptr, D3D12_RENDER_PASS_FLAG_NONE);
        list->DrawInstanced(3, 1, 0, 0);
        list->EndRenderPass();
        surfaces[1].BeginningAccess.Type = D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_PRESERVE_LOCAL_RENDER;
        surfaces[1].EndingAccess.Type = D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE;
    }
    CHECK(read(target, kTarget) == Words{0xff, 0xff, 0xff00, 0xff00});
}

GPU_TEST("a render pass clears depth, discards stencil and resolves its target") {
    const auto resolving = D3D12_RESOURCE_STATE_RESOLVE_DEST, testing = D3D12_RESOURCE_STATE_DEPTH_WRITE;
    const DXGI_FORMAT format = DXGI_FORMAT_D32_FLOAT_S8X24_UINT;
    const Resource samples = committed(texture_desc(kRgba, 2, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, 4), kTarget);
    const Resource resolved = committed(texture_desc(kRgba, 2), resolving);
    const Resource depth = committed(texture_desc(format, 2, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL), testing);
    const auto targets = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1), depths = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
    device->CreateRenderTargetView(samples.Get(), nullptr, cpu(targets));
    device->CreateDepthStencilView(depth.Get(), nullptr, cpu(depths));

    const float green[] = {0, 1, 0, 0};
    const D3D12_RENDER_PASS_ENDING_ACCESS_RESOLVE_SUBRESOURCE_PARAMETERS all = {};
    D3D12_RENDER_PASS_RENDER_TARGET_DESC color = {cpu(targets), {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR},
                                                  {D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_RESOLVE}};
    color.BeginningAccess.Clear.ClearValue = CD3DX12_CLEAR_VALUE(kRgba, green);
    color.EndingAccess.Resolve = {samples.Get(), resolved.Get(), 1, &all, kRgba, D3D12_RESOLVE_MODE_AVERAGE, FALSE};
    list->BeginRenderPass(1, &color, nullptr, D3D12_RENDER_PASS_FLAG_NONE);
    list->EndRenderPass();
    CHECK(read(resolved, resolving) == Words(4, 0xff00));

    D3D12_RENDER_PASS_DEPTH_STENCIL_DESC planes = {cpu(depths), {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_CLEAR},
                                                   {D3D12_RENDER_PASS_BEGINNING_ACCESS_TYPE_DISCARD},
                                                   {D3D12_RENDER_PASS_ENDING_ACCESS_TYPE_PRESERVE}};
    planes.DepthBeginningAccess.Clear.ClearValue = CD3DX12_CLEAR_VALUE(format, 0.5f, 0);
    list->BeginRenderPass(0, nullptr, &planes, D3D12_RENDER_PASS_FLAG_NONE);
    list->EndRenderPass();
    CHECK(read(depth, testing) == Words(4, 0x3f000000));
}

TEST_CASE_FIXTURE(Canvas, "statistics count a draw that overflows its stream-output buffer") {
    const D3D12_SO_DECLARATION_ENTRY x = {0, "SV_Position", 0, 0, 1, 0};
    const UINT stride = 4;
    stream.StreamOutput = {{&x, 1, &stride, 1, 0}};
    ComPtr<ID3D12QueryHeap> stages, streams;
    const HRESULT created = device->CreateQueryHeap(at(D3D12_QUERY_HEAP_DESC{D3D12_QUERY_HEAP_TYPE_PIPELINE_STATISTICS, 1}), IID_PPV_ARGS(&stages));
    if (FAILED(created)) take_messages();
    SKIP_UNLESS(SUCCEEDED(created), "pipeline statistics");
    OK(device->CreateQueryHeap(at(D3D12_QUERY_HEAP_DESC{D3D12_QUERY_HEAP_TYPE_SO_STATISTICS, 1}), IID_PPV_ARGS(&streams)));
    struct Results {
        D3D12_QUERY_DATA_PIPELINE_STATISTICS stages;
        D3D12_QUERY_DATA_SO_STATISTICS stream;
    };
    const Resource buffer = committed(buffer_desc(20)), results = readback(sizeof(Results));
    const D3D12_GPU_VIRTUAL_ADDRESS start = buffer->GetGPUVirtualAddress();
    bind(1, 0);
    list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
    list->SOSetTargets(0, 1, at(D3D12_STREAM_OUTPUT_BUFFER_VIEW{start + 8, 12, start}));
    list->BeginQuery(stages.Get(), D3D12_QUERY_TYPE_PIPELINE_STATISTICS, 0);
    list->BeginQuery(streams.Get(), D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0, 0);
    list->DrawInstanced(3, 2, 0, 0);
    list->EndQuery(stages.Get(), D3D12_QUERY_TYPE_PIPELINE_STATISTICS, 0);
    list->EndQuery(streams.Get(), D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0, 0);
    list->ResolveQueryData(stages.Get(), D3D12_QUERY_TYPE_PIPELINE_STATISTICS, 0, 1, results.Get(), 0);
    list->ResolveQueryData(streams.Get(), D3D12_QUERY_TYPE_SO_STATISTICS_STREAM0, 0, 1, results.Get(), offsetof(Results, stream));
    run();
    const Results &counted = *reinterpret_cast<Results *>(map(results));
    CHECK((counted.stages.IAVertices == 6 && counted.stages.IAPrimitives == 2 && counted.stages.CSInvocations == 0));
    CHECK((counted.stream.NumPrimitivesWritten == 1 && counted.stream.PrimitivesStorageNeeded == 2));
}

TEST_CASE_FIXTURE(Canvas, "a bundle inherits root arguments, leaves its own, and takes no other commands") {
    constexpr auto kBundle = D3D12_COMMAND_LIST_TYPE_BUNDLE;
    ComPtr<ID3D12CommandAllocator> memory;
    ComPtr<ID3D12GraphicsCommandList> bundle;
    ComPtr<ID3D12PipelineState> pipeline;
    OK(device->CreatePipelineState(at(D3D12_PIPELINE_STATE_STREAM_DESC{sizeof stream, &stream}), IID_PPV_ARGS(&pipeline)));
    OK(device->CreateCommandAllocator(kBundle, IID_PPV_ARGS(&memory)));
    CHECK(device->CreateCommandList(0, kBundle, allocator.Get(), nullptr, IID_PPV_ARGS(&bundle)) == E_INVALIDARG);
    expect_error("BUNDLE");
    OK(device->CreateCommandList(0, kBundle, memory.Get(), nullptr, IID_PPV_ARGS(&bundle)));
    CHECK(bundle->GetType() == kBundle);
    bundle->RSSetScissorRects(1, at(CD3DX12_RECT(0, 0, 1, 1)));
    CHECK(bundle->Close() == E_INVALIDARG);
    expect_error("a bundle cannot make this call");
    list->ExecuteBundle(bundle.Get());
    expect_close(E_INVALIDARG, "is not a bundle that has closed");

    const float one = 1;
    ID3D12DescriptorHeap *const heaps[] = {views.Get(), samplers.Get()};
    OK(memory->Reset());
    OK(bundle->Reset(memory.Get(), pipeline.Get()));
    bundle->SetDescriptorHeaps(2, heaps);
    bundle->SetGraphicsRootSignature(signature.Get());
    bundle->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    bundle->DrawInstanced(3, 1, 0, 0);
    bundle->SetGraphicsRoot32BitConstants(0, 1, &one, 1);
    OK(bundle->Close());

    bind(1, 0);
    list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
    list->ExecuteBundle(bundle.Get());
    list->RSSetScissorRects(1, at(CD3DX12_RECT(0, 0, 2, 1)));
    list->ExecuteBundle(bundle.Get());
    CHECK(read(target, kTarget) == Words{0xffff, 0xffff, 0xff, 0xff});
}

TEST_CASE_FIXTURE(Canvas, "an indirect draw sets its own vertex buffer, index buffer and tint") {
    struct Command {
        D3D12_VERTEX_BUFFER_VIEW vertices;
        D3D12_INDEX_BUFFER_VIEW indices;
        float green;
        D3D12_DRAW_INDEXED_ARGUMENTS draw;
    };
    D3D12_INDIRECT_ARGUMENT_DESC arguments[] = {{D3D12_INDIRECT_ARGUMENT_TYPE_VERTEX_BUFFER_VIEW},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_INDEX_BUFFER_VIEW},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_CONSTANT},
                                                {D3D12_INDIRECT_ARGUMENT_TYPE_DRAW_INDEXED}};
    arguments[2].Constant = {0, 1, 1};
    ComPtr<ID3D12CommandSignature> commands;
    device->CreateCommandSignature(at(D3D12_COMMAND_SIGNATURE_DESC{sizeof(Command), 4, arguments}), signature.Get(),
                                   IID_PPV_ARGS(&commands));
    SKIP_UNLESS(take_messages().find("USE-2") == std::string::npos, "generated commands");
    REQUIRE(commands.Get() != nullptr);

    // The triangle covers the top left pixel alone.
    const Resource corner = upload(std::vector<float>{-1, 1, 0, 0, 0.5f, 1, 0, 0, -1, -0.5f, 0, 0});
    const Resource indices = upload(std::vector<UINT16>{0, 1, 2, 0});
    const Resource buffer = upload(std::vector<Command>{{{corner->GetGPUVirtualAddress(), 48, 16},
                                                         {indices->GetGPUVirtualAddress(), 6, DXGI_FORMAT_R16_UINT},
                                                         1, {3, 1, 0, 0, 0}}});
    bind(1, 0);
    list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
    list->DrawInstanced(3, 1, 0, 0);
    list->ExecuteIndirect(commands.Get(), 1, buffer.Get(), 0, nullptr, 0);
    CHECK(read(target, kTarget) == Words{0xffff, 0xff, 0xff, 0xff});
}
