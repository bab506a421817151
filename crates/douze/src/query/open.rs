//! The occlusion queries of a list that have begun and not ended.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ops::Range;

use ash::vk;
use douze_types::{QueryError, QueryType};
use douze_vk::BufferRange;

/// Where a heap's results are, and an index in it. A heap's queries sort together.
type Key = (vk::Buffer, u64, u32);

fn key(heap: BufferRange, index: u32) -> Key {
    (heap.buffer, heap.offset, index)
}

/// It counts every span from `first_slot`.
struct OpenQuery {
    query: QueryType,
    first_slot: u32,
}

#[derive(Default)]
pub(super) struct OpenQueries {
    all: BTreeMap<Key, OpenQuery>,
    /// How many of them count samples exactly.
    precise: usize,
}

impl OpenQueries {
    pub fn clear(&mut self) {
        // Unlike `clear`, this keeps the map's memory for the next recording.
        self.all.retain(|_, _| false);
        self.precise = 0;
    }

    #[inline]
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn is_any_precise(&self) -> bool {
        self.precise > 0
    }

    pub fn begin(
        &mut self,
        heap: BufferRange,
        query: QueryType,
        index: u32,
        first_slot: u32,
    ) -> Result<(), QueryError> {
        let Entry::Vacant(entry) = self.all.entry(key(heap, index)) else {
            return Err(QueryError::AlreadyBegun { index });
        };
        entry.insert(OpenQuery { query, first_slot });
        self.precise += usize::from(query == QueryType::Occlusion);
        Ok(())
    }

    /// Gives the query's first slot.
    pub fn end(
        &mut self,
        heap: BufferRange,
        query: QueryType,
        index: u32,
    ) -> Result<u32, QueryError> {
        match self.all.entry(key(heap, index)) {
            Entry::Occupied(open) if open.get().query == query => {
                self.precise -= usize::from(query == QueryType::Occlusion);
                Ok(open.remove().first_slot)
            }
            _ => Err(QueryError::NotBegun { index, query }),
        }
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
