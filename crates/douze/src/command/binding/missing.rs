//! Defaults for the root arguments that a shader declares and the list has not set.
//!
//! Programs leave out the arguments of branches that they do not take, and on Windows that does no
//! harm. Here each such argument is null, and a shader that does read it gets zeros.

use douze_types::{DescriptorHeapType, DescriptorRangeType, Register};

use super::Binder;
use crate::command::Recorder;
use crate::pipeline::{ParameterKind, Pipeline};
use crate::{BindingError, Result};

impl Binder {
    /// Makes the arguments safe to run `pipeline` with, unless they are laid out for another.
    #[inline]
    pub(super) fn supply_missing(
        &mut self,
        recorder: &mut Recorder,
        pipeline: &Pipeline,
    ) -> Result<()> {
        let plan = &pipeline.bindings.plan;
        if self.arguments[pipeline.point() as usize].signature.as_ref() != Some(&pipeline.signature)
            && !pipeline.suits_any_signature()
        {
            self.accept_other_signature(recorder, pipeline)?;
        }
        let missing = plan.parameters & self.arguments[pipeline.point() as usize].unset;
        if missing != 0 {
            self.make_null(recorder, pipeline, missing);
        }
        for heap_type in [DescriptorHeapType::CbvSrvUav, DescriptorHeapType::Sampler] {
            if plan.indexed_heaps[heap_type as usize] && self.heaps[heap_type as usize].is_none() {
                recorder.tolerate(BindingError::HeapNotSet { heap_type });
            }
        }
        Ok(())
    }

    /// Drivers know a signature only by where its arguments lie, so one that agrees on that works.
    #[cold]
    fn accept_other_signature(
        &mut self,
        recorder: &mut Recorder,
        pipeline: &Pipeline,
    ) -> Result<()> {
        let (arguments, point) =
            (&mut self.arguments[pipeline.point() as usize], pipeline.point().name());
        match &arguments.signature {
            None => {
                recorder.tolerate(BindingError::NoRootSignature { point });
                arguments.set_signature(Some(&pipeline.signature));
            }
            Some(set) if set.parameters() == pipeline.signature.parameters() => {
                recorder.tolerate(BindingError::OtherRootSignature { point });
            }
            Some(_) => return Err(BindingError::OtherRootSignature { point }.into()),
        }
        self.emitted = None;
        Ok(())
    }

    /// Constants and root descriptors are zeros until they are set. A table starts at the end of
    /// its heap.
    #[cold]
    fn make_null(&mut self, recorder: &mut Recorder, pipeline: &Pipeline, missing: u64) {
        let (point, parameter) = (pipeline.point().name(), missing.trailing_zeros());
        let register = register_fed_by(parameter, pipeline);
        recorder.tolerate(BindingError::ParameterNotSet { point, parameter, register });
        let words = &mut self.arguments[pipeline.point() as usize].words;
        for (index, parameter) in pipeline.signature.parameters().iter().enumerate() {
            if let (ParameterKind::Table(heap), 1) = (parameter.kind, missing >> index & 1) {
                let heap = self.heaps[heap as usize].as_ref();
                words[parameter.first_word as usize] = heap.map_or(0, |heap| heap.0.desc.count);
            }
        }
        self.emitted = None;
    }
}

/// A register that the shaders read through a parameter.
fn register_fed_by(parameter: u32, pipeline: &Pipeline) -> Register {
    let read =
        pipeline.bindings.plan.bindings.iter().map(|binding| (binding.source, binding.register));
    let declared = pipeline.signature.desc().bindings().iter().map(|it| (it.source, it.first));
    let found = read.chain(declared).find(|(source, _)| source.parameter() == Some(parameter));
    found.map_or(Register { class: DescriptorRangeType::Cbv, space: 0, index: 0 }, |it| it.1)
}
