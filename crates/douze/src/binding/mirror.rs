//! A whole shader-visible heap as one descriptor set, for bindless shaders.
//!
//! A heap gets its mirror when a bindless pipeline first uses it. From then on, each submission of
//! such a list copies over the descriptors that have changed.

use ash::vk;
use douze_map::{SetPlan, descriptor_type, mirror_capacity, mirrored_types};
use douze_shader::ResourceKind;
use douze_vk::{DescriptorWrites, SetLayout, SetPool};
use rustc_hash::FxHashMap;

use super::heap::{HeapInner, PAGE};
use super::layout::Sampler;
use super::resolve::{null_info, sampler_info, view_info};
use super::{BindingError, Descriptor};
use crate::Result;

pub(super) struct Mirror {
    pool: SetPool,
    _layout: SetLayout,
    /// What the set holds. Rewriting a descriptor that running work uses is not allowed, even
    /// with the same value.
    contents: Vec<[u64; 4]>,
    samplers: FxHashMap<u32, Sampler>,
}

impl HeapInner {
    /// The set that mirrors this heap, on a device that has bindless.
    pub fn mirror_set(&self) -> Result<vk::DescriptorSet> {
        let mirror = &mut *self.mirror.lock();
        if let Some(mirror) = mirror {
            return Ok(mirror.pool.sets[0]);
        }
        let (device, heap_type, length) = (&self.shared.vk, self.desc.heap_type, self.desc.count);
        let limit = mirror_capacity(heap_type, device.capabilities());
        if length > limit {
            return Err(BindingError::HeapTooLargeToIndex { length, limit }.into());
        }
        // SAFETY: a pipeline of this device has a set with the same plan.
        let layout = unsafe { SetLayout::new(device, &SetPlan::Heap(heap_type)) }?;
        // SAFETY: the layout is a mirror's, and the length is within its capacity.
        let pool = unsafe { layout.allocate(1, Some(length)) }?;
        let (contents, samplers) = (vec![[0; 4]; length as usize], FxHashMap::default());
        Ok(mirror.insert(Mirror { pool, _layout: layout, contents, samplers }).pool.sets[0])
    }

    pub fn update_mirror(&self) -> Result<()> {
        let Some(mirror) = &mut *self.mirror.lock() else { return Ok(()) };
        let mut writes = DescriptorWrites::default();
        self.take_written_pages().try_for_each(|page| {
            // After a failure, the next submission looks at this page and the later ones again.
            let retry = |_: &_| self.note_written((page * PAGE) as u32, 1);
            self.update_page(mirror, page, &mut writes).inspect_err(retry)
        })
    }

    fn update_page(
        &self,
        mirror: &mut Mirror,
        page: usize,
        writes: &mut DescriptorWrites,
    ) -> Result<()> {
        let shared = &self.shared;
        let types = mirrored_types(self.desc.heap_type, shared.vk.capabilities());
        for (index, slot) in self.all_slots().iter().enumerate().skip(page * PAGE).take(PAGE) {
            let descriptor @ Descriptor(words) = slot.get();
            let kind =
                descriptor.content().kind().filter(|&kind| types.contains(&descriptor_type(kind)));
            let Some(kind) = kind.filter(|_| mirror.contents[index] != words) else { continue };
            let resource = descriptor.resource().and_then(|key| shared.bindings.registry.get(key));
            let info = if kind == ResourceKind::Sampler {
                let sampler = shared.sampler(descriptor)?;
                let info = sampler_info(sampler.raw());
                mirror.samplers.insert(index as u32, sampler);
                info
            } else {
                let viewed = resource.as_ref().and_then(|resource| view_info(resource, descriptor));
                viewed.map_or_else(|| null_info(kind), |(info, _)| info)
            };
            writes.add(0, index as u32, descriptor_type(kind), info);
            // SAFETY: the binding is update-after-bind and takes this type, the mirror's lock is
            // held, and `resource` or `samplers` keeps what the write names.
            unsafe { writes.update(&shared.vk, mirror.pool.sets[0]) };
            mirror.contents[index] = words;
        }
        Ok(())
    }
}
