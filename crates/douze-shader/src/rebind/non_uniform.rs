//! Marks each descriptor that is picked by a computed index as differing between threads.
//!
//! Slang drops `NonUniformResourceIndex` from an index that comes straight from a buffer, and every
//! thread then gets its neighbour's resource. A mark on a uniform index changes no result.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{Capability, Decoration, Op};

use super::writer::Writer;
use crate::binary::instructions;
use crate::{Module, ResourceKind};

pub(super) fn mark(module: &Module, writer: &mut Writer<'_>) {
    let arrays: FxHashMap<_, _> = (module.resources().iter())
        // Only an unbounded array of constant buffers implies that the device can index them so.
        .filter(|it| {
            it.count.is_none_or(|count| count > 1 && it.kind != ResourceKind::ConstantBuffer)
        })
        .map(|it| (it.variable, capability(it.kind)))
        .collect();
    let (mut constants, mut marked) = (FxHashSet::default(), FxHashSet::default());
    let mut needed = Vec::new();
    for instruction in instructions(&module.words) {
        let &[_, result, first, ref rest @ ..] = instruction.operands else { continue };
        let is_marked = match (instruction.op, rest.first()) {
            (Op::Constant, _) => {
                constants.insert(result);
                continue;
            }
            (Op::AccessChain | Op::InBoundsAccessChain, Some(index)) => {
                let array = arrays.get(&first).filter(|_| !constants.contains(index));
                needed.extend(array.filter(|capability| !needed.contains(*capability)));
                array.is_some() || marked.contains(&first)
            }
            (Op::SampledImage, Some(sampler)) => {
                marked.contains(&first) || marked.contains(sampler)
            }
            (Op::Load | Op::CopyObject | Op::Image | Op::ImageTexelPointer, _) => {
                marked.contains(&first)
            }
            _ => false,
        };
        if is_marked && marked.insert(result) && !module.known.decorations_of(result).is_non_uniform
        {
            writer.decorate(result, Decoration::NonUniform, &[]);
        }
    }
    if !needed.is_empty() {
        writer.require_extension("SPV_EXT_descriptor_indexing");
        writer.require(Capability::ShaderNonUniform);
        needed.into_iter().for_each(|capability| writer.require(capability));
    }
}

fn capability(kind: ResourceKind) -> Capability {
    use {Capability::*, ResourceKind::*};
    match kind {
        ConstantBuffer => UniformBufferArrayNonUniformIndexing,
        Buffer { .. } | Counter => StorageBufferArrayNonUniformIndexing,
        TypedBuffer { writable: false, .. } => UniformTexelBufferArrayNonUniformIndexing,
        TypedBuffer { writable: true, .. } => StorageTexelBufferArrayNonUniformIndexing,
        Texture { writable: true, .. } => StorageImageArrayNonUniformIndexing,
        Texture { writable: false, .. } | Sampler => SampledImageArrayNonUniformIndexing,
    }
}
