//! From a root signature and the shaders that use it to descriptor sets and push constants.
//!
//! A root signature's "SRV" does not say image or buffer, so the sets come from reflection and hold
//! only what the shaders read. Root descriptors share one set. Each table has a set of its own, so
//! that changing one leaves the others bound, until the device runs out and the rest share the last.

use ash::vk;
use douze_shader::{Module, Origin, Placement, ResourceKind, ShaderResource};
use douze_types::{
    CheckedRootSignature, DescriptorHeapDesc, DescriptorHeapType, Register, RootBinding,
    RootSignatureFlags, RootSource, ShaderStage,
};

use super::error::{PipelineError, Result, need, within};
use super::stage_flag;
use crate::{Capabilities, Features};

/// One binding of a descriptor set.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BindingPlan {
    /// What the shaders expect.
    pub kind: ResourceKind,
    /// The length of the array, or 1.
    pub count: u32,
    /// The stages that read it.
    pub stages: vk::ShaderStageFlags,
    /// The register of its first element.
    pub register: Register,
    /// What feeds its first element.
    pub source: RootSource,
    /// For root constants that did not fit in the push constants, the bytes that shaders read.
    pub spilled_size: u32,
    /// Whether a shader uses atomics on its texels.
    pub has_atomics: bool,
    /// Whether it can be rewritten after it is bound.
    pub update_after_bind: bool,
}

/// One descriptor set of a pipeline.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum SetPlan {
    /// Root descriptors and spilled root constants.
    Root {
        /// The bindings, numbered from 0.
        bindings: Vec<BindingPlan>,
        /// Whether the set is pushed, not allocated.
        pushed: bool,
    },
    /// Descriptor tables and static samplers, numbered from 0.
    Tables(Vec<BindingPlan>),
    /// The mirror of a whole shader-visible heap, as binding 0.
    Heap(DescriptorHeapType),
}

/// A root argument that travels in the push constants: constants, or where a bindless table starts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct PushPlan {
    /// The index of the root parameter.
    pub parameter: u32,
    /// Its first byte.
    pub offset: u32,
    /// How many 32-bit values it has.
    pub words: u32,
}

/// A pipeline layout.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LayoutPlan {
    /// The descriptor sets, by number.
    pub sets: Vec<SetPlan>,
    /// The push constants, in offset order.
    pub pushes: Vec<PushPlan>,
    /// The stages that read any push constant.
    pub push_stages: vk::ShaderStageFlags,
}

impl SetPlan {
    /// The bindings that are written at a draw or dispatch.
    pub fn bindings(&self) -> &[BindingPlan] {
        match self {
            Self::Root { bindings, .. } | Self::Tables(bindings) => bindings,
            Self::Heap(_) => &[],
        }
    }
}

impl LayoutPlan {
    /// The bytes of push constants.
    pub fn push_size(&self) -> u32 {
        self.pushes.last().map_or(0, |last| last.offset + 4 * last.words)
    }
}

/// The Vulkan descriptor type behind an HLSL type.
pub const fn descriptor_type(kind: ResourceKind) -> vk::DescriptorType {
    use {ResourceKind::*, vk::DescriptorType as Type};
    match kind {
        ConstantBuffer => Type::UNIFORM_BUFFER,
        Buffer { .. } | Counter => Type::STORAGE_BUFFER,
        TypedBuffer { writable: false, .. } => Type::UNIFORM_TEXEL_BUFFER,
        TypedBuffer { writable: true, .. } => Type::STORAGE_TEXEL_BUFFER,
        Texture { writable: false, .. } => Type::SAMPLED_IMAGE,
        Texture { writable: true, .. } => Type::STORAGE_IMAGE,
        Sampler => Type::SAMPLER,
    }
}

/// The descriptor types that the mirror of a heap holds; none where the device has no bindless.
pub fn mirrored_types(
    heap: DescriptorHeapType,
    device: &Capabilities,
) -> &'static [vk::DescriptorType] {
    use vk::DescriptorType as Type;
    const VIEWS: &[Type] = &[
        Type::UNIFORM_BUFFER,
        Type::STORAGE_BUFFER,
        Type::UNIFORM_TEXEL_BUFFER,
        Type::STORAGE_TEXEL_BUFFER,
        Type::SAMPLED_IMAGE,
        Type::STORAGE_IMAGE,
    ];
    let needed =
        Features::DESCRIPTOR_INDEXING | Features::MUTABLE_DESCRIPTORS | Features::NULL_DESCRIPTOR;
    match heap {
        _ if !device.features.contains(needed) => &[],
        DescriptorHeapType::Sampler => &[Type::SAMPLER],
        _ if device.features.contains(Features::UNIFORM_BUFFER_INDEXING) => VIEWS,
        _ => &VIEWS[1..],
    }
}

/// The most descriptors that the mirror of a heap holds.
pub fn mirror_capacity(heap: DescriptorHeapType, device: &Capabilities) -> u32 {
    let limits = &device.later_limits;
    match heap {
        DescriptorHeapType::Sampler => {
            limits.max_bindless_samplers.min(DescriptorHeapDesc::MAX_VISIBLE_SAMPLERS)
        }
        _ => limits.max_bindless_resources.min(DescriptorHeapDesc::MAX_VISIBLE_VIEWS),
    }
}

/// One resource of one shader, matched with the root signature.
struct Use<'a> {
    stage: ShaderStage,
    resource: &'a ShaderResource,
    /// `None` for a directly indexed heap.
    root: Option<RootBinding>,
}

impl Use<'_> {
    fn heap(&self) -> Option<DescriptorHeapType> {
        self.resource.count.is_none().then(|| self.resource.kind.class().heap_type())
    }

    fn source(&self) -> Option<RootSource> {
        self.root.map(|root| root.source)
    }
}

/// The layout of a pipeline, and the place in it of each resource of each shader.
pub(super) fn plan_layout(
    root: &CheckedRootSignature,
    shaders: &[&Module],
    device: &Capabilities,
) -> Result<(LayoutPlan, Vec<Vec<Placement>>)> {
    if root.flags.contains(RootSignatureFlags::LOCAL_ROOT_SIGNATURE) {
        return Err(PipelineError::LocalRootSignature);
    }
    let mut uses = Vec::new();
    for shader in shaders {
        // No device binds more, and the planning below is quadratic.
        within("resources in one shader", shader.resources().len() as u64, 4096)?;
        for resource in shader.resources() {
            uses.push(find(root, shader.stage(), resource, device)?);
        }
    }
    let mut layout = LayoutPlan { pushes: plan_pushes(root, &uses, device)?, ..Default::default() };
    let numbering = SetNumbering::new(&uses, &layout.pushes, device);
    layout.sets = numbering.empty_sets();
    let placed: Vec<_> = uses.iter().map(|next| layout.place(next, &numbering, device)).collect();
    for set in &mut layout.sets {
        if let SetPlan::Root { bindings, pushed } = set {
            *pushed = bindings.len() <= device.later_limits.max_push_descriptors as usize
                && device.features.contains(Features::PUSH_DESCRIPTORS);
        }
    }
    check_limits(&layout, shaders, device)?;
    let mut placed = placed.into_iter();
    let of_shader = |shader: &&Module| placed.by_ref().take(shader.resources().len()).collect();
    Ok((layout, shaders.iter().map(of_shader).collect()))
}

fn find<'a>(
    root: &CheckedRootSignature,
    stage: ShaderStage,
    resource: &'a ShaderResource,
    device: &Capabilities,
) -> Result<Use<'a>> {
    let (name, kind) = (resource.name.clone(), resource.kind);
    let heap = kind.class().heap_type();
    let is_mirrored = mirrored_types(heap, device).contains(&descriptor_type(kind));
    if resource.count.is_none() && (!is_mirrored || kind == ResourceKind::Counter) {
        return Err(PipelineError::NoBindless { name, kind });
    }
    let Origin::Register(register) = resource.origin else {
        let flag = match heap {
            DescriptorHeapType::Sampler => RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED,
            _ => RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED,
        };
        return match root.flags.contains(flag) {
            true => Ok(Use { stage, resource, root: None }),
            false => Err(PipelineError::HeapNotIndexed { stage, flag }),
        };
    };
    let Some(found @ RootBinding { source, count: available, .. }) = root.find(stage, register)
    else {
        return Err(PipelineError::NotInRootSignature { stage, name, register });
    };
    let fits_in_root = resource.count == Some(1)
        && matches!(
            kind,
            ResourceKind::ConstantBuffer | ResourceKind::Buffer { .. } | ResourceKind::Sampler
        );
    match resource.count {
        _ if !matches!(source, RootSource::Table { .. }) && !fits_in_root => {
            Err(PipelineError::NeedsTable { name, register, kind, source })
        }
        Some(count) if count > available => {
            Err(PipelineError::RangeTooShort { name, register, count, available })
        }
        _ => Ok(Use { stage, resource, root: Some(found) }),
    }
}

/// The starts of bindless tables come first, since they have nowhere else to go. Root constants
/// follow for as long as they fit; the rest spill into a constant buffer.
fn plan_pushes(
    root: &CheckedRootSignature,
    uses: &[Use<'_>],
    device: &Capabilities,
) -> Result<Vec<PushPlan>> {
    let limit = device.limits.max_push_constants_size;
    let (mut pushes, mut end) = (Vec::<PushPlan>::new(), 0_u32);
    for next in uses.iter().filter(|next| next.heap().is_some()) {
        if let Some(RootSource::Table { parameter, .. }) = next.source()
            && pushes.iter().all(|push| push.parameter != parameter)
        {
            pushes.push(PushPlan { parameter, offset: end, words: 1 });
            end += 4;
        }
    }
    within("bytes of push constants", end, limit)?;
    for (parameter, declared) in (0..).zip(&root.parameters) {
        let source = Some(RootSource::Constants { parameter });
        let readers: Vec<_> = uses.iter().filter(|next| next.source() == source).collect();
        let (offset, words) = (end.next_multiple_of(16), declared.cost());
        let can_push = |reader: &&Use<'_>| {
            let is_only_one =
                readers.iter().filter(|other| other.stage == reader.stage).count() == 1;
            is_only_one && reader.resource.can_be_pushed && reader.resource.size <= 4 * words
        };
        let fits = words > 0 && offset + 4 * words <= limit;
        if !readers.is_empty() && fits && readers.iter().all(can_push) {
            pushes.push(PushPlan { parameter, offset, words });
            end = offset + 4 * words;
        }
    }
    Ok(pushes)
}

/// Which sets a layout has: heaps first, then tables, then the root set, so that what changes
/// least has the lowest number.
struct SetNumbering {
    heaps: Vec<DescriptorHeapType>,
    tables: Vec<u32>,
    table_sets: usize,
    has_root_set: bool,
}

impl SetNumbering {
    fn new(uses: &[Use<'_>], pushes: &[PushPlan], device: &Capabilities) -> Self {
        let (mut heaps, mut tables) = (Vec::new(), Vec::new());
        let (mut has_root_set, mut has_static_sampler) = (false, false);
        for next in uses {
            match (next.heap(), next.source()) {
                (Some(heap), _) => heaps.push(heap),
                (_, Some(RootSource::Table { parameter, .. })) => tables.push(parameter),
                (_, Some(RootSource::StaticSampler(_))) => has_static_sampler = true,
                (_, Some(RootSource::Constants { parameter })) => {
                    has_root_set |= pushes.iter().all(|push| push.parameter != parameter);
                }
                _ => has_root_set = true,
            }
        }
        heaps.sort_unstable();
        heaps.dedup();
        tables.sort_unstable();
        tables.dedup();
        let taken = heaps.len() + usize::from(has_root_set);
        let spare = (device.limits.max_bound_descriptor_sets as usize).saturating_sub(taken);
        let table_sets = tables.len().max(has_static_sampler.into()).min(spare.max(1));
        Self { heaps, tables, table_sets, has_root_set }
    }

    fn empty_sets(&self) -> Vec<SetPlan> {
        let root = SetPlan::Root { bindings: Vec::new(), pushed: false };
        let heaps = self.heaps.iter().copied().map(SetPlan::Heap);
        let tables = std::iter::repeat_n(SetPlan::Tables(Vec::new()), self.table_sets);
        heaps.chain(tables).chain(self.has_root_set.then_some(root)).collect()
    }

    fn of_heap(&self, heap: DescriptorHeapType) -> usize {
        self.heaps.partition_point(|&other| other < heap)
    }

    fn of_source(&self, source: RootSource) -> usize {
        let last_table = self.table_sets.saturating_sub(1);
        self.heaps.len()
            + match source {
                RootSource::Table { parameter, .. } => {
                    self.tables.partition_point(|&other| other < parameter).min(last_table)
                }
                RootSource::StaticSampler(_) => last_table,
                RootSource::Constants { .. } | RootSource::Descriptor { .. } => self.table_sets,
            }
    }
}

impl LayoutPlan {
    fn push_offset(&mut self, parameter: u32, stage: ShaderStage) -> Option<u32> {
        let push = self.pushes.iter().find(|push| push.parameter == parameter)?;
        self.push_stages |= stage_flag(stage);
        Some(push.offset)
    }

    fn place(&mut self, next: &Use<'_>, sets: &SetNumbering, device: &Capabilities) -> Placement {
        let heap_set = next.heap().map(|heap| sets.of_heap(heap) as u32);
        let Some(RootBinding { first: register, source, .. }) = next.root else {
            return Placement::Descriptor { set: heap_set.unwrap_or(0), binding: 0 };
        };
        if let (Some(set), RootSource::Table { parameter, offset: first, .. }) = (heap_set, source)
            && let Some(table_start) = self.push_offset(parameter, next.stage)
        {
            return Placement::HeapRange { set, table_start, first };
        }
        if let RootSource::Constants { parameter } = source
            && let Some(offset) = self.push_offset(parameter, next.stage)
        {
            return Placement::PushConstants { offset };
        }
        let ShaderResource { kind, count, size, has_atomics, .. } = *next.resource;
        let late_feature = match kind {
            ResourceKind::ConstantBuffer => Features::UNIFORM_BUFFER_INDEXING,
            _ => Features::DESCRIPTOR_INDEXING,
        };
        let wanted = BindingPlan {
            kind,
            count: count.unwrap_or(1),
            stages: stage_flag(next.stage),
            register,
            source,
            spilled_size: if let RootSource::Constants { .. } = source { size } else { 0 },
            has_atomics,
            update_after_bind: matches!(source, RootSource::Table { volatile: true, .. })
                && device.features.contains(late_feature),
        };
        let set = sets.of_source(source);
        Placement::Descriptor { set: set as u32, binding: self.sets[set].share_or_add(wanted) }
    }
}

impl SetPlan {
    fn share_or_add(&mut self, wanted: BindingPlan) -> u32 {
        let (Self::Root { bindings, .. } | Self::Tables(bindings)) = self else { return 0 };
        let is_same =
            |other: &BindingPlan| wanted == BindingPlan { stages: wanted.stages, ..*other };
        let index = bindings.iter().position(is_same).unwrap_or_else(|| {
            bindings.push(wanted);
            bindings.len() - 1
        });
        bindings[index].stages |= wanted.stages;
        index as u32
    }
}

fn check_limits(layout: &LayoutPlan, shaders: &[&Module], device: &Capabilities) -> Result {
    use vk::DescriptorType as Type;
    let limits = &device.limits;
    #[rustfmt::skip]
    let groups: [(&str, &[Type], u32, u32); 6] = [
        ("samplers", &[Type::SAMPLER],
            limits.max_per_stage_descriptor_samplers, limits.max_descriptor_set_samplers),
        ("constant buffers", &[Type::UNIFORM_BUFFER],
            limits.max_per_stage_descriptor_uniform_buffers, limits.max_descriptor_set_uniform_buffers),
        ("raw and structured buffers", &[Type::STORAGE_BUFFER],
            limits.max_per_stage_descriptor_storage_buffers, limits.max_descriptor_set_storage_buffers),
        ("typed SRVs", &[Type::SAMPLED_IMAGE, Type::UNIFORM_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_sampled_images, limits.max_descriptor_set_sampled_images),
        ("typed UAVs", &[Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            limits.max_per_stage_descriptor_storage_images, limits.max_descriptor_set_storage_images),
        ("views in all", &[Type::UNIFORM_BUFFER, Type::STORAGE_BUFFER, Type::SAMPLED_IMAGE,
                Type::UNIFORM_TEXEL_BUFFER, Type::STORAGE_IMAGE, Type::STORAGE_TEXEL_BUFFER],
            // A pixel shader's render targets count too.
            limits.max_per_stage_resources.saturating_sub(limits.max_color_attachments), u32::MAX),
    ];
    for (what, types, per_stage, per_pipeline) in groups {
        let count = |stages| {
            let bindings = layout.sets.iter().flat_map(SetPlan::bindings);
            let counted = bindings.filter(|binding| {
                binding.stages.intersects(stages) && types.contains(&descriptor_type(binding.kind))
            });
            counted.map(|binding| u64::from(binding.count)).sum::<u64>()
        };
        within(what, count(vk::ShaderStageFlags::ALL), per_pipeline)?;
        for shader in shaders {
            within(what, count(stage_flag(shader.stage())), per_stage)?;
        }
    }
    for shader in shaders {
        let is_uav = |it: &ShaderResource| it.kind.class() == douze_types::DescriptorRangeType::Uav;
        let (can_store, feature) = match shader.stage() {
            ShaderStage::Compute => continue,
            ShaderStage::Pixel => {
                (device.core.fragment_stores_and_atomics, "`fragmentStoresAndAtomics`")
            }
            _ => {
                (device.core.vertex_pipeline_stores_and_atomics, "`vertexPipelineStoresAndAtomics`")
            }
        };
        need(
            shader.resources().iter().any(is_uav),
            can_store != vk::FALSE,
            "a UAV in a draw",
            feature,
        )?;
    }
    Ok(())
}
