//! Draws, and the conventions in which D3D12 differs from Vulkan.

use douze::*;
use douze_tests::{
    Gpu, Result, Target, paint, require, scenarios, set_graphics, set_viewport, shader, word_bytes,
};

scenarios![
    a_textured_triangle_is_upright,
    clip_space_y_points_up_and_clockwise_is_the_front,
    vertex_and_instance_ids_leave_out_their_bases,
    the_strip_cut_index_starts_a_new_strip,
    a_null_vertex_buffer_reads_zeros,
    the_scissor_is_cut_to_the_target_and_may_be_empty,
    a_draw_with_no_targets_shades_its_viewport,
    depth_is_clipped_or_else_clamped,
    a_geometry_shader_chooses_the_slice,
    tessellated_patches_keep_their_winding,
    state_survives_barriers_clears_and_dispatches,
    strides_and_topologies_work_without_dynamic_state,
];

pub const RGBA: Format = Format::R8G8B8A8Unorm;
pub const RED: u32 = 0xff00_00ff;
pub const GREEN: u32 = 0xff00_ff00;
pub const PAINT_RED: [f32; 4] = [1.0, 0.0, 0.0, 1.0];
pub const PAINT_GREEN: [f32; 4] = [0.0, 1.0, 0.0, 1.0];

pub fn canvas(gpu: &Gpu, width: u32, height: u32) -> douze::Result<Target> {
    gpu.target(ResourceDesc::texture_2d(RGBA, width, height))
}

pub fn colored_state() -> GraphicsState {
    GraphicsState::new(&[RGBA]).with_input_layout([
        InputElementDesc::at_location(0, Format::R32G32Float),
        InputElementDesc::at_location(1, RGBA),
    ])
}

/// Red vertices of 12 bytes each.
fn red_vertices(gpu: &Gpu, positions: &[[f32; 2]]) -> douze::Result<Resource> {
    let words: Vec<_> =
        positions.iter().flat_map(|[x, y]| [x.to_bits(), y.to_bits(), RED]).collect();
    gpu.upload(&word_bytes(&words))
}

/// Covers the top left pixel of four, running clockwise on the screen.
const TOP_LEFT: [[f32; 2]; 3] = [[-1.0, 1.0], [0.4, 1.0], [-1.0, -0.4]];

fn a_textured_triangle_is_upright(gpu: &Gpu) -> Result<()> {
    let texels = [RED, GREEN, 0xffff_0000, 0x8040_2010];
    let (picture, target, views) =
        (gpu.texture_of(RGBA, 2, &texels)?, canvas(gpu, 2, 2)?, gpu.views(1)?);
    gpu.device.create_shader_resource_view(&picture, None, views.cpu(0))?;
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("textured"), GraphicsState::new(&[RGBA]))?;
    gpu.run(|list| {
        list.set_descriptor_heaps(&[&views]);
        set_graphics(list, &pipeline);
        list.set_graphics_root_descriptor_table(1, views.gpu(0));
        target.set(list, None);
        paint(list, [0.0; 4], 0.0);
    })?;
    assert_eq!(target.texels(gpu)?, texels);
    Ok(())
}

fn clip_space_y_points_up_and_clockwise_is_the_front(gpu: &Gpu) -> Result<()> {
    let vertices = red_vertices(gpu, &TOP_LEFT)?;
    for (cull_mode, front_counter_clockwise, top_left) in
        [(CullMode::Back, false, RED), (CullMode::Front, false, 0), (CullMode::Back, true, 0)]
    {
        let rasterizer =
            RasterizerDesc { cull_mode, front_counter_clockwise, ..Default::default() };
        let state = GraphicsState { rasterizer, ..colored_state() };
        let (pipeline, target) =
            (gpu.graphics(shader!("colored"), shader!("varying"), state)?, canvas(gpu, 2, 2)?);
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            target.set(list, None);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 12)]);
            list.draw_instanced(3, 1, 0, 0);
        })?;
        assert_eq!(target.texels(gpu)?, [top_left, 0, 0, 0], "{cull_mode}");
    }
    Ok(())
}

/// Slang subtracts the bases itself. The second shader does not, as DXC's do not by default.
fn vertex_and_instance_ids_leave_out_their_bases(gpu: &Gpu) -> Result<()> {
    let slots = gpu.upload(&word_bytes(&[9, 9, 9, 0, 1, 2, 3]))?;
    let (tags, indices) = (gpu.upload(&word_bytes(&[10, 11, 12, 13]))?, gpu.upload(&[7, 0, 4, 0])?);
    let state = GraphicsState::default()
        .with_topology_type(PrimitiveTopologyType::Point)
        .with_input_layout([
            InputElementDesc::at_location(0, Format::R32Uint),
            InputElementDesc::at_location(1, Format::R32Uint)
                .with_slot(3, InputRate::PerInstance(1)),
        ]);
    for vertex_shader in [shader!("record_ids"), shader!("record_vulkan_ids")] {
        let (pipeline, results) =
            (gpu.graphics(vertex_shader, None, state.clone())?, gpu.results(32)?);
        let prepare = |list: &mut CommandList| {
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.ia_set_primitive_topology(PrimitiveTopology::PointList);
            list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&slots, 4)]);
            list.ia_set_vertex_buffers(3, &[VertexBufferView::new(&tags, 4)]);
            list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R16Uint));
            list.set_graphics_root_unordered_access_view(2, &results, 0);
        };
        gpu.run(|list| {
            prepare(list);
            list.draw_instanced(2, 2, 3, 2);
        })?;
        gpu.run(|list| {
            prepare(list);
            list.draw_indexed_instanced(1, 1, 1, 2, 1);
        })?;
        // Vertex id, instance id, tag, and a mark.
        let first = [[0, 0, 12, 1], [1, 0, 12, 1], [0; 4], [4, 0, 11, 1]];
        let second = [[0, 1, 13, 1], [1, 1, 13, 1], [0; 4], [0; 4]];
        assert_eq!(gpu.read_words(&results)?, [first, second].as_flattened().as_flattened());
    }
    Ok(())
}

/// Quads over the first and last of three pixels. Without the cut, the strip joins them.
fn draw_two_quads(gpu: &Gpu, topology: PrimitiveTopology, indices: &[u32]) -> Result<Vec<u32>> {
    let corners = [-1.0, -0.4, 0.4, 1.0].map(|x| [[x, -1.0], [x, 1.0]]);
    let (vertices, indices) =
        (red_vertices(gpu, corners.as_flattened())?, gpu.upload(&word_bytes(indices))?);
    let state = GraphicsState { strip_cut: StripCutValue::MaxU32, ..colored_state() };
    let (pipeline, target) =
        (gpu.graphics(shader!("colored"), shader!("varying"), state)?, canvas(gpu, 3, 1)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.ia_set_primitive_topology(topology);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 12)]);
        list.ia_set_index_buffer(IndexBufferView::new(&indices, Format::R32Uint));
        list.draw_indexed_instanced(indices.desc().width as u32 / 4, 1, 0, 0, 0);
    })?;
    Ok(target.texels(gpu)?)
}

fn the_strip_cut_index_starts_a_new_strip(gpu: &Gpu) -> Result<()> {
    use PrimitiveTopology::{TriangleList, TriangleStrip};
    assert_eq!(draw_two_quads(gpu, TriangleStrip, &[0, 1, 2, 3, !0, 4, 5, 6, 7])?, [RED, 0, RED]);
    assert_eq!(draw_two_quads(gpu, TriangleStrip, &[0, 1, 2, 3, 4, 5, 6, 7])?, [RED; 3]);
    assert_eq!(draw_two_quads(gpu, TriangleList, &[4, 5, 6, 6, 5, 7])?, [0, 0, RED]);
    Ok(())
}

fn strides_and_topologies_work_without_dynamic_state(gpu: &Gpu) -> Result<()> {
    let gpu = &gpu.narrowed(|it| it.features -= Features::EXTENDED_DYNAMIC_STATE)?;
    the_strip_cut_index_starts_a_new_strip(gpu)?;
    a_null_vertex_buffer_reads_zeros(gpu)
}

fn a_null_vertex_buffer_reads_zeros(gpu: &Gpu) -> Result<()> {
    let mut state = colored_state();
    state.input_layout[1].input_slot = 1;
    let (pipeline, target) =
        (gpu.graphics(shader!("colored"), shader!("varying"), state)?, canvas(gpu, 2, 2)?);
    let (vertices, view) =
        (red_vertices(gpu, &TOP_LEFT)?, gpu.device.render_target_view(&target.texture, None)?);
    gpu.run(|list| {
        list.clear_render_target_view(&view, PAINT_GREEN, &[]);
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.ia_set_vertex_buffers(
            0,
            &[VertexBufferView::new(&vertices, 12), VertexBufferView::NULL],
        );
        list.draw_instanced(3, 1, 0, 0);
    })?;
    assert_eq!(target.texels(gpu)?, [0, GREEN, GREEN, GREEN]);
    Ok(())
}

pub fn flat_pipeline(gpu: &Gpu, state: GraphicsState) -> douze::Result<PipelineState> {
    gpu.graphics(shader!("cover"), shader!("flat"), state)
}

fn the_scissor_is_cut_to_the_target_and_may_be_empty(gpu: &Gpu) -> Result<()> {
    let (pipeline, target) = (flat_pipeline(gpu, GraphicsState::new(&[RGBA]))?, canvas(gpu, 3, 1)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.rs_set_scissor_rects(&[Rect::new(2, -5, i32::MAX, i32::MAX)]);
        paint(list, PAINT_RED, 0.0);
        for rects in [&[Rect::new(2, 0, 1, 1)][..], &[]] {
            list.rs_set_scissor_rects(rects);
            paint(list, PAINT_GREEN, 0.0);
        }
        list.rs_set_scissor_rects(&[Rect::new(0, 0, 3, 1)]);
        list.rs_set_viewports(&[Viewport::new(0, 0)]);
        paint(list, PAINT_GREEN, 0.0);
    })?;
    assert_eq!(target.texels(gpu)?, [0, 0, RED]);
    Ok(())
}

fn a_draw_with_no_targets_shades_its_viewport(gpu: &Gpu) -> Result<()> {
    let pipeline =
        gpu.graphics(shader!("cover"), shader!("count_pixels"), GraphicsState::default())?;
    let results = [gpu.results(4)?, gpu.results(4)?];
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        for (results, side) in results.iter().zip([4, 20]) {
            list.set_graphics_root_unordered_access_view(2, results, 0);
            set_viewport(list, side, side);
            paint(list, [0.0; 4], 0.0);
        }
    })?;
    assert_eq!([gpu.read_words(&results[0])?[0], gpu.read_words(&results[1])?[0]], [16, 400]);
    Ok(())
}

fn depth_is_clipped_or_else_clamped(gpu: &Gpu) -> Result<()> {
    for (depth_clip_enable, z, stored) in
        [(true, 0.5, 0.5_f32), (true, 1.5, 0.0), (false, 1.5, 0.75)]
    {
        let tests = DepthStencilDesc::read_write(ComparisonFunc::Always);
        let mut state = GraphicsState::default().with_depth_stencil(Format::D32Float, tests);
        state.rasterizer.depth_clip_enable = depth_clip_enable;
        let pipeline = gpu.graphics(shader!("cover"), None, state)?;
        let depth = gpu.target(ResourceDesc::texture_2d(Format::D32Float, 1, 1))?;
        gpu.run(|list| {
            set_graphics(list, &pipeline);
            list.om_set_render_targets(&[], Some(depth.heap.cpu(0)));
            set_viewport(list, 1, 1);
            list.rs_set_viewports(&[Viewport {
                min_depth: 0.25,
                max_depth: 0.75,
                ..Viewport::new(1, 1)
            }]);
            paint(list, [0.0; 4], z);
        })?;
        assert_eq!(depth.texels(gpu)?, [stored.to_bits()], "z = {z}");
    }
    Ok(())
}

fn a_geometry_shader_chooses_the_slice(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.geometry_shader != 0, "geometry shaders");
    let (root, vertex, pixel) = (gpu.paint_signature()?, shader!("cover"), shader!("flat"));
    let pipeline = gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
        geometry_shader: Some(shader!("to_last_slice")),
        ..GraphicsPipelineDesc::new(&root, vertex, pixel, GraphicsState::new(&[RGBA]))
    })?;
    let target = gpu.target(ResourceDesc::texture_2d(RGBA, 1, 1).with_array_size(2))?;
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        paint(list, PAINT_RED, 0.0);
    })?;
    assert_eq!(
        gpu.queue.read_texture(&target.texture, ResourceStates::RENDER_TARGET)?,
        word_bytes(&[0, RED])
    );
    Ok(())
}

fn tessellated_patches_keep_their_winding(gpu: &Gpu) -> Result<()> {
    require!(gpu.device.capabilities().core.tessellation_shader != 0, "tessellation");
    let (root, vertex, pixel) = (gpu.paint_signature()?, shader!("colored"), shader!("varying"));
    let state = colored_state().with_topology_type(PrimitiveTopologyType::Patch);
    let pipeline = gpu.device.create_graphics_pipeline_state(&GraphicsPipelineDesc {
        hull_shader: Some(shader!("pass_patch")),
        domain_shader: Some(shader!("interpolate")),
        ..GraphicsPipelineDesc::new(&root, vertex, pixel, state)
    })?;
    let (vertices, target) = (red_vertices(gpu, &TOP_LEFT)?, canvas(gpu, 2, 2)?);
    gpu.run(|list| {
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.ia_set_primitive_topology(PrimitiveTopology::PatchList(3));
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&vertices, 12)]);
        list.draw_instanced(3, 1, 0, 0);
    })?;
    assert_eq!(target.texels(gpu)?, [RED, 0, 0, 0]);
    Ok(())
}

fn state_survives_barriers_clears_and_dispatches(gpu: &Gpu) -> Result<()> {
    let adding = flat_pipeline(gpu, GraphicsState::new(&[RGBA]).with_blend(BlendMode::ADDITIVE))?;
    let appending =
        gpu.compute(shader!("load"), crate::binding::descriptors::load_parameters(false))?;
    let (target, other, views, results) =
        (canvas(gpu, 1, 1)?, canvas(gpu, 4, 4)?, gpu.views(1)?, gpu.results(1)?);
    let other_view = gpu.device.render_target_view(&other.texture, None)?;
    // Its first use comes after an aliasing barrier, which splits the Vulkan command buffer.
    let heap = gpu.heap(1 << 20, HeapCategory::OtherTextures)?;
    let placed = ResourceDesc::texture_2d(RGBA, 4, 4);
    let placed = gpu.device.create_placed_resource(&heap, 0, &placed, ResourceStates::COPY_DEST)?;
    // Colour reaches depth through a pipeline of the library's own.
    let depth = gpu.target(ResourceDesc::texture_2d(Format::D32Float, 1, 1).with_samples(4))?;
    let color = gpu.target(ResourceDesc::texture_2d(Format::R32Float, 1, 1).with_samples(4))?;
    let interruptions: [&dyn Fn(&mut CommandList); 5] = [
        &|list| list.resource_barrier(&[ResourceBarrier::Uav(None)]),
        &|list| list.clear_render_target_view(&other_view, PAINT_RED, &[]),
        &|list| {
            crate::binding::descriptors::start_loading(list, &appending, &views, &results);
            crate::binding::descriptors::load(list, 0, views.gpu(0));
            list.set_pipeline_state(&adding);
        },
        &|list| {
            list.resource_barrier(&[ResourceBarrier::Aliasing {
                before: None,
                after: Some(&placed),
            }]);
            list.transition(
                &other.texture,
                ResourceStates::RENDER_TARGET,
                ResourceStates::COPY_SOURCE,
            );
            list.copy_resource(&placed, &other.texture);
        },
        &|list| {
            list.transition(
                &color.texture,
                ResourceStates::RENDER_TARGET,
                ResourceStates::COPY_SOURCE,
            );
            list.transition(&depth.texture, ResourceStates::DEPTH_WRITE, ResourceStates::COPY_DEST);
            list.copy_resource(&depth.texture, &color.texture);
        },
    ];
    gpu.run(|list| {
        set_graphics(list, &adding);
        target.set(list, None);
        paint(list, [2.0 / 255.0, 0.0, 0.0, 0.0], 0.0);
        for interrupt in interruptions {
            interrupt(list);
            list.draw_instanced(3, 1, 0, 0);
        }
    })?;
    assert_eq!(target.texels(gpu)?, [12]);
    Ok(())
}
