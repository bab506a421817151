//! Finds the shaders of each export, and matches their resources with their root signatures.

use std::sync::Arc;

use douze_map::{RayConfig, RayShader};
use douze_shader::{Module, Placement, Rebinding};
use douze_types::{HitGroupType, ShaderStage, StateObjectError};
use douze_vk::SamplerView;
use rustc_hash::FxHashMap;

use super::exports::{Definition, Export, Exports, RootKind, plain};
use crate::pipeline::library::Function;
use crate::{Device, PipelineCache, Result, RootSignature};

/// A shader, ready to be compiled for its root signatures.
pub(super) struct BoundShader {
    pub module: Arc<Module>,
    pub global: RootSignature,
    pub local: Option<RootSignature>,
    pub rebinding: Rebinding,
    /// Its code names their slots.
    _static_samplers: Vec<Arc<SamplerView>>,
}

/// What one shader record runs, in the order of a [`ShaderGroup`](douze_vk::ShaderGroup).
pub(super) type Group = [Option<Arc<BoundShader>>; 4];

/// The stages of a [`Group`] after the first.
pub(super) const HIT_STAGES: [ShaderStage; 3] =
    [ShaderStage::ClosestHit, ShaderStage::AnyHit, ShaderStage::Intersection];

impl BoundShader {
    pub fn as_planned(&self) -> RayShader<'_> {
        let local = self.local.as_ref().map(RootSignature::desc);
        RayShader { module: &self.module, global: self.global.desc(), local }
    }
}

pub(super) struct GroupBinder<'a> {
    device: &'a Device,
    cache: Option<&'a PipelineCache>,
    exports: &'a Exports,
    config: RayConfig,
    /// The global root signature of a shader that is associated with none.
    fallback: RootSignature,
    /// By the name of their export. Hit groups often share a shader.
    bound: FxHashMap<&'a str, Vec<Arc<BoundShader>>>,
}

impl<'a> GroupBinder<'a> {
    pub fn new(
        device: &'a Device,
        cache: Option<&'a PipelineCache>,
        exports: &'a Exports,
        config: RayConfig,
    ) -> Result<Self> {
        let kind = RootKind::Global;
        let mut globals =
            exports.iter().filter_map(|(name, it)| it.roots[kind as usize].get(name, kind).ok()?);
        let fallback = match globals.next().filter(|&first| globals.all(|other| other == first)) {
            Some(only) => only.clone(),
            None => device.create_root_signature(&Default::default())?,
        };
        Ok(Self { device, cache, exports, config, fallback, bound: FxHashMap::default() })
    }

    /// The shaders of an export, or `None` if it is a shader that only a hit group can run.
    pub fn group(&mut self, name: &'a str, export: &'a Export) -> Result<Option<Group>> {
        let desc = match &export.definition {
            Definition::Shader(function) if HIT_STAGES.contains(&function.shader.stage()) => {
                return Ok(None);
            }
            Definition::Shader(function) => {
                return Ok(Some([
                    Some(self.shader(name, function, [export; 2])?),
                    None,
                    None,
                    None,
                ]));
            }
            Definition::HitGroup(desc) => desc,
        };
        if desc.intersection.is_some() != (desc.group_type == HitGroupType::ProceduralPrimitive) {
            return Err(StateObjectError::Intersection {
                group: name.into(),
                group_type: desc.group_type,
            }
            .into());
        }
        let (mut group, imports) =
            (Group::default(), [&desc.closest_hit, &desc.any_hit, &desc.intersection]);
        for ((place, import), expected) in group[1..].iter_mut().zip(imports).zip(HIT_STAGES) {
            let Some(import) = import.as_deref().map(plain) else { continue };
            let user = || format!("hit group `{name}`");
            let missing = || StateObjectError::UnknownExport { name: import.into(), user: user() };
            let shader = self.exports.get(import).ok_or_else(missing)?;
            *place = Some(match &shader.definition {
                Definition::Shader(function) if function.shader.stage() == expected => {
                    self.shader(import, function, [shader, export])?
                }
                _ => {
                    let (group, name) = (name.into(), import.into());
                    return Err(StateObjectError::ImportStage { group, name, expected }.into());
                }
            });
        }
        Ok(Some(group))
    }

    /// A shader has the associations of its own export and of its group's.
    fn shader(
        &mut self,
        name: &'a str,
        function: &Function,
        [own, group]: [&Export; 2],
    ) -> Result<Arc<BoundShader>> {
        let [global, local] = RootKind::ALL.map(|kind| {
            let mut choice = own.roots[kind as usize].clone();
            choice.offer(&group.roots[kind as usize]);
            choice.get(name, kind).map(Option::<&_>::cloned)
        });
        let (global, local) = (global?.unwrap_or_else(|| self.fallback.clone()), local?);
        let known = self.bound.entry(name).or_default();
        if let Some(same) = known.iter().find(|it| it.global == global && it.local == local) {
            return Ok(same.clone());
        }
        let (needed, allowed) = (function.sizes, self.config.shader);
        for (what, size, limit) in [
            ("payload", needed.max_payload_size, allowed.max_payload_size),
            ("attributes", needed.max_attribute_size, allowed.max_attribute_size),
        ] {
            if size > limit {
                return Err(StateObjectError::ShaderOverConfig {
                    name: name.into(),
                    what,
                    size,
                    limit,
                }
                .into());
            }
        }
        let module = self.device.module_of(&function.shader, self.cache)?;
        let shader = RayShader {
            module: &module,
            global: global.desc(),
            local: local.as_ref().map(RootSignature::desc),
        };
        let plan = shader.plan(self.device.capabilities())?;
        let (mut rebinding, mut samplers) = (plan.rebinding, Vec::new());
        for (resource, sampler) in &plan.static_samplers {
            // SAFETY: the plan has just been made for this device.
            let (view, _) = unsafe { self.device.shared().samplers.view(sampler) }?;
            rebinding.placements[*resource] = Placement::Slot { slot: view.slot() };
            samplers.push(view);
        }
        let bound =
            Arc::new(BoundShader { module, global, local, rebinding, _static_samplers: samplers });
        known.push(bound.clone());
        Ok(bound)
    }
}
