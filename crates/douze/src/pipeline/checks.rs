//! What the debug layer knows of a pipeline's shaders.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use douze_map::{BindingPlan, LayoutPlan, stage_flag};
use douze_shader::{Expectation, Module, Origin, ResourceKind};
use douze_types::{
    CheckedRootSignature, DescriptorRangeType, FilterReduction, RootSource, ShaderStage,
};
use parking_lot::Mutex;

use crate::debug::{DebugLayer, Finding, Site};

pub(crate) struct PipelineChecks {
    /// No other pipeline has it, even after this one is dropped.
    number: u64,
    /// How reports name the pipeline.
    label: Mutex<String>,
    /// The resources of all its shaders, as the access log numbers them.
    pub resources: Vec<ResourceUse>,
    /// For each of the layout's bindings, all the uses that share it.
    pub bindings: Vec<ResourceUse>,
    /// Whether a shader indexes an array of UAVs.
    pub indexes_uavs: bool,
    /// Mistakes that the root signature and the shaders show by themselves. They are reported at a
    /// draw, since a pipeline that nothing uses gives no wrong pixel.
    pub findings: Vec<Finding>,
}

/// One resource of a shader.
#[derive(Clone)]
pub(crate) struct ResourceUse {
    name: String,
    origin: Origin,
    is_array: bool,
    pub kind: ResourceKind,
    pub has_atomics: bool,
    pub stage: ShaderStage,
    pub expected: Expectation,
}

impl ResourceUse {
    /// How a report refers to it, or to one of its elements.
    pub fn describe(&self, element: u32) -> String {
        let register = match self.origin {
            Origin::Heap if self.kind == ResourceKind::Sampler => {
                return format!("SamplerDescriptorHeap[{element}]");
            }
            Origin::Heap => return format!("ResourceDescriptorHeap[{element}]"),
            Origin::Register(register) => register.to_string(),
        };
        // Where the compiler has stripped the name, an id or the register stands in for it.
        let has_name = !self.name.starts_with('%') && self.name != register;
        let place =
            if self.is_array { format!("element {element} of {register}") } else { register };
        if has_name { format!("`{}` at {place}", self.name) } else { place }
    }

    /// The mistake, if there is one, in using a sampler that `compares` for this.
    pub fn check_sampler(
        &self,
        compares: bool,
        access: impl FnOnce() -> String,
    ) -> Option<Finding> {
        let needed = match (compares, self.expected.compares, self.expected.filters) {
            (false, true, false) => "a comparison sampler",
            (true, false, true) => "an ordinary sampler",
            _ => return None,
        };
        Some(Finding::WrongSamplerMode { access: access(), needed })
    }

    fn is_in(&self, binding: &BindingPlan) -> bool {
        (self.origin, self.kind) == (Origin::Register(binding.register), binding.kind)
            && binding.stages.contains(stage_flag(self.stage))
    }

    fn merge(mut self, other: Self) -> Self {
        let (all, more) = (&mut self.expected, other.expected);
        all.is_always_used |= more.is_always_used;
        all.bytes_read = all.bytes_read.max(more.bytes_read);
        all.stride = all.stride.filter(|_| all.stride == more.stride);
        (all.compares, all.filters) = (all.compares | more.compares, all.filters | more.filters);
        self
    }

    fn check_against(&self, root: &CheckedRootSignature) -> Option<Finding> {
        let Origin::Register(register) = self.origin else { return None };
        match root.find(self.stage, register)?.source {
            RootSource::Constants { parameter } => {
                let given = root.parameters[parameter as usize].cost();
                let needed = self.expected.bytes_read.div_ceil(4);
                (needed > given).then(|| Finding::ShortRootConstants {
                    access: self.describe(0),
                    given,
                    needed,
                })
            }
            RootSource::StaticSampler(index) => {
                let filter = root.static_samplers[index as usize].sampler.filter;
                self.check_sampler(filter.reduction() == FilterReduction::Comparison, || {
                    self.describe(0)
                })
            }
            _ => None,
        }
    }
}

impl PipelineChecks {
    /// `plan` was made from `root` and `shaders`.
    pub(super) fn new(
        plan: &LayoutPlan,
        root: &CheckedRootSignature,
        shaders: &[&Module],
    ) -> Arc<Self> {
        // Shader tables decide which ray-tracing shaders run, unless only one can start the rays.
        let starts = shaders.iter().filter(|it| it.stage() == ShaderStage::RayGeneration).count();
        let is_sure_to_run = |stage: ShaderStage| {
            !stage.is_raytracing() || (stage == ShaderStage::RayGeneration && starts == 1)
        };
        let uses_of = |&shader: &&Module| {
            let uses = shader.resources().iter().zip(shader.expectations());
            Vec::from_iter(uses.map(|(resource, expected)| ResourceUse {
                name: resource.name.clone(),
                origin: resource.origin,
                is_array: resource.count != Some(1),
                kind: resource.kind,
                has_atomics: resource.has_atomics,
                stage: shader.stage(),
                expected: Expectation {
                    is_always_used: expected.is_always_used && is_sure_to_run(shader.stage()),
                    ..expected
                },
            }))
        };
        let resources: Vec<_> = shaders.iter().flat_map(uses_of).collect();
        let shared = |binding| {
            let uses = resources.iter().filter(|it| it.is_in(binding)).cloned();
            uses.reduce(ResourceUse::merge).expect("each binding was planned for some resource")
        };
        let is_compute = shaders.iter().any(|shader| shader.stage() == ShaderStage::Compute);
        static COUNT: AtomicU64 = AtomicU64::new(0);
        Arc::new(Self {
            number: COUNT.fetch_add(1, Ordering::Relaxed),
            label: Mutex::new(format!(
                "the {} pipeline",
                if is_compute {
                    "compute"
                } else if starts > 0 {
                    "ray-tracing"
                } else {
                    "graphics"
                }
            )),
            bindings: plan.bindings.iter().map(shared).collect(),
            indexes_uavs: resources
                .iter()
                .any(|it| it.is_array && it.kind.class() == DescriptorRangeType::Uav),
            findings: resources.iter().filter_map(|it| it.check_against(root)).collect(),
            resources,
        })
    }

    pub(super) fn rename(&self, name: &str) {
        *self.label.lock() = format!("{name:?}");
    }

    /// Reports a mistake of a command with this pipeline, once for each call site and `occasion`.
    pub fn warn(&self, debug: &DebugLayer, site: Site, occasion: usize, finding: Finding) {
        debug.warn(site, (self.number, occasion), || self.label.lock().clone(), finding);
    }
}
