//! From a root signature and the shaders that use it to a pipeline layout, and to the place where
//! each shader finds each of its resources.
//!
//! With descriptors on the GPU the layout follows from the root signature alone: the device-wide
//! arrays, a set of static samplers, and the root words. Without them, a root signature's "SRV"
//! does not say image or buffer, so the one classic set comes from reflection.

use std::ops::Range;

use ash::vk;
use douze_shader::abi::VIEW_ARRAY_SET;
use douze_shader::{
    Module, Origin, Placement, Rebinding, ResourceKind, RootStorage, ShaderResource,
};
use douze_types::{
    CheckedRootSignature, DescriptorHeapDesc, DescriptorHeapType, Format, Register, RootBinding,
    RootSignatureFlags, RootSource, ShaderStage,
};

use super::error::{PipelineError, Result, within};
use super::{
    RootLayout, SamplerPlan, descriptor_type, has_descriptor_arrays, limits, plan_sampler,
    stage_flag,
};
use crate::{Capabilities, Features, vulkan_format};

/// The one set of a device without descriptor arrays.
const CLASSIC_SET: u32 = 0;
/// The set that follows the arrays.
const STATIC_SAMPLER_SET: u32 = VIEW_ARRAY_SET + 1;

/// A root descriptor, a static sampler or a bounded run of a table that some shaders read.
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
    /// Whether a shader uses atomics on its texels.
    pub has_atomics: bool,
    /// In a classic set, whether shaders learn from the ranges' buffer where each of its
    /// descriptors starts and ends.
    pub has_ranges: bool,
}

/// One binding of a descriptor set's layout.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SetBinding {
    /// The type of its descriptors.
    pub descriptor_type: vk::DescriptorType,
    /// Their number.
    pub count: u32,
    /// The stages that read it.
    pub stages: vk::ShaderStageFlags,
}

/// A pipeline layout, short of the device-wide arrays.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct PipelineLayoutPlan {
    /// The 32-bit words of push constants, which every stage sees.
    pub push_words: u32,
    /// Its own set: the static samplers beside the arrays, or else the classic set.
    pub bindings: Vec<SetBinding>,
    /// For each of the first bindings, its immutable sampler if it has one.
    pub static_samplers: Vec<Option<SamplerPlan>>,
}

/// What a pipeline's shaders take from the root arguments.
#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LayoutPlan {
    /// The Vulkan layout.
    pub pipeline: PipelineLayoutPlan,
    /// All that the shaders are known to reach. A classic set starts with these, in this order.
    pub bindings: Vec<BindingPlan>,
    /// One bit for each root parameter that must be set.
    pub parameters: u64,
    /// By [`DescriptorHeapType`], whether shaders index that heap without a bound.
    pub indexed_heaps: [bool; 2],
    /// The binding of a classic set that holds the range of each raw or structured buffer.
    pub ranges_binding: Option<u32>,
    /// The binding of a classic set that holds the root words, if they are not pushed.
    pub root_binding: Option<u32>,
}

impl BindingPlan {
    /// Its descriptors in a classic set. An array ends in a null one, for indices past its end.
    pub const fn classic_count(&self) -> u32 {
        if self.count > 1 { self.count.saturating_add(1) } else { 1 }
    }
}

/// One resource of one shader, matched with the root signature.
pub(super) struct Use<'a> {
    stage: ShaderStage,
    resource: &'a ShaderResource,
    /// `None` for a directly indexed heap.
    pub root: Option<RootBinding>,
    /// Its index in [`LayoutPlan::bindings`], if it is there.
    binding: Option<usize>,
}

/// The layout of a pipeline, and the part of each shader's rebinding that follows from it.
pub(super) fn plan_layout(
    root: &CheckedRootSignature,
    shaders: &[&Module],
    device: &Capabilities,
) -> Result<(LayoutPlan, Vec<Rebinding>)> {
    if root.flags.contains(RootSignatureFlags::LOCAL_ROOT_SIGNATURE) {
        return Err(PipelineError::LocalRootSignature);
    }
    let (mut layout, mut uses) = (LayoutPlan::default(), Vec::new());
    for shader in shaders {
        // No device binds more, and the planning below is quadratic.
        within("resources in one shader", shader.resources().len() as u64, 4096)?;
        limits::check_stores(shader, device)?;
        for resource in shader.resources() {
            uses.push(layout.add(find(root, shader.stage(), resource, device)?, device));
        }
    }
    let words = RootLayout::new(root, device);
    let (common, placements) = match has_descriptor_arrays(device) {
        true => layout.place_in_heaps(root, &words, &uses, device)?,
        false => layout.place_in_set(root, &words, &uses, shaders, device)?,
    };
    let mut placements = placements.into_iter();
    let of_shader = |shader: &&Module| Rebinding {
        placements: placements.by_ref().take(shader.resources().len()).collect(),
        root_words: words.word_count(),
        ..common.clone()
    };
    Ok((layout, shaders.iter().map(of_shader).collect()))
}

pub(super) fn find<'a>(
    root: &CheckedRootSignature,
    stage: ShaderStage,
    resource: &'a ShaderResource,
    device: &Capabilities,
) -> Result<Use<'a>> {
    let (name, kind) = (resource.name.clone(), resource.kind);
    if resource.count.is_none() && !has_descriptor_arrays(device) {
        return Err(PipelineError::NoBindless { name, kind });
    }
    let Origin::Register(register) = resource.origin else {
        let flag = match kind.class().heap_type() {
            DescriptorHeapType::Sampler => RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED,
            _ => RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED,
        };
        return match root.flags.contains(flag) {
            true => Ok(Use { stage, resource, root: None, binding: None }),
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
            ResourceKind::ConstantBuffer
                | ResourceKind::Buffer { .. }
                | ResourceKind::Sampler
                | ResourceKind::AccelerationStructure
        );
    match resource.count {
        _ if !matches!(source, RootSource::Table { .. }) && !fits_in_root => {
            Err(PipelineError::NeedsTable { name, register, kind, source })
        }
        Some(count) if count > available => {
            Err(PipelineError::RangeTooShort { name, register, count, available })
        }
        _ => Ok(Use { stage, resource, root: Some(found), binding: None }),
    }
}

impl LayoutPlan {
    /// Notes what one resource reads. Stages that read the same share a binding.
    pub(super) fn add<'a>(&mut self, found: Use<'a>, device: &Capabilities) -> Use<'a> {
        let ShaderResource { kind, count, has_atomics, .. } = *found.resource;
        let parameter = found.root.and_then(|root| root.source.parameter());
        self.parameters |= parameter.map_or(0, |parameter| 1 << parameter);
        let Some((RootBinding { first: register, source, .. }, count)) = found.root.zip(count)
        else {
            self.indexed_heaps[kind.class().heap_type() as usize] = true;
            return found;
        };
        if let RootSource::Constants { .. } = source {
            return found;
        }
        let stages = stage_flag(found.stage);
        let has_ranges = matches!(kind, ResourceKind::Buffer { .. } | ResourceKind::Counter)
            || found.resource.takes_texel_range && needs_texel_ranges(device);
        let wanted = BindingPlan { kind, count, stages, register, source, has_atomics, has_ranges };
        let is_same = |other: &BindingPlan| wanted == BindingPlan { stages, ..*other };
        let index = self.bindings.iter().position(is_same).unwrap_or_else(|| {
            self.bindings.push(wanted);
            self.bindings.len() - 1
        });
        self.bindings[index].stages |= stages;
        Use { binding: Some(index), ..found }
    }

    fn place_in_heaps(
        &mut self,
        root: &CheckedRootSignature,
        words: &RootLayout,
        uses: &[Use<'_>],
        device: &Capabilities,
    ) -> Result<(Rebinding, Vec<Placement>)> {
        let count = root.static_samplers.len();
        limits::check_static_samplers(count, device)?;
        let (descriptor_type, stages) = (vk::DescriptorType::SAMPLER, vk::ShaderStageFlags::ALL);
        let (push_words, root_storage) = match words.is_pushed {
            true => (words.word_count(), RootStorage::PushConstants),
            false => (2, RootStorage::Address),
        };
        self.pipeline = PipelineLayoutPlan {
            push_words,
            bindings: vec![SetBinding { descriptor_type, count: 1, stages }; count],
            static_samplers: (0..count as u32).map(|it| static_sampler(root, it, device)).collect(),
        };
        let place = |found| heap_placement(found, |parameter| words.words_of(parameter));
        let common = Rebinding { root_storage, ..heap_rebinding(device) };
        Ok((common, uses.iter().map(place).collect()))
    }

    fn place_in_set(
        &mut self,
        root: &CheckedRootSignature,
        words: &RootLayout,
        uses: &[Use<'_>],
        shaders: &[&Module],
        device: &Capabilities,
    ) -> Result<(Rebinding, Vec<Placement>)> {
        let (mut first_ranges, mut range_count) = (Vec::new(), 0_u32);
        for binding in &self.bindings {
            let (count, stages) = (binding.classic_count(), binding.stages);
            let descriptor_type = descriptor_type(binding.kind);
            self.pipeline.bindings.push(SetBinding { descriptor_type, count, stages });
            self.pipeline.static_samplers.push(match binding.source {
                RootSource::StaticSampler(index) => static_sampler(root, index, device),
                _ => None,
            });
            first_ranges.push(range_count);
            range_count = range_count.saturating_add(if binding.has_ranges { count } else { 0 });
        }
        let set = &mut self.pipeline.bindings;
        let mut uniform_buffer = || {
            let descriptor_type = vk::DescriptorType::UNIFORM_BUFFER;
            set.push(SetBinding { descriptor_type, count: 1, stages: vk::ShaderStageFlags::ALL });
            set.len() as u32 - 1
        };
        self.ranges_binding = (range_count > 0).then(&mut uniform_buffer);
        self.root_binding = (!words.is_pushed).then(uniform_buffer);
        self.pipeline.push_words = if words.is_pushed { words.word_count() } else { 0 };
        limits::check_set(&self.pipeline.bindings, shaders, device)?;
        within(
            "raw and structured buffers",
            range_count,
            device.limits.max_uniform_buffer_range / 16,
        )?;

        let place = |found: &Use<'_>| match found.binding {
            Some(index) => {
                let first_range = first_ranges[index];
                Placement::Bound { set: CLASSIC_SET, binding: index as u32, first_range }
            }
            // With no bindless access, only root constants have no binding.
            None => constants(
                words.words_of(found.root.and_then(|it| it.source.parameter()).unwrap_or(0)),
            ),
        };
        let common = Rebinding {
            root_storage: self.root_binding.map_or(RootStorage::PushConstants, |binding| {
                RootStorage::UniformBuffer { set: CLASSIC_SET, binding }
            }),
            ranges: self.ranges_binding.map(|binding| [CLASSIC_SET, binding]),
            range_count,
            texel_ranges: needs_texel_ranges(device),
            ..Default::default()
        };
        Ok((common, uses.iter().map(place).collect()))
    }
}

/// Whether shaders must offset typed buffers, and keep their writes from null views, themselves.
pub fn needs_texel_ranges(device: &Capabilities) -> bool {
    !has_descriptor_arrays(device)
        && !device.features.contains(Features::NULL_DESCRIPTOR | Features::SINGLE_TEXEL_ALIGNMENT)
}

/// Where a resource is, with descriptors on the GPU. `words_of` gives a parameter's root words.
pub(super) fn heap_placement(found: &Use<'_>, words_of: impl Fn(u32) -> Range<u32>) -> Placement {
    let declared = found.resource.count.unwrap_or(u32::MAX);
    let Some(RootBinding { source, count: available, .. }) = found.root else {
        return Placement::Heap { start_word: None, offset: 0, length: declared };
    };
    match source {
        RootSource::Constants { parameter } => constants(words_of(parameter)),
        RootSource::Descriptor { parameter } => {
            Placement::RootBuffer { first_word: words_of(parameter).start }
        }
        RootSource::Table { parameter, offset, .. } => Placement::Heap {
            start_word: Some(words_of(parameter).start),
            // Any offset from here on is past the end of every heap.
            offset: offset.min(DescriptorHeapDesc::MAX_VISIBLE_VIEWS),
            length: declared.min(available),
        },
        RootSource::StaticSampler(binding) => {
            Placement::Bound { set: STATIC_SAMPLER_SET, binding, first_range: 0 }
        }
    }
}

/// What every shader needs of the rewriter, with descriptors on the GPU.
pub(super) fn heap_rebinding(device: &Capabilities) -> Rebinding {
    let cube_arrays = device.core.image_cube_array != vk::FALSE;
    let depth_24 = vulkan_format(Format::D24UnormS8Uint, device);
    Rebinding {
        array_views: true,
        cube_arrays,
        clamps_references: depth_24.is_some_and(|it| it.format != vk::Format::D24_UNORM_S8_UINT),
        robust_texels: device.features.contains(Features::ROBUST_BUFFER_ACCESS_2),
        ..Default::default()
    }
}

fn constants(range: Range<u32>) -> Placement {
    Placement::RootConstants { first_word: range.start, words: range.len() as u32 }
}

/// A device makes no root signature with a sampler that it cannot plan.
pub(super) fn static_sampler(
    root: &CheckedRootSignature,
    index: u32,
    device: &Capabilities,
) -> Option<SamplerPlan> {
    plan_sampler(&root.static_samplers[index as usize].sampler, device).ok()
}
