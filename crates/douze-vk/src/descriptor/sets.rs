//! Classic descriptor sets: their layouts, their pools and writes to them.

use std::sync::Arc;

use ash::vk;
use douze_map::SetBinding;
use smallvec::SmallVec;

use crate::{BufferRange, Context, Device, Owned, Quota, Result, Share};

/// The pools of a [`SetArena`] double between these numbers of sets. Most recordings need few, and
/// the quota counts them all.
const POOL_SETS: [u32; 2] = [4, 256];
/// The descriptors of each type that such a pool has for each set, unless one set needs more.
const DESCRIPTORS_PER_SET: u32 = 8;

const TYPES: [vk::DescriptorType; 7] = {
    use vk::DescriptorType as Type;
    [
        Type::SAMPLER,
        Type::SAMPLED_IMAGE,
        Type::STORAGE_IMAGE,
        Type::UNIFORM_TEXEL_BUFFER,
        Type::STORAGE_TEXEL_BUFFER,
        Type::UNIFORM_BUFFER,
        Type::STORAGE_BUFFER,
    ]
};

/// A number of descriptors for each of [`TYPES`].
type Counts = [u32; TYPES.len()];

/// The layout of one descriptor set.
pub struct SetLayout {
    raw: Owned<vk::DescriptorSetLayout>,
    counts: Counts,
    is_updated_after_bind: bool,
}

impl SetLayout {
    /// Numbers `bindings` from 0, and gives each of them `flags`. `immutable` gives the sampler of
    /// a binding, if it has one for good.
    ///
    /// # Safety
    ///
    /// The bindings are within the device's limits, and it has the features of `flags`. Only a
    /// binding of one sampler is immutable, and that sampler outlives the layout and its sets.
    pub unsafe fn new(
        device: &Arc<Device>,
        bindings: &[SetBinding],
        flags: vk::DescriptorBindingFlags,
        immutable: impl Fn(usize) -> Option<vk::Sampler>,
    ) -> Result<Self> {
        let samplers: Vec<_> = (0..bindings.len()).map(immutable).collect();
        let declared = (0..).zip(bindings).zip(&samplers).map(|((number, binding), sampler)| {
            let declared = vk::DescriptorSetLayoutBinding::default().binding(number);
            let declared = match sampler {
                Some(sampler) => declared.immutable_samplers(std::slice::from_ref(sampler)),
                None => declared.descriptor_count(binding.count),
            };
            declared.descriptor_type(binding.descriptor_type).stage_flags(binding.stages)
        });
        let (declared, all_flags) = (Vec::from_iter(declared), vec![flags; bindings.len()]);
        let mut all_flags =
            vk::DescriptorSetLayoutBindingFlagsCreateInfo::default().binding_flags(&all_flags);
        let mut info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&declared);
        let is_updated_after_bind = flags.contains(vk::DescriptorBindingFlags::UPDATE_AFTER_BIND);
        if is_updated_after_bind {
            info.flags = vk::DescriptorSetLayoutCreateFlags::UPDATE_AFTER_BIND_POOL;
            info = info.push_next(&mut all_flags);
        }
        let create = |raw: &ash::Device| {
            // SAFETY: the caller's contract.
            unsafe { raw.create_descriptor_set_layout(&info, None) }
        };
        // SAFETY: `create` gives a new layout.
        let raw = unsafe { device.own("vkCreateDescriptorSetLayout", create) }?;
        let count = |wanted| {
            let of_type = bindings.iter().filter(|binding| binding.descriptor_type == wanted);
            of_type.map(|binding| binding.count).sum()
        };
        Ok(Self { raw, counts: TYPES.map(count), is_updated_after_bind })
    }

    pub(crate) fn raw(&self) -> vk::DescriptorSetLayout {
        self.raw.raw()
    }

    pub(crate) fn device(&self) -> &Arc<Device> {
        self.raw.device()
    }

    /// One set, which lives as long as the pool that comes with it.
    pub(crate) fn allocate_one(&self) -> Result<(SetPool, vk::DescriptorSet)> {
        let mut pool = SetPool::new(self.device(), 1, self.counts, self.is_updated_after_bind)?;
        let set = pool.allocate(self)?;
        Ok((pool, set))
    }
}

pub(crate) struct SetPool {
    raw: Owned<vk::DescriptorPool>,
    _share: Share,
    /// The sets and the descriptors that are left.
    room: (u32, Counts),
}

impl SetPool {
    fn new(device: &Arc<Device>, sets: u32, counts: Counts, after_bind: bool) -> Result<Self> {
        let _share = device.take(Quota::DescriptorSets, sets.into())?;
        let sizes = TYPES.into_iter().zip(counts).filter(|&(_, count)| count > 0);
        let sizes: Vec<_> = sizes
            .map(|(ty, descriptor_count)| vk::DescriptorPoolSize { ty, descriptor_count })
            .collect();
        let mut info = vk::DescriptorPoolCreateInfo::default().max_sets(sets).pool_sizes(&sizes);
        if after_bind {
            info.flags = vk::DescriptorPoolCreateFlags::UPDATE_AFTER_BIND;
        }
        // SAFETY: every size is above zero, and the flag's feature is one that a layout has.
        let raw = unsafe {
            device.own("vkCreateDescriptorPool", |raw| raw.create_descriptor_pool(&info, None))
        }?;
        Ok(Self { raw, _share, room: (sets, counts) })
    }

    fn has_room_for(&self, layout: &SetLayout) -> bool {
        self.room.0 > 0 && self.room.1.iter().zip(layout.counts).all(|(&left, taken)| left >= taken)
    }

    /// The pool has room, and is of the layout's device and kind.
    fn allocate(&mut self, layout: &SetLayout) -> Result<vk::DescriptorSet> {
        let layouts = [layout.raw()];
        let info = vk::DescriptorSetAllocateInfo::default().descriptor_pool(self.raw.raw());
        let (device, mut set) = (self.raw.device().raw(), vk::DescriptorSet::null());
        // ash's wrapper would allocate a `Vec` for every set.
        let allocate = device.fp_v1_0().allocate_descriptor_sets;
        // SAFETY: `&mut self` is exclusive access to the pool, the layout is alive, and one layout
        // gives one set.
        let status = unsafe { allocate(device.handle(), &info.set_layouts(&layouts), &mut set) };
        status.result().context("vkAllocateDescriptorSets")?;
        self.room.0 -= 1;
        self.room.1.iter_mut().zip(layout.counts).for_each(|(left, taken)| *left -= taken);
        Ok(set)
    }
}

/// Sets that are written once, and all freed together.
#[derive(Default)]
pub(crate) struct SetArena {
    /// Only the last has room.
    pools: Vec<SetPool>,
    sets: u32,
}

impl SetArena {
    /// A set that holds `writes`, and lives as long as the arena.
    ///
    /// # Safety
    ///
    /// `layout` is not update-after-bind, and is of the same device as every other. Each write suits
    /// its binding and names live objects.
    pub unsafe fn allocate(
        &mut self,
        layout: &SetLayout,
        writes: &DescriptorWrites,
    ) -> Result<vk::DescriptorSet> {
        if !self.pools.last().is_some_and(|pool| pool.has_room_for(layout)) {
            let sets = self.sets.clamp(POOL_SETS[0], POOL_SETS[1]);
            let counts = layout.counts.map(|count| count.max(DESCRIPTORS_PER_SET * sets));
            self.pools.push(SetPool::new(layout.device(), sets, counts, false)?);
        }
        let last = self.pools.len() - 1;
        let set = self.pools[last].allocate(layout)?;
        self.sets += 1;
        // SAFETY: the set is new, and the caller vouches for the writes.
        unsafe { writes.update(layout.device(), set) };
        Ok(set)
    }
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

impl DescriptorInfo {
    /// An image, and the layout that shaders find it in.
    pub fn image(view: vk::ImageView, layout: vk::ImageLayout) -> Self {
        Self::Image(vk::DescriptorImageInfo::default().image_view(view).image_layout(layout))
    }

    /// `range` bytes of a buffer.
    pub fn buffer(BufferRange { buffer, offset }: BufferRange, range: u64) -> Self {
        Self::Buffer(vk::DescriptorBufferInfo { buffer, offset, range })
    }

    pub(super) fn sampler(sampler: vk::Sampler) -> Self {
        Self::Image(vk::DescriptorImageInfo::default().sampler(sampler))
    }
}

/// Writes that are gathered for one set.
#[derive(Default)]
pub struct DescriptorWrites(SmallVec<[([u32; 2], vk::DescriptorType, DescriptorInfo); 8]>);

impl DescriptorWrites {
    /// Adds a write to one element of a binding.
    pub fn add(
        &mut self,
        binding: u32,
        element: u32,
        ty: vk::DescriptorType,
        info: DescriptorInfo,
    ) {
        self.0.push(([binding, element], ty, info));
    }

    /// Carries the writes out.
    ///
    /// # Safety
    ///
    /// Each write suits its binding of `set` and names live objects. No other thread uses the set,
    /// and no list that has bound it will run, unless those bindings are update-after-bind.
    pub unsafe fn update(&self, device: &Device, set: vk::DescriptorSet) {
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
        // SAFETY: the caller's contract.
        unsafe { device.raw().update_descriptor_sets(&SmallVec::<[_; 8]>::from_iter(writes), &[]) };
    }
}
