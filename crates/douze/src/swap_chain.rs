//! Swap chains. PRESENT is the same state as COMMON, so back buffers are ordinary textures, which
//! a present blits to the window.

use std::panic::Location;
use std::sync::Arc;

use ash::vk;
use douze_map::PresentRequest;
use douze_types::{
    CommandListType, HeapFlags, HeapType, ResourceDesc, ResourceFlags, ResourceStates,
    SwapChainDesc, SwapChainError, Vsync,
};
use douze_vk::{Presenter, QueueKind, Window};
use parking_lot::Mutex;

use crate::debug::Entry;
use crate::device::DeviceShared;
use crate::scheduler::{QueueCursor, Work};
use crate::{CommandQueue, Device, Error, Resource, Result, UsageError};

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
}

/// What a swap chain shares with its parked presents. It is locked after the scheduler.
struct Output {
    presenter: Presenter,
    /// What went wrong with a present after its call had queued it.
    error: Option<Error>,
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
        let shared = self.shared().clone();
        let presenter = Presenter::new(&shared.vk, Box::new(window))?;
        let output = Arc::new(Mutex::new(Output { presenter, error: None }));
        let mut chain = SwapChain { output, shared, desc: *desc, buffers: Vec::new(), current: 0 };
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
        let window = self.output.lock().presenter.window_extent()?;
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
        Ok(())
    }

    /// Shows the current back buffer, which must be in PRESENT, after the work so far of a DIRECT
    /// `queue`, and moves on to the next one.
    ///
    /// It blocks while the window has no room for another frame, but never for a fence that the
    /// queue waits on. If such a held-back present fails, the next call returns the error.
    #[doc(alias = "Present")]
    #[track_caller]
    pub fn present(&mut self, queue: &CommandQueue, vsync: Vsync) -> Result<Presented> {
        self.shared.check_owns(queue.device().shared().id(), "queue")?;
        let (found, needed) = (queue.list_type(), CommandListType::Direct);
        if found != needed {
            return Err(UsageError::WrongListType { found, needed }.into());
        }
        let buffer = self.current_back_buffer().clone();
        let extent = vk::Extent2D { width: self.desc.width, height: self.desc.height };
        let request = PresentRequest { format: buffer.texture()?.plan.format, extent, vsync };
        let has_image = self.output.lock().presenter.acquire(&request)?;
        if has_image {
            let (shared, output) = (self.shared.clone(), self.output.clone());
            let logged = Entry::presenting(&buffer, Location::caller());
            queue.enqueue_work(Present { shared, buffer, request, output, logged })?;
        }
        self.current = (self.current + 1) % self.desc.buffer_count;
        let outcome = if has_image { Presented::Queued } else { Presented::Occluded };
        self.output.lock().error.take().map_or(Ok(outcome), Err)
    }
}

impl std::fmt::Debug for SwapChain {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_tuple("SwapChain").field(&self.desc).finish()
    }
}

/// One present in a queue.
struct Present {
    shared: Arc<DeviceShared>,
    buffer: Resource,
    request: PresentRequest,
    output: Arc<Mutex<Output>>,
    logged: Entry,
}

impl Work for Present {
    /// Submits the blit, unless the debug layer finds it faulty.
    fn submit(&mut self, queue: &mut QueueCursor) -> Result<()> {
        let (shared, after) = (&self.shared, &mut queue.position);
        if let Some(debug) = &queue.debug {
            debug.submit([&self.logged].into_iter(), self.logged.site, || true)?;
        }
        // Any other failure loses only the frame: a closed window must not stop its queue.
        self.output.lock().attempt(|presenter| {
            let source = (self.buffer.texture()?.image.raw(), &self.request);
            let (pools, ready) = (shared.one_shots(QueueKind::Direct), shared.memory.initialize()?);
            // SAFETY: the request describes the back buffer, which this holds. Every device can
            // filter its format, and PRESENT is `GENERAL` once the image is initialised.
            *after = unsafe { presenter.blit(source, pools, *after | ready) }?;
            Ok(())
        });
        Ok(())
    }

    /// The step that may block and may drop the window, so the scheduler must not be locked.
    fn finish(self: Box<Self>) {
        self.output.lock().attempt(|presenter| Ok(presenter.present()?));
    }
}

impl Output {
    fn attempt(&mut self, step: impl FnOnce(&mut Presenter) -> Result<()>) {
        if let Err(error) = step(&mut self.presenter) {
            self.error.get_or_insert(error);
        }
    }
}
