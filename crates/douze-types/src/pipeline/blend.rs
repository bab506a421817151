//! How a pixel shader's outputs combine with the render targets.

d3d12_enum! {
    /// A factor of the blend equation.
    #[doc(alias = "D3D12_BLEND")]
    pub enum Blend, prefix "D3D12_BLEND_" {
        Zero = 1 => "ZERO",
        One = 2 => "ONE",
        SrcColor = 3 => "SRC_COLOR",
        InvSrcColor = 4 => "INV_SRC_COLOR",
        SrcAlpha = 5 => "SRC_ALPHA",
        InvSrcAlpha = 6 => "INV_SRC_ALPHA",
        DestAlpha = 7 => "DEST_ALPHA",
        InvDestAlpha = 8 => "INV_DEST_ALPHA",
        DestColor = 9 => "DEST_COLOR",
        InvDestColor = 10 => "INV_DEST_COLOR",
        SrcAlphaSat = 11 => "SRC_ALPHA_SAT",
        BlendFactor = 14 => "BLEND_FACTOR",
        InvBlendFactor = 15 => "INV_BLEND_FACTOR",
        Src1Color = 16 => "SRC1_COLOR",
        InvSrc1Color = 17 => "INV_SRC1_COLOR",
        Src1Alpha = 18 => "SRC1_ALPHA",
        InvSrc1Alpha = 19 => "INV_SRC1_ALPHA",
        AlphaFactor = 20 => "ALPHA_FACTOR",
        InvAlphaFactor = 21 => "INV_ALPHA_FACTOR",
    }
}

d3d12_enum! {
    /// How the two weighted terms of the blend equation combine.
    #[doc(alias = "D3D12_BLEND_OP")]
    pub enum BlendOp, prefix "D3D12_BLEND_OP_" {
        Add = 1 => "ADD",
        Subtract = 2 => "SUBTRACT",
        RevSubtract = 3 => "REV_SUBTRACT",
        Min = 4 => "MIN",
        Max = 5 => "MAX",
    }
}

d3d12_enum! {
    /// A bitwise operation between an output and an integer render target.
    #[doc(alias = "D3D12_LOGIC_OP")]
    pub enum LogicOp, prefix "D3D12_LOGIC_OP_" {
        Clear = 0 => "CLEAR",
        Set = 1 => "SET",
        Copy = 2 => "COPY",
        CopyInverted = 3 => "COPY_INVERTED",
        Noop = 4 => "NOOP",
        Invert = 5 => "INVERT",
        And = 6 => "AND",
        Nand = 7 => "NAND",
        Or = 8 => "OR",
        Nor = 9 => "NOR",
        Xor = 10 => "XOR",
        Equiv = 11 => "EQUIV",
        AndReverse = 12 => "AND_REVERSE",
        AndInverted = 13 => "AND_INVERTED",
        OrReverse = 14 => "OR_REVERSE",
        OrInverted = 15 => "OR_INVERTED",
    }
}

d3d12_flags! {
    /// The channels of a render target that are written.
    #[doc(alias = "D3D12_COLOR_WRITE_ENABLE")]
    pub struct ColorWriteMask, prefix "D3D12_COLOR_WRITE_ENABLE_", empty NONE {
        /// The red channel.
        const RED = 0x1;
        /// The green channel.
        const GREEN = 0x2;
        /// The blue channel.
        const BLUE = 0x4;
        /// The alpha channel.
        const ALPHA = 0x8;
        /// Every channel.
        const ALL = 0xf;
    }
}

/// The most render targets that one draw can write.
#[doc(alias = "D3D12_SIMULTANEOUS_RENDER_TARGET_COUNT")]
pub const MAX_RENDER_TARGETS: usize = 8;

impl Blend {
    /// Whether the factor reads the pixel shader's second output.
    pub const fn is_dual_source(self) -> bool {
        matches!(self, Self::Src1Color | Self::InvSrc1Color | Self::Src1Alpha | Self::InvSrc1Alpha)
    }

    /// Whether the factor names a colour, which the alpha equation cannot use.
    pub const fn is_color(self) -> bool {
        use Blend::*;
        matches!(self, SrcColor | InvSrcColor | DestColor | InvDestColor | Src1Color | InvSrc1Color)
    }
}

/// `op(output * src, target * dest)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct BlendEquation {
    /// The weight of the shader's output.
    pub src: Blend,
    /// The weight of what the target holds.
    pub dest: Blend,
    /// How the two combine.
    pub op: BlendOp,
}

impl BlendEquation {
    /// `output * src + target * dest`.
    pub const fn add(src: Blend, dest: Blend) -> Self {
        Self { src, dest, op: BlendOp::Add }
    }
}

/// What happens to an output on its way into a render target. D3D12 has an enable flag for
/// blending and another for logic, and forbids both at once.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum BlendMode {
    /// It replaces what the target holds.
    #[default]
    Replace,
    /// It is blended.
    #[doc(alias = "BlendEnable")]
    Blend {
        /// The equation for red, green and blue.
        color: BlendEquation,
        /// The equation for alpha.
        alpha: BlendEquation,
    },
    /// It is combined bit by bit.
    #[doc(alias = "LogicOpEnable")]
    Logic(LogicOp),
}

impl BlendMode {
    /// Lays an output with straight alpha over the target.
    pub const ALPHA: Self = Self::Blend {
        color: BlendEquation::add(Blend::SrcAlpha, Blend::InvSrcAlpha),
        alpha: BlendEquation::add(Blend::One, Blend::InvSrcAlpha),
    };
    /// Lays an output with premultiplied alpha over the target.
    pub const PREMULTIPLIED: Self = Self::both(BlendEquation::add(Blend::One, Blend::InvSrcAlpha));
    /// Adds the output to the target.
    pub const ADDITIVE: Self = Self::both(BlendEquation::add(Blend::One, Blend::One));

    /// Blends colour and alpha with one equation.
    pub const fn both(equation: BlendEquation) -> Self {
        Self::Blend { color: equation, alpha: equation }
    }

    /// Whether the mode reads the pixel shader's second output.
    pub fn is_dual_source(&self) -> bool {
        let Self::Blend { color, alpha } = *self else { return false };
        [color.src, color.dest, alpha.src, alpha.dest].into_iter().any(Blend::is_dual_source)
    }
}

/// How one render target is written.
#[doc(alias = "D3D12_RENDER_TARGET_BLEND_DESC")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct RenderTargetBlendDesc {
    /// What happens to the output.
    pub mode: BlendMode,
    /// The channels that are written.
    pub write_mask: ColorWriteMask,
}

impl Default for RenderTargetBlendDesc {
    fn default() -> Self {
        BlendMode::Replace.into()
    }
}

impl From<BlendMode> for RenderTargetBlendDesc {
    fn from(mode: BlendMode) -> Self {
        Self { mode, write_mask: ColorWriteMask::ALL }
    }
}

/// How all render targets are written.
#[doc(alias = "D3D12_BLEND_DESC")]
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct BlendDesc {
    /// Whether the first output's alpha becomes a coverage mask.
    pub alpha_to_coverage: bool,
    /// Whether each target has its own entry; otherwise all use the first.
    pub independent_blend: bool,
    /// The entry of each target.
    pub render_targets: [RenderTargetBlendDesc; MAX_RENDER_TARGETS],
}

impl From<BlendMode> for BlendDesc {
    fn from(mode: BlendMode) -> Self {
        Self { render_targets: [mode.into(); MAX_RENDER_TARGETS], ..Self::default() }
    }
}

impl BlendDesc {
    /// The entry that applies to each target.
    pub fn effective(&self) -> [RenderTargetBlendDesc; MAX_RENDER_TARGETS] {
        match self.independent_blend {
            true => self.render_targets,
            false => [self.render_targets[0]; MAX_RENDER_TARGETS],
        }
    }
}
