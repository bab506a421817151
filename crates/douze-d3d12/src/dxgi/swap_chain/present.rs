//! Presenting, and what decides when a frame is shown and how it looks.

use douze::{ColorSpace, Presented, Vsync, VulkanError};

use super::DxgiSwapChain;
use crate::com::{at_most, present};
use crate::convert::{Convert, check_enum, check_flags};
use crate::dxgi::as_dxgi;
use crate::error::{AbiError, Result, ensure};
use crate::event::Event;
use crate::sys::*;

/// `RESTART` and `DO_NOT_WAIT` change only the timing, and are passed over.
const KNOWN_FLAGS: u32 = DXGI_PRESENT_TEST
    | DXGI_PRESENT_ALLOW_TEARING
    | DXGI_PRESENT_RESTART
    | DXGI_PRESENT_DO_NOT_WAIT;

fn vsync(interval: u32, flags: u32, swap_chain_flags: u32) -> Result<Vsync> {
    at_most("SyncInterval", interval as usize, 4)?;
    check_flags("DXGI_PRESENT flags that douze has", flags, KNOWN_FLAGS)?;
    if flags & DXGI_PRESENT_ALLOW_TEARING == 0 {
        return Ok(if interval == 0 { Vsync::Off } else { Vsync::On });
    }
    ensure(
        interval == 0 && swap_chain_flags & DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING != 0,
        "tearing needs a `SyncInterval` of 0, and a swap chain that was created with ALLOW_TEARING",
    )?;
    Ok(Vsync::Tearing)
}

impl DxgiSwapChain {
    /// A window that is closed is occluded, like one that is minimised.
    pub fn present(&self, interval: u32, flags: u32) -> Result<HRESULT> {
        self.device().check_not_removed()?;
        let mut chain = self.body.chain.lock();
        let vsync = as_dxgi(|| vsync(interval, flags, chain.desc.Flags))?;
        let is_occluded = match flags & DXGI_PRESENT_TEST {
            0 => match chain.douze.present(&self.body.queue.body.douze, vsync) {
                Err(douze::Error::Vulkan(VulkanError::WindowLost)) => true,
                presented => presented? == Presented::Occluded,
            },
            _ => chain.douze.is_occluded()?,
        };
        Ok(if is_occluded { DXGI_STATUS_OCCLUDED } else { S_OK })
    }

    /// Dirty and scrolled rectangles are hints. All of the buffer is shown.
    pub fn present1(
        &self,
        interval: u32,
        flags: u32,
        _changes: Option<&DXGI_PRESENT_PARAMETERS>,
    ) -> Result<HRESULT> {
        self.present(interval, flags)
    }

    pub fn get_last_present_count(&self, count: &mut u32) -> HRESULT {
        *count = self.body.chain.lock().douze.get_last_present_count() as u32;
        S_OK
    }

    /// Nothing says when a frame reached the screen. Programs expect this code now and then.
    pub fn get_frame_statistics(&self, statistics: &mut DXGI_FRAME_STATISTICS) -> HRESULT {
        *statistics = Default::default();
        DXGI_ERROR_FRAME_STATISTICS_DISJOINT
    }

    fn waitable(&self) -> Result<&Event> {
        let reason = "only a swap chain with FRAME_LATENCY_WAITABLE_OBJECT has a frame latency; \
                      create it with that flag";
        as_dxgi(|| self.body.waitable.as_ref().ok_or(AbiError::Invalid { reason }.into()))
    }

    /// Null says that there is none, and engines ask in order to find out.
    pub fn get_frame_latency_waitable_object(&self) -> Result<*mut c_void> {
        self.body.waitable.as_ref().map_or(Ok(std::ptr::null_mut()), Event::give)
    }

    pub fn set_maximum_frame_latency(&self, frames: u32) -> Result<()> {
        self.waitable()?;
        as_dxgi(|| Ok(self.body.chain.lock().douze.set_maximum_frame_latency(frames)?))
    }

    pub fn get_maximum_frame_latency(&self, frames: &mut u32) -> Result<()> {
        self.waitable()?;
        *frames = self.body.chain.lock().douze.get_maximum_frame_latency();
        Ok(())
    }

    pub fn set_source_size(&self, width: u32, height: u32) -> Result<()> {
        Ok(self.body.chain.lock().douze.set_source_size(width, height)?)
    }

    pub fn get_source_size(&self, width: &mut u32, height: &mut u32) -> HRESULT {
        [*width, *height] = self.body.chain.lock().douze.get_source_size();
        S_OK
    }

    pub fn check_color_space_support(&self, space: u32, support: &mut u32) -> HRESULT {
        let chain = self.body.chain.lock();
        let is_shown = |space| chain.douze.check_color_space_support(space);
        *support = match ColorSpace::from_raw(space).is_some_and(is_shown) {
            true => DXGI_SWAP_CHAIN_COLOR_SPACE_SUPPORT_FLAG_PRESENT,
            false => 0,
        };
        S_OK
    }

    pub fn set_color_space1(&self, space: u32) -> Result<()> {
        let mut chain = self.body.chain.lock();
        match space.convert()? {
            ColorSpace::ScRgb if chain.holds_floats() => chain.reset_color_space(),
            space => Ok(chain.douze.set_color_space(space)?),
        }
    }

    /// Windows does not promise to pass this on to the monitor, and douze never does.
    pub fn set_hdr_meta_data(&self, kind: u32, _size: u32, data: Option<&[u8]>) -> Result<()> {
        check_enum("DXGI_HDR_METADATA_TYPE", kind, DXGI_HDR_METADATA_TYPE_HDR10PLUS)?;
        match kind {
            DXGI_HDR_METADATA_TYPE_NONE => Ok(()),
            _ => present("pMetaData", data).map(drop),
        }
    }
}
