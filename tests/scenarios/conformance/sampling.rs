//! Samples, loads and sizes at and beyond the ends of a view (5.8, 7.18, 22.4).

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::{Gpu, Result, require, scenarios, set_compute, shader, word_bytes};

scenarios![
    a_clamp_past_the_last_mip_reads_zero_and_keeps_the_size,
    a_clamp_within_the_view_hides_the_mips_before_it,
    a_load_out_of_range_is_zero,
    a_load_beyond_a_typed_buffer_keeps_the_default_alpha,
    a_mip_out_of_range_has_no_size,
    a_comparison_with_fixed_point_clamps_its_reference,
    a_slice_is_rounded_to_even_and_clamped,
    the_samplers_bias_and_bounds_apply_to_a_given_level,
    a_border_is_clamped_to_the_format_and_keeps_its_channels,
];

/// What the `probe` shader finds.
struct Found {
    sampled: [f32; 4],
    loaded: [f32; 4],
    /// The width, height, slices and mips.
    size: [f32; 4],
}

/// A read of a texture of 4 by 4 texels, three mips and three slices.
#[derive(Clone, Copy)]
struct Probe {
    view: ShaderResourceViewDesc,
    sampler: SamplerDesc,
    /// u, v, the slice and the level of detail.
    sample_at: [f32; 4],
    /// x, y, the slice and the mip.
    load_at: [i32; 4],
}

impl Probe {
    /// In an `R32Float` texture, each texel of mip m of slice s is 10 s + m + 1.
    fn new(format: Format) -> Self {
        let all = SrvDimension::Texture2dArray { mips: Span::ALL, slices: Span::ALL, plane: 0 };
        Self {
            view: ShaderResourceViewDesc::new(format, all),
            sampler: SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp),
            sample_at: [0.5, 0.5, 0.0, 0.0],
            load_at: [0; 4],
        }
    }

    fn with_clamp(self, clamp: f32) -> Self {
        Self { view: self.view.with_min_lod_clamp(clamp), ..self }
    }

    fn run(self, gpu: &Gpu) -> Result<Found> {
        let desc = ResourceDesc::texture_2d(self.view.format, 4, 4).with_mips(3).with_array_size(3);
        let texture = gpu.committed(&desc, ResourceStates::COMMON)?;
        let mip = |slice: usize, mip: usize| {
            vec![((10 * slice + mip + 1) as f32).to_bits(); 16 >> (2 * mip)]
        };
        let texels: Vec<_> = (0..9).flat_map(|index| mip(index / 3, index % 3)).collect();
        gpu.queue.upload_texture(&texture, ResourceStates::COMMON, &word_bytes(&texels))?;
        self.read(gpu, shader!("probe"), &texture)
    }

    fn read(self, gpu: &Gpu, shader: &Shader, resource: &Resource) -> Result<Found> {
        let (views, samplers) = (gpu.views(1)?, gpu.descriptors(DescriptorHeapType::Sampler, 1)?);
        gpu.device.create_shader_resource_view(resource, Some(&self.view), views.cpu(0))?;
        gpu.device.create_sampler(&self.sampler, samplers.cpu(0))?;
        let tables =
            [Range::srv(1, 0), Range::sampler(1, 0)].map(|range| Parameter::table([range]));
        let parameters = [Parameter::constants(8, 0), Parameter::uav(0)].into_iter().chain(tables);
        let (pipeline, results) = (gpu.compute(shader, parameters)?, gpu.results(12)?);
        gpu.run(|list| {
            list.set_descriptor_heaps(&[&views, &samplers]);
            set_compute(list, &pipeline);
            list.set_compute_root_32bit_constants(0, &self.sample_at.map(f32::to_bits), 0);
            list.set_compute_root_32bit_constants(0, &self.load_at.map(i32::cast_unsigned), 4);
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.set_compute_root_descriptor_table(2, views.gpu(0));
            list.set_compute_root_descriptor_table(3, samplers.gpu(0));
            list.dispatch(1, 1, 1);
        })?;
        let words = gpu.read_words(&results)?;
        let vector = |index: usize| words.as_chunks::<4>().0[index].map(f32::from_bits);
        Ok(Found { sampled: vector(0), loaded: vector(1), size: vector(2) })
    }
}

const RED: Format = Format::R32Float;

fn has(gpu: &Gpu, feature: Features) -> bool {
    gpu.device.capabilities().features.contains(feature)
}

/// 5.8.5: a component that the format lacks keeps its default.
fn a_clamp_past_the_last_mip_reads_zero_and_keeps_the_size(gpu: &Gpu) -> Result<()> {
    for (format, clamp, alpha) in
        [(RED, 5.0, 1.0), (RED, 2.1, 1.0), (Format::R8G8B8A8Unorm, 5.0, 0.0)]
    {
        let found = Probe::new(format).with_clamp(clamp).run(gpu)?;
        assert_eq!([found.sampled, found.loaded], [[0.0, 0.0, 0.0, alpha]; 2], "{format}, {clamp}");
        assert_eq!(found.size[3], 3.0);
    }
    Ok(())
}

/// 5.8.6.1
fn a_clamp_within_the_view_hides_the_mips_before_it(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::VIEW_MIN_LOD), "VK_EXT_image_view_min_lod");
    let found = Probe { load_at: [0, 0, 0, 2], ..Probe::new(RED).with_clamp(2.0) }.run(gpu)?;
    assert_eq!([found.sampled[0], found.loaded[0]], [3.0, 3.0]);
    assert_eq!(Probe::new(RED).with_clamp(1.0).run(gpu)?.loaded[0], 0.0);
    Ok(())
}

/// 22.4.6
fn a_load_out_of_range_is_zero(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::ROBUST_IMAGE_ACCESS_2), "robustImageAccess2");
    for load_at in [[4, 0, 0, 0], [0, -1, 0, 0], [0, 0, 3, 0], [2, 0, 0, 1], [0, 0, 0, 3]] {
        let found = Probe { load_at, ..Probe::new(RED) }.run(gpu)?;
        assert_eq!(found.loaded, [0.0, 0.0, 0.0, 1.0], "{load_at:?}");
    }
    Ok(())
}

/// 22.4.6
fn a_load_beyond_a_typed_buffer_keeps_the_default_alpha(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::ROBUST_BUFFER_ACCESS_2), "robustBufferAccess2");
    let buffer = gpu.upload(&word_bytes(&[2_f32.to_bits(); 16]))?;
    for (format, alpha) in [(RED, 1.0), (Format::R32G32B32A32Float, 0.0)] {
        let view = ShaderResourceViewDesc::typed_buffer(format, 0, 2);
        for element in [2, -1] {
            let probe = Probe { view, load_at: [element; 4], ..Probe::new(format) };
            let found = probe.read(gpu, shader!("probe_element"), &buffer)?;
            assert_eq!(found.loaded, [0.0, 0.0, 0.0, alpha], "{format}, {element}");
        }
    }
    Ok(())
}

/// 22.4.19: what lies beyond a shadow map's far plane is lit, unless the map is of floats.
fn a_comparison_with_fixed_point_clamps_its_reference(gpu: &Gpu) -> Result<()> {
    use Format::*;
    let depth_24 = gpu.device.capabilities().formats.get(ash::vk::Format::D24_UNORM_S8_UINT);
    require!(gpu.has_gpu_descriptors() || !depth_24.image.is_empty(), "24-bit depth");
    let sampler = SamplerDesc {
        comparison_func: ComparisonFunc::LessEqual,
        ..SamplerDesc::new(Filter::ComparisonMinMagMipPoint, TextureAddressMode::Clamp)
    };
    for (family, written, read, lit) in [
        (R24G8Typeless, D24UnormS8Uint, R24UnormX8Typeless, 1.0),
        (R32G8X24Typeless, D32FloatS8X24Uint, R32FloatX8X24Typeless, 0.0),
    ] {
        let desc =
            ResourceDesc::texture_2d(family, 1, 1).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
        let map = gpu.committed(&desc, ResourceStates::DEPTH_WRITE)?;
        let target = DepthStencilViewDesc::texture_2d(written, 0);
        let target = gpu.device.depth_stencil_view(&map, Some(&target))?;
        gpu.run(|list| {
            list.clear_depth_stencil_view(&target, ClearFlags::DEPTH, 1.0, 0, &[]);
            list.transition(&map, ResourceStates::DEPTH_WRITE, ResourceStates::ALL_SHADER_RESOURCE);
        })?;
        let view = ShaderResourceViewDesc::texture_2d(read);
        let probe = Probe { view, sampler, sample_at: [0.5, 0.5, 1.5, 0.0], load_at: [0; 4] };
        assert_eq!(probe.read(gpu, shader!("probe_compare"), &map)?.sampled[0], lit, "{read}");
    }
    Ok(())
}

/// 22.4.14
fn a_mip_out_of_range_has_no_size(gpu: &Gpu) -> Result<()> {
    let none = [0.0, 0.0, 0.0, 3.0];
    for (mip, size) in [(1, [2.0, 2.0, 3.0, 3.0]), (3, none), (-1, none)] {
        assert_eq!(Probe { load_at: [0, 0, 0, mip], ..Probe::new(RED) }.run(gpu)?.size, size);
    }
    Ok(())
}

/// 22.4.15
fn a_slice_is_rounded_to_even_and_clamped(gpu: &Gpu) -> Result<()> {
    for (slice, value) in [(-3.0, 1.0), (0.5, 1.0), (0.6, 11.0), (1.5, 21.0), (9.0, 21.0)] {
        let found = Probe { sample_at: [0.5, 0.5, slice, 0.0], ..Probe::new(RED) }.run(gpu)?;
        assert_eq!(found.sampled[0], value, "{slice}");
    }
    Ok(())
}

/// 7.18.11: where the bounds cross, the least level wins.
fn the_samplers_bias_and_bounds_apply_to_a_given_level(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::SAMPLER_LOD_BIAS), "samplerMipLodBias");
    let probe = Probe { sample_at: [0.5, 0.5, 0.0, 1.0], ..Probe::new(RED) };
    for ([mip_lod_bias, min_lod, max_lod], value) in [
        ([1.0, 0.0, f32::MAX], 3.0),
        ([-16.0, -f32::MAX, 9.0], 1.0),
        ([0.0, 0.0, 0.0], 1.0),
        ([0.0, 2.0, 0.0], 3.0),
    ] {
        let sampler = SamplerDesc { mip_lod_bias, min_lod, max_lod, ..probe.sampler };
        assert_eq!(Probe { sampler, ..probe }.run(gpu)?.sampled[0], value, "{sampler:?}");
    }
    Ok(())
}

/// 7.18.9.1
fn a_border_is_clamped_to_the_format_and_keeps_its_channels(gpu: &Gpu) -> Result<()> {
    require!(has(gpu, Features::BORDER_SWIZZLE), "VK_EXT_border_color_swizzle");
    let sampler = SamplerDesc {
        border_color: BorderColor::Float([2.0, -3.0, 0.0, 0.0]),
        ..SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Border)
    };
    let outside = |format| Probe { sampler, sample_at: [5.0, 0.5, 0.0, 0.0], ..Probe::new(format) };
    assert_eq!(outside(RED).run(gpu)?.sampled, [2.0, 0.0, 0.0, 1.0]);
    assert_eq!(outside(Format::R16G16Snorm).run(gpu)?.sampled, [1.0, -1.0, 0.0, 1.0]);
    assert_eq!(outside(Format::B8G8R8X8Unorm).run(gpu)?.sampled, [1.0, 0.0, 0.0, 1.0]);
    let mut swapped = outside(Format::R8G8B8A8Unorm);
    let sources = ComponentMapping::DEFAULT.sources();
    swapped.view.component_mapping =
        ComponentMapping::new([1, 2, 0, 3].map(|index| sources[index]));
    assert_eq!(swapped.run(gpu)?.sampled, [0.0, 0.0, 1.0, 0.0]);
    Ok(())
}
