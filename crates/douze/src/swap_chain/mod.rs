//! Swap chains. PRESENT is the same state as COMMON, so back buffers are ordinary textures, which
//! a present blits to the window.

mod latency;
mod monitor;
mod present;

use std::panic::Location;
use std::sync::Arc;

use ash::vk;
use douze_map::PresentRequest;
use douze_types::{
    ColorSpace, CommandListType, HeapFlags, HeapType, ResourceDesc, ResourceFlags, ResourceStates,
    SwapChainDesc, SwapChainError, Vsync,
};
use douze_vk::{Presenter, Window};
use parking_lot::Mutex;

use self::latency::Latency;
pub use self::monitor::{Monitor, monitors};
use self::present::{Output, Present};
use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::{CommandQueue, Device, Error, Resource, Result, UsageError, VulkanError};

/// Textures that a window shows in turn.
///
/// A back buffer that differs from its window in size is stretched, so a resized or minimised
/// window is never an error.
///
/// ```
/// # use douze::*;
/// fn show_black(swap_chain: &mut SwapChain, queue: &CommandQueue, list: &mut CommandList) -> Result<()> {
///     let buffer = swap_chain.current_back_buffer();
///     list.transition(buffer, ResourceStates::PRESENT, ResourceStates::RENDER_TARGET);
///     let view = queue.device().render_target_view(buffer, None)?;
///     list.clear_render_target_view(&view, [0.0; 4], &[]);
///     list.transition(buffer, ResourceStates::RENDER_TARGET, ResourceStates::PRESENT);
///     list.close()?;
///     queue.execute_command_lists(&[list])?;
///     swap_chain.present(queue, Vsync::On).map(drop)
/// }
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "IDXGISwapChain3")]
pub struct SwapChain {
    output: Arc<Mutex<Output>>,
    shared: Arc<DeviceShared>,
    desc: SwapChainDesc,
    buffers: Vec<Resource>,
    current: u32,
    color_space: ColorSpace,
    source_size: [u32; 2],
    latency: Latency,
}

/// What became of a frame.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Presented {
    /// It is on its way to the window.
    Queued,
    /// It was left out, because the window is minimised or hidden. Vsync does not pace such frames.
    #[doc(alias = "DXGI_STATUS_OCCLUDED")]
    Occluded,
}

impl Device {
    /// Creates back buffers for `window`, which it keeps open. They start as zeros, in PRESENT.
    #[doc(alias = "CreateSwapChainForHwnd")]
    #[track_caller]
    pub fn create_swap_chain(
        &self,
        window: impl Window,
        desc: &SwapChainDesc,
    ) -> Result<SwapChain> {
        desc.check()?;
        self.swap_chain_for(Some(Presenter::new(&self.shared().vk, Box::new(window))?), desc)
    }

    /// Creates a swap chain that shows nothing and waits for no display, so that a renderer runs
    /// unchanged on a server or in a test. A back buffer keeps what was presented from it.
    #[track_caller]
    pub fn create_headless_swap_chain(&self, desc: &SwapChainDesc) -> Result<SwapChain> {
        self.swap_chain_for(None, desc)
    }

    #[track_caller]
    fn swap_chain_for(
        &self,
        presenter: Option<Presenter>,
        desc: &SwapChainDesc,
    ) -> Result<SwapChain> {
        let mut chain = SwapChain {
            output: Arc::new(Mutex::new(Output { presenter, error: None })),
            shared: self.shared().clone(),
            desc: *desc,
            buffers: Vec::new(),
            current: 0,
            color_space: ColorSpace::Srgb,
            source_size: [0; 2],
            latency: Latency::new(self.create_fence(0)),
        };
        chain.resize_buffers(desc)?;
        Ok(chain)
    }
}

impl SwapChain {
    /// The description, with the size that the back buffers got.
    #[doc(alias = "GetDesc1")]
    pub fn get_desc(&self) -> SwapChainDesc {
        self.desc
    }

    /// Every back buffer. They can be rendered to, sampled and copied.
    pub fn buffers(&self) -> &[Resource] {
        &self.buffers
    }

    /// One back buffer.
    #[doc(alias = "GetBuffer")]
    pub fn get_buffer(&self, index: u32) -> Result<&Resource> {
        let missing = SwapChainError::NoSuchBuffer { index, count: self.desc.buffer_count };
        Ok(self.buffers.get(index as usize).ok_or(missing)?)
    }

    /// The index of the back buffer that the next present shows.
    #[doc(alias = "GetCurrentBackBufferIndex")]
    pub fn get_current_back_buffer_index(&self) -> u32 {
        self.current
    }

    /// The back buffer that the next present shows.
    pub fn current_back_buffer(&self) -> &Resource {
        &self.buffers[self.current as usize]
    }

    /// Replaces the back buffers, and makes the first one current. After an error nothing changes.
    ///
    /// The old ones may still be held or in use. A width or height of 0 takes the window's, and
    /// stays as it is while the window has none.
    #[doc(alias = "ResizeBuffers")]
    #[track_caller]
    pub fn resize_buffers(&mut self, desc: &SwapChainDesc) -> Result<()> {
        desc.check()?;
        let window = self.window_extent()?;
        let side = |asked, window: Option<u32>, before| {
            let choices = [Some(asked), window, Some(before), window.and(Some(1))];
            choices.into_iter().flatten().find(|&size| size != 0).ok_or(SwapChainError::UnknownSize)
        };
        let width = side(desc.width, window.map(|it| it.width), self.desc.width)?;
        let height = side(desc.height, window.map(|it| it.height), self.desc.height)?;
        let texture = ResourceDesc::texture_2d(desc.format, width, height)
            .with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
        let (heap, state) = (HeapType::Default.into(), ResourceStates::PRESENT.into());
        let mut buffers = Vec::new();
        for index in 0..desc.buffer_count {
            let buffer = self.shared.create_committed(&heap, HeapFlags::NONE, &texture, &state)?;
            buffer.set_name(&format!("back buffer {index}"));
            buffers.push(buffer);
        }
        (self.buffers, self.current) = (buffers, 0);
        self.desc = SwapChainDesc { width, height, ..*desc };
        self.source_size = [width, height];
        Ok(())
    }

    /// The size of the window, if it has one of its own. That of a closed window is empty.
    fn window_extent(&self) -> Result<Option<vk::Extent2D>> {
        match self.output.lock().presenter.as_ref().map_or(Ok(None), Presenter::window_extent) {
            Err(VulkanError::WindowLost) => Ok(Some(vk::Extent2D::default())),
            extent => Ok(extent?),
        }
    }

    /// Whether the window is closed or has no size, so that a frame would be left out.
    #[doc(alias = "DXGI_PRESENT_TEST")]
    pub fn is_occluded(&self) -> Result<bool> {
        Ok(self.window_extent()?.is_some_and(|size| size.width == 0 || size.height == 0))
    }

    /// The width and height of the part of each back buffer that is shown.
    #[doc(alias = "GetSourceSize")]
    pub fn get_source_size(&self) -> [u32; 2] {
        self.source_size
    }

    /// Stretches only the top left of each back buffer over the window, until the next resize. A
    /// renderer can so change its resolution from frame to frame.
    #[doc(alias = "SetSourceSize")]
    pub fn set_source_size(&mut self, width: u32, height: u32) -> Result<()> {
        let (size, buffers) = ([width, height], [self.desc.width, self.desc.height]);
        if !(1..=buffers[0]).contains(&width) || !(1..=buffers[1]).contains(&height) {
            return Err(SwapChainError::SourceSize { size, buffers }.into());
        }
        self.source_size = size;
        Ok(())
    }

    /// Whether the window can show `space`. Without a window there is only sRGB.
    #[doc(alias = "CheckColorSpaceSupport")]
    pub fn check_color_space_support(&self, space: ColorSpace) -> bool {
        let presenter = &self.output.lock().presenter;
        space == ColorSpace::Srgb || presenter.as_ref().is_some_and(|it| it.has_color_space(space))
    }

    /// Says what the values of later frames mean. A swap chain starts in sRGB.
    #[doc(alias = "SetColorSpace1")]
    pub fn set_color_space(&mut self, space: ColorSpace) -> Result<()> {
        if !self.check_color_space_support(space) {
            return Err(SwapChainError::ColorSpace { space }.into());
        }
        self.color_space = space;
        Ok(())
    }

    /// Shows the current back buffer, which must be in PRESENT, after the work so far of a DIRECT
    /// `queue`, and moves on to the next one.
    ///
    /// It blocks while the window has no room for another frame, but never for a fence that the
    /// queue waits on. If such a held-back present fails, the next call returns the error. A frame
    /// for a closed window gives an error too, but is counted and moves on like any other.
    #[doc(alias = "Present")]
    #[track_caller]
    pub fn present(&mut self, queue: &CommandQueue, vsync: Vsync) -> Result<Presented> {
        self.shared.check_owns(queue.device().shared().id(), "queue")?;
        let (found, needed) = (queue.list_type(), CommandListType::Direct);
        if found != needed {
            return Err(UsageError::WrongListType { found, needed }.into());
        }
        let buffer = self.current_back_buffer().clone();
        let ([width, height], color_space) = (self.source_size, self.color_space);
        let (format, extent) = (buffer.texture()?.plan.format, vk::Extent2D { width, height });
        let request = PresentRequest { format, color_space, extent, vsync };
        let acquired = self.output.lock().presenter.as_mut().map(|it| it.acquire(&request));
        let (has_image, closed) = match acquired.unwrap_or(Ok(true)) {
            Err(error @ VulkanError::WindowLost) => (false, Some(Error::from(error))),
            acquired => (acquired?, None),
        };
        if has_image {
            let (shared, output) = (self.shared.clone(), self.output.clone());
            let logged = Entry::presenting(&buffer, Location::caller());
            queue.enqueue_work(Present { shared, buffer, request, output, logged })?;
        }
        self.current = (self.current + 1) % self.desc.buffer_count;
        self.latency.end_frame(queue)?;
        let outcome = if has_image { Presented::Queued } else { Presented::Occluded };
        self.output.lock().error.take().or(closed).map_or(Ok(outcome), Err)
    }
}

impl std::fmt::Debug for SwapChain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("SwapChain").field(&self.desc).finish()
    }
}
