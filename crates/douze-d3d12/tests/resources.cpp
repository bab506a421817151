// Resources, heaps, copies, barriers and tiles.
#include "gpu.h"

#include <sys/resource.h>
#include <unistd.h>

#include <numeric>

GPU_TEST("Microsoft's UpdateSubresources fills every mip of every slice") {
    const Resource texture = committed(CD3DX12_RESOURCE_DESC::Tex2D(kRgba, 20, 12, 2), D3D12_RESOURCE_STATE_COPY_DEST);
    REQUIRE(texture->GetDesc().MipLevels == 5);
    std::vector<Words> texels(10);
    std::vector<D3D12_SUBRESOURCE_DATA> data;
    for (UINT i = 0; i < 10; i++) {
        const UINT width = 20 >> i % 5, height = std::max(12 >> i % 5, 1);
        texels[i].resize(width * height);
        std::iota(texels[i].begin(), texels[i].end(), 1000 * i);
        data.push_back({texels[i].data(), 4 * width, 4 * width * height});
    }
    const UINT64 size = GetRequiredIntermediateSize(texture.Get(), 0, 10);
    const Resource staging = upload(std::vector<char>(size));
    CHECK(UpdateSubresources(list.Get(), texture.Get(), staging.Get(), 0, 0, 10, data.data()) == size);
    for (UINT i = 0; i < 10; i++) CHECK(read(texture, D3D12_RESOURCE_STATE_COPY_DEST, i) == texels[i]);
}

GPU_TEST("a placed buffer outlives its heap's last reference, and reports that heap") {
    auto heap = buffer_heap(2 * kTile, D3D12_HEAP_TYPE_UPLOAD);
    CHECK(heap->GetDesc().Alignment == kTile);
    const Resource whole = placed(heap.Get(), 0, buffer_desc(2 * kTile));
    const Resource half = placed(heap.Get(), kTile, buffer_desc(4));
    ID3D12Pageable *const objects[] = {heap.Get(), allocator.Get()};
    OK(device->Evict(2, objects));
    const auto resident = fence();
    OK(device->EnqueueMakeResident({}, 2, objects, resident.Get(), 1));
    OK(resident->SetEventOnCompletion(1, nullptr));
    CHECK(heap.Reset() == 0);

    map(whole)[kTile / 4] = 9;
    CHECK(*map(half) == 9);
    CHECK(half->GetGPUVirtualAddress() == whole->GetGPUVirtualAddress() + kTile);
    D3D12_HEAP_PROPERTIES properties;
    D3D12_HEAP_FLAGS flags;
    OK(half->GetHeapProperties(&properties, &flags));
    CHECK((properties.Type == D3D12_HEAP_TYPE_UPLOAD && properties.CreationNodeMask == 1));
    CHECK(flags == D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS);
}

GPU_TEST("only what the CPU can see is mapped, and a texture gives no pointer") {
    void *data = this;
    CHECK(committed(buffer_desc(4))->Map(0, nullptr, &data) == E_INVALIDARG);
    CHECK(data == this);
    expect_error("MAP-1");
    CHECK(readback(4)->Map(1, nullptr, &data) == E_INVALIDARG);
    expect_error("SUB-1");

    Resource texture;
    OK(try_committed(texture_desc(kRgba, 2), &texture, kCommon,
                     device->GetCustomHeapProperties(0, D3D12_HEAP_TYPE_READBACK)));
    CHECK(texture->GetGPUVirtualAddress() == 0);
    CHECK(texture->Map(0, nullptr, &data) == E_INVALIDARG);
    expect_error("MAP-5");
    OK(texture->Map(0, nullptr, nullptr));
    const UINT column[] = {5, 99, 6};
    OK(texture->WriteToSubresource(0, at(CD3DX12_BOX(1, 0, 2, 2)), column, 8, 0));
    Words texels(5, 7);
    OK(texture->ReadFromSubresource(texels.data(), 12, 0, 0, nullptr));
    CHECK(texels == Words{0, 5, 7, 0, 6});
    texture->Unmap(0, nullptr);
}

GPU_TEST("a texture made in a layout is cleared through a castable format, between enhanced barriers") {
    const auto desc = CD3DX12_RESOURCE_DESC1::Tex2D(kRgba, 2, 2, 1, 1, 1, 0, D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
    DXGI_FORMAT cast = DXGI_FORMAT_R32_UINT;
    Resource texture;
    OK(device->CreateCommittedResource3(at(CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_DEFAULT)), {}, &desc,
                                        D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS, nullptr, nullptr, 1, &cast,
                                        IID_PPV_ARGS(&texture)));
    const auto heap = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
    device->CreateUnorderedAccessView(texture.Get(), nullptr,
                                      at(D3D12_UNORDERED_ACCESS_VIEW_DESC{cast, D3D12_UAV_DIMENSION_TEXTURE2D}), cpu(heap));
    const UINT values[4] = {0x12345678};
    list->ClearUnorderedAccessViewUint({}, cpu(heap), texture.Get(), values, 1, at(CD3DX12_RECT(0, 1, 2, 2)));
    const CD3DX12_TEXTURE_BARRIER barrier(
        D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_SYNC_ALL, D3D12_BARRIER_ACCESS_UNORDERED_ACCESS,
        D3D12_BARRIER_ACCESS_COMMON, D3D12_BARRIER_LAYOUT_UNORDERED_ACCESS, D3D12_BARRIER_LAYOUT_COMMON,
        texture.Get(), CD3DX12_BARRIER_SUBRESOURCE_RANGE(0, 1, 0, 1));
    list->Barrier(1, at(CD3DX12_BARRIER_GROUP(1, &barrier)));
    CHECK(read(texture) == Words{0, 0, values[0], values[0]});
}

GPU_TEST("a malformed barrier fails Close, and the list works again after Reset") {
    const Resource buffer = committed(buffer_desc(4));
    list->ResourceBarrier(1, at(D3D12_RESOURCE_BARRIER{D3D12_RESOURCE_BARRIER_TYPE(3)}));
    expect_close(E_INVALIDARG, "D3D12_RESOURCE_BARRIER_TYPE");
    transition(buffer, kCommon, D3D12_RESOURCE_STATE_COPY_DEST | D3D12_RESOURCE_STATE_COPY_SOURCE);
    expect_close(E_INVALIDARG, "ID3D12GraphicsCommandList::ResourceBarrier");
    list->CopyResource(buffer.Get(), upload(Words{3}).Get());
    CHECK(read(buffer) == Words{3});
}

GPU_TEST("samples are cleared and resolved") {
    const Resource samples = committed(texture_desc(kRgba, 2, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, 4),
                                       D3D12_RESOURCE_STATE_RENDER_TARGET);
    const Resource flat = committed(texture_desc(kRgba, 2), D3D12_RESOURCE_STATE_RESOLVE_DEST);
    const auto heap = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
    device->CreateRenderTargetView(samples.Get(), at(D3D12_RENDER_TARGET_VIEW_DESC{kRgba, D3D12_RTV_DIMENSION_TEXTURE2DMS}), cpu(heap));
    const float green[] = {0, 1, 0, 0};
    list->DiscardResource(samples.Get(), nullptr);
    list->ClearRenderTargetView(cpu(heap), green, 0, nullptr);
    transition(samples, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_RESOLVE_SOURCE);
    D3D12_RECT corner = {0, 0, 1, 1};
    list->ResolveSubresourceRegion(flat.Get(), 0, 1, 0, samples.Get(), 0, &corner, kRgba, D3D12_RESOLVE_MODE_AVERAGE);
    CHECK(read(flat, D3D12_RESOURCE_STATE_RESOLVE_DEST) == Words{0, 0xff00, 0, 0});
}

GPU_TEST("two tiles that map the same memory share their bytes") {
    SKIP_UNLESS(feature<D3D12_FEATURE_DATA_D3D12_OPTIONS>(D3D12_FEATURE_D3D12_OPTIONS).TiledResourcesTier, "tiles");
    Resource written, alias;
    OK(device->CreateReservedResource(at(buffer_desc(3 * kTile)), kCommon, nullptr, IID_PPV_ARGS(&written)));
    OK(device->CreateReservedResource(at(buffer_desc(kTile)), kCommon, nullptr, IID_PPV_ARGS(&alias)));
    CHECK(alias->GetHeapProperties(nullptr, nullptr) == E_INVALIDARG);
    expect_error("no heap");
    UINT tiles, count = 2;
    D3D12_SUBRESOURCE_TILING tilings[2];
    device->GetResourceTiling(written.Get(), &tiles, nullptr, nullptr, &count, 0, tilings);
    CHECK((tiles == 3 && count == 1 && tilings[0].WidthInTiles == 3));

    const auto heap = buffer_heap(3 * kTile);
    queue->UpdateTileMappings(written.Get(), 1, nullptr, nullptr, heap.Get(), 1, nullptr, at(0u), nullptr, {});
    queue->CopyTileMappings(alias.Get(), at(D3D12_TILED_RESOURCE_COORDINATE{}), written.Get(),
                            at(D3D12_TILED_RESOURCE_COORDINATE{2}), at(D3D12_TILE_REGION_SIZE{1}), {});
    list->CopyBufferRegion(written.Get(), 2 * kTile, upload(Words{77}).Get(), 0, 4);
    CHECK(read(alias)[0] == 77);
    const Resource copy = readback(kTile);
    list->CopyTiles(alias.Get(), at(D3D12_TILED_RESOURCE_COORDINATE{}), at(D3D12_TILE_REGION_SIZE{1}), copy.Get(), 0,
                    D3D12_TILE_COPY_FLAG_SWIZZLED_TILED_RESOURCE_TO_LINEAR_BUFFER);
    run();
    CHECK(*map(copy) == 77);
}

GPU_TEST("a cleared feedback map decodes as nothing requested") {
    const Resource texture = committed(texture_desc(kRgba, 16));
    const auto desc = CD3DX12_RESOURCE_DESC1::Tex2D(DXGI_FORMAT_SAMPLER_FEEDBACK_MIN_MIP_OPAQUE, 16, 16, 1, 1, 1, 0,
                                                    D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS,
                                                    D3D12_TEXTURE_LAYOUT_UNKNOWN, 0, 4, 8, 1);
    ComPtr<ID3D12Resource2> feedback;
    OK(device->CreateCommittedResource2(at(CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_DEFAULT)), {}, &desc,
                                        D3D12_RESOURCE_STATE_UNORDERED_ACCESS, nullptr, nullptr, IID_PPV_ARGS(&feedback)));
    CHECK(feedback->GetDesc1().SamplerFeedbackMipRegion.Height == 8);
    const auto heap = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
    device->CreateSamplerFeedbackUnorderedAccessView(texture.Get(), feedback.Get(), cpu(heap));
    const UINT ignored[4] = {};
    list->ClearUnorderedAccessViewUint({}, cpu(heap), feedback.Get(), ignored, 0, nullptr);
    transition(feedback, D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_RESOLVE_SOURCE);
    const Resource decoded = committed(buffer_desc(8));
    list->ResolveSubresourceRegion(decoded.Get(), 0, 0, 0, feedback.Get(), UINT_MAX, nullptr, DXGI_FORMAT_R8_UINT,
                                   D3D12_RESOLVE_MODE_DECODE_SAMPLER_FEEDBACK);
    CHECK(read(decoded) == Words{UINT_MAX, UINT_MAX});
}

GPU_TEST("immediate words are written in order with copies, in every mode") {
    const Resource source = upload(Words(4, 9)), words = readback(16);
    const D3D12_GPU_VIRTUAL_ADDRESS start = words->GetGPUVirtualAddress();
    const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER writes[] = {{start, 1}, {start + 8, 2}, {start, 3}, {start + 12, 4}};
    const D3D12_WRITEBUFFERIMMEDIATE_MODE modes[] = {D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_OUT,
                                                     D3D12_WRITEBUFFERIMMEDIATE_MODE_DEFAULT,
                                                     D3D12_WRITEBUFFERIMMEDIATE_MODE_MARKER_IN};
    list->CopyBufferRegion(words.Get(), 0, source.Get(), 0, 16);
    list->WriteBufferImmediate(3, writes, modes);
    list->WriteBufferImmediate(1, writes + 3, nullptr);
    run();
    CHECK(Words(map(words), map(words) + 4) == Words{3, 9, 2, 4});
    list->WriteBufferImmediate(1, at(D3D12_WRITEBUFFERIMMEDIATE_PARAMETER{start + 2, 0}), nullptr);
    CHECK(take_messages(D3D12_MESSAGE_SEVERITY_WARNING).c_str() == doctest::Contains("multiple of 4"));
    run();
}

GPU_TEST("an upload buffer that does not fit in the address space is out of memory") {
    rlim_t pages;
    std::ifstream("/proc/self/statm") >> pages;
    rlimit before;
    getrlimit(RLIMIT_AS, &before);
    setrlimit(RLIMIT_AS, at(rlimit{pages * getpagesize() + (256 << 20), before.rlim_max}));
    Resource buffer;
    const HRESULT result = try_committed(buffer_desc(1 << 30), &buffer, D3D12_RESOURCE_STATE_GENERIC_READ,
                                         CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_UPLOAD));
    setrlimit(RLIMIT_AS, &before);
    CHECK(result == E_OUTOFMEMORY);
    expect_error("CreateCommittedResource");
    CHECK(read(upload(Words{5}), D3D12_RESOURCE_STATE_COMMON) == Words{5});
}
