// A renderer in C, such as SDL's, starts and presents through lpVtbl.
#define COBJMACROS
#include <stdio.h>
#include <stdlib.h>

#include <wsl/winadapter.h>

#include <directx/d3d12.h>
#include <dxgi1_6.h>

#define CHECK(condition) \
    if (!(condition)) { fprintf(stderr, "from_c.c:%d: %s\n", __LINE__, #condition); exit(1); }

int main(void) {
    IDXGIFactory6 *factory;
    IDXGIAdapter1 *adapter;
    ID3D12Device *device;
    ID3D12CommandQueue *queue;
    CHECK(CreateDXGIFactory1(&IID_IDXGIFactory6, (void **)&factory) == S_OK);
    CHECK(IDXGIFactory6_EnumAdapterByGpuPreference(factory, 0, DXGI_GPU_PREFERENCE_HIGH_PERFORMANCE, &IID_IDXGIAdapter1,
                                                   (void **)&adapter) == S_OK);
    CHECK(D3D12CreateDevice((IUnknown *)adapter, D3D_FEATURE_LEVEL_11_0, &IID_ID3D12Device, (void **)&device) == S_OK);
    CHECK(ID3D12Device_CreateCommandQueue(device, &(D3D12_COMMAND_QUEUE_DESC){0}, &IID_ID3D12CommandQueue, (void **)&queue) == S_OK);

    const DXGI_SWAP_CHAIN_DESC1 desc = {.Width = 2, .Height = 2, .Format = DXGI_FORMAT_B8G8R8A8_UNORM, .SampleDesc = {1, 0},
                                        .BufferCount = 3, .SwapEffect = DXGI_SWAP_EFFECT_FLIP_DISCARD};
    IDXGISwapChain1 *first;
    IDXGISwapChain3 *chain;
    CHECK(IDXGIFactory6_CreateSwapChainForHwnd(factory, (IUnknown *)queue, 0, &desc, NULL, NULL, &first) == S_OK);
    CHECK(IDXGISwapChain1_QueryInterface(first, &IID_IDXGISwapChain3, (void **)&chain) == S_OK);
    IDXGISwapChain1_Release(first);
    CHECK(IDXGISwapChain3_Present(chain, 1, 0) == S_OK);
    CHECK(IDXGISwapChain3_GetCurrentBackBufferIndex(chain) == 1);

    IDXGISwapChain3_Release(chain);
    ID3D12CommandQueue_Release(queue);
    CHECK(ID3D12Device_Release(device) == 0);
    IDXGIAdapter1_Release(adapter);
    CHECK(IDXGIFactory6_Release(factory) == 0);
    return 0;
}
