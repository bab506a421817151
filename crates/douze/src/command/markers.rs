//! Names for stretches of a list, which debuggers and the validation layer show.

use super::CommandList;

impl CommandList {
    /// Opens a named stretch of commands. It ends at [`end_event`](Self::end_event), or with the list.
    #[doc(alias = "BeginEvent", alias = "PIXBeginEvent")]
    #[track_caller]
    pub fn begin_event(&mut self, name: &str) {
        self.record(|recorder| {
            recorder.encoder.begin_label(name);
            Ok(())
        });
    }

    /// Ends the innermost event that this list has open, if there is one.
    #[doc(alias = "EndEvent", alias = "PIXEndEvent")]
    #[track_caller]
    pub fn end_event(&mut self) {
        self.record(|recorder| {
            recorder.encoder.end_label();
            Ok(())
        });
    }

    /// Names this point in the list.
    #[doc(alias = "SetMarker", alias = "PIXSetMarker")]
    #[track_caller]
    pub fn set_marker(&mut self, name: &str) {
        self.record(|recorder| {
            recorder.encoder.insert_label(name);
            Ok(())
        });
    }
}
