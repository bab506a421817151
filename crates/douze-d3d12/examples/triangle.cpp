// Draws a textured triangle with plain Direct3D 12, checks its pixels and saves it.
//
//   triangle FOLDER_OF_THE_DXIL_FILES OUTPUT.ppm
//
// Only the event differs from a Windows program.

#include <sys/eventfd.h>
#include <unistd.h>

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
#include <dxguids/dxguids.h>

using Microsoft::WRL::ComPtr;

namespace {

constexpr UINT kSize = 256;
constexpr DXGI_FORMAT kFormat = DXGI_FORMAT_R8G8B8A8_UNORM;
constexpr UINT kRed = 0xff0000ff, kGreen = 0xff00ff00, kBlue = 0xffff0000, kWhite = 0xffffffff;
constexpr UINT kBlack = 0xff000000;

// douze has already printed the reason.
void check(HRESULT result) {
    if (FAILED(result)) std::exit(1);
}

std::vector<char> read_file(const std::string &path) {
    std::ifstream file(path, std::ios::binary);
    if (!file) std::perror(path.c_str()), std::exit(1);
    return {std::istreambuf_iterator<char>(file), {}};
}

ComPtr<ID3D12Resource> create(ID3D12Device *device, D3D12_HEAP_TYPE type,
                              const D3D12_RESOURCE_DESC &desc, D3D12_RESOURCE_STATES state) {
    const CD3DX12_HEAP_PROPERTIES heap(type);
    ComPtr<ID3D12Resource> resource;
    check(device->CreateCommittedResource(&heap, D3D12_HEAP_FLAG_NONE, &desc, state, nullptr,
                                          IID_PPV_ARGS(&resource)));
    return resource;
}

ComPtr<ID3D12Resource> create_upload(ID3D12Device *device, UINT64 size) {
    return create(device, D3D12_HEAP_TYPE_UPLOAD, CD3DX12_RESOURCE_DESC::Buffer(size),
                  D3D12_RESOURCE_STATE_GENERIC_READ);
}

ComPtr<ID3D12DescriptorHeap> create_heap(ID3D12Device *device, D3D12_DESCRIPTOR_HEAP_TYPE type,
                                         D3D12_DESCRIPTOR_HEAP_FLAGS flags) {
    const D3D12_DESCRIPTOR_HEAP_DESC desc = {type, 1, flags, 0};
    ComPtr<ID3D12DescriptorHeap> heap;
    check(device->CreateDescriptorHeap(&desc, IID_PPV_ARGS(&heap)));
    return heap;
}

ComPtr<ID3D12RootSignature> create_root_signature(ID3D12Device *device) {
    const CD3DX12_DESCRIPTOR_RANGE1 picture(D3D12_DESCRIPTOR_RANGE_TYPE_SRV, 1, 0);
    CD3DX12_ROOT_PARAMETER1 parameters[2];
    parameters[0].InitAsConstants(4, 0);
    parameters[1].InitAsDescriptorTable(1, &picture, D3D12_SHADER_VISIBILITY_PIXEL);
    const CD3DX12_STATIC_SAMPLER_DESC nearest(0, D3D12_FILTER_MIN_MAG_MIP_POINT);
    const CD3DX12_VERSIONED_ROOT_SIGNATURE_DESC desc(
        2, parameters, 1, &nearest, D3D12_ROOT_SIGNATURE_FLAG_ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);

    ComPtr<ID3DBlob> blob;
    check(D3DX12SerializeVersionedRootSignature(&desc, D3D_ROOT_SIGNATURE_VERSION_1_1, &blob, nullptr));
    ComPtr<ID3D12RootSignature> signature;
    check(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(),
                                      IID_PPV_ARGS(&signature)));
    return signature;
}

ComPtr<ID3D12PipelineState> create_pipeline(ID3D12Device *device, ID3D12RootSignature *signature,
                                            const std::string &folder) {
    const auto vertex = read_file(folder + "/triangle_vertex.dxil");
    const auto pixel = read_file(folder + "/triangle_pixel.dxil");
    // Slang records no semantics, so these name locations. With DXC they are POSITION and TEXCOORD.
    const D3D12_INPUT_ELEMENT_DESC elements[] = {
        {"LOCATION", 0, DXGI_FORMAT_R32G32_FLOAT, 0, 0},
        {"LOCATION", 1, DXGI_FORMAT_R32G32_FLOAT, 0, D3D12_APPEND_ALIGNED_ELEMENT},
    };
    D3D12_GRAPHICS_PIPELINE_STATE_DESC desc = {};
    desc.pRootSignature = signature;
    desc.VS = {vertex.data(), vertex.size()};
    desc.PS = {pixel.data(), pixel.size()};
    desc.InputLayout = {elements, 2};
    desc.BlendState = CD3DX12_BLEND_DESC(D3D12_DEFAULT);
    desc.RasterizerState = CD3DX12_RASTERIZER_DESC(D3D12_DEFAULT);
    desc.PrimitiveTopologyType = D3D12_PRIMITIVE_TOPOLOGY_TYPE_TRIANGLE;
    desc.NumRenderTargets = 1;
    desc.RTVFormats[0] = kFormat;
    desc.SampleDesc.Count = 1;
    desc.SampleMask = UINT_MAX;
    ComPtr<ID3D12PipelineState> pipeline;
    check(device->CreateGraphicsPipelineState(&desc, IID_PPV_ARGS(&pipeline)));
    return pipeline;
}

void transition(ID3D12GraphicsCommandList *list, ID3D12Resource *resource,
                D3D12_RESOURCE_STATES before, D3D12_RESOURCE_STATES after) {
    const auto barrier = CD3DX12_RESOURCE_BARRIER::Transition(resource, before, after);
    list->ResourceBarrier(1, &barrier);
}

void execute_and_wait(ID3D12Device *device, ID3D12CommandList *list) {
    const D3D12_COMMAND_QUEUE_DESC desc = {};
    ComPtr<ID3D12CommandQueue> queue;
    ComPtr<ID3D12Fence> fence;
    check(device->CreateCommandQueue(&desc, IID_PPV_ARGS(&queue)));
    check(device->CreateFence(0, D3D12_FENCE_FLAG_NONE, IID_PPV_ARGS(&fence)));
    queue->ExecuteCommandLists(1, &list);
    check(queue->Signal(fence.Get(), 1));

    const int event = eventfd(0, EFD_CLOEXEC);
    check(fence->SetEventOnCompletion(1, reinterpret_cast<HANDLE>(intptr_t(event))));
    eventfd_t count;
    eventfd_read(event, &count);
    close(event);
}

std::vector<UINT> render(ID3D12Device *device, const std::string &folder) {
    const auto signature = create_root_signature(device);
    const auto pipeline = create_pipeline(device, signature.Get(), folder);
    ComPtr<ID3D12CommandAllocator> allocator;
    ComPtr<ID3D12GraphicsCommandList> list;
    check(device->CreateCommandAllocator(D3D12_COMMAND_LIST_TYPE_DIRECT, IID_PPV_ARGS(&allocator)));
    check(device->CreateCommandList(0, D3D12_COMMAND_LIST_TYPE_DIRECT, allocator.Get(),
                                    pipeline.Get(), IID_PPV_ARGS(&list)));

    // A 2x2 texture, and its view.
    const UINT texels[] = {kRed, kGreen, kBlue, kWhite};
    const D3D12_SUBRESOURCE_DATA data = {texels, 8, 16};
    const auto texture = create(device, D3D12_HEAP_TYPE_DEFAULT,
                                CD3DX12_RESOURCE_DESC::Tex2D(kFormat, 2, 2, 1, 1),
                                D3D12_RESOURCE_STATE_COPY_DEST);
    const auto staging = create_upload(device, GetRequiredIntermediateSize(texture.Get(), 0, 1));
    UpdateSubresources(list.Get(), texture.Get(), staging.Get(), 0, 0, 1, &data);
    transition(list.Get(), texture.Get(), D3D12_RESOURCE_STATE_COPY_DEST,
               D3D12_RESOURCE_STATE_PIXEL_SHADER_RESOURCE);
    const auto views = create_heap(device, D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV,
                                   D3D12_DESCRIPTOR_HEAP_FLAG_SHADER_VISIBLE);
    device->CreateShaderResourceView(texture.Get(), nullptr, views->GetCPUDescriptorHandleForHeapStart());

    // Three clockwise vertices: x, y, u, v.
    const float corners[3][4] = {{0, 1, 0.5f, 0}, {1, -1, 1, 1}, {-1, -1, 0, 1}};
    const auto vertices = create_upload(device, sizeof corners);
    void *mapped;
    check(vertices->Map(0, nullptr, &mapped));
    memcpy(mapped, corners, sizeof corners);
    vertices->Unmap(0, nullptr);
    const D3D12_VERTEX_BUFFER_VIEW vertex_view = {vertices->GetGPUVirtualAddress(), sizeof corners,
                                                  sizeof corners[0]};

    const auto target_desc = CD3DX12_RESOURCE_DESC::Tex2D(kFormat, kSize, kSize, 1, 1, 1, 0,
                                                          D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET);
    const auto target =
        create(device, D3D12_HEAP_TYPE_DEFAULT, target_desc, D3D12_RESOURCE_STATE_RENDER_TARGET);
    const auto targets = create_heap(device, D3D12_DESCRIPTOR_HEAP_TYPE_RTV, D3D12_DESCRIPTOR_HEAP_FLAG_NONE);
    const D3D12_CPU_DESCRIPTOR_HANDLE target_view = targets->GetCPUDescriptorHandleForHeapStart();
    device->CreateRenderTargetView(target.Get(), nullptr, target_view);

    const float black[] = {0, 0, 0, 1}, tint[] = {1, 1, 1, 1};
    const CD3DX12_VIEWPORT viewport(target.Get());
    const CD3DX12_RECT scissor(0, 0, kSize, kSize);
    list->ClearRenderTargetView(target_view, black, 0, nullptr);
    list->OMSetRenderTargets(1, &target_view, FALSE, nullptr);
    list->RSSetViewports(1, &viewport);
    list->RSSetScissorRects(1, &scissor);
    list->SetDescriptorHeaps(1, views.GetAddressOf());
    list->SetGraphicsRootSignature(signature.Get());
    list->SetGraphicsRoot32BitConstants(0, 4, tint, 0);
    list->SetGraphicsRootDescriptorTable(1, views->GetGPUDescriptorHandleForHeapStart());
    list->IASetPrimitiveTopology(D3D_PRIMITIVE_TOPOLOGY_TRIANGLELIST);
    list->IASetVertexBuffers(0, 1, &vertex_view);
    list->DrawInstanced(3, 1, 0, 0);

    // A row is a multiple of 256 bytes, so the copy has no padding.
    D3D12_PLACED_SUBRESOURCE_FOOTPRINT footprint;
    UINT64 size;
    device->GetCopyableFootprints(&target_desc, 0, 1, 0, &footprint, nullptr, nullptr, &size);
    const auto readback = create(device, D3D12_HEAP_TYPE_READBACK, CD3DX12_RESOURCE_DESC::Buffer(size),
                                 D3D12_RESOURCE_STATE_COPY_DEST);
    const CD3DX12_TEXTURE_COPY_LOCATION to(readback.Get(), footprint), from(target.Get(), 0);
    transition(list.Get(), target.Get(), D3D12_RESOURCE_STATE_RENDER_TARGET,
               D3D12_RESOURCE_STATE_COPY_SOURCE);
    list->CopyTextureRegion(&to, 0, 0, 0, &from, nullptr);
    check(list->Close());
    execute_and_wait(device, list.Get());

    check(readback->Map(0, nullptr, &mapped));
    return {static_cast<UINT *>(mapped), static_cast<UINT *>(mapped) + kSize * kSize};
}

// No pixel's centre lies on an edge, so each has exactly one right colour.
UINT expected_pixel(UINT x, UINT y) {
    const int from_middle = std::abs(int(2 * x + 1) - int(kSize));
    if (2 * from_middle > int(2 * y + 1)) return kBlack;
    const bool left = x < kSize / 2;
    return y < kSize / 2 ? (left ? kRed : kGreen) : (left ? kBlue : kWhite);
}

}  // namespace

int main(int argc, char **argv) {
    if (argc != 3) return std::fputs("usage: triangle FOLDER_OF_THE_SPIRV_FILES OUTPUT.ppm\n", stderr), 2;
    ComPtr<ID3D12Device> device;
    check(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&device)));
    const std::vector<UINT> pixels = render(device.Get(), argv[1]);

    std::ofstream file(argv[2], std::ios::binary);
    file << "P6 " << kSize << ' ' << kSize << " 255\n";
    UINT wrong = 0;
    for (UINT i = 0; i < pixels.size(); i++) {
        file.write(reinterpret_cast<const char *>(&pixels[i]), 3);
        wrong += pixels[i] != expected_pixel(i % kSize, i / kSize);
    }
    if (!file.flush()) return std::perror(argv[2]), 1;
    std::printf("%s: %u of %zu pixels are wrong\n", argv[2], wrong, pixels.size());
    return wrong != 0;
}
