//! Descriptors that are safe to use, but will not give a shader what it expects.
//!
//! The CPU checks those that a command is sure to reach, as they are when its list is submitted.
//! GPU-based validation sends the elements of arrays here too, once it knows which were indexed.

use std::sync::Arc;

use douze_shader::ResourceKind;
use douze_shader::abi::{HeapEntry, Tag};
use douze_types::CheckedView;
use douze_vk::SamplerView;

use super::tables::TableSlot;
use crate::Finding;
use crate::debug::{Logged, Site};
use crate::device::DeviceShared;
use crate::pipeline::{PipelineChecks, ResourceUse};

/// The descriptors of one binding, of which a command is sure to use at least one.
pub(super) struct UsedBinding {
    pub site: Site,
    pub pipeline: Arc<PipelineChecks>,
    /// An index into the pipeline's bindings.
    pub binding: usize,
    pub first: TableSlot,
}

impl UsedBinding {
    /// Reports the first element's mistake, if every element has one.
    pub fn check(&self, shared: &DeviceShared) {
        let used = &self.pipeline.bindings[self.binding];
        let mut findings = (0..self.first.binding.count).map(|element| {
            let access = || used.describe(element);
            let Some(descriptor) = self.first.element(element).descriptor() else {
                return Some(Finding::DescriptorOutsideHeap { access: access() });
            };
            let entry = descriptor.entry;
            if used.kind == ResourceKind::Counter {
                // Whatever else is wrong with it is the buffer's own finding.
                let lacks_counter = entry.key != 0 && descriptor.counter.key == 0;
                return lacks_counter.then(|| Finding::MismatchedDescriptor {
                    access: access(),
                    needed: used.kind,
                });
            }
            match Tag(entry.key as u8).suits(used.kind, used.has_atomics)
                && shared.descriptors.is_alive(entry)
            {
                true => check_view(shared, used, entry, access),
                false => explain_null(used, entry, access),
            }
        });
        let certain = findings.next().flatten().filter(|_| findings.all(|it| it.is_some()));
        if let Some((debug, finding)) = shared.debug.as_ref().zip(certain) {
            self.pipeline.warn(debug, self.site, self.binding, finding);
        }
    }
}

/// Why a shader reads null from `entry`, unless the program asked for that.
pub(super) fn explain_null(
    used: &ResourceUse,
    entry: HeapEntry,
    access: impl FnOnce() -> String,
) -> Option<Finding> {
    match entry {
        HeapEntry::NULL => None,
        HeapEntry { key: 0, .. } => Some(Finding::BlankDescriptor { access: access() }),
        _ if Tag(entry.key as u8).suits(used.kind, used.has_atomics) => {
            Some(Finding::DroppedDescriptor { access: access() })
        }
        _ => Some(Finding::MismatchedDescriptor { access: access(), needed: used.kind }),
    }
}

/// What is wrong with `entry`, which is alive and of the right kind.
pub(super) fn check_view(
    shared: &DeviceShared,
    used: &ResourceUse,
    entry: HeapEntry,
    access: impl FnOnce() -> String,
) -> Option<Finding> {
    match used.kind {
        ResourceKind::Sampler => {
            used.check_sampler(shared.descriptors.owner::<SamplerView>(entry)?.compares, access)
        }
        ResourceKind::ConstantBuffer => check_constants(used, entry.size.into(), access),
        ResourceKind::Buffer { .. } => {
            let (needed, named) = (used.expected.stride?, shared.named(entry)?);
            let CheckedView::Buffer(view) = named.checked else { return None };
            let (debug, buffer) = (shared.debug.as_ref()?, named.resource.debug_key());
            let given = debug.wrong_stride(buffer, [view.offset, view.size], needed)?;
            Some(Finding::WrongStride { access: access(), given, needed })
        }
        _ => None,
    }
}

/// Whether a constant buffer of `given` bytes is too short.
pub(super) fn check_constants(
    used: &ResourceUse,
    given: u64,
    access: impl FnOnce() -> String,
) -> Option<Finding> {
    let needed = used.expected.bytes_read;
    (given < needed.into()).then(|| Finding::ShortConstantBuffer {
        access: access(),
        given,
        needed,
    })
}
