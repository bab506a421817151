use ash::vk::{ImageAspectFlags as Aspect, ImageCreateFlags as Create, ImageUsageFlags as Usage};
use douze_types::{Format::*, PreserveFlags, Subresource};

use crate::*;

fn bound(binding: Binding) -> ImageOptions<'static> {
    ImageOptions { binding, ..ImageOptions::default() }
}

#[test]
fn a_format_with_no_family_gets_no_flag_and_no_list() {
    let image = plan(square(R11G11B10Float).with_flags(RT));
    let usage =
        Usage::TRANSFER_SRC | Usage::TRANSFER_DST | Usage::SAMPLED | Usage::COLOR_ATTACHMENT;
    assert_eq!(
        (image.format, image.flags, image.usage),
        (Vk::B10G11R11_UFLOAT_PACK32, Create::empty(), usage)
    );
    assert!(image.view_formats.is_empty());
}

#[test]
fn the_format_list_holds_exactly_the_legal_views() {
    let listed = |desc| {
        let mut formats = plan(desc).view_formats;
        formats.sort();
        formats.to_vec()
    };
    assert_eq!(listed(square(Bc7Unorm)), [Vk::BC7_UNORM_BLOCK, Vk::BC7_SRGB_BLOCK]);
    assert_eq!(listed(square(R16G16B16A16Float)), []);
    assert_eq!(listed(square(R8Unorm)), [Vk::R8_UNORM, Vk::R8_UINT, Vk::R8_SINT]);
    assert_eq!(listed(square(R8G8B8A8Typeless)).len(), 5);
    assert!(listed(square(R8G8B8A8Typeless).with_flags(UAV)).contains(&Vk::R32_UINT));
    assert_eq!(
        listed(square(R32Float).with_samples(4).with_flags(RT)),
        [Vk::R32_UINT, Vk::R32_SFLOAT]
    );
}

#[test]
fn a_format_list_does_not_depend_on_earlier_plans() {
    let (device, options) = (Capabilities::reference(), ImageOptions::default());
    let cast = ImageOptions { castable_formats: &[R32Sint], ..options };
    let (words, floats) = (square(R8G8B8A8Typeless), square(R32Float).with_flags(RT));
    for pair in [
        [(words, options), (words.with_flags(UAV), options)],
        [(floats, cast), (floats, options)],
        [(floats, options), (floats.with_samples(4), options)],
    ] {
        let [first, second] = pair.map(|(desc, options)| {
            let image = plan_on(desc, options, &device).unwrap();
            assert_eq!(image, plan_on(desc, options, &Capabilities::reference()).unwrap());
            image.view_formats
        });
        assert_ne!(first, second);
    }
}

#[test]
fn a_format_that_is_taken_away_leaves_later_lists() {
    let mut device = Capabilities::reference();
    let listed = |device: &_| {
        plan_on(square(R8Unorm), ImageOptions::default(), device).unwrap().view_formats
    };
    assert!(listed(&device).contains(&Vk::R8_SINT));
    device.formats.set(Vk::R8_SINT, FormatCapabilities::default());
    assert!(!listed(&device).contains(&Vk::R8_SINT));
}

#[test]
fn an_a8_that_is_cast_is_held_as_r8() {
    for (format, other) in [(Format::A8Unorm, Format::R8Uint), (Format::R8Uint, Format::A8Unorm)] {
        let options = ImageOptions { castable_formats: &[other], ..ImageOptions::default() };
        let plan_for = |device| plan_on(square(format), options, &device);
        let plan = plan_for(Capabilities::reference()).unwrap();
        assert!(
            plan.view_formats.contains(&Vk::R8_UNORM) && plan.view_formats.contains(&Vk::R8_UINT)
        );
        assert!(!plan.view_formats.contains(&Vk::A8_UNORM_KHR));
        assert!(plan_for(without(Vk::A8_UNORM_KHR)).is_ok());
    }
}

#[test]
fn a_castable_format_can_supply_a_use() {
    let options = ImageOptions { castable_formats: &[R32G32Uint], ..ImageOptions::default() };
    let image =
        plan_on(square(Bc1Unorm).with_flags(UAV), options, &Capabilities::reference()).unwrap();
    let flags =
        Create::MUTABLE_FORMAT | Create::EXTENDED_USAGE | Create::BLOCK_TEXEL_VIEW_COMPATIBLE;
    assert_eq!(image.flags, flags);
    assert_eq!(image.view_formats[..], [Vk::BC1_RGBA_UNORM_BLOCK, Vk::R32G32_UINT]);
}

#[test]
fn more_castable_formats_than_a_list_holds_leave_the_image_mutable_without_one() {
    let is_word = |format: &Format| format.texel_layout().is_some_and(|texel| texel.bytes == 4);
    let words: Vec<_> = Format::ALL.iter().copied().filter(is_word).collect();
    let options = ImageOptions { castable_formats: &words, ..ImageOptions::default() };
    let image = plan_on(square(R32Uint), options, &Capabilities::reference()).unwrap();
    assert_eq!((image.flags, image.view_formats.len()), (Create::MUTABLE_FORMAT, 0));
}

#[test]
fn the_depth_flag_decides_between_depth_and_colour() {
    assert_eq!(plan(square(R32Typeless)).format, Vk::R32_SFLOAT);
    let depth = plan(square(R32Typeless).with_flags(DS | ResourceFlags::DENY_SHADER_RESOURCE));
    assert_eq!(
        (depth.format, depth.flags, depth.aspect(0)),
        (Vk::D32_SFLOAT, Create::empty(), Aspect::DEPTH)
    );
    assert!(!depth.usage.contains(Usage::SAMPLED));
}

#[test]
fn float_depth_stands_in_for_a_missing_d24s8() {
    let desc = square(D24UnormS8Uint).with_flags(DS);
    assert_eq!(plan(desc).format, Vk::D24_UNORM_S8_UINT);
    let image = plan_on(desc, ImageOptions::default(), &without(Vk::D24_UNORM_S8_UINT)).unwrap();
    assert_eq!((image.format, image.aspect(1)), (Vk::D32_SFLOAT_S8_UINT, Aspect::STENCIL));
}

#[test]
fn shape_and_binding_set_the_flags() {
    let packed = square(R11G11B10Float);
    let volume = ResourceDesc::texture_3d(R11G11B10Float, 8, 8, 8);
    let sparse = Create::SPARSE_BINDING | Create::SPARSE_RESIDENCY | Create::SPARSE_ALIASED;
    for (desc, binding, flags) in [
        (packed.with_array_size(5), Binding::Committed, Create::empty()),
        (packed.with_array_size(6), Binding::Committed, Create::CUBE_COMPATIBLE),
        (volume.with_flags(RT), Binding::Committed, Create::TYPE_2D_ARRAY_COMPATIBLE),
        (volume, Binding::Placed, Create::ALIAS),
        (volume, Binding::Reserved, sparse),
    ] {
        assert_eq!(plan_on(desc, bound(binding), &Capabilities::reference()).unwrap().flags, flags);
    }
}

#[test]
fn expanded_textures_turn_compression_off_where_they_can() {
    let options =
        ImageOptions { preserve: PreserveFlags::EXPANDED_COLOR, ..ImageOptions::default() };
    let is_off = |device| plan_on(square(R8Unorm), options, &device).unwrap().disable_compression;
    assert!(is_off(Capabilities::reference()));
    assert!(!is_off(narrowed(|device| device.features -= Features::COMPRESSION_CONTROL)));
}

#[test]
fn every_mip_of_a_feedback_map_lies_in_one_level_of_words() {
    let desc = ResourceDesc::texture_2d(SamplerFeedbackMinMipOpaque, 100, 64);
    let image = plan(desc.with_mips(0).with_mip_region(8, 16).with_flags(UAV));
    assert_eq!((image.format, image.mip_levels), (Vk::R32_UINT, 1));
    assert_eq!(image.extent, vk::Extent3D { width: 13, height: 4, depth: 1 });
    let range = image.subresource_range(&Subresource { mip: 3, slice: 0, plane: 0 }.into());
    assert_eq!((range.base_mip_level, range.level_count), (0, 1));
}

#[test]
fn what_the_device_cannot_create_is_refused_by_name() {
    let refusal = |desc, binding, device: &_| plan_on(desc, bound(binding), device).unwrap_err();
    let (ideal, small) =
        (Capabilities::reference(), narrowed(|device| device.limits.max_framebuffer_width = 128));
    let limited = narrowed(|device| {
        let mut row = device.formats.get(Vk::R16_SFLOAT);
        row.image &= !vk::FormatFeatureFlags2::STORAGE_IMAGE;
        (row.samples, row.sparse_2d) = (vk::SampleCountFlags::TYPE_1, false);
        device.formats.set(Vk::R16_SFLOAT, row);
    });
    let (half, volume) = (square(R16Float), ResourceDesc::texture_3d(R8Unorm, 8, 8, 8));
    use {Binding::*, DescError::*};
    assert_eq!(refusal(ResourceDesc::buffer(4), Committed, &ideal), NotATexture);
    assert!(matches!(refusal(half, Committed, &without(Vk::R16_SFLOAT)), UnsupportedFormat { .. }));
    assert!(matches!(
        refusal(half.with_flags(UAV), Committed, &limited),
        FormatLacksUse { flag: UAV, .. }
    ));
    let multisampled = half.with_samples(4).with_flags(RT);
    assert!(matches!(
        refusal(multisampled, Committed, &limited),
        UnsupportedSamples { count: 4, .. }
    ));
    assert!(matches!(
        refusal(half.with_flags(RT), Placed, &small),
        TooLargeForDevice { limit: 128, .. }
    ));
    assert!(matches!(refusal(half, Reserved, &limited), NotReservable { .. }));
    assert_eq!(refusal(volume.with_flags(RT), Reserved, &ideal), ReservedVolumeTarget);
}

#[test]
fn buffers_get_no_usage_of_a_missing_feature() {
    let address = vk::BufferUsageFlags::SHADER_DEVICE_ADDRESS;
    assert!(buffer_usage(&Capabilities::reference()).contains(address));
    assert_eq!(buffer_usage(&Capabilities::default()).as_raw(), 0x1FF, "the usages of Vulkan 1.0");
}

#[test]
fn only_targets_give_up_sharing_and_aliasing_where_those_cost_compression() {
    let device = narrowed(|device| {
        let intel = vk::DriverId::INTEL_OPEN_SOURCE_MESA;
        device.workarounds = Workarounds::for_driver(intel, device.api_version, 8);
    });
    let placed = ImageOptions { binding: Binding::Placed, ..Default::default() };
    let shared = ImageOptions { is_shared: true, ..placed };
    for (flags, options, gives_up) in
        [(RT, placed, true), (UAV, placed, false), (RT, shared, false)]
    {
        let image =
            plan_on(square(Format::R8G8B8A8Unorm).with_flags(flags), options, &device).unwrap();
        assert_eq!(image.is_exclusive, gives_up);
        assert_eq!(image.flags.contains(vk::ImageCreateFlags::ALIAS), !gives_up);
    }
}
