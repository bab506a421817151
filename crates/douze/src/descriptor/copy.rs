//! Copying descriptors.

use crate::{BindingError, CpuDescriptorHandle, Device, Result};

impl Device {
    /// Copies `count` descriptors between heaps of one type. The two ranges may overlap.
    #[doc(alias = "CopyDescriptorsSimple")]
    #[inline]
    pub fn copy_descriptors_simple(
        &self,
        count: u32,
        destination: CpuDescriptorHandle<'_>,
        source: CpuDescriptorHandle<'_>,
    ) -> Result<()> {
        let heap_type = destination.heap.desc.heap_type;
        destination.check(self.shared(), heap_type, count)?;
        source.check(self.shared(), heap_type, count)?;
        let (to, from) = (&*destination.heap.buffer, &*source.heap.buffer);
        let copy = |step| to.copy(destination.index + step, from, source.index + step);
        if std::ptr::eq(to, from) && destination.index > source.index {
            (0..count).rev().for_each(copy);
        } else {
            (0..count).for_each(copy);
        }
        Ok(())
    }

    /// Copies the descriptors of `sources`, in order, into `destinations`. Each range is a start
    /// and a count. If the sides add up differently, the shorter decides. After an error, nothing
    /// has been copied.
    #[doc(alias = "CopyDescriptors")]
    #[inline]
    #[track_caller]
    pub fn copy_descriptors(
        &self,
        destinations: &[(CpuDescriptorHandle<'_>, u32)],
        sources: &[(CpuDescriptorHandle<'_>, u32)],
    ) -> Result<()> {
        let total = |ranges: &[(_, u32)]| ranges.iter().map(|range| u64::from(range.1)).sum();
        let (destination, source) = (total(destinations), total(sources));
        if destination != source {
            self.tolerate(BindingError::CopyCounts { destination, source });
        }
        let Some((first, _)) = destinations.first() else { return Ok(()) };
        for ranges in [destinations, sources] {
            for &(start, count) in ranges {
                start.check(self.shared(), first.heap.desc.heap_type, count)?;
            }
        }
        let mut sources = sources.iter();
        // The rest of the current source range.
        let (mut from, mut left) = (*first, 0);
        for &(to, count) in destinations {
            for index in to.index..to.index + count {
                while left == 0 {
                    let Some(&next) = sources.next() else { return Ok(()) };
                    (from, left) = next;
                }
                to.heap.buffer.copy(index, &from.heap.buffer, from.index);
                (from.index, left) = (from.index + 1, left - 1);
            }
        }
        Ok(())
    }
}
