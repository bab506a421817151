//! Feedback that shaders write, through the public include and with DXIL's own operations.

use douze::FeedbackKind::{MinMip, MipRegionUsed};
use douze::TextureAddressMode::{Clamp, Wrap};
use douze::ash::vk;
use douze::*;
use douze_tests::feedback::{Used, expected_bytes, places};
use douze_tests::{
    Gpu, Result, Target, assert_error, require, scenarios, set_graphics, shader, trusted_shader,
};

scenarios![
    both_kinds_match_a_model_at_every_mip_edge_and_seam,
    dxil_writes_the_same_maps_without_the_include,
    trilinear_feedback_covers_all_that_the_sampler_reads,
    anisotropic_feedback_covers_all_that_the_sampler_reads,
    wild_coordinates_stay_inside_the_map,
    a_map_with_no_texture_records_nothing,
    a_map_pairs_only_with_a_texture_of_its_size,
];

const COMMON: ResourceStates = ResourceStates::COMMON;
const UAV: ResourceStates = ResourceStates::UNORDERED_ACCESS;
const RGBA: Format = Format::R8G8B8A8Unorm;

/// As `feedback.hlsl` numbers them.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Operation {
    Plain,
    Bias,
    Level,
    Grad,
}

const OPERATIONS: [Operation; 4] =
    [Operation::Plain, Operation::Bias, Operation::Level, Operation::Grad];

/// One draw, in which each pixel samples once.
#[derive(Debug, Clone, Copy)]
struct Request {
    operation: Operation,
    uv: [f32; 2],
    slice: u32,
    gradients: [[f32; 2]; 2],
    lod_or_bias: f32,
}

/// A texture with a map of each kind, and a pipeline that samples it.
struct Rig<'a> {
    gpu: &'a Gpu,
    sampler: SamplerDesc,
    texture: Resource,
    maps: [Resource; 2],
    /// The texture's view, and then each map's.
    views: DescriptorHeap,
    pipeline: PipelineState,
    target: Target,
}

impl<'a> Rig<'a> {
    fn new(
        gpu: &'a Gpu,
        desc: ResourceDesc,
        region: [u32; 2],
        sampler: SamplerDesc,
        pixels: u32,
    ) -> Result<Self> {
        let pixel =
            if desc.array_size() > 1 { shader!("feedback_array") } else { shader!("feedback_2d") };
        Self::with_shader(gpu, desc, region, sampler, pixels, pixel)
    }

    fn with_shader(
        gpu: &'a Gpu,
        desc: ResourceDesc,
        region: [u32; 2],
        sampler: SamplerDesc,
        pixels: u32,
        pixel: &Shader,
    ) -> Result<Self> {
        let (device, texture, views) = (&gpu.device, gpu.committed(&desc, COMMON)?, gpu.views(4)?);
        let map = |kind| gpu.committed(&desc.feedback_map(kind, region[0], region[1]), UAV);
        let maps = [map(MinMip)?, map(MipRegionUsed)?];
        device.create_shader_resource_view(&texture, None, views.cpu(0))?;
        for (slot, map) in (1..).zip(&maps) {
            device.create_sampler_feedback_unordered_access_view(&texture, map, views.cpu(slot))?;
        }

        let tables = [DescriptorRange::srv(1, 0), DescriptorRange::uav(2, 0)]
            .map(|range| RootParameter::table([range]));
        let root =
            RootSignatureDesc::new([RootParameter::constants(13, 0)].into_iter().chain(tables))
                .with_static_sampler(StaticSamplerDesc::new(0, sampler));
        let root = device.create_root_signature(&root)?;
        let (vertex, state) = (shader!("feedback_vertex"), GraphicsState::new(&[RGBA]));
        let pipeline = device.create_graphics_pipeline_state(&GraphicsPipelineDesc::new(
            &root, vertex, pixel, state,
        ))?;
        let target = gpu.target(ResourceDesc::texture_2d(RGBA, pixels, pixels))?;
        Ok(Self { gpu, sampler, texture, maps, views, pipeline, target })
    }

    /// Clears each map, and draws the requests into it.
    fn draw(&self, requests: &[Request]) -> Result<()> {
        let SamplerDesc { filter, address: [u, v, _], max_anisotropy, .. } = self.sampler;
        let anisotropy = if filter.is_anisotropic() { max_anisotropy } else { 1 };
        for (slot, map) in (1..).zip(&self.maps) {
            let view = self.gpu.device.unordered_access_view(map, None)?;
            self.gpu.submit(|list| {
                list.clear_unordered_access_view_uint(&view, [0; 4], &[]);
                set_graphics(list, &self.pipeline);
                self.target.set(list, None);
                list.set_descriptor_heaps(&[&self.views]);
                list.set_graphics_root_descriptor_table(1, self.views.gpu(0));
                list.set_graphics_root_descriptor_table(2, self.views.gpu(slot));
                for &Request { operation, uv, slice, gradients, lod_or_bias } in requests {
                    let constants = [
                        &[uv[0], uv[1], slice as f32].map(f32::to_bits)[..],
                        &[operation as u32],
                        &gradients.map(|gradient| gradient.map(f32::to_bits)).concat(),
                        &[u as u32, v as u32, filter.min_is_linear().into(), anisotropy],
                        &[lod_or_bias.to_bits()],
                    ];
                    list.resource_barrier(&[ResourceBarrier::Uav(Some(map))]);
                    list.set_graphics_root_32bit_constants(0, &constants.concat(), 0);
                    list.draw_instanced(3, 1, 0, 0);
                }
            })?;
        }
        Ok(())
    }

    /// The regions that the MIP_REGION_USED map holds.
    fn used(&self) -> Result<Used> {
        let decoded = self.maps[1].desc().decoded_feedback_desc()?;
        let bytes = self.gpu.decode(&self.maps[1], &decoded)?;
        let places = places(&decoded.check(self.gpu.device.profile())?).into_iter().zip(bytes);
        Ok(places.filter(|&(_, byte)| byte != 0).map(|(place, _)| place).collect())
    }

    fn assert_holds(&self, used: &Used, story: &dyn std::fmt::Debug) -> Result<()> {
        for map in &self.maps {
            let roomy = map.desc().decoded_feedback_desc()?;
            let least = ResourceDesc { height: map.desc().feedback_regions(0).height, ..roomy };
            for decoded in [roomy, least].map(|desc| desc.check(self.gpu.device.profile())) {
                let Ok(decoded) = decoded else { continue };
                let expected = expected_bytes(map.desc(), &decoded, used);
                assert_eq!(self.gpu.decode(map, &decoded)?, expected, "{map:?} after {story:?}");
            }
        }
        Ok(())
    }

    /// The regions that one sample reads, unless it is so near a texel's edge that rounding decides.
    fn model(&self, uv: [f32; 2], slice: u32, lod: f32) -> Option<Used> {
        let (desc, is_linear) = (self.maps[0].desc(), self.sampler.filter.min_is_linear());
        let region = desc.sampler_feedback_mip_region;
        let regions = |axis: usize, size: u32, region: u32| {
            let centre = f64::from(uv[axis]) * f64::from(size);
            let taps = if is_linear { [centre - 0.5, centre + 0.5] } else { [centre; 2] };
            let texel = |tap: f64| match self.sampler.address[axis] {
                Wrap => tap.floor().rem_euclid(size.into()),
                _ => tap.floor().clamp(0.0, (size - 1).into()),
            };
            ((taps[0] - taps[0].round()).abs() > 0.01)
                .then(|| taps.map(|tap| texel(tap) as u32 / region))
        };
        let lod = lod.clamp(0.0, (desc.mip_count() - 1) as f32);
        let mut used = Used::new();
        for mip in if is_linear { [lod.floor(), lod.ceil()] } else { [lod.round(); 2] } {
            let (mip, size) = (mip as u32, desc.mip_extent(mip as u32));
            let (xs, ys) =
                (regions(0, size.width, region.width)?, regions(1, size.height, region.height)?);
            used.extend(ys.into_iter().flat_map(|y| xs.map(|x| [slice, mip, y, x])));
        }
        Some(used)
    }

    /// A sample near a corner of a region of `mip`, which may be on the seam or a texture away.
    fn request(
        &self,
        random: &mut fastrand::Rng,
        mip: u32,
        operation: Operation,
    ) -> (Request, f32) {
        let desc = self.maps[0].desc();
        let (size, top, region) =
            (desc.mip_extent(mip), desc.mip_extent(0), desc.sampler_feedback_mip_region);
        let uv =
            [(size.width, region.width), (size.height, region.height)].map(|(size, region)| {
                let edge = (random.u32(..=size.div_ceil(region)) * region).min(size) as f32;
                let repeat = [0.0, 0.0, 0.0, -1.0, 2.0][random.usize(..5)];
                (edge + 2.0 * random.f32() - 1.0) / size as f32 + repeat
            });
        // Only an explicit level is exact enough to land on a mip.
        let fractions: &[_] =
            if operation == Operation::Level { &[0.0, 0.3] } else { &[-0.3, 0.3] };
        let lod = mip as f32 + fractions[random.usize(..2)];
        let (lod_or_bias, step) = match operation {
            Operation::Bias => (1.5, (lod - 1.5).exp2()),
            Operation::Level => (lod, 1.0),
            _ => (0.0, lod.exp2()),
        };
        let gradients = [[step / top.width as f32, 0.0], [0.0, step / top.height as f32]];
        (
            Request {
                operation,
                uv,
                slice: random.u32(..desc.array_size()),
                gradients,
                lod_or_bias,
            },
            lod,
        )
    }
}

fn texture(width: u32, height: u32) -> ResourceDesc {
    ResourceDesc::texture_2d(RGBA, width, height).with_mips(0)
}

fn trilinear(address: TextureAddressMode) -> SamplerDesc {
    SamplerDesc::new(Filter::MinMagMipLinear, address)
}

fn both_kinds_match_a_model_at_every_mip_edge_and_seam(gpu: &Gpu) -> Result<()> {
    let mut random = fastrand::Rng::with_seed(6);
    let mixed = SamplerDesc { address: [Clamp, Wrap, Wrap], ..trilinear(Wrap) };
    for (desc, region, sampler) in [
        (texture(128, 128), [8, 8], trilinear(Wrap)),
        (texture(256, 64).with_mips(4), [4, 16], trilinear(Clamp)),
        (texture(100, 70).with_array_size(3), [8, 4], mixed),
        (texture(131, 33), [4, 8], SamplerDesc::new(Filter::MinMagMipPoint, Wrap)),
    ] {
        let rig = Rig::new(gpu, desc, region, sampler, 1)?;
        for mip in 0..rig.texture.desc().mip_count() {
            let mut used = Used::new();
            let requests = OPERATIONS.map(|operation| {
                loop {
                    let (request, lod) = rig.request(&mut random, mip, operation);
                    if let Some(regions) = rig.model(request.uv, request.slice, lod) {
                        used.extend(regions);
                        break request;
                    }
                }
            });
            rig.draw(&requests)?;
            rig.assert_holds(&used, &requests)?;
        }
    }
    Ok(())
}

/// The translator's footprint is that of a trilinear filter, and does not cross a texture's edges.
fn dxil_writes_the_same_maps_without_the_include(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.profile().shader_model >= ShaderModel::Model6_5, "shader model 6.5");
    let mut random = fastrand::Rng::with_seed(8);
    let shaders: [&[u8]; 2] = [
        include_bytes!("../../bytecode/feedback_2d.dxil"),
        include_bytes!("../../bytecode/feedback_array.dxil"),
    ];
    let textures = [(texture(1024, 512), [16, 8]), (texture(100, 70).with_array_size(3), [8, 4])];
    for (code, (desc, region)) in shaders.into_iter().zip(textures) {
        let rig = Rig::with_shader(gpu, desc, region, trilinear(Clamp), 1, &trusted_shader(code))?;
        for mip in 0..rig.texture.desc().mip_count() - 1 {
            let mut used = Used::new();
            // Under an implicit level, the footprint allows for anisotropy, and may reach further.
            let requests = [Operation::Level, Operation::Grad].map(|operation| {
                loop {
                    let (request, lod) = rig.request(&mut random, mip, operation);
                    let is_inside = request.uv.iter().all(|at| (0.0..0.7).contains(at));
                    if let Some(regions) =
                        rig.model(request.uv, request.slice, lod).filter(|_| is_inside)
                    {
                        used.extend(regions);
                        break request;
                    }
                }
            });
            rig.draw(&requests)?;
            rig.assert_holds(&used, &requests)?;
            for operation in [Operation::Plain, Operation::Bias] {
                let (request, lod) = rig.request(&mut random, mip, operation);
                let request = Request { uv: [0.371, 0.533], ..request };
                rig.draw(&[request])?;
                let (needed, used) =
                    (rig.model(request.uv, request.slice, lod).unwrap(), rig.used()?);
                assert!(needed.is_subset(&used) && used.len() <= 8, "{request:?}: {used:?}");
            }
        }
    }
    Ok(())
}

/// Draws a patch, whitens every region that feedback left out, and draws it again.
fn check_nothing_is_missed(gpu: &Gpu, sampler: SamplerDesc, stretches: [f32; 3]) -> Result<()> {
    // Large enough that the longest footprint leaves most regions to whiten.
    let (size, region) = (if stretches[2] > 10.0 { 256 } else { 128 }, 4);
    let rig = Rig::new(gpu, texture(size, size), [region; 2], sampler, 4)?;
    let (texels, mut random) = (places(rig.texture.desc()), fastrand::Rng::with_seed(7));
    for (operation, stretch) in OPERATIONS.into_iter().flat_map(|op| stretches.map(|by| (op, by))) {
        let (sin, cos) = (random.f32() * std::f32::consts::TAU).sin_cos();
        let skew = random.f32();
        let short = (0.5 + 2.0 * random.f32()) / size as f32;
        let gradients = [
            [cos, sin].map(|x| x * short * stretch),
            [skew * cos - sin, skew * sin + cos].map(|x| x * short),
        ];
        // An explicit level has no footprint, yet lavapipe 22.3 filters it along one that it takes
        // from neighbouring pixels. So all pixels sample the same place.
        let is_still = operation == Operation::Level && sampler.filter.is_anisotropic();
        let gradients = if is_still { [[0.0; 2]; 2] } else { gradients };
        let uv = [random.f32(), 0.0];
        let request = [Request { operation, uv, slice: 0, gradients, lod_or_bias: 0.7 }];
        rig.draw(&request)?;
        let used = rig.used()?;
        assert!(
            (1..texels.len() / 32).contains(&used.len()),
            "{} regions for {request:?}",
            used.len()
        );

        let is_used = |&[_, mip, y, x]: &[u32; 4]| used.contains(&[0, mip, y / region, x / region]);
        let colours = texels.iter().map(|texel| [if is_used(texel) { 0 } else { 255 }; 4]);
        gpu.queue.upload_texture(&rig.texture, COMMON, Vec::from_iter(colours).as_flattened())?;
        rig.draw(&request)?;
        assert_eq!(rig.target.texels(gpu)?, [0; 16], "{request:?}");
    }
    Ok(())
}

fn trilinear_feedback_covers_all_that_the_sampler_reads(gpu: &Gpu) -> Result<()> {
    check_nothing_is_missed(gpu, trilinear(Wrap), [1.0, 2.3, 7.0])
}

fn anisotropic_feedback_covers_all_that_the_sampler_reads(gpu: &Gpu) -> Result<()> {
    require!(
        gpu.device.capabilities().core.sampler_anisotropy == vk::TRUE,
        "anisotropic filtering"
    );
    check_nothing_is_missed(gpu, SamplerDesc::new(Filter::Anisotropic, Wrap), [1.2, 5.0, 20.0])
}

const CORNER: Request = Request {
    operation: Operation::Level,
    uv: [0.1, 0.1],
    slice: 0,
    gradients: [[0.0; 2]; 2],
    lod_or_bias: 0.0,
};

fn wild_coordinates_stay_inside_the_map(gpu: &Gpu) -> Result<()> {
    let rig = Rig::new(gpu, texture(32, 32).with_array_size(2), [8, 8], trilinear(Clamp), 1)?;
    rig.draw(&[
        Request { uv: [1e30, -1e30], slice: 9, ..CORNER },
        Request { lod_or_bias: 1e9, ..CORNER },
        Request { operation: Operation::Grad, ..CORNER },
    ])?;
    rig.assert_holds(&[[1, 0, 0, 3], [0, 5, 0, 0], [0, 0, 0, 0]].into(), &"far-off samples")?;

    // Which regions these mark is undefined, but each sample marks few and the draw ends.
    rig.draw(&[Request { uv: [f32::NAN, f32::INFINITY], lod_or_bias: f32::NAN, ..CORNER }])?;
    assert!(rig.used()?.iter().all(|&[slice, ..]| slice == 0));
    Ok(())
}

fn a_map_with_no_texture_records_nothing(gpu: &Gpu) -> Result<()> {
    let rig = Rig::new(gpu, texture(32, 32), [8, 8], trilinear(Wrap), 1)?;
    gpu.device.create_sampler_feedback_unordered_access_view(
        None,
        &rig.maps[0],
        rig.views.cpu(1),
    )?;
    gpu.device.create_sampler_feedback_unordered_access_view(
        &rig.texture,
        None,
        rig.views.cpu(2),
    )?;
    rig.draw(&[CORNER])?;
    rig.assert_holds(&Used::new(), &CORNER)
}

fn a_map_pairs_only_with_a_texture_of_its_size(gpu: &Gpu) -> Result<()> {
    let rig = Rig::new(gpu, texture(32, 32), [8, 8], trilinear(Wrap), 1)?;
    let pair = |texture: &Resource, map| {
        gpu.device.create_sampler_feedback_unordered_access_view(texture, map, rig.views.cpu(1))
    };
    for desc in [texture(33, 32), texture(32, 32).with_mips(1), texture(32, 32).with_array_size(2)]
    {
        let paired = pair(&gpu.committed(&desc, COMMON)?, &rig.maps[0]);
        assert_error!(paired, Error::Feedback(FeedbackError::PairMismatch { .. }));
    }
    assert_error!(pair(&rig.maps[0], &rig.texture), Error::Feedback(FeedbackError::NotAMap { .. }));
    let foreign = gpu.another(|_| ())?.committed(&texture(32, 32), COMMON)?;
    assert_error!(pair(&foreign, &rig.maps[0]), Error::Usage(UsageError::OtherDevice { .. }));

    // The descriptor is null until it is written again.
    assert_eq!(rig.views.cpu(1).unordered_access_view()?, None);
    pair(&rig.texture, &rig.maps[0])?;
    rig.draw(&[CORNER])?;
    rig.assert_holds(&[[0; 4]].into(), &CORNER)
}
