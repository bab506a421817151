//! Copies of multisampled textures, in which every sample has a value of its own.

use douze::Format::*;
use douze::{
    CommandList, CommandListType, DescriptorRange, Format, GraphicsState, LayoutPolicy, Position,
    Rect, ResolveMode, ResolveRegion, Resource, ResourceDesc, ResourceFlags,
    ResourceStates as States, RootParameter, TexelBox,
};
use douze_tests::{Gpu, Result, scenarios, set_compute, set_graphics, shader};

use super::textures::{at, on_copy_queue};

scenarios![
    every_sample_survives_a_copy_between_colour_targets,
    every_sample_survives_a_journey_through_depth_and_stencil,
    a_box_of_samples_moves_to_an_offset,
    drawn_copies_change_layouts_where_each_state_has_its_own,
];

/// The width and the samples are those of `samples.hlsl`.
const SIZE: [u32; 3] = [5, 3, 4];

/// An integer format, and the values that its samples get: some bits of a hash, plus a bias.
#[derive(Clone, Copy)]
struct Numbering(Format, u32, u32);

const STENCIL: Numbering = Numbering(R8Uint, 0xff, 0);
const DEPTH_16: Numbering = Numbering(R16Uint, 0xffff, 0);
const DEPTH_24: Numbering = Numbering(R32Uint, 0xff_ffff, 0);
/// Normal floats below 1.
const DEPTH_32: Numbering = Numbering(R32Uint, 0x1fff_ffff, 0x1f00_0000);

impl Numbering {
    fn expected(self) -> Vec<u32> {
        let value = |index: u32| (index.wrapping_mul(0x9e37_79b1) & self.1) + self.2;
        (0..SIZE.iter().product()).map(value).collect()
    }

    /// A target in COMMON that holds the values.
    fn draw(self, gpu: &Gpu) -> Result<Resource> {
        let target = gpu.target(multisampled(self.0))?;
        let state = GraphicsState::new(&[self.0]).with_samples(SIZE[2]);
        let pipeline = gpu.graphics(shader!("cover"), shader!("number_sample"), state)?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            for sample in 0..SIZE[2] {
                list.set_graphics_root_32bit_constants(0, &[sample, self.1, self.2, 0, 0], 0);
                list.draw_instanced(3, 1, 0, 0);
            }
            list.transition(&target.texture, States::RENDER_TARGET, States::COMMON);
        })?;
        Ok(target.texture)
    }

    /// The samples of a subresource in COMMON, copied to a target of this format on a COPY queue.
    fn read(self, gpu: &Gpu, source: &Resource, subresource: u32) -> Result<Vec<u32>> {
        let desc = multisampled(self.0).with_flags(ResourceFlags::ALLOW_RENDER_TARGET);
        let (texture, views) = (gpu.committed(&desc, States::COMMON)?, gpu.views(1)?);
        copy_region(gpu, (&texture, 0), (source, subresource))?;

        let parameters =
            [RootParameter::table([DescriptorRange::srv(1, 0)]), RootParameter::uav(0)];
        let pipeline = gpu.compute(shader!("list_samples"), parameters)?;
        let results = gpu.results(SIZE.iter().product::<u32>().into())?;
        gpu.device.create_shader_resource_view(&texture, None, views.cpu(0))?;
        gpu.run(|list| {
            list.transition(&texture, States::COMMON, States::NON_PIXEL_SHADER_RESOURCE);
            list.set_descriptor_heaps(&[&views]);
            set_compute(list, &pipeline);
            list.set_compute_root_descriptor_table(0, views.gpu(0));
            list.set_compute_root_unordered_access_view(1, &results, 0);
            list.dispatch(SIZE[0], SIZE[1], SIZE[2]);
        })?;
        Ok(gpu.read_words(&results)?)
    }
}

fn multisampled(format: Format) -> ResourceDesc {
    ResourceDesc::texture_2d(format, SIZE[0], SIZE[1]).with_samples(SIZE[2])
}

/// Runs `copy` on a COPY queue, between explicit transitions from and to COMMON.
fn run_copy(
    gpu: &Gpu,
    to: &Resource,
    from: &Resource,
    copy: impl FnOnce(&mut CommandList),
) -> Result<()> {
    let ends = [(to, States::COPY_DEST), (from, States::COPY_SOURCE)];
    on_copy_queue(gpu, |list| {
        ends.iter().for_each(|&(end, state)| list.transition(end, States::COMMON, state));
        copy(list);
        ends.iter().for_each(|&(end, state)| list.transition(end, state, States::COMMON));
    })
}

fn copy_region(gpu: &Gpu, to: (&Resource, u32), from: (&Resource, u32)) -> Result<()> {
    run_copy(gpu, to.0, from.0, |list| {
        list.copy_texture_region(at(to.0, to.1), Position::ORIGIN, at(from.0, from.1), None);
    })
}

fn every_sample_survives_a_copy_between_colour_targets(gpu: &Gpu) -> Result<()> {
    let all_bits = Numbering(R32Uint, u32::MAX, 0);
    assert_eq!(all_bits.read(gpu, &all_bits.draw(gpu)?, 0)?, all_bits.expected());
    Ok(())
}

fn every_sample_survives_a_journey_through_depth_and_stencil(gpu: &Gpu) -> Result<()> {
    journey(gpu, D16Unorm, &[DEPTH_16])?;
    journey(gpu, D32Float, &[DEPTH_32])?;
    journey(gpu, D24UnormS8Uint, &[DEPTH_24, STENCIL])?;
    journey(gpu, D32FloatS8X24Uint, &[DEPTH_32, STENCIL])
}

fn drawn_copies_change_layouts_where_each_state_has_its_own(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.another(|options| options.layout_policy = Some(LayoutPolicy::PerState))?;
    journey(gpu, D24UnormS8Uint, &[DEPTH_24, STENCIL])
}

/// Colour to each plane of the second slice of an array, all of that to another array, that slice
/// to the first array's first, and back to colour.
fn journey(gpu: &Gpu, format: Format, planes: &[Numbering]) -> Result<()> {
    let desc =
        multisampled(format).with_array_size(2).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    let (first, second) =
        (gpu.committed(&desc, States::COMMON)?, gpu.committed(&desc, States::COMMON)?);
    let planes = || planes.iter().zip([1, 3]);
    for (numbering, subresource) in planes() {
        copy_region(gpu, (&first, subresource), (&numbering.draw(gpu)?, 0))?;
    }
    run_copy(gpu, &second, &first, |list| list.copy_resource(&second, &first))?;
    for (_, subresource) in planes() {
        copy_region(gpu, (&first, subresource - 1), (&second, subresource))?;
    }
    for (numbering, subresource) in planes() {
        assert_eq!(numbering.read(gpu, &first, subresource - 1)?, numbering.expected(), "{format}");
        assert!(numbering.read(gpu, &second, subresource - 1)?.iter().all(|&sample| sample == 0));
    }
    Ok(())
}

fn a_box_of_samples_moves_to_an_offset(gpu: &Gpu) -> Result<()> {
    let (source, values) = (DEPTH_32.draw(gpu)?, DEPTH_32.expected());
    // The second and third pixels of the first row go to the end of the last.
    let (area, position) = (TexelBox::new(1..3, 0..1, 0..1), Position::new(3, 2, 0));
    let moved = |index: usize| {
        let (pixel, sample) = (index / SIZE[2] as usize, index % SIZE[2] as usize);
        if pixel < 13 { 0 } else { values[(pixel - 12) * SIZE[2] as usize + sample] }
    };
    let expected: Vec<_> = (0..values.len()).map(moved).collect();
    let depth = multisampled(D32Float).with_flags(ResourceFlags::ALLOW_DEPTH_STENCIL);
    for &list_type in CommandListType::ALL {
        for desc in [source.get_desc(), depth] {
            let copy = gpu.committed(&desc, States::COMMON)?;
            let queue = gpu.device.create_command_queue(list_type);
            gpu.submit_on(&queue, |list| {
                list.copy_texture_region(at(&copy, 0), position, at(&source, 0), Some(area));
                list.transition(&copy, States::COPY_DEST, States::COMMON);
            })?;
            queue.wait_idle()?;
            assert_eq!(DEPTH_32.read(gpu, &copy, 0)?, expected, "{} on {list_type}", desc.format);
        }
    }

    let copy = gpu.committed(&source.get_desc(), States::RESOLVE_DEST)?;
    let region = ResolveRegion::new(R32Uint, ResolveMode::Decompress);
    gpu.run(|list| {
        list.transition(&source, States::COMMON, States::RESOLVE_SOURCE);
        let region = region.with_rect([3, 2], Rect::new(1, 0, 3, 1));
        list.resolve_subresource_region(&copy, &source, &region);
        list.transition(&copy, States::RESOLVE_DEST, States::COMMON);
    })?;
    assert_eq!(DEPTH_32.read(gpu, &copy, 0)?, expected);
    Ok(())
}
