//! What a pipeline's shaders ask of the root arguments, in the form that a draw reads fastest.

use std::ops::Range;
use std::sync::Arc;

use douze_map::{LayoutPlan, ProgramPlan};
use douze_shader::{Capability, Module, ResourceKind};
use douze_types::{DescriptorHeapDesc, RootSource};
use douze_vk::PipelineLayout;

use super::PipelineChecks;
use crate::device::DeviceShared;
use crate::{Result, RootSignature};

/// Draws or dispatches, which have separate root signatures and arguments.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum BindPoint {
    Graphics,
    Compute,
}

impl BindPoint {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Graphics => "graphics",
            Self::Compute => "compute",
        }
    }
}

pub(crate) struct PipelineBindings {
    pub plan: LayoutPlan,
    pub layout: Arc<PipelineLayout>,
    /// Whether the root words travel in the push constants.
    pub is_pushed: bool,
    /// The bounded runs of views that the shaders read.
    pub tables: Box<[TableRun]>,
    /// One bit for each root parameter whose change needs a new classic set.
    pub set_parameters: u64,
    /// Whether a shader has a texture UAV, whose texture a command need never name.
    pub writes_textures: bool,
    /// Whether a shader dereferences buffer addresses of its own.
    pub uses_addresses: bool,
    /// Present while the debug layer is on.
    pub checks: Option<Arc<PipelineChecks>>,
    /// Whether the shaders log their accesses, for GPU-based validation.
    pub logs_accesses: bool,
}

/// Neighbouring descriptors of one table.
pub(crate) struct TableRun {
    pub parameter: u32,
    /// The root word that says where the table starts.
    pub word: u32,
    /// The descriptors, counted from there.
    pub span: Range<u32>,
}

impl PipelineBindings {
    /// `program` was made for this device from `root` and `modules`. GPU-based validation changes it.
    pub(super) fn new<'a>(
        shared: &DeviceShared,
        program: &mut ProgramPlan,
        root: &RootSignature,
        mut modules: impl Iterator<Item = &'a Module> + Clone,
    ) -> Result<Self> {
        let kinds = modules.clone().flat_map(|module| module.resources()).map(|it| it.kind);
        for kind in kinds.clone().filter(|&kind| douze_shader::abi::ViewArray::of(kind).is_some()) {
            shared.descriptors.null_descriptor(&shared.memory, kind)?;
        }
        let checked = shared.debug.is_some().then(|| Vec::from_iter(modules.clone()));
        let validated = checked.as_ref().filter(|_| shared.gpu_validation.is_some());
        let logs_accesses =
            validated.is_some_and(|it| program.log_accesses(it, shared.vk.capabilities()));
        let (plan, is_pushed) = (&program.layout, root.layout().is_pushed && !logs_accesses);
        let in_set = plan.bindings.iter().filter_map(|binding| binding.source.parameter());
        Ok(Self {
            plan: plan.clone(),
            checks: checked.map(|shaders| PipelineChecks::new(plan, root.desc(), &shaders)),
            logs_accesses,
            // SAFETY: the plan is this device's.
            layout: unsafe { shared.descriptors.pipeline_layout(&plan.pipeline) }?,
            is_pushed,
            tables: table_runs(plan, root),
            set_parameters: in_set
                .fold(if is_pushed { 0 } else { u64::MAX }, |all, bit| all | 1 << bit),
            writes_textures: kinds
                .clone()
                .any(|it| matches!(it, ResourceKind::Texture { writable: true, .. })),
            uses_addresses: modules.any(|module| {
                module.capabilities().contains(&Capability::PhysicalStorageBufferAddresses)
            }),
        })
    }
}

fn table_runs(plan: &LayoutPlan, root: &RootSignature) -> Box<[TableRun]> {
    let views = plan.bindings.iter().filter(|binding| binding.kind != ResourceKind::Sampler);
    let runs = views.filter_map(|binding| {
        let RootSource::Table { parameter, offset, .. } = binding.source else { return None };
        // What lies past the largest heap names nothing, and must not overflow a sum.
        let [start, end] = [offset, offset.saturating_add(binding.count)]
            .map(|index| index.min(DescriptorHeapDesc::MAX_VISIBLE_VIEWS));
        Some(TableRun {
            parameter,
            word: root.layout().words_of(parameter).start,
            span: start..end,
        })
    });
    let mut runs: Vec<_> = runs.collect();
    runs.sort_by_key(|run| (run.parameter, run.span.start));
    runs.dedup_by(|next, kept| {
        let joins = next.parameter == kept.parameter && next.span.start <= kept.span.end;
        kept.span.end = if joins { kept.span.end.max(next.span.end) } else { kept.span.end };
        joins
    });
    runs.into()
}
