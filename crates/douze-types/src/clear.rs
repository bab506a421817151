//! The rules of clears: which planes, which texels and which bits.

use crate::{
    CheckedDesc, CheckedTextureView, CheckedView, DsvFlags, ElementLayout, Extent, Format, Rect,
    TexelBox, ViewShape,
};

d3d12_flags! {
    /// The planes that a depth-stencil clear writes.
    #[doc(alias = "D3D12_CLEAR_FLAGS")]
    pub struct ClearFlags, prefix "D3D12_CLEAR_FLAG_", empty NONE {
        /// The depth plane.
        const DEPTH = 0x1;
        /// The stencil plane, if the format has one.
        const STENCIL = 0x2;
    }
}

rule_errors! {
    /// A clear that does not suit its view.
    pub enum ClearError {
        BadFlags { flags: u32 } => "CLEAR-1",
            "the clear flags are {flags:#x}; pass DEPTH, STENCIL or both";
        ReadOnlyPlane { planes: ClearFlags } => "CLEAR-1",
            "the view only reads {planes}; clear it through a writable view";
        FloatsIntoIntegers { format: Format } => "CLEAR-2",
            "a float clear needs a FLOAT, UNORM or SNORM view, not {format}; use the uint clear";
        NoChannels { format: Format } => "CLEAR-2",
            "{format} has no channels that a clear could write; clear it through another format";
    }
}

/// What an unordered access view is cleared to.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum UavClearValue {
    /// Each channel takes the low bits of its value, unconverted. Raw and structured buffers
    /// repeat the first value.
    Uint([u32; 4]),
    /// Each channel takes its value, converted to the view's format.
    Float([f32; 4]),
}

impl UavClearValue {
    /// What a float clear comes to in a `view` that has no floats: whole numbers in a typed view,
    /// and the floats' bits in a raw or structured one.
    pub fn as_integers(self, view: &CheckedView) -> Self {
        let is_untyped =
            matches!(view, CheckedView::Buffer(view) if view.layout != ElementLayout::Typed);
        match self {
            Self::Float(values) if is_untyped => Self::Uint(values.map(f32::to_bits)),
            Self::Float(values) => Self::Uint(values.map(|value| value as i64 as u32)),
            Self::Uint(_) => self,
        }
    }

    /// The 16 bytes that the clear repeats through `view`, from the view's first byte on.
    pub fn pattern(self, view: &CheckedView) -> Result<u128, ClearError> {
        let (format, is_typed) = match view {
            CheckedView::Buffer(view) => (view.format, view.layout == ElementLayout::Typed),
            CheckedView::Texture(view) => (view.format, true),
        };
        let element = if is_typed { format } else { Format::R32Uint };
        let layout = element.texel_layout().ok_or(ClearError::NoChannels { format })?;
        let texel = match self {
            Self::Uint(values) => layout.pack_bits(values),
            Self::Float(_) if layout.component_type.is_integer() => {
                return Err(ClearError::FloatsIntoIntegers { format });
            }
            Self::Float(values) => layout.pack_floats(values),
        };
        Ok((0..u128::BITS).step_by(8 * layout.bytes as usize).map(|shift| texel << shift).sum())
    }
}

impl ClearFlags {
    /// The planes of `view` that these flags clear. A stencil that the format lacks is left out.
    pub fn check(self, view: &CheckedTextureView) -> Result<Self, ClearError> {
        if self.is_empty() || !Self::all().contains(self) {
            return Err(ClearError::BadFlags { flags: self.bits() });
        }
        let mut planes = Self::NONE;
        planes.set(Self::DEPTH, view.read_only.contains(DsvFlags::READ_ONLY_DEPTH));
        planes.set(Self::STENCIL, view.read_only.contains(DsvFlags::READ_ONLY_STENCIL));
        if self.intersects(planes) {
            return Err(ClearError::ReadOnlyPlane { planes: self & planes });
        }
        Ok(if view.format.has_stencil() { self } else { self & Self::DEPTH })
    }
}

/// The texels that a clear with `rects` writes in a view of size `extent`: all of them if there
/// is no rectangle, and otherwise each rectangle cut to the view. No box is empty.
pub fn cleared_boxes(extent: Extent, rects: &[Rect]) -> impl Iterator<Item = TexelBox> + Clone {
    let cut = move |rect: &Rect| {
        let within = |edge: i32, size: u32| u32::try_from(edge).unwrap_or(0).min(size);
        TexelBox::new(
            within(rect.left, extent.width)..within(rect.right, extent.width),
            within(rect.top, extent.height)..within(rect.bottom, extent.height),
            0..extent.depth,
        )
    };
    let whole = TexelBox::whole(extent);
    let is_whole = rects.is_empty() || rects.iter().any(|rect| cut(rect) == whole);
    let parts = if is_whole { &[] } else { rects };
    is_whole
        .then_some(whole)
        .into_iter()
        .chain(parts.iter().map(cut))
        .filter(|area| !area.is_empty())
}

impl CheckedTextureView {
    /// Whether a clear with `rects` writes every texel of the view's subresources in `texture`,
    /// which initialises them (PLACE-5). Some slices of a 3D mip are not enough.
    pub fn is_overwritten_by(&self, rects: &[Rect], texture: &CheckedDesc) -> bool {
        let has_every_slice = self.shape != ViewShape::Texture3d
            || self.extent.depth == texture.mip_extent(self.range.first_mip).depth;
        has_every_slice
            && cleared_boxes(self.extent, rects).next() == Some(TexelBox::whole(self.extent))
    }
}
