//! `ID3D12Debug` and `ID3D12DebugDevice`: the switches of the debug layer, and its live objects.

mod filters;
mod ids;
mod info_queue;
mod messages;

use std::sync::{Arc, LazyLock};

use douze::DebugStyle;
use parking_lot::Mutex;

pub use self::info_queue::InfoQueue;
pub use self::messages::Messages;
use crate::com::{Body, Class, Found, Interface, Object, Out};
use crate::convert::check_flags;
use crate::device::Device;
use crate::error::Result;
use crate::sys::*;

/// How the devices that are created later are checked. The process has one, and so has each device
/// factory.
pub type Settings = Arc<Mutex<Checks>>;

pub static GLOBAL_SETTINGS: LazyLock<Settings> = LazyLock::new(Settings::default);

#[derive(Clone, Copy, Default)]
pub struct Checks {
    pub debug_layer: bool,
    pub gpu_validation: bool,
}

pub type Debug = Object<Switches>;
/// `ID3D12Debug2` extends nothing, so it needs a vtable and an object of its own.
pub type Debug2 = Object<Switches<2>>;

pub struct Switches<const VERSION: u32 = 0>(Settings);

impl Body for Switches {
    fn query(debug: &Debug, iid: &GUID) -> Option<Interface> {
        (*iid == IID_ID3D12Debug2).then(|| Interface::of(Debug2::create(None, debug.again())))
    }
}

impl Body for Switches<2> {
    fn query(debug: &Debug2, iid: &GUID) -> Option<Interface> {
        Debug::IIDS.contains(iid).then(|| Interface::of(Debug::create(None, debug.again())))
    }
}

impl Switches {
    pub fn open(settings: &Settings, out: Out<'_>) -> Result<HRESULT> {
        out.share(&Found::<Self>::new(None, Self(settings.clone())))
    }
}

impl<const VERSION: u32> Object<Switches<VERSION>> {
    /// The same switches, for another interface.
    fn again<const OTHER: u32>(&self) -> Switches<OTHER> {
        Switches(self.body.0.clone())
    }

    pub fn enable_debug_layer(&self) {
        self.body.0.lock().debug_layer = true;
    }

    pub fn disable_debug_layer(&self) {
        self.body.0.lock().debug_layer = false;
    }

    pub fn set_enable_gpu_based_validation(&self, enable: bool) {
        self.body.0.lock().gpu_validation = enable;
    }

    // The rest trade checks for speed, or switch on what the layer always does.

    pub fn set_gpu_based_validation_flags(&self, flags: u32) -> Result<()> {
        let known = D3D12_GPU_BASED_VALIDATION_FLAGS_DISABLE_STATE_TRACKING;
        check_flags("D3D12_GPU_BASED_VALIDATION_FLAGS", flags, known)
    }

    pub fn set_enable_synchronized_command_queue_validation(&self, _enable: bool) {}

    /// A resource without a name always goes by its pointer, size and format.
    pub fn set_enable_auto_name(&self, _enable: bool) {}

    /// The layer always checks legacy barriers by the legacy rules.
    pub fn set_force_legacy_barrier_validation(&self, _enable: bool) {}
}

pub type DebugDevice = Object<LiveObjects<0>>;
/// `ID3D12DebugDevice1` extends nothing either.
pub type DebugDevice1 = Object<LiveObjects<1>>;

/// A further interface of the device, which answers for it.
pub struct LiveObjects<const VERSION: u32>;

impl<const VERSION: u32> Body for LiveObjects<VERSION> {
    fn query(object: &Object<Self>, iid: &GUID) -> Option<Interface> {
        object.device().query(iid)
    }
}

impl<const VERSION: u32> Object<LiveObjects<VERSION>>
where
    Self: Class,
{
    pub fn tear_off(device: &Device, iid: &GUID) -> Option<Interface> {
        Self::implements(iid).then(|| Interface::of(Self::create(Some(device), LiveObjects)))
    }

    pub fn get_feature_mask(&self) -> u32 {
        D3D12_DEBUG_FEATURE_NONE
    }

    pub fn report_live_device_objects(&self, flags: u32) -> Result<()> {
        check_flags(
            "D3D12_RLDO_FLAGS",
            flags,
            D3D12_RLDO_SUMMARY | D3D12_RLDO_DETAIL | D3D12_RLDO_IGNORE_INTERNAL,
        )?;
        let (device, detail) = (self.device(), flags & D3D12_RLDO_DETAIL != 0);
        let live = device.douze().report_live_objects()?;
        let (others, bytes) = (device.child_count() - 1, live.total_bytes());
        let summary =
            format!("{others} other objects hold the device, with {bytes} bytes of memory");
        let details = live.objects.iter().filter(|_| detail).map(|object| {
            let id = match object.kind {
                "heap" => D3D12_MESSAGE_ID_LIVE_HEAP,
                "command queue" => D3D12_MESSAGE_ID_LIVE_COMMANDQUEUE,
                "fence" => D3D12_MESSAGE_ID_LIVE_MONITOREDFENCE,
                _ => D3D12_MESSAGE_ID_LIVE_RESOURCE,
            };
            (
                id,
                format!(
                    "live {}: {}, {} bytes",
                    object.kind,
                    object.label(DebugStyle::D3d12),
                    object.bytes
                ),
            )
        });
        for (id, text) in
            [(D3D12_MESSAGE_ID_LIVE_OBJECT_SUMMARY, summary)].into_iter().chain(details)
        {
            let traits =
                [D3D12_MESSAGE_CATEGORY_STATE_CREATION, D3D12_MESSAGE_SEVERITY_WARNING, id];
            device.messages().inspect(|messages| messages.add(traits, &text));
        }
        Ok(())
    }
}
