// Shared handles, which are file descriptors.
#include <spawn.h>
#include <sys/eventfd.h>
#include <sys/wait.h>
#include <unistd.h>

#include "gpu.h"

namespace {

struct Sharing : Gpu {
    std::vector<int> files;

    ~Sharing() {
        for (const int file : files) close(file);
    }

    // A child process inherits it.
    HANDLE share(ID3D12DeviceChild *object) {
        HANDLE handle;
        const SECURITY_ATTRIBUTES inherited = {sizeof inherited, nullptr, TRUE};
        OK(device->CreateSharedHandle(object, &inherited, GENERIC_ALL, nullptr, &handle));
        files.push_back(int(intptr_t(handle)));
        return handle;
    }

    static HANDLE handle_of(int file) { return reinterpret_cast<HANDLE>(intptr_t(file)); }

    void clear(const Resource &texture, float red) {
        const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
        const float color[] = {red, 1, 0, 0};
        device->CreateRenderTargetView(texture.Get(), nullptr, cpu(views));
        transition(texture, kCommon, D3D12_RESOURCE_STATE_RENDER_TARGET);
        list->ClearRenderTargetView(cpu(views), color, 0, nullptr);
        transition(texture, D3D12_RESOURCE_STATE_RENDER_TARGET, kCommon);
        run();
    }

    // The second process's half.
    void check_and_paint_over(const char *numbers) {
        int texture_file, fence_file;
        REQUIRE(sscanf(numbers, "%d %d", &texture_file, &fence_file) == 2);
        Resource texture;
        ComPtr<ID3D12Fence> turn;
        OK(device->OpenSharedHandle(handle_of(texture_file), IID_PPV_ARGS(&texture)));
        OK(device->OpenSharedHandle(handle_of(fence_file), IID_PPV_ARGS(&turn)));
        OK(queue->Wait(turn.Get(), 1));
        CHECK(read(texture) == Words(16, 0xff00));
        clear(texture, 1);
        OK(queue->Signal(turn.Get(), 2));
        OK(turn->SetEventOnCompletion(2, nullptr));
    }
};

}  // namespace

#define SKIP_UNLESS_SHARED(result) \
    SKIP_UNLESS((result) == S_OK || take_messages().find("USE-2") == std::string::npos, "shared memory")

TEST_CASE_FIXTURE(Sharing, "a texture and a fence cross two processes") {
    if (const char *numbers = getenv("DOUZE_TEST_HANDLES")) return check_and_paint_over(numbers);
    Resource texture;
    SKIP_UNLESS_SHARED(device->CreateCommittedResource(
        at(CD3DX12_HEAP_PROPERTIES(D3D12_HEAP_TYPE_DEFAULT)), D3D12_HEAP_FLAG_SHARED,
        at(texture_desc(kRgba, 4, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET)), kCommon, nullptr, IID_PPV_ARGS(&texture)));
    ComPtr<ID3D12Fence> turn;
    OK(device->CreateFence(0, D3D12_FENCE_FLAG_SHARED, IID_PPV_ARGS(&turn)));
    share(texture.Get()), share(turn.Get());
    clear(texture, 0);

    std::string handles = "DOUZE_TEST_HANDLES=" + std::to_string(files[0]) + " " + std::to_string(files[1]);
    std::vector<char *> variables = {handles.data()};
    for (char **variable = environ; *variable; variable++) {
        // Validation layer 1.3.239 takes an opened texture for undefined.
        if (std::string(*variable).rfind("VK_INSTANCE_LAYERS=", 0) != 0) variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    const char *const arguments[] = {"guest", "--minimal", "-tc=a texture and a fence cross two processes", nullptr};
    pid_t guest;
    REQUIRE(posix_spawn(&guest, "/proc/self/exe", nullptr, nullptr, const_cast<char **>(arguments), variables.data()) == 0);
    OK(queue->Signal(turn.Get(), 1));
    int status;
    REQUIRE(waitpid(guest, &status, 0) == guest);
    CHECK((status == 0 && turn->GetCompletedValue() == 2));
    CHECK(read(texture) == Words(16, 0xffff));
}

TEST_CASE_FIXTURE(Sharing, "buffers that are placed in a shared heap and in its opened twin have the same bytes") {
    ComPtr<ID3D12Heap> heap, twin;
    const CD3DX12_HEAP_DESC desc(kTile, D3D12_HEAP_TYPE_DEFAULT, 0, D3D12_HEAP_FLAG_SHARED | D3D12_HEAP_FLAG_ALLOW_ONLY_BUFFERS);
    SKIP_UNLESS_SHARED(device->CreateHeap(&desc, IID_PPV_ARGS(&heap)));
    OK(device->OpenSharedHandle(share(heap.Get()), IID_PPV_ARGS(&twin)));
    CHECK(twin->GetDesc().Flags == desc.Flags);
    const Resource written = placed(heap.Get(), 0, buffer_desc(8));
    list->CopyResource(written.Get(), upload(Words{5, 6}).Get());
    CHECK(read(placed(twin.Get(), 0, buffer_desc(8))) == Words{5, 6});
}

TEST_CASE_FIXTURE(Sharing, "a foreign or stale handle is an invalid argument, and so is an object that is not shared") {
    ComPtr<ID3D12Fence> opened;
    const int file = eventfd(0, EFD_CLOEXEC);
    CHECK(device->OpenSharedHandle(handle_of(file), IID_PPV_ARGS(&opened)) == E_INVALIDARG);
    expect_error("SHARE-");
    close(file);
    CHECK(device->OpenSharedHandle(handle_of(file), IID_PPV_ARGS(&opened)) == E_INVALIDARG);
    expect_error("SHARE-");
    HANDLE handle = &handle;
    CHECK(device->CreateSharedHandle(fence().Get(), nullptr, GENERIC_ALL, nullptr, &handle) == E_INVALIDARG);
    expect_error("SHARE-");
    CHECK((!opened && !handle));
}
