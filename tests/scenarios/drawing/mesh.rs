//! Mesh and amplification shaders. Each picture is compared with that of the same triangles drawn
//! from a vertex buffer. The shaders are in `mesh.hlsl`.

use douze::{IndirectArgumentType::DispatchMesh, ResourceStates as States, *};
use douze_tests::{Gpu, Result, require, scenarios, set_viewport, shader, word_bytes, words_of};

use super::draws::{RGBA, canvas};

scenarios![
    meshlets_match_the_same_triangles_from_a_vertex_buffer,
    a_pixel_shader_may_list_its_inputs_in_another_order,
    culled_primitives_are_not_drawn,
    an_amplification_shader_chooses_meshlets_through_its_payload,
    mesh_and_vertex_draws_take_turns_in_one_pass,
    a_bundle_dispatches_meshes_with_no_topology,
    indirect_dispatches_stop_at_their_count,
    indirect_dispatches_set_root_constants,
    a_mesh_shader_reads_what_a_copy_has_just_written,
    a_primitive_chooses_its_slice,
    queries_stay_open_across_mesh_dispatches,
];

/// The meshlets lie in a grid of this many cells each way, and do not overlap.
const GRID: u32 = 4;
const MESHLETS: u32 = GRID * GRID;
const VERTICES: u32 = 8;
const TRIANGLES: u32 = 6;
const SIDE: u32 = 64;
const ALL: u32 = (1 << MESHLETS) - 1;

// The root parameters.
const CONSTANTS: u32 = 0;
const CHOICE: u32 = 1;
const CORNERS: u32 = 2;
const PALETTE: u32 = 3;

pub struct Scene<'a> {
    gpu: &'a Gpu,
    pub root: RootSignature,
    corners: Resource,
    palette: Resource,
    /// Three for each triangle: a corner and a tint.
    vertices: Resource,
    pub from_buffer: PipelineState,
}

/// Each parameter is visible to one stage, as the shaders need it.
pub fn parameters() -> [RootParameter; 4] {
    [
        RootParameter::constants(2, 0).with_visibility(ShaderVisibility::Mesh),
        RootParameter::constants(1, 1).with_visibility(ShaderVisibility::Amplification),
        RootParameter::srv(0).with_visibility(ShaderVisibility::Mesh),
        RootParameter::srv(1).with_visibility(ShaderVisibility::Pixel),
    ]
}

/// A fan that turns clockwise about the middle of its cell, with corners at seeded distances.
fn corner(meshlet: u32, index: u32) -> [u32; 4] {
    let mut random = fastrand::Rng::with_seed((meshlet * VERTICES + index).into());
    let reach = if index == 0 { 0.0 } else { 0.15 + 0.09 * random.f32() };
    let (sin, cos) = (index as f32 * 0.8).sin_cos();
    let [x, y] =
        [meshlet % GRID, meshlet / GRID].map(|cell| (2 * cell + 1) as f32 / GRID as f32 - 1.0);
    // On the rasteriser's grid, so that rounding cannot move an edge.
    let snap = |value: f32| (value * 512.0).round() / 512.0;
    [snap(x + reach * sin), snap(y + reach * cos), random.f32(), random.f32()].map(f32::to_bits)
}

impl<'a> Scene<'a> {
    pub fn new(gpu: &'a Gpu) -> Result<Self> {
        require!(gpu.device.profile().mesh_shader_tier >= MeshShaderTier::Tier1, "mesh shaders");
        let root = RootSignatureDesc::new(parameters())
            .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
        let root = gpu.device.create_root_signature(&root)?;
        let corners: Vec<_> =
            (0..MESHLETS * VERTICES).flat_map(|at| corner(at / VERTICES, at % VERTICES)).collect();
        let mut vertices = Vec::new();
        for tint in 0..MESHLETS * TRIANGLES {
            for index in [0, tint % TRIANGLES + 1, tint % TRIANGLES + 2] {
                vertices.extend(corner(tint / TRIANGLES, index).into_iter().chain([tint]));
            }
        }
        let palette: Vec<_> =
            (0..MESHLETS * TRIANGLES).map(|tint| (tint as f32 / 100.0).to_bits()).collect();
        let state = GraphicsState::new(&[RGBA]).with_input_layout([
            InputElementDesc::at_location(0, Format::R32G32B32A32Float),
            InputElementDesc::at_location(1, Format::R32Uint),
        ]);
        let (vertex, pixel) = (shader!("mesh_reference"), shader!("mesh_tinted"));
        let desc = GraphicsPipelineDesc::new(&root, vertex, pixel, state);
        let from_buffer = gpu.device.create_graphics_pipeline_state(&desc)?;
        let [corners, palette, vertices] =
            [corners, palette, vertices].map(|it| gpu.upload(&word_bytes(&it)));
        Ok(Self {
            gpu,
            root,
            corners: corners?,
            palette: palette?,
            vertices: vertices?,
            from_buffer,
        })
    }

    pub fn pipeline(
        &self,
        amplification: Option<&Shader>,
        mesh: &Shader,
        pixel: &Shader,
    ) -> douze::Result<PipelineState> {
        let desc = MeshPipelineDesc::new(&self.root, mesh, pixel, GraphicsState::new(&[RGBA]));
        self.gpu.device.create_mesh_pipeline_state(&desc.with_amplification(amplification))
    }

    /// Each group draws one meshlet: x counts ones, y fours and z eights.
    pub fn by_group(&self) -> Result<PipelineState> {
        Ok(self.pipeline(None, shader!("mesh_by_group"), shader!("mesh_tinted"))?)
    }

    pub fn set(&self, list: &mut CommandList, pipeline: &PipelineState) {
        list.set_graphics_root_signature(&self.root);
        list.set_pipeline_state(pipeline);
        list.set_graphics_root_32bit_constants(CONSTANTS, &[0; 2], 0);
        list.set_graphics_root_shader_resource_view(CORNERS, &self.corners, 0);
        list.set_graphics_root_shader_resource_view(PALETTE, &self.palette, 0);
    }

    fn picture(
        &self,
        pipeline: &PipelineState,
        draw: impl FnOnce(&mut CommandList),
    ) -> Result<Vec<u32>> {
        let target = canvas(self.gpu, SIDE, SIDE)?;
        self.gpu.run(|list| {
            self.set(list, pipeline);
            target.set(list, None);
            draw(list);
        })?;
        Ok(target.texels(self.gpu)?)
    }

    fn set_vertices(&self, list: &mut CommandList) {
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
        list.ia_set_vertex_buffers(0, &[VertexBufferView::new(&self.vertices, 20)]);
    }

    /// Asserts that `picture` shows the `chosen` meshlets, without the `culled` triangles of each.
    #[track_caller]
    fn assert_shows(&self, picture: &[u32], chosen: u32, culled: u32) -> Result<()> {
        let is_drawn =
            |&at: &u32| chosen >> (at / TRIANGLES) & !(culled >> (at % TRIANGLES)) & 1 != 0;
        let triangles: Vec<_> = (0..MESHLETS * TRIANGLES).filter(is_drawn).collect();
        let expected = self.picture(&self.from_buffer, |list| {
            self.set_vertices(list);
            triangles.iter().for_each(|triangle| list.draw_instanced(3, 1, 3 * triangle, 0));
        })?;
        assert!(expected.iter().filter(|&&pixel| pixel != 0).count() > 5 * triangles.len());
        for (index, (found, expected)) in picture.iter().zip(expected).enumerate() {
            // The two routes may round an interpolated colour differently.
            let is_near = found
                .to_le_bytes()
                .iter()
                .zip(expected.to_le_bytes())
                .all(|(a, b)| a.abs_diff(b) <= 1);
            assert!(is_near, "pixel {index} is {found:#x}, not {expected:#x}");
        }
        Ok(())
    }
}

fn meshlets_match_the_same_triangles_from_a_vertex_buffer(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let picture = scene.picture(&scene.by_group()?, |list| {
        list.dispatch_mesh(0, 1, 1);
        list.dispatch_mesh(4, 2, 2);
    })?;
    scene.assert_shows(&picture, ALL, 0)
}

fn a_pixel_shader_may_list_its_inputs_in_another_order(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let pipeline = scene.pipeline(None, shader!("mesh_by_group"), shader!("mesh_reordered"))?;
    scene.assert_shows(
        &scene.picture(&pipeline, |list| list.dispatch_mesh(MESHLETS, 1, 1))?,
        ALL,
        0,
    )
}

fn culled_primitives_are_not_drawn(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let picture = scene.picture(&scene.by_group()?, |list| {
        list.set_graphics_root_32bit_constant(CONSTANTS, 0b10_0110, 1);
        list.dispatch_mesh(MESHLETS, 1, 1);
    })?;
    scene.assert_shows(&picture, ALL, 0b10_0110)
}

fn an_amplification_shader_chooses_meshlets_through_its_payload(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let pipeline = scene.pipeline(
        Some(shader!("mesh_choose")),
        shader!("mesh_by_payload"),
        shader!("mesh_tinted"),
    )?;
    let picture = scene.picture(&pipeline, |list| {
        for chosen in [0x0a31, 0, 0xc000] {
            list.set_graphics_root_32bit_constant(CHOICE, chosen, 0);
            list.dispatch_mesh(1, 1, 1);
        }
    })?;
    scene.assert_shows(&picture, 0xca31, 0)
}

/// The topology and the vertex buffer are set once, and outlast each mesh pipeline.
fn mesh_and_vertex_draws_take_turns_in_one_pass(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let mesh = scene.by_group()?;
    let picture = scene.picture(&mesh, |list| {
        scene.set_vertices(list);
        for meshlet in (0..MESHLETS).step_by(2) {
            list.set_pipeline_state(&mesh);
            list.set_graphics_root_32bit_constant(CONSTANTS, meshlet, 0);
            list.dispatch_mesh(1, 1, 1);
            list.set_pipeline_state(&scene.from_buffer);
            list.draw_instanced(3 * TRIANGLES, 1, 3 * TRIANGLES * (meshlet + 1), 0);
        }
    })?;
    scene.assert_shows(&picture, ALL, 0)
}

fn a_bundle_dispatches_meshes_with_no_topology(gpu: &Gpu) -> Result<()> {
    let (scene, mut bundle) = (Scene::new(gpu)?, Bundle::new());
    bundle.set_pipeline_state(&scene.by_group()?);
    bundle.dispatch_mesh(2, 1, 1);
    let picture = scene.picture(&scene.from_buffer, |list| {
        for first in [1, 9] {
            list.set_graphics_root_32bit_constant(CONSTANTS, first, 0);
            list.execute_bundle(&bundle);
        }
    })?;
    scene.assert_shows(&picture, 0x0606, 0)
}

/// Runs `story` on the device, and again on one that `narrow` has reduced.
fn with_and_without(
    gpu: &Gpu,
    narrow: fn(&mut Capabilities),
    story: fn(&Gpu) -> Result<()>,
) -> Result<()> {
    story(gpu)?;
    story(&gpu.narrowed(narrow)?)
}

fn indirect_dispatches_stop_at_their_count(gpu: &Gpu) -> Result<()> {
    with_and_without(
        gpu,
        |it| it.features -= Features::DRAW_INDIRECT_COUNT,
        |gpu| {
            let scene = Scene::new(gpu)?;
            let desc = CommandSignatureDesc::new(DispatchMesh).with_stride(16);
            let (signature, pipeline) =
                (gpu.device.create_command_signature(&desc)?, scene.by_group()?);
            let commands = gpu.upload(&word_bytes(&[2, 3, 1, 1, 99, 1, 2, 1, 99, 4, 2, 2]))?;
            for (max_count, count, chosen) in
                [(1, None, 0x7), (3, None, ALL), (3, Some((&commands, 0)), 0x17)]
            {
                // SAFETY: each command has at most 16 groups.
                let picture = scene.picture(&pipeline, |list| unsafe {
                    list.execute_indirect(&signature, max_count, &commands, 4, count)
                })?;
                scene.assert_shows(&picture, chosen, 0)?;
            }
            Ok(())
        },
    )
}

fn indirect_dispatches_set_root_constants(gpu: &Gpu) -> Result<()> {
    require!(gpu.has_gpu_descriptors(), "descriptors on the GPU");
    with_and_without(
        gpu,
        |it| it.later_limits.mesh.has_generated_commands = false,
        |gpu| {
            let scene = Scene::new(gpu)?;
            let amplified = scene.pipeline(
                Some(shader!("mesh_choose")),
                shader!("mesh_by_payload"),
                shader!("mesh_tinted"),
            )?;
            for (pipeline, parameter, [a, b, c], groups, chosen) in [
                (scene.by_group()?, CONSTANTS, [2, 12, 7], 2, 0x300c),
                (amplified, CHOICE, [0x11, 0x8100, 0x2], 1, 0x8111),
            ] {
                let constant = IndirectArgumentDesc::constants(parameter, 0, 1);
                let signature = gpu.device.create_command_signature(
                    &CommandSignatureDesc::with_bindings([constant], DispatchMesh),
                )?;
                let commands = gpu
                    .upload(&word_bytes(&[a, groups, 1, 1, b, groups, 1, 1, c, groups, 1, 1, 2]))?;
                // SAFETY: each command has at most two groups, and sets no address.
                let picture = scene.picture(&pipeline, |list| unsafe {
                    list.execute_indirect(&signature, 3, &commands, 0, Some((&commands, 48)))
                })?;
                scene.assert_shows(&picture, chosen, 0)?;
            }
            Ok(())
        },
    )
}

/// On the fallback, synchronisation validation sees the read, and so checks the barrier's stages.
fn a_mesh_shader_reads_what_a_copy_has_just_written(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let copy = gpu.buffer(scene.corners.desc().width)?;
    let picture = scene.picture(&scene.by_group()?, |list| {
        list.copy_resource(&copy, &scene.corners);
        list.transition(&copy, States::COPY_DEST, States::NON_PIXEL_SHADER_RESOURCE);
        list.set_graphics_root_shader_resource_view(CORNERS, &copy, 0);
        list.dispatch_mesh(MESHLETS, 1, 1);
    })?;
    scene.assert_shows(&picture, ALL, 0)
}

/// As in D3D12, a slice that the target lacks means the first.
fn a_primitive_chooses_its_slice(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    let pipeline = scene.pipeline(None, shader!("mesh_to_slices"), shader!("mesh_white"))?;
    let beyond = gpu.has_gpu_descriptors().then_some((7, 0));
    for (asked, drawn) in [(2, 2), (1, 1)].into_iter().chain(beyond) {
        let target = gpu.target(ResourceDesc::texture_2d(RGBA, 2, 2).with_array_size(3))?;
        gpu.run(|list| {
            scene.set(list, &pipeline);
            list.om_set_render_targets(&[target.heap.cpu(0)], None);
            set_viewport(list, 2, 2);
            list.set_graphics_root_32bit_constant(CONSTANTS, asked, 0);
            list.dispatch_mesh(1, 1, 1);
        })?;
        for slice in 0..3 {
            let texels = words_of(&gpu.queue.read_subresource(
                &target.texture,
                slice,
                States::RENDER_TARGET,
            )?);
            assert_eq!(
                texels,
                [if slice == drawn { u32::MAX } else { 0 }; 4],
                "slice {slice} of {asked}"
            );
        }
    }
    Ok(())
}

/// Occlusion counts every draw. The statistics count those with a vertex shader.
fn queries_stay_open_across_mesh_dispatches(gpu: &Gpu) -> Result<()> {
    let scene = Scene::new(gpu)?;
    require!(gpu.device.has_queries(QueryHeapType::PipelineStatistics), "pipeline statistics");
    let (mesh, types) = (scene.by_group()?, [QueryType::Occlusion, QueryType::PipelineStatistics]);
    let [samples, statistics] =
        types.map(|it| gpu.device.create_query_heap(&QueryHeapDesc::new(it.heap_type(), 1)));
    let queries = [(samples?, types[0], 0), (statistics?, types[1], 8)];
    let results = gpu.readback(8 + types[1].result_size(1))?;
    let picture = scene.picture(&scene.from_buffer, |list| {
        scene.set_vertices(list);
        queries.iter().for_each(|(heap, query, _)| list.begin_query(heap, *query, 0));
        list.draw_instanced(3 * TRIANGLES, 1, 3 * TRIANGLES * 14, 0);
        list.set_pipeline_state(&mesh);
        list.dispatch_mesh(5, 1, 1);
        list.set_pipeline_state(&scene.from_buffer);
        list.draw_instanced(3 * TRIANGLES, 1, 3 * TRIANGLES * 15, 0);
        for (heap, query, offset) in &queries {
            list.end_query(heap, *query, 0);
            list.resolve_query_data(heap, *query, 0, 1, &results, *offset);
        }
    })?;
    let covered = picture.iter().filter(|&&pixel| pixel != 0).count() as u64;
    assert_eq!(
        gpu.read_u64s(&results)?[..3],
        [covered, 6 * TRIANGLES as u64, 2 * TRIANGLES as u64]
    );
    scene.assert_shows(&picture, 0xc01f, 0)
}
