//! Objects that cannot be shared, and handles that cannot be opened.

use douze_types::{Format, rule_errors};

rule_errors! {
    /// Why an object cannot be shared, or a handle opened.
    pub enum SharingError {
        NotShared { object: &'static str } => "SHARE-1",
            "this {object} was not created to be shared; give a heap, a committed resource or a \
             fence the flag SHARED";
        UnsupportedTexture { format: Format } => "SHARE-2",
            "this driver cannot share such a {format} texture; use a committed one of a plain \
             colour format, or a buffer";
        TilesInSharedHeap => "SHARE-2",
            "tiles cannot lie in a SHARED heap; use a heap without the flag";
        NotAHandle => "SHARE-3",
            "this is not a shared handle of this version of douze, or its message has been read; \
             pass on what `create_shared_handle` gave";
        WrongKind { found: &'static str, wanted: &'static str } => "SHARE-3",
            "the handle is of a {found}, not of a {wanted}; open it as a {found}";
        OtherDriver => "SHARE-3",
            "the handle comes from another GPU or driver, or from a device with other features; \
             open both devices alike";
        System { call: &'static str, reason: String } => "SHARE-4",
            "`{call}` failed: {reason}; check the limits on open files and on memory";
    }
}
