//! Root arguments, heaps and descriptors that are missing, misplaced or set out of order.

use douze::*;
use douze_tests::{Gpu, Result, set_compute, shader, word_bytes};

use super::run;
use crate::binding::descriptors::{load, load_parameters, number, start_loading};
use crate::drawing::draws::RGBA;

cases! {
    an_argument_that_is_not_set_is_null: "BIND-11",
    a_table_works_whenever_its_heap_is_set: "BIND-7" "BIND-11",
    heaps_that_cannot_be_set_are_passed_over: "BIND-6",
    another_root_signature_works_if_its_arguments_lie_alike: "BIND-8",
    constants_are_cut_to_their_parameter: "BIND-9",
    a_bad_root_descriptor_is_null: "BIND-10" "USE-4",
    a_copy_of_descriptors_stops_at_the_shorter_side: "BIND-4",
    constants_past_the_end_of_their_buffer_are_zeros: "VIEW-7",
    a_view_of_a_texture_is_cut_to_what_exists: "VIEW-4",
    a_view_of_a_buffer_is_cut_to_what_exists: "VIEW-5" "VIEW-6",
    a_sampler_is_clamped: "SAMP-1" "SAMP-2" "SAMP-3" "SAMP-4",
}

const UNTOUCHED: u32 = 99;

/// The `load` shader, with the numbers 7 and 8 in its heap.
struct Loader<'a> {
    gpu: &'a Gpu,
    pipeline: PipelineState,
    views: DescriptorHeap,
    _numbers: [Resource; 2],
    results: Resource,
}

impl<'a> Loader<'a> {
    fn new(gpu: &'a Gpu) -> Result<Self> {
        let (pipeline, views) =
            (gpu.compute(shader!("load"), load_parameters(false))?, gpu.views(4)?);
        let _numbers = [number(gpu, 7, views.cpu(0))?, number(gpu, 8, views.cpu(1))?];
        Ok(Self { gpu, pipeline, views, _numbers, results: gpu.results(2)? })
    }

    /// The results of `commands`, which find the heap, the pipeline and the results set.
    fn results(&self, commands: impl FnOnce(&mut CommandList)) -> Result<Vec<u32>> {
        self.gpu.queue.upload_buffer(&self.results, 0, &word_bytes(&[UNTOUCHED; 2]))?;
        run(self.gpu, |list| {
            start_loading(list, &self.pipeline, &self.views, &self.results);
            commands(list);
        })?;
        Ok(self.gpu.read_words(&self.results)?)
    }
}

fn an_argument_that_is_not_set_is_null(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu)?;
    assert_eq!(loader.results(|list| list.dispatch(1, 1, 1))?, [0, UNTOUCHED]);
    let without_a_heap = loader.results(|list| {
        list.set_descriptor_heaps(&[]);
        list.dispatch(1, 1, 1);
    });
    assert_eq!(without_a_heap?, [0, UNTOUCHED]);
    Ok(())
}

fn a_table_works_whenever_its_heap_is_set(gpu: &Gpu) -> Result<()> {
    let (loader, other) = (Loader::new(gpu)?, gpu.views(2)?);
    let _nine = number(gpu, 9, other.cpu(1))?;
    let before_its_heap = loader.results(|list| {
        load(list, 0, other.gpu(1));
        list.set_descriptor_heaps(&[&other]);
        list.set_compute_root_32bit_constant(0, 1, 0);
        list.dispatch(1, 1, 1);
    });
    assert_eq!(before_its_heap?, [0, 9]);
    let after_another = loader.results(|list| {
        list.set_compute_root_descriptor_table(2, loader.views.gpu(1));
        for (slot, heap) in [(0, &other), (1, &loader.views)] {
            list.set_descriptor_heaps(&[heap]);
            list.set_compute_root_32bit_constant(0, slot, 0);
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        }
    });
    assert_eq!(after_another?, [0, 8]);
    Ok(())
}

fn heaps_that_cannot_be_set_are_passed_over(gpu: &Gpu) -> Result<()> {
    let (loader, other) = (Loader::new(gpu)?, gpu.views(1)?);
    let desc = DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, 1);
    let hidden = gpu.device.create_descriptor_heap(&desc)?;
    let results = loader.results(|list| {
        list.set_descriptor_heaps(&[&other, &loader.views, &hidden]);
        load(list, 0, loader.views.gpu(0));
    });
    assert_eq!(results?, [7, UNTOUCHED]);
    Ok(())
}

fn another_root_signature_works_if_its_arguments_lie_alike(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu)?;
    let alike = gpu.device.create_root_signature(&RootSignatureDesc::new(load_parameters(true)))?;
    let unlike = gpu.paint_signature()?;
    let results = loader.results(|list| {
        list.set_compute_root_signature(&unlike);
        list.dispatch(1, 1, 1);
        list.set_compute_root_signature(&alike);
        list.set_compute_root_unordered_access_view(1, &loader.results, 0);
        load(list, 1, loader.views.gpu(1));
    });
    assert_eq!(results?, [UNTOUCHED, 8]);
    Ok(())
}

fn constants_are_cut_to_their_parameter(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu)?;
    let results = loader.results(|list| {
        list.set_compute_root_descriptor_table(2, loader.views.gpu(0));
        list.set_compute_root_32bit_constants(0, &[1, 0, 5, 5, 5], 0);
        list.set_compute_root_32bit_constant(1, 0, 0);
        list.set_compute_root_32bit_constant(64, 0, 0);
        list.dispatch(1, 1, 1);
    });
    assert_eq!(results?, [UNTOUCHED, 7]);
    Ok(())
}

fn a_bad_root_descriptor_is_null(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu)?;
    for offset in [2, 8] {
        let results = loader.results(|list| {
            list.set_compute_root_unordered_access_view(1, &loader.results, offset);
            load(list, 0, loader.views.gpu(0));
        });
        assert_eq!(results?, [UNTOUCHED; 2]);
    }
    Ok(())
}

fn a_copy_of_descriptors_stops_at_the_shorter_side(gpu: &Gpu) -> Result<()> {
    let loader = Loader::new(gpu)?;
    let views = &loader.views;
    for (written, read, expected) in [(1, 2, [7, 0]), (2, 1, [7, 0]), (2, 3, [7, 8])] {
        gpu.device.copy_descriptors(&[(views.cpu(2), written)], &[(views.cpu(0), read)])?;
        let results = loader.results(|list| (0..2).for_each(|i| load(list, i, views.gpu(2 + i))));
        assert_eq!(results?, expected);
    }
    Ok(())
}

fn constants_past_the_end_of_their_buffer_are_zeros(gpu: &Gpu) -> Result<()> {
    // The shader reads word 23 of the first view and words 35 to 37 of the second.
    let table = RootParameter::table([DescriptorRange::cbv(2, 3)]);
    let pipeline = gpu.compute(shader!("many_constants"), [table, RootParameter::uav(0)])?;
    let (views, results) = (gpu.views(2)?, gpu.results(3)?);
    let buffer = gpu.upload(&word_bytes(&Vec::from_iter(100..136)))?;
    let _neighbour = gpu.upload(&[0xff; 4096])?;
    for (index, size) in [(0, 144), (1, 1 << 20)] {
        let desc = ConstantBufferViewDesc::new(0, size);
        gpu.device.create_constant_buffer_view(&buffer, &desc, views.cpu(index))?;
    }
    run(gpu, |list| {
        list.set_descriptor_heaps(&[&views]);
        set_compute(list, &pipeline);
        list.set_compute_root_descriptor_table(0, views.gpu(0));
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.dispatch(1, 1, 1);
    })?;
    assert_eq!(gpu.read_words(&results)?, [123, 135, 0]);
    Ok(())
}

fn a_view_of_a_texture_is_cut_to_what_exists(gpu: &Gpu) -> Result<()> {
    let (loader, texture) = (Loader::new(gpu)?, gpu.texture_of(Format::R32Uint, 1, &[5])?);
    let too_many = Span::new(0, 9);
    let dimension = SrvDimension::Texture2dArray { mips: too_many, slices: too_many, plane: 1 };
    let desc = ShaderResourceViewDesc::new(Format::R32Uint, dimension).with_min_lod_clamp(-1.0);
    gpu.device.create_shader_resource_view(&texture, Some(&desc), loader.views.cpu(0))?;
    assert_eq!(loader.results(|list| load(list, 0, loader.views.gpu(0)))?, [5, UNTOUCHED]);

    let depth = gpu.target(ResourceDesc::texture_2d(Format::D32Float, 1, 1))?;
    let desc = DepthStencilViewDesc::texture_2d(Format::D32Float, 0).with_flags(DsvFlags::all());
    gpu.device.create_depth_stencil_view(&depth.texture, Some(&desc), depth.heap.cpu(0))?;
    let view = depth.heap.cpu(0).depth_stencil_view()?;
    assert_eq!(view.map(|view| view.checked().read_only), Some(DsvFlags::READ_ONLY_DEPTH));
    Ok(())
}

fn a_view_of_a_buffer_is_cut_to_what_exists(gpu: &Gpu) -> Result<()> {
    let (buffer, views) = (gpu.results(3)?, gpu.views(1)?);
    let desc = UnorderedAccessViewDesc::structured_buffer(1, u32::MAX, 4).with_counter_offset(4);
    let desc = UnorderedAccessViewDesc { format: Format::R32Uint, ..desc };
    gpu.device.create_unordered_access_view(&buffer, None, Some(&desc), views.cpu(0))?;
    let view = views.cpu(0).unordered_access_view()?.expect("the descriptor is not null");
    gpu.run(|list| list.clear_unordered_access_view_uint(&view, [7; 4], &[]))?;
    assert_eq!(gpu.read_words(&buffer)?, [0, 7, 7]);
    Ok(())
}

fn a_sampler_is_clamped(gpu: &Gpu) -> Result<()> {
    let tables = [DescriptorRange::srv(1, 0).with_space(1), DescriptorRange::sampler(1, 0)];
    let [picture, sampler] = tables.map(|range| RootParameter::table([range]));
    let parameters = [RootParameter::constants(2, 0), RootParameter::uav(0), picture, sampler];
    let pipeline = gpu.compute(shader!("sample_red"), parameters)?;
    let (views, samplers) = (gpu.views(1)?, gpu.descriptors(DescriptorHeapType::Sampler, 4)?);
    let (texture, results) = (gpu.texture_of(RGBA, 1, &[200])?, gpu.results(3)?);
    gpu.device.create_shader_resource_view(&texture, None, views.cpu(0))?;
    let [plain, anisotropic, comparing] =
        [Filter::MinMagMipPoint, Filter::Anisotropic, Filter::ComparisonMinMagMipPoint]
            .map(|filter| SamplerDesc::new(filter, TextureAddressMode::Clamp));
    for (index, desc) in (0..).zip([
        SamplerDesc { max_anisotropy: 99, ..anisotropic },
        SamplerDesc { mip_lod_bias: -100.0, ..plain },
        SamplerDesc { max_lod: f32::NAN, ..plain },
        SamplerDesc { comparison_func: ComparisonFunc::None, ..comparing },
    ]) {
        gpu.device.create_sampler(&desc, samplers.cpu(index))?;
    }
    gpu.run(|list| {
        list.set_descriptor_heaps(&[&views, &samplers]);
        set_compute(list, &pipeline);
        list.set_compute_root_unordered_access_view(1, &results, 0);
        list.set_compute_root_descriptor_table(2, views.gpu(0));
        for index in 0..3 {
            list.set_compute_root_32bit_constants(0, &[index, 0], 0);
            list.set_compute_root_descriptor_table(3, samplers.gpu(index));
            list.dispatch(1, 1, 1);
            list.resource_barrier(&[ResourceBarrier::Uav(None)]);
        }
    })?;
    assert_eq!(gpu.read_words(&results)?, [200; 3]);
    Ok(())
}
