//! The fallback for a device without descriptor arrays: a draw whose tables or root descriptors have
//! changed writes all that its shaders read into a new descriptor set.

use std::sync::Once;

use ash::vk;
use douze_map::{BindingPlan, aligned_view, descriptor_type, view_type};
use douze_shader::ResourceKind;
use douze_shader::abi::HeapEntry;
use douze_types::{CheckedView, RootSource, ViewKind};
use douze_vk::{BufferRange, DescriptorInfo, DescriptorWrites, SamplerView};

use smallvec::SmallVec;

use super::Binder;
use crate::Result;
use crate::command::Recorder;
use crate::pipeline::Pipeline;
use crate::resource::Named;

/// What one element of a binding resolves to.
enum Element {
    Null,
    /// Where some bytes are, and their number.
    Bytes(BufferRange, u64),
    /// A descriptor, and the start and size of the view within it, in elements.
    View(DescriptorInfo, [u32; 2]),
}

/// The range of any view but a typed buffer's.
const WHOLE: [u32; 2] = [0, 1];

/// A set that is being gathered.
#[derive(Default)]
struct Set {
    writes: DescriptorWrites,
    /// For each view that has a range, the distance from its descriptor's start to its own, and
    /// its size.
    ranges: SmallVec<[[u32; 4]; 16]>,
}

impl Binder {
    pub(super) fn fill_classic_set(
        &mut self,
        recorder: &mut Recorder,
        pipeline: &Pipeline,
    ) -> Result<()> {
        let Some(layout) = pipeline.bindings.layout.classic_set() else { return Ok(()) };
        let (point, plan, mut set) = (pipeline.point(), &pipeline.bindings.plan, Set::default());
        let arguments = &self.arguments[point as usize];
        for (number, binding) in (0..).zip(&plan.bindings) {
            if let RootSource::Descriptor { parameter } = binding.source {
                let held = arguments.buffer(parameter);
                let element =
                    held.map_or(Element::Null, |held| Element::Bytes(held.at, held.bytes[1]));
                set.add(recorder, binding, [number, 0], element)?;
            }
            let is_table = matches!(binding.source, RootSource::Table { .. });
            if is_table && self.slots(point, binding).next().is_none() {
                for index in 0..binding.count {
                    set.add(recorder, binding, [number, index], Element::Null)?;
                }
            }
            for (index, slot) in (0..).zip(self.slots(point, binding)) {
                let entry = slot.entry();
                let element = retain(recorder, binding, entry)?;
                set.add(recorder, binding, [number, index], element)?;
                recorder
                    .recording
                    .reads
                    .captured
                    .extend(slot.is_volatile().then_some((slot, entry)));
            }
            if binding.classic_count() > binding.count {
                set.add(recorder, binding, [number, binding.count], Element::Null)?;
            }
        }
        let uploads = [
            (plan.ranges_binding, set.ranges.as_flattened()),
            (plan.root_binding, arguments.all_words()),
        ];
        for (number, words) in
            uploads.into_iter().filter_map(|(number, words)| Some((number?, words)))
        {
            let limits = &recorder.shared.vk.capabilities().limits;
            let range = 4 * words.len().next_multiple_of(4) as u64;
            let mut upload = recorder
                .encoder
                .upload(range, limits.min_uniform_buffer_offset_alignment.max(16))?;
            upload.write(bytemuck::cast_slice(words));
            set.writes.add(
                number,
                0,
                vk::DescriptorType::UNIFORM_BUFFER,
                DescriptorInfo::buffer(upload.range, range),
            );
        }
        // SAFETY: the writes follow the plan of the layout, and the list retains all that they name.
        self.classic_set = (unsafe { recorder.encoder.descriptor_set(layout, &set.writes) }?, true);
        Ok(())
    }
}

impl Set {
    fn add(
        &mut self,
        recorder: &Recorder,
        binding: &BindingPlan,
        [number, index]: [u32; 2],
        element: Element,
    ) -> Result<()> {
        let (shared, mut range) = (&recorder.shared, [0; 4]);
        let limits = &shared.vk.capabilities().limits;
        let info = match element {
            Element::View(info, [start, size]) => {
                range = [start, size, 0, 0];
                info
            }
            // Vulkan wants a storage buffer aligned, so the shader adds what is left.
            Element::Bytes(at, size) if binding.has_ranges => {
                let skipped = at.offset % limits.min_storage_buffer_offset_alignment.max(1);
                let bound = (skipped + size).min(limits.max_storage_buffer_range.into());
                if bound < skipped + size {
                    warn_of_short_range(limits.max_storage_buffer_range);
                }
                range = [skipped as u32, (bound - skipped) as u32, 0, 0];
                DescriptorInfo::buffer(BufferRange { offset: at.offset - skipped, ..at }, bound)
            }
            // Constants that break D3D12's alignment may break the device's too, and are null then.
            Element::Bytes(at, size)
                if at.offset.is_multiple_of(limits.min_uniform_buffer_offset_alignment) =>
            {
                DescriptorInfo::buffer(at, size.min(limits.max_uniform_buffer_range.into()))
            }
            _ => shared.descriptors.null_descriptor(&shared.memory, binding.kind)?,
        };
        self.ranges.extend(binding.has_ranges.then_some(range));
        self.writes.add(number, index, descriptor_type(binding.kind), info);
        Ok(())
    }
}

/// Has the list keep what `entry` names, which suits `binding` or is blank.
fn retain(recorder: &mut Recorder, binding: &BindingPlan, entry: HeapEntry) -> Result<Element> {
    let (kind, mut range) = (binding.kind, WHOLE);
    if kind == ResourceKind::Sampler {
        let sampler = recorder.shared.descriptors.owner::<SamplerView>(entry);
        let sampler = sampler.inspect(|sampler| _ = recorder.retain(sampler));
        return Ok(sampler.map_or(Element::Null, |sampler| Element::View(sampler.info(), WHOLE)));
    }
    let Some(named) = recorder.shared.named(entry) else { return Ok(Element::Null) };
    let Named { resource, checked, .. } = &named;
    recorder.retain_resource(resource)?;
    let view_kind = match kind {
        ResourceKind::Texture { writable: true, .. }
        | ResourceKind::TypedBuffer { writable: true, .. } => ViewKind::UnorderedAccess,
        _ => ViewKind::ShaderResource,
    };
    let plan = match (kind, checked, named.raw()) {
        (ResourceKind::Texture { shape, .. }, CheckedView::Texture(view), Some(raw))
            if view_type(shape) == view_type(view.shape) =>
        {
            recorder.retain(&named.view);
            return Ok(Element::View(raw.info(), WHOLE));
        }
        (ResourceKind::Texture { shape, .. }, ..) => {
            resource.plan_raw_view(view_kind, checked)?.map(|plan| plan.with_shape(shape))
        }
        (ResourceKind::TypedBuffer { .. }, CheckedView::Buffer(view), _) if binding.has_ranges => {
            let (aligned, added) = aligned_view(view, recorder.shared.vk.capabilities());
            range = [added, (view.size / u64::from(view.format.block_bytes())) as u32];
            resource.plan_raw_view(view_kind, &CheckedView::Buffer(aligned))?
        }
        (ResourceKind::TypedBuffer { .. }, ..) => resource.plan_raw_view(view_kind, checked)?,
        (_, CheckedView::Buffer(view), _) => {
            return Ok(Element::Bytes(resource.buffer_range(view.offset, view.size)?, view.size));
        }
        _ => None,
    };
    let Some(plan) = plan else { return Ok(Element::Null) };
    let raw = resource.raw_view(&plan, false)?;
    recorder.retain(&raw);
    Ok(Element::View(raw.info(), range))
}

/// Only the GPU knows how far a shader reads, and most stay near the start, so this is no error.
#[cold]
fn warn_of_short_range(limit: u32) {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        log::warn!(
            "a root SRV or UAV has more than {limit} bytes of its buffer ahead of it, and on this \
             device a shader reaches only that many; the rest reads as zero, so start it later"
        );
    });
}
