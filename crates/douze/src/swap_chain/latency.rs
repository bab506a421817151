//! Keeps the CPU from running far ahead of the screen.
//!
//! Each present signals a fence with its number. With a latency of `n`, frame `k` may start once
//! frame `k - n` has been handed to the window. Waiting before input is read, and not inside
//! `present`, is what makes the picture answer sooner.

use std::sync::Arc;
use std::time::Duration;

use douze_types::{SwapChainDesc, SwapChainError};

use super::SwapChain;
use crate::{CommandQueue, Fence, Result};

pub(super) struct Latency {
    /// The number of the last frame that the GPU has finished. The first frame is 1.
    finished: Fence,
    presented: u64,
    frames: u32,
    listener: Option<Arc<dyn Fn() + Send + Sync>>,
    /// The number of the last frame whose start the listener has been promised.
    announced: u64,
}

impl Latency {
    pub fn new(finished: Fence) -> Self {
        Self { finished, presented: 0, frames: 1, listener: None, announced: 0 }
    }

    pub fn end_frame(&mut self, queue: &CommandQueue) -> Result<()> {
        queue.signal(&self.finished, self.presented + 1)?;
        self.presented += 1;
        self.announce()
    }

    /// The frame that must be finished before `frame` starts.
    fn gate_of(&self, frame: u64) -> u64 {
        frame.saturating_sub(self.frames.into())
    }

    fn announce(&mut self) -> Result<()> {
        let Some(listener) = &self.listener else { return Ok(()) };
        while self.gate_of(self.announced + 1) <= self.presented {
            let (gate, listener) = (self.gate_of(self.announced + 1), listener.clone());
            self.finished.set_event_on_completion(gate, move || listener())?;
            self.announced += 1;
        }
        Ok(())
    }
}

impl SwapChain {
    /// How many frames have been presented.
    #[doc(alias = "GetLastPresentCount")]
    pub fn get_last_present_count(&self) -> u64 {
        self.latency.presented
    }

    /// How many frames may be in flight, counting the one that is being recorded. At first, 1.
    #[doc(alias = "GetMaximumFrameLatency")]
    pub fn get_maximum_frame_latency(&self) -> u32 {
        self.latency.frames
    }

    /// Sets that number, from 1 to 16. It binds only a renderer that
    /// [waits](Self::wait_for_next_frame) before each frame.
    #[doc(alias = "SetMaximumFrameLatency")]
    pub fn set_maximum_frame_latency(&mut self, frames: u32) -> Result<()> {
        if !(1..=SwapChainDesc::MAX_BUFFERS).contains(&frames) {
            return Err(SwapChainError::FrameLatency { frames }.into());
        }
        self.latency.frames = frames;
        self.latency.announce()
    }

    /// Blocks until the latency lets another frame start, and says whether that happened within
    /// `timeout`.
    pub fn wait_for_next_frame(&self, timeout: Duration) -> Result<bool> {
        let latency = &self.latency;
        latency.finished.wait_timeout(latency.gate_of(latency.presented + 1), timeout)
    }

    /// Has `wake` called once for each frame that may start, from the next one on, as a semaphore
    /// is released. It replaces an earlier closure, and must neither block nor call douze.
    #[doc(alias = "GetFrameLatencyWaitableObject")]
    pub fn set_frame_latency_event(
        &mut self,
        wake: impl Fn() + Send + Sync + 'static,
    ) -> Result<()> {
        self.latency.listener = Some(Arc::new(wake));
        self.latency.announced = self.latency.presented;
        self.latency.announce()
    }
}
