//! Heaps: memory in which the caller places resources.

use std::panic::Location;
use std::sync::{Arc, OnceLock};

use ash::vk;
use douze_types::{CheckedHeapDesc, HeapCategory, HeapDesc, HeapFlags};
use douze_vk::{Allocation, Contents, Request, Sharing};
use parking_lot::Mutex;

use super::AliasGroups;
use super::residency::Residency;
use crate::debug::Registration;
use crate::{Device, Result};

/// Memory for placed resources and for the tiles of reserved ones. Clones are the same heap, and
/// whatever lies in it keeps it alive.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// let desc = HeapDesc::new(1 << 20, HeapType::Upload).with_flags(HeapFlags::ALLOW_ONLY_BUFFERS);
/// let heap = device.create_heap(&desc)?;
///
/// // Two buffers in the same memory.
/// let (desc, state) = (ResourceDesc::buffer(5), ResourceStates::GENERIC_READ);
/// let first = device.create_placed_resource(&heap, 65536, &desc, state)?;
/// let second = device.create_placed_resource(&heap, 65536, &desc, state)?;
/// first.write(0, b"douze")?;
/// assert_eq!(second.read_to_vec()?, b"douze");
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12Heap")]
#[derive(Clone)]
pub struct Heap(pub(crate) Arc<HeapInner>);

pub(crate) struct HeapInner {
    pub device_id: usize,
    pub desc: CheckedHeapDesc,
    pub memory: Allocation,
    pub alias_groups: AliasGroups,
    pub debug: Option<Registration>,
    /// Placed buffers overlap, so the CPU's copies take one lock for all of them.
    pub cpu_access: Mutex<()>,
    pub residency: Residency,
    /// The handle that an opened heap came from. Vulkan cannot export what it has imported.
    pub opened_from: OnceLock<std::fs::File>,
    name: Mutex<String>,
}

impl Device {
    /// Creates a heap, which reads as zeros unless it has `CREATE_NOT_ZEROED`.
    #[doc(alias = "CreateHeap")]
    #[track_caller]
    pub fn create_heap(&self, desc: &HeapDesc) -> Result<Heap> {
        self.create_heap_from(desc, Sharing::Export)
    }

    /// Like [`create_heap`](Self::create_heap), for an allocator of your own. From 4.5 MiB up, the
    /// heap has a `VkDeviceMemory` to itself, so dropping it gives all of its memory to the driver.
    #[track_caller]
    pub fn create_dedicated_heap(&self, desc: &HeapDesc) -> Result<Heap> {
        self.create_heap_of(Contents::DedicatedHeap, desc, Sharing::Export)
    }

    /// `sharing` says where the memory of a `SHARED` heap comes from.
    #[track_caller]
    pub(crate) fn create_heap_from(&self, desc: &HeapDesc, sharing: Sharing) -> Result<Heap> {
        self.create_heap_of(Contents::Heap, desc, sharing)
    }

    #[track_caller]
    fn create_heap_of(
        &self,
        contents: Contents,
        desc: &HeapDesc,
        sharing: Sharing,
    ) -> Result<Heap> {
        let shared = self.shared();
        let desc = desc.check(&shared.profile)?;
        let kind = shared.memory_kind(&desc.properties);
        // Where no memory type suits all that the heap allows, buffers come first: they alone show
        // their bytes. A texture that the type does not suit gets memory of its own.
        let allowed = HeapCategory::ALL.into_iter().filter(|&category| desc.flags.allows(category));
        let type_bits = allowed.fold(u32::MAX, |so_far, category| {
            let both = so_far & shared.type_bits(category);
            if shared.memory.best_type(kind, both).is_some() { both } else { so_far }
        });
        let request = Request {
            size: desc.size_in_bytes,
            alignment: desc.alignment,
            type_bits,
            kind,
            contents,
            zeroed: !desc.flags.contains(HeapFlags::CREATE_NOT_ZEROED),
            dedicated_to: vk::Image::null(),
        };
        let memory = match desc.flags.contains(HeapFlags::SHARED) {
            true => shared.allocate_shared(request, sharing)?,
            false => shared.memory.allocate(&request)?,
        };
        let site = Location::caller();
        Ok(Heap(Arc::new(HeapInner {
            debug: shared.debug.as_ref().map(|debug| debug.register_heap(desc.size_in_bytes, site)),
            device_id: shared.id(),
            desc,
            memory,
            alias_groups: AliasGroups::default(),
            cpu_access: Mutex::new(()),
            residency: Residency::default(),
            opened_from: OnceLock::new(),
            name: Mutex::default(),
        })))
    }
}

impl Heap {
    /// The description, with its alignment resolved.
    #[doc(alias = "GetDesc")]
    pub fn get_desc(&self) -> HeapDesc {
        self.0.desc.reported()
    }

    /// Names the heap in reports, and in debuggers if it has a `VkDeviceMemory` to itself.
    #[doc(alias = "SetName")]
    pub fn set_name(&self, name: &str) {
        name.clone_into(&mut self.0.name.lock());
        self.0.memory.set_name(name);
        self.0.debug.iter().for_each(|debug| debug.rename(name));
    }

    /// The name that was last set; empty if none was.
    pub fn name(&self) -> String {
        self.0.name.lock().clone()
    }
}

impl PartialEq for Heap {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Heap {}

impl std::hash::Hash for Heap {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

impl std::fmt::Debug for Heap {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Heap").field("name", &self.name()).field("desc", &self.get_desc()).finish()
    }
}
