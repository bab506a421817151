//! What must still work, or be refused by name, on a device that lacks one thing.

use douze::ash::vk;
use douze::{ResourceStates as States, *};
use douze_tests::probe::{Access, Found, Kind, Probe, Route, Subject};
use douze_tests::{Gpu, Result, assert_error, scenarios, set_compute, shader, word_bytes};

scenarios![
    a_dispatch_that_overhangs_a_texture_reads_zero_and_writes_nothing,
    a_shader_that_loads_from_one_uav_still_converts_its_stores_to_another,
    a_combination_of_flags_is_created_or_refused_before_the_driver_sees_it,
    what_the_portability_subset_lacks_is_refused,
    typed_views_start_anywhere_and_null_ones_take_no_write_in_the_plainest_sets,
];

const UAV: ResourceFlags = ResourceFlags::ALLOW_UNORDERED_ACCESS;

/// Has a `side` by `side` dispatch copy the R32_FLOAT texels of a 2 by 2 UAV to an RGBA8 one of
/// `width` by 1, with each texel's value in red and 1 in alpha.
fn convert(gpu: &Gpu, width: u32, side: u32) -> Result<Vec<u8>> {
    let (state, views) = (States::UNORDERED_ACCESS, gpu.views(2)?);
    let descs = [(Format::R32Float, 2, 2), (Format::R8G8B8A8Unorm, width, 1)]
        .map(|(format, x, y)| ResourceDesc::texture_2d(format, x, y).with_flags(UAV));
    let (from, to) = (gpu.committed(&descs[0], state)?, gpu.committed(&descs[1], state)?);
    gpu.queue.upload_texture(&from, state, &word_bytes(&[0.2, 0.4, 1.0, 1.0].map(f32::to_bits)))?;
    gpu.device.create_unordered_access_view(&from, None, None, views.cpu(0))?;
    gpu.device.create_unordered_access_view(&to, None, None, views.cpu(1))?;
    let table = RootParameter::table([DescriptorRange::uav(2, 1)]);
    let pipeline = gpu.compute(shader!("formats/convert"), [table])?;
    gpu.run(|list| {
        list.set_descriptor_heaps(&[&views]);
        set_compute(list, &pipeline);
        list.set_compute_root_descriptor_table(0, views.gpu(0));
        list.dispatch(side, side, 1);
    })?;
    Ok(gpu.queue.read_texture(&to, state)?)
}

fn a_dispatch_that_overhangs_a_texture_reads_zero_and_writes_nothing(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| device.features -= Features::ROBUST_IMAGE_ACCESS_2)?;
    assert_eq!(convert(&gpu, 3, 40)?, [51, 0, 0, 255, 102, 0, 0, 255, 0, 0, 0, 255]);
    Ok(())
}

fn a_shader_that_loads_from_one_uav_still_converts_its_stores_to_another(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(|device| {
        device.core.shader_storage_image_read_without_format = vk::FALSE;
        let mut support = device.formats.get(vk::Format::R32_SFLOAT);
        support.image &= !vk::FormatFeatureFlags2::STORAGE_READ_WITHOUT_FORMAT;
        device.formats.set(vk::Format::R32_SFLOAT, support);
    })?;
    let formats = &gpu.device.profile().formats;
    let loads = |format| formats[format].support2.contains(FormatSupport2::UAV_TYPED_LOAD);
    assert_eq!([Format::R32Float, Format::R8G8B8A8Unorm].map(loads), [true, false]);
    assert_eq!(convert(&gpu, 2, 2)?, [51, 0, 0, 255, 102, 0, 0, 255]);
    Ok(())
}

/// The validation layer reports an image that the driver does not support.
fn a_combination_of_flags_is_created_or_refused_before_the_driver_sees_it(gpu: &Gpu) -> Result<()> {
    let target = ResourceFlags::ALLOW_RENDER_TARGET;
    let mut created = 0;
    for &format in Format::ALL.iter().filter(|format| !format.is_feedback()) {
        let flat = ResourceDesc::texture_2d(format, 4, 4);
        for shape in [
            ResourceDesc::texture_1d(format, 4),
            flat.with_array_size(6),
            flat.with_samples(4),
            ResourceDesc::texture_3d(format, 4, 4, 2),
        ] {
            for flags in [UAV, target, UAV | target, ResourceFlags::ALLOW_DEPTH_STENCIL] {
                let desc = shape.with_flags(flags);
                let (heap, flags) = (HeapType::Default, HeapFlags::CREATE_NOT_ZEROED);
                let made = gpu.device.create_committed_resource(heap, flags, &desc, States::COMMON);
                let info = gpu.device.allocation_info(&desc);
                assert_eq!(
                    made.as_ref().err().map(Error::rule),
                    info.err().as_ref().map(Error::rule)
                );
                created += usize::from(made.is_ok());
            }
        }
    }
    assert!(created > 300, "only {created} combinations exist");
    Ok(())
}

fn what_the_portability_subset_lacks_is_refused(gpu: &Gpu) -> Result<()> {
    let gpu = gpu.narrowed(douze_tests::imitate::molten_vk)?;
    let rgba = Format::R8G8B8A8Unorm;
    let volume =
        ResourceDesc::texture_3d(rgba, 4, 4, 2).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
    assert_error!(gpu.committed(&volume, States::COMMON), Error::Desc(DescError::VolumeTarget));

    let pipeline =
        gpu.graphics(shader!("cover"), shader!("textured"), GraphicsState::new(&[rgba]))?;
    let target = gpu.target(ResourceDesc::texture_2d(rgba, 1, 1))?;
    let fan = gpu.run(|list| {
        douze_tests::set_graphics(list, &pipeline);
        target.set(list, None);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleFan);
        douze_tests::paint(list, [1.0; 4], 0.0);
    });
    assert_error!(fan, Error::Draw(DrawError::NoFans));
    Ok(())
}

fn typed_views_start_anywhere_and_null_ones_take_no_write_in_the_plainest_sets(
    gpu: &Gpu,
) -> Result<()> {
    let gpu = &gpu.narrowed(|device| {
        douze_tests::force_fallback(device);
        device.features -= Features::NULL_DESCRIPTOR | Features::SINGLE_TEXEL_ALIGNMENT;
        device.limits.min_texel_buffer_offset_alignment = 256;
    })?;
    for kind in [Kind::Typed, Kind::RwTyped] {
        let (subject, views) = (Subject::of(gpu, kind, &Vec::from_iter(0..100))?, gpu.views(2)?);
        subject.describe_part(gpu, kind, Span::new(67, 3), views.cpu(0))?;
        let accesses = [0, 2].map(|element| Access::at(0).element(element));
        let found = Probe::new(gpu, Route::Table, kind)?.run(gpu, &views, &accesses)?;
        assert_eq!(found, [67, 69].map(|value| Found { value, size: 3 }));
    }
    for kind in [Kind::RwTyped, Kind::Rw1d, Kind::Rw2dArray, Kind::Rw3d] {
        Probe::new(gpu, Route::Table, kind)?.assert_null(gpu, &gpu.views(2)?, &[Access::at(0)])?;
    }
    Ok(())
}
