//! Saved pipelines that cannot be loaded.

use douze_types::rule_errors;

rule_errors! {
    /// Why saved bytes cannot be loaded as a pipeline cache.
    pub enum PipelineCacheError {
        Damaged { bytes: usize } => "CACHE-1",
            "these {bytes} bytes fail their checksum, so they are not all that `serialize` gave; \
             start an empty cache";
        OtherDriver => "CACHE-2",
            "this cache was saved by another GPU or driver version; start an empty one";
    }
}
