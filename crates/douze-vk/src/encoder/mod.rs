//! The command encoder, which records every Vulkan command of a list.
//!
//! Vulkan is fastest when barriers come in batches, passes stay open and clears are load
//! operations, and it has many rules on what may be recorded when. So the encoder puts work off,
//! and each of its methods completes whatever must precede its own command. A caller keeps no order.
//!
//! ```text
//! recorded so far | open pass, or pending copies | pending barriers | pending clears | next command
//! ```
//!
//! State is only noted when it is set. A draw records the part that the command buffer lacks,
//! which is all of it after a new command buffer, a meta draw or the caller's raw commands.

mod barrier;
mod buffer_target;
mod clear;
mod conditional;
mod draw;
mod hazards;
mod label;
pub(crate) mod meta_pass;
mod overrides;
mod pass;
pub(crate) mod query;
mod rays;
mod scatter;
mod sequences;
mod state;
mod store;
mod transfer;
mod transform_feedback;
mod upload;

use std::sync::Arc;

use ash::vk;
use douze_map::{ImagePlan, ScopeMapper};
use douze_types::SubresourceRange;

pub(crate) use barrier::{COMPUTE, TRANSFER};
pub use barrier::{EmittedBarrier, EmittedLayoutChange};
pub use buffer_target::BufferTarget;
pub use clear::TargetClear;
pub use draw::{IndirectCommands, PreparedCommand};
pub use hazards::ImageWrite;
pub(crate) use hazards::TRANSFER_WRITE;
pub use meta_pass::Transients;
pub use overrides::RasterOverrides;
pub use pass::{Attachment, Pass};
pub use query::{OpenQuery, QueryResults};
pub use rays::{CopySide, ShaderRegions};
pub use state::{DynamicConstants, GraphicsPipeline};
pub use store::CommandStore;
pub(crate) use transfer::Handles;
pub use transform_feedback::{CaptureTarget, CaptureTargets};
pub use upload::{Upload, UploadArena};

use self::barrier::BarrierBatch;
use self::conditional::Predicate;
use self::hazards::WriteHazards;
use self::label::Labels;
use self::meta_pass::MetaPipelines;
use self::query::Queries;
use self::scatter::Scatter;
use self::state::BoundState;
use self::transfer::PendingCopies;
use crate::long_clock::LongClock;
use crate::{Context, DescriptorWrites, Device, Error, Memory, QueueKind, Result, SetLayout};

/// The kinds of queue that run command buffers.
const KINDS: [QueueKind; 3] = [QueueKind::Direct, QueueKind::Compute, QueueKind::Copy];

/// What all the encoders of one device share.
pub struct EncoderShared {
    device: Arc<Device>,
    memory: Arc<Memory>,
    pipelines: MetaPipelines,
    /// By kind: without rays, and with them.
    scopes: [[ScopeMapper; 2]; KINDS.len()],
    pub(crate) long_clock: Option<LongClock>,
}

impl EncoderShared {
    /// `memory` is `device`'s, and gives scratch and upload memory.
    pub fn new(device: &Arc<Device>, memory: &Arc<Memory>) -> Result<Arc<Self>> {
        let scopes = |kind| ScopeMapper::new(device.capabilities(), device.queue(kind).flags());
        Ok(Arc::new(Self {
            device: device.clone(),
            memory: memory.clone(),
            pipelines: MetaPipelines::new(device),
            scopes: KINDS.map(scopes).map(|all| [all.without_rays(), all]),
            long_clock: LongClock::new(device, memory)?,
        }))
    }

    /// Keeps timestamps from wrapping round. Call it before each submission of recordings.
    #[inline]
    pub fn publish_time(&self) {
        self.long_clock.iter().for_each(LongClock::publish);
    }

    /// The timestamp that a query would give for this reading of the device's clock.
    pub fn timestamp_of(&self, counter: u64) -> u64 {
        self.long_clock.as_ref().map_or(counter, |clock| clock.extend(counter))
    }
}

/// An image, and the plan that it was created from.
#[derive(Clone, Copy)]
pub struct ImageRef<'a> {
    /// The handle.
    pub raw: vk::Image,
    /// The plan.
    pub plan: &'a ImagePlan,
}

/// Some subresources of an image, in the form that hazards take and the one that Vulkan takes.
#[derive(Clone, Copy)]
pub(crate) struct ImagePart {
    pub image: vk::Image,
    pub range: SubresourceRange,
    raw_range: vk::ImageSubresourceRange,
}

impl ImageRef<'_> {
    pub(crate) fn part(self, range: SubresourceRange) -> ImagePart {
        ImagePart { image: self.raw, range, raw_range: self.plan.subresource_range(&range) }
    }
}

/// What a finished recording needs besides the command buffers that it was recorded into.
pub struct Encoded {
    /// A command buffer to run before the others, and its queue.
    pub prologue: Option<(QueueKind, vk::CommandBuffer)>,
    /// Must live as long as the commands can be submitted.
    pub transients: Transients,
}

/// Records commands into a series of command buffers. It is reused from one recording to the next.
///
/// A handle that a method takes is *held* if it belongs to the device, and lives as long as the
/// commands can be submitted.
pub struct CommandEncoder {
    pub(crate) device: Arc<Device>,
    pub(crate) shared: Arc<EncoderShared>,
    store: CommandStore,
    /// The queue that the recording began on.
    first_kind: QueueKind,
    /// The queue of `buffer`.
    kind: QueueKind,
    buffer: vk::CommandBuffer,
    barriers: BarrierBatch,
    hazards: WriteHazards,
    copies: PendingCopies,
    scatter: Scatter,
    /// The clears that wait for a pass. While there are any, none is open.
    clears: Vec<TargetClear>,
    /// What draws render to.
    pass: Pass,
    is_in_pass: bool,
    /// Whether the recording has worked on rays or acceleration structures.
    has_rays: bool,
    /// What draws capture to. The capture is active exactly while their pass is open.
    capture: CaptureTargets,
    state: BoundState,
    labels: Labels,
    pub(crate) queries: Queries,
    pub(crate) predicate: Predicate,
    pub(crate) transients: Transients,
    /// An error of work that was put off, which `finish` returns.
    failure: Option<Error>,
}

impl CommandEncoder {
    /// An encoder that is not recording.
    ///
    /// # Safety
    ///
    /// Methods that record are called only between [`begin`](Self::begin) and
    /// [`finish`](Self::finish), and not after an error. The current family has each command that
    /// they ask for, and the stages of each barrier.
    pub unsafe fn new(shared: &Arc<EncoderShared>) -> Self {
        Self {
            device: shared.device.clone(),
            shared: shared.clone(),
            store: CommandStore::default(),
            first_kind: QueueKind::Direct,
            kind: QueueKind::Direct,
            buffer: vk::CommandBuffer::null(),
            barriers: BarrierBatch::default(),
            hazards: WriteHazards::default(),
            copies: PendingCopies::default(),
            scatter: Scatter::default(),
            clears: Vec::new(),
            pass: Pass::default(),
            is_in_pass: false,
            has_rays: false,
            capture: CaptureTargets::default(),
            state: BoundState::default(),
            labels: Labels::default(),
            queries: Queries::default(),
            predicate: Predicate::default(),
            transients: Transients::default(),
            failure: None,
        }
    }

    /// An encoder that adds barriers to the caller's command buffer. End with
    /// [`flush`](Self::flush).
    ///
    /// # Safety
    ///
    /// `buffer` is open, outside a render pass and of the family of `kind`. Only barriers are
    /// recorded, with stages that the family has.
    pub unsafe fn wrap(
        shared: &Arc<EncoderShared>,
        kind: QueueKind,
        buffer: vk::CommandBuffer,
    ) -> Self {
        // SAFETY: the caller's buffer takes the place of the one that `begin` would open.
        Self { kind, buffer, has_rays: true, ..unsafe { Self::new(shared) } }
    }

    /// The memory that it records into. Swap an allocator's in before `begin`, and out at the end.
    ///
    /// # Safety
    ///
    /// The store is this device's, stays in place while recording, and is neither reset nor dropped
    /// while its commands can be submitted.
    pub unsafe fn swap_store(&mut self, store: &mut CommandStore) {
        std::mem::swap(&mut self.store, store);
    }

    /// Starts a recording, and gives its first command buffer.
    pub fn begin(&mut self, kind: QueueKind) -> Result<vk::CommandBuffer> {
        self.barriers.restart();
        self.hazards.clear();
        self.copies.clear();
        self.scatter.clear();
        self.failure = None;
        self.clears.clear();
        self.state.unset_indices();
        self.labels.clear();
        self.queries.clear();
        (self.first_kind, self.is_in_pass, self.has_rays) = (kind, false, false);
        (self.capture, self.predicate) = Default::default();
        self.begin_buffer(kind)
    }

    /// Goes on in another command buffer, for the queue of `kind`, and gives that buffer.
    pub fn split(&mut self, kind: QueueKind) -> Result<vk::CommandBuffer> {
        self.end_buffer()?;
        self.begin_buffer(kind)
    }

    /// Ends the recording. If [queries have ended](Self::has_ended_queries), the current family
    /// must be able to compute.
    pub fn finish(&mut self) -> Result<Encoded> {
        self.store_query_results()?;
        // The next list of the same submission may write the same memory.
        self.order_earlier_writes();
        self.end_rays();
        self.end_buffer()?;
        self.failure.take().map_or(Ok(()), Err)?;
        let prologue = self.record_query_resets()?;
        Ok(Encoded { prologue, transients: std::mem::take(&mut self.transients) })
    }

    /// Frees what a recording that will not be finished has allocated.
    pub fn abandon(&mut self) {
        self.transients = Transients::default();
    }

    /// The queue of the current command buffer.
    #[inline]
    pub fn kind(&self) -> QueueKind {
        self.kind
    }

    /// The stages and accesses of states on that queue.
    #[inline]
    pub fn scopes(&self) -> &ScopeMapper {
        &self.shared.scopes[self.kind as usize][usize::from(self.has_rays)]
    }

    /// What its family can do.
    #[inline]
    pub fn family_flags(&self) -> vk::QueueFlags {
        self.device.queue(self.kind).flags()
    }

    /// Its family.
    #[inline]
    pub fn family(&self) -> u32 {
        self.device.queue(self.kind).family()
    }

    /// `size` bytes of mapped memory that last until the store is reset. See
    /// [`UploadArena::allocate`].
    #[inline]
    pub fn upload(&mut self, size: u64, alignment: u64) -> Result<Upload<'_>> {
        self.store.uploads.allocate(&self.shared.memory, size, alignment)
    }

    /// A classic descriptor set that holds `writes`, for this recording.
    ///
    /// # Safety
    ///
    /// `layout` is this device's and not update-after-bind. Each write suits its binding, and what
    /// it names is held.
    pub unsafe fn descriptor_set(
        &mut self,
        layout: &SetLayout,
        writes: &DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        // SAFETY: the caller's contract.
        unsafe { self.transients.arena.allocate(layout, writes) }
    }

    /// Records all that was put off, and gives the command buffer, outside any render pass.
    #[inline]
    pub fn flush(&mut self) -> vk::CommandBuffer {
        self.end_pass_and_copies();
        self.flush_clears();
        self.flush_barriers();
        self.buffer
    }

    /// Lets `record` add commands of its own, after every write that they could overlap. They may
    /// disturb any bound state.
    pub fn record_raw(&mut self, record: impl FnOnce(&ash::Device, vk::CommandBuffer)) {
        self.order_earlier_writes();
        let buffer = self.flush_for_rays();
        record(self.device.raw(), buffer);
        self.state.forget_all();
    }

    /// Like [`flush`](Self::flush), before a transfer. That may overtake the pending barriers if
    /// none of them concerns transfers, so that the barriers after many uploads go out as one.
    #[inline]
    fn flush_for_transfer(&mut self) -> vk::CommandBuffer {
        self.end_pass_and_copies();
        self.flush_clears();
        if self.barriers.precedes_transfers() {
            self.flush_barriers();
        }
        self.buffer
    }

    #[inline]
    fn end_pass_and_copies(&mut self) {
        self.end_pass();
        self.flush_copies();
        self.flush_scatter();
    }

    fn begin_buffer(&mut self, kind: QueueKind) -> Result<vk::CommandBuffer> {
        self.buffer = self.store.pool(&self.device, kind)?.begin()?;
        self.kind = kind;
        self.state.forget_all();
        self.resume_labels();
        Ok(self.buffer)
    }

    fn end_buffer(&mut self) -> Result<()> {
        let (buffer, raw) = (self.flush(), self.device.raw());
        if self.device.capabilities().workarounds.skips_outer_barriers
            && self.family_flags().contains(vk::QueueFlags::GRAPHICS)
        {
            // Any barrier makes that driver wait, so long as some command follows it.
            // SAFETY: the buffer is open and outside a render pass.
            unsafe { raw.cmd_pipeline_barrier2(buffer, &vk::DependencyInfo::default()) };
            // SAFETY: likewise, and its family can draw.
            unsafe { raw.cmd_set_line_width(buffer, 1.0) };
        }
        self.suspend_labels();
        // SAFETY: the buffer is open, and its pool is in this encoder's store.
        unsafe { raw.end_command_buffer(buffer) }.context("vkEndCommandBuffer")
    }
}
