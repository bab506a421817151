// Fans, what a list sets in place of a pipeline's state, and the rarer targets and textures.
// `Canvas` is drawing.cpp's, which comes first in the one unit that the tests are compiled as.
#include "gpu.h"

namespace {

struct Shapes : Canvas {
    // Sets all that a draw of these corners needs, in red.
    void bind_corners(std::vector<std::pair<float, float>> corners, D3D_PRIMITIVE_TOPOLOGY topology) {
        std::vector<float> floats;
        for (const auto &[x, y] : corners) floats.insert(floats.end(), {x, y, 0, 0});
        buffer = upload(floats);
        bind(1, 0);
        list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
        list->IASetPrimitiveTopology(topology);
        list->IASetVertexBuffers(0, 1, at(D3D12_VERTEX_BUFFER_VIEW{buffer->GetGPUVirtualAddress(), UINT(4 * floats.size()), 16}));
    }

    ComPtr<ID3D12GraphicsCommandList9> newer() {
        ComPtr<ID3D12GraphicsCommandList9> newer;
        OK(list.As(&newer));
        return newer;
    }

    void fill(const Resource &texture, UINT subresource, const Words &row) {
        D3D12_PLACED_SUBRESOURCE_FOOTPRINT layout;
        device->GetCopyableFootprints(at(texture->GetDesc()), subresource, 1, 0, &layout, nullptr, nullptr, nullptr);
        Words rows(layout.Footprint.RowPitch / 4 * layout.Footprint.Height);
        for (size_t start = 0; start < rows.size(); start += layout.Footprint.RowPitch / 4) std::copy(row.begin(), row.end(), &rows[start]);
        list->CopyTextureRegion(at(CD3DX12_TEXTURE_COPY_LOCATION(texture.Get(), subresource)), 0, 0, 0,
                                at(CD3DX12_TEXTURE_COPY_LOCATION(upload(rows).Get(), layout)), nullptr);
        list->ResourceBarrier(1, at(CD3DX12_RESOURCE_BARRIER::Transition(texture.Get(), D3D12_RESOURCE_STATE_COPY_DEST, kCommon, subresource)));
        run();
    }

    // The red and green of a view's first texel.
    UINT sample(const Resource &texture, DXGI_FORMAT format, UINT plane) {
        D3D12_SHADER_RESOURCE_VIEW_DESC view = {format, D3D12_SRV_DIMENSION_TEXTURE2D, D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING};
        view.Texture2D = {0, 1, plane};
        device->CreateShaderResourceView(texture.Get(), &view, cpu(views));
        bind(1, 1);
        list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
        list->DrawInstanced(3, 1, 0, 0);
        return read(target, kTarget)[0];
    }

    Resource buffer;
};

}  // namespace

#define SHAPES_TEST(story) TEST_CASE_FIXTURE(Shapes, story)

SHAPES_TEST("a fan turns about its first vertex") {
    CHECK(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS15>(D3D12_FEATURE_D3D12_OPTIONS15).TriangleFanSupported);
    bind_corners({{-1, 1}, {1, 1}, {1, -1}, {-1, -1}}, D3D_PRIMITIVE_TOPOLOGY_TRIANGLEFAN);
    list->DrawInstanced(4, 1, 0, 0);
    CHECK(read(target, kTarget) == Words(4, 0xff));
}

SHAPES_TEST("a list cuts strips for a pipeline that lets it") {
    CHECK(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS15>(D3D12_FEATURE_D3D12_OPTIONS15).DynamicIndexBufferStripCutSupported);
    stream.Flags = D3D12_PIPELINE_STATE_FLAG_DYNAMIC_INDEX_BUFFER_STRIP_CUT;
    std::vector<std::pair<float, float>> corners(0x10000, {-1, 1});
    corners[0xffff] = {3, 1}, corners[1] = {-1, -3};
    const Resource indices = upload(std::vector<UINT16>{0, 0xffff, 1, 0});
    bind_corners(corners, D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
    list->IASetIndexBuffer(at(D3D12_INDEX_BUFFER_VIEW{indices->GetGPUVirtualAddress(), 6, DXGI_FORMAT_R16_UINT}));
    for (const LONG row : {0, 1}) {
        list->RSSetScissorRects(1, at(CD3DX12_RECT(0, row, 2, row + 1)));
        list->DrawIndexedInstanced(3, 1, 0, 0, 0);
        newer()->IASetIndexBufferStripCutValue(D3D12_INDEX_BUFFER_STRIP_CUT_VALUE_0xFFFF);
    }
    CHECK(read(target, kTarget) == Words{0xff, 0xff, 0, 0});
}

SHAPES_TEST("a list's depth bias equals the same bias in a pipeline") {
    CHECK(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS16>(D3D12_FEATURE_D3D12_OPTIONS16).DynamicDepthBiasSupported);
    const auto writing = D3D12_RESOURCE_STATE_DEPTH_WRITE;
    const Resource depth = committed(texture_desc(DXGI_FORMAT_D16_UNORM, 2, D3D12_RESOURCE_FLAG_ALLOW_DEPTH_STENCIL), writing);
    const auto depths = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_DSV, 1);
    device->CreateDepthStencilView(depth.Get(), nullptr, cpu(depths));
    list->ClearDepthStencilView(cpu(depths), D3D12_CLEAR_FLAG_DEPTH, 1, 0, 0, nullptr);
    stream.DepthStencilState = CD3DX12_DEPTH_STENCIL_DESC1(D3D12_DEFAULT), stream.DSVFormat = DXGI_FORMAT_D16_UNORM;
    for (const LONG row : {0, 1}) {
        CD3DX12_RASTERIZER_DESC rasterizer(D3D12_DEFAULT);
        rasterizer.DepthBias = row ? 0 : 100;
        stream.RasterizerState = rasterizer;
        stream.Flags = row ? D3D12_PIPELINE_STATE_FLAG_DYNAMIC_DEPTH_BIAS : D3D12_PIPELINE_STATE_FLAG_NONE;
        bind(1, 0);
        if (row) newer()->RSSetDepthBias(100, 0, 0);
        list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, at(cpu(depths)));
        list->RSSetScissorRects(1, at(CD3DX12_RECT(0, row, 2, row + 1)));
        list->DrawInstanced(3, 1, 0, 0);
    }
    const Words rows = read(depth, writing);
    CHECK(rows[0] == rows[1]);
    // The triangle lies at 0.5.
    CHECK(UINT16(rows[0]) >= 0x7fff + 99);
}

SHAPES_TEST("conservative rasterisation covers a pixel whose centre the triangle misses") {
    SKIP_UNLESS(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(D3D12_FEATURE_D3D12_OPTIONS).ConservativeRasterizationTier,
                "conservative rasterisation");
    for (const auto mode : {D3D12_CONSERVATIVE_RASTERIZATION_MODE_OFF, D3D12_CONSERVATIVE_RASTERIZATION_MODE_ON}) {
        CD3DX12_RASTERIZER_DESC rasterizer(D3D12_DEFAULT);
        rasterizer.ConservativeRaster = mode;
        stream.RasterizerState = rasterizer;
        bind_corners({{-0.9f, 0.9f}, {-0.7f, 0.9f}, {-0.9f, 0.7f}}, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
        list->DrawInstanced(3, 1, 0, 0);
        CHECK(read(target, kTarget) == Words{mode * 0xffu, 0, 0, 0});
    }
}

SHAPES_TEST("sample positions decide coverage") {
    SKIP_UNLESS(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS2>(D3D12_FEATURE_D3D12_OPTIONS2).ProgrammableSamplePositionsTier,
                "sample positions");
    const Resource samples = committed(texture_desc(kRgba, 2, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, 4), kTarget);
    device->CreateRenderTargetView(samples.Get(), nullptr, cpu(targets));
    stream.SampleDesc = DXGI_SAMPLE_DESC{4, 0};
    // The first pixel's top left quarter, which has one of the four standard samples.
    bind_corners({{-0.5f, 0.5f}, {-4, 0.5f}, {-0.5f, 4}}, D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    D3D12_SAMPLE_POSITION positions[] = {{-4, -4}, {-4, -4}, {-4, -4}, {-4, -4}};
    list->SetSamplePositions(4, 1, positions);
    list->DrawInstanced(3, 1, 0, 0);
    transition(samples, kTarget, D3D12_RESOURCE_STATE_RESOLVE_SOURCE);
    transition(target, kTarget, D3D12_RESOURCE_STATE_RESOLVE_DEST);
    list->ResolveSubresource(target.Get(), 0, samples.Get(), 0, kRgba);
    CHECK(read(target, D3D12_RESOURCE_STATE_RESOLVE_DEST) == Words{0xff, 0, 0, 0});
}

SHAPES_TEST("a buffer is cleared and drawn to through an RTV") {
    const Resource texels = committed(buffer_desc(20, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET));
    D3D12_RENDER_TARGET_VIEW_DESC view = {kRgba, D3D12_RTV_DIMENSION_BUFFER};
    view.Buffer = {1, 3};
    device->CreateRenderTargetView(texels.Get(), &view, cpu(targets));
    const float blue[] = {0, 0, 1, 0};
    transition(texels, kCommon, kTarget);
    list->ClearRenderTargetView(cpu(targets), blue, 0, nullptr);
    bind(1, 0);
    list->OMSetRenderTargets(1, at(cpu(targets)), FALSE, nullptr);
    list->DrawInstanced(3, 1, 0, 0);
    CHECK(read(texels) == Words{0, 0xff, 0xff, 0xff0000, 0});
}

SHAPES_TEST("each plane of video is copied and sampled") {
    const auto support = [&](DXGI_FORMAT format) {
        D3D12_FEATURE_DATA_FORMAT_SUPPORT data = {format};
        device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_SUPPORT, &data, sizeof data);
        return data.Support1 & D3D12_FORMAT_SUPPORT1_TEXTURE2D;
    };
    SKIP_UNLESS(support(DXGI_FORMAT_NV12) && support(DXGI_FORMAT_P010), "planar video");
    const Resource narrow = committed(texture_desc(DXGI_FORMAT_NV12, 4)), wide = committed(texture_desc(DXGI_FORMAT_P010, 2));
    fill(narrow, 0, {0x04030201}), fill(narrow, 1, {0x08070605});
    CHECK(read(narrow, kCommon, 1) == Words(2, 0x08070605));
    CHECK(sample(narrow, DXGI_FORMAT_R8_UNORM, 0) == 0x01);
    CHECK(sample(narrow, DXGI_FORMAT_R8G8_UNORM, 1) == 0x0605);
    fill(wide, 0, {0x00004040}), fill(wide, 1, {0xc0c08080});
    CHECK(sample(wide, DXGI_FORMAT_R16_UNORM, 0) == 0x40);
    CHECK(sample(wide, DXGI_FORMAT_R16G16_UNORM, 1) == 0xc080);
}

SHAPES_TEST("a pair is copied as one word and sampled as two texels") {
    for (const auto &[format, first] : {std::pair(DXGI_FORMAT_R8G8_B8G8_UNORM, 0x0201u), {DXGI_FORMAT_G8R8_G8B8_UNORM, 0x0102u}}) {
        const Resource pairs = committed(texture_desc(format, 2));
        fill(pairs, 0, {0x04030201});
        CHECK(read(pairs) == Words(2, 0x04030201));
        CHECK(sample(pairs, format, 0) == first);
    }
}

SHAPES_TEST("the anisotropic bit does nothing beside a point filter") {
    const auto wrap = D3D12_TEXTURE_ADDRESS_MODE_WRAP;
    device->CreateSampler(at(D3D12_SAMPLER_DESC{D3D12_FILTER(D3D12_ANISOTROPIC_FILTERING_BIT), wrap, wrap, wrap, 0, 16}), cpu(samplers));
    const Resource stripes = committed(texture_desc(kRgba, 2));
    fill(stripes, 0, {0xff, 0});
    CHECK(sample(stripes, kRgba, 0) == 0xff);
}
