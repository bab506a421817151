//! What goes with what in enhanced barriers, and how legacy states translate to them.
//!
//! The facts are those of Microsoft's Enhanced Barriers specification. Where its tables and its
//! prose differ on the work that can make an access, either is accepted.

use crate::{
    BarrierAccess as A, BarrierLayout as L, BarrierSync as S, CommandListType, EnhancedState,
    ResourceStates as R,
};

/// The union of flags of one type, in a constant.
macro_rules! any {
    ($type:ident: $($flag:ident)|+) => { $type::empty()$(.union($type::$flag))+ };
}

const SHADERS: S = any!(S: VERTEX_SHADING | PIXEL_SHADING | COMPUTE_SHADING | RAYTRACING);
const BUILD: S = S::BUILD_RAYTRACING_ACCELERATION_STRUCTURE;
const STRUCTURE_WORK: S = BUILD.union(any!(S:
    COPY_RAYTRACING_ACCELERATION_STRUCTURE | EMIT_RAYTRACING_ACCELERATION_STRUCTURE_POSTBUILD_INFO));
const UNORDERED_WORK: S = STRUCTURE_WORK.union(S::CLEAR_UNORDERED_ACCESS_VIEW);
const STRUCTURE_ACCESS: A =
    any!(A: RAYTRACING_ACCELERATION_STRUCTURE_READ | RAYTRACING_ACCELERATION_STRUCTURE_WRITE);

/// The scopes that stand for several others.
const UMBRELLAS: [(S, S); 4] = [
    (S::ALL, S::all().difference(S::SPLIT)),
    (
        S::DRAW,
        any!(S: INDEX_INPUT | VERTEX_SHADING | PIXEL_SHADING | DEPTH_STENCIL | RENDER_TARGET),
    ),
    (S::ALL_SHADING, SHADERS),
    (S::NON_PIXEL_SHADING, SHADERS.difference(S::PIXEL_SHADING)),
];

/// The work that can make each access.
#[rustfmt::skip]
const WORK: [(A, S); 16] = [
    (A::VERTEX_BUFFER,                                    S::VERTEX_SHADING),
    (A::CONSTANT_BUFFER,                                  SHADERS),
    (A::INDEX_BUFFER,                                     S::INDEX_INPUT),
    (A::RENDER_TARGET,                                    S::RENDER_TARGET),
    (A::UNORDERED_ACCESS,                                 SHADERS.union(UNORDERED_WORK)),
    (any!(A: DEPTH_STENCIL_READ | DEPTH_STENCIL_WRITE),   S::DEPTH_STENCIL),
    (A::SHADER_RESOURCE,                                  SHADERS.union(BUILD)),
    (A::STREAM_OUTPUT,                                    S::VERTEX_SHADING),
    (A::INDIRECT_ARGUMENT,                                S::EXECUTE_INDIRECT),
    (any!(A: COPY_DEST | COPY_SOURCE),                    S::COPY),
    (any!(A: RESOLVE_DEST | RESOLVE_SOURCE),              S::RESOLVE),
    (STRUCTURE_ACCESS,                                    SHADERS.union(STRUCTURE_WORK)),
    (A::SHADING_RATE_SOURCE,                              S::PIXEL_SHADING),
    (any!(A: VIDEO_DECODE_READ | VIDEO_DECODE_WRITE),     S::VIDEO_DECODE),
    (any!(A: VIDEO_PROCESS_READ | VIDEO_PROCESS_WRITE),   S::VIDEO_PROCESS),
    (any!(A: VIDEO_ENCODE_READ | VIDEO_ENCODE_WRITE),     S::VIDEO_ENCODE),
];

/// Each legacy state in enhanced terms (ENH-1, ENH-2). Buffer states have no layout.
#[rustfmt::skip]
const LEGACY: [(R, S, A, L); 22] = [
    (R::VERTEX_AND_CONSTANT_BUFFER, S::ALL_SHADING,       any!(A: VERTEX_BUFFER | CONSTANT_BUFFER), L::Undefined),
    (R::INDEX_BUFFER,               S::INDEX_INPUT,       A::INDEX_BUFFER,        L::Undefined),
    (R::RENDER_TARGET,              S::RENDER_TARGET,     A::RENDER_TARGET,       L::RenderTarget),
    (R::UNORDERED_ACCESS,           S::ALL_SHADING.union(UNORDERED_WORK), A::UNORDERED_ACCESS, L::UnorderedAccess),
    (R::DEPTH_WRITE,                S::DEPTH_STENCIL,     A::DEPTH_STENCIL_WRITE, L::DepthStencilWrite),
    (R::DEPTH_READ,                 S::DEPTH_STENCIL,     A::DEPTH_STENCIL_READ,  L::DepthStencilRead),
    (R::NON_PIXEL_SHADER_RESOURCE,  S::NON_PIXEL_SHADING, A::SHADER_RESOURCE,     L::ShaderResource),
    (R::PIXEL_SHADER_RESOURCE,      S::PIXEL_SHADING,     A::SHADER_RESOURCE,     L::ShaderResource),
    (R::STREAM_OUT,                 S::VERTEX_SHADING,    A::STREAM_OUTPUT,       L::Undefined),
    (R::INDIRECT_ARGUMENT,          S::EXECUTE_INDIRECT,  A::INDIRECT_ARGUMENT,   L::Undefined),
    (R::COPY_DEST,                  S::COPY,              A::COPY_DEST,           L::CopyDest),
    (R::COPY_SOURCE,                S::COPY,              A::COPY_SOURCE,         L::CopySource),
    (R::RESOLVE_DEST,               S::RESOLVE,           A::RESOLVE_DEST,        L::ResolveDest),
    (R::RESOLVE_SOURCE,             S::RESOLVE,           A::RESOLVE_SOURCE,      L::ResolveSource),
    (R::VIDEO_DECODE_READ,          S::VIDEO_DECODE,      A::VIDEO_DECODE_READ,   L::VideoDecodeRead),
    (R::VIDEO_DECODE_WRITE,         S::VIDEO_DECODE,      A::VIDEO_DECODE_WRITE,  L::VideoDecodeWrite),
    (R::VIDEO_PROCESS_READ,         S::VIDEO_PROCESS,     A::VIDEO_PROCESS_READ,  L::VideoProcessRead),
    (R::VIDEO_PROCESS_WRITE,        S::VIDEO_PROCESS,     A::VIDEO_PROCESS_WRITE, L::VideoProcessWrite),
    (R::VIDEO_ENCODE_READ,          S::VIDEO_ENCODE,      A::VIDEO_ENCODE_READ,   L::VideoEncodeRead),
    (R::VIDEO_ENCODE_WRITE,         S::VIDEO_ENCODE,      A::VIDEO_ENCODE_WRITE,  L::VideoEncodeWrite),
    (R::RAYTRACING_ACCELERATION_STRUCTURE, S::RAYTRACING, STRUCTURE_ACCESS,       L::Undefined),
    (R::SHADING_RATE_SOURCE,        S::PIXEL_SHADING,     A::SHADING_RATE_SOURCE, L::ShadingRateSource),
];

impl R {
    /// The enhanced equivalent (ENH-1). Combined reads get a layout that serves them all.
    pub fn to_enhanced(self) -> EnhancedState {
        if self.is_empty() {
            return EnhancedState::new(S::ALL, A::COMMON).with_layout(L::Common);
        }
        let mut sum = EnhancedState::new(S::NONE, A::COMMON);
        for &(_, sync, access, layout) in LEGACY.iter().filter(|row| self.contains(row.0)) {
            sum.sync |= sync;
            sum.access |= access;
            sum.layout = match (sum.layout, layout) {
                (L::Undefined, only) | (only, L::Undefined) => only,
                (first, second) if first == second => first,
                _ if L::GenericRead.allowed_access().contains(sum.access - A::BUFFER_ONLY) => {
                    L::GenericRead
                }
                _ => L::DirectQueueGenericRead,
            };
        }
        sum
    }

    /// The accesses that these states make. Unlike in a barrier, no bits means none.
    #[inline]
    pub const fn accesses(self) -> A {
        let (mut accesses, mut row) = (A::empty(), 0);
        while row < LEGACY.len() {
            if self.contains(LEGACY[row].0) {
                accesses = accesses.union(LEGACY[row].2);
            }
            row += 1;
        }
        accesses
    }
}

impl EnhancedState {
    /// Both sides of a legacy UAV barrier (ENH-2).
    pub const UAV_BARRIER: Self = Self::new(
        S::ALL_SHADING.union(UNORDERED_WORK),
        A::UNORDERED_ACCESS.union(STRUCTURE_ACCESS),
    );
}

impl S {
    /// These scopes, with every scope that an umbrella among them stands for.
    #[inline]
    pub fn expanded(self) -> Self {
        let rows = UMBRELLAS.iter().filter(|(umbrella, _)| self.contains(*umbrella));
        rows.fold(self, |sync, (_, covered)| sync | *covered)
    }

    /// The accesses that this work can make.
    #[inline]
    pub fn possible_access(self) -> A {
        let sync = self.expanded();
        WORK.iter().filter(|(_, work)| sync.intersects(*work)).map(|row| row.0).collect()
    }
}

impl A {
    /// The accesses that write.
    pub const WRITES: Self =
        R::WRITES.accesses().difference(Self::RAYTRACING_ACCELERATION_STRUCTURE_READ);

    /// The accesses that only buffers have.
    pub const BUFFER_ONLY: Self = STRUCTURE_ACCESS.union(any!(A:
        VERTEX_BUFFER | CONSTANT_BUFFER | INDEX_BUFFER | STREAM_OUTPUT | INDIRECT_ARGUMENT));

    /// The work that can make any of these accesses, umbrellas aside.
    pub fn possible_sync(self) -> S {
        WORK.iter().filter(|(access, _)| self.intersects(*access)).map(|row| row.1).collect()
    }

    /// The legacy states that make any of these accesses.
    pub fn states(self) -> R {
        LEGACY.iter().filter(|row| self.intersects(row.2)).map(|row| row.0).collect()
    }
}

impl L {
    /// The accesses that an ordinary texture allows in this layout.
    #[inline]
    pub const fn allowed_access(self) -> A {
        const READ: A = any!(A: SHADER_RESOURCE | COPY_SOURCE);
        match self {
            Self::Undefined => A::NO_ACCESS,
            Self::Common => READ.union(A::COPY_DEST),
            Self::DirectQueueCommon | Self::ComputeQueueCommon => {
                READ.union(any!(A: COPY_DEST | UNORDERED_ACCESS))
            }
            Self::VideoQueueCommon => any!(A: COPY_SOURCE | COPY_DEST),
            Self::GenericRead | Self::ComputeQueueGenericRead => READ,
            Self::DirectQueueGenericRead | Self::DirectQueueGenericReadComputeQueueAccessible => {
                READ.union(any!(A: DEPTH_STENCIL_READ | SHADING_RATE_SOURCE | RESOLVE_SOURCE))
            }
            Self::RenderTarget => A::RENDER_TARGET,
            Self::UnorderedAccess
            | Self::DirectQueueUnorderedAccess
            | Self::ComputeQueueUnorderedAccess => A::UNORDERED_ACCESS,
            Self::DepthStencilWrite => any!(A: DEPTH_STENCIL_READ | DEPTH_STENCIL_WRITE),
            Self::DepthStencilRead => A::DEPTH_STENCIL_READ,
            Self::ShaderResource
            | Self::DirectQueueShaderResource
            | Self::ComputeQueueShaderResource => A::SHADER_RESOURCE,
            Self::CopySource | Self::DirectQueueCopySource | Self::ComputeQueueCopySource => {
                A::COPY_SOURCE
            }
            Self::CopyDest | Self::DirectQueueCopyDest | Self::ComputeQueueCopyDest => A::COPY_DEST,
            Self::ResolveSource => A::RESOLVE_SOURCE,
            Self::ResolveDest => A::RESOLVE_DEST,
            Self::ShadingRateSource => A::SHADING_RATE_SOURCE,
            Self::VideoDecodeRead => A::VIDEO_DECODE_READ,
            Self::VideoDecodeWrite => A::VIDEO_DECODE_WRITE,
            Self::VideoProcessRead => A::VIDEO_PROCESS_READ,
            Self::VideoProcessWrite => A::VIDEO_PROCESS_WRITE,
            Self::VideoEncodeRead => A::VIDEO_ENCODE_READ,
            Self::VideoEncodeWrite => A::VIDEO_ENCODE_WRITE,
        }
    }
}

impl CommandListType {
    /// The work that a barrier on a list of this type may name.
    #[inline]
    pub const fn allowed_sync(self) -> S {
        const COPY: S = any!(S: ALL | COPY | SPLIT);
        const COMPUTE: S = COPY.union(UNORDERED_WORK).union(any!(S:
            COMPUTE_SHADING | RAYTRACING | EXECUTE_INDIRECT | ALL_SHADING | NON_PIXEL_SHADING));
        match self {
            Self::Direct => {
                S::all().difference(any!(S: VIDEO_DECODE | VIDEO_PROCESS | VIDEO_ENCODE))
            }
            Self::Compute => COMPUTE,
            Self::Copy => COPY,
        }
    }

    /// The accesses that a barrier on a list of this type may name.
    #[inline]
    pub const fn allowed_access(self) -> A {
        let of_states = match self {
            Self::Direct => const { Self::Direct.allowed_states().accesses() },
            Self::Compute => const { Self::Compute.allowed_states().accesses() },
            Self::Copy => const { Self::Copy.allowed_states().accesses() },
        };
        of_states.union(A::NO_ACCESS)
    }

    /// Whether a list of this type may use a texture in `layout`, or name it in a barrier.
    #[inline]
    pub fn allows_layout(self, layout: L) -> bool {
        if (L::DirectQueueCommon..=L::DirectQueueCopyDest).contains(&layout) {
            return self == Self::Direct;
        }
        if (L::ComputeQueueCommon..=L::ComputeQueueCopyDest).contains(&layout) {
            return self == Self::Compute;
        }
        match layout {
            L::Common | L::Undefined => true,
            L::VideoQueueCommon => false,
            L::DirectQueueGenericReadComputeQueueAccessible => self != Self::Copy,
            _ => self != Self::Copy && self.allowed_access().contains(layout.allowed_access()),
        }
    }
}
