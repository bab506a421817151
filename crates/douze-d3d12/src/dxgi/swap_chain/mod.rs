//! `IDXGISwapChain4`: creation, back buffers and resizing.

mod present;
mod window;

use douze::{ColorSpace, Format, SwapChainDesc};
use parking_lot::Mutex;

use super::factory::{DxgiFactory, Factory};
use super::window::NativeWindow;
use super::{DxgiOutput, as_dxgi, typed};
use crate::com::{Body, Found, Interface, Object, Out};
use crate::convert::{Convert, check_flags, check_node};
use crate::device::Device;
use crate::error::{Failure, Result, decline, ensure, refuse_if};
use crate::event::Event;
use crate::queue::{self, CommandQueue};
use crate::resource;
use crate::sys::*;

/// These are chosen for good when the swap chain is created.
const FIXED_FLAGS: u32 =
    DXGI_SWAP_CHAIN_FLAG_ALLOW_TEARING | DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT;

/// The other two only concern the full screen.
const KNOWN_FLAGS: u32 =
    FIXED_FLAGS | DXGI_SWAP_CHAIN_FLAG_ALLOW_MODE_SWITCH | DXGI_SWAP_CHAIN_FLAG_NONPREROTATED;

const KNOWN_USAGE: u32 = DXGI_USAGE_RENDER_TARGET_OUTPUT
    | DXGI_USAGE_SHADER_INPUT
    | DXGI_USAGE_BACK_BUFFER
    | DXGI_USAGE_DISCARD_ON_PRESENT;

pub type DxgiSwapChain = Object<State>;

pub struct State {
    chain: Mutex<Chain>,
    queue: Found<queue::State>,
    factory: Found<Factory>,
    window: HWND,
    fullscreen: DXGI_SWAP_CHAIN_FULLSCREEN_DESC,
    /// Present if the swap chain was created with the flag for it.
    waitable: Option<Event>,
}

/// What calls can change.
struct Chain {
    douze: douze::SwapChain,
    /// Each call of `GetBuffer` gives the same object.
    buffers: Vec<Found<resource::State>>,
    desc: DXGI_SWAP_CHAIN_DESC1,
    background: DXGI_RGBA,
}

impl Body for State {}

impl Chain {
    /// Follows douze's swap chain, which has new buffers.
    fn adopt_buffers(&mut self, device: &Device) -> Result<()> {
        let SwapChainDesc { width, height, format, buffer_count } = self.douze.get_desc();
        if self.buffers.is_empty() || self.desc.Format != format as u32 {
            self.reset_color_space()?;
        }
        let desc = &mut self.desc;
        (desc.Width, desc.Height) = (width, height);
        (desc.Format, desc.BufferCount) = (format as u32, buffer_count);
        let wrap = |buffer: &douze::Resource| Found::new(Some(device), buffer.clone());
        self.buffers = self.douze.buffers().iter().map(wrap).collect();
        Ok(())
    }

    fn holds_floats(&self) -> bool {
        self.douze.get_desc().format == Format::R16G16B16A16Float
    }

    /// DXGI takes floats for scRGB. A window without that shows them from 0 to 1, as sRGB.
    fn reset_color_space(&mut self) -> Result<()> {
        let is_wide =
            self.holds_floats() && self.douze.check_color_space_support(ColorSpace::ScRgb);
        Ok(self.douze.set_color_space(if is_wide {
            ColorSpace::ScRgb
        } else {
            ColorSpace::Srgb
        })?)
    }
}

impl Convert<SwapChainDesc> for DXGI_SWAP_CHAIN_DESC1 {
    fn convert(&self) -> Result<SwapChainDesc> {
        let flips = [DXGI_SWAP_EFFECT_FLIP_SEQUENTIAL, DXGI_SWAP_EFFECT_FLIP_DISCARD];
        let opaque = [DXGI_ALPHA_MODE_UNSPECIFIED, DXGI_ALPHA_MODE_IGNORE];
        ensure(
            flips.contains(&self.SwapEffect),
            "D3D12 has only the flip model; use FLIP_DISCARD",
        )?;
        ensure(opaque.contains(&self.AlphaMode), "a window is opaque; set `AlphaMode` to IGNORE")?;
        ensure(
            self.SampleDesc.Count == 1,
            "back buffers have one sample; set `SampleDesc.Count` to 1, and resolve into them",
        )?;
        refuse_if(self.Stereo != 0, "stereo swap chains")?;
        check_flags("a usage of D3D12's back buffers", self.BufferUsage, KNOWN_USAGE)?;
        check_flags("DXGI_SWAP_CHAIN_FLAGs that douze has", self.Flags, KNOWN_FLAGS)?;
        let desc = SwapChainDesc::new(self.Format.convert()?, self.Width, self.Height);
        Ok(desc.with_buffer_count(self.BufferCount))
    }
}

impl DxgiFactory {
    pub fn create_swap_chain(
        &self,
        queue: Interface,
        desc: &DXGI_SWAP_CHAIN_DESC,
        chain: &mut Interface,
    ) -> Result<HRESULT> {
        let DXGI_MODE_DESC { Width, Height, RefreshRate, Format, ScanlineOrdering, Scaling } =
            desc.BufferDesc;
        let DXGI_SWAP_CHAIN_DESC { SampleDesc, BufferUsage, BufferCount, .. } = *desc;
        let DXGI_SWAP_CHAIN_DESC { OutputWindow, Windowed, SwapEffect, Flags, .. } = *desc;
        let newer = DXGI_SWAP_CHAIN_DESC1 {
            Width,
            Height,
            Format,
            SampleDesc,
            BufferUsage,
            BufferCount,
            SwapEffect,
            Flags,
            ..Default::default()
        };
        let full =
            DXGI_SWAP_CHAIN_FULLSCREEN_DESC { RefreshRate, ScanlineOrdering, Scaling, Windowed };
        self.create_swap_chain_for_hwnd(queue, OutputWindow, &newer, Some(&full), None, chain)
    }

    /// One that asks for the full screen is made in its window, which DXGI reports as occluded.
    /// Engines ask for a translucent window first, and fall back to an opaque one.
    pub fn create_swap_chain_for_hwnd(
        &self,
        queue: Interface,
        window: HWND,
        desc: &DXGI_SWAP_CHAIN_DESC1,
        fullscreen: Option<&DXGI_SWAP_CHAIN_FULLSCREEN_DESC>,
        only_on: Option<&DxgiOutput>,
        chain: &mut Interface,
    ) -> Result<HRESULT> {
        let out = typed(chain);
        refuse_if(only_on.is_some(), "restricting a swap chain to one output")?;
        if desc.AlphaMode == DXGI_ALPHA_MODE_PREMULTIPLIED {
            return Ok(decline(DXGI_ERROR_INVALID_CALL, "a window is opaque"));
        }
        let (device, mut douze, queue) = as_dxgi(|| {
            let queue = queue.required::<CommandQueue>("pDevice, which is the command queue,")?;
            let is_direct = queue.get_desc().Type == D3D12_COMMAND_LIST_TYPE_DIRECT;
            ensure(is_direct, "only a DIRECT queue presents; pass one as `pDevice`")?;
            let (device, desc) = (queue.device(), desc.convert()?);
            let douze = match NativeWindow::find(window)? {
                Some(window) => device.douze().create_swap_chain(window, &desc)?,
                None => device.douze().create_headless_swap_chain(&desc)?,
            };
            Ok((device, douze, Found::of(queue)))
        })?;
        let is_waitable = desc.Flags & DXGI_SWAP_CHAIN_FLAG_FRAME_LATENCY_WAITABLE_OBJECT != 0;
        let waitable = is_waitable.then(Event::semaphore).transpose()?;
        if let Some(event) = waitable.clone() {
            douze.set_frame_latency_event(move || event.set())?;
        }
        let background = DXGI_RGBA { a: 1.0, ..Default::default() };
        let mut chain = Chain { douze, buffers: Vec::new(), desc: *desc, background };
        chain.adopt_buffers(device)?;
        let wants_full_screen = fullscreen.is_some_and(|desc| desc.Windowed == 0);
        let fullscreen = DXGI_SWAP_CHAIN_FULLSCREEN_DESC {
            Windowed: true.into(),
            ..fullscreen.copied().unwrap_or_default()
        };
        let (chain, factory) = (Mutex::new(chain), Found::of(self));
        out.create(device, State { chain, queue, factory, window, fullscreen, waitable })?;
        Ok(if wants_full_screen { DXGI_STATUS_OCCLUDED } else { S_OK })
    }
}

impl DxgiSwapChain {
    pub fn get_parent(&self, out: Out<'_>) -> Result<HRESULT> {
        out.share(&self.body.factory)
    }

    pub fn get_desc(&self, desc: &mut DXGI_SWAP_CHAIN_DESC) -> HRESULT {
        let newer = self.body.chain.lock().desc;
        let DXGI_SWAP_CHAIN_DESC1 { Width, Height, Format, .. } = newer;
        let DXGI_SWAP_CHAIN_FULLSCREEN_DESC { RefreshRate, ScanlineOrdering, Scaling, Windowed } =
            self.body.fullscreen;
        *desc = DXGI_SWAP_CHAIN_DESC {
            BufferDesc: DXGI_MODE_DESC {
                Width,
                Height,
                RefreshRate,
                Format,
                ScanlineOrdering,
                Scaling,
            },
            SampleDesc: newer.SampleDesc,
            BufferUsage: newer.BufferUsage,
            BufferCount: newer.BufferCount,
            OutputWindow: self.body.window,
            Windowed,
            SwapEffect: newer.SwapEffect,
            Flags: newer.Flags,
        };
        S_OK
    }

    pub fn get_desc1(&self, desc: &mut DXGI_SWAP_CHAIN_DESC1) -> HRESULT {
        *desc = self.body.chain.lock().desc;
        S_OK
    }

    pub fn get_buffer(&self, index: u32, out: Out<'_>) -> Result<HRESULT> {
        let chain = self.body.chain.lock();
        as_dxgi(|| chain.douze.get_buffer(index).map_err(Failure::from))?;
        out.share(&chain.buffers[index as usize])
    }

    pub fn get_current_back_buffer_index(&self) -> u32 {
        self.body.chain.lock().douze.get_current_back_buffer_index()
    }

    /// A count or a format of 0 stays as it is. The old buffers may still be held or in use.
    pub fn resize_buffers(
        &self,
        count: u32,
        width: u32,
        height: u32,
        format: u32,
        flags: u32,
    ) -> Result<()> {
        self.device().check_not_removed()?;
        let mut chain = self.body.chain.lock();
        let old = chain.desc;
        let new = DXGI_SWAP_CHAIN_DESC1 {
            Width: width,
            Height: height,
            Format: if format == 0 { old.Format } else { format },
            BufferCount: if count == 0 { old.BufferCount } else { count },
            Flags: flags,
            ..old
        };
        ensure(
            (old.Flags ^ flags) & FIXED_FLAGS == 0,
            "ALLOW_TEARING and FRAME_LATENCY_WAITABLE_OBJECT cannot change; pass the flags of creation",
        )?;
        as_dxgi(|| Ok(chain.douze.resize_buffers(&new.convert()?)?))?;
        chain.desc.Flags = flags;
        // A buffer's last release may run the program's code, so it comes after the lock's end.
        let old_buffers = Vec::from_iter(chain.buffers.iter().map(|buffer| Found::of(buffer)));
        let adopted = chain.adopt_buffers(self.device());
        drop((chain, old_buffers));
        adopted
    }

    pub fn resize_buffers1(
        &self,
        count: u32,
        width: u32,
        height: u32,
        format: u32,
        flags: u32,
        nodes: Option<&[u32]>,
        queues: Option<&[Interface]>,
    ) -> Result<()> {
        nodes.unwrap_or_default().iter().try_for_each(|&mask| as_dxgi(|| check_node(mask)))?;
        for queue in queues.unwrap_or_default() {
            let queue = as_dxgi(|| queue.required::<CommandQueue>("ppPresentQueue[i]"))?;
            refuse_if(!std::ptr::eq(queue, &*self.body.queue), "presenting on another queue")?;
        }
        self.resize_buffers(count, width, height, format, flags)
    }
}
