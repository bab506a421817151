//! Finds the resource behind a descriptor, for the CPU's uses of one: setting targets, clears, the
//! debug layer, and the classic sets of a device without descriptor arrays.

use std::sync::Arc;

use douze_shader::abi::{HeapEntry, Tag};
use douze_types::{CheckedBufferView, CheckedView, ElementLayout};

use super::cache::{Subject, View, Window};
use super::create::words;
use super::raw::RawView;
use crate::Resource;
use crate::device::DeviceShared;

/// What a descriptor names.
pub(crate) struct Named {
    pub resource: Resource,
    pub view: Arc<View>,
    /// The part that the descriptor covers. Untyped bytes come as a structured view of words.
    pub checked: CheckedView,
    pub tag: Tag,
}

impl Named {
    /// The Vulkan view of a texture, in the shape that
    /// [`shape_in_arrays`](douze_map::shape_in_arrays) gives.
    pub fn raw(&self) -> Option<&RawView> {
        self.view.raw.as_ref()
    }
}

impl DeviceShared {
    /// `None` for a null descriptor, and for one whose resource has been dropped.
    pub fn named(&self, entry: HeapEntry) -> Option<Named> {
        let view: Arc<View> = self.descriptors.owner(entry)?;
        let resource = view.resource.upgrade()?;
        let checked = match view.subject {
            Subject::Texture(checked) => CheckedView::Texture(checked),
            Subject::DrawnTexels(ref drawn) => CheckedView::Buffer(drawn.texels),
            Subject::Buffer(Window { start, typed }) => {
                let unit = typed.map_or(1, |(format, _)| u64::from(format.block_bytes()));
                let [offset, size] =
                    [entry.offset, entry.size].map(|units| unit * u64::from(units));
                let bytes = words(start + offset, size);
                // Two threads that write one descriptor at once can leave words of both in it.
                resource.buffer_range(bytes.offset, size).ok().filter(|_| size > 0)?;
                CheckedView::Buffer(typed.map_or(bytes, |(format, _)| CheckedBufferView {
                    layout: ElementLayout::Typed,
                    format,
                    ..bytes
                }))
            }
        };
        Some(Named { resource, view, checked, tag: Tag(entry.key as u8) })
    }
}
