//! Changes a plan so that its shaders log their accesses, for GPU-based validation.

use ash::vk;
use douze_shader::abi::access_log::ROOT_WORDS;
use douze_shader::{LogAccesses, Module, RootStorage};
use douze_types::ShaderStage;

use super::{ProgramPlan, has_descriptor_arrays};
use crate::Capabilities;

impl ProgramPlan {
    /// Has `shaders`, which this was planned for, log the arrays of descriptors that they index. The
    /// log numbers their resources in one sequence. Says whether any shader has something to log.
    ///
    /// If so, the root words go in memory, and those of the log follow them. A root signature may
    /// fill the push constants by itself.
    pub fn log_accesses(&mut self, shaders: &[&Module], device: &Capabilities) -> bool {
        let logs = |shader: &Module| {
            let can_store = match shader.stage() {
                ShaderStage::Compute => vk::TRUE,
                // Their one pipeline layout has no room for the words of a log.
                stage if stage.is_raytracing() => vk::FALSE,
                ShaderStage::Pixel => device.core.fragment_stores_and_atomics,
                _ => device.core.vertex_pipeline_stores_and_atomics,
            };
            can_store != vk::FALSE && shader.resources().iter().any(|it| it.count != Some(1))
        };
        if !has_descriptor_arrays(device) || !shaders.iter().any(|shader| logs(shader)) {
            return false;
        }
        self.layout.pipeline.push_words = 2;
        let mut first_resource = 0;
        for (rebinding, shader) in self.rebindings.iter_mut().zip(shaders) {
            let log = LogAccesses { first_word: rebinding.root_words, first_resource };
            rebinding.log_accesses = logs(shader).then_some(log);
            rebinding.root_storage = RootStorage::Address;
            rebinding.root_words += ROOT_WORDS;
            first_resource += shader.resources().len() as u32;
        }
        true
    }
}
