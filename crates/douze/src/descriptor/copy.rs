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
    /// and a count, and both sides add up alike. After an error, nothing has been copied.
    #[doc(alias = "CopyDescriptors")]
    #[inline]
    pub fn copy_descriptors(
        &self,
        destinations: &[(CpuDescriptorHandle<'_>, u32)],
        sources: &[(CpuDescriptorHandle<'_>, u32)],
    ) -> Result<()> {
        let total = |ranges: &[(_, u32)]| ranges.iter().map(|range| u64::from(range.1)).sum();
        let (destination, source) = (total(destinations), total(sources));
        if destination != source {
            return Err(BindingError::CopyCounts { destination, source }.into());
        }
        let Some((first, _)) = destinations.first() else { return Ok(()) };
        for &(start, count) in destinations.iter().chain(sources) {
            start.check(self.shared(), first.heap.desc.heap_type, count)?;
        }
        for (to, from) in each_of(destinations).zip(each_of(sources)) {
            to.heap.buffer.copy(to.index, &from.heap.buffer, from.index);
        }
        Ok(())
    }
}

#[inline]
fn each_of<'a>(
    ranges: &[(CpuDescriptorHandle<'a>, u32)],
) -> impl Iterator<Item = CpuDescriptorHandle<'a>> {
    ranges.iter().flat_map(|&(start, count)| (0..count).map(move |step| start.offset(step)))
}
