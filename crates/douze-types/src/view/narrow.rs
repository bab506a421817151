//! Builders that narrow a view's description to some mips or array slices.

use super::{
    DepthStencilViewDesc, DsvDimension, RenderTargetViewDesc, RtvDimension, ShaderResourceViewDesc,
    Span, SrvDimension, UavDimension, UnorderedAccessViewDesc,
};

impl ShaderResourceViewDesc {
    /// Only these mips, such as `2..5` or `1..`. A buffer or a multisampled view has none, and stays
    /// as it is.
    ///
    /// ```
    /// use douze_types::{Format, ShaderResourceViewDesc, Span, SrvDimension};
    ///
    /// let view = ShaderResourceViewDesc::texture_2d(Format::R8Unorm).with_mips(1..).with_slices(4..6);
    /// let (mips, slices) = (Span::new(1, Span::REST), Span::new(4, 2));
    /// assert_eq!(view.dimension, SrvDimension::Texture2dArray { mips, slices, plane: 0 });
    /// ```
    #[must_use]
    pub fn with_mips(mut self, range: impl Into<Span>) -> Self {
        use SrvDimension::*;
        if let Texture1d { mips }
        | Texture1dArray { mips, .. }
        | Texture2d { mips, .. }
        | Texture2dArray { mips, .. }
        | Texture3d { mips }
        | TextureCube { mips }
        | TextureCubeArray { mips, .. } = &mut self.dimension
        {
            *mips = range.into();
        }
        self
    }

    /// An array view of these slices, of which each cube has six. A buffer or a 3D view stays as it
    /// is.
    #[must_use]
    pub fn with_slices(self, range: impl Into<Span>) -> Self {
        use SrvDimension::*;
        let slices = range.into();
        let dimension = match self.dimension {
            Texture1d { mips } | Texture1dArray { mips, .. } => Texture1dArray { mips, slices },
            Texture2d { mips, plane } | Texture2dArray { mips, plane, .. } => {
                Texture2dArray { mips, slices, plane }
            }
            Texture2dMs | Texture2dMsArray { .. } => Texture2dMsArray { slices },
            TextureCube { mips } | TextureCubeArray { mips, .. } => {
                TextureCubeArray { mips, faces: slices }
            }
            other => other,
        };
        Self { dimension, ..self }
    }
}

impl UnorderedAccessViewDesc {
    /// An array view of these slices, or these depth slices of a 3D view. A buffer stays as it is.
    #[must_use]
    pub fn with_slices(self, range: impl Into<Span>) -> Self {
        use UavDimension::*;
        let slices = range.into();
        let dimension = match self.dimension {
            Texture1d { mip } | Texture1dArray { mip, .. } => Texture1dArray { mip, slices },
            Texture2d { mip } | Texture2dArray { mip, .. } => Texture2dArray { mip, slices },
            Texture3d { mip, .. } => Texture3d { mip, slices },
            other => other,
        };
        Self { dimension, ..self }
    }
}

impl RenderTargetViewDesc {
    /// An array view of these slices, or these depth slices of a 3D view. A buffer stays as it is.
    #[must_use]
    pub fn with_slices(self, range: impl Into<Span>) -> Self {
        use RtvDimension::*;
        let slices = range.into();
        let dimension = match self.dimension {
            Texture1d { mip } | Texture1dArray { mip, .. } => Texture1dArray { mip, slices },
            Texture2d { mip } | Texture2dArray { mip, .. } => Texture2dArray { mip, slices },
            Texture2dMs | Texture2dMsArray { .. } => Texture2dMsArray { slices },
            Texture3d { mip, .. } => Texture3d { mip, slices },
            buffer @ Buffer { .. } => buffer,
        };
        Self { dimension, ..self }
    }
}

impl DepthStencilViewDesc {
    /// An array view of these slices.
    #[must_use]
    pub fn with_slices(self, range: impl Into<Span>) -> Self {
        use DsvDimension::*;
        let slices = range.into();
        let dimension = match self.dimension {
            Texture1d { mip } | Texture1dArray { mip, .. } => Texture1dArray { mip, slices },
            Texture2d { mip } | Texture2dArray { mip, .. } => Texture2dArray { mip, slices },
            Texture2dMs | Texture2dMsArray { .. } => Texture2dMsArray { slices },
        };
        Self { dimension, ..self }
    }
}

impl From<std::ops::RangeFrom<u32>> for Span {
    fn from(range: std::ops::RangeFrom<u32>) -> Self {
        Self::new(range.start, Self::REST)
    }
}

impl From<std::ops::RangeFull> for Span {
    fn from(_: std::ops::RangeFull) -> Self {
        Self::ALL
    }
}
