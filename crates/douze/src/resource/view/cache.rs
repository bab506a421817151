//! The views of one resource.
//!
//! Renderers rewrite the same descriptors every frame, so a resource keeps its views, and finding
//! one again costs a hash and no Vulkan call. But a program may make any number of different ones.
//! So past a budget a view is only lent: it lives for as long as some heap has a descriptor of it.

use std::sync::{Arc, OnceLock};

use douze_shader::abi::HeapEntry;
use douze_types::{
    CheckedTextureView, ComponentMapping, DepthStencilViewDesc, Format, RenderTargetViewDesc,
    SrvDimension, UnorderedAccessViewDesc,
};
use douze_vk::{DescriptorTable, Interner, RecordHandle, RecordId};

use super::buffer_target::DrawnTexels;
use super::raw::{RawPlan, RawView};
use crate::{Result, WeakResource};

/// The views that a resource always keeps.
const ALWAYS_KEPT: usize = 4;
/// The views that it keeps while the device has room to spare.
const MOST_KEPT: usize = 256;

/// A description as the caller gave it, so that a hit skips the checks as well.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    DefaultSrv,
    Srv { format: Format, dimension: SrvDimension, mapping: ComponentMapping, min_lod_bits: u32 },
    Uav(Option<UnorderedAccessViewDesc>),
    Rtv(Option<RenderTargetViewDesc>),
    Dsv(Option<DepthStencilViewDesc>),
    Window(Window),
}

/// A [window](douze_map::BufferWindow) on a buffer, which many descriptors share.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Window {
    /// Its first byte.
    pub start: u64,
    /// The format of typed views, and whether they are UAVs.
    pub typed: Option<(Format, bool)>,
}

/// What descriptors name, through its record.
pub(crate) struct View {
    /// Dropped before `raw`, which it names.
    pub(super) record: RecordHandle,
    /// A descriptor of all of it.
    pub(super) entry: HeapEntry,
    pub(super) resource: WeakResource,
    pub(super) subject: Subject,
    /// `None` for untyped bytes, which need no Vulkan view.
    pub(super) raw: Option<RawView>,
}

/// The part of its resource that a [`View`] covers.
pub(super) enum Subject {
    Texture(CheckedTextureView),
    Buffer(Window),
    DrawnTexels(Box<DrawnTexels>),
}

#[derive(Default)]
pub(crate) struct Views {
    /// The untyped window at the start of a buffer. Every draw may make a constant buffer view of
    /// one upload buffer, on many threads, so this one is found with no lock.
    pub(super) bytes: OnceLock<HeapEntry>,
    pub(super) named: Interner<Key, View>,
    pub(super) raw: Interner<RawPlan, RawView>,
}

impl Views {
    /// The view of `key`, and whether the resource keeps it, which `must_keep` demands.
    pub(super) fn get(
        &self,
        table: &DescriptorTable,
        (key, must_keep): (&Key, bool),
        make: impl FnOnce() -> Result<Arc<View>>,
    ) -> Result<(Arc<View>, bool)> {
        let keeps = |kept| {
            must_keep || kept < ALWAYS_KEPT || (kept < MOST_KEPT && table.has_room_to_spare())
        };
        self.named.get(key, keeps, make)
    }

    /// The records that descriptors of the resource may name, and their table.
    pub fn records(&self) -> Option<(Arc<DescriptorTable>, Vec<RecordId>)> {
        let views = self.named.all();
        let table = views.first()?.record.table().clone();
        Some((table, views.iter().map(|view| view.record.id()).collect()))
    }
}
