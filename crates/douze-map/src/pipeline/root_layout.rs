//! Where the arguments of a root signature lie among the words that shaders get.

use douze_shader::abi::root_header;
use douze_types::{CheckedRootSignature, RootParameterKind, RootSignatureDesc};

use super::has_descriptor_arrays;
use crate::Capabilities;

/// The root words of one root signature. They do not depend on any shader.
///
/// Constants take a word each, a table takes its index in its heap, and a root descriptor its
/// address and size. With descriptors on the GPU, a [header](root_header) comes first.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct RootLayout {
    /// The first word of each parameter, and then the number of all words.
    bounds: Vec<u32>,
    /// Whether they all fit in the push constants. If not, they all go in upload memory.
    pub is_pushed: bool,
}

impl RootLayout {
    /// The words of a root descriptor.
    pub const DESCRIPTOR_WORDS: u32 = 3;
    /// The most words of any root signature, which is one of nothing but root descriptors.
    pub const MAX_WORDS: u32 =
        root_header::WORDS + RootSignatureDesc::MAX_COST / 2 * Self::DESCRIPTOR_WORDS;

    /// The layout of `root` on `device`.
    pub fn new(root: &CheckedRootSignature, device: &Capabilities) -> Self {
        let mut end = if has_descriptor_arrays(device) { root_header::WORDS } else { 0 };
        let mut bounds = vec![end];
        for parameter in &root.parameters {
            end += match parameter.kind {
                RootParameterKind::Table(_) | RootParameterKind::Constants(_) => parameter.cost(),
                _ => Self::DESCRIPTOR_WORDS,
            };
            bounds.push(end);
        }
        Self { bounds, is_pushed: 4 * end <= device.limits.max_push_constants_size }
    }

    /// The words of a parameter that the signature has.
    #[inline]
    pub fn words_of(&self, parameter: u32) -> std::ops::Range<u32> {
        self.bounds[parameter as usize]..self.bounds[parameter as usize + 1]
    }

    /// The number of all words.
    #[inline]
    pub fn word_count(&self) -> u32 {
        self.bounds[self.bounds.len() - 1]
    }
}
