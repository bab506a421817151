//! Compiles groups of shaders into Vulkan libraries and pipelines.

use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use ash::vk;
use douze_map::{PipelineLayoutPlan, ProgramPlan, RayConfig, plan_ray_layout, stage_flag};
use douze_types::{ShaderIdentifier, ShaderStage};
use douze_vk::{Owned, PipelineLayout, Program, RayParts};
use rustc_hash::{FxHashMap, FxHashSet};

use super::bind::{BoundShader, Group};
use crate::pipeline::{Pipeline, PipelineBindings};
use crate::{Device, PipelineCache, PipelineState, Result, RootSignature};

/// One Vulkan library or pipeline.
pub(super) struct Unit {
    pub raw: Owned<vk::Pipeline>,
    pub config: RayConfig,
    /// Its own, which come before those of its libraries.
    groups: Vec<Group>,
    identifiers: Vec<ShaderIdentifier>,
    libraries: Vec<Arc<Unit>>,
    _layout: Arc<PipelineLayout>,
}

/// What the shader records of an export run. An empty hit group is in no unit, since a null
/// identifier does the same.
#[derive(Clone, Default)]
pub(super) struct CompiledGroup(pub Option<(Arc<Unit>, usize)>);

impl CompiledGroup {
    pub fn identifier(&self) -> &ShaderIdentifier {
        self.0.as_ref().map_or(&ShaderIdentifier::NULL, |(unit, index)| &unit.identifiers[*index])
    }

    pub fn group(&self) -> &Group {
        const EMPTY: &Group = &[None, None, None, None];
        self.0.as_ref().map_or(EMPTY, |(unit, index)| &unit.groups[*index])
    }

    /// The stack that the shader at `place` of the group takes, if there is one.
    pub fn stack_size(&self, place: usize) -> Option<u64> {
        let (unit, index) = self.0.as_ref().filter(|_| self.group()[place].is_some())?;
        // SAFETY: the unit has that group, and the group that shader.
        Some(unsafe { unit.raw.shader_stack_size(*index, place) })
    }
}

impl Unit {
    /// # Safety
    ///
    /// The groups and the libraries are of `device`, and the latter have `config`. The device has
    /// all that this needs. There is some shader, and a ray generation shader unless `is_library`.
    pub unsafe fn compile(
        device: &Device,
        (groups, libraries): (Vec<Group>, Vec<Arc<Self>>),
        config: RayConfig,
        is_library: bool,
        cache: Option<&PipelineCache>,
    ) -> Result<Arc<Self>> {
        let (mut numbers, mut code) = (FxHashMap::default(), Vec::new());
        let mut number_of = |shader: &Arc<BoundShader>| {
            *numbers.entry(Arc::as_ptr(shader)).or_insert_with(|| {
                code.push((
                    stage_flag(shader.module.stage()),
                    shader.module.rebind(&shader.rebinding),
                ));
                code.len() as u32 - 1
            })
        };
        let numbered = |group: &Group| group.each_ref().map(|it| it.as_ref().map(&mut number_of));
        let numbered: Vec<_> = groups.iter().map(numbered).collect();
        let raw_libraries: Vec<_> = libraries.iter().map(|library| library.raw.raw()).collect();
        let parts = RayParts { groups: &numbered, libraries: &raw_libraries, config, is_library };
        // SAFETY: every shader was planned for this layout, and whoever made it vouched for its
        // code. The rest is the caller's contract.
        unsafe {
            let layout = device.shared().descriptors.pipeline_layout(&PipelineLayoutPlan::RAYS)?;
            let program = Program::new(layout.device(), &code)?;
            let raw = program.compile_rays(&layout, &parts, PipelineCache::raw(cache))?;
            let identifiers = raw.shader_identifiers(groups.len())?;
            Ok(Arc::new(Self { raw, config, groups, identifiers, libraries, _layout: layout }))
        }
    }

    /// In the order in which Vulkan numbers them.
    pub fn all_groups(&self) -> impl Iterator<Item = &Group> + Clone {
        self.groups.iter().chain(self.libraries.iter().flat_map(|library| &library.groups))
    }

    /// The stack that D3D12 gives a pipeline whose size has not been set.
    fn default_stack_size(&self) -> u64 {
        use ShaderStage::*;
        let mut largest = FxHashMap::<ShaderStage, u64>::default();
        for (index, group) in self.all_groups().enumerate() {
            for (place, shader) in
                group.iter().enumerate().filter_map(|(at, it)| Some((at, it.as_ref()?)))
            {
                let size = largest.entry(shader.module.stage()).or_default();
                // SAFETY: the unit has that group, and the group that shader.
                *size = unsafe { self.raw.shader_stack_size(index, place) }.max(*size);
            }
        }
        let of = |stage| largest.get(&stage).copied().unwrap_or(0);
        let (depth, shading) =
            (u64::from(self.config.pipeline.max_recursion_depth), of(ClosestHit).max(of(Miss)));
        of(RayGeneration)
            + depth.min(1) * shading.max(of(Intersection) + of(AnyHit))
            + depth.saturating_sub(1) * shading
            + 2 * of(Callable)
    }
}

/// A Vulkan pipeline that rays can be dispatched with.
pub(crate) struct RayPipeline {
    pub(super) unit: Arc<Unit>,
    stack_size: AtomicU32,
}

impl RayPipeline {
    pub(super) fn new(unit: Arc<Unit>) -> Arc<Self> {
        let pipeline = Self { stack_size: AtomicU32::new(0), unit };
        pipeline.set_stack_size(pipeline.unit.default_stack_size());
        Arc::new(pipeline)
    }

    #[inline]
    pub fn stack_size(&self) -> u32 {
        self.stack_size.load(Ordering::Relaxed)
    }

    /// Like D3D12, passes over a size that no device has.
    pub(super) fn set_stack_size(&self, size: u64) {
        if size < u32::MAX.into() {
            self.stack_size.store(size as u32, Ordering::Relaxed);
        }
    }

    /// The pipeline as a command list sees it under each global root signature of its shaders. One
    /// without parameters suits any, and comes last.
    pub(super) fn by_root_signature(
        self: &Arc<Self>,
        device: &Device,
    ) -> Result<Vec<PipelineState>> {
        let mut seen = FxHashSet::default();
        let shaders = self.unit.all_groups().flatten().flatten();
        let shaders: Vec<_> = shaders.filter(|shader| seen.insert(Arc::as_ptr(shader))).collect();
        let mut signatures = Vec::<&RootSignature>::new();
        for shader in &shaders {
            signatures.extend(Some(&shader.global).filter(|it| !signatures.contains(it)));
        }
        signatures.sort_by_key(|signature| signature.parameters().is_empty());
        let pipeline = |signature: &RootSignature| {
            let suits = |it: &&&Arc<BoundShader>| {
                it.global == *signature || it.global.parameters().is_empty()
            };
            let shaders = shaders.iter().filter(suits);
            let layout =
                plan_ray_layout(shaders.clone().map(|it| it.as_planned()), device.capabilities())?;
            let (mut program, modules) =
                (ProgramPlan { layout, rebindings: Vec::new() }, shaders.map(|it| &*it.module));
            let bindings =
                PipelineBindings::new(device.shared(), &mut program, signature, modules)?;
            let raw = &self.unit.raw;
            Ok(PipelineState(Arc::new(Pipeline {
                // SAFETY: `rays` keeps the owner of the handle alive for as long as this.
                raw: unsafe { Owned::borrowed(raw.device(), raw.raw()) },
                graphics: None,
                rays: Some(self.clone()),
                // Only the GPU knows what shader records and instances point to.
                bindings: PipelineBindings { is_pushed: false, uses_addresses: true, ..bindings },
                signature: signature.clone(),
                by_address: Default::default(),
            })))
        };
        signatures.into_iter().map(pipeline).collect()
    }
}
