// Lists, queues, fences and events.
#include "gpu.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include <thread>

namespace {

struct Event {
    int fd = eventfd(0, 0);
    ~Event() { close(fd); }
    operator HANDLE() const { return reinterpret_cast<HANDLE>(intptr_t(fd)); }

    // How often it has been set, waiting up to this long for the first time.
    eventfd_t take(int milliseconds = 0) const {
        pollfd request = {fd, POLLIN};
        eventfd_t count = 0;
        if (poll(&request, 1, milliseconds) > 0) eventfd_read(fd, &count);
        return count;
    }
};

constexpr int kPatience = 30000;

}  // namespace

GPU_TEST("an event is set when a held queue reaches its signal") {
    const auto gate = fence(), done = fence();
    const Event event;
    OK(queue->Wait(gate.Get(), 1));
    OK(queue->Signal(done.Get(), 5));
    OK(done->SetEventOnCompletion(4, event));
    CHECK(event.take() == 0);
    OK(gate->Signal(1));
    CHECK(event.take(kPatience) == 1);
    CHECK(done->GetCompletedValue() == 5);
}

GPU_TEST("a closed event is refused, and one that closes early harms no later file") {
    const auto pending = fence();
    CHECK(pending->SetEventOnCompletion(1, reinterpret_cast<HANDLE>(999)) == E_INVALIDARG);
    expect_error("eventfd");
    OK(pending->SetEventOnCompletion(1, Event()));
    const Event with_the_same_number;
    OK(pending->SetEventOnCompletion(2, with_the_same_number));
    OK(pending->Signal(1));
    CHECK(with_the_same_number.take() == 0);
    OK(pending->Signal(2));
    CHECK(with_the_same_number.take() == 1);
}

GPU_TEST("more waits on one event than a process may open files use none up") {
    rlimit before;
    getrlimit(RLIMIT_NOFILE, &before);
    setrlimit(RLIMIT_NOFILE, at(rlimit{1024, before.rlim_max}));
    const auto pending = fence();
    const Event event;
    int accepted = 0;
    for (int i = 0; i < 2000; i++) accepted += pending->SetEventOnCompletion(1 + i % 2, event) == S_OK;
    CHECK(Event().fd >= 0);
    setrlimit(RLIMIT_NOFILE, &before);
    OK(pending->Signal(2));
    CHECK((accepted == 2000 && event.take() == 2000));
}

GPU_TEST("an event waits for any or for all of several fences, and a null one blocks") {
    const auto a = fence(), b = fence();
    ID3D12Fence *const fences[] = {a.Get(), b.Get()};
    const UINT64 values[] = {1, 2};
    const Event any, all;
    CHECK(device->SetEventOnMultipleFenceCompletion(fences, values, 0, {}, any) == E_INVALIDARG);
    expect_error("NumFences");
    OK(device->SetEventOnMultipleFenceCompletion(fences, values, 2, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY, any));
    OK(device->SetEventOnMultipleFenceCompletion(fences, values, 2, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ALL, all));
    OK(b->Signal(2));
    CHECK((any.take(kPatience) == 1 && all.take() == 0));
    std::thread signaller([&] { a->Signal(1); });
    OK(device->SetEventOnMultipleFenceCompletion(fences, values, 2, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ALL, nullptr));
    CHECK(a->GetCompletedValue() == 1);
    signaller.join();
    CHECK((all.take(kPatience) == 1 && any.take() == 0));
}

GPU_TEST("an event is set when its fence is released, and before any later signal is seen") {
    const Event released;
    OK(fence()->SetEventOnCompletion(1, released));
    CHECK(released.take() == 1);

    const auto first = fence(), second = fence();
    const Resource source = upload(Words(1 << 16)), destination = readback(4 << 16);
    list->CopyResource(destination.Get(), source.Get());
    OK(list->Close());
    const Event earlier, later;
    for (UINT64 value = 1; value <= 100; value++) {
        OK(second->SetEventOnCompletion(value, later));
        OK(first->SetEventOnCompletion(value, earlier));
        queue->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
        OK(queue->Signal(first.Get(), value));
        OK(queue->Signal(second.Get(), value));
        while (value % 2 && second->GetCompletedValue() < value) std::this_thread::yield();
        REQUIRE(later.take(value % 2 ? 0 : kPatience) == 1);
        REQUIRE(earlier.take() == 1);
    }
}

GPU_TEST("lists and allocators fail out of order with D3D12's codes") {
    ComPtr<ID3D12GraphicsCommandList> other;
    CHECK(list->Reset(allocator.Get(), nullptr) == E_FAIL);
    CHECK(allocator->Reset() == E_FAIL);
    CHECK(device->CreateCommandList(0, kDirect, allocator.Get(), nullptr, IID_PPV_ARGS(&other)) == E_INVALIDARG);
    OK(list->Close());
    CHECK(list->Close() == E_FAIL);
    OK(device->CreateCommandList1(0, D3D12_COMMAND_LIST_TYPE_COPY, {}, IID_PPV_ARGS(&other)));
    CHECK(other->GetType() == D3D12_COMMAND_LIST_TYPE_COPY);
    CHECK(other->Reset(allocator.Get(), nullptr) == E_INVALIDARG);
    expect_error("LIST-2");
}

GPU_TEST("executing an open list removes the device, which releases every waiter") {
    const auto never = fence();
    const Event event;
    const Resource buffer = readback(4);
    OK(never->SetEventOnCompletion(1, event));
    queue->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
    CHECK(device->GetDeviceRemovedReason() == DXGI_ERROR_INVALID_CALL);
    CHECK(event.take(kPatience) == 1);
    CHECK(never->GetCompletedValue() == UINT64_MAX);
    CHECK(queue->Signal(never.Get(), 1) == DXGI_ERROR_DEVICE_REMOVED);
    expect_error("call `close` first");
    ComPtr<ID3D12Pageable> child;
    CHECK(device->CreateCommandQueue(at(D3D12_COMMAND_QUEUE_DESC{}), IID_PPV_ARGS(&child)) == DXGI_ERROR_DEVICE_REMOVED);
    CHECK(device->CreateCommandAllocator(kDirect, IID_PPV_ARGS(&child)) == DXGI_ERROR_DEVICE_REMOVED);
    CHECK(device->CreateFence(0, {}, IID_PPV_ARGS(&child)) == DXGI_ERROR_DEVICE_REMOVED);
    CHECK(buffer->Map(0, nullptr, nullptr) == DXGI_ERROR_DEVICE_REMOVED);
    expect_error("CreateCommandQueue");

    ComPtr<ID3D12Device> fresh;
    OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&fresh)));
    CHECK(fresh->GetDeviceRemovedReason() == S_OK);
}

GPU_TEST("timestamps rise, between markers") {
    ComPtr<ID3D12QueryHeap> heap;
    OK(device->CreateQueryHeap(at(D3D12_QUERY_HEAP_DESC{D3D12_QUERY_HEAP_TYPE_TIMESTAMP, 2}), IID_PPV_ARGS(&heap)));
    const Resource results = readback(16);
    list->BeginEvent(0, L"timed", sizeof L"timed");
    for (UINT i = 0; i < 2; i++) list->EndQuery(heap.Get(), D3D12_QUERY_TYPE_TIMESTAMP, i);
    list->EndEvent();
    list->ResolveQueryData(heap.Get(), D3D12_QUERY_TYPE_TIMESTAMP, 0, 2, results.Get(), 0);
    run();
    const UINT64 *ticks = reinterpret_cast<UINT64 *>(map(results));
    UINT64 frequency = 0;
    OK(queue->GetTimestampFrequency(&frequency));
    CHECK((ticks[0] > 0 && ticks[1] >= ticks[0] && frequency > 0));
}

GPU_TEST("a call on a closed list is dropped, and the list still runs") {
    const Resource source = upload(Words{7}), destination = committed(buffer_desc(4));
    list->CopyResource(destination.Get(), source.Get());
    OK(list->Close());
    list->CopyResource(destination.Get(), nullptr);
    list->ClearState(nullptr);
    expect_error("ClearState");
    ID3D12CommandList *const lists[] = {list.Get()};
    queue->ExecuteCommandLists(1, lists);
    OK(device->GetDeviceRemovedReason());
    OK(list->Reset(allocator.Get(), nullptr));
    CHECK(read(destination) == Words{7});
}

GPU_TEST("a call that a list's type forbids fails Close with E_FAIL") {
    ComPtr<ID3D12CommandAllocator> copies;
    ComPtr<ID3D12GraphicsCommandList> copy;
    OK(device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_COPY, IID_PPV_ARGS(&copies)));
    OK(device->CreateCommandList(0, D3D12_COMMAND_LIST_TYPE_COPY, copies.Get(), nullptr, IID_PPV_ARGS(&copy)));
    copy->SetGraphicsRootSignature(nullptr);
    CHECK(copy->Close() == E_FAIL);
    expect_error("SetGraphicsRootSignature");
}

GPU_TEST("clock calibration gives the CPU's time on the monotonic clock") {
    const auto now = [] {
        timespec time;
        clock_gettime(CLOCK_MONOTONIC, &time);
        return UINT64(time.tv_sec) * 1000000000 + time.tv_nsec;
    };
    UINT64 gpu_time = 0, cpu_time = 0;
    const UINT64 before = now();
    OK(queue->GetClockCalibration(&gpu_time, &cpu_time));
    CHECK((gpu_time > 0 && before <= cpu_time && cpu_time <= now()));
}
