//! `ID3D12Fence`.

use douze::MultipleFenceWait;

use crate::com::{Body, Interface, Object, Out};
use crate::convert::{check_flags, try_map};
use crate::device::Device;
use crate::error::{Result, ensure};
use crate::event::Event;
use crate::sys::*;

pub type Fence = Object<State>;

pub struct State {
    pub douze: douze::Fence,
    pub flags: u32,
}

impl Body for State {}

fn setter(handle: *mut c_void) -> Result<impl FnOnce() + Send + 'static> {
    Event::keep(handle).map(|event| move || event.set())
}

impl Device {
    pub fn create_fence(&self, value: u64, flags: u32, out: Out<'_>) -> Result<HRESULT> {
        let known = D3D12_FENCE_FLAG_SHARED
            | D3D12_FENCE_FLAG_SHARED_CROSS_ADAPTER
            | D3D12_FENCE_FLAG_NON_MONITORED;
        check_flags("D3D12_FENCE_FLAGS", flags, known)?;
        let douze = match flags & D3D12_FENCE_FLAG_SHARED {
            0 => self.douze().create_fence(value),
            _ => self.douze().create_shared_fence(value)?,
        };
        out.create(self, State { douze, flags })
    }

    pub fn set_event_on_multiple_fence_completion(
        &self,
        fences: &[Interface],
        values: &[u64],
        flags: u32,
        event: *mut c_void,
    ) -> Result<()> {
        check_flags("D3D12_MULTIPLE_FENCE_WAIT_FLAGS", flags, D3D12_MULTIPLE_FENCE_WAIT_FLAG_ANY)?;
        ensure(!fences.is_empty(), "`NumFences` is 0; name at least one fence")?;
        let wait = if flags == 0 { MultipleFenceWait::All } else { MultipleFenceWait::Any };
        let fences = try_map(fences.iter().zip(values), |(fence, &value)| {
            Ok((&fence.required::<Fence>("ppFences[i]")?.body.douze, value))
        })?;
        let device = self.douze();
        if !event.is_null() {
            return Ok(device.set_event_on_multiple_fence_completion(
                &fences,
                wait,
                setter(event)?,
            )?);
        }
        let (sender, receiver) = std::sync::mpsc::channel::<()>();
        device.set_event_on_multiple_fence_completion(&fences, wait, move || drop(sender))?;
        _ = receiver.recv();
        Ok(())
    }
}

impl Fence {
    pub fn get_completed_value(&self) -> u64 {
        self.body.douze.get_completed_value()
    }

    /// The fences of a removed device have reached every value, so waiting for them succeeds.
    pub fn set_event_on_completion(&self, value: u64, event: *mut c_void) -> Result<()> {
        let fence = &self.body.douze;
        match if event.is_null() {
            fence.wait(value)
        } else {
            fence.set_event_on_completion(value, setter(event)?)
        } {
            Err(error) if !error.is_device_lost() => Err(error.into()),
            _ => Ok(()),
        }
    }

    pub fn signal(&self, value: u64) -> Result<()> {
        Ok(self.body.douze.signal(value)?)
    }

    pub fn get_creation_flags(&self) -> u32 {
        self.body.flags
    }
}
