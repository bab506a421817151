//! Samplers: how many a device can have, and those that a shader cannot find.

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};
use douze_tests::probe::{Kind, Subject};
use douze_tests::{Gpu, Result, assert_error, require, scenarios, set_compute, shader};

use super::descriptors::start_loading;

scenarios![
    samplers_past_the_devices_limit_are_an_error_that_passes,
    a_table_past_the_sampler_heap_gives_a_blank_sampler,
    an_index_past_the_sampler_heap_gives_a_blank_sampler,
];

/// Samples far outside a texture of one texel, whose red is 7.
pub struct Sampling<'a> {
    gpu: &'a Gpu,
    pipeline: PipelineState,
    views: DescriptorHeap,
    picture: Resource,
}

impl<'a> Sampling<'a> {
    /// What the default border colour gives.
    pub const BORDER: u32 = 255;

    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        let tables =
            [Range::srv(1, 0).with_space(1), Range::sampler(1, 0)].map(|it| Parameter::table([it]));
        let parameters = [Parameter::constants(2, 0), Parameter::uav(0)].into_iter().chain(tables);
        let (pipeline, views) = (gpu.compute(shader!("sample_red"), parameters)?, gpu.views(3)?);
        let picture = gpu.texture_of(Format::R8G8B8A8Unorm, 1, &[7])?;
        gpu.device.create_shader_resource_view(&picture, None, views.cpu(0))?;
        Ok(Self { gpu, pipeline, views, picture })
    }

    /// The red that each of these descriptors gives.
    pub fn run(&self, samplers: &DescriptorHeap, tables: &[u32]) -> douze::Result<Vec<u32>> {
        let results = self.gpu.results(tables.len() as u64)?;
        self.gpu.run(|list| {
            list.set_descriptor_heaps(&[&self.views, samplers]);
            set_compute(list, &self.pipeline);
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.set_compute_root_descriptor_table(2, self.views.gpu(0));
            for (slot, &table) in (0..).zip(tables) {
                list.set_compute_root_32bit_constants(0, &[slot, 3_f32.to_bits()], 0);
                list.set_compute_root_descriptor_table(3, samplers.gpu(table));
                list.dispatch(1, 1, 1);
                list.resource_barrier(&[ResourceBarrier::Uav(None)]);
            }
        })?;
        self.gpu.read_words(&results)
    }
}

/// A heap of `count` different samplers that all read the border, and then one blank descriptor.
fn borders(gpu: &Gpu, count: u32) -> douze::Result<DescriptorHeap> {
    let samplers = gpu.descriptors(DescriptorHeapType::Sampler, count + 1)?;
    for slot in 0..count {
        let border = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Border);
        let desc = SamplerDesc { max_lod: 20.0 + slot as f32, ..border };
        gpu.device.create_sampler(&desc, samplers.cpu(slot))?;
    }
    Ok(samplers)
}

fn samplers_past_the_devices_limit_are_an_error_that_passes(gpu: &Gpu) -> Result<()> {
    let gpu = &match gpu.has_gpu_descriptors() {
        true => gpu.narrowed(|it| it.limits.max_sampler_allocation_count = 32)?,
        false => gpu.narrowed(|it| {
            douze_tests::force_fallback(it);
            it.limits.max_sampler_allocation_count = 32;
        })?,
    };
    let sampling = Sampling::new(gpu)?;
    // One path makes a sampler when its descriptor is written, and the other when it is bound.
    let sample_with = |count| sampling.run(&borders(gpu, count)?, &Vec::from_iter(0..count));
    assert_error!(sample_with(33), Error::Binding(BindingError::TooManySamplers { .. }));
    assert_eq!(sample_with(8)?, [Sampling::BORDER; 8]);
    Ok(())
}

fn a_table_past_the_sampler_heap_gives_a_blank_sampler(gpu: &Gpu) -> Result<()> {
    let found = Sampling::new(gpu)?.run(&borders(gpu, 1)?, &[0, 1, 2, 1 << 28, u32::MAX])?;
    assert!(found[0] == Sampling::BORDER && found[1] != Sampling::BORDER, "{found:?}");
    assert_eq!(found[2..], [found[1]; 3]);
    Ok(())
}

fn an_index_past_the_sampler_heap_gives_a_blank_sampler(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    let flags = RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED
        | RootSignatureFlags::SAMPLER_HEAP_DIRECTLY_INDEXED;
    let root = RootSignatureDesc::new([Parameter::constants(2, 0), Parameter::uav(0)]);
    let (root, shader) =
        (gpu.device.create_root_signature(&root.with_flags(flags))?, shader!("index_heaps"));
    let pipeline =
        gpu.device.create_compute_pipeline_state(&ComputePipelineDesc::new(&root, shader))?;
    let (Sampling { views, picture: _picture, .. }, samplers) =
        (Sampling::new(gpu)?, borders(gpu, 1)?);
    let _base = Subject::at(gpu, Kind::Structured, 1000, views.cpu(1))?;
    let results = Subject::at(gpu, Kind::RwStructured, 0, views.cpu(2))?;
    let unused = gpu.results(1)?;
    gpu.submit(|list| {
        start_loading(list, &pipeline, &views, &unused);
        list.set_descriptor_heaps(&[&views, &samplers]);
        for (slot, index) in (0..).zip([0, 1, 2, 1 << 28, u32::MAX]) {
            list.set_compute_root_32bit_constants(0, &[slot, index], 0);
            list.dispatch(1, 1, 1);
        }
    })?;
    let found = results.words(gpu)?;
    assert_eq!(found[0], 1000 + Sampling::BORDER);
    assert!((1000..=1007).contains(&found[1]), "{found:?}");
    assert_eq!(found[2..5], [found[1]; 3]);
    Ok(())
}
