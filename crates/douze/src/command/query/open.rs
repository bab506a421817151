//! The queries of a list that have begun and not ended.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use ash::vk;
use douze_types::QueryError;
use douze_vk::{BufferRange, OpenQuery};

/// Where a heap's results are, and an index in it. A heap's queries sort together.
type Key = (vk::Buffer, u64, u32);

fn key(heap: BufferRange, index: u32) -> Key {
    (heap.buffer, heap.offset, index)
}

#[derive(Default)]
pub(crate) struct OpenQueries {
    all: BTreeMap<Key, OpenQuery>,
}

impl OpenQueries {
    pub fn clear(&mut self) {
        // Unlike `clear`, this keeps the map's memory for the next recording.
        self.all.retain(|_, _| false);
    }

    /// Calls `begin` if the query is not open yet.
    pub fn begin(
        &mut self,
        heap: BufferRange,
        index: u32,
        begin: impl FnOnce() -> OpenQuery,
    ) -> Result<(), QueryError> {
        let Entry::Vacant(entry) = self.all.entry(key(heap, index)) else {
            return Err(QueryError::AlreadyBegun { index });
        };
        entry.insert(begin());
        Ok(())
    }

    pub fn end(&mut self, heap: BufferRange, index: u32) -> Option<OpenQuery> {
        self.all.remove(&key(heap, index))
    }

    pub fn check_ended(&self, heap: BufferRange, indices: Range<u32>) -> Result<(), QueryError> {
        refuse(self.all.range(key(heap, indices.start)..key(heap, indices.end)).next())
    }

    pub fn check_all_ended(&self) -> Result<(), QueryError> {
        refuse(self.all.first_key_value())
    }
}

fn refuse(open: Option<(&Key, &OpenQuery)>) -> Result<(), QueryError> {
    open.map_or(Ok(()), |(&(_, _, index), _)| Err(QueryError::NotEnded { index }))
}
