//! Dispatches of rays, direct and indirect.

use ash::vk;
use douze_map::{Features, MemoryNeed, check_stride};
use douze_types::{
    CommandSignature, IndirectError, MAX_SHADER_RECORD_STRIDE, RaytracingError,
    SHADER_RECORD_ALIGNMENT, SHADER_TABLE_ALIGNMENT, ShaderIdentifier,
};
use douze_vk::{BufferRange, Sequences, ShaderRegions};

use crate::command::Recorder;
use crate::command::sequences::tokens;
use crate::command::state::DrawState;
use crate::pipeline::BindPoint;
use crate::{CommandList, DispatchRaysDesc, Result, ShaderRecords, UsageError};

impl CommandList {
    /// Runs the ray generation shader once for each element of a grid, with the state object that is
    /// [set](Self::set_pipeline_state1) and the compute root arguments.
    ///
    /// # Safety
    ///
    /// Only the GPU reads the tables. Each record that a ray or a call selects is within its table,
    /// and starts with an identifier of the right kind from that state object, or a null one. Each
    /// address among its arguments is in a buffer that lives until the list is queued, and shaders
    /// stay within that buffer. They keep to the recursion depth and the stack size of the pipeline,
    /// and were linked with the global root signature that is set.
    ///
    /// A [`ShaderTable`](crate::ShaderTable) ensures all that concerns one record.
    #[doc(alias = "DispatchRays")]
    #[track_caller]
    pub unsafe fn dispatch_rays(&mut self, desc: &DispatchRaysDesc<'_>) {
        self.record_with(|recorder, state| {
            state.select_rays(recorder)?;
            check_size(recorder, desc.size)?;
            if desc.size.contains(&0) {
                return Ok(());
            }
            let tables = recorder.read_tables(desc)?;
            if recorder.encoder.is_predicated() {
                // SAFETY: the caller's contract, and the description has passed the checks.
                return unsafe { state.dispatch_predicated_rays(recorder, &tables, desc.size) };
            }
            let prepared = state.prepare_rays(recorder)?;
            // SAFETY: everything is bound, the tables are retained and the size is within the
            // limits. The caller vouches for the records.
            unsafe { prepared.dispatch_rays(&tables, desc.size) };
            Ok(())
        });
    }
}

fn check_size(recorder: &Recorder, size: [u32; 3]) -> Result<(), RaytracingError> {
    let device = recorder.shared.vk.capabilities();
    let (groups, threads) =
        (device.limits.max_compute_work_group_count, device.limits.max_compute_work_group_size);
    let along = |axis: usize| {
        (
            "rays along one axis",
            size[axis].into(),
            u64::from(groups[axis]) * u64::from(threads[axis]),
        )
    };
    let count = size.into_iter().fold(1_u64, |all, axis| all.saturating_mul(axis.into()));
    let rows = [("rays", count, device.later_limits.max_rays.into()), along(0), along(1), along(2)];
    let broken = rows.into_iter().find(|(_, count, limit)| count > limit);
    broken
        .map_or(Ok(()), |(what, count, limit)| Err(RaytracingError::TooMany { what, count, limit }))
}

impl Recorder {
    #[inline]
    fn read_tables(&mut self, desc: &DispatchRaysDesc<'_>) -> Result<ShaderRegions> {
        let size =
            desc.ray_generation.size.clamp(ShaderIdentifier::SIZE as u64, MAX_SHADER_RECORD_STRIDE);
        let record = ShaderRecords { size, stride: 0, ..desc.ray_generation };
        // Vulkan wants this one as a table of one whole record.
        let size = size.next_multiple_of(SHADER_RECORD_ALIGNMENT);
        Ok([
            self.read_table("ray generation record", &record)?.size(size).stride(size),
            self.read_table("miss table", &desc.miss)?,
            self.read_table("hit group table", &desc.hit_groups)?,
            self.read_table("callable table", &desc.callable)?,
        ])
    }

    #[inline]
    fn read_table(
        &mut self,
        what: &'static str,
        &ShaderRecords { start, size, stride }: &ShaderRecords<'_>,
    ) -> Result<vk::StridedDeviceAddressRegionKHR> {
        if size == 0 {
            return Ok(Default::default());
        }
        // A table of one record needs no padding, and Vulkan wants no stride above the size.
        let is_unpadded = stride == size && stride % SHADER_RECORD_ALIGNMENT != 0;
        let stride = if stride > size || is_unpadded { 0 } else { stride };
        check_stride(what, stride, SHADER_RECORD_ALIGNMENT, MAX_SHADER_RECORD_STRIDE)?;
        let need = MemoryNeed { what, size, alignment: SHADER_TABLE_ALIGNMENT };
        let device_address = self.read_input(start, need)?;
        Ok(vk::StridedDeviceAddressRegionKHR { device_address, stride, size })
    }
}

impl DrawState {
    /// Vulkan's predicates do not apply to rays, so these become an indirect command that has the
    /// predicate for its count.
    #[cold]
    unsafe fn dispatch_predicated_rays(
        &mut self,
        recorder: &mut Recorder,
        tables: &ShaderRegions,
        size: [u32; 3],
    ) -> Result<()> {
        let [record, others @ ..] = tables;
        let mut fields = vec![record.device_address, record.size];
        fields.extend(others.iter().flat_map(|it| [it.device_address, it.size, it.stride]));
        let bytes = [bytemuck::cast_slice(&fields), bytemuck::cast_slice::<_, u8>(&size)].concat();
        let signature =
            crate::CommandSignatureDesc::new(crate::IndirectArgumentType::DispatchRays).check()?;
        let mut upload = recorder.encoder.upload(signature.span(1), 16)?;
        upload.write(&bytes);
        let first = (upload.range, upload.address);
        // SAFETY: the command is the caller's own, in memory that lives as long as the recording.
        unsafe { self.execute_rays(recorder, &signature, 1, first, None) }
    }

    /// # Safety
    ///
    /// That of [`execute_indirect`](CommandList::execute_indirect). The arguments at `first` and
    /// the count, each with its address, are retained, aligned and in bounds.
    pub(in crate::command) unsafe fn execute_rays(
        &mut self,
        recorder: &mut Recorder,
        signature: &CommandSignature,
        max_count: u32,
        first: (BufferRange, u64),
        count: Option<(BufferRange, u64)>,
    ) -> Result<()> {
        let predicate = recorder.encoder.predicate_as_count().map(|word| (word, 0));
        let lacking = if !recorder.shared.has(Features::INDIRECT_RAYS) {
            Some("rayTracingPipelineTraceRaysIndirect2, for indirect or predicated rays")
        } else {
            predicate.and(count).map(|_| "predicated rays that also have a count buffer")
        };
        if let Some(feature) = lacking {
            return Err(UsageError::Unsupported { feature }.into());
        }
        self.select_rays(recorder)?;
        self.binder.open_to_commands(recorder, BindPoint::Compute, signature)?;
        let (stride, count) = (signature.byte_stride(), count.or(predicate));
        let mut prepared = match self.prepare_rays(recorder) {
            Ok(prepared) => prepared,
            Err(error) => {
                // The list may go on, and its root descriptors must not keep the largest size.
                self.binder.reset_after_commands(recorder, BindPoint::Compute, signature)?;
                return Err(error);
            }
        };
        if count.is_none() && signature.bindings().is_empty() {
            for index in 0..u64::from(max_count) {
                // SAFETY: the caller's contract, and the device has the command.
                unsafe { prepared.dispatch_rays_indirect(first.1 + index * u64::from(stride)) };
            }
            return Ok(());
        }
        let pipeline = self.rays()?;
        let (tokens, size) = (tokens(signature, pipeline), signature.span(max_count));
        let sequences = Sequences { tokens, stride, size, first, max_count, count };
        let (words, layout) = (self.binder.root_words(pipeline), pipeline.bindings.layout.clone());
        let limit = sequences.limit(&recorder.shared.vk, Some(&words));
        if max_count > limit {
            return Err(IndirectError::TooManyCommands { count: max_count, limit }.into());
        }
        if max_count > 0 {
            // SAFETY: the caller's contract, and the count has just been checked. Ray-tracing
            // shaders always find their root words by address.
            unsafe {
                let sequences = recorder.encoder.gather_root_words(&sequences, &words, true)?;
                self.emit_rays(recorder)?.execute_ray_sequences(&sequences, &layout);
            }
        }
        self.binder.reset_after_commands(recorder, BindPoint::Compute, signature)
    }
}
