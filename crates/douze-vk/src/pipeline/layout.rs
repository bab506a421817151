//! Pipeline layouts, each shared by every pipeline of a device that needs an equal one. That is
//! what lets a change of pipeline keep its bindings.

use std::sync::Arc;

use arrayvec::ArrayVec;
use ash::vk;
use douze_map::PipelineLayoutPlan;

use crate::descriptor::SetPool;
use crate::generated::SequenceLayouts;
use crate::{DescriptorTable, Device, Owned, Result, Sampler, SetLayout};

/// A pipeline layout, and the sets of it that never change.
pub struct PipelineLayout {
    pub(crate) sequences: SequenceLayouts,
    raw: Owned<vk::PipelineLayout>,
    fixed_sets: ArrayVec<vk::DescriptorSet, 2>,
    _static_sampler_pool: Option<SetPool>,
    /// The set of the plan's bindings, if it has any.
    own_set: Option<SetLayout>,
    _static_samplers: Vec<Option<Arc<Sampler>>>,
    /// Owns the device-wide arrays.
    _table: Arc<DescriptorTable>,
}

impl DescriptorTable {
    /// The layout of `plan`.
    ///
    /// # Safety
    ///
    /// `plan` was made for this device.
    pub unsafe fn pipeline_layout(
        self: &Arc<Self>,
        plan: &PipelineLayoutPlan,
    ) -> Result<Arc<PipelineLayout>> {
        // SAFETY: the caller's contract.
        let create = || unsafe { PipelineLayout::new(self, plan) }.map(Arc::new);
        Ok(self.layouts.get(plan, |_| false, create)?.0)
    }
}

impl PipelineLayout {
    unsafe fn new(table: &Arc<DescriptorTable>, plan: &PipelineLayoutPlan) -> Result<Self> {
        let (device, arrays) = (table.device(), table.array_set());
        let samplers = plan.static_samplers.iter().map(|plan| {
            // SAFETY: the plan is this device's.
            plan.as_ref().map(|plan| unsafe { table.sampler(plan) }).transpose()
        });
        let samplers = samplers.collect::<Result<Vec<_>>>()?;
        // Beside the arrays, static samplers count against the same, far higher limits.
        let flags = match arrays {
            Some(_) => vk::DescriptorBindingFlags::UPDATE_AFTER_BIND,
            None => vk::DescriptorBindingFlags::empty(),
        };
        let own_set = (!plan.bindings.is_empty()).then(|| {
            let immutable = |binding: usize| Some(samplers.get(binding)?.as_ref()?.raw());
            // SAFETY: a plan stays within the device's limits, and the samplers are dropped last.
            unsafe { SetLayout::new(device, &plan.bindings, flags, immutable) }
        });
        let own_set = own_set.transpose()?;
        let sampler_set = own_set.as_ref().filter(|_| arrays.is_some());
        let (pool, sampler_set) = sampler_set.map(SetLayout::allocate_one).transpose()?.unzip();

        let set_layouts = arrays.map(|(layout, _)| layout).into_iter().chain(&own_set);
        let set_layouts: ArrayVec<_, 2> = set_layouts.map(SetLayout::raw).collect();
        let (stage_flags, size) = (vk::ShaderStageFlags::ALL, 4 * plan.push_words);
        let range = (size > 0).then_some(vk::PushConstantRange { stage_flags, offset: 0, size });
        let info = vk::PipelineLayoutCreateInfo::default()
            .set_layouts(&set_layouts)
            .push_constant_ranges(range.as_slice());
        // SAFETY: the set layouts are alive, and a plan stays within the device's limits.
        let raw = unsafe {
            device.own("vkCreatePipelineLayout", |raw| raw.create_pipeline_layout(&info, None))
        }?;
        Ok(Self {
            sequences: SequenceLayouts::default(),
            raw,
            fixed_sets: arrays.map(|(_, set)| set).into_iter().chain(sampler_set).collect(),
            _static_sampler_pool: pool,
            own_set,
            _static_samplers: samplers,
            _table: table.clone(),
        })
    }

    /// The device that made it.
    pub fn device(&self) -> &Arc<Device> {
        self.raw.device()
    }

    /// The handle.
    #[inline]
    pub fn raw(&self) -> vk::PipelineLayout {
        self.raw.raw()
    }

    /// With descriptors on the GPU, all of its sets: the arrays, then any static samplers.
    #[inline]
    pub fn fixed_sets(&self) -> &[vk::DescriptorSet] {
        &self.fixed_sets
    }

    /// Without descriptors on the GPU, the layout of the one set that draws fill, if it has one.
    #[inline]
    pub fn classic_set(&self) -> Option<&SetLayout> {
        self.own_set.as_ref().filter(|_| self.fixed_sets.is_empty())
    }
}
