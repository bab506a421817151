// Mesh shaders and variable-rate shading, with the DXIL of the scenarios' shaders.
#include "gpu.h"

namespace {

// A square target of words, and a stream that draws to it.
struct MeshCanvas : Gpu {
    static constexpr UINT kSide = 4;
    static constexpr auto kState = D3D12_RESOURCE_STATE_RENDER_TARGET;
    const Resource target = committed(texture_desc(DXGI_FORMAT_R32_UINT, kSide, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET), kState);
    const ComPtr<ID3D12DescriptorHeap> targets = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
    const std::string pixel = read_file("tests/spirv/rate_centre.dxil");
    ComPtr<ID3D12RootSignature> signature;
    ComPtr<ID3D12PipelineState> pipeline;
    CD3DX12_PIPELINE_STATE_STREAM2 stream;

    MeshCanvas() {
        CD3DX12_ROOT_PARAMETER parameters[3];
        parameters[0].InitAsConstants(2, 0, 0, D3D12_SHADER_VISIBILITY_MESH);
        parameters[1].InitAsConstants(1, 1, 0, D3D12_SHADER_VISIBILITY_AMPLIFICATION);
        parameters[2].InitAsShaderResourceView(0, 0, D3D12_SHADER_VISIBILITY_MESH);
        signature = root_signature(CD3DX12_ROOT_SIGNATURE_DESC(3, parameters));
        device->CreateRenderTargetView(target.Get(), nullptr, cpu(targets));
        stream.pRootSignature = signature.Get();
        stream.PS = {{pixel.data(), pixel.size()}};
        stream.RTVFormats = {{{DXGI_FORMAT_R32_UINT}, 1}};
    }

    HRESULT create() {
        return device->CreatePipelineState(at(D3D12_PIPELINE_STATE_STREAM_DESC{sizeof stream, &stream}), IID_PPV_ARGS(&pipeline));
    }

    void bind() {
        list->SetPipelineState(pipeline.Get());
        list->SetGraphicsRootSignature(signature.Get());
        list->RSSetViewports(1, at(CD3DX12_VIEWPORT(target.Get())));
        list->RSSetScissorRects(1, at(CD3DX12_RECT(0, 0, kSide, kSide)));
        list->OMSetRenderTargets(1, at(cpu(targets)), TRUE, nullptr);
    }

    // What the pixel shader writes to the first `rows` rows, in blocks of this width and height.
    static Words centres(UINT rows, UINT width = 1, UINT height = 1) {
        Words words(kSide * kSide);
        for (UINT i = 0; i < rows * kSide; i++) {
            const UINT x = i % kSide, y = i / kSide;
            words[i] = (2 * (x - x % width) + width) | (2 * (y - y % height) + height) << 16;
        }
        return words;
    }
};

}  // namespace

TEST_CASE_FIXTURE(MeshCanvas, "a stream with amplification and mesh shaders draws directly and indirectly") {
    SKIP_UNLESS(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS7>(D3D12_FEATURE_D3D12_OPTIONS7).MeshShaderTier == D3D12_MESH_SHADER_TIER_1,
                "mesh shaders");
    const std::string choose = read_file("tests/spirv/mesh_choose.dxil"), mesh = read_file("tests/spirv/mesh_by_payload.dxil");
    stream.AS = {{choose.data(), choose.size()}};
    CHECK(create() == E_INVALIDARG);
    expect_error("MS");
    stream.MS = {{mesh.data(), mesh.size()}};
    REQUIRE_MESSAGE(create() == S_OK, take_messages());

    // Each meshlet covers one row: its first four corners are the row's, and the rest repeat one.
    std::vector<float> corners;
    for (float top = 1; top > -1; top -= 0.5f) {
        corners.insert(corners.end(), {-1, top, 0, 0, 1, top, 0, 0, 1, top - 0.5f, 0, 0});
        for (int i = 0; i < 5; i++) corners.insert(corners.end(), {-1, top - 0.5f, 0, 0});
    }
    const Resource meshlets = upload(corners), groups = upload(Words{1, 1, 1});
    const auto choose_rows = [&](UINT rows) {
        bind();
        list->SetGraphicsRoot32BitConstants(0, 2, Words(2).data(), 0);
        list->SetGraphicsRoot32BitConstant(1, rows, 0);
        list->SetGraphicsRootShaderResourceView(2, meshlets->GetGPUVirtualAddress());
    };
    choose_rows(0b11);
    list->DispatchMesh(1, 1, 1);
    CHECK(read(target, kState) == centres(2));

    const D3D12_INDIRECT_ARGUMENT_DESC argument = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_MESH};
    ComPtr<ID3D12CommandSignature> commands;
    OK(device->CreateCommandSignature(at(D3D12_COMMAND_SIGNATURE_DESC{12, 1, &argument}), nullptr, IID_PPV_ARGS(&commands)));
    choose_rows(0b100);
    list->ExecuteIndirect(commands.Get(), 1, groups.Get(), 0, nullptr, 0);
    CHECK(read(target, kState) == centres(3));
}

TEST_CASE_FIXTURE(MeshCanvas, "shading rates follow the tier") {
    const auto options = feature<D3D12_FEATURE_DATA_D3D12_OPTIONS6>(D3D12_FEATURE_D3D12_OPTIONS6);
    const std::string vertex = read_file("tests/spirv/rate_cover.dxil");
    stream.VS = {{vertex.data(), vertex.size()}};
    stream.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
    REQUIRE_MESSAGE(create() == S_OK, take_messages());
    const auto draw = [&](D3D12_SHADING_RATE rate, const D3D12_SHADING_RATE_COMBINER *combiners, ID3D12Resource *image) {
        bind();
        list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
        list->RSSetShadingRate(rate, combiners);
        list->RSSetShadingRateImage(image);
        list->DrawInstanced(3, 1, 0, 0);
        return read(target, kState);
    };
    CHECK(draw(D3D12_SHADING_RATE_1X1, nullptr, nullptr) == centres(kSide));
    if (options.VariableShadingRateTier == D3D12_VARIABLE_SHADING_RATE_TIER_NOT_SUPPORTED) {
        list->RSSetShadingRate(D3D12_SHADING_RATE_2X2, nullptr);
        return expect_close(E_INVALIDARG, "variable-rate shading");
    }
    CHECK(draw(D3D12_SHADING_RATE_2X1, nullptr, nullptr) == centres(kSide, 2, 1));

    SKIP_UNLESS(options.VariableShadingRateTier >= D3D12_VARIABLE_SHADING_RATE_TIER_2, "shading-rate images");
    const Resource image = committed(texture_desc(DXGI_FORMAT_R8_UINT, 1), D3D12_RESOURCE_STATE_COPY_DEST);
    const Resource texel = upload(Words{D3D12_SHADING_RATE_1X2});
    const D3D12_PLACED_SUBRESOURCE_FOOTPRINT layout = {0, {DXGI_FORMAT_R8_UINT, 1, 1, 1, 256}};
    list->CopyTextureRegion(at(CD3DX12_TEXTURE_COPY_LOCATION(image.Get(), 0)), 0, 0, 0,
                            at(CD3DX12_TEXTURE_COPY_LOCATION(texel.Get(), layout)), nullptr);
    transition(image, D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_SHADING_RATE_SOURCE);
    const D3D12_SHADING_RATE_COMBINER coarser[] = {D3D12_SHADING_RATE_COMBINER_PASSTHROUGH, D3D12_SHADING_RATE_COMBINER_MAX};
    CHECK(draw(D3D12_SHADING_RATE_2X1, coarser, image.Get()) == centres(kSide, 2, 2));
}
