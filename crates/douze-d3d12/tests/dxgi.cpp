// DXGI: adapters, outputs and swap chains, with and without a window.
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>
#include <xcb/xcb.h>

#include <memory>

#include "gpu.h"

namespace {

// Takes one setting of an event, if that comes in time.
bool takes_event(HANDLE event, int milliseconds) {
    pollfd watched = {int(intptr_t(event)), POLLIN};
    eventfd_t count;
    return poll(&watched, 1, milliseconds) == 1 && eventfd_read(watched.fd, &count) == 0;
}

struct Dxgi : Gpu {
    ComPtr<IDXGIFactory7> factory;
    ComPtr<IDXGIAdapter4> adapter;
    ComPtr<IDXGISwapChain4> chain;
    DXGI_SWAP_CHAIN_DESC1 desc = {2, 2, kRgba, FALSE, {1, 0}, DXGI_USAGE_RENDER_TARGET_OUTPUT, 2, {}, DXGI_SWAP_EFFECT_FLIP_DISCARD};

    Dxgi() {
        OK(CreateDXGIFactory2(DXGI_CREATE_FACTORY_DEBUG, IID_PPV_ARGS(&factory)));
        OK(factory->EnumAdapterByLuid(device->GetAdapterLuid(), IID_PPV_ARGS(&adapter)));
    }

    HRESULT open(HWND window) {
        ComPtr<IDXGISwapChain1> first;
        const HRESULT result = factory->CreateSwapChainForHwnd(queue.Get(), window, &desc, nullptr, nullptr, &first);
        return FAILED(result) ? result : first.As(&chain);
    }

    Resource buffer(UINT index) {
        Resource buffer;
        OK(chain->GetBuffer(index, IID_PPV_ARGS(&buffer)));
        return buffer;
    }

    HRESULT show_red(UINT red, UINT interval = 1, UINT flags = 0) {
        const Resource target = buffer(chain->GetCurrentBackBufferIndex());
        const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1);
        const float color[] = {red / 255.0f, 0, 0, 0};
        device->CreateRenderTargetView(target.Get(), nullptr, cpu(views));
        transition(target, D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
        list->ClearRenderTargetView(cpu(views), color, 0, nullptr);
        transition(target, D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
        run();
        return chain->Present(interval, flags);
    }
};

}  // namespace

#define DXGI_TEST(story) TEST_CASE_FIXTURE(Dxgi, story)

DXGI_TEST("an engine finds an adapter that is not software, and opens the device on it") {
    ComPtr<IDXGIAdapter1> first;
    OK(factory->EnumAdapterByGpuPreference(0, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, IID_PPV_ARGS(&first)));
    DXGI_ADAPTER_DESC1 about;
    OK(first->GetDesc1(&about));
    CHECK((about.Description[0] != 0 && about.Flags == 0 && about.SharedSystemMemory > 0));
    ComPtr<ID3D12Device> opened;
    OK(D3D12CreateDevice(first.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&opened)));
    CHECK(opened.Get() == device.Get());

    LARGE_INTEGER version = {};
    OK(first->CheckInterfaceSupport(__uuidof(IDXGIDevice), &version));
    CHECK(version.QuadPart != 0);
    ComPtr<IDXGIFactory7> parent;
    OK(first->GetParent(IID_PPV_ARGS(&parent)));
    CHECK(parent.Get() == factory.Get());
    CHECK(factory->EnumAdapters1(99, &first) == DXGI_ERROR_NOT_FOUND);
    CHECK(!first);
}

DXGI_TEST("an output lists its modes, and the closest to none is the desktop's") {
    ComPtr<IDXGIOutput> output;
    OK(adapter->EnumOutputs(0, &output));
    UINT count = 0;
    OK(output->GetDisplayModeList(kRgba, 0, &count, nullptr));
    std::vector<DXGI_MODE_DESC> modes(count);
    OK(output->GetDisplayModeList(kRgba, 0, &count, modes.data()));
    REQUIRE(count > 0);
    CHECK((modes.front().Width <= modes.back().Width && modes.back().Format == kRgba));
    CHECK(output->GetDisplayModeList(kRgba, 0, &--count, modes.data()) == DXGI_ERROR_MORE_DATA);

    DXGI_MODE_DESC closest;
    DXGI_OUTPUT_DESC about;
    OK(output->FindClosestMatchingMode(at(DXGI_MODE_DESC{}), &closest, device.Get()));
    OK(output->GetDesc(&about));
    CHECK(LONG(closest.Width) == about.DesktopCoordinates.right);
    CHECK(adapter->EnumOutputs(99, &output) == DXGI_ERROR_NOT_FOUND);
}

DXGI_TEST("the memory budget counts a new heap, and its event is set") {
    const HANDLE event = reinterpret_cast<HANDLE>(intptr_t(eventfd(0, EFD_CLOEXEC)));
    DWORD cookie;
    OK(adapter->RegisterVideoMemoryBudgetChangeNotificationEvent(event, &cookie));
    CHECK(takes_event(event, 20000));
    adapter->UnregisterVideoMemoryBudgetChangeNotification(cookie);
    close(int(intptr_t(event)));

    const auto heap = buffer_heap(256 * kTile);
    DXGI_QUERY_VIDEO_MEMORY_INFO info;
    OK(adapter->SetVideoMemoryReservation(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, kTile));
    OK(adapter->QueryVideoMemoryInfo(0, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info));
    CHECK((info.CurrentUsage >= 256 * kTile && info.Budget > 0 && info.CurrentReservation == kTile));
    CHECK(adapter->QueryVideoMemoryInfo(1, DXGI_MEMORY_SEGMENT_GROUP_LOCAL, &info) == DXGI_ERROR_INVALID_CALL);
}

DXGI_TEST("a headless swap chain flips its buffers, and resizes while one is held") {
    OK(open(0));
    for (const UINT red : {1, 2, 3}) OK(show_red(red));
    UINT count;
    OK(chain->GetLastPresentCount(&count));
    CHECK((count == 3 && chain->GetCurrentBackBufferIndex() == 1));
    const Resource old = buffer(0);
    CHECK(old.Get() == buffer(0).Get());

    OK(chain->ResizeBuffers(3, 4, 0, DXGI_FORMAT_UNKNOWN, 0));
    DXGI_SWAP_CHAIN_DESC resized;
    OK(chain->GetDesc(&resized));
    CHECK((resized.BufferDesc.Width == 4 && resized.BufferDesc.Height == 2 && resized.BufferCount == 3));
    OK(show_red(9));
    CHECK(read(buffer(0)) == Words(8, 9));
    CHECK(read(old) == Words(4, 3));
}

DXGI_TEST("the frame-latency waitable is released once for each frame that may start") {
    desc.Flags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
    OK(open(0));
    OK(chain->SetMaximumFrameLatency(2));
    const HANDLE waitable = chain->GetFrameLatencyWaitableObject();
    const auto gate = fence();
    OK(queue->Wait(gate.Get(), 1));
    for (int frame = 0; frame < 2; frame++) {
        CHECK(takes_event(waitable, 0));
        OK(chain->Present(1, 0));
    }
    CHECK(!takes_event(waitable, 0));
    OK(gate->Signal(1));
    CHECK((takes_event(waitable, 20000) && takes_event(waitable, 20000) && !takes_event(waitable, 0)));
    close(int(intptr_t(waitable)));
}

DXGI_TEST("a swap chain refuses what DXGI refuses, and declines the full screen quietly") {
    CHECK(open(12345) == DXGI_ERROR_INVALID_CALL);
    ComPtr<IDXGISwapChain1> none;
    CHECK(factory->CreateSwapChainForHwnd(device.Get(), 0, &desc, nullptr, nullptr, &none) == DXGI_ERROR_INVALID_CALL);
    desc.SwapEffect = DXGI_SWAP_EFFECT_DISCARD;
    CHECK(open(0) == DXGI_ERROR_INVALID_CALL);
    desc.SwapEffect = DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL;
    OK(open(0));
    CHECK(chain->Present(0, DXGI_PRESENT_ALLOW_TEARING) == DXGI_ERROR_INVALID_CALL);
    expect_error("tearing needs");
    CHECK(chain->ResizeBuffers(17, 0, 0, kRgba, 0) == DXGI_ERROR_INVALID_CALL);
    expect_error("SWAP-1");
    CHECK(chain->SetColorSpace1(DXGI_COLOR_SPACE_RGB_FULL_G2084_NONE_P2020) == E_INVALIDARG);
    expect_error("SWAP-5");
    CHECK(chain->SetFullscreenState(TRUE, nullptr) == DXGI_ERROR_NOT_CURRENTLY_AVAILABLE);
    CHECK(chain->GetFrameLatencyWaitableObject() == nullptr);
}

DXGI_TEST("an engine falls back from a translucent window quietly, and draws through an sRGB view") {
    desc.AlphaMode = DXGI_ALPHA_MODE_PREMULTIPLIED;
    CHECK(open(0) == DXGI_ERROR_INVALID_CALL);
    desc.AlphaMode = DXGI_ALPHA_MODE_IGNORE, desc.Format = DXGI_FORMAT_B8G8R8A8_UNORM;
    OK(open(0));
    const auto targets = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1), views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
    const DXGI_FORMAT srgb = DXGI_FORMAT_B8G8R8A8_UNORM_SRGB;
    device->CreateRenderTargetView(buffer(0).Get(), at(D3D12_RENDER_TARGET_VIEW_DESC{srgb, D3D12_RTV_DIMENSION_TEXTURE2D}), cpu(targets));
    device->CreateShaderResourceView(buffer(0).Get(), nullptr, cpu(views));
    const float dim_blue[] = {0, 0, 0.2158f, 0};
    transition(buffer(0), D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
    list->ClearRenderTargetView(cpu(targets), dim_blue, 0, nullptr);
    CHECK(read(buffer(0), D3D12_RESOURCE_STATE_RENDER_TARGET) == Words(4, 128));
}

DXGI_TEST("a window shows each frame, follows a resize, and is occluded once it is closed") {
    const std::unique_ptr<xcb_connection_t, void (*)(xcb_connection_t *)> server(xcb_connect(nullptr, nullptr), xcb_disconnect);
    xcb_connection_t *const x = server.get();
    SKIP_UNLESS(!xcb_connection_has_error(x), "an X server");
    const xcb_window_t id = xcb_generate_id(x), root = xcb_setup_roots_iterator(xcb_get_setup(x)).data->root;
    xcb_create_window(x, 0, id, root, 0, 0, 16, 8, 0, XCB_WINDOW_CLASS_INPUT_OUTPUT, 0, 0, nullptr);
    xcb_map_window(x, id);
    // No fence says when a frame has reached the server.
    const auto comes_to_show = [&](UINT red, int16_t column) {
        for (int tries = 0; tries < 4000; tries++, usleep(5000)) {
            auto *image = xcb_get_image_reply(x, xcb_get_image(x, XCB_IMAGE_FORMAT_Z_PIXMAP, id, column, 7, 1, 1, ~0u), nullptr);
            const bool is_right = image && xcb_get_image_data(image)[2] == red;
            free(image);
            if (is_right) return true;
        }
        return false;
    };
    const HWND window = DouzeWindowFromXcb(x, id);
    CHECK((window != 0 && window == DouzeWindowFromXcb(x, id)));
    desc.Width = desc.Height = 0, desc.Flags = DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING;
    const HRESULT opened = open(window);
    DouzeForgetWindow(window);
    SKIP_UNLESS(opened != DXGI_ERROR_UNSUPPORTED, "a driver that presents to this X server");
    OK(opened);
    OK(show_red(200));
    CHECK(comes_to_show(200, 15));

    xcb_configure_window(x, id, XCB_CONFIG_WINDOW_WIDTH, at(40u));
    OK(chain->ResizeBuffers(0, 0, 0, DXGI_FORMAT_UNKNOWN, desc.Flags));
    CHECK(buffer(0)->GetDesc().Width == 40);
    OK(show_red(100, 0, DXGI_PRESENT_ALLOW_TEARING));
    CHECK(comes_to_show(100, 39));
    OK(chain->Present(0, DXGI_PRESENT_TEST));

    xcb_destroy_window(x, id);
    CHECK(show_red(1) == DXGI_STATUS_OCCLUDED);
    CHECK(chain->Present(0, DXGI_PRESENT_TEST) == DXGI_STATUS_OCCLUDED);
    run();
    chain.Reset();
}
