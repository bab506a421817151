//! Residency. Only heaps and resources have memory to page; any other object is always resident.

use douze::{Pageable, ResidencyPriority};

use super::Device;
use crate::com::{Interface, present};
use crate::convert::{Few, check_flags, try_map};
use crate::error::Result;
use crate::fence::Fence;
use crate::heap::Heap;
use crate::resource::Resource;
use crate::sys::*;

fn pageable(object: &Interface) -> Result<Option<Pageable<'_>>> {
    present("ppObjects[i]", (!object.is_null()).then_some(()))?;
    let heap = object.downcast::<Heap>().map(|heap| Pageable::Heap(&heap.body));
    Ok(heap.or(object.downcast::<Resource>().map(|resource| resource.douze().into())))
}

fn pageables(objects: &[Interface]) -> Result<Few<Pageable<'_>>> {
    Ok(try_map(objects, pageable)?.into_iter().flatten().collect())
}

impl Device {
    pub fn make_resident(&self, objects: &[Interface]) -> Result<()> {
        Ok(self.douze().make_resident(&pageables(objects)?)?)
    }

    pub fn evict(&self, objects: &[Interface]) -> Result<()> {
        Ok(self.douze().evict(&pageables(objects)?)?)
    }

    pub fn enqueue_make_resident(
        &self,
        flags: u32,
        objects: &[Interface],
        fence: &Fence,
        value: u64,
    ) -> Result<()> {
        check_flags("D3D12_RESIDENCY_FLAGS", flags, D3D12_RESIDENCY_FLAG_DENY_OVERBUDGET)?;
        self.make_resident(objects)?;
        fence.signal(value)
    }

    pub fn set_residency_priority(&self, objects: &[Interface], priorities: &[u32]) -> Result<()> {
        for (object, &priority) in try_map(objects, pageable)?.iter().zip(priorities) {
            self.douze().set_residency_priority(object.as_slice(), ResidencyPriority(priority))?;
        }
        Ok(())
    }
}
