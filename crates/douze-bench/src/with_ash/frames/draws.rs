//! The cases that draw and dispatch.

use anyhow::Result;
use ash::vk::{self, PipelineBindPoint as BindPoint};

use super::bindings::{Descriptor, RootArguments};
use super::pipelines::{FOUR_MAPS, Geometry};
use super::{FIRST_TARGET_VIEW, Scene, mesh_offset, storage_offset};
use crate::frames::{
    Binding, BlendState, Draw, Material, TARGET_SIDE, VERTEX_BYTES, VERTEX_STRIDE,
    draw_blend_states,
};
use crate::timing::FrameTime;
use crate::with_ash::commands::Use;

const FOUR_MAPS_AND_VIEW: &[u8] =
    include_bytes!("../../../shaders/frames_ash/four_maps_and_view.spv");
const TWO_OF_ALL: &[u8] = include_bytes!("../../../shaders/frames_ash/two_of_all.spv");
const FADE: &[u8] = include_bytes!("../../../shaders/frames_ash/fade.spv");
const INCREMENT: &[u8] = include_bytes!("../../../shaders/frames_ash/increment.spv");

const WHOLE_TARGET: vk::Rect2D = vk::Rect2D {
    offset: vk::Offset2D { x: 0, y: 0 },
    extent: vk::Extent2D { width: TARGET_SIDE, height: TARGET_SIDE },
};

impl Scene<'_> {
    fn begin_graphics(&self, commands: vk::CommandBuffer) {
        let side = TARGET_SIDE as f32;
        let viewport = vk::Viewport::default().width(side).height(side).max_depth(1.0);
        self.bindings.bind(commands, BindPoint::GRAPHICS);
        // SAFETY: `commands` is recording, and every device allows a viewport of this size.
        unsafe {
            self.raw.cmd_set_viewport(commands, 0, &[viewport]);
            self.raw.cmd_set_scissor(commands, 0, &[WHOLE_TARGET]);
        }
    }

    pub(super) fn set_pipeline(
        &self,
        commands: vk::CommandBuffer,
        point: BindPoint,
        pipeline: vk::Pipeline,
    ) {
        // SAFETY: `commands` is recording, and the pipeline is a whole one of that kind.
        unsafe { self.raw.cmd_bind_pipeline(commands, point, pipeline) };
    }

    fn pass(
        &self,
        commands: vk::CommandBuffer,
        pass: vk::RenderPass,
        target: usize,
        body: impl FnOnce(),
    ) {
        let black = [vk::ClearValue::default()];
        let info = vk::RenderPassBeginInfo::default()
            .render_pass(pass)
            .framebuffer(self.passes.framebuffers[target])
            .render_area(WHOLE_TARGET)
            .clear_values(&black);
        // SAFETY: both passes fit every framebuffer, and between passes a target is in their layout.
        unsafe { self.raw.cmd_begin_render_pass(commands, &info, vk::SubpassContents::INLINE) };
        body();
        // SAFETY: the pass has one subpass.
        unsafe { self.raw.cmd_end_render_pass(commands) };
    }

    /// Writes the draw's descriptors. Shaders read the heap itself, so volatile ones cost no more.
    #[inline]
    fn root_arguments(&self, draw: &Draw) -> RootArguments {
        let mut root = RootArguments::default();
        root.addresses[0] = self.upload.address + draw.constants;
        match draw.material {
            Material::Ring { constants, table, textures } => {
                self.bindings.write(table, &textures.map(|texture| self.staged[texture as usize]));
                (root.addresses[1], root.tables[0]) = (self.upload.address + constants, table);
            }
            Material::Table { constants, view, table } => {
                self.bindings
                    .write(view, &[Descriptor::constants(self.upload.address + constants)]);
                root.tables = [table, view];
            }
            Material::Bindless { slots } => root.constants = slots,
        }
        root
    }

    /// The whole shared buffer is the index buffer, so a mesh's offset goes into the first index.
    #[inline]
    fn draw_mesh(&self, commands: vk::CommandBuffer, mesh: usize) {
        let (buffers, offset) = ([self.shared.raw], mesh_offset(mesh));
        let (sizes, strides) = (Some(&[VERTEX_BYTES][..]), Some(&[VERTEX_STRIDE][..]));
        let first_index = (offset + VERTEX_BYTES) as u32 / 2;
        // SAFETY: a pass has begun, with a pipeline, the set, root arguments and the index buffer.
        // The mesh lies inside the buffer, and its indices are 0.
        unsafe {
            self.raw.cmd_bind_vertex_buffers2(commands, 0, &buffers, &[offset], sizes, strides);
            self.raw.cmd_draw_indexed(commands, 3, 1, first_index, 0, 0);
        }
    }

    pub(super) fn draws(&self, binding: Binding, lists: u32) -> Result<FrameTime> {
        let pixel = match binding {
            Binding::Ring { .. } => FOUR_MAPS,
            Binding::MaterialTables => FOUR_MAPS_AND_VIEW,
            Binding::Bindless => TWO_OF_ALL,
        };
        let program = self.program(Geometry::Mesh, pixel)?;
        let pipelines = draw_blend_states().map(|blend| Ok(self.keep(self.link(program, blend)?)));
        let pipelines = pipelines.collect::<Result<Vec<_>>>()?;
        self.time(lists, |commands, choices| {
            if binding == Binding::Bindless {
                for (slot, texture) in choices.changed_slots() {
                    self.bindings.write(slot, &[self.staged[texture as usize]]);
                }
            }
            self.begin_graphics(commands);
            // SAFETY: `commands` is recording, and the buffer has the index usage.
            unsafe {
                self.raw.cmd_bind_index_buffer(commands, self.shared.raw, 0, vk::IndexType::UINT16)
            };
            let draws = choices.draws(binding, lists);
            let count = draws.len();
            self.pass(commands, self.passes.loading, 0, || {
                for draw in draws {
                    if let Some(pipeline) = draw.pipeline {
                        self.set_pipeline(commands, BindPoint::GRAPHICS, pipelines[pipeline]);
                    }
                    self.bindings.push(commands, &self.root_arguments(&draw));
                    self.draw_mesh(commands, draw.mesh);
                }
            });
            Ok(count)
        })
    }

    pub(super) fn post_passes(&self) -> Result<FrameTime> {
        let program = self.program(Geometry::FullScreen, FADE)?;
        let pipeline = self.keep(self.link(program, BlendState::OPAQUE)?);
        self.time(1, |commands, choices| {
            self.begin_graphics(commands);
            self.set_pipeline(commands, BindPoint::GRAPHICS, pipeline);
            let passes = choices.post_passes();
            let count = passes.len();
            for pass in passes {
                let source = Descriptor::texture(FIRST_TARGET_VIEW + pass.source as u32);
                self.bindings.write(pass.table, &[source]);
                self.pass(commands, self.passes.clearing, pass.target, || {
                    self.bindings.push(commands, &RootArguments::table(pass.table));
                    // SAFETY: the pipeline has no vertex input, and samples another target.
                    unsafe { self.raw.cmd_draw(commands, 3, 1, 0, 0) };
                });
            }
            Ok(count)
        })
    }

    pub(super) fn dispatches(&self) -> Result<FrameTime> {
        let pipeline = self.compute_pipeline(INCREMENT)?;
        self.time(1, |commands, choices| {
            self.bindings.bind(commands, BindPoint::COMPUTE);
            self.set_pipeline(commands, BindPoint::COMPUTE, pipeline);
            let dispatches = choices.dispatches();
            let count = dispatches.len();
            for dispatch in dispatches {
                let address =
                    self.shared.address + storage_offset(dispatch.buffer) + dispatch.offset;
                self.bindings.write(dispatch.table, &[Descriptor::storage(address)]);
                self.bindings.push(commands, &RootArguments::table(dispatch.table));
                // SAFETY: the pipeline and set are bound, and the shader stays within the view.
                unsafe { self.raw.cmd_dispatch(commands, 1, 1, 1) };
                if dispatch.barrier_follows {
                    self.memory_barrier(commands, Use::STORAGE, Use::STORAGE);
                }
            }
            Ok(count)
        })
    }
}
