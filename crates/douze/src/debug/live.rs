//! The objects that are still alive, for finding leaks.

use std::fmt;
use std::panic::Location;

use douze_types::ResourceDesc;

use super::reporter::DebugStyle;

/// An object that the program still holds, itself or through a command list or another object.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct LiveObject {
    /// What it is, such as "heap" or "placed texture".
    pub kind: &'static str,
    /// The name that it was given, if any.
    pub name: Option<String>,
    /// The bytes of memory that it spans.
    pub bytes: u64,
    /// Whether that memory is its own. A placed resource's belongs to its heap.
    pub owns_memory: bool,
    /// The call that created it.
    pub created: &'static Location<'static>,
    /// The description of a resource.
    pub desc: Option<ResourceDesc>,
    /// What [`Resource::set_debug_handle`](crate::Resource::set_debug_handle) gave it.
    pub handle: Option<usize>,
}

impl LiveObject {
    pub(crate) fn new(kind: &'static str, bytes: u64, created: &'static Location<'static>) -> Self {
        Self { kind, name: None, bytes, owns_memory: true, created, desc: None, handle: None }
    }

    /// How a report refers to it.
    pub fn label(&self, style: DebugStyle) -> String {
        let kind = self.kind;
        match (&self.name, style) {
            (Some(name), _) => format!("{name:?}"),
            (None, DebugStyle::Rust) => format!("the {kind} created at {}", self.created),
            (None, DebugStyle::D3d12) => {
                let handle = self.handle.map(|handle| format!(" {handle:#x}")).unwrap_or_default();
                format!("the {kind}{handle} ({})", self.shape())
            }
        }
    }

    fn shape(&self) -> String {
        match self.desc {
            Some(desc) if desc.is_buffer() => format!("{} bytes", desc.width),
            Some(ResourceDesc { width, height, depth_or_array_size: 1, format, .. }) => {
                format!("{width}x{height}, {format}")
            }
            Some(ResourceDesc { width, height, depth_or_array_size: depth, format, .. }) => {
                format!("{width}x{height}x{depth}, {format}")
            }
            None => format!("{} bytes", self.bytes),
        }
    }
}

/// Every live object of a device, largest first. It prints as a table.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct LiveObjects {
    /// The objects.
    pub objects: Vec<LiveObject>,
}

impl LiveObjects {
    /// The memory that the objects own.
    pub fn total_bytes(&self) -> u64 {
        self.objects.iter().filter(|object| object.owns_memory).map(|object| object.bytes).sum()
    }
}

impl fmt::Display for LiveObjects {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} live objects own {} bytes", self.objects.len(), self.total_bytes())?;
        self.objects.iter().try_for_each(|LiveObject { kind, name, bytes, created, .. }| {
            let name = name.as_ref().map_or("unnamed".to_owned(), |name| format!("{name:?}"));
            write!(f, "\n{bytes:>14}  {kind:<17}  {name}, created at {created}")
        })
    }
}
