use ash::vk::{ComponentSwizzle as S, ImageAspectFlags as Aspect, ImageViewType as Type};
use douze_types::{
    CheckedView, ComponentMapping, ComponentSource, Format::*, RenderTargetViewDesc, ResolveMode,
    ResolveRegion, RtvDimension, ShaderResourceViewDesc as Srv, Span, UavDimension,
    UnorderedAccessViewDesc as Uav, ViewError, ViewKind, Viewed,
};

use crate::*;

fn checked<T>(desc: ResourceDesc, check: impl FnOnce(Viewed<'_>) -> T) -> T {
    let profile = &profile_of(&Capabilities::reference());
    check(Viewed { desc: &desc.check(profile).unwrap(), castable_formats: &[], profile })
}

fn view_on(
    desc: ResourceDesc,
    device: &Capabilities,
    check: impl FnOnce(Viewed<'_>) -> Result<CheckedView, ViewError>,
) -> Result<ImageViewPlan, ViewError> {
    let Ok(CheckedView::Texture(view)) = checked(desc, check) else { panic!("not a texture view") };
    plan_image_view(&view, &plan_on(desc, ImageOptions::default(), device).unwrap(), device)
}

fn srv_on(
    desc: ResourceDesc,
    view: Srv,
    device: &Capabilities,
) -> Result<ImageViewPlan, ViewError> {
    view_on(desc, device, |texture| texture.check_srv(Some(&view)))
}

#[test]
fn a_depth_image_is_read_in_its_own_format_one_aspect_at_a_time() {
    let (desc, device) = (square(R24G8Typeless).with_flags(DS), without(Vk::D24_UNORM_S8_UINT));
    for (format, aspects, swizzle) in [
        (R24UnormX8Typeless, Aspect::DEPTH, [S::R, S::ZERO, S::ZERO, S::ONE]),
        (X24TypelessG8Uint, Aspect::STENCIL, [S::ZERO, S::R, S::ZERO, S::ONE]),
    ] {
        let view = srv_on(desc, Srv::texture_2d(format), &device).unwrap();
        assert_eq!(
            (view.format, view.aspects, view.swizzle),
            (Vk::D32_SFLOAT_S8_UINT, aspects, swizzle)
        );
    }
    let bits = srv_on(square(R32Typeless).with_flags(DS), Srv::texture_2d(R32Uint), &device);
    assert_eq!(bits, Err(ViewError::DepthAsOtherType { format: R32Uint }));
}

#[test]
fn the_component_mapping_applies_on_top_of_a_substitutes_swizzle() {
    use ComponentSource::*;
    let mapping = ComponentMapping::new([Alpha, Red, One, Alpha]);
    let view = Srv::texture_2d(A8Unorm).with_component_mapping(mapping);
    let plan = srv_on(square(A8Unorm), view, &without(Vk::A8_UNORM_KHR)).unwrap();
    assert_eq!((plan.format, plan.swizzle), (Vk::R8_UNORM, [S::R, S::ZERO, S::ONE, S::R]));
}

#[test]
fn a_lod_clamp_needs_the_extension_only_when_it_hides_a_mip() {
    let bare = narrowed(|device| device.features = Features::empty());
    let clamped = |lod, device| {
        srv_on(
            square(R8Unorm).with_mips(3),
            Srv::texture_2d(Unknown).with_min_lod_clamp(lod),
            device,
        )
    };
    assert_eq!(clamped(0.0, &bare).unwrap().min_lod_bits, None);
    assert!(matches!(clamped(0.5, &bare), Err(ViewError::FeatureMissing { .. })));
    let ideal = Capabilities::reference();
    let last_mip = clamped(2.0, &ideal).unwrap();
    assert_eq!(last_mip.min_lod_bits, Some(2f32.to_bits()));
    let no_mip = clamped(2.1, &bare).unwrap();
    assert_eq!((no_mip.min_lod_bits, no_mip.swizzle), (None, [S::ZERO, S::ZERO, S::ZERO, S::ONE]));
}

#[test]
fn slices_of_a_volume_are_layers_to_a_target_and_a_sliced_view_to_a_shader() {
    let (desc, slices) =
        (ResourceDesc::texture_3d(R8Unorm, 8, 8, 8).with_flags(RT | UAV), Span::new(2, 3));
    let (ideal, bare) =
        (Capabilities::reference(), narrowed(|device| device.features = Features::VOLUME_TARGETS));
    let rtv = RenderTargetViewDesc::new(Unknown, RtvDimension::Texture3d { mip: 0, slices });
    let target =
        view_on(desc, &bare, |volume| volume.check_rtv(Some(&rtv)).map(CheckedView::Texture))
            .unwrap();
    assert_eq!((target.view_type, target.layers), (Type::TYPE_2D_ARRAY, slices));

    let uav = |slices, device| {
        let view = Uav::new(Unknown, UavDimension::Texture3d { mip: 0, slices });
        view_on(desc, device, |volume| volume.check_uav(Some(&view), None))
    };
    assert_eq!(uav(slices, &ideal).unwrap().depth_slices, Some(slices));
    assert_eq!(uav(Span::ALL, &bare).unwrap().depth_slices, None);
    assert!(matches!(uav(slices, &bare), Err(ViewError::FeatureMissing { .. })));
}

#[test]
fn a_typed_buffer_view_is_refused_rather_than_rounded() {
    let mut device = narrowed(|device| device.limits.min_texel_buffer_offset_alignment = 16);
    let offset = |view, device: &_| {
        let checked = checked(ResourceDesc::buffer(256), |buffer| buffer.check_srv(Some(&view)));
        let Ok(CheckedView::Buffer(view)) = checked else { panic!("not a buffer view") };
        plan_buffer_view(ViewKind::ShaderResource, &view, 1024, device).map(|plan| plan.offset)
    };
    let misaligned = Err(ViewError::OffsetMisaligned { offset: 1036, alignment: 16 });

    assert_eq!(offset(Srv::typed_buffer(R32G32B32Float, 1, 1), &device), Ok(1036));
    device.features -= Features::SINGLE_TEXEL_ALIGNMENT;
    assert_eq!(offset(Srv::typed_buffer(R32G32B32Float, 1, 1), &device), misaligned);
    device.features -= Features::MAINTENANCE_5;
    let inherits_storage = offset(Srv::typed_buffer(R32G32B32Float, 0, 1), &device);
    assert!(matches!(inherits_storage, Err(ViewError::FormatNotViewable { .. })));
}

#[test]
fn only_a_linear_average_in_the_images_own_format_is_left_to_the_driver() {
    for (resource, format, mode, is_direct) in [
        (R8G8B8A8Typeless, R8G8B8A8Unorm, ResolveMode::Average, true),
        (R8G8B8A8Typeless, R8G8B8A8Unorm, ResolveMode::Max, false),
        (R8G8B8A8Typeless, R8G8B8A8Snorm, ResolveMode::Average, false),
        (R8G8B8A8UnormSrgb, R8G8B8A8UnormSrgb, ResolveMode::Average, false),
    ] {
        let (dst, src) = (square(resource), square(resource).with_samples(4).with_flags(RT));
        let resolve = checked(dst, |dst| {
            checked(src, |src| ResolveRegion::new(format, mode).check(dst, src))
        });
        let route = plan_resolve(
            &resolve.unwrap().unwrap(),
            &plan(dst),
            &plan(src),
            &Capabilities::reference(),
        );
        assert_eq!(matches!(route.unwrap(), ResolvePlan::Direct(_)), is_direct, "{format} {mode}");
    }
}

#[test]
fn copies_of_a_pattern_keep_its_phase_and_cover_the_range() {
    let copies = buffer_pattern_copies(106..170, 100, 512..544);
    let copies: Vec<_> = copies.map(|copy| (copy.src_offset, copy.dst_offset, copy.size)).collect();
    assert_eq!(copies, [(518, 106, 26), (512, 132, 32), (512, 164, 6)]);
}
