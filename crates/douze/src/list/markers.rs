//! Names for stretches of a list, which debuggers and the validation layer show.
//!
//! D3D12 lets an event end in another list, or never. Vulkan must not see an end with no
//! beginning, so every command buffer is balanced by itself.

use std::ffi::CStr;

use ash::vk;

use super::{CommandList, Recorder};

/// The names of the open events, outermost first, each followed by a zero.
#[derive(Default)]
pub(super) struct Events(Vec<u8>);

impl Events {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    fn push(&mut self, name: &str) {
        self.0.extend(name.bytes().map(|byte| if byte == 0 { b' ' } else { byte }));
        self.0.push(0);
    }

    fn pop(&mut self) {
        let innermost = self.labels().next_back().map_or(0, |(size, _)| size);
        self.0.truncate(self.0.len() - innermost);
    }

    /// The bytes that each name takes, and its label.
    fn labels(&self) -> impl DoubleEndedIterator<Item = (usize, vk::DebugUtilsLabelEXT<'_>)> {
        self.0.split_inclusive(|&byte| byte == 0).map(|bytes| {
            let name = CStr::from_bytes_with_nul(bytes).unwrap_or_default();
            (bytes.len(), vk::DebugUtilsLabelEXT::default().label_name(name))
        })
    }
}

impl CommandList {
    /// Opens a named stretch of commands. It ends at [`end_event`](Self::end_event), or with the list.
    #[doc(alias = "BeginEvent", alias = "PIXBeginEvent")]
    #[track_caller]
    pub fn begin_event(&mut self, name: &str) {
        self.record(|r| {
            r.events.push(name);
            r.with_innermost_event(|utils, commands, label| {
                // SAFETY: the buffer is open.
                unsafe { utils.cmd_begin_debug_utils_label(commands, label) }
            });
            Ok(())
        });
    }

    /// Ends the innermost event that this list has open, if there is one.
    #[doc(alias = "EndEvent", alias = "PIXEndEvent")]
    #[track_caller]
    pub fn end_event(&mut self) {
        self.record(|r| {
            // SAFETY: the buffer is open, and the event was begun in it.
            r.with_innermost_event(|utils, commands, _| unsafe {
                utils.cmd_end_debug_utils_label(commands)
            });
            r.events.pop();
            Ok(())
        });
    }

    /// Names this point in the list.
    #[doc(alias = "SetMarker", alias = "PIXSetMarker")]
    #[track_caller]
    pub fn set_marker(&mut self, name: &str) {
        self.record(|r| {
            r.events.push(name);
            r.with_innermost_event(|utils, commands, label| {
                // SAFETY: the buffer is open.
                unsafe { utils.cmd_insert_debug_utils_label(commands, label) }
            });
            r.events.pop();
            Ok(())
        });
    }
}

impl Recorder {
    /// Barriers that wait are left to wait, so that markers change nothing that they measure.
    fn with_innermost_event(
        &mut self,
        command: impl FnOnce(
            &ash::ext::debug_utils::Device,
            vk::CommandBuffer,
            &vk::DebugUtilsLabelEXT<'_>,
        ),
    ) {
        self.flush_copies();
        let utils = self.shared.vk.extensions().debug_utils.as_ref();
        if let Some((utils, (_, label))) = utils.zip(self.events.labels().next_back()) {
            command(utils, self.buffer, &label);
        }
    }

    /// Ends the open events in a command buffer that is about to end.
    pub(super) fn suspend_events(&self) {
        let Some(utils) = &self.shared.vk.extensions().debug_utils else { return };
        for _ in self.events.labels() {
            // SAFETY: the buffer is open, and each event was begun in it.
            unsafe { utils.cmd_end_debug_utils_label(self.buffer) };
        }
    }

    /// Begins the open events again in a new command buffer.
    pub(super) fn resume_events(&self) {
        let Some(utils) = &self.shared.vk.extensions().debug_utils else { return };
        for (_, label) in self.events.labels() {
            // SAFETY: the buffer is open.
            unsafe { utils.cmd_begin_debug_utils_label(self.buffer, &label) };
        }
    }
}
