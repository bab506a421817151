//! The depth and stencil tests.

use crate::ComparisonFunc;

d3d12_enum! {
    /// What happens to a stored stencil value.
    #[doc(alias = "D3D12_STENCIL_OP")]
    pub enum StencilOp, prefix "D3D12_STENCIL_OP_" {
        Keep = 1 => "KEEP",
        Zero = 2 => "ZERO",
        Replace = 3 => "REPLACE",
        IncrSat = 4 => "INCR_SAT",
        DecrSat = 5 => "DECR_SAT",
        Invert = 6 => "INVERT",
        Incr = 7 => "INCR",
        Decr = 8 => "DECR",
    }
}

/// The stencil test of triangles that face one way.
#[doc(alias = "D3D12_DEPTH_STENCILOP_DESC", alias = "D3D12_DEPTH_STENCILOP_DESC1")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct StencilFaceDesc {
    /// Applied when the stencil test fails.
    pub fail_op: StencilOp,
    /// Applied when the stencil test passes and the depth test fails.
    pub depth_fail_op: StencilOp,
    /// Applied when both tests pass.
    pub pass_op: StencilOp,
    /// How the reference is compared with the stored value.
    pub func: ComparisonFunc,
    /// The bits that are compared.
    pub read_mask: u8,
    /// The bits that are written.
    pub write_mask: u8,
}

impl StencilFaceDesc {
    /// Tests with `func`, applies `pass_op` where both tests pass, and keeps the rest.
    pub const fn new(func: ComparisonFunc, pass_op: StencilOp) -> Self {
        let keep = StencilOp::Keep;
        Self { fail_op: keep, depth_fail_op: keep, pass_op, func, read_mask: !0, write_mask: !0 }
    }

    fn writes(&self) -> bool {
        let ops = [self.fail_op, self.depth_fail_op, self.pass_op];
        self.write_mask != 0 && ops != [StencilOp::Keep; 3]
    }
}

impl Default for StencilFaceDesc {
    fn default() -> Self {
        Self::new(ComparisonFunc::Always, StencilOp::Keep)
    }
}

/// The depth and stencil tests. Each is skipped where the draw has no view of its plane.
#[doc(alias = "D3D12_DEPTH_STENCIL_DESC", alias = "D3D12_DEPTH_STENCIL_DESC1")]
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct DepthStencilDesc {
    /// Whether depth is tested. Without the test it is not written either.
    pub depth_enable: bool,
    /// Whether depth that passes is written.
    #[doc(alias = "DepthWriteMask")]
    pub depth_write: bool,
    /// How new depth is compared with stored depth.
    pub depth_func: ComparisonFunc,
    /// Whether stencil is tested and updated.
    pub stencil_enable: bool,
    /// The stencil test of front faces, points and lines.
    pub front_face: StencilFaceDesc,
    /// The stencil test of back faces.
    pub back_face: StencilFaceDesc,
    /// Whether stored depth is tested against the list's depth bounds.
    pub depth_bounds_test: bool,
}

impl DepthStencilDesc {
    /// No test and no write.
    pub const DISABLED: Self =
        Self { depth_enable: false, ..Self::read_only(ComparisonFunc::Always) };

    /// Tests depth with `depth_func` and writes what passes.
    pub const fn read_write(depth_func: ComparisonFunc) -> Self {
        let face = StencilFaceDesc::new(ComparisonFunc::Always, StencilOp::Keep);
        Self {
            depth_enable: true,
            depth_write: true,
            depth_func,
            stencil_enable: false,
            front_face: face,
            back_face: face,
            depth_bounds_test: false,
        }
    }

    /// Tests depth with `depth_func` and writes none.
    pub const fn read_only(depth_func: ComparisonFunc) -> Self {
        Self { depth_write: false, ..Self::read_write(depth_func) }
    }

    /// The same depth test, with one stencil test for both faces.
    pub const fn with_stencil(self, face: StencilFaceDesc) -> Self {
        Self { stencil_enable: true, front_face: face, back_face: face, ..self }
    }

    /// Whether a draw can change the depth plane.
    pub const fn writes_depth(&self) -> bool {
        self.depth_enable && self.depth_write
    }

    /// Whether a draw can change the stencil plane.
    pub fn writes_stencil(&self) -> bool {
        self.stencil_enable && (self.front_face.writes() || self.back_face.writes())
    }
}

impl Default for DepthStencilDesc {
    fn default() -> Self {
        Self::read_write(ComparisonFunc::Less)
    }
}
