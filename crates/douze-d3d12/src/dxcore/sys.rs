//! The constants and vtables of `dxcore_interface.h`. It declares C++ classes only, which
//! `scripts/generate-bindings` cannot read; `tests/adapters.cpp` calls every slot.

#![allow(non_snake_case, non_upper_case_globals)]

use super::{CoreAdapter, CoreFactory, CoreList};
use crate::com::*;
use crate::sys::*;
use crate::vtables::vtable;

const fn guid(Data1: u32, Data2: u16, Data3: u16, rest: u64) -> GUID {
    GUID { Data1, Data2, Data3, Data4: rest.to_be_bytes() }
}

const IID_IDXCoreAdapterFactory: GUID = guid(0x78ee_5945, 0xc36e, 0x4b13, 0xa669_005d_d11c_0f06);
const IID_IDXCoreAdapterList: GUID = guid(0x526c_7776, 0x40e9, 0x459b, 0xb711_f32a_d76d_fc28);
const IID_IDXCoreAdapter: GUID = guid(0xf0db_4c7f, 0xfe5a, 0x42a2, 0xbd62_f2a6_cf6f_c83e);

/// What every adapter has: `DXCORE_ADAPTER_ATTRIBUTE_D3D12_GRAPHICS` and `_D3D12_CORE_COMPUTE`.
pub const ATTRIBUTES: [GUID; 2] = [
    guid(0x0c9e_ce4d, 0x2f6e, 0x4f01, 0x8c96_e89e_331b_47b1),
    guid(0x248e_2800, 0xa793, 0x4724, 0xabaa_23a6_de1b_e090),
];

// `DXCoreAdapterProperty`, and the number of its values.
pub const INSTANCE_LUID: u32 = 0;
pub const DRIVER_VERSION: u32 = 1;
pub const DRIVER_DESCRIPTION: u32 = 2;
pub const HARDWARE_ID: u32 = 3;
pub const DEDICATED_ADAPTER_MEMORY: u32 = 7;
pub const DEDICATED_SYSTEM_MEMORY: u32 = 8;
pub const SHARED_SYSTEM_MEMORY: u32 = 9;
pub const ACG_COMPATIBLE: u32 = 10;
pub const IS_HARDWARE: u32 = 11;
pub const IS_INTEGRATED: u32 = 12;
pub const IS_DETACHABLE: u32 = 13;
pub const HARDWARE_ID_PARTS: u32 = 14;
pub const PROPERTIES: u32 = 15;

// `DXCoreAdapterState`, and the number of its values.
pub const IS_DRIVER_UPDATE_IN_PROGRESS: u32 = 0;
pub const ADAPTER_MEMORY_BUDGET: u32 = 1;
pub const STATES: u32 = 2;

// `DXCoreAdapterPreference`, and the number of its values.
pub const PREFER_HARDWARE: u32 = 0;
pub const PREFER_MINIMUM_POWER: u32 = 1;
pub const PREFER_HIGH_PERFORMANCE: u32 = 2;
const PREFERENCES: u32 = 3;

/// The number of values of `DXCoreNotificationType`.
pub const NOTIFICATION_TYPES: u32 = 4;

type Iid = *const GUID;
type Pointer = *mut *mut c_void;

vtable! {
    CoreFactory as "IDXCoreAdapterFactory", [IID_IDXCoreAdapterFactory], this;
    CreateAdapterList(count: u32, attributes: *const GUID, riid: Iid, list: Pointer) -> HRESULT {
        let out = Out::new(riid, list);
        this.create_adapter_list(required_slice("filterAttributes", attributes, count as _)?, out)
    }
    GetAdapterByLuid(luid: *const LUID, riid: Iid, adapter: Pointer) -> HRESULT {
        let out = Out::new(riid, adapter);
        this.get_adapter_by_luid(required("adapterLUID", luid)?, out)
    }
    IsNotificationTypeSupported(kind: u32) -> bool { false }
    RegisterEventNotification(object: Interface, kind: u32) -> HRESULT {
        this.register_event_notification(kind)
    }
    UnregisterEventNotification(cookie: u32) -> HRESULT {
        this.unregister_event_notification(cookie)
    }
}

vtable! {
    CoreList as "IDXCoreAdapterList", [IID_IDXCoreAdapterList], this;
    GetAdapter(index: u32, riid: Iid, adapter: Pointer) -> HRESULT {
        this.get_adapter(index, Out::new(riid, adapter))
    }
    GetAdapterCount() -> u32 { this.get_adapter_count() }
    IsStale() -> bool { false }
    GetFactory(riid: Iid, factory: Pointer) -> HRESULT {
        Out::new(riid, factory).share(&this.body.factory)
    }
    Sort(count: u32, preferences: *const u32) -> HRESULT {
        this.sort(required_slice("preferences", preferences, count as _)?)
    }
    IsAdapterPreferenceSupported(preference: u32) -> bool { preference < PREFERENCES }
}

vtable! {
    CoreAdapter as "IDXCoreAdapter", [IID_IDXCoreAdapter], this;
    IsValid() -> bool { true }
    IsAttributeSupported(attribute: *const GUID) -> bool {
        ATTRIBUTES.contains(required("attributeGUID", attribute)?)
    }
    IsPropertySupported(property: u32) -> bool { this.property(property).is_ok() }
    GetProperty(property: u32, size: usize, data: *mut u8) -> HRESULT {
        this.get_property(property, required_slice_mut("propertyData", data, size)?)
    }
    GetPropertySize(property: u32, size: *mut usize) -> HRESULT {
        this.get_property_size(property, required_mut("bufferSize", size)?)
    }
    IsQueryStateSupported(state: u32) -> bool { state < STATES }
    QueryState(
        state: u32, input_size: usize, input: *const u8, output_size: usize, output: *mut u8
    ) -> HRESULT {
        let input = required_slice("inputStateDetails", input, input_size)?;
        this.query_state(state, input, required_slice_mut("outputBuffer", output, output_size)?)
    }
    IsSetStateSupported(state: u32) -> bool { false }
    SetState(state: u32) -> HRESULT { this.set_state(state) }
    GetFactory(riid: Iid, factory: Pointer) -> HRESULT {
        Out::new(riid, factory).share(&this.body.factory)
    }
}
