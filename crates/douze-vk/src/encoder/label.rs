//! Debug labels. Vulkan must not see an end with no beginning, so every command buffer is balanced
//! by itself, and labels that are still open begin again in the next.

use std::ffi::CStr;

use ash::vk;

use super::CommandEncoder;

/// The names of the open labels, outermost first, each followed by a zero.
#[derive(Default)]
pub(super) struct Labels(Vec<u8>);

impl Labels {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn push(&mut self, name: &str) {
        self.0.extend(name.bytes().map(|byte| if byte == 0 { b' ' } else { byte }));
        self.0.push(0);
    }

    fn pop(&mut self) {
        let innermost = self.iter().next_back().map_or(0, |(size, _)| size);
        self.0.truncate(self.0.len() - innermost);
    }

    /// The bytes that each name takes, and its label.
    fn iter(&self) -> impl DoubleEndedIterator<Item = (usize, vk::DebugUtilsLabelEXT<'_>)> {
        self.0.split_inclusive(|&byte| byte == 0).map(|bytes| {
            let name = CStr::from_bytes_with_nul(bytes).unwrap_or_default();
            (bytes.len(), vk::DebugUtilsLabelEXT::default().label_name(name))
        })
    }
}

impl CommandEncoder {
    /// Opens a named stretch of commands, which ends with the recording at the latest.
    pub fn begin_label(&mut self, name: &str) {
        self.labels.push(name);
        // SAFETY: the buffer is open.
        self.with_innermost_label(|utils, buffer, label| unsafe {
            utils.cmd_begin_debug_utils_label(buffer, label)
        });
    }

    /// Ends the innermost open label, if there is one.
    pub fn end_label(&mut self) {
        // SAFETY: the buffer is open, and the label was begun in it.
        self.with_innermost_label(|utils, buffer, _| unsafe {
            utils.cmd_end_debug_utils_label(buffer)
        });
        self.labels.pop();
    }

    /// Names this point in the recording.
    pub fn insert_label(&mut self, name: &str) {
        self.labels.push(name);
        // SAFETY: the buffer is open.
        self.with_innermost_label(|utils, buffer, label| unsafe {
            utils.cmd_insert_debug_utils_label(buffer, label)
        });
        self.labels.pop();
    }

    /// Barriers that wait are left to wait, so that markers change nothing that they measure.
    fn with_innermost_label(
        &mut self,
        command: impl FnOnce(
            &ash::ext::debug_utils::Device,
            vk::CommandBuffer,
            &vk::DebugUtilsLabelEXT<'_>,
        ),
    ) {
        self.flush_copies();
        let utils = self.device.extensions().debug_utils.as_ref();
        if let Some((utils, (_, label))) = utils.zip(self.labels.iter().next_back()) {
            command(utils, self.buffer, &label);
        }
    }

    /// Ends the open labels in a command buffer that is about to end.
    pub(super) fn suspend_labels(&self) {
        let Some(utils) = &self.device.extensions().debug_utils else { return };
        for _ in self.labels.iter() {
            // SAFETY: the buffer is open, and each label was begun in it.
            unsafe { utils.cmd_end_debug_utils_label(self.buffer) };
        }
    }

    /// Begins the open labels again in a new command buffer.
    pub(super) fn resume_labels(&self) {
        let Some(utils) = &self.device.extensions().debug_utils else { return };
        for (_, label) in self.labels.iter() {
            // SAFETY: the buffer is open.
            unsafe { utils.cmd_begin_debug_utils_label(self.buffer, &label) };
        }
    }
}
