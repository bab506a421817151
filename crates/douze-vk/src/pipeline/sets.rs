//! Descriptor sets: their layouts, their pools and writes to them.

use std::sync::Arc;

use ash::vk::{self, DescriptorBindingFlags as Flags};
use douze_map::{BindingPlan, SetPlan, descriptor_type, mirror_capacity, mirrored_types};
use douze_types::DescriptorHeapType;
use smallvec::SmallVec;

use crate::{Context, Device, Owned, Quota, Result, Share};

/// The layout of one descriptor set.
pub struct SetLayout {
    raw: Owned<vk::DescriptorSetLayout>,
    /// The descriptors of one set.
    sizes: Vec<vk::DescriptorPoolSize>,
    update_after_bind: bool,
}

impl SetLayout {
    /// # Safety
    ///
    /// `plan` was made for `device`.
    pub unsafe fn new(device: &Arc<Device>, plan: &SetPlan) -> Result<Self> {
        let mut mutable_types: &[vk::DescriptorType] = &[];
        let (bindings, flags): (Vec<_>, Vec<_>) = match *plan {
            SetPlan::Heap(heap) => {
                if heap != DescriptorHeapType::Sampler {
                    mutable_types = mirrored_types(heap, device.capabilities());
                }
                [mirror_binding(heap, device)].into_iter().unzip()
            }
            _ => (0..).zip(plan.bindings()).map(planned_binding).unzip(),
        };
        let update_after_bind = flags.iter().any(|flags| !flags.is_empty());
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&bindings);
        if let SetPlan::Root { pushed: true, .. } = plan {
            info.flags = vk::DescriptorSetLayoutCreateFlags::PUSH_DESCRIPTOR_KHR;
        }
        let mut flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&flags);
        if update_after_bind {
            info.flags = vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL;
            info = info.push_next(&mut flags);
        }
        let lists = [vk::MutableDescriptorTypeListEXT::default().descriptor_types(mutable_types)];
        let mut mutable =
            vk::MutableDescriptorTypeCreateInfoEXT::default().mutable_descriptor_type_lists(&lists);
        if !mutable_types.is_empty() {
            info = info.push_next(&mut mutable);
        }
        // SAFETY: a plan uses only enabled features and stays within the device's limits.
        let raw = unsafe { device.raw().create_descriptor_set_layout(&info, None) }
            .context("vkCreateDescriptorSetLayout")?;
        let size = |binding: &vk::DescriptorSetLayoutBinding<'_>| vk::DescriptorPoolSize {
            ty: binding.descriptor_type,
            descriptor_count: binding.descriptor_count,
        };
        // SAFETY: the device has just made it.
        let raw = unsafe { Owned::new(device, raw) };
        Ok(Self { raw, sizes: bindings.iter().map(size).collect(), update_after_bind })
    }

    pub(super) fn raw(&self) -> vk::DescriptorSetLayout {
        self.raw.raw()
    }

    /// How many descriptors one set holds.
    pub fn descriptor_count(&self) -> u32 {
        self.sizes.iter().map(|size| size.descriptor_count).sum()
    }

    /// Allocates `count` sets, which live as long as the pool. For the mirror of a heap, `length`
    /// says how many descriptors each has.
    ///
    /// # Safety
    ///
    /// The layout is not that of a pushed set. `length` is given for a mirror and for nothing else,
    /// and is within its capacity.
    pub unsafe fn allocate(&self, count: u32, length: Option<u32>) -> Result<SetPool> {
        let device = self.raw.device();
        let share = device.take(Quota::DescriptorSets, count.into())?;
        let scale = |size: &vk::DescriptorPoolSize| {
            size.descriptor_count(length.unwrap_or(size.descriptor_count) * count)
        };
        let sizes: Vec<_> = self.sizes.iter().map(scale).collect();
        let mut info = vk::DescriptorPoolCreateInfo::default().max_sets(count).pool_sizes(&sizes);
        if self.update_after_bind {
            info.flags = vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
        }
        // SAFETY: every size is above zero, and the flag's feature is one that the layout has.
        let pool = unsafe { device.raw().create_descriptor_pool(&info, None) }
            .context("vkCreateDescriptorPool")?;
        // SAFETY: the device has just made it.
        let pool = unsafe { Owned::new(device, pool) };

        let layouts = vec![self.raw(); count as usize];
        let lengths = vec![length.unwrap_or(0); count as usize];
        let mut variable = vk::DescriptorSetVariableDescriptorCountAllocateInfo::default()
            .descriptor_counts(&lengths);
        let mut info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(pool.raw())
            .set_layouts(&layouts);
        if length.is_some() {
            info = info.push_next(&mut variable);
        }
        // SAFETY: nothing else has the pool, which was sized for exactly these sets.
        let sets = unsafe { device.raw().allocate_descriptor_sets(&info) }
            .context("vkAllocateDescriptorSets")?;
        Ok(SetPool { _pool: pool, _share: share, sets })
    }
}

fn planned_binding(
    (number, plan): (u32, &BindingPlan),
) -> (vk::DescriptorSetLayoutBinding<'static>, Flags) {
    let binding = vk::DescriptorSetLayoutBinding::default()
        .binding(number)
        .descriptor_type(descriptor_type(plan.kind))
        .descriptor_count(plan.count)
        .stage_flags(plan.stages);
    (binding, if plan.update_after_bind { Flags::UPDATE_AFTER_BIND } else { Flags::empty() })
}

fn mirror_binding(
    heap: DescriptorHeapType,
    device: &Device,
) -> (vk::DescriptorSetLayoutBinding<'static>, Flags) {
    let binding = vk::DescriptorSetLayoutBinding::default()
        .descriptor_type(match heap {
            DescriptorHeapType::Sampler => vk::DescriptorType::SAMPLER,
            _ => vk::DescriptorType::MUTABLE_EXT,
        })
        .descriptor_count(mirror_capacity(heap, device.capabilities()))
        .stage_flags(vk::ShaderStageFlags::ALL);
    let flags = Flags::UPDATE_AFTER_BIND
        | Flags::UPDATE_UNUSED_WHILE_PENDING
        | Flags::PARTIALLY_BOUND
        | Flags::VARIABLE_DESCRIPTOR_COUNT;
    (binding, flags)
}

/// Descriptor sets of one layout, and the pool that they live in.
pub struct SetPool {
    _pool: Owned<vk::DescriptorPool>,
    _share: Share,
    /// The sets.
    pub sets: Vec<vk::DescriptorSet>,
}

/// What one descriptor holds. Null handles make a null descriptor.
#[derive(Debug, Clone, Copy)]
pub enum DescriptorInfo {
    /// A range of a buffer.
    Buffer(vk::DescriptorBufferInfo),
    /// A typed buffer.
    Texels(vk::BufferView),
    /// An image or a sampler.
    Image(vk::DescriptorImageInfo),
}

/// Writes that are gathered for one set. Its storage is reused.
#[derive(Default)]
pub struct DescriptorWrites(Vec<([u32; 2], vk::DescriptorType, DescriptorInfo)>);

impl DescriptorWrites {
    /// Adds a write to one element of a binding.
    #[inline]
    pub fn add(
        &mut self,
        binding: u32,
        element: u32,
        ty: vk::DescriptorType,
        info: DescriptorInfo,
    ) {
        self.0.push(([binding, element], ty, info));
    }

    /// Forgets the writes.
    #[inline]
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn raw(&self, set: vk::DescriptorSet) -> SmallVec<[vk::WriteDescriptorSet<'_>; 32]> {
        use std::slice::from_ref;
        let writes = self.0.iter().map(|&([binding, element], ty, ref info)| {
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(binding)
                .dst_array_element(element)
                .descriptor_type(ty);
            match info {
                DescriptorInfo::Buffer(buffer) => write.buffer_info(from_ref(buffer)),
                DescriptorInfo::Texels(view) => write.texel_buffer_view(from_ref(view)),
                DescriptorInfo::Image(image) => write.image_info(from_ref(image)),
            }
        });
        writes.collect()
    }

    /// Carries the writes out, and forgets them.
    ///
    /// # Safety
    ///
    /// Each write suits its binding of `set` and names live objects. No other thread uses the set,
    /// and no list that has bound it will run, unless those bindings are update-after-bind.
    pub unsafe fn update(&mut self, device: &Device, set: vk::DescriptorSet) {
        if !self.0.is_empty() {
            // SAFETY: the caller's contract.
            unsafe { device.raw().update_descriptor_sets(&self.raw(set), &[]) };
        }
        self.clear();
    }

    /// Records the writes as pushed set number `set`.
    ///
    /// # Safety
    ///
    /// `commands` is recording, that set of `layout` is a pushed one, and each write suits its
    /// binding and names live objects.
    #[inline(never)]
    pub unsafe fn push(
        &self,
        device: &Device,
        commands: vk::CommandBuffer,
        (point, layout): (vk::PipelineBindPoint, vk::PipelineLayout),
        set: u32,
    ) {
        let pusher = &device.extensions().push_descriptor;
        // SAFETY: the caller's contract; a pushed set is planned only where the extension is on.
        unsafe {
            pusher.cmd_push_descriptor_set(
                commands,
                point,
                layout,
                set,
                &self.raw(Default::default()),
            );
        }
    }
}
