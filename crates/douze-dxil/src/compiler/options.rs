//! What the translator is asked for. Any change here needs a new [`Translation::VERSION`].
//!
//! [`Translation::VERSION`]: crate::Translation::VERSION

use dxil_spirv_sys::*;

use super::{Converter, succeeded};

/// The format that a typed UAV declares if the shader loads from it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypedLoads {
    /// One 32-bit channel. The rewriter removes the guess if the device can load without one.
    GuessFormat,
    /// None. This is the only way for a UAV of 16-bit numbers.
    WithoutFormat,
}

pub(super) fn set(converter: &Converter, loads: TypedLoads) -> Option<()> {
    macro_rules! options {
        ($($id:ident => $type:ident { $($field:ident: $value:expr),+ })+) => {$(
            let option = $type { base: dxil_spv_option_base { type_: $id }, $($field: $value),+ };
            // SAFETY: the struct is the one that its id stands for, and the converter copies it.
            succeeded(unsafe { dxil_spv_converter_add_option(converter.0, (&raw const option).cast()) })?;
        )+};
    }
    options! {
        dxil_spv_option_DXIL_SPV_OPTION_TYPED_UAV_READ_WITHOUT_FORMAT
            => dxil_spv_option_typed_uav_read_without_format {
                supported: (loads == TypedLoads::WithoutFormat).into()
            }
        // `discard` leaves its pixel running, so that the neighbours keep their derivatives.
        dxil_spv_option_DXIL_SPV_OPTION_SHADER_DEMOTE_TO_HELPER
            => dxil_spv_option_shader_demote_to_helper { supported: 1 }
        // The rewriter gives this constant the pipeline's sample count.
        dxil_spv_option_DXIL_SPV_OPTION_RASTERIZER_SAMPLE_COUNT
            => dxil_spv_option_rasterizer_sample_count { sample_count: 0, spec_constant: 1 }
        // The rewriter takes views at any offset, and vectors at any multiple of their scalars.
        dxil_spv_option_DXIL_SPV_OPTION_SSBO_ALIGNMENT
            => dxil_spv_option_ssbo_alignment { alignment: 1 }
        dxil_spv_option_DXIL_SPV_OPTION_SCALAR_BLOCK_LAYOUT
            => dxil_spv_option_scalar_block_layout {
                supported: 1, supports_per_component_robustness: 0
            }
        // A depth pre-pass relies on two shaders computing the very same position.
        dxil_spv_option_DXIL_SPV_OPTION_INVARIANT_POSITION
            => dxil_spv_option_invariant_position { enabled: 1 }
        // Derivatives in compute shaders then come from wave operations, which more devices have.
        dxil_spv_option_DXIL_SPV_OPTION_COMPUTE_SHADER_DERIVATIVES
            => dxil_spv_option_compute_shader_derivatives { supports_nv: 0, supports_khr: 0 }
        // Only ray-tracing shaders that may skip triangles or boxes then declare the capability.
        dxil_spv_option_DXIL_SPV_OPTION_SHADER_RAY_TRACING_PRIMITIVE_CULLING
            => dxil_spv_option_shader_ray_tracing_primitive_culling { supported: 1 }
        // So that a device without barycentrics refuses the standard capability, by its name.
        dxil_spv_option_DXIL_SPV_OPTION_BARYCENTRIC_KHR
            => dxil_spv_option_barycentric_khr { supported: 1 }
    }
    Some(())
}
