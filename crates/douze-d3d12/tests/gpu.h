// What every test uses: a device with the debug layer on, and a list to record.
#pragma once

#include <doctest/doctest.h>

#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>

#include <directx/d3d12.h>
#include <directx/d3d12sdklayers.h>
#include <directx/d3dx12.h>
#include <directx/dxcore.h>
#include <dxgi1_6.h>
#include <dxguids/dxguids.h>

using Microsoft::WRL::ComPtr;
using Resource = ComPtr<ID3D12Resource>;
using Words = std::vector<UINT>;

#define OK(call) REQUIRE((call) == S_OK)
#define SKIP_UNLESS(condition, what) \
    if (!(condition)) { MESSAGE("skipped: the device lacks " what); return; }

constexpr DXGI_FORMAT kRgba = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr auto kCommon = D3D12_RESOURCE_STATE_COMMON;
constexpr auto kDirect = D3D12_COMMAND_LIST_TYPE_DIRECT;
constexpr UINT64 kTile = 65536;

// Lets a temporary be passed to a call that takes a pointer.
template <class T>
const T *at(const T &value) { return &value; }

inline CD3DX12_RESOURCE_DESC buffer_desc(UINT64 size, D3D12_RESOURCE_FLAGS flags = {}) {
    return CD3DX12_RESOURCE_DESC::Buffer(size, flags);
}

inline CD3DX12_RESOURCE_DESC texture_desc(DXGI_FORMAT format, UINT size, D3D12_RESOURCE_FLAGS flags = {},
                                          UINT samples = 1) {
    return CD3DX12_RESOURCE_DESC::Tex2D(format, size, size, 1, 1, samples, 0, flags);
}

inline ULONG references(IUnknown *object) {
    object->AddRef();
    return object->Release();
}

inline std::string read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    REQUIRE_MESSAGE(file.good(), path, " is missing; run from the repository's root");
    return {std::istreambuf_iterator<char>(file), {}};
}

// A test fails if it leaves an error unclaimed, or any object alive.
struct Gpu {
    ComPtr<ID3D12Device10> device;
    ComPtr<ID3D12InfoQueue1> messages;
    ComPtr<ID3D12CommandQueue> queue;
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList7> list;

    Gpu() {
        ComPtr<ID3D12Debug> debug;
        OK(D3D12GetDebugInterface(IID_PPV_ARGS(&debug)));
        debug->EnableDebugLayer();
        OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
        OK(device.As(&messages));
        messages->SetMuteDebugOutput(TRUE);
        OK(device->CreateCommandQueue(at(D3D12_COMMAND_QUEUE_DESC{}), IID_PPV_ARGS(&queue)));
        OK(device->CreateCommandAllocator(kDirect, IID_PPV_ARGS(&allocator)));
        OK(device->CreateCommandList(0, kDirect, allocator.Get(), nullptr, IID_PPV_ARGS(&list)));
    }

    ~Gpu() {
        CHECK(take_messages() == "");
        list.Reset(), allocator.Reset(), queue.Reset(), messages.Reset();
        CHECK(device.Reset() == 0);
    }

    // The text of the stored messages of one severity. All messages are then forgotten.
    std::string take_messages(D3D12_MESSAGE_SEVERITY severity = D3D12_MESSAGE_SEVERITY_ERROR) {
        std::string text;
        for (UINT64 i = 0; i < messages->GetNumStoredMessagesAllowedByRetrievalFilter(); i++) {
            SIZE_T size = 0;
            messages->GetMessage(i, nullptr, &size);
            std::vector<D3D12_MESSAGE> message(size / sizeof(D3D12_MESSAGE) + 1);
            messages->GetMessage(i, message.data(), &size);
            if (message[0].Severity == severity) text += message[0].pDescription + std::string("\n");
        }
        messages->ClearStoredMessages();
        return text;
    }

    void expect_error(const char *part) { CHECK(take_messages().c_str() == doctest::Contains(part)); }

    // Checks how `Close` fails, and opens the list again.
    void expect_close(HRESULT result, const char *part) {
        CHECK(list->Close() == result);
        expect_error(part);
        OK(list->Reset(allocator.Get(), nullptr));
    }

    HRESULT try_committed(const D3D12_RESOURCE_DESC &desc, ID3D12Resource **resource,
                          D3D12_RESOURCE_STATES state = kCommon,
                          const D3D12_HEAP_PROPERTIES &heap = CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_DEFAULT)) {
        return device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                               IID_ID3D12Resource, reinterpret_cast<void **>(resource));
    }

    Resource committed(const D3D12_RESOURCE_DESC &desc, D3D12_RESOURCE_STATES state = kCommon,
                       D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT) {
        Resource resource;
        OK(try_committed(desc, &resource, state, CD3DX12_HEAP_PROPERTIES(type)));
        return resource;
    }

    ComPtr<ID3D12Heap> buffer_heap(UINT64 size, D3D12_HEAP_TYPE type = D3D12_HEAP_TYPE_DEFAULT) {
        ComPtr<ID3D12Heap> heap;
        const CD3DX12_HEAP_DESC desc(size, type, 0, D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS);
        OK(device->CreateHeap(&desc, IID_PPV_ARGS(&heap)));
        return heap;
    }

    Resource placed(ID3D12Heap *heap, UINT64 offset, const D3D12_RESOURCE_DESC &desc) {
        Resource resource;
        OK(device->CreatePlacedResource(heap, offset, &desc, kCommon, nullptr, IID_PPV_ARGS(&resource)));
        return resource;
    }

    static UINT *map(const Resource &buffer) {
        void *data;
        OK(buffer->Map(0, nullptr, &data));
        return static_cast<UINT *>(data);
    }

    template <class T>
    Resource upload(const std::vector<T> &data) {
        const size_t size = data.size() * sizeof(T);
        Resource buffer = committed(buffer_desc(size), D3D12_RESOURCE_STATE_GENERIC_READ, D3D12_HEAP_TYPE_UPLOAD);
        memcpy(map(buffer), data.data(), size);
        return buffer;
    }

    Resource readback(UINT64 size) {
        return committed(buffer_desc(size), D3D12_RESOURCE_STATE_COPY_DEST, D3D12_HEAP_TYPE_READBACK);
    }

    ComPtr<ID3D12Fence> fence(UINT64 value = 0) {
        ComPtr<ID3D12Fence> fence;
        OK(device->CreateFence(value, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
        return fence;
    }

    ComPtr<ID3D12DescriptorHeap> descriptors(D3D12_DESCRIPTOR_HEAP_TYPE type, UINT count, bool visible = false) {
        const D3D12_DESCRIPTOR_HEAP_DESC desc = {type, count, D3D12_DESCRIPTOR_HEAP_FLAGS(visible)};
        ComPtr<ID3D12DescriptorHeap> heap;
        OK(device->CreateDescriptorHeap(&desc, IID_PPV_ARGS(&heap)));
        return heap;
    }

    D3D12_CPU_DESCRIPTOR_HANDLE cpu(const ComPtr<ID3D12DescriptorHeap> &heap, INT index = 0) {
        const UINT step = device->GetDescriptorHandleIncrementSize(heap->GetDesc().Type);
        return CD3DX12_CPU_DESCRIPTOR_HANDLE(heap->GetCPUDescriptorHandleForHeapStart(), index, step);
    }

    template <class Data>
    Data feature(D3D12_FEATURE feature, Data data = {}) {
        OK(device->CheckFeatureSupport(feature, &data, sizeof data));
        return data;
    }

    void transition(const Resource &resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
        list->ResourceBarrier(1, at(CD3DX12_RESOURCE_BARRIER::Transition(resource.Get(), before, after)));
    }

    // Runs the list to its end, and opens it again.
    void run() {
        REQUIRE_MESSAGE(list->Close() == S_OK, take_messages());
        queue->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
        const auto done = fence();
        OK(queue->Signal(done.Get(), 1));
        OK(done->SetEventOnCompletion(1, nullptr));
        OK(allocator->Reset());
        OK(list->Reset(allocator.Get(), nullptr));
    }

    // Runs the list, then reads a subresource of 32-bit texels, or a buffer, that is in `state`.
    Words read(const Resource &resource, D3D12_RESOURCE_STATES state = kCommon, UINT subresource = 0) {
        run();
        const D3D12_RESOURCE_DESC desc = resource->GetDesc();
        D3D12_PLACED_SUBRESOURCE_FOOTPRINT layout;
        UINT rows;
        UINT64 row_size, size;
        device->GetCopyableFootprints(&desc, subresource, 1, 0, &layout, &rows, &row_size, &size);
        const Resource buffer = readback(size);
        if (state != kCommon) transition(resource, state, D3D12_RESOURCE_STATE_COPY_SOURCE);
        if (desc.Dimension == D3D12_RESOURCE_DIMENSION_BUFFER) {
            list->CopyBufferRegion(buffer.Get(), 0, resource.Get(), 0, size);
        } else {
            list->CopyTextureRegion(at(CD3DX12_TEXTURE_COPY_LOCATION(buffer.Get(), layout)), 0, 0, 0,
                                    at(CD3DX12_TEXTURE_COPY_LOCATION(resource.Get(), subresource)), nullptr);
        }
        if (state != kCommon) transition(resource, D3D12_RESOURCE_STATE_COPY_SOURCE, state);
        run();
        Words words;
        for (UINT row = 0; row < rows; row++) {
            const UINT *start = map(buffer) + row * layout.Footprint.RowPitch / 4;
            words.insert(words.end(), start, start + row_size / 4);
        }
        return words;
    }

    ComPtr<ID3D12RootSignature> root_signature(const D3D12_ROOT_SIGNATURE_DESC &desc) {
        ComPtr<ID3DBlob> blob;
        OK(D3D12SerializeRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
        ComPtr<ID3D12RootSignature> signature;
        OK(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&signature)));
        return signature;
    }
};

#define GPU_TEST(story) TEST_CASE_FIXTURE(Gpu, story)
