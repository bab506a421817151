//! How subresources are laid out in a buffer for copying. It is the same on every device.

use crate::ensure::ensure;
use crate::{CheckedDesc, Extent, Format, FormatKind};

/// What a footprint's row pitch is a multiple of.
#[doc(alias = "D3D12_TEXTURE_DATA_PITCH_ALIGNMENT")]
pub const ROW_PITCH_ALIGNMENT: u32 = 256;

/// What a footprint's offset is a multiple of.
#[doc(alias = "D3D12_TEXTURE_DATA_PLACEMENT_ALIGNMENT")]
pub const FOOTPRINT_ALIGNMENT: u64 = 512;

/// What the row pitch of one plane of several is a multiple of (FOOT-4).
const PLANAR_PITCH_ALIGNMENT: u32 = 512;
/// The longest mip chain (DESC-18).
pub(crate) const MAX_MIPS: usize = 15;

rule_errors! {
    /// Why subresources have no footprints.
    pub enum FootprintError {
        BufferTooLarge { size: u64 } => "FOOT-6",
            "a buffer of {size} bytes overflows a footprint's 32-bit fields; copy it as a buffer region";
        OutOfRange { first: u32, count: u32, available: u32 } => "FOOT-7",
            "{count} subresources from number {first} run past the resource's {available}; ask for fewer";
        OffsetOverflow { base_offset: u64, total_bytes: u64 } => "FOOT-5",
            "{total_bytes} bytes from offset {base_offset} overflow 64 bits; use a smaller base offset";
    }
}

/// The shape of one subresource's texels in a buffer.
#[doc(alias = "D3D12_SUBRESOURCE_FOOTPRINT")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct SubresourceFootprint {
    /// The format of the texels; for a planar resource, that of the plane.
    pub format: Format,
    /// Texels along x, in whole blocks.
    pub width: u32,
    /// Texels along y, in whole blocks.
    pub height: u32,
    /// Texels along z.
    pub depth: u32,
    /// Bytes from one row of blocks to the next.
    pub row_pitch: u32,
}

/// A footprint and where in the buffer it starts.
#[doc(alias = "D3D12_PLACED_SUBRESOURCE_FOOTPRINT")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct PlacedFootprint {
    /// Bytes from the start of the buffer.
    pub offset: u64,
    /// The shape of the texels.
    pub footprint: SubresourceFootprint,
}

/// Everything needed to copy one subresource's rows into or out of a buffer.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CopyableFootprint {
    /// What a texture copy takes.
    pub placed: PlacedFootprint,
    /// The rows of blocks in each depth slice.
    pub rows: u32,
    /// The bytes of a row that hold texels.
    pub row_size: u64,
}

/// The footprints of consecutive subresources.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Footprints {
    /// The bytes from the base offset to the last texel.
    pub total_bytes: u64,
    /// One for each subresource.
    pub entries: Vec<CopyableFootprint>,
}

impl CheckedDesc {
    /// Lays out `count` subresources, from number `first`, in a buffer from `base_offset` on.
    #[doc(alias = "GetCopyableFootprints")]
    pub fn copyable_footprints(
        &self,
        first: u32,
        count: u32,
        base_offset: u64,
    ) -> Result<Footprints, FootprintError> {
        self.check_footprint_range(first, count)?;
        let mut entries = vec![CopyableFootprint::default(); count as usize];
        let total_bytes = self.write_copyable_footprints(first, base_offset, &mut entries)?;
        Ok(Footprints { total_bytes, entries })
    }

    /// [`copyable_footprints`](Self::copyable_footprints) without allocating: fills `entries`, one
    /// for each subresource from number `first`, and returns the total bytes. After an error the
    /// entries mean nothing.
    pub fn write_copyable_footprints(
        &self,
        first: u32,
        base_offset: u64,
        entries: &mut [CopyableFootprint],
    ) -> Result<u64, FootprintError> {
        let count = u32::try_from(entries.len()).unwrap_or(u32::MAX);
        self.for_each_copyable_footprint(first, count, base_offset, |i, entry| entries[i] = entry)
    }

    /// Like [`write_copyable_footprints`](Self::write_copyable_footprints), for a caller that keeps
    /// them in another form: `put` gets each one, numbered from 0, in no fixed order.
    #[inline]
    pub fn for_each_copyable_footprint(
        &self,
        first: u32,
        count: u32,
        base_offset: u64,
        mut put: impl FnMut(usize, CopyableFootprint),
    ) -> Result<u64, FootprintError> {
        self.check_footprint_range(first, count)?;
        let per_plane = self.mip_count() * self.array_size();
        let (mut done, mut total_bytes) = (0, 0);
        while done < count {
            let index = first + done;
            let in_plane = (per_plane - index % per_plane).min(count - done);
            let plane = PlaneLayout::new(self, index / per_plane);
            let run = done as usize..(done + in_plane) as usize;
            total_bytes =
                plane.lay_out(index % self.mip_count(), base_offset, total_bytes, run, &mut put);
            done += in_plane;
        }
        ensure!(
            base_offset.checked_add(total_bytes).is_some(),
            FootprintError::OffsetOverflow { base_offset, total_bytes }
        );
        Ok(total_bytes)
    }

    /// The footprint of one subresource, at offset 0.
    pub fn copyable_footprint(&self, index: u32) -> Result<CopyableFootprint, FootprintError> {
        let mut entry = [CopyableFootprint::default()];
        self.write_copyable_footprints(index, 0, &mut entry)?;
        Ok(entry[0])
    }

    fn check_footprint_range(&self, first: u32, count: u32) -> Result<(), FootprintError> {
        let (available, size) = (self.subresource_count(), self.width);
        ensure!(
            first.saturating_add(count) <= available,
            FootprintError::OutOfRange { first, count, available }
        );
        ensure!(
            size.next_multiple_of(ROW_PITCH_ALIGNMENT.into()) <= u32::MAX.into(),
            FootprintError::BufferTooLarge { size }
        );
        Ok(())
    }
}

/// The footprints of one plane's mips.
struct PlaneLayout<'a> {
    desc: &'a CheckedDesc,
    plane: u32,
}

impl<'a> PlaneLayout<'a> {
    fn new(desc: &'a CheckedDesc, plane: u32) -> Self {
        Self { desc, plane }
    }

    /// Places `run`, which starts at `first_mip`, after the `end` bytes laid out so far, and
    /// returns the new end (FOOT-5). Every slice is alike, so only one set of mips is computed.
    #[inline]
    fn lay_out(
        &self,
        first_mip: u32,
        base: u64,
        end: u64,
        run: std::ops::Range<usize>,
        put: &mut impl FnMut(usize, CopyableFootprint),
    ) -> u64 {
        let mips = self.desc.mip_count();
        let start = end.next_multiple_of(FOOTPRINT_ALIGNMENT);
        let mut models = [(CopyableFootprint::default(), 0); MAX_MIPS];
        let models = &mut models[..run.len().min(mips as usize)];

        let mut next = start;
        for (model, mip) in models.iter_mut().zip((first_mip..mips).chain(0..first_mip)) {
            *model = self.footprint(mip);
            model.0.placed.offset = next;
            next += model.1.next_multiple_of(FOOTPRINT_ALIGNMENT);
        }

        // Mip by mip, which keeps each model in registers.
        let (stride, period) = (next - start, models.len());
        for (first, &(mut entry, _)) in run.clone().zip(&*models) {
            entry.placed.offset = base.wrapping_add(entry.placed.offset);
            let mut index = first;
            while index < run.end {
                put(index, entry);
                entry.placed.offset = entry.placed.offset.wrapping_add(stride);
                index += period;
            }
        }
        let (slice, (last, bytes)) = ((run.len() - 1) / period, models[(run.len() - 1) % period]);
        last.placed.offset + slice as u64 * stride + bytes
    }

    /// A mip's footprint at offset 0, and its bytes up to the last texel (FOOT-2 to FOOT-6).
    #[inline]
    fn footprint(&self, mip: u32) -> (CopyableFootprint, u64) {
        let resource = self.desc.format;
        let format = resource.plane_format(self.plane);
        let Extent { width, height, depth } = self.desc.mip_extent(mip);
        // Block sizes are powers of two, and shifts keep divisions out of this loop.
        let (x, y) = (resource.block_width().ilog2(), resource.block_height().ilog2());
        let (columns, block_rows) = (((width - 1) >> x) + 1, ((height - 1) >> y) + 1);
        let whole = (columns << x, block_rows << y);

        let ((width, height), elements, rows) = match resource.kind() {
            FormatKind::VideoPlanar if self.plane == 0 => (whole, whole.0, whole.1),
            FormatKind::VideoPlanar => ((columns, block_rows), columns, block_rows),
            // D3D12 publishes no footprint for this; leave room for NV12's two planes.
            FormatKind::VideoOpaque => (whole, whole.0, whole.1 + block_rows),
            _ => (whole, columns, block_rows),
        };
        let row_size = elements * format.block_bytes().max(1);
        // NV11 pads its chroma rows to the length of its luma rows.
        let stored_row = if resource == Format::Nv11 { whole.0 } else { row_size };
        let row_pitch = match resource.plane_count() {
            1 => stored_row.next_multiple_of(ROW_PITCH_ALIGNMENT),
            _ => stored_row.next_multiple_of(PLANAR_PITCH_ALIGNMENT),
        };

        let footprint = SubresourceFootprint { format, width, height, depth, row_pitch };
        let placed = PlacedFootprint { offset: 0, footprint };
        let bytes = u64::from(rows * depth - 1) * u64::from(row_pitch) + u64::from(stored_row);
        (CopyableFootprint { placed, rows, row_size: row_size.into() }, bytes)
    }
}
