//! The whole frames.
//!
//! A table that is written for one draw becomes a bind group that is made for it. Tables that stay
//! are bind groups made beforehand, and views of buffers are dynamic offsets. A bind group cannot
//! change, so the bindless table is made again each frame.

use anyhow::Result;
use douze::ResourceDesc;
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, BlendFactor, BufferBindingType,
    BufferUsages, Features, ShaderModule, ShaderStages, TextureView,
};

use super::draws::{TEXTURE_BINDING, begin_pass, views};
use super::{Gpu, texture_descriptor};
use crate::Implementation;
use crate::frames::{
    BLOCK_BYTES, Binding, BlendState, Choices, FrameCase, LISTS_PER_SUBMIT, MATERIAL_SLOTS,
    MESH_BYTES, MESHES, Material, STORAGE_BUFFERS, STORAGE_BYTES, STREAMED_TEXTURES, TARGETS,
    TEXTURE, TEXTURES, UPLOAD_BYTES, VERTEX_BYTES, VERTEX_STRIDE, draw_blend_states,
    material_textures, new_blend_states,
};
use crate::timing::{FrameTime, Schedule, time_once};
use crate::workload::RENDER_TARGET;

const BLEND_FACTORS: [BlendFactor; 10] = [
    BlendFactor::Zero,
    BlendFactor::One,
    BlendFactor::Src,
    BlendFactor::OneMinusSrc,
    BlendFactor::SrcAlpha,
    BlendFactor::OneMinusSrcAlpha,
    BlendFactor::DstAlpha,
    BlendFactor::OneMinusDstAlpha,
    BlendFactor::Dst,
    BlendFactor::OneMinusDst,
];

/// Times one case on a device of its own.
pub fn time_frames(adapter: &str, case: FrameCase, schedule: Schedule) -> Result<FrameTime> {
    let needs = match case {
        FrameCase::Draws { binding: Binding::Bindless, .. } => Features::TEXTURE_BINDING_ARRAY,
        FrameCase::TextureStreaming => Features::TEXTURE_COMPRESSION_BC,
        _ => Features::empty(),
    };
    let scene = Scene::new(Gpu::new(adapter, needs)?, schedule)?;
    match case {
        FrameCase::Draws { binding, lists } => scene.draws(binding, lists),
        FrameCase::PostPasses => scene.post_passes(),
        FrameCase::Dispatches => scene.dispatches(),
        FrameCase::BufferUpdates => scene.buffer_updates(),
        FrameCase::TextureStreaming => scene.texture_streaming(),
        FrameCase::PipelineStates => scene.pipeline_states(),
    }
}

/// A binding of one block of a buffer, at a dynamic offset.
fn block_binding(ty: BufferBindingType) -> BindingType {
    BindingType::Buffer {
        ty,
        has_dynamic_offset: true,
        min_binding_size: BLOCK_BYTES.try_into().ok(),
    }
}

fn block(buffer: &wgpu::Buffer) -> BindingResource<'_> {
    buffer.slice(..BLOCK_BYTES).try_into().expect("the slice is not empty")
}

/// What pipelines share, apart from their blend state.
struct Program {
    layout: wgpu::PipelineLayout,
    vertex: &'static str,
    pixel: (ShaderModule, &'static str),
}

/// What every case draws with.
struct Scene {
    schedule: Schedule,
    module: ShaderModule,
    textures: Vec<TextureView>,
    targets: Vec<TextureView>,
    meshes: Vec<wgpu::Buffer>,
    upload: wgpu::Buffer,
    /// The object's constants, the material's, and the sampler.
    root_layout: BindGroupLayout,
    root: BindGroup,
    gpu: Gpu,
}

impl Gpu {
    fn buffer(&self, size: u64, usage: BufferUsages) -> wgpu::Buffer {
        let desc = super::buffer_descriptor(&ResourceDesc::buffer(size));
        self.device.create_buffer(&wgpu::BufferDescriptor { usage, ..desc })
    }

    fn pipeline_layout(
        &self,
        groups: &[Option<&BindGroupLayout>],
        immediate_size: u32,
    ) -> wgpu::PipelineLayout {
        let desc = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: groups,
            immediate_size,
        };
        self.device.create_pipeline_layout(&desc)
    }
}

impl Scene {
    fn new(gpu: Gpu, schedule: Schedule) -> Result<Self> {
        let upload = gpu.buffer(UPLOAD_BYTES, BufferUsages::UNIFORM | BufferUsages::COPY_SRC);
        let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
            address_mode_u: wgpu::AddressMode::Repeat,
            address_mode_v: wgpu::AddressMode::Repeat,
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            mipmap_filter: wgpu::MipmapFilterMode::Linear,
            ..Default::default()
        });
        let constants = block_binding(BufferBindingType::Uniform);
        let types =
            [constants, constants, BindingType::Sampler(wgpu::SamplerBindingType::Filtering)];
        let root_layout = gpu.layout_of(ShaderStages::VERTEX_FRAGMENT, &types, None);
        let root = gpu.group::<3>(&root_layout, |binding| match binding {
            2 => BindingResource::Sampler(&sampler),
            _ => block(&upload),
        });
        let mesh_usage = BufferUsages::VERTEX | BufferUsages::INDEX | BufferUsages::COPY_DST;
        let scene = Self {
            schedule,
            module: gpu.device.create_shader_module(wgpu::include_wgsl!("frames.wgsl")),
            textures: views(&gpu.textures(&TEXTURE, TEXTURES as usize)),
            targets: views(&gpu.textures(&RENDER_TARGET, TARGETS)),
            meshes: (0..MESHES).map(|_| gpu.buffer(MESH_BYTES, mesh_usage)).collect(),
            upload,
            root_layout,
            root,
            gpu,
        };
        // wgpu zeroes bytes when they are first read, which would go on long after the warm-up.
        let scratch = scene.gpu.buffer(UPLOAD_BYTES, BufferUsages::COPY_DST);
        scene.gpu.queue.submit([scene.gpu.record(|encoder| {
            encoder.copy_buffer_to_buffer(&scene.upload, 0, &scratch, 0, None);
            scene.meshes.iter().for_each(|mesh| encoder.clear_buffer(mesh, 0, None));
        })]);
        scene.gpu.round_trip()?;
        Ok(scene)
    }

    /// Times frames of `lists` lists. `record` fills one, and returns its number of operations.
    fn time(
        &self,
        lists: u32,
        mut record: impl FnMut(&mut wgpu::CommandEncoder, &mut Choices) -> usize,
    ) -> Result<FrameTime> {
        let (mut choices, mut batch) = (Choices::new(), Vec::new());
        let submit = |_| {
            let mut operations = 0;
            for list in 1..=lists {
                batch.push(self.gpu.record(|encoder| operations += record(encoder, &mut choices)));
                if batch.len() == LISTS_PER_SUBMIT || list == lists {
                    self.gpu.queue.submit(batch.drain(..));
                }
            }
            Ok(operations)
        };
        self.schedule.time_frames(submit, || self.gpu.wait(None))
    }

    fn program(
        &self,
        maps: &BindGroupLayout,
        vertex: &'static str,
        pixel: &'static str,
    ) -> Program {
        let is_bindless = pixel == "two_of_all";
        let module = match is_bindless {
            true => {
                self.gpu.device.create_shader_module(wgpu::include_wgsl!("frames_bindless.wgsl"))
            }
            false => self.module.clone(),
        };
        // wgpu rebinds every group after one that changes, so the one that always does comes last.
        let groups = [Some(maps), Some(&self.root_layout)];
        let layout = self.gpu.pipeline_layout(&groups, if is_bindless { 8 } else { 0 });
        Program { layout, vertex, pixel: (module, pixel) }
    }

    fn pipeline(&self, program: &Program, blend: BlendState) -> wgpu::RenderPipeline {
        let mesh = [Some(wgpu::VertexBufferLayout {
            array_stride: VERTEX_STRIDE,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3],
        })];
        let target = wgpu::ColorTargetState {
            format: wgpu::TextureFormat::Rgba8Unorm,
            blend: blend.factors.map(|[source, destination]| wgpu::BlendState {
                color: wgpu::BlendComponent {
                    src_factor: BLEND_FACTORS[source],
                    dst_factor: BLEND_FACTORS[destination],
                    operation: wgpu::BlendOperation::Add,
                },
                alpha: wgpu::BlendComponent::REPLACE,
            }),
            write_mask: wgpu::ColorWrites::from_bits_retain(blend.write_mask),
        };
        self.gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&program.layout),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(program.vertex),
                compilation_options: Default::default(),
                buffers: if program.vertex == "mesh" { &mesh } else { &[] },
            },
            fragment: Some(wgpu::FragmentState {
                module: &program.pixel.0,
                entry_point: Some(program.pixel.1),
                compilation_options: Default::default(),
                targets: &[Some(target)],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        })
    }

    fn draws(&self, binding: Binding, lists: u32) -> Result<FrameTime> {
        let (gpu, is_bindless) = (&self.gpu, binding == Binding::Bindless);
        let (maps, pixel) = if is_bindless {
            let count = Some(MATERIAL_SLOTS);
            (gpu.layout_of(ShaderStages::FRAGMENT, &[TEXTURE_BINDING], count), "two_of_all")
        } else {
            (gpu.layout(TEXTURE_BINDING, 4), "four_maps")
        };
        let program = self.program(&maps, "mesh", pixel);
        let pipelines: Vec<_> =
            draw_blend_states().map(|blend| self.pipeline(&program, blend)).collect();
        let view = |texture: u32| &self.textures[texture as usize];
        let table_of = |textures: &[u32]| {
            gpu.group::<4>(&maps, |index| BindingResource::TextureView(view(textures[index])))
        };
        let mut slots: Vec<_> = material_textures().into_iter().map(view).collect();
        let tables: Vec<_> = match binding {
            Binding::MaterialTables => material_textures().chunks(4).map(table_of).collect(),
            _ => Vec::new(),
        };
        self.time(lists, |encoder, choices| {
            let mut pass = begin_pass(encoder, &self.targets[0], wgpu::LoadOp::Load, None);
            if is_bindless {
                choices
                    .changed_slots()
                    .for_each(|(slot, texture)| slots[slot as usize] = view(texture));
                let all = gpu.group::<1>(&maps, |_| BindingResource::TextureViewArray(&slots));
                pass.set_bind_group(0, &all, &[]);
            }
            let draws = choices.draws(binding, lists);
            let count = draws.len();
            for draw in draws {
                if let Some(pipeline) = draw.pipeline {
                    pass.set_pipeline(&pipelines[pipeline]);
                }
                let material_constants = match draw.material {
                    Material::Ring { constants, textures, .. } => {
                        pass.set_bind_group(0, &table_of(&textures), &[]);
                        constants
                    }
                    Material::Table { constants, table, .. } => {
                        pass.set_bind_group(0, &tables[table as usize / 4], &[]);
                        constants
                    }
                    Material::Bindless { slots } => {
                        pass.set_immediates(0, bytemuck::bytes_of(&slots));
                        0
                    }
                };
                let mesh = &self.meshes[draw.mesh];
                pass.set_bind_group(
                    1,
                    &self.root,
                    &[draw.constants as u32, material_constants as u32],
                );
                pass.set_vertex_buffer(0, mesh.slice(..VERTEX_BYTES));
                pass.set_index_buffer(mesh.slice(VERTEX_BYTES..), wgpu::IndexFormat::Uint16);
                pass.draw_indexed(0..3, 0, 0..1);
            }
            count
        })
    }

    fn post_passes(&self) -> Result<FrameTime> {
        let layout = self.gpu.layout(TEXTURE_BINDING, 1);
        let pipeline =
            self.pipeline(&self.program(&layout, "full_screen", "fade"), BlendState::OPAQUE);
        let group = |view| self.gpu.group::<1>(&layout, |_| BindingResource::TextureView(view));
        let sources: Vec<_> = self.targets.iter().map(group).collect();
        self.time(1, |encoder, choices| {
            let passes = choices.post_passes();
            let count = passes.len();
            for next in passes {
                let black = wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT);
                let mut pass = begin_pass(encoder, &self.targets[next.target], black, None);
                pass.set_pipeline(&pipeline);
                pass.set_bind_group(1, &self.root, &[0, 0]);
                pass.set_bind_group(0, &sources[next.source], &[]);
                pass.draw(0..3, 0..1);
            }
            count
        })
    }

    /// wgpu places the barriers itself.
    fn dispatches(&self) -> Result<FrameTime> {
        let gpu = &self.gpu;
        let words = block_binding(BufferBindingType::Storage { read_only: false });
        let layout = gpu.layout_of(ShaderStages::COMPUTE, &[words], None);
        let group = |_| {
            let buffer = gpu.buffer(STORAGE_BYTES, BufferUsages::STORAGE);
            gpu.group::<1>(&layout, |_| block(&buffer))
        };
        let groups: Vec<_> = (0..STORAGE_BUFFERS).map(group).collect();
        let pipeline = gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: None,
            layout: Some(&gpu.pipeline_layout(&[Some(&layout)], 0)),
            module: &self.module,
            entry_point: Some("increment"),
            compilation_options: Default::default(),
            cache: None,
        });
        self.time(1, |encoder, choices| {
            let mut pass = encoder.begin_compute_pass(&Default::default());
            pass.set_pipeline(&pipeline);
            let dispatches = choices.dispatches();
            let count = dispatches.len();
            for dispatch in dispatches {
                pass.set_bind_group(0, &groups[dispatch.buffer], &[dispatch.offset as u32]);
                pass.dispatch_workgroups(1, 1, 1);
            }
            count
        })
    }

    fn buffer_updates(&self) -> Result<FrameTime> {
        self.time(1, |encoder, choices| {
            let updates = choices.updates();
            let count = updates.len();
            for update in updates {
                let (upload, mesh) = (&self.upload, &self.meshes[update.mesh]);
                encoder.copy_buffer_to_buffer(
                    upload,
                    update.source,
                    mesh,
                    update.offset,
                    BLOCK_BYTES,
                );
            }
            count
        })
    }

    fn texture_streaming(&self) -> Result<FrameTime> {
        let mut live = vec![None; STREAMED_TEXTURES];
        self.time(1, |encoder, choices| {
            let textures = choices.streamed_textures();
            let count = textures.len();
            for new in textures {
                let texture = self.gpu.device.create_texture(&texture_descriptor(&new.desc));
                for mip in new.mips() {
                    let (offset, bytes_per_row) = (mip.offset, Some(mip.row_pitch));
                    let layout =
                        wgpu::TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
                    let [width, height] =
                        [mip.width, mip.height].map(|side| side.next_multiple_of(4));
                    encoder.copy_buffer_to_texture(
                        wgpu::TexelCopyBufferInfo { buffer: &self.upload, layout },
                        wgpu::TexelCopyTextureInfo {
                            mip_level: mip.level,
                            ..texture.as_image_copy()
                        },
                        wgpu::Extent3d { width, height, depth_or_array_layers: 1 },
                    );
                }
                live[new.place] = Some(texture.create_view(&Default::default()));
            }
            count
        })
    }

    fn pipeline_states(&self) -> Result<FrameTime> {
        time_once(new_blend_states().len(), || {
            let program = self.program(&self.gpu.layout(TEXTURE_BINDING, 4), "mesh", "four_maps");
            new_blend_states().for_each(|blend| drop(self.pipeline(&program, blend)));
            Ok(())
        })
    }
}
