//! The rules about views, clears and resolves.

/// Asserts that a check fails with this variant.
macro_rules! assert_refused {
    ($result:expr, $variant:pat) => {{
        let result = $result;
        assert!(matches!(result, Err($variant)), "{result:?}");
    }};
}

mod buffers;
mod clears;
mod resolves;
mod textures;

use std::sync::LazyLock;

use douze_types::*;

const RT: ResourceFlags = ResourceFlags::ALLOW_RENDER_TARGET;
const DS: ResourceFlags = ResourceFlags::ALLOW_DEPTH_STENCIL;
const UAV: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS;

static PROFILE: LazyLock<Profile> = LazyLock::new(|| {
    let mut profile = Profile::reference(FeatureLevel::Level12_2);
    for format in [Format::R24UnormX8Typeless, Format::X24TypelessG8Uint] {
        profile.formats[format].support1 |= FormatSupport1::MULTISAMPLE_LOAD;
    }
    profile
});

fn viewed(desc: ResourceDesc) -> Viewed<'static> {
    castable(desc, &[])
}

fn castable(desc: ResourceDesc, castable_formats: &'static [Format]) -> Viewed<'static> {
    let checked = desc.check_castable(castable_formats, &PROFILE).unwrap();
    Viewed { desc: Box::leak(Box::new(checked)), castable_formats, profile: &PROFILE }
}

fn square(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, 16, 16)
}

fn texture(view: Result<CheckedView, ViewError>) -> CheckedTextureView {
    match view {
        Ok(CheckedView::Texture(view)) => view,
        other => panic!("not a texture view: {other:?}"),
    }
}
