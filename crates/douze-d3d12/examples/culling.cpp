// Opens a window, and draws the tiles that a moving light reaches. A compute shader chooses them and
// writes their draws; the CPU records one ExecuteIndirect and never learns which they are.
//
//   culling FOLDER_OF_THE_SPIRV_FILES [FRAMES]
//
// With FRAMES it stops after that many, and checks the pixels on screen. Only the window and the
// waits differ from a Windows program.

#include <sys/eventfd.h>
#include <unistd.h>

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include <wsl/winadapter.h>
#include <wsl/wrladapter.h>

#include <directx/d3d12.h>
#include <directx/d3dx12.h>
#include <dxgi1_6.h>
#include <dxguids/dxguids.h>

// Last, because Xlib defines common words as macros.
#include <X11/Xlib.h>
#include <X11/Xutil.h>

using Microsoft::WRL::ComPtr;

namespace {

constexpr UINT kFramesInFlight = 2;
constexpr UINT kSide = 32, kTiles = kSide * kSide;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr UINT kSwapChainFlags = DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;
// The buffer of commands starts with their count.
constexpr UINT64 kFirstCommand = 16;

struct Tile {
    float x, y, size;
    UINT color;
};

struct Light {
    float x, y, reach;
};

Tile tile_at(UINT index) {
    const UINT column = index % kSide, row = index / kSide;
    const float step = 2.0f / kSide;
    return {column * step - 1, row * step - 1, 0.75f * step, 0xffc00000 | row * 8 << 8 | column * 8};
}

Light light_in(UINT frame) { return {0.5f * std::cos(frame / 60.0f), 0.5f * std::sin(frame / 40.0f), 0.45f}; }

// douze has already printed the reason.
void check(HRESULT result) {
    if (FAILED(result)) std::exit(1);
}

std::vector<char> read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) std::perror(path.c_str()), std::exit(1);
    return {std::istreambuf_iterator<char>(file), {}};
}

// WaitForSingleObject(event, INFINITE).
void wait_for(HANDLE event) {
    eventfd_t count;
    eventfd_read(int(intptr_t(event)), &count);
}

class Renderer {
public:
    Renderer(HWND window, const std::string &folder) {
        create_swap_chain(window);
        create_pipelines(folder);
        create_buffers();
        for (auto &allocator : allocators) {
            check(device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_DIRECT, IID_PPV_ARGS(&allocator)));
        }
        check(device->CreateCommandList1(0, D3D12_COMMAND_LIST_TYPE_DIRECT, {}, IID_PPV_ARGS(&list)));
        check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
    }

    ~Renderer() {
        check(fence->SetEventOnCompletion(submitted, nullptr));
        close(int(intptr_t(may_start_frame)));
    }

    // A size of 0 is the window's.
    void resize() {
        check(fence->SetEventOnCompletion(submitted, nullptr));
        check(swap_chain->ResizeBuffers(0, 0, 0, DXGI_FORMAT_UNKNOWN, kSwapChainFlags));
    }

    void draw_frame(const Light &light) {
        // This also says that the frame which last used the allocator is over.
        wait_for(may_start_frame);
        ID3D12CommandAllocator *allocator = allocators[submitted % kFramesInFlight].Get();
        check(allocator->Reset());
        check(list->Reset(allocator, nullptr));
        cull(light);
        draw();
        check(list->Close());
        queue->ExecuteCommandLists(1, CommandListCast(list.GetAddressOf()));
        check(queue->Signal(fence.Get(), ++submitted));

        const HRESULT presented = swap_chain->Present(1, 0);
        check(presented);
        // Nothing paces a window that is minimised.
        if (presented == DXGI_STATUS_OCCLUDED) usleep(100000);
    }

private:
    void create_swap_chain(HWND window) {
        ComPtr<IDXGIFactory6> factory;
        ComPtr<IDXGIAdapter1> adapter;
        check(CreateDXGIFactory2(0, IID_PPV_ARGS(&factory)));
        check(factory->EnumAdapterByGpuPreference(0, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, IID_PPV_ARGS(&adapter)));
        check(D3D12CreateDevice(adapter.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
        const D3D12_COMMAND_QUEUE_DESC direct = {};
        check(device->CreateCommandQueue(&direct, IID_PPV_ARGS(&queue)));

        DXGI_SWAP_CHAIN_DESC1 desc = {};
        desc.Format = kFormat;
        desc.SampleDesc.Count = 1;
        desc.BufferUsage = DXGI_USAGE_RENDER_TARGET_OUTPUT;
        desc.BufferCount = kFramesInFlight;
        desc.SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD;
        desc.Flags = kSwapChainFlags;
        ComPtr<IDXGISwapChain1> created;
        const HRESULT result = factory->CreateSwapChainForHwnd(queue.Get(), window, &desc, nullptr, nullptr, &created);
        // Test runners take 77 to mean "skipped": this driver cannot present to this X server.
        if (result == DXGI_ERROR_UNSUPPORTED) std::exit(77);
        check(result);
        check(created.As(&swap_chain));
        check(swap_chain->SetMaximumFrameLatency(kFramesInFlight));
        may_start_frame = swap_chain->GetFrameLatencyWaitableObject();

        const D3D12_DESCRIPTOR_HEAP_DESC heap = {D3D12_DESCRIPTOR_HEAP_TYPE_RTV, 1};
        check(device->CreateDescriptorHeap(&heap, IID_PPV_ARGS(&target_views)));
    }

    void create_pipelines(const std::string &folder) {
        CD3DX12_ROOT_PARAMETER parameters[3];
        parameters[0].InitAsConstants(sizeof(Light) / 4, 0);
        parameters[1].InitAsShaderResourceView(0);
        parameters[2].InitAsUnorderedAccessView(0);
        const CD3DX12_ROOT_SIGNATURE_DESC root(3, parameters, 0, nullptr,
                                               D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
        ComPtr<ID3DBlob> blob;
        check(D3D12SerializeRootSignature(&root, D3D_ROOT_SIGNATURE_VERSION_1_0, &blob, nullptr));
        check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                          IID_PPV_ARGS(&root_signature)));

        const auto compute = read_file(folder + "/culling_cull.spv");
        const D3D12_COMPUTE_PIPELINE_STATE_DESC culls = {root_signature.Get(), {compute.data(), compute.size()}};
        check(device->CreateComputePipelineState(&culls, IID_PPV_ARGS(&culling)));

        const auto vertex = read_file(folder + "/culling_vertex.spv"), pixel = read_file(folder + "/culling_pixel.spv");
        // Slang records no semantics, so these name locations. With DXC they are POSITION and COLOR.
        const auto each_tile = D3D12_INPUT_CLASSIFICATION_PER_INSTANCE_DATA;
        const D3D12_INPUT_ELEMENT_DESC elements[] = {
            {"LOCATION", 0, DXGI_FORMAT_R32G32B32_FLOAT, 0, offsetof(Tile, x), each_tile, 1},
            {"LOCATION", 1, DXGI_FORMAT_R8G8B8A8_UNORM, 0, offsetof(Tile, color), each_tile, 1},
        };
        D3D12_GRAPHICS_PIPELINE_STATE_DESC draws = {};
        draws.pRootSignature = root_signature.Get();
        draws.VS = {vertex.data(), vertex.size()};
        draws.PS = {pixel.data(), pixel.size()};
        draws.InputLayout = {elements, 2};
        draws.BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT);
        draws.RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT);
        draws.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
        draws.NumRenderTargets = 1;
        draws.RTVFormats[0] = kFormat;
        draws.SampleDesc.Count = 1;
        draws.SampleMask = UINT_MAX;
        check(device->CreateGraphicsPipelineState(&draws, IID_PPV_ARGS(&drawing)));

        const D3D12_INDIRECT_ARGUMENT_DESC argument = {D3D12_INDIRECT_ARGUMENT_TYPE_DRAW};
        const D3D12_COMMAND_SIGNATURE_DESC command = {sizeof(D3D12_DRAW_ARGUMENTS), 1, &argument};
        check(device->CreateCommandSignature(&command, nullptr, IID_PPV_ARGS(&command_signature)));
    }

    void create_buffers() {
        const CD3DX12_HEAP_PROPERTIES upload(D3D12_HEAP_TYPE_UPLOAD), video(D3D12_HEAP_TYPE_DEFAULT);
        const auto tiles_desc = CD3DX12_RESOURCE_DESC::Buffer(kTiles * sizeof(Tile));
        check(device->CreateCommittedResource(&upload, {}, &tiles_desc, D3D12_RESOURCE_STATE_GENERIC_READ, nullptr,
                                              IID_PPV_ARGS(&tiles)));
        void *mapped;
        check(tiles->Map(0, nullptr, &mapped));
        for (UINT index = 0; index < kTiles; index++) static_cast<Tile *>(mapped)[index] = tile_at(index);
        tiles->Unmap(0, nullptr);

        const auto commands_desc = CD3DX12_RESOURCE_DESC::Buffer(kFirstCommand + kTiles * sizeof(D3D12_DRAW_ARGUMENTS),
                                                                 D3D12_RESOURCE_FLAG_ALLOW_UNORDERED_ACCESS);
        check(device->CreateCommittedResource(&video, {}, &commands_desc, D3D12_RESOURCE_STATE_COMMON, nullptr,
                                              IID_PPV_ARGS(&commands)));
    }

    void transition(ID3D12Resource *resource, D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
        const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, before, after);
        list->ResourceBarrier(1, &barrier);
    }

    // A buffer starts each frame in COMMON, and its first write promotes it to COPY_DEST.
    void cull(const Light &light) {
        const D3D12_WRITEBUFFERIMMEDIATE_PARAMETER no_commands = {commands->GetGPUVirtualAddress(), 0};
        list->WriteBufferImmediate(1, &no_commands, nullptr);
        transition(commands.Get(), D3D12_RESOURCE_STATE_COPY_DEST, D3D12_RESOURCE_STATE_UNORDERED_ACCESS);
        list->SetPipelineState(culling.Get());
        list->SetComputeRootSignature(root_signature.Get());
        list->SetComputeRoot32BitConstants(0, sizeof light / 4, &light, 0);
        list->SetComputeRootShaderResourceView(1, tiles->GetGPUVirtualAddress());
        list->SetComputeRootUnorderedAccessView(2, commands->GetGPUVirtualAddress());
        list->Dispatch(kTiles / 64, 1, 1);
        transition(commands.Get(), D3D12_RESOURCE_STATE_UNORDERED_ACCESS, D3D12_RESOURCE_STATE_INDIRECT_ARGUMENT);
    }

    void draw() {
        ComPtr<ID3D12Resource> target;
        check(swap_chain->GetBuffer(swap_chain->GetCurrentBackBufferIndex(), IID_PPV_ARGS(&target)));
        const D3D12_CPU_DESCRIPTOR_HANDLE view = target_views->GetCPUDescriptorHandleForHeapStart();
        device->CreateRenderTargetView(target.Get(), nullptr, view);
        const CD3DX12_VIEWPORT viewport(target.Get());
        const CD3DX12_RECT scissor(0, 0, LONG(viewport.Width), LONG(viewport.Height));
        const D3D12_VERTEX_BUFFER_VIEW instances = {tiles->GetGPUVirtualAddress(), kTiles * sizeof(Tile), sizeof(Tile)};
        const float black[] = {0, 0, 0, 1};

        transition(target.Get(), D3D12_RESOURCE_STATE_PRESENT, D3D12_RESOURCE_STATE_RENDER_TARGET);
        list->ClearRenderTargetView(view, black, 0, nullptr);
        list->OMSetRenderTargets(1, &view, FALSE, nullptr);
        list->RSSetViewports(1, &viewport);
        list->RSSetScissorRects(1, &scissor);
        list->SetPipelineState(drawing.Get());
        list->SetGraphicsRootSignature(root_signature.Get());
        list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLESTRIP);
        list->IASetVertexBuffers(0, 1, &instances);
        list->ExecuteIndirect(command_signature.Get(), kTiles, commands.Get(), kFirstCommand, commands.Get(), 0);
        transition(target.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET, D3D12_RESOURCE_STATE_PRESENT);
    }

    ComPtr<ID3D12Device4> device;
    ComPtr<ID3D12CommandQueue> queue;
    ComPtr<IDXGISwapChain3> swap_chain;
    HANDLE may_start_frame;
    ComPtr<ID3D12DescriptorHeap> target_views;
    ComPtr<ID3D12RootSignature> root_signature;
    ComPtr<ID3D12PipelineState> culling, drawing;
    ComPtr<ID3D12CommandSignature> command_signature;
    ComPtr<ID3D12Resource> tiles, commands;
    ComPtr<ID3D12CommandAllocator> allocators[kFramesInFlight];
    ComPtr<ID3D12GraphicsCommandList2> list;
    ComPtr<ID3D12Fence> fence;
    UINT64 submitted = 0;
};

// Culls on the CPU, and compares the middle of each tile with what the X server has on screen.
UINT count_wrong_tiles(Display *display, Window window, const Light &light) {
    XWindowAttributes size;
    XGetWindowAttributes(display, window, &size);
    XImage *image = XGetImage(display, window, 0, 0, size.width, size.height, AllPlanes, ZPixmap);
    UINT wrong = 0;
    for (UINT index = 0; index < kTiles; index++) {
        const Tile tile = tile_at(index);
        const float x = tile.x + tile.size / 2, y = tile.y + tile.size / 2;
        const float beyond = std::hypot(x - light.x, y - light.y) - light.reach;
        // X has red in the high byte, and the tile has it in the low one.
        const UINT expected = beyond > 0 ? 0 : __builtin_bswap32(tile.color) >> 8;
        const UINT found = XGetPixel(image, int((1 + x) / 2 * size.width), int((1 - y) / 2 * size.height));
        // The GPU may round a tile on the light's very edge either way.
        wrong += std::abs(beyond) > 1e-4f && (found & 0xffffff) != expected;
    }
    XDestroyImage(image);
    return wrong;
}

// Handles the events so far, and says whether the window is still wanted.
bool pump_events(Display *display, Renderer &renderer) {
    while (XPending(display)) {
        XEvent event;
        XNextEvent(display, &event);
        if (event.type == ConfigureNotify) renderer.resize();
        if (event.type == ClientMessage) return false;
    }
    return true;
}

int run(Display *display, Window window, const std::string &folder, UINT frames) {
    Renderer renderer(DouzeWindowFromXlib(display, window), folder);
    for (UINT frame = 0; frames == 0 || frame < frames; frame++) {
        if (!pump_events(display, renderer)) return 0;
        renderer.draw_frame(light_in(frame));
    }
    // No fence says when a frame has reached the server, so look until it has.
    UINT wrong = kTiles;
    for (int tries = 0; wrong > 0 && tries < 2000; tries++, usleep(10000)) {
        wrong = count_wrong_tiles(display, window, light_in(frames - 1));
    }
    std::printf("after %u frames, %u of %u tiles are wrong\n", frames, wrong, kTiles);
    return wrong != 0;
}

}  // namespace

int main(int argc, char **argv) {
    if (argc < 2 || argc > 3) return std::fputs("usage: culling FOLDER_OF_THE_SPIRV_FILES [FRAMES]\n", stderr), 2;
    XInitThreads();
    Display *display = XOpenDisplay(nullptr);
    if (!display) return std::fputs("there is no X server; set DISPLAY\n", stderr), 1;
    const Window window = XCreateSimpleWindow(display, DefaultRootWindow(display), 0, 0, 512, 512, 0, 0, 0);
    Atom on_close = XInternAtom(display, "WM_DELETE_WINDOW", False);
    XSetWMProtocols(display, window, &on_close, 1);
    XStoreName(display, window, "douze: culling on the GPU");
    XSelectInput(display, window, StructureNotifyMask);
    XMapWindow(display, window);
    XSync(display, False);

    const int status = run(display, window, argv[1], argc == 3 ? std::atoi(argv[2]) : 0);
    XCloseDisplay(display);
    return status;
}
