//! Turns a list's root arguments into push constants and descriptor sets.
//!
//! With descriptors on the GPU a draw looks at no descriptor. It pushes the root words that have
//! changed, and the shaders do the rest. Only the debug layer ([`log`]) and a device without
//! descriptor arrays ([`classic`]) walk the tables.
//!
//! It works in two steps, because naming a resource can start a new command buffer:
//! [`resolve`](Binder::resolve) records nothing, and [`emit`](Binder::emit) cannot fail.

mod arguments;
mod classic;
mod gpu_validation;
mod indirect;
mod log;
mod missing;
mod mistakes;
mod reads;
mod tables;

use ash::vk;
use douze_shader::abi::root_header;
use douze_types::DescriptorHeapType;
use douze_vk::PreparedCommand;

pub(crate) use gpu_validation::check_later;
pub(crate) use reads::HeapReads;

use self::arguments::Arguments;
use super::Recorder;
use crate::pipeline::{BindPoint, Pipeline};
use crate::{DescriptorHeap, Result};

/// The heaps and root arguments that a list has set.
#[derive(Default)]
pub(crate) struct Binder {
    /// By [`DescriptorHeapType`].
    heaps: [Option<DescriptorHeap>; 2],
    /// By [`BindPoint`].
    arguments: [Arguments; 2],
    /// The slices of the targets, which shaders that choose one must know.
    target_slices: u32,
    /// Whether the arguments have been checked against the current pipeline, signature and heaps.
    is_resolved: bool,
    /// What the push constants and the sets were last recorded for.
    emitted: Option<(BindPoint, vk::PipelineLayout)>,
    /// The address of root words that do not fit in the push constants, low word first.
    spilled: [u32; 2],
    /// The words that follow them there, for shaders that log their accesses.
    log_words: [u32; douze_shader::abi::access_log::ROOT_WORDS as usize],
    /// On a device without descriptor arrays, the latest set, and whether it is still to be bound.
    classic_set: (vk::DescriptorSet, bool),
}

impl Binder {
    /// Unsets everything.
    pub fn clear(&mut self) {
        self.heaps = Default::default();
        self.arguments.iter_mut().for_each(|arguments| arguments.set_signature(None));
        (self.is_resolved, self.emitted) = (false, None);
    }

    /// Whether `heap` is one of those that are set.
    pub fn has_heap(&self, heap: &DescriptorHeap) -> bool {
        self.heaps.iter().flatten().any(|set| set == heap)
    }

    #[inline]
    pub fn compute_signature(&self) -> Option<&crate::RootSignature> {
        self.arguments[BindPoint::Compute as usize].signature.as_ref()
    }

    /// Makes the next draw or dispatch look at every argument.
    #[inline]
    pub fn invalidate(&mut self) {
        self.is_resolved = false;
    }

    /// Notes how many slices later draws can reach.
    pub fn set_target_slices(&mut self, slices: u32) {
        self.is_resolved &= std::mem::replace(&mut self.target_slices, slices) == slices;
    }

    /// Readies the arguments of one draw or dispatch with `pipeline`, whose bind point is `point`.
    #[inline(always)]
    pub fn resolve(
        &mut self,
        recorder: &mut Recorder,
        pipeline: &Pipeline,
        point: BindPoint,
    ) -> Result<()> {
        let new = match self.is_resolved {
            true => self.arguments[point as usize].changed,
            false => self.start_again(recorder, pipeline).map(|()| u64::MAX)?,
        };
        let (arguments, bindings) = (&self.arguments[point as usize], &pipeline.bindings);
        if recorder.shared.descriptors.is_on_gpu() {
            for table in bindings.tables.iter().filter(|table| new >> table.parameter & 1 != 0) {
                let start = arguments.words[table.word as usize];
                recorder
                    .recording
                    .reads
                    .add_range(start + table.span.start..start + table.span.end);
            }
            if !bindings.is_pushed && (new != 0 || bindings.logs_accesses) {
                self.spill(recorder, pipeline)?;
            }
        } else if new & bindings.set_parameters != 0 || new == u64::MAX {
            self.fill_classic_set(recorder, pipeline)?;
        }
        if recorder.log.is_on() {
            let unseen = if recorder.log.follows_draw() { new } else { u64::MAX };
            self.log(recorder, pipeline, unseen);
        }
        Ok(())
    }

    /// The part of [`resolve`](Self::resolve) that follows a change of pipeline, signature or heap.
    #[inline(never)]
    fn start_again(&mut self, recorder: &mut Recorder, pipeline: &Pipeline) -> Result<()> {
        self.supply_missing(recorder, pipeline)?;
        let (arguments, bindings) =
            (&mut self.arguments[pipeline.point() as usize], &pipeline.bindings);
        if recorder.shared.descriptors.is_on_gpu() {
            let header = header(recorder, &self.heaps, self.target_slices);
            if arguments.words[..header.len()] != header {
                arguments.words[..header.len()].copy_from_slice(&header);
                self.emitted = None;
            }
            if let Some(heap) = &self.heaps[DescriptorHeapType::CbvSrvUav as usize] {
                recorder.recording.reads.start_pipeline(
                    &recorder.shared.vk,
                    &heap.0.buffer,
                    bindings,
                );
            }
            if bindings.writes_textures {
                recorder.expect_unannounced_writes()?;
            }
        }
        recorder.recording.reads.can_reach_anything |= bindings.uses_addresses;
        recorder.recording.overwrites.has_read = true;
        self.is_resolved = true;
        Ok(())
    }

    #[cold]
    fn spill(&mut self, recorder: &mut Recorder, pipeline: &Pipeline) -> Result<()> {
        let (mut words, with_log) =
            (self.arguments[pipeline.point() as usize].all_words(), &mut Vec::new());
        if let Some(checks) =
            pipeline.bindings.checks.as_ref().filter(|_| pipeline.bindings.logs_accesses)
        {
            let logs = &mut recorder.recording.reads.access_logs;
            self.log_words = logs.add_command(&recorder.shared, recorder.log.site, checks)?;
            *with_log = [words, &self.log_words].concat();
            words = with_log;
        }
        let mut upload = recorder.encoder.upload(4 * words.len().next_multiple_of(4) as u64, 16)?;
        upload.write(bytemuck::cast_slice(words));
        self.spilled = [upload.address as u32, (upload.address >> 32) as u32];
        // A change of pipeline alone changes no argument, and the address must still be pushed.
        self.emitted = None;
        Ok(())
    }

    /// Records what the command buffer lacks of the arguments that were last resolved.
    #[inline(always)]
    pub fn emit(
        &mut self,
        prepared: &mut PreparedCommand<'_>,
        pipeline: &Pipeline,
        point: BindPoint,
    ) {
        let (arguments, bindings) = (&mut self.arguments[point as usize], &pipeline.bindings);
        let (layout, changed) = (&*bindings.layout, std::mem::take(&mut arguments.changed));
        let wanted = Some((point, layout.raw()));
        let is_blank = prepared.take_lost_bindings()
            | (std::mem::replace(&mut self.emitted, wanted) != wanted);
        if is_blank || std::mem::take(&mut self.classic_set.1) {
            let classic = layout.classic_set().map(|_| self.classic_set.0);
            let sets = classic.as_ref().map_or(layout.fixed_sets(), std::slice::from_ref);
            // SAFETY: the list retains the pipeline, and with it the layout and its fixed sets. A
            // classic set was written for this layout, and lives as long as the recording.
            unsafe { prepared.bind_descriptor_sets(layout.raw(), sets) };
        }
        let (first, words) = match bindings.is_pushed {
            true if is_blank => (0, arguments.all_words()),
            true => arguments.words_of(changed),
            false if is_blank || changed != 0 => {
                (0, &self.spilled[..bindings.plan.pipeline.push_words as usize])
            }
            false => return,
        };
        // SAFETY: the layout was planned for the root signature that is set, whose words these are.
        unsafe { prepared.push_constants(layout.raw(), first, words) };
    }
}

const _: () = assert!(douze_shader::abi::HANDLE_INCREMENT == crate::CpuDescriptorHandle::INCREMENT);

/// Where shaders find the records and the heaps, and how many slices they can draw to.
fn header(
    recorder: &Recorder,
    heaps: &[Option<DescriptorHeap>; 2],
    target_slices: u32,
) -> [u32; root_header::WORDS as usize] {
    let mut words = [0; root_header::WORDS as usize];
    let mut put = |first: u32, values: &[u32]| {
        words[first as usize..][..values.len()].copy_from_slice(values)
    };
    let records = recorder.shared.descriptors.address();
    put(root_header::TARGET_SLICES, &[target_slices]);
    put(root_header::RECORDS, &[records as u32, (records >> 32) as u32]);
    for (first, heap) in [root_header::VIEW_HEAP, root_header::SAMPLER_HEAP].into_iter().zip(heaps)
    {
        if let Some(heap) = heap {
            let address = heap.0.buffer.address();
            put(first, &[address as u32, (address >> 32) as u32, heap.0.desc.count]);
        }
    }
    words
}
