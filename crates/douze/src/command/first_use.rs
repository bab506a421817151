//! Where in a list a placed texture may leave the layout UNDEFINED.
//!
//! That transition can write memory, so it must follow any aliasing barrier that hands the memory
//! over. Only a submission knows whether it is still due, and can put it only between command
//! buffers. So a texture that is first named after an aliasing barrier starts a new one.

use douze_types::{HeapCategory, ResourceFlags};

use crate::Resource;

#[derive(Default)]
pub(crate) struct FirstUses {
    /// Textures that only a barrier has named. They count as used at the next command, which is
    /// after any aliasing barrier of the same batch.
    transitioned: Vec<Resource>,
    /// Whether the current command buffer has a barrier that hands memory to another resource.
    has_aliased: bool,
}

impl FirstUses {
    pub fn clear(&mut self) {
        self.transitioned.clear();
        self.start_segment();
    }

    /// Notes that later commands are in another command buffer.
    pub fn start_segment(&mut self) {
        self.has_aliased = false;
    }

    /// A transition may be the only sign of a bindless use, so it counts as a placed texture's
    /// first use. A target is the exception: its first use is the clear, discard or copy that
    /// initialises it.
    #[inline]
    pub fn note_transition(&mut self, resource: &Resource) {
        if !resource.is_committed() && resource.desc().category() == HeapCategory::OtherTextures {
            self.transitioned.push(resource.clone());
        }
    }

    /// A texture that starts in UNORDERED_ACCESS needs no transition before a bindless write, so
    /// there any barrier counts.
    pub fn note_barrier(&mut self, resource: &Resource) {
        if resource.desc().flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS) {
            self.note_transition(resource);
        }
    }

    /// Notes a barrier after which memory may belong to other resources.
    pub fn note_aliasing(&mut self) {
        self.has_aliased = true;
    }

    #[inline]
    pub fn has_transitioned(&self) -> bool {
        !self.transitioned.is_empty()
    }

    pub fn pop_transitioned(&mut self) -> Option<Resource> {
        self.transitioned.pop()
    }

    pub fn has_aliased(&self) -> bool {
        self.has_aliased
    }
}
