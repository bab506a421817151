//! The rules about descriptions, allocation, heaps and footprints. Each test's name starts with
//! the id of its rule.

/// Asserts that a check fails with this variant, and that the message cites `rule`.
macro_rules! assert_breaks {
    ($rule:literal, $result:expr, $variant:pat) => {{
        let error = $result.expect_err(concat!("should break ", $rule));
        assert!(matches!(error, $variant), "the wrong error: {error:?}");
        assert!(error.to_string().ends_with(concat!("[", $rule, "]")), "{error}");
    }};
}

mod alignment;
mod allocation;
mod any_input;
mod buffers;
mod flags_and_layouts;
mod footprints;
mod heaps;
mod names;
mod textures;

use douze_types::*;

const KIB: u64 = 1 << 10;
const MIB: u64 = 1 << 20;

const RT: ResourceFlags = ResourceFlags::ALLOW_RENDER_TARGET;
const DS: ResourceFlags = ResourceFlags::ALLOW_DEPTH_STENCIL;
const UAV: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS;
const SIMULTANEOUS: ResourceFlags = ResourceFlags::ALLOW_SIMULTANEOUS_ACCESS;
const CROSS_ADAPTER: ResourceFlags = ResourceFlags::ALLOW_CROSS_ADAPTER;
const TIGHT: ResourceFlags = ResourceFlags::USE_TIGHT_ALIGNMENT;

const RGBA8: Format = Format::R8G8B8A8Unorm;

/// A device with no optional feature.
fn basic() -> Profile {
    Profile::reference(FeatureLevel::Level11_0)
}

/// A device with every optional feature that only allows more descriptions.
fn capable() -> Profile {
    Profile {
        tight_alignment: true,
        standard_swizzle: true,
        gpu_upload: true,
        ..Profile::reference(FeatureLevel::Level12_2)
    }
}

fn check(desc: ResourceDesc) -> Result<CheckedDesc, DescError> {
    desc.check(&capable())
}

#[track_caller]
fn valid(desc: ResourceDesc) -> CheckedDesc {
    check(desc).unwrap()
}

fn texture(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(RGBA8, width, height)
}

fn depth_target() -> ResourceDesc {
    ResourceDesc::texture_2d(Format::D32Float, 64, 64).with_flags(DS)
}

fn msaa_target(width: u32, height: u32) -> ResourceDesc {
    texture(width, height).with_flags(RT).with_samples(4)
}

fn cross_adapter_texture() -> ResourceDesc {
    texture(64, 64).with_flags(CROSS_ADAPTER).with_layout(TextureLayout::RowMajor)
}

fn info(size_in_bytes: u64, alignment: u64) -> AllocationInfo {
    AllocationInfo { size_in_bytes, alignment }
}
