//! Subresource indices: mips, then array slices, then planes (SUB-1).

use crate::CheckedDesc;
use crate::ensure::ensure;

/// The index that names every subresource at once.
#[doc(alias = "D3D12_RESOURCE_BARRIER_ALL_SUBRESOURCES")]
pub const ALL_SUBRESOURCES: u32 = u32::MAX;

rule_errors! {
    /// A subresource that the resource does not have.
    pub enum SubresourceError {
        IndexOutOfRange { index: u32, count: u32 } => "SUB-1",
            "subresource {index} does not exist; use an index below {count}";
        OutOfRange { axis: &'static str, index: u32, count: u32 } => "SUB-1",
            "{axis} {index} does not exist; use one below {count}";
        RangeOutOfRange { axis: &'static str, first: u32, count: u32, available: u32 } => "SUB-1",
            "{count} {axis}s from number {first} are not among the resource's {available}; name at least one and stay below that";
    }
}

/// One mip of one array slice of one plane.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Subresource {
    /// The mip level.
    pub mip: u32,
    /// The array slice.
    pub slice: u32,
    /// The plane: 1 for stencil or chroma.
    pub plane: u32,
}

/// A box of mips, array slices and planes.
#[doc(alias = "D3D12_BARRIER_SUBRESOURCE_RANGE")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct SubresourceRange {
    /// The first mip.
    pub first_mip: u32,
    /// The number of mips.
    pub mip_count: u32,
    /// The first array slice.
    pub first_slice: u32,
    /// The number of array slices.
    pub slice_count: u32,
    /// The first plane.
    pub first_plane: u32,
    /// The number of planes.
    pub plane_count: u32,
}

impl From<Subresource> for SubresourceRange {
    #[inline]
    fn from(Subresource { mip, slice, plane }: Subresource) -> Self {
        Self {
            first_mip: mip,
            mip_count: 1,
            first_slice: slice,
            slice_count: 1,
            first_plane: plane,
            plane_count: 1,
        }
    }
}

impl SubresourceRange {
    /// The mips.
    #[inline]
    pub const fn mips(&self) -> std::ops::Range<u32> {
        self.first_mip..self.first_mip.saturating_add(self.mip_count)
    }

    /// The array slices.
    #[inline]
    pub const fn slices(&self) -> std::ops::Range<u32> {
        self.first_slice..self.first_slice.saturating_add(self.slice_count)
    }

    /// The planes.
    #[inline]
    pub const fn planes(&self) -> std::ops::Range<u32> {
        self.first_plane..self.first_plane.saturating_add(self.plane_count)
    }

    /// Whether some subresource is in both ranges.
    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: std::ops::Range<u32>, b: std::ops::Range<u32>| {
            a.start.max(b.start) < a.end.min(b.end)
        };
        meet(self.mips(), other.mips())
            && meet(self.slices(), other.slices())
            && meet(self.planes(), other.planes())
    }

    /// Each subresource, in index order.
    pub fn iter(&self) -> impl Iterator<Item = Subresource> + use<> {
        let range = *self;
        range.planes().flat_map(move |plane| {
            let mips = move |slice| range.mips().map(move |mip| Subresource { mip, slice, plane });
            range.slices().flat_map(mips)
        })
    }
}

impl CheckedDesc {
    /// The number of subresources: mips x array slices x planes.
    #[inline]
    pub fn subresource_count(&self) -> u32 {
        self.mip_count() * self.array_size() * self.format.plane_count()
    }

    /// The mip, slice and plane that `index` names.
    #[doc(alias = "D3D12DecomposeSubresource")]
    #[inline]
    pub fn subresource(&self, index: u32) -> Result<Subresource, SubresourceError> {
        let (mips, slices, count) = (self.mip_count(), self.array_size(), self.subresource_count());
        if index < mips {
            return Ok(Subresource { mip: index, slice: 0, plane: 0 });
        }
        ensure!(index < count, SubresourceError::IndexOutOfRange { index, count });
        let layer = index / mips;
        Ok(Subresource { mip: index % mips, slice: layer % slices, plane: layer / slices })
    }

    /// The index of `subresource`.
    #[doc(alias = "D3D12CalcSubresource")]
    #[inline]
    pub fn subresource_index(&self, subresource: Subresource) -> Result<u32, SubresourceError> {
        let Subresource { mip, slice, plane } = subresource;
        for ((axis, count), index) in self.axes().into_iter().zip([mip, slice, plane]) {
            ensure!(index < count, SubresourceError::OutOfRange { axis, index, count });
        }
        Ok(mip + (slice + plane * self.array_size()) * self.mip_count())
    }

    /// The range of every subresource.
    #[inline]
    pub fn all_subresources(&self) -> SubresourceRange {
        SubresourceRange {
            mip_count: self.mip_count(),
            slice_count: self.array_size(),
            plane_count: self.format.plane_count(),
            ..Subresource::default().into()
        }
    }

    /// The range that a barrier's subresource field names: one index, or [`ALL_SUBRESOURCES`].
    #[inline]
    pub fn subresource_range(&self, index: u32) -> Result<SubresourceRange, SubresourceError> {
        match index {
            ALL_SUBRESOURCES => Ok(self.all_subresources()),
            _ => self.subresource(index).map(SubresourceRange::from),
        }
    }

    /// The indices of `range`, which must exist, in ascending runs. Whole mip chains of neighbouring
    /// slices and planes are one run.
    #[inline]
    pub fn index_runs(
        &self,
        range: SubresourceRange,
    ) -> impl Iterator<Item = std::ops::Range<u32>> + use<> {
        let (mips, slices) = (self.mip_count(), self.array_size());
        let joined_slices = if range.mip_count == mips { range.slice_count } else { 1 };
        let joined_planes =
            if (range.mip_count, joined_slices) == (mips, slices) { range.plane_count } else { 1 };
        let length = range.mip_count * joined_slices * joined_planes;
        range.planes().step_by(joined_planes.max(1) as usize).flat_map(move |plane| {
            range.slices().step_by(joined_slices.max(1) as usize).map(move |slice| {
                let start = range.first_mip + (slice + plane * slices) * mips;
                start..start + length
            })
        })
    }

    /// Checks that `range` is not empty and names only subresources that exist.
    #[inline]
    pub fn check_subresource_range(
        &self,
        range: &SubresourceRange,
    ) -> Result<(), SubresourceError> {
        let spans = [
            (range.first_mip, range.mip_count),
            (range.first_slice, range.slice_count),
            (range.first_plane, range.plane_count),
        ];
        for ((axis, available), (first, count)) in self.axes().into_iter().zip(spans) {
            ensure!(
                count != 0 && first.saturating_add(count) <= available,
                SubresourceError::RangeOutOfRange { axis, first, count, available }
            );
        }
        Ok(())
    }

    #[inline]
    fn axes(&self) -> [(&'static str, u32); 3] {
        let planes = self.format.plane_count();
        [("mip", self.mip_count()), ("array slice", self.array_size()), ("plane", planes)]
    }
}
