//! A device under validation, with the steps that most scenarios share.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use douze::{
    CommandList, CommandListType, CommandQueue, Device, DeviceOptions, Heap, HeapCategory,
    HeapDesc, HeapFlags, HeapType, Report, Resource, ResourceDesc, ResourceOptions, ResourceStates,
    Result,
};

use crate::Profile;

type Messages = Arc<Mutex<Vec<String>>>;

pub(crate) fn take(messages: &Messages) -> Vec<String> {
    std::mem::take(&mut lock(messages))
}

pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// `size` bytes that depend on `seed` and never repeat in step with a row or a tile.
pub fn pattern(seed: u64, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes
}

/// What a scenario is given.
pub struct Gpu {
    /// The device.
    pub device: Device,
    /// A DIRECT queue.
    pub queue: CommandQueue,
    /// How the device was opened.
    pub profile: Profile,
    options: DeviceOptions,
    messages: Messages,
    advice: Arc<Mutex<Vec<Report>>>,
}

impl Gpu {
    pub(crate) fn new(profile: Profile, messages: &Messages) -> Result<Self> {
        let (mut options, sink) = (profile.options(), messages.clone());
        options.instance.validation = Some(Arc::new(move |message| {
            if !crate::expected::tally(message) {
                lock(&sink).push(message.into());
            }
        }));
        Self::open(profile, options, messages.clone())
    }

    /// A device of this profile under neither the validation layer nor the debug layer.
    pub(crate) fn new_bare(profile: Profile) -> Result<Self> {
        let options = DeviceOptions { debug_layer: Some(false), ..profile.options() };
        Self::open(profile, options, Messages::default())
    }

    fn open(profile: Profile, mut options: DeviceOptions, messages: Messages) -> Result<Self> {
        let advice = Arc::new(Mutex::new(Vec::new()));
        let sinks = (advice.clone(), messages.clone());
        options.on_report = Some(Arc::new(move |report| match report.finding.is_advice() {
            true => lock(&sinks.0).push(report.clone()),
            false => lock(&sinks.1).push(report.to_string()),
        }));
        if options.instance.entry.is_none() {
            options.instance.entry =
                crate::no_op_kernel::entry(options.instance.validation.is_some())
                    .or_else(crate::wine::entry);
        }
        let device = Device::with_options(&options)?;
        let queue = device.create_command_queue(CommandListType::Direct);
        Ok(Self { device, queue, profile, options, messages, advice })
    }

    /// The options that the device was opened with, validation included.
    pub fn options(&self) -> &DeviceOptions {
        &self.options
    }

    /// A second device under the same checks, opened with changed options.
    pub fn another(&self, change: impl FnOnce(&mut DeviceOptions)) -> Result<Self> {
        let mut options = self.options.clone();
        change(&mut options);
        Self::open(self.profile, options, self.messages.clone())
    }

    /// A second device of the same profile under neither layer, for work that they would slow down.
    pub fn bare(&self) -> Result<Self> {
        Self::new_bare(self.profile)
    }

    /// Whether shaders read descriptor heaps themselves. If not, the device is on the fallback,
    /// which writes descriptor sets as a list is recorded.
    pub fn has_gpu_descriptors(&self) -> bool {
        self.device.profile().binding_tier >= douze::ResourceBindingTier::Tier2
    }

    /// Whether the driver is SwiftShader, which uses freedoms of Vulkan's that D3D's GPUs do not.
    pub fn is_swiftshader(&self) -> bool {
        const GOOGLE: u32 = 0x1ae0;
        self.device.adapter().info().vendor_id == GOOGLE
    }

    /// Another device, whose capabilities `narrow` reduces in place of the profile's narrowing.
    pub fn narrowed(&self, narrow: fn(&mut douze::Capabilities)) -> Result<Self> {
        self.another(|options| options.narrow = crate::profile::narrowing(narrow))
    }

    /// The validation messages so far, for a scenario that provokes one on purpose.
    pub fn take_messages(&self) -> Vec<String> {
        take(&self.messages)
    }

    /// The debug layer's advice so far.
    pub fn take_advice(&self) -> Vec<Report> {
        std::mem::take(&mut lock(&self.advice))
    }

    /// A committed resource in a DEFAULT heap.
    #[track_caller]
    pub fn committed<'a>(
        &self,
        desc: &ResourceDesc,
        options: impl Into<ResourceOptions<'a>>,
    ) -> Result<Resource> {
        self.device.create_committed_resource(HeapType::Default, HeapFlags::NONE, desc, options)
    }

    /// A committed buffer of zeros in a DEFAULT heap.
    #[track_caller]
    pub fn buffer(&self, size: u64) -> Result<Resource> {
        self.committed(&ResourceDesc::buffer(size), ResourceStates::COMMON)
    }

    /// An UPLOAD buffer that holds `bytes`.
    pub fn upload(&self, bytes: &[u8]) -> Result<Resource> {
        let buffer =
            self.staging(HeapType::Upload, bytes.len() as u64, ResourceStates::GENERIC_READ)?;
        buffer.write(0, bytes)?;
        Ok(buffer)
    }

    /// A READBACK buffer.
    pub fn readback(&self, size: u64) -> Result<Resource> {
        self.staging(HeapType::Readback, size, ResourceStates::COPY_DEST)
    }

    fn staging(&self, heap: HeapType, size: u64, state: ResourceStates) -> Result<Resource> {
        self.device.create_committed_resource(
            heap,
            HeapFlags::NONE,
            &ResourceDesc::buffer(size),
            state,
        )
    }

    /// A DEFAULT heap for one category, which every heap tier allows.
    pub fn heap(&self, size: u64, category: HeapCategory) -> Result<Heap> {
        self.device
            .create_heap(&HeapDesc::new(size, HeapType::Default).with_flags(category.only_flags()))
    }

    /// A closed list of the commands that `commands` records, or its first mistake. One that the
    /// list tolerates counts too, or a scenario could pass with a command missing.
    pub fn record(
        &self,
        list_type: CommandListType,
        commands: impl FnOnce(&mut CommandList),
    ) -> Result<CommandList> {
        let list = self.record_tolerantly(list_type, commands)?;
        list.tolerated().cloned().map_or(Ok(list), Err)
    }

    /// Like [`record`](Self::record), but only the error of `close` counts.
    pub fn record_tolerantly(
        &self,
        list_type: CommandListType,
        commands: impl FnOnce(&mut CommandList),
    ) -> Result<CommandList> {
        let allocator = self.device.create_command_allocator(list_type);
        let mut list = self.device.create_command_list(&allocator)?;
        list.trace_barriers();
        commands(&mut list);
        list.close().map(|()| list)
    }

    /// Records a list and queues it on `queue`.
    #[track_caller]
    pub fn submit_on(
        &self,
        queue: &CommandQueue,
        commands: impl FnOnce(&mut CommandList),
    ) -> Result<()> {
        queue.execute_command_lists(&[&self.record(queue.list_type(), commands)?])
    }

    /// Records a list and queues it on the DIRECT queue.
    #[track_caller]
    pub fn submit(&self, commands: impl FnOnce(&mut CommandList)) -> Result<()> {
        self.submit_on(&self.queue, commands)
    }

    /// Like [`submit`](Self::submit), and waits for the queue.
    #[track_caller]
    pub fn run(&self, commands: impl FnOnce(&mut CommandList)) -> Result<()> {
        self.submit(commands)?;
        self.queue.wait_idle()
    }

    /// The bytes of any buffer, once the DIRECT queue's work so far is over.
    pub fn read_buffer(&self, buffer: &Resource) -> Result<Vec<u8>> {
        if buffer.map().is_ok() {
            self.queue.wait_idle()?;
            return buffer.read_to_vec();
        }
        let size = buffer.desc().width;
        let readback = self.readback(size)?;
        self.run(|list| list.copy_buffer_region(&readback, 0, buffer, 0, size))?;
        readback.read_to_vec()
    }
}
