//! Pipeline layouts and samplers, each shared by everything on a device that needs an equal one.
//!
//! Sharing layouts is what lets a change of pipeline keep its bindings, and one cached descriptor
//! set serve many pipelines.

use std::sync::Arc;

use douze_map::{BindingPlan, LayoutPlan, SamplerPlan, SetPlan, plan_sampler};
use douze_types::{RootSource, SamplerDesc};
use douze_vk::{PipelineLayout, SetLayout};

use super::interner::Interner;
use super::registry::Registry;
use super::stand_in::StandIn;
use super::tables::TableRange;
use super::{BindingError, Descriptor, RootSignature};
use crate::device::DeviceShared;
use crate::{Device, Features, Result};

pub(super) type Sampler = Arc<douze_vk::Sampler>;

/// A set's plan, and for each binding its static sampler or an empty descriptor.
type SetKey = (SetPlan, Vec<Descriptor>);

#[derive(Default)]
pub(crate) struct DeviceBindings {
    pub registry: Registry,
    samplers: Interner<SamplerPlan, douze_vk::Sampler>,
    sets: Interner<SetKey, BindingSet>,
    layouts: Interner<(LayoutPlan, Vec<SetKey>), BindingLayout>,
}

/// The layout of one descriptor set, and how a draw fills it.
pub(crate) struct BindingSet {
    pub plan: SetPlan,
    pub raw: SetLayout,
    /// One bit for each root parameter that feeds it.
    pub parameters: u64,
    /// The descriptors that are in tables.
    pub(super) ranges: Box<[TableRange]>,
    /// Whether any of those has volatile descriptors.
    pub(super) has_volatile: bool,
    /// By binding.
    pub static_samplers: Vec<Descriptor>,
    /// By binding, where the device has no null descriptors.
    pub stand_ins: Vec<Option<StandIn>>,
}

impl BindingSet {
    /// The binding and the element of the descriptor at `position` in its `ranges`.
    pub(super) fn place_of(&self, mut position: u32) -> [u32; 2] {
        for (number, binding) in (0..).zip(self.plan.bindings()) {
            match position.checked_sub(TableRange::of(binding).map_or(0, |range| range.count)) {
                Some(rest) => position = rest,
                None => return [number, position],
            }
        }
        unreachable!("a position is within its set")
    }
}

/// A pipeline layout, and how a draw fills it.
pub(crate) struct BindingLayout {
    pub plan: LayoutPlan,
    pub raw: PipelineLayout,
    pub sets: Vec<Arc<BindingSet>>,
    /// One bit for each root parameter that must be set.
    pub parameters: u64,
}

fn mask(parameters: impl Iterator<Item = u32>) -> u64 {
    parameters.fold(0, |mask, parameter| mask | 1 << parameter)
}

impl Device {
    /// The layout for `plan`, which was made for this device from `root`.
    pub(crate) fn binding_layout(
        &self,
        plan: &LayoutPlan,
        root: &RootSignature,
    ) -> Result<Arc<BindingLayout>> {
        let static_sampler = |binding: &BindingPlan| match binding.source {
            RootSource::StaticSampler(index) => {
                Descriptor::sampler(&root.desc().static_samplers[index as usize].sampler)
            }
            _ => Descriptor::EMPTY,
        };
        let set_key =
            |set: &SetPlan| (set.clone(), set.bindings().iter().map(static_sampler).collect());
        let key: (_, Vec<SetKey>) = (plan.clone(), plan.sets.iter().map(set_key).collect());
        let shared = self.shared();
        shared.bindings.layouts.get(&key, || {
            let sets = key.1.iter().map(|set| self.binding_set(set)).collect::<Result<Vec<_>>>()?;
            // SAFETY: the plan is this device's, and these are its sets.
            let raw =
                unsafe { PipelineLayout::new(&shared.vk, plan, sets.iter().map(|set| &set.raw)) }?;
            let pushed = mask(plan.pushes.iter().map(|push| push.parameter));
            let parameters = sets.iter().fold(pushed, |all, set| all | set.parameters);
            Ok(BindingLayout { plan: plan.clone(), raw, sets, parameters })
        })
    }

    fn binding_set(&self, key @ (plan, static_samplers): &SetKey) -> Result<Arc<BindingSet>> {
        let shared = self.shared();
        let stand_in = |binding: &BindingPlan| match shared.has(Features::NULL_DESCRIPTOR) {
            true => Ok(None),
            false => StandIn::new(self, binding.kind),
        };
        shared.bindings.sets.get(key, || {
            let ranges = TableRange::joined(plan.bindings());
            Ok(BindingSet {
                plan: plan.clone(),
                // SAFETY: the plan is this device's.
                raw: unsafe { SetLayout::new(&shared.vk, plan) }?,
                parameters: mask(plan.bindings().iter().filter_map(|it| it.source.parameter())),
                has_volatile: ranges.iter().any(|range| range.is_volatile),
                ranges,
                static_samplers: static_samplers.clone(),
                stand_ins: plan.bindings().iter().map(stand_in).collect::<Result<_>>()?,
            })
        })
    }
}

impl DeviceShared {
    /// The Vulkan sampler of a descriptor. One that is no sampler gets the default.
    pub(super) fn sampler(&self, descriptor: Descriptor) -> Result<Sampler> {
        let capabilities = self.vk.capabilities();
        let desc = descriptor.sampler_desc().filter(|desc| SamplerDesc::check(desc).is_ok());
        let plan = plan_sampler(&desc.unwrap_or_default(), capabilities)?;
        // SAFETY: the plan is this device's.
        self.bindings.samplers.get(&plan, || match unsafe { self.vk.create_sampler(&plan) } {
            Err(douze_vk::Error::TooManySamplers { what, limit }) => {
                Err(BindingError::TooManySamplers { what, limit }.into())
            }
            result => Ok(result?),
        })
    }
}
