//! State that is set in any order, in part or not at all, with draws and dispatches in between.
//!
//! The other commands each set up one draw and get one thing wrong. Here a list goes on from
//! whatever each tolerated mistake has left behind.

use douze::{ResourceStates as States, *};

use super::calls::{DESCRIPTORS, World};
use super::commands::{allows, is_buffer, using};
use super::input::Input;
use crate::{Target, set_graphics, shader};

/// What the calls choose from.
struct Props {
    pipelines: [PipelineState; 3],
    /// Two render targets and a depth target, of any formats and sample counts.
    targets: [Target; 3],
    table: GpuDescriptorHandle,
    /// Vertices, indices and constants.
    buffer: Resource,
    results: Resource,
    samplers: DescriptorHeap,
    queries: QueryHeap,
}

const COLORS: [Format; 4] =
    [Format::R8G8B8A8Unorm, Format::R8G8B8A8Unorm, Format::R32Float, Format::R32Uint];
const DEPTHS: [Format; 2] = [Format::D32Float, Format::D24UnormS8Uint];
/// Not the minimum and maximum: layer 1.3.239 does not see that their extension enables them.
const FILTERS: [Filter; 4] = [
    Filter::MinMagMipLinear,
    Filter::Anisotropic,
    Filter::ComparisonMinMagMipPoint,
    Filter::ComparisonAnisotropic,
];

fn samples(input: &mut Input<'_>) -> u32 {
    input.pick(&[1, 1, 1, 4])
}

impl World<'_> {
    pub(super) fn disorder(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        if list.list_type() != CommandListType::Direct {
            return None;
        }
        let (table, texture) = self.table(input)?;
        let buffer = self.find(input, is_buffer).filter(is_buffer)?;
        let props = &self.props(input, table, buffer).ok()?;
        let read = States::VERTEX_AND_CONSTANT_BUFFER | States::INDEX_BUFFER;
        let uses = [(&texture, States::ALL_SHADER_RESOURCE), (&props.buffer, read)];
        using(input, list, &uses, |input, list| {
            if !input.one_in(4) {
                list.set_descriptor_heaps(&[&self.views]);
                set_graphics(list, &props.pipelines[0]);
                props.targets[0].set(list, None);
            }
            for _ in 0..input.below(24) {
                match input.below(3) {
                    0 => self.set_argument(input, list, props),
                    1 => set_state(input, list, props),
                    _ => run(input, list, props),
                }
            }
            (0..2).for_each(|index| list.end_query(&props.queries, QueryType::Occlusion, index));
            list.clear_state();
        })
    }

    fn props(
        &self,
        input: &mut Input<'_>,
        table: GpuDescriptorHandle,
        buffer: Resource,
    ) -> Result<Props> {
        let gpu = self.gpu;
        let mut graphics = |pixel: Option<&Shader>| {
            let formats = input.some(2, |input| input.pick(&COLORS));
            let color = InputElementDesc::at_location(1, Format::R8G8B8A8Unorm)
                .with_slot(input.below(2), InputRate::PerVertex);
            let mut state = GraphicsState::new(&formats)
                .with_input_layout([InputElementDesc::at_location(0, Format::R32G32Float), color])
                .with_samples(samples(input));
            state.dsv_format = input.unless(2, Format::Unknown, |input| input.pick(&DEPTHS));
            if input.one_in(4) {
                state.blend.render_targets[0].mode = BlendMode::ALPHA;
            }
            gpu.graphics(shader!("colored"), pixel.filter(|_| !input.one_in(6)), state)
        };
        let loaded = RootParameter::table([DescriptorRange::srv(1, 0)]);
        let pipelines = [
            graphics(Some(shader!("varying")))?,
            graphics(Some(shader!("textured")))?,
            gpu.compute(
                shader!("load"),
                [RootParameter::constants(2, 0), RootParameter::uav(0), loaded],
            )?,
        ];
        let mut target = |formats: &[Format]| {
            let desc = ResourceDesc::texture_2d(input.pick(formats), input.pick(&[2, 5]), 2);
            gpu.target(desc.with_samples(samples(input)))
        };
        let targets = [target(&COLORS)?, target(&COLORS)?, target(&DEPTHS)?];
        let queries = QueryHeapDesc::new(QueryHeapType::Occlusion, 2);
        Ok(Props {
            pipelines,
            targets,
            table,
            buffer,
            results: gpu.results(4)?,
            samplers: gpu.descriptors(DescriptorHeapType::Sampler, 1)?,
            queries: gpu.device.create_query_heap(&queries)?,
        })
    }

    fn set_argument(&self, input: &mut Input<'_>, list: &mut CommandList, props: &Props) {
        let signature = input.among(&props.pipelines).map(PipelineState::root_signature);
        let (signature, parameter) = (signature.filter(|_| !input.one_in(8)), input.word(3));
        let (constants, offset) = (input.some(6, |input| input.word(4)), input.aligned(16, 4));
        let table = input.unless(4, props.table, |it| self.views.gpu(it.word(DESCRIPTORS + 1)));
        let table = input.unless(8, table, |_| props.samplers.gpu(0));
        let other = self.find(input, allows(ResourceFlags::ALLOW_UNORDERED_ACCESS));
        let results = other.filter(|it| is_buffer(it) && input.one_in(8));
        let results = results.as_ref().unwrap_or(&props.results);
        match input.below(11) {
            0 => list.set_graphics_root_signature(signature),
            1 => list.set_compute_root_signature(signature),
            2 => list.set_graphics_root_32bit_constants(parameter, &constants, input.word(2)),
            3 => list.set_compute_root_32bit_constants(parameter, &constants, input.word(2)),
            4 => list.set_graphics_root_descriptor_table(parameter, table),
            5 => list.set_compute_root_descriptor_table(parameter, table),
            6 => list.set_compute_root_unordered_access_view(parameter, results, offset),
            7 => list.set_graphics_root_constant_buffer_view(parameter, &props.buffer, offset),
            8 => {
                let filter = input.pick(&FILTERS);
                let mut desc = SamplerDesc::new(filter, input.pick(TextureAddressMode::ALL));
                [desc.mip_lod_bias, desc.min_lod, desc.max_lod] = [(); 3].map(|()| input.float());
                desc.max_anisotropy = input.word(20);
                desc.comparison_func = input.pick(ComparisonFunc::ALL);
                _ = self.gpu.device.create_sampler(&desc, props.samplers.cpu(0));
            }
            _ => {
                let heaps = [&self.views, &self.views, &props.samplers, &self.targets];
                list.set_descriptor_heaps(&input.some(3, |input| input.pick(&heaps)));
            }
        }
    }
}

fn set_state(input: &mut Input<'_>, list: &mut CommandList, props: &Props) {
    let Props { buffer, targets, .. } = props;
    let (offset, size_in_bytes) = (input.aligned(64, 4), input.word(256));
    match input.below(12) {
        0 | 1 => list.set_pipeline_state(&props.pipelines[input.below(3) as usize]),
        2 => list.ia_set_primitive_topology(
            PrimitiveTopology::from_raw(input.below(14)).unwrap_or(PrimitiveTopology::PatchList(3)),
        ),
        3..6 => {
            let view = VertexBufferView::new(buffer, input.pick(&[12, 12, 0, 4, 13, 4096]));
            let view = VertexBufferView { offset, size_in_bytes, ..view };
            let views = input.some(2, |it| it.unless(6, view, |_| VertexBufferView::NULL));
            list.ia_set_vertex_buffers(input.word(2), &views);
        }
        6 => {
            let format = input.pick(&[Format::R16Uint, Format::R32Uint, Format::R8Uint]);
            let view = IndexBufferView { buffer, offset, size_in_bytes, format };
            list.ia_set_index_buffer(input.unless(6, Some(view), |_| None));
        }
        7 | 8 => {
            let colors = input.some(3, |input| targets[input.below(2) as usize].heap.cpu(0));
            list.om_set_render_targets(&colors, input.maybe(|_| targets[2].heap.cpu(0)));
        }
        9 => list.rs_set_viewports(&input.some(2, |input| {
            let [x, min_depth, max_depth] = [(); 3].map(|()| input.float());
            Viewport { x, min_depth, max_depth, ..Viewport::new(input.word(8), input.word(8)) }
        })),
        10 => list.rs_set_scissor_rects(&input.some(2, Input::rect)),
        _ => match input.below(3) {
            0 => list.om_set_depth_bounds(input.float(), input.float()),
            1 => list.rs_set_depth_bias(input.float(), 0.0, input.float()),
            _ => list.clear_state(),
        },
    }
}

fn run(input: &mut Input<'_>, list: &mut CommandList, props: &Props) {
    let (count, first) = (input.below(7), input.word(8));
    let (query, index) =
        (input.pick(&[QueryType::Occlusion, QueryType::BinaryOcclusion]), count % 2);
    match input.below(12) {
        0..4 => list.draw_instanced(count, 1, first, 0),
        4..7 => list.draw_indexed_instanced(count, 1, first, 0, 0),
        7 | 8 => list.dispatch(input.pick(&[1, 1, u32::MAX]), 1, 1),
        9 => list.begin_query(&props.queries, query, index),
        10 => list.end_query(&props.queries, query, index),
        _ => {
            let mut bundle = Bundle::new();
            for _ in 0..input.below(5) {
                match input.below(4) {
                    0 => bundle.set_pipeline_state(&props.pipelines[input.below(3) as usize]),
                    1 => bundle.ia_set_primitive_topology(PrimitiveTopology::TriangleStrip),
                    2 => bundle.set_descriptor_heaps(&[&props.samplers]),
                    _ => bundle.draw_instanced(count, 1, first, 0),
                }
            }
            list.execute_bundle(&bundle);
        }
    }
}
