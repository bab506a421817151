//! Which subresources a use covers.

use std::ops::Range;

use douze::{ALL_SUBRESOURCES, CheckedDesc, Subresource, SubresourceError, SubresourceRange};

/// Some subresources of a resource. An index, [`ALL_SUBRESOURCES`], a [`Subresource`] and a
/// [`SubresourceRange`] all convert into it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Subresources {
    /// The whole resource.
    All,
    /// The one with this index.
    One(u32),
    /// A box of mips, array slices and planes.
    Range(SubresourceRange),
}

impl From<u32> for Subresources {
    #[inline]
    fn from(index: u32) -> Self {
        if index == ALL_SUBRESOURCES { Self::All } else { Self::One(index) }
    }
}

impl From<Subresource> for Subresources {
    fn from(subresource: Subresource) -> Self {
        Self::Range(subresource.into())
    }
}

impl From<SubresourceRange> for Subresources {
    fn from(range: SubresourceRange) -> Self {
        Self::Range(range)
    }
}

impl Subresources {
    /// Visits the indices in ascending runs, or none of them if some do not exist.
    #[inline]
    pub(crate) fn for_each_run(
        self,
        desc: &CheckedDesc,
        mut visit: impl FnMut(Range<u32>),
    ) -> Result<(), SubresourceError> {
        match self {
            Self::All => visit(0..desc.subresource_count()),
            Self::One(index) => desc.subresource(index).map(|_| visit(index..index + 1))?,
            Self::Range(range) => {
                desc.check_subresource_range(&range)?;
                desc.index_runs(range).for_each(visit);
            }
        }
        Ok(())
    }
}

/// What the barriers that cover `run` name: all subresources at once, or else each by its index.
#[inline]
pub(crate) fn barrier_indices(run: Range<u32>, count: u32) -> std::ops::RangeInclusive<u32> {
    if run == (0..count) { ALL_SUBRESOURCES..=ALL_SUBRESOURCES } else { run.start..=run.end - 1 }
}
