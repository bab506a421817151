// The Agility SDK's ways to a device, and the probes that engines make at start-up.
#include "gpu.h"

GPU_TEST("a device factory makes independent devices with debug settings of its own") {
    ComPtr<ID3D12SDKConfiguration1> sdk;
    ComPtr<ID3D12DeviceFactory> factory;
    OK(D3D12GetInterface(CLSID_D3D12SDKConfiguration, IID_PPV_ARGS(&sdk)));
    OK(sdk->CreateDeviceFactory(614, ".\\D3D12\\", IID_PPV_ARGS(&factory)));
    const auto is_checked = [&] {
        ComPtr<ID3D12Device> other, singleton;
        OK(factory->CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&other)));
        OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&singleton)));
        CHECK((other.Get() != device.Get() && singleton.Get() == device.Get()));
        ComPtr<ID3D12DeviceConfiguration> configuration;
        OK(other.As(&configuration));
        CHECK(configuration->GetDesc().SDKVersion >= 619);
        return bool(configuration->GetDesc().Flags & D3D12_DEVICE_FLAG_DEBUG_LAYER_ENABLED);
    };
    CHECK(!is_checked());
    ComPtr<ID3D12Debug> debug;
    OK(factory->GetConfigurationInterface(CLSID_D3D12Debug, IID_PPV_ARGS(&debug)));
    debug->EnableDebugLayer();
    CHECK(is_checked());

    ComPtr<ID3D12DeviceConfiguration> configuration;
    OK(factory.As(&configuration));
    ComPtr<ID3DBlob> blob;
    OK(configuration->SerializeVersionedRootSignature(at(D3D12_VERSIONED_ROOT_SIGNATURE_DESC{D3D_ROOT_SIGNATURE_VERSION_1_2}), &blob, nullptr));
    ComPtr<ID3D12RootSignature> signature;
    OK(device->CreateRootSignature(0, blob->GetBufferPointer(), blob->GetBufferSize(), IID_PPV_ARGS(&signature)));
}

GPU_TEST("a signature for meshes follows the tier, with no message, since engines make one regardless") {
    const D3D12_INDIRECT_ARGUMENT_DESC mesh = {D3D12_INDIRECT_ARGUMENT_TYPE_DISPATCH_MESH};
    ComPtr<ID3D12CommandSignature> signature;
    const HRESULT made = device->CreateCommandSignature(at(D3D12_COMMAND_SIGNATURE_DESC{12, 1, &mesh}), nullptr, IID_PPV_ARGS(&signature));
    CHECK(SUCCEEDED(made) == (feature<D3D12_FEATURE_DATA_D3D12_OPTIONS7>(D3D12_FEATURE_D3D12_OPTIONS7).MeshShaderTier != 0));
    CHECK(take_messages() == "");
}
