//! Gives a layout its heaps and resources, reusing those of earlier frames.
//!
//! A renderer declares its frame anew every time, and the frame seldom changes. Creating heaps and
//! placed resources is the costly part of a plan, so the planner keeps them, by description and
//! offset, and drops only those that several frames in a row have not needed.

use std::collections::VecDeque;
use std::sync::Arc;

use douze::{
    CheckedDesc, CommandList, CommandListType, Device, Heap, HeapDesc, HeapFlags, Resource,
    ResourceBarrier, ResourceStates,
};
use rustc_hash::FxHashMap;

use super::frame::{Frame, Name, Pass, Transient};
use super::layout::{Layout, Placement};
use super::schedule::Step;
use crate::{Error, Result};

/// For how many changes of frame unused memory and resources are kept, so that a renderer which
/// alternates between a few frames creates nothing either.
const KEPT_FOR: usize = 8;

/// Turns each [`Frame`] into a [`Plan`]. All its plans share memory, so run them on one queue.
///
/// ```
/// use douze::{CommandListType, Device, ResourceDesc, ResourceStates as S};
/// use douze_frame::{Frame, Planner};
///
/// let mut frame = Frame::new();
/// let scratch = frame.transient("scratch", ResourceDesc::buffer(1 << 20));
/// let fill = frame.pass("fill").writes(scratch, S::COPY_DEST).id();
///
/// let device = Device::new()?;
/// let mut planner = Planner::new(&device);
/// let plan = planner.plan(&frame)?;
///
/// let allocator = device.create_command_allocator(CommandListType::Direct);
/// let mut list = device.create_command_list(&allocator)?;
/// let buffer = plan.resource(scratch)?;
/// let zeros = device.create_upload_buffer(&[0u32; 4])?;
/// plan.record_pass(fill, &mut list, |list| {
///     list.copy_buffer_region(buffer, 0, &zeros, 0, 16);
///     Ok(())
/// })?;
/// list.close()?;
///
/// assert_eq!(planner.plan(&frame)?.resource(scratch)?, buffer);
/// # Ok::<(), douze_frame::Error>(())
/// ```
#[derive(Debug)]
pub struct Planner {
    device: Device,
    /// By the categories that they hold.
    pools: FxHashMap<HeapFlags, Pool>,
    /// Neither holds an imported resource, which the program must be free to drop.
    latest: Option<(Frame, Arc<Plan>)>,
    /// The number of times that the frame has changed.
    generation: usize,
}

/// A heap and the resources in it.
#[derive(Debug)]
struct Pool {
    heap: Heap,
    /// The generation and the size of each recent need for it.
    needs: VecDeque<(usize, u64)>,
    /// Each resource, with the last generation that used it.
    resources: FxHashMap<ResourceKey, (Resource, usize)>,
}

#[derive(Debug, PartialEq, Eq, Hash)]
struct ResourceKey {
    name: Name,
    desc: CheckedDesc,
    offset: u64,
    resting_state: ResourceStates,
}

impl Planner {
    /// A planner that holds no memory yet. Dropping it and its plans gives all of it back.
    pub fn new(device: &Device) -> Self {
        Self { device: device.clone(), pools: FxHashMap::default(), latest: None, generation: 0 }
    }

    /// Plans `frame`. The same frame as last time gets the same plan, and creates nothing, even if it
    /// imports other resources of the same kinds. Another keeps the heaps if they are large enough,
    /// and each resource that stays where it was.
    #[track_caller]
    pub fn plan(&mut self, frame: &Frame) -> Result<Arc<Plan>> {
        let plan = match &self.latest {
            Some((latest, plan)) if latest.has_shape_of(frame) => plan.clone(),
            _ => self.plan_transients(frame)?,
        };
        if frame.imported.is_empty() {
            return Ok(plan);
        }
        let mut resources = plan.resources.clone();
        for (resource, handle) in &frame.imported {
            resources[handle.0] = Some(resource.clone());
        }
        Ok(Arc::new(Plan { layout: plan.layout.clone(), resources }))
    }

    #[track_caller]
    fn plan_transients(&mut self, frame: &Frame) -> Result<Arc<Plan>> {
        let device = &self.device;
        let layout = frame
            .lay_out(device.profile(), |desc| Ok::<_, Error>(device.allocation_info(desc)?))?;

        // The old plan goes first, so that a heap which is outgrown can make room for the next.
        self.latest = None;
        self.generation += 1;
        let mut resources = vec![None; frame.transients.len()];
        for (index, heap) in layout.heaps().iter().enumerate() {
            let pool = Pool::suiting(
                self.pools.remove(&heap.desc.flags),
                &heap.desc,
                self.generation,
                device,
            )?;
            let pool = self.pools.entry(heap.desc.flags).or_insert(pool);
            for (transient, placement) in layout.placements().filter(|(_, each)| each.heap == index)
            {
                resources[transient.0] = Some(pool.resource(placement, self.generation, device)?);
            }
        }
        self.pools.retain(|_, pool| pool.forget_before(self.generation.saturating_sub(KEPT_FOR)));

        let plan = Arc::new(Plan { layout: Arc::new(layout), resources });
        self.latest = Some((Frame { imported: Default::default(), ..frame.clone() }, plan.clone()));
        Ok(plan)
    }
}

impl Pool {
    /// `old` if it holds `needed` and recent frames have filled half of it; otherwise a new one.
    #[track_caller]
    fn suiting(
        old: Option<Self>,
        needed: &HeapDesc,
        generation: usize,
        device: &Device,
    ) -> Result<Self> {
        let mut needs = old.as_ref().map(|old| old.needs.clone()).unwrap_or_default();
        needs.push_back((generation, needed.size_in_bytes));
        let size = needs.iter().fold(0, |most, &(_, size)| size.max(most));
        let alignment =
            old.as_ref().map_or(0, |old| old.heap.get_desc().alignment).max(needed.alignment);

        let suits = |old: &Self| {
            let heap = old.heap.get_desc();
            heap.alignment == alignment
                && (size..=size.saturating_mul(2)).contains(&heap.size_in_bytes)
        };
        if let Some(old) = old.filter(suits) {
            return Ok(Self { needs, ..old });
        }
        let heap = device.create_heap(&HeapDesc { size_in_bytes: size, alignment, ..*needed })?;
        heap.set_name("transients");
        Ok(Self { heap, needs, resources: FxHashMap::default() })
    }

    #[track_caller]
    fn resource(
        &mut self,
        placement: &Placement,
        generation: usize,
        device: &Device,
    ) -> Result<Resource> {
        let &Placement { desc, offset, resting_state, .. } = placement;
        let key = ResourceKey { name: placement.name.clone(), desc, offset, resting_state };
        if let Some((resource, used)) = self.resources.get_mut(&key) {
            *used = generation;
            return Ok(resource.clone());
        }
        let resource = device.create_placed_resource(&self.heap, offset, &desc, resting_state)?;
        resource.set_name(&key.name);
        self.resources.insert(key, (resource.clone(), generation));
        Ok(resource)
    }

    /// Drops what no generation since `oldest` has used, and says whether anything is left.
    fn forget_before(&mut self, oldest: usize) -> bool {
        self.needs.retain(|&(generation, _)| generation > oldest);
        self.resources.retain(|_, (_, used)| *used > oldest);
        !self.needs.is_empty()
    }
}

/// A frame's resources and barriers. Its passes can be recorded on any threads and lists, as long
/// as all of them run, in order.
///
/// The plan alone changes the states of its transients and imports: do not
/// [`require`](crate::TrackedList::require) them.
#[derive(Debug)]
pub struct Plan {
    layout: Arc<Layout>,
    resources: Vec<Option<Resource>>,
}

impl Plan {
    /// The heaps, offsets and steps.
    pub fn layout(&self) -> &Layout {
        &self.layout
    }

    /// The placed resource of a transient that some pass uses, or an imported resource.
    #[inline]
    pub fn resource(&self, transient: Transient) -> Result<&Resource> {
        let resource = self.resources.get(transient.0).and_then(Option::as_ref);
        resource.ok_or(Error::NotInPlan { kind: "transient", index: transient.0 })
    }

    /// Records `pass`: what [comes before](Self::begin_pass) its work, `work` itself, and what
    /// [comes after](Self::end_pass).
    #[track_caller]
    pub fn record_pass<T>(
        &self,
        pass: Pass,
        list: &mut CommandList,
        work: impl FnOnce(&mut CommandList) -> Result<T>,
    ) -> Result<T> {
        self.begin_pass(pass, list)?;
        let outcome = work(list);
        self.end_pass(pass, list).and(outcome)
    }

    /// Records the aliasing barriers, discards and transitions that come before the work of `pass`.
    #[track_caller]
    pub fn begin_pass(&self, pass: Pass, list: &mut CommandList) -> Result<()> {
        self.record(pass, self.layout.steps_before(pass), list)
    }

    /// Records the transitions that return to their resting state the transients that `pass` uses last.
    #[track_caller]
    pub fn end_pass(&self, pass: Pass, list: &mut CommandList) -> Result<()> {
        self.record(pass, self.layout.steps_after(pass), list)
    }

    #[track_caller]
    fn record(&self, pass: Pass, steps: Option<&[Step]>, list: &mut CommandList) -> Result<()> {
        for &step in steps.ok_or(Error::NotInPlan { kind: "pass", index: pass.0 })? {
            let barrier = match step {
                Step::Discard(transient) => {
                    list.discard_resource(self.resource(transient)?, None);
                    continue;
                }
                Step::Activate(transient) => ResourceBarrier::Aliasing {
                    before: None,
                    after: Some(self.resource(transient)?),
                },
                Step::Transition { transient, subresource, before, after } => {
                    let resource = self.resource(transient)?;
                    ResourceBarrier::subresource_transition(resource, subresource, before, after)
                }
                Step::Uav(transient) => ResourceBarrier::Uav(Some(self.resource(transient)?)),
            };
            list.resource_barrier(&[barrier]);
            // A buffer needs no discard, but one tells the debug layer that it holds nothing yet.
            if let ResourceBarrier::Aliasing { after: Some(resource), .. } = barrier
                && resource.desc().is_buffer()
                && list.list_type() == CommandListType::Direct
            {
                list.discard_resource(resource, None);
            }
        }
        Ok(())
    }
}
