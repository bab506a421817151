//! The whole frames.

use anyhow::{Result, ensure};
use douze::{
    Blend, BlendDesc, BlendEquation, BlendMode, ColorWriteMask, CommandList, CommandListType,
    ComputePipelineDesc, ConstantBufferViewDesc, CopyLocation, CopyableFootprint, CullMode,
    DescriptorHeap, DescriptorHeapDesc, DescriptorHeapType, DescriptorRange as Range,
    DescriptorRangeFlags, Filter, Format, GraphicsPipelineDesc, GraphicsState, HeapFlags, HeapType,
    IndexBufferView, InputElementDesc, PipelineState, Position, PrimitiveTopology, Resource,
    ResourceBarrier, ResourceBindingTier, ResourceDesc, ResourceFlags, ResourceStates as States,
    RootParameter, RootSignature, RootSignatureDesc, RootSignatureFlags, SamplerDesc, Shader,
    StaticSamplerDesc, TextureAddressMode, UnorderedAccessViewDesc, VertexBufferView, Viewport,
};

use super::draws::shader;
use super::{Gpu, committed};
use crate::frames::{
    ALLOCATORS, BLOCK_BYTES, Binding, BlendState, Choices, FrameCase, HEAP_SLOTS, LARGEST_STREAMED,
    MESH_BYTES, MESHES, Material, STORAGE_BUFFERS, STORAGE_BYTES, STREAMED_TEXTURES, TARGET_SIDE,
    TARGETS, TEXTURE, TEXTURES, UPLOAD_BYTES, Unsupported, VERTEX_BYTES, VERTEX_STRIDE,
    draw_blend_states, material_textures, new_blend_states,
};
use crate::timing::{FrameTime, Schedule, time_once};
use crate::workload::RENDER_TARGET;

const MESH: &[u8] = include_bytes!("../../shaders/frames/mesh.spv");
const FULL_SCREEN: &[u8] = include_bytes!("../../shaders/frames/full_screen.spv");
const FOUR_MAPS: &[u8] = include_bytes!("../../shaders/frames/four_maps.spv");
const TWO_OF_ALL: &[u8] = include_bytes!("../../shaders/frames/two_of_all.spv");
const FADE: &[u8] = include_bytes!("../../shaders/frames/fade.spv");
const INCREMENT: &[u8] = include_bytes!("../../shaders/frames/increment.spv");

const BLEND_FACTORS: [Blend; 10] = [
    Blend::Zero,
    Blend::One,
    Blend::SrcColor,
    Blend::InvSrcColor,
    Blend::SrcAlpha,
    Blend::InvSrcAlpha,
    Blend::DestAlpha,
    Blend::InvDestAlpha,
    Blend::DestColor,
    Blend::InvDestColor,
];

/// Times one case on a device of its own.
pub fn time_frames(case: FrameCase, schedule: Schedule) -> Result<FrameTime> {
    let scene = Scene::new(schedule)?;
    match case {
        FrameCase::Draws { binding, lists } => scene.draws(binding, lists),
        FrameCase::PostPasses => scene.post_passes(),
        FrameCase::Dispatches => scene.dispatches(),
        FrameCase::BufferUpdates => scene.buffer_updates(),
        FrameCase::TextureStreaming => scene.texture_streaming(),
        FrameCase::PipelineStates => scene.pipeline_states(),
    }
}

/// What pipelines share, apart from their blend state.
struct Program {
    root: RootSignature,
    vertex: Shader,
    pixel: Shader,
    state: GraphicsState,
}

/// What every case draws with.
struct Scene {
    schedule: Schedule,
    /// A view of each texture, to copy from.
    staged: DescriptorHeap,
    heap: DescriptorHeap,
    target_views: DescriptorHeap,
    _textures: Vec<Resource>,
    targets: Vec<Resource>,
    meshes: Vec<Resource>,
    storage: Vec<Resource>,
    upload: Resource,
    gpu: Gpu,
}

impl Scene {
    fn new(schedule: Schedule) -> Result<Self> {
        let gpu = Gpu::new(false)?;
        let device = &gpu.device;
        let views = |count| DescriptorHeapDesc::new(DescriptorHeapType::CbvSrvUav, count);
        let staged = device.create_descriptor_heap(&views(TEXTURES))?;
        let heap = device.create_descriptor_heap(&views(HEAP_SLOTS).shader_visible())?;
        let textures =
            gpu.committed_many(&TEXTURE, States::PIXEL_SHADER_RESOURCE, TEXTURES as usize)?;
        for (slot, texture) in (0..).zip(&textures) {
            device.create_shader_resource_view(texture, None, staged.cpu(slot))?;
        }
        for (slot, texture) in (0..).zip(material_textures()) {
            device.copy_descriptors_simple(1, heap.cpu(slot), staged.cpu(texture))?;
        }
        let targets = gpu.committed_many(&RENDER_TARGET, States::RENDER_TARGET, TARGETS)?;
        let storage =
            ResourceDesc::buffer(STORAGE_BYTES).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        let scene = Self {
            schedule,
            staged,
            heap,
            target_views: gpu.target_views(&targets)?,
            _textures: textures,
            targets,
            meshes: gpu.committed_many(
                &ResourceDesc::buffer(MESH_BYTES),
                States::COMMON,
                MESHES,
            )?,
            storage: gpu.committed_many(&storage, States::COMMON, STORAGE_BUFFERS)?,
            upload: device.create_committed_resource(
                HeapType::Upload,
                HeapFlags::NONE,
                &ResourceDesc::buffer(UPLOAD_BYTES),
                States::GENERIC_READ,
            )?,
            gpu,
        };
        scene.gpu.run(&scene.gpu.idle_list)?;
        Ok(scene)
    }

    /// Times frames of `lists` lists. `record` fills one, and returns its number of operations.
    fn time(
        &self,
        lists: u32,
        mut record: impl FnMut(&mut CommandList, &mut Choices) -> Result<usize>,
    ) -> Result<FrameTime> {
        let (device, direct) = (&self.gpu.device, CommandListType::Direct);
        let allocators = [(); ALLOCATORS].map(|()| device.create_command_allocator(direct));
        let mut lists: Vec<_> =
            (0..lists).map(|_| device.create_closed_command_list(direct)).collect();
        let mut choices = Choices::new();
        let submit = |frame: usize| {
            let (allocator, mut operations) = (&allocators[frame % ALLOCATORS], 0);
            allocator.reset()?;
            for list in &mut lists {
                list.reset(allocator)?;
                operations += record(list, &mut choices)?;
                list.close()?;
                self.gpu.queue.execute_command_lists(&[list])?;
            }
            Ok(operations)
        };
        self.schedule.time_frames(submit, || self.gpu.wait())
    }

    fn root_signature(&self, parameters: &[RootParameter]) -> Result<RootSignature> {
        let sampler = SamplerDesc::new(Filter::MinMagMipLinear, TextureAddressMode::Wrap);
        let desc = RootSignatureDesc::new(parameters.iter().cloned())
            .with_static_sampler(StaticSamplerDesc::new(0, sampler))
            .with_flags(RootSignatureFlags::ALLOW_INPUT_ASSEMBLER_INPUT_LAYOUT);
        Ok(self.gpu.device.create_root_signature(&desc)?)
    }

    fn program(&self, root: &[RootParameter], vertex: &[u8], pixel: &[u8]) -> Result<Program> {
        Ok(Program {
            root: self.root_signature(root)?,
            vertex: shader(vertex)?,
            pixel: shader(pixel)?,
            state: GraphicsState::new(&[RENDER_TARGET.format]).with_cull_mode(CullMode::None),
        })
    }

    /// Its parameters are the object's constants, the material's, and the table of textures.
    fn mesh_program(&self, binding: Binding) -> Result<Program> {
        let mut flags = DescriptorRangeFlags::NONE;
        let is_volatile = matches!(binding, Binding::Ring { volatile: true } | Binding::Bindless);
        flags.set(DescriptorRangeFlags::DESCRIPTORS_VOLATILE, is_volatile);
        let (four, all) = (Range::srv(4, 0), Range::srv(Range::UNBOUNDED, 0).with_space(1));
        let (material, maps, pixel) = match binding {
            Binding::Ring { .. } => (RootParameter::cbv(1), four, FOUR_MAPS),
            Binding::MaterialTables => (RootParameter::table([Range::cbv(1, 1)]), four, FOUR_MAPS),
            Binding::Bindless => (RootParameter::constants(4, 2), all, TWO_OF_ALL),
        };
        let maps = RootParameter::table([maps.with_flags(flags)]);
        let mut program = self.program(&[RootParameter::cbv(0), material, maps], MESH, pixel)?;
        program.state.input_layout = vec![InputElementDesc::at_location(0, Format::R32G32B32Float)];
        Ok(program)
    }

    fn pipeline(&self, program: &Program, blend: BlendState) -> Result<PipelineState> {
        let mut targets =
            BlendDesc::from(blend.factors.map_or(BlendMode::Replace, |[from, to]| {
                BlendMode::Blend {
                    color: BlendEquation::add(BLEND_FACTORS[from], BLEND_FACTORS[to]),
                    alpha: BlendEquation::add(Blend::One, Blend::Zero),
                }
            }));
        targets.render_targets[0].write_mask = ColorWriteMask::from_bits_retain(blend.write_mask);
        let Program { root, vertex, pixel, state } = program;
        let desc =
            GraphicsPipelineDesc::new(root, vertex, pixel, state.clone().with_blend(targets));
        Ok(self.gpu.device.create_graphics_pipeline_state(&desc)?)
    }

    fn begin_pass(&self, list: &mut CommandList, program: &Program, target: usize) {
        let viewport = Viewport::new(TARGET_SIDE, TARGET_SIDE);
        list.set_descriptor_heaps(&[&self.heap]);
        list.set_graphics_root_signature(&program.root);
        list.om_set_render_targets(&[self.target_views.cpu(target as u32)], None);
        list.rs_set_viewports(&[viewport]);
        list.rs_set_scissor_rects(&[viewport.scissor()]);
        list.ia_set_primitive_topology(PrimitiveTopology::TriangleList);
    }

    fn set_material(&self, list: &mut CommandList, material: Material) -> Result<()> {
        let Self { gpu: Gpu { device, .. }, heap, upload, .. } = self;
        match material {
            Material::Ring { constants, table, textures } => {
                let sources = textures.map(|texture| (self.staged.cpu(texture), 1));
                device.copy_descriptors(&[(heap.cpu(table), 4)], &sources)?;
                list.set_graphics_root_constant_buffer_view(1, upload, constants);
                list.set_graphics_root_descriptor_table(2, heap.gpu(table));
            }
            Material::Table { constants: offset, view, table } => {
                let desc = ConstantBufferViewDesc { offset, size_in_bytes: BLOCK_BYTES as u32 };
                device.create_constant_buffer_view(upload, &desc, heap.cpu(view))?;
                list.set_graphics_root_descriptor_table(1, heap.gpu(view));
                list.set_graphics_root_descriptor_table(2, heap.gpu(table));
            }
            Material::Bindless { slots: [first, second] } => {
                list.set_graphics_root_32bit_constants(1, &[first, second, 0, 0], 0);
            }
        }
        Ok(())
    }

    fn draws(&self, binding: Binding, lists: u32) -> Result<FrameTime> {
        let device = &self.gpu.device;
        let is_bindless = binding == Binding::Bindless;
        let tier = device.profile().binding_tier;
        ensure!(!is_bindless || tier >= ResourceBindingTier::Tier2, Unsupported("binding tier 2"));
        let program = self.mesh_program(binding)?;
        let pipelines = draw_blend_states().map(|blend| self.pipeline(&program, blend));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        self.time(lists, |list, choices| {
            self.begin_pass(list, &program, 0);
            if is_bindless {
                for (slot, texture) in choices.changed_slots() {
                    device.copy_descriptors_simple(
                        1,
                        self.heap.cpu(slot),
                        self.staged.cpu(texture),
                    )?;
                }
                list.set_graphics_root_descriptor_table(2, self.heap.gpu(0));
            }
            let draws = choices.draws(binding, lists);
            let count = draws.len();
            for draw in draws {
                if let Some(pipeline) = draw.pipeline {
                    list.set_pipeline_state(&pipelines[pipeline]);
                }
                self.set_material(list, draw.material)?;
                let (buffer, size_in_bytes) = (&self.meshes[draw.mesh], VERTEX_BYTES as u32);
                let stride_in_bytes = VERTEX_STRIDE as u32;
                let vertices = VertexBufferView {
                    buffer: Some(buffer),
                    offset: 0,
                    size_in_bytes,
                    stride_in_bytes,
                };
                let (offset, format) = (VERTEX_BYTES, Format::R16Uint);
                list.set_graphics_root_constant_buffer_view(0, &self.upload, draw.constants);
                list.ia_set_vertex_buffers(0, &[vertices]);
                list.ia_set_index_buffer(IndexBufferView { buffer, offset, size_in_bytes, format });
                list.draw_indexed_instanced(3, 1, 0, 0, 0);
            }
            Ok(count)
        })
    }

    fn post_passes(&self) -> Result<FrameTime> {
        let device = &self.gpu.device;
        let table = RootParameter::table([Range::srv(1, 0).with_space(2)]);
        let program = self.program(&[table], FULL_SCREEN, FADE)?;
        let pipeline = self.pipeline(&program, BlendState::OPAQUE)?;
        let views = self.targets.iter().map(|target| device.render_target_view(target, None));
        let views = views.collect::<Result<Vec<_>, _>>()?;
        self.time(1, |list, choices| {
            let passes = choices.post_passes();
            let count = passes.len();
            for pass in passes {
                let source = &self.targets[pass.source];
                device.create_shader_resource_view(source, None, self.heap.cpu(pass.table))?;
                list.transition(source, States::RENDER_TARGET, States::PIXEL_SHADER_RESOURCE);
                self.begin_pass(list, &program, pass.target);
                list.clear_render_target_view(&views[pass.target], [0.0; 4], &[]);
                list.set_pipeline_state(&pipeline);
                list.set_graphics_root_descriptor_table(0, self.heap.gpu(pass.table));
                list.draw_instanced(3, 1, 0, 0);
                list.transition(source, States::PIXEL_SHADER_RESOURCE, States::RENDER_TARGET);
            }
            Ok(count)
        })
    }

    fn dispatches(&self) -> Result<FrameTime> {
        let device = &self.gpu.device;
        let root = self.root_signature(&[RootParameter::table([Range::uav(1, 0)])])?;
        let pipeline = device
            .create_compute_pipeline_state(&ComputePipelineDesc::new(&root, &shader(INCREMENT)?))?;
        self.time(1, |list, choices| {
            list.set_descriptor_heaps(&[&self.heap]);
            list.set_compute_root_signature(&root);
            list.set_pipeline_state(&pipeline);
            let dispatches = choices.dispatches();
            let count = dispatches.len();
            for dispatch in dispatches {
                let (buffer, slot) =
                    (&self.storage[dispatch.buffer], self.heap.cpu(dispatch.table));
                let words = UnorderedAccessViewDesc::raw_buffer(
                    dispatch.offset / 4,
                    BLOCK_BYTES as u32 / 4,
                );
                device.create_unordered_access_view(buffer, None, Some(&words), slot)?;
                list.set_compute_root_descriptor_table(0, self.heap.gpu(dispatch.table));
                list.dispatch(1, 1, 1);
                if dispatch.barrier_follows {
                    list.resource_barrier(&[ResourceBarrier::Uav(None)]);
                }
            }
            Ok(count)
        })
    }

    fn buffer_updates(&self) -> Result<FrameTime> {
        self.time(1, |list, choices| {
            let updates = choices.updates();
            let count = updates.len();
            for update in updates {
                let mesh = &self.meshes[update.mesh];
                list.copy_buffer_region(
                    mesh,
                    update.offset,
                    &self.upload,
                    update.source,
                    BLOCK_BYTES,
                );
            }
            Ok(count)
        })
    }

    fn texture_streaming(&self) -> Result<FrameTime> {
        let device = &self.gpu.device;
        let mut live = vec![None; STREAMED_TEXTURES];
        let mut footprints = [CopyableFootprint::default(); LARGEST_STREAMED.mip_levels as usize];
        self.time(1, |list, choices| {
            let textures = choices.streamed_textures();
            let count = textures.len();
            for new in textures {
                let texture =
                    &*live[new.place].insert(committed(device, &new.desc, States::COPY_DEST)?);
                device.create_shader_resource_view(texture, None, self.heap.cpu(new.view))?;
                let mips = &mut footprints[..new.desc.mip_levels.into()];
                new.desc.check(device.profile())?.write_copyable_footprints(0, 0, mips)?;
                for (level, mip) in (0..).zip(mips) {
                    list.copy_texture_region(
                        CopyLocation::subresource(texture, level),
                        Position::new(0, 0, 0),
                        CopyLocation::footprint(&self.upload, mip.placed),
                        None,
                    );
                }
                list.transition(texture, States::COPY_DEST, States::PIXEL_SHADER_RESOURCE);
            }
            Ok(count)
        })
    }

    fn pipeline_states(&self) -> Result<FrameTime> {
        time_once(new_blend_states().len(), || {
            let program = self.mesh_program(Binding::Ring { volatile: false })?;
            new_blend_states().try_for_each(|blend| self.pipeline(&program, blend).map(drop))
        })
    }
}
