// COM as applications rely on it.
#include "gpu.h"

#include <thread>

GPU_TEST("an object answers for its own interfaces and no others") {
    const Resource buffer = committed(buffer_desc(16));
    for (const IID &iid : {IID_ID3D12Object, IID_ID3D12DeviceChild, IID_ID3D12Pageable,
                           IID_ID3D12Resource2, __uuidof(IUnknown)}) {
        ComPtr<IUnknown> found;
        CHECK(buffer->QueryInterface(iid, &found) == S_OK);
        CHECK(found.Get() == buffer.Get());
    }
    void *none = this;
    CHECK(buffer->QueryInterface(IID_ID3D12Heap, &none) == E_NOINTERFACE);
    CHECK(none == nullptr);
    CHECK(buffer->QueryInterface(IID_ID3D12Resource, nullptr) == E_POINTER);
    CHECK(device->CreateFence(0, {}, IID_ID3D12Heap, &none) == E_NOINTERFACE);

    ComPtr<IUnknown> identity;
    OK(messages.As(&identity));
    CHECK(identity.Get() == device.Get());
}

GPU_TEST("each child holds one reference to its device, whichever thread made it") {
    const ULONG before = references(device.Get());
    std::vector<ComPtr<ID3D12Fence>> fences(40);
    std::vector<std::thread> threads;
    for (auto &fence : fences)
        threads.emplace_back([&] { device->CreateFence(0, {}, IID_PPV_ARGS(&fence)); });
    for (auto &thread : threads) thread.join();
    CHECK(references(device.Get()) == before + 40);
    CHECK(references(fences[0].Get()) == 1);
    fences.clear();
    CHECK(references(device.Get()) == before);
}

TEST_CASE("a child keeps the one device alive") {
    ComPtr<ID3D12Device> device, again;
    OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    ID3D12Device *const first = device.Get();
    ComPtr<ID3D12Fence> fence;
    OK(device->CreateFence(0, {}, IID_PPV_ARGS(&fence)));
    CHECK(device.Reset() == 1);
    OK(fence->GetDevice(IID_PPV_ARGS(&device)));
    OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&again)));
    CHECK((device.Get() == first && again.Get() == first));
}

TEST_CASE("the exports refuse what they cannot give") {
    CHECK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_ID3D12Device, nullptr) == S_FALSE);
    CHECK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_10_0, IID_ID3D12Device, nullptr) == E_INVALIDARG);
    CHECK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_12_2, IID_ID3D12Device, nullptr) == DXGI_ERROR_UNSUPPORTED);
    CHECK(D3D12EnableExperimentalFeatures(0, nullptr, nullptr, nullptr) == S_OK);
    CHECK(D3D12EnableExperimentalFeatures(1, &CLSID_D3D12Tools, nullptr, nullptr) == E_NOINTERFACE);
    ComPtr<ID3D12Debug1> debug;
    CHECK(D3D12GetInterface(CLSID_D3D12Debug, IID_PPV_ARGS(&debug)) == S_OK);
    CHECK(D3D12GetInterface(CLSID_D3D12Tools, IID_PPV_ARGS(&debug)) == E_NOINTERFACE);
}

GPU_TEST("private data is sized, copied, replaced and removed") {
    const GUID key = {1, 2, 3, {4}};
    UINT value = 7, size = 1;
    CHECK(queue->GetPrivateData(key, &size, &value) == DXGI_ERROR_NOT_FOUND);
    CHECK(size == 0);
    CHECK(queue->SetPrivateData(key, 0, nullptr) == S_FALSE);
    OK(queue->SetPrivateData(key, 4, at(42u)));
    OK(queue->GetPrivateData(key, &size, nullptr));
    CHECK(size-- == 4);
    CHECK(queue->GetPrivateData(key, &size, &value) == DXGI_ERROR_MORE_DATA);
    OK(queue->GetPrivateData(key, &size, &value));
    CHECK(value == 42);

    const auto held = fence();
    OK(queue->SetPrivateDataInterface(key, held.Get()));
    ComPtr<IUnknown> given;
    size = sizeof(void *);
    OK(queue->GetPrivateData(key, &size, given.GetAddressOf()));
    CHECK(references(held.Get()) == 3);
    OK(queue->SetPrivateData(key, 0, nullptr));
    CHECK(references(held.Get()) == 2);
    OK(queue->SetPrivateDataInterface(key, held.Get()));  // Released with the queue.
}

GPU_TEST("a name can be read back, and appears among the live objects") {
    const Resource buffer = committed(buffer_desc(16));
    OK(buffer->SetName(L"caf\u00e9"));
    WCHAR name[8];
    UINT size = sizeof name;
    OK(buffer->GetPrivateData(WKPDID_D3DDebugObjectNameW, &size, name));
    CHECK((size == 5 * sizeof(WCHAR) && std::wstring(name) == L"caf\u00e9"));

    ComPtr<ID3D12DebugDevice> debug;
    OK(device.As(&debug));
    OK(debug->ReportLiveDeviceObjects(D3D12_RLDO_DETAIL));
    CHECK(take_messages(D3D12_MESSAGE_SEVERITY_WARNING).c_str() == doctest::Contains("caf\u00e9"));
}

GPU_TEST("a null output only validates") {
    CHECK(try_committed(buffer_desc(1ull << 30), nullptr) == S_FALSE);
    const CD3DX12_HEAP_DESC heap(1ull << 36, D3D12_HEAP_TYPE_DEFAULT, 0, D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS);
    CHECK(device->CreateHeap(&heap, IID_ID3D12Heap, nullptr) == S_FALSE);
    CHECK(try_committed(buffer_desc(0), nullptr) == E_INVALIDARG);
    expect_error("DESC-5");
}

GPU_TEST("unknown values, null pointers and wrong objects are invalid arguments") {
    ID3D12Resource *resource = reinterpret_cast<ID3D12Resource *>(this);
    CHECK(try_committed(texture_desc(DXGI_FORMAT(150), 4), &resource) == E_INVALIDARG);
    CHECK(resource == nullptr);
    expect_error("150 (0x96) is not a DXGI_FORMAT");
    CHECK(try_committed(buffer_desc(4, D3D12_RESOURCE_FLAGS(0x200)), &resource) == E_INVALIDARG);
    expect_error("0x200");
    CHECK(device->CreateHeap(nullptr, IID_ID3D12Heap, nullptr) == E_INVALIDARG);
    expect_error("ID3D12Device::CreateHeap: `pDesc` is null");
    CHECK(queue->Signal(reinterpret_cast<ID3D12Fence *>(allocator.Get()), 1) == E_INVALIDARG);
    expect_error("`pFence` is of another class");
    list->CopyResource(nullptr, nullptr);
    expect_close(E_INVALIDARG, "CopyResource: `pDstResource` is null");
}

GPU_TEST("what is not supported says so by name") {
    void *object = this;
    CHECK(device->CreateProtectedResourceSession(nullptr, IID_ID3D12ProtectedResourceSession, &object) == E_NOTIMPL);
    CHECK(object == nullptr);
    expect_error("CreateProtectedResourceSession");
    list->ExecuteMetaCommand(nullptr, nullptr, 0);
    expect_close(E_NOTIMPL, "ExecuteMetaCommand");
    run();
}

GPU_TEST("the info queue filters, limits and forwards messages") {
    int calls = 0;
    DWORD cookie;
    const auto count = [](auto, auto, auto, LPCSTR, void *calls) { ++*static_cast<int *>(calls); };
    OK(messages->RegisterMessageCallback(count, {}, &calls, &cookie));
    D3D12_MESSAGE_SEVERITY info = D3D12_MESSAGE_SEVERITY_INFO;
    D3D12_INFO_QUEUE_FILTER filter = {{}, {0, nullptr, 1, &info}};
    OK(messages->PushStorageFilter(&filter));
    OK(messages->AddApplicationMessage(info, "denied"));
    CHECK((messages->GetNumMessagesDeniedByStorageFilter() == 1 && calls == 0));

    D3D12_INFO_QUEUE_FILTER copy[2];
    SIZE_T size = sizeof copy;
    OK(messages->GetStorageFilter(copy, &size));
    CHECK((copy->DenyList.NumSeverities == 1 && *copy->DenyList.pSeverityList == info));

    messages->PopStorageFilter();
    OK(messages->SetMessageCountLimit(2));
    for (const char *text : {"a", "b", "c"}) OK(messages->AddApplicationMessage(info, text));
    CHECK((messages->GetNumMessagesDiscardedByMessageCountLimit() == 1 && calls == 3));
    CHECK(take_messages(info) == "b\nc\n");
    OK(messages->UnregisterMessageCallback(cookie));
}

GPU_TEST("destruction callbacks run in order at the last release, through either interface") {
    static std::string calls;
    const auto note = [](void *letter) { calls += *static_cast<const char *>(letter); };
    Resource buffer = committed(buffer_desc(4));
    ComPtr<ID3DDestructionNotifier> notifier;
    const IID iid = {0xa06eb39a, 0x50da, 0x425b, {0x8c, 0x31, 0x4e, 0xec, 0xd6, 0xc2, 0x70, 0xf3}};
    OK(buffer->QueryInterface(iid, &notifier));
    CHECK(references(buffer.Get()) == 2);
    Resource again;
    OK(notifier.As(&again));
    CHECK((again.Get() == buffer.Get() && again.Reset() == 2));

    char letters[] = "abc";
    UINT id = 0;
    CHECK(notifier->RegisterDestructionCallback(nullptr, nullptr, &id) == DXGI_ERROR_INVALID_CALL);
    OK(notifier->RegisterDestructionCallback(note, letters, nullptr));
    OK(notifier->RegisterDestructionCallback(note, letters + 1, &id));
    OK(notifier->RegisterDestructionCallback(note, letters + 2, nullptr));
    OK(notifier->UnregisterDestructionCallback(id));
    CHECK(notifier->UnregisterDestructionCallback(id) == DXGI_ERROR_NOT_FOUND);
    CHECK((buffer.Reset() == 1 && calls == ""));
    CHECK((notifier.Reset() == 0 && calls == "ac"));
}
