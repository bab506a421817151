//! The root arguments that indirect commands set.

use douze_types::{
    CommandSignature, ConstantBufferViewDesc, DescriptorRangeType, IndirectArgumentDesc,
    IndirectArgumentType,
};

use super::Binder;
use crate::command::Recorder;
use crate::pipeline::{BindPoint, Pipeline};
use crate::{BindingError, Result};

/// The class of the root descriptor that `binding` sets, if it sets one.
fn class_of(binding: &IndirectArgumentDesc) -> Option<DescriptorRangeType> {
    match binding.argument_type {
        IndirectArgumentType::ConstantBufferView => Some(DescriptorRangeType::Cbv),
        IndirectArgumentType::ShaderResourceView => Some(DescriptorRangeType::Srv),
        IndirectArgumentType::UnorderedAccessView => Some(DescriptorRangeType::Uav),
        _ => None,
    }
}

impl Binder {
    /// Counts the arguments of `signature` as set. A command gives a root descriptor only an
    /// address, so each gets the largest size here.
    pub fn open_to_commands(
        &mut self,
        recorder: &mut Recorder,
        point: BindPoint,
        signature: &CommandSignature,
    ) -> Result<()> {
        if !signature.bindings().iter().any(IndirectArgumentDesc::is_root) {
            return Ok(());
        }
        let root = self.arguments[point as usize].signature.clone();
        let root = root.ok_or(BindingError::NoRootSignature { point: point.name() })?;
        signature.check_root_parameters(&root.desc().parameters)?;
        self.reset_after_commands(recorder, point, signature)?;
        for binding in signature.bindings() {
            let size = match class_of(binding) {
                Some(DescriptorRangeType::Cbv) => ConstantBufferViewDesc::MAX_SIZE,
                Some(_) => u32::MAX,
                None => continue,
            };
            let size_word = root.layout().words_of(binding.index).start + 2;
            self.arguments[point as usize].words[size_word as usize] = size;
        }
        Ok(())
    }

    /// Makes the constants that `signature` sets zero, and its root descriptors null.
    pub fn reset_after_commands(
        &mut self,
        recorder: &mut Recorder,
        point: BindPoint,
        signature: &CommandSignature,
    ) -> Result<()> {
        const ZEROS: [u32; crate::RootSignatureDesc::MAX_COST as usize] = [0; _];
        for binding in signature.bindings().iter().filter(|binding| binding.is_root()) {
            let IndirectArgumentDesc { index, first, .. } = *binding;
            match class_of(binding) {
                Some(class) => self.set_buffer(recorder, (point, index), class, None, 0)?,
                None => self.set_constants(
                    point,
                    index,
                    &ZEROS[..binding.words().max(1) as usize],
                    first,
                )?,
            }
        }
        Ok(())
    }

    /// The root words of the draw or dispatch that was prepared last, with `pipeline`.
    pub fn root_words(&self, pipeline: &Pipeline) -> Vec<u32> {
        let log = if pipeline.bindings.logs_accesses { &self.log_words[..] } else { &[] };
        [self.arguments[pipeline.point() as usize].all_words(), log].concat()
    }
}
