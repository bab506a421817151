//! Shows images in a window.
//!
//! A frame takes three steps: [acquire](Presenter::acquire), [blit](Presenter::blit) and
//! [present](Presenter::present). Only the blit has a place in a queue's order; the other two may
//! block until a vertical blank, so they are calls of their own. Each step also takes any earlier
//! one that is still owed.

mod surface;
mod swapchain;

use std::sync::Arc;

use ash::vk;
use douze_map::{PresentRequest, window_extent};
use douze_types::ColorSpace;
use parking_lot::Mutex;

pub use surface::Window;

use self::surface::Surface;
use self::swapchain::Swapchain;
use crate::{CommandPool, Device, OneShots, QueueKind, Result, SyncPoint};

/// A window's surface, and a swapchain that is rebuilt whenever the window changes.
pub struct Presenter {
    /// Dropped before the surface.
    swapchain: Option<Swapchain>,
    surface: Surface,
    image: HeldImage,
}

/// The swapchain image that douze has acquired and not yet presented.
#[derive(Clone, Copy)]
enum HeldImage {
    None,
    Acquired(u32, PresentRequest),
    Blitted(u32),
}

impl Presenter {
    /// Takes `window`, and keeps it open.
    pub fn new(device: &Arc<Device>, window: Box<dyn Window>) -> Result<Self> {
        Ok(Self { swapchain: None, surface: Surface::new(device, window)?, image: HeldImage::None })
    }

    /// The window's size, unless it takes that from its swapchain.
    pub fn window_extent(&self) -> Result<Option<vk::Extent2D>> {
        Ok(window_extent(&self.surface.window()?))
    }

    /// Whether the window can show `space`.
    pub fn has_color_space(&self, space: ColorSpace) -> bool {
        self.surface.support.has_color_space(space)
    }

    /// Blocks until there is an image for `request`. There is none while the window is minimised
    /// or hidden.
    pub fn acquire(&mut self, request: &PresentRequest) -> Result<bool> {
        self.present()?;
        // The window can change between the plan and the acquisition, so it is tried twice.
        for _ in 0..2 {
            let plan = self.surface.plan(request)?;
            if self.swapchain.as_ref().is_some_and(|it| it.plan != plan || it.is_out_of_date) {
                (self.swapchain, self.image) = (None, HeldImage::None);
            }
            let swapchain = match &mut self.swapchain {
                Some(swapchain) => swapchain,
                None if plan.extent.width == 0 || plan.extent.height == 0 => break,
                // SAFETY: the plan is the surface's, which has no swapchain and is dropped last.
                none => none.insert(unsafe { Swapchain::new(&self.surface, plan) }?),
            };
            let index = match self.image {
                HeldImage::Acquired(index, _) => Some(index),
                // SAFETY: no image is held.
                _ => unsafe { swapchain.acquire() }
                    .inspect_err(|_| swapchain.is_out_of_date = true)?,
            };
            if let Some(index) = index {
                self.image = HeldImage::Acquired(index, *request);
                return Ok(true);
            }
            if !swapchain.is_out_of_date {
                break;
            }
        }
        Ok(false)
    }

    /// Submits a blit of `source` to the window's next image, to run after `after`, and returns
    /// the point after it. `one_shots` is the graphics queue's.
    ///
    /// # Safety
    ///
    /// `source` is a 2D image of one sample as `request` describes it, with a format that a blit
    /// can filter. It is alive during the call, and is in `GENERAL` after `after`.
    pub unsafe fn blit(
        &mut self,
        (source, request): (vk::Image, &PresentRequest),
        one_shots: &Mutex<OneShots>,
        after: SyncPoint,
    ) -> Result<SyncPoint> {
        if !matches!(self.image, HeldImage::Acquired(_, acquired_for) if acquired_for == *request) {
            self.acquire(request)?;
        }
        let (Some(swapchain), HeldImage::Acquired(index, _)) = (&self.swapchain, self.image) else {
            return Ok(after);
        };
        let submit = |pool: &mut CommandPool| {
            // SAFETY: the buffer is open, and the caller vouches for its family and the source.
            let blit =
                |commands| unsafe { swapchain.blit(commands, (source, request.extent), index) };
            let buffer = pool.record(blit)?;
            let binary = Some([vk::Semaphore::null(), swapchain.semaphore(index)]);
            // SAFETY: the buffer has just been recorded. The image has come back from its last
            // present, which has therefore consumed the semaphore.
            unsafe { self.surface.device.submit(QueueKind::Direct, after, [buffer], binary) }
        };
        // SAFETY: `submit` returns the point after its only submission.
        let end = unsafe { one_shots.lock().with_pool(submit) }?;
        self.image = HeldImage::Blitted(index);
        Ok(end)
    }

    /// Hands the image that was last blitted to the window system, unless that has been done.
    pub fn present(&mut self) -> Result<()> {
        let (Some(swapchain), HeldImage::Blitted(index)) = (&mut self.swapchain, self.image) else {
            return Ok(());
        };
        self.image = HeldImage::None;
        // SAFETY: `HeldImage::Blitted` says that the blit was submitted and not presented.
        unsafe { swapchain.present(index) }.inspect_err(|_| swapchain.is_out_of_date = true)
    }
}
