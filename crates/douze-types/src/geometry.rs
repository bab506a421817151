//! Sizes, boxes and rectangles, in texels.

/// A size in texels.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Extent {
    /// Texels along x.
    pub width: u32,
    /// Texels along y.
    pub height: u32,
    /// Texels along z.
    pub depth: u32,
}

impl Extent {
    /// A size of `width` x `height` x `depth`.
    pub const fn new(width: u32, height: u32, depth: u32) -> Self {
        Self { width, height, depth }
    }
}

impl std::fmt::Display for Extent {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.pad(&format!("{}x{}x{}", self.width, self.height, self.depth))
    }
}

/// The texels from (`left`, `top`, `front`) up to but not including (`right`, `bottom`, `back`).
#[doc(alias = "D3D12_BOX")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct TexelBox {
    /// The first x.
    pub left: u32,
    /// The first y.
    pub top: u32,
    /// The first z.
    pub front: u32,
    /// One past the last x.
    pub right: u32,
    /// One past the last y.
    pub bottom: u32,
    /// One past the last z.
    pub back: u32,
}

impl TexelBox {
    /// The box that covers these ranges of x, y and z.
    pub const fn new(
        x: std::ops::Range<u32>,
        y: std::ops::Range<u32>,
        z: std::ops::Range<u32>,
    ) -> Self {
        Self {
            left: x.start,
            top: y.start,
            front: z.start,
            right: x.end,
            bottom: y.end,
            back: z.end,
        }
    }

    /// The box from the origin to `extent`.
    pub const fn whole(extent: Extent) -> Self {
        Self::new(0..extent.width, 0..extent.height, 0..extent.depth)
    }

    /// Whether the box holds no texel.
    pub const fn is_empty(&self) -> bool {
        self.left >= self.right || self.top >= self.bottom || self.front >= self.back
    }

    /// The size of the box; zero along an axis whose ends are reversed.
    pub const fn extent(&self) -> Extent {
        Extent::new(
            self.right.saturating_sub(self.left),
            self.bottom.saturating_sub(self.top),
            self.back.saturating_sub(self.front),
        )
    }
}

impl std::fmt::Display for TexelBox {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let Self { left, top, front, right, bottom, back } = self;
        write!(f, "({left}..{right}, {top}..{bottom}, {front}..{back})")
    }
}

/// The pixels from (`left`, `top`) up to but not including (`right`, `bottom`).
#[doc(alias = "D3D12_RECT")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    /// The first x.
    pub left: i32,
    /// The first y.
    pub top: i32,
    /// One past the last x.
    pub right: i32,
    /// One past the last y.
    pub bottom: i32,
}

impl Rect {
    /// The rectangle with these edges.
    pub const fn new(left: i32, top: i32, right: i32, bottom: i32) -> Self {
        Self { left, top, right, bottom }
    }
}
