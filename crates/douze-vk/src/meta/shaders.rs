//! douze's own shaders, compiled from the HLSL in the repository's `shaders` folder.

use crate::encoder::meta_pass::MetaShader;

macro_rules! shaders {
    ($($name:ident = $file:literal;)+) => {$(
        pub(crate) static $name: MetaShader =
            MetaShader::new($file, include_bytes!(concat!("../../shaders/", $file, ".spv")));
    )+};
}

shaders! {
    CLAMP_FILLED_SIZES = "clamp_filled_sizes";
    CONVERT_DEPTH = "convert_depth";
    CONVERT_PAIRS = "convert_pairs";
    COPY_BITS_TO_COLOUR = "copy_bits_to_colour";
    COPY_BITS_TO_DEPTH = "copy_bits_to_depth";
    COPY_BITS_TO_STENCIL = "copy_bits_to_stencil";
    COPY_DEPTH_TO_COLOUR = "copy_depth_to_colour";
    COPY_DEPTH_TO_DEPTH = "copy_depth_to_depth";
    EVALUATE_PREDICATE = "evaluate_predicate";
    EXTEND_TIMESTAMPS = "extend_timestamps";
    FEEDBACK_DECODE = "feedback_decode";
    FEEDBACK_ENCODE = "feedback_encode";
    FILL = "fill";
    GATHER_ROOT_WORDS = "gather_root_words";
    RESOLVE_FLOAT = "resolve_float";
    RESOLVE_SINT = "resolve_sint";
    RESOLVE_UINT = "resolve_uint";
    REWRITE_COMMANDS = "rewrite_commands";
    SCATTER = "scatter";
    SUM_SPANS = "sum_spans";
    UNDO_IF_SKIPPED = "undo_if_skipped";
}

/// The groups that give each of `count` elements a thread, in the shaders whose groups are rows.
pub(super) fn groups_for(count: u32) -> [u32; 3] {
    const GROUP_SIZE: u32 = 64;
    [count.div_ceil(GROUP_SIZE), 1, 1]
}
