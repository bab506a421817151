// DXCore: adapters, their properties and their budgets.

#include "gpu.h"

struct Adapters {
    using Property = DXCoreAdapterProperty;

    ComPtr<IDXCoreAdapterFactory> factory;
    ComPtr<IDXCoreAdapterList> list;
    ComPtr<IDXCoreAdapter> first;

    Adapters() {
        OK(DXCoreCreateAdapterFactory(IID_PPV_ARGS(&factory)));
        OK(factory->CreateAdapterList(1, &DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS, IID_PPV_ARGS(&list)));
        OK(list->GetAdapter(0, IID_PPV_ARGS(&first)));
    }

    ~Adapters() {
        CHECK(first.Reset() == 0);
        CHECK(list.Reset() == 0);
        CHECK(factory.Reset() == 0);
    }

    template <class T>
    static T property(const ComPtr<IDXCoreAdapter> &adapter, Property which) {
        size_t size = 0;
        T value;
        CHECK(adapter->IsPropertySupported(which));
        OK(adapter->GetPropertySize(which, &size));
        CHECK(size == sizeof value);
        OK(adapter->GetProperty(which, &value));
        return value;
    }

    DXCoreAdapterMemoryBudget local_budget() {
        DXCoreAdapterMemoryBudget budget;
        OK(first->QueryState(DXCoreAdapterState::AdapterMemoryBudget,
                             at(DXCoreAdapterMemoryBudgetNodeSegmentGroup{0, DXCoreSegmentGroup::Local}), &budget));
        return budget;
    }
};

TEST_CASE_FIXTURE(Adapters, "each adapter has its own device, and the first is the default") {
    std::vector<ComPtr<ID3D12Device>> devices(list->GetAdapterCount());
    for (UINT i = 0; i < devices.size(); i++) {
        ComPtr<IDXCoreAdapter> adapter, by_luid;
        OK(list->GetAdapter(i, IID_PPV_ARGS(&adapter)));
        OK(D3D12CreateDevice(adapter.Get(), D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&devices[i])));
        CHECK(devices[i]->GetAdapterLuid().LowPart == property<LUID>(adapter, Property::InstanceLuid).LowPart);
        OK(factory->GetAdapterByLuid(devices[i]->GetAdapterLuid(), IID_PPV_ARGS(&by_luid)));
        CHECK(by_luid.Get() == adapter.Get());
    }
    ComPtr<ID3D12Device> by_default;
    OK(D3D12CreateDevice(nullptr, D3D_FEATURE_LEVEL_11_0, IID_PPV_ARGS(&by_default)));
    CHECK(by_default.Get() == devices[0].Get());
}

TEST_CASE_FIXTURE(Adapters, "an adapter describes itself") {
    CHECK(first->IsValid());
    CHECK(first->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D12_CORE_COMPUTE));
    CHECK(!first->IsAttributeSupported(DXCORE_ADAPTER_ATTRIBUTE_D3D11_GRAPHICS));
    size_t size = 0;
    OK(first->GetPropertySize(Property::DriverDescription, &size));
    std::vector<char> name(size, '?');
    CHECK(first->GetProperty(Property::DriverDescription, size - 1, name.data()) == E_INVALIDARG);
    OK(first->GetProperty(Property::DriverDescription, size, name.data()));
    REQUIRE(strnlen(name.data(), size) == size - 1);
    if (strstr(name.data(), "llvmpipe")) {
        CHECK(!property<bool>(first, Property::IsHardware));
        CHECK(!property<bool>(first, Property::IsIntegrated));
        CHECK(property<DXCoreHardwareID>(first, Property::HardwareID).vendorID == 0x10005);
        CHECK(property<UINT64>(first, Property::DedicatedAdapterMemory) == 0);
    }
    CHECK(property<DXCoreHardwareIDParts>(first, Property::HardwareIDParts).vendorID != 0);
    CHECK(property<UINT64>(first, Property::SharedSystemMemory) > 0);
    CHECK(property<UINT64>(first, Property::DriverVersion) > 0);
    CHECK(!first->IsPropertySupported(Property::KmdModelVersion));
    CHECK(first->GetPropertySize(Property::KmdModelVersion, &size) == DXGI_ERROR_UNSUPPORTED);
    CHECK(first->GetPropertySize(Property(1000), &size) == DXGI_ERROR_INVALID_CALL);
}

TEST_CASE_FIXTURE(Adapters, "the budget is known without a device, and counts what one allocates") {
    CHECK(first->IsQueryStateSupported(DXCoreAdapterState::AdapterMemoryBudget));
    CHECK(local_budget().budget > 0);
    Gpu gpu;
    Resource buffer;
    const UINT64 size = 64 << 20;
    OK(gpu.try_committed(buffer_desc(size), &buffer));
    DXCoreAdapterMemoryBudget budget = local_budget();
    CHECK(budget.currentUsage >= size);
    const auto state = DXCoreAdapterState::AdapterMemoryBudget;
    const DXCoreAdapterMemoryBudgetNodeSegmentGroup second_node{1, DXCoreSegmentGroup::Local};
    CHECK(first->QueryState(state, &second_node, &budget) == E_INVALIDARG);
    CHECK(first->QueryState(state, &budget) == E_INVALIDARG);
    CHECK(!first->IsSetStateSupported(state));
    CHECK(first->SetState(state, &second_node, &size) == DXGI_ERROR_UNSUPPORTED);
}

TEST_CASE_FIXTURE(Adapters, "lists filter and sort, and all lead to the one factory") {
    ComPtr<IDXCoreAdapterFactory> again, of_list, of_adapter;
    OK(DXCoreCreateAdapterFactory(IID_PPV_ARGS(&again)));
    OK(list->GetFactory(IID_PPV_ARGS(&of_list)));
    OK(first->GetFactory(IID_PPV_ARGS(&of_adapter)));
    for (auto &other : {again, of_list, of_adapter}) CHECK(other.Get() == factory.Get());

    ComPtr<IDXCoreAdapterList> empty;
    ComPtr<IDXCoreAdapter> adapter;
    CHECK(factory->CreateAdapterList(0, nullptr, IID_PPV_ARGS(&empty)) == E_INVALIDARG);
    OK(factory->CreateAdapterList(1, &DXCORE_ADAPTER_ATTRIBUTE_D3D11_GRAPHICS, IID_PPV_ARGS(&empty)));
    CHECK(empty->GetAdapterCount() == 0);
    CHECK(empty->GetAdapter(0, IID_PPV_ARGS(&adapter)) == E_INVALIDARG);
    CHECK(factory->GetAdapterByLuid(LUID{0, 7}, IID_PPV_ARGS(&adapter)) == E_INVALIDARG);

    CHECK(!list->IsStale());
    CHECK(list->IsAdapterPreferenceSupported(DXCoreAdapterPreference::HighPerformance));
    CHECK(!list->IsAdapterPreferenceSupported(DXCoreAdapterPreference(3)));
    CHECK(list->Sort(0, nullptr) == E_INVALIDARG);
    OK(list->Sort(1, at(DXCoreAdapterPreference::Hardware)));
    OK(list->GetAdapter(0, IID_PPV_ARGS(&adapter)));
    CHECK(property<bool>(adapter, Property::IsHardware) == property<bool>(first, Property::IsHardware));

    const auto stale = DXCoreNotificationType::AdapterListStale;
    UINT cookie = 0;
    CHECK(!factory->IsNotificationTypeSupported(stale));
    CHECK(factory->RegisterEventNotification(list.Get(), stale, [](auto, auto, auto) {}, nullptr, &cookie) ==
          DXGI_ERROR_UNSUPPORTED);
    CHECK(factory->UnregisterEventNotification(cookie) == E_INVALIDARG);
}
