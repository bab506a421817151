//! Decides what a new state object compiles, and what it takes from those that it builds on.

use std::sync::Arc;

use douze_map::{Features, PipelineError, RayConfig};
use douze_types::{ShaderStage, StateObjectError, StateObjectFlags, StateObjectType};
use rustc_hash::FxHashSet;

use super::StateObjectDesc;
use super::bind::{Group, GroupBinder};
use super::compile::{CompiledGroup, RayPipeline, Unit};
use super::gather::Gathered;
use crate::{Device, Error, Result, UsageError};

impl Gathered {
    pub fn config(&self) -> Result<RayConfig, StateObjectError> {
        Ok(RayConfig {
            shader: self.shader_config.ok_or(StateObjectError::MissingConfig { kind: "shader" })?,
            pipeline: self
                .pipeline_config
                .ok_or(StateObjectError::MissingConfig { kind: "pipeline" })?,
        })
    }

    /// Compiles each export that can be, and links them if they make a pipeline that can start rays.
    pub fn link(
        &mut self,
        device: &Device,
        desc: &StateObjectDesc<'_>,
    ) -> Result<Option<Arc<RayPipeline>>> {
        let is_collection = desc.object_type == StateObjectType::Collection;
        let may_wait = is_collection
            && self
                .flags
                .contains(StateObjectFlags::ALLOW_LOCAL_DEPENDENCIES_ON_EXTERNAL_DEFINITIONS);
        let config = match self.config() {
            Err(_) if may_wait || self.exports.is_empty() => return Ok(None),
            config => config?,
        };
        config.check(device.capabilities())?;
        if !config.pipeline.flags.is_empty()
            && !device.shared().has(Features::RAY_PRIMITIVE_CULLING)
        {
            return Err(UsageError::Unsupported { feature: "rayTraversalPrimitiveCulling" }.into());
        }
        let (names, groups) = self.bind(device, desc, config, may_wait)?;
        let (mut seen, mut libraries) = (FxHashSet::default(), Vec::new());
        for (unit, _) in self.exports.values().filter_map(|it| it.compiled.as_ref()?.0.as_ref()) {
            libraries.extend(seen.insert(Arc::as_ptr(unit)).then(|| unit.clone()));
        }
        let all = groups.iter().chain(libraries.iter().flat_map(|library| library.all_groups()));
        let can_run = all
            .filter_map(|group| group[0].as_ref())
            .any(|it| it.module.stage() == ShaderStage::RayGeneration)
            && !is_collection;
        let has_libraries = device.shared().has(Features::RAY_LIBRARIES);
        let may_grow =
            has_libraries && self.flags.contains(StateObjectFlags::ALLOW_STATE_OBJECT_ADDITIONS);

        // SAFETY: `bind` has left only libraries of this config, which exist only where the device
        // has the feature. Each group has a shader, and `can_run` is checked before each pipeline.
        let compile = |parts, is_library| unsafe {
            Unit::compile(device, parts, config, is_library, desc.cache)
        };
        let (own, linked) = if can_run && !may_grow {
            let unit = compile((groups, libraries), false)?;
            (Some(unit.clone()), Some(unit))
        } else {
            let own =
                (has_libraries && !groups.is_empty()).then(|| compile((groups, Vec::new()), true));
            let own = own.transpose()?;
            libraries.extend(own.clone());
            (own, can_run.then(|| compile((Vec::new(), libraries), false)).transpose()?)
        };
        for (index, name) in names.iter().enumerate() {
            if let Some((export, unit)) = self.exports.get_mut(name).zip(own.clone()) {
                export.compiled = Some(CompiledGroup(Some((unit, index))));
            }
        }
        Ok(linked.map(RayPipeline::new))
    }

    /// The exports that are still to be compiled, and their shaders.
    fn bind(
        &mut self,
        device: &Device,
        desc: &StateObjectDesc<'_>,
        config: RayConfig,
        may_wait: bool,
    ) -> Result<(Vec<String>, Vec<Group>)> {
        let mut binder = GroupBinder::new(device, desc.cache, &self.exports, config)?;
        let mut found = Vec::new();
        for (name, export) in &self.exports {
            let group = match &export.compiled {
                // Vulkan links no library of another configuration.
                Some(it) => {
                    it.0.as_ref()
                        .filter(|(unit, _)| unit.config != config)
                        .map(|_| it.group().clone())
                }
                None => match binder.group(name, export) {
                    Err(
                        Error::StateObject(StateObjectError::UnknownExport { .. })
                        | Error::Pipeline(
                            PipelineError::NotInRootSignature { .. }
                            | PipelineError::HeapNotIndexed { .. },
                        ),
                    ) if may_wait => None,
                    group => group?,
                },
            };
            found.extend(group.map(|group| (name.clone(), group)));
        }
        found.retain(|(name, group)| {
            let is_empty = group.iter().all(Option::is_none);
            if let Some(export) = self.exports.get_mut(name) {
                export.compiled = is_empty.then(CompiledGroup::default);
            }
            !is_empty
        });
        Ok(found.into_iter().unzip())
    }
}
