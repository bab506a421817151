// CheckFeatureSupport.
#include "gpu.h"

GPU_TEST("Microsoft's CD3DX12FeatureSupport gets its answers") {
    CD3DX12FeatureSupport support;
    OK(support.Init(device.Get()));
    CHECK(support.MaxSupportedFeatureLevel() >= D3D_FEATURE_LEVEL_11_0);
    CHECK(D3D12CreateDevice(nullptr, support.MaxSupportedFeatureLevel(), IID_ID3D12Device, nullptr) == S_FALSE);
    CHECK(support.HighestShaderModel() >= (support.WaveOps() ? D3D_SHADER_MODEL_6_4 : D3D_SHADER_MODEL_6_0));
    CHECK((support.HighestShaderModel() < D3D_SHADER_MODEL_6_6 || support.ResourceBindingTier() == D3D12_RESOURCE_BINDING_TIER_3));
    CHECK(support.HighestRootSignatureVersion() == D3D_ROOT_SIGNATURE_VERSION_1_2);
    CHECK(support.ResourceBindingTier() >= D3D12_RESOURCE_BINDING_TIER_1);
    CHECK(support.ResourceHeapTier() >= D3D12_RESOURCE_HEAP_TIER_1);
    CHECK(support.WaveLaneCountMin() > 0);
    CHECK(support.EnhancedBarriersSupported());
    CHECK((!support.RaytracingTier() || support.ResourceBindingTier() == D3D12_RESOURCE_BINDING_TIER_3));
    CHECK(D3D12GetFormatPlaneCount(device.Get(), DXGI_FORMAT_D24_UNORM_S8_UINT) == 2);

    const auto pool = device->GetCustomHeapProperties(0, D3D12_HEAP_TYPE_DEFAULT).MemoryPoolPreference;
    CHECK(pool == (support.UMA() ? D3D12_MEMORY_POOL_L0 : D3D12_MEMORY_POOL_L1));
}

GPU_TEST("every question of the headers is answered at its own size only") {
    const auto ask = [&](UINT feature, UINT size) {
        UINT64 zeros[16] = {};
        CAPTURE(feature);
        CHECK(device->CheckFeatureSupport(D3D12_FEATURE(feature), zeros, size) == S_OK);
        CHECK(device->CheckFeatureSupport(D3D12_FEATURE(feature), zeros, size + 4) == E_INVALIDARG);
        expect_error("FeatureSupportDataSize");
    };
#define ASK(name) ask(D3D12_FEATURE_##name, sizeof(D3D12_FEATURE_DATA_##name))
    ASK(D3D12_OPTIONS), ASK(D3D12_OPTIONS1), ASK(D3D12_OPTIONS2), ASK(D3D12_OPTIONS3);
    ASK(D3D12_OPTIONS4), ASK(D3D12_OPTIONS5), ASK(D3D12_OPTIONS6), ASK(D3D12_OPTIONS7);
    ASK(D3D12_OPTIONS8), ASK(D3D12_OPTIONS9), ASK(D3D12_OPTIONS10), ASK(D3D12_OPTIONS11);
    ASK(D3D12_OPTIONS12), ASK(D3D12_OPTIONS13), ASK(D3D12_OPTIONS14), ASK(D3D12_OPTIONS15);
    ASK(D3D12_OPTIONS16), ASK(D3D12_OPTIONS17), ASK(D3D12_OPTIONS18), ASK(D3D12_OPTIONS19);
    ASK(D3D12_OPTIONS20), ASK(D3D12_OPTIONS21), ASK(D3D12_OPTIONS22), ASK(PREDICATION), ASK(HARDWARE_COPY);
    ASK(APPLICATION_SPECIFIC_DRIVER_STATE), ASK(BYTECODE_BYPASS_HASH_SUPPORTED), ASK(BARRIER_LAYOUT);
    ASK(ARCHITECTURE), ASK(ARCHITECTURE1), ASK(FORMAT_SUPPORT), ASK(FORMAT_INFO), ASK(SHADER_CACHE);
    ASK(GPU_VIRTUAL_ADDRESS_SUPPORT), ASK(COMMAND_QUEUE_PRIORITY), ASK(EXISTING_HEAPS);
    ASK(SERIALIZATION), ASK(CROSS_NODE), ASK(DISPLAYABLE), ASK(PROTECTED_RESOURCE_SESSION_SUPPORT);
    ASK(PROTECTED_RESOURCE_SESSION_TYPE_COUNT), ASK(PROTECTED_RESOURCE_SESSION_TYPES);

    D3D12_FEATURE_DATA_ARCHITECTURE second_node = {1};
    CHECK(device->CheckFeatureSupport(D3D12_FEATURE_ARCHITECTURE, &second_node, sizeof second_node) == E_INVALIDARG);
    expect_error("NodeIndex");
}

GPU_TEST("a format or a sample count is reported exactly if it can be created") {
    for (UINT format = 1; format <= DXGI_FORMAT_B4G4R4A4_UNORM; format++) {
        D3D12_FEATURE_DATA_FORMAT_SUPPORT support = {DXGI_FORMAT(format)};
        device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_SUPPORT, &support, sizeof support);
        CAPTURE(format);
        CHECK(SUCCEEDED(try_committed(texture_desc(support.Format, 64), nullptr)) ==
              bool(support.Support1 & D3D12_FORMAT_SUPPORT1_TEXTURE2D));
    }
    for (UINT samples = 1; samples <= 32; samples++) {
        const D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS question = {kRgba, samples};
        const auto desc = texture_desc(kRgba, 64, D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET, samples);
        CHECK(SUCCEEDED(try_committed(desc, nullptr)) ==
              (feature(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, question).NumQualityLevels > 0));
    }
    take_messages();
}

GPU_TEST("a newer header gets tight alignment and GPU upload heaps") {
    CHECK(feature<UINT>(D3D12_FEATURE(54)) == 1);
    const auto tight = buffer_desc(100, D3D12_RESOURCE_FLAGS(0x400));
    CHECK(device->GetResourceAllocationInfo(0, 1, &tight).SizeInBytes <= 256);

    struct Options16 { BOOL dynamic_depth_bias, gpu_upload; };
    SKIP_UNLESS(feature<Options16>(D3D12_FEATURE(45)).gpu_upload, "GPU upload heaps");
    const Resource buffer = committed(buffer_desc(4), kCommon, D3D12_HEAP_TYPE(5));
    *map(buffer) = 12;
    CHECK(read(buffer) == Words{12});
}

GPU_TEST("a loop over every format number meets no invalid argument, and R1_UNORM has no planes") {
    for (UINT format = 133; format <= 188; format++) {
        D3D12_FEATURE_DATA_FORMAT_SUPPORT support = {DXGI_FORMAT(format), D3D12_FORMAT_SUPPORT1_BUFFER};
        CHECK(device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_SUPPORT, &support, sizeof support) == E_FAIL);
        CHECK(support.Support1 == 0);
        const D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS question = {support.Format, 4, {}, 9};
        CHECK(feature(D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS, question).NumQualityLevels == 0);
    }
    D3D12_FEATURE_DATA_FORMAT_INFO info = {DXGI_FORMAT_R1_UNORM};
    CHECK(device->CheckFeatureSupport(D3D12_FEATURE_FORMAT_INFO, &info, sizeof info) == E_INVALIDARG);
}

GPU_TEST("questions about layouts and placement follow the rules of creation") {
    const auto allows = [&](D3D12_COMMAND_LIST_TYPE type) {
        return feature(D3D12_FEATURE_BARRIER_LAYOUT, D3D12_FEATURE_DATA_BARRIER_LAYOUT{type, D3D12_BARRIER_LAYOUT_RENDER_TARGET}).Supported;
    };
    CHECK((allows(kDirect) && !allows(D3D12_COMMAND_LIST_TYPE_COPY)));
    const auto takes_textures = [&](D3D12_HEAP_TYPE type) {
        const D3D12_FEATURE_DATA_PLACED_RESOURCE_SUPPORT_INFO question = {kRgba, D3D12_RESOURCE_DIMENSION_TEXTURE2D, {type}};
        return feature(D3D12_FEATURE_PLACED_RESOURCE_SUPPORT_INFO, question).Supported;
    };
    CHECK((takes_textures(D3D12_HEAP_TYPE_DEFAULT) && !takes_textures(D3D12_HEAP_TYPE_UPLOAD)));
}

GPU_TEST("the newest device sizes castable textures, and says whether a view could be made") {
    ComPtr<ID3D12Device15> newest;
    OK(device.As(&newest));
    const CD3DX12_RESOURCE_DESC1 desc(texture_desc(kRgba, 256));
    const DXGI_FORMAT same_size = DXGI_FORMAT_R32_UINT, other_size = DXGI_FORMAT_R8_UINT;
    const auto size = [&](const DXGI_FORMAT *formats) {
        return newest->GetResourceAllocationInfo3(0, 1, &desc, at(1u), &formats, nullptr).SizeInBytes;
    };
    CHECK(size(&same_size) / kTile >= 4);
    CHECK(size(&same_size) != UINT64_MAX);
    CHECK(size(&other_size) == UINT64_MAX);
    expect_error("GetResourceAllocationInfo3");

    const Resource texture = committed(texture_desc(kRgba, 4));
    const auto views = descriptors(D3D12_DESCRIPTOR_HEAP_TYPE_CBV_SRV_UAV, 1);
    OK(newest->TryCreateShaderResourceView(texture.Get(), nullptr, cpu(views)));
    CHECK(newest->TryCreateUnorderedAccessView(texture.Get(), nullptr, nullptr, cpu(views)) == E_INVALIDARG);
    expect_error("TryCreateUnorderedAccessView");
}
