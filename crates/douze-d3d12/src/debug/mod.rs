//! `ID3D12Debug` and `ID3D12DebugDevice`: the switches of the debug layer, and its live objects.

mod filters;
mod ids;
mod info_queue;
mod messages;

use std::sync::atomic::{AtomicBool, Ordering};

use douze::DebugStyle;

pub use self::info_queue::InfoQueue;
pub use self::messages::Messages;
use crate::com::{Body, Class, Interface, Object, Out};
use crate::convert::check_flags;
use crate::device::Device;
use crate::error::Result;
use crate::sys::*;

static IS_LAYER_ENABLED: AtomicBool = AtomicBool::new(false);
static IS_GPU_VALIDATION_ENABLED: AtomicBool = AtomicBool::new(false);

pub type Debug = Object<Switches>;
/// `ID3D12Debug2` extends nothing, so it needs a vtable and an object of its own.
pub type Debug2 = Object<Switches<2>>;

/// They apply to the devices that are created afterwards.
pub struct Switches<const VERSION: u32 = 0>;

impl Body for Switches {
    fn query(_: &Debug, iid: &GUID) -> Option<Interface> {
        (*iid == IID_ID3D12Debug2).then(|| Interface::of(Debug2::create(None, Switches)))
    }
}

impl Body for Switches<2> {
    fn query(_: &Debug2, iid: &GUID) -> Option<Interface> {
        Debug::IIDS.contains(iid).then(|| Interface::of(Debug::create(None, Switches)))
    }
}

impl Switches {
    pub fn open(out: Out<'_>) -> Result<HRESULT> {
        let debug = Debug::create(None, Self);
        // SAFETY: the reference that `create` gave is held until the release below.
        let result = out.share(unsafe { debug.as_ref() });
        // SAFETY: that same reference.
        unsafe { Debug::release(debug) };
        result
    }

    pub fn is_layer_enabled() -> bool {
        IS_LAYER_ENABLED.load(Ordering::Relaxed)
    }

    pub fn is_gpu_validation_enabled() -> bool {
        IS_GPU_VALIDATION_ENABLED.load(Ordering::Relaxed)
    }
}

impl<const VERSION: u32> Object<Switches<VERSION>> {
    pub fn enable_debug_layer(&self) {
        IS_LAYER_ENABLED.store(true, Ordering::Relaxed);
    }

    pub fn disable_debug_layer(&self) {
        IS_LAYER_ENABLED.store(false, Ordering::Relaxed);
    }

    pub fn set_enable_gpu_based_validation(&self, enable: bool) {
        IS_GPU_VALIDATION_ENABLED.store(enable, Ordering::Relaxed);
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
