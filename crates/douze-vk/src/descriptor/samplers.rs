//! Samplers as descriptors. A device has one Vulkan sampler for each behaviour.

use std::sync::Arc;

use douze_map::{SamplerPlan, array_length};
use douze_shader::ResourceKind;
use douze_shader::abi::ViewArray;

use super::{Content, Descriptor, DescriptorInfo, DescriptorTable, Interner, Lease, RecordHandle};
use crate::{Result, Sampler};

const SAMPLER: Content =
    Content::View { kind: ResourceKind::Sampler, has_atomics: false, elements: 0 };

/// A sampler, and its record.
pub struct SamplerView {
    record: RecordHandle,
    sampler: Arc<Sampler>,
    /// Whether it has a comparison filter.
    pub compares: bool,
}

impl SamplerView {
    /// Its slot of the device-wide array, with descriptors on the GPU.
    pub fn slot(&self) -> u32 {
        self.record.slot().unwrap_or(0)
    }

    /// Its Vulkan descriptor.
    pub fn info(&self) -> DescriptorInfo {
        DescriptorInfo::sampler(self.sampler.raw())
    }
}

/// The samplers that one device's heaps name.
pub struct SamplerCache {
    table: Arc<DescriptorTable>,
    views: Interner<SamplerPlan, SamplerView>,
    /// Copying a descriptor of a kept sampler takes no lock, so the first few are kept for good.
    most_kept: usize,
}

impl SamplerCache {
    /// A cache with no samplers.
    pub fn new(table: &Arc<DescriptorTable>) -> Self {
        let capabilities = table.device.capabilities();
        let slots = table.is_on_gpu().then(|| array_length(ViewArray::Sampler, capabilities));
        let limit = capabilities.limits.max_sampler_allocation_count.min(slots.unwrap_or(4096));
        Self { table: table.clone(), views: Interner::default(), most_kept: limit as usize / 8 }
    }

    /// A descriptor of the sampler of `plan`.
    ///
    /// # Safety
    ///
    /// `plan` was made for this device.
    pub unsafe fn descriptor(&self, plan: &SamplerPlan) -> Result<Descriptor> {
        // SAFETY: the caller's contract.
        let (view, is_kept) = unsafe { self.view(plan) }?;
        let entry = view.record.entry();
        Ok(Descriptor { entry, lease: (!is_kept).then_some(view as Lease), ..Default::default() })
    }

    /// The sampler of `plan`, and whether the cache keeps it for good.
    ///
    /// # Safety
    ///
    /// `plan` was made for this device.
    pub unsafe fn view(&self, plan: &SamplerPlan) -> Result<(Arc<SamplerView>, bool)> {
        // A device may have as few as 32 custom borders.
        let keeps = |kept| kept < self.most_kept && plan.custom_border.is_none();
        self.views.get(plan, keeps, || {
            let record = self.table.reserve(SAMPLER)?;
            // SAFETY: the caller's contract.
            let sampler = unsafe { self.table.sampler(plan) }?;
            let view = Arc::new(SamplerView { record, sampler, compares: plan.compare.is_some() });

            // SAFETY: the record is new, and is dropped before its sampler.
            unsafe { view.record.publish(Arc::downgrade(&view) as _, Some(view.info())) };
            Result::Ok(view)
        })
    }
}

impl DescriptorTable {
    /// The one Vulkan sampler of `plan`, for descriptors and static samplers alike.
    ///
    /// # Safety
    ///
    /// `plan` was made for this device.
    pub(crate) unsafe fn sampler(&self, plan: &SamplerPlan) -> Result<Arc<Sampler>> {
        // SAFETY: the caller's contract.
        let create = || unsafe { self.device.create_sampler(plan) }.map(Arc::new);
        Ok(self.samplers.get(plan, |_| false, create)?.0)
    }
}
