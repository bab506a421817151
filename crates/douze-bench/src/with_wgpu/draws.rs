//! The descriptor, draw and frame cases.

use std::time::Duration;

use anyhow::Result;
use wgpu::{
    BindGroup, BindGroupLayout, BindingResource, BindingType, BufferUsages, ShaderStages,
    TextureView,
};

use super::{Gpu, buffer_descriptor};
use crate::timing::{Batch, Sample, batch, time, time_steps};
use crate::workload::{
    CONSTANT_BUFFER, CONSTANT_VIEW_BYTES, Clock, DESCRIPTORS, FRAME_PASSES, RENDER_TARGET,
    SAMPLED_TEXTURE, SAMPLED_TEXTURES, TABLE_SIZE, TABLES, VIEWPORT, frame_passes,
};

pub const TEXTURE_BINDING: BindingType = BindingType::Texture {
    sample_type: wgpu::TextureSampleType::Float { filterable: true },
    view_dimension: wgpu::TextureViewDimension::D2,
    multisampled: false,
};

/// The pipeline, and a bind group for every view that it samples.
struct Drawer {
    pipeline: wgpu::RenderPipeline,
    groups: Vec<BindGroup>,
}

impl Drawer {
    fn pass(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        (view, load): (&TextureView, wgpu::LoadOp<wgpu::Color>),
        timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
        descriptors: impl Iterator<Item = u32>,
    ) {
        let mut pass = begin_pass(encoder, view, load, timestamp_writes);
        pass.set_pipeline(&self.pipeline);
        pass.set_viewport(0.0, 0.0, VIEWPORT as f32, VIEWPORT as f32, 0.0, 1.0);
        pass.set_scissor_rect(0, 0, VIEWPORT, VIEWPORT);
        pass.set_immediates(0, &[0; 16]);
        for descriptor in descriptors {
            pass.set_immediates(0, &(descriptor % 256).to_ne_bytes());
            pass.set_bind_group(0, &self.groups[descriptor as usize], &[]);
            pass.draw(0..3, 0..1);
        }
    }
}

pub fn begin_pass<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &TextureView,
    load: wgpu::LoadOp<wgpu::Color>,
    timestamp_writes: Option<wgpu::RenderPassTimestampWrites<'_>>,
) -> wgpu::RenderPass<'a> {
    let ops = wgpu::Operations { load, store: wgpu::StoreOp::Store };
    let target =
        wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target: None, ops };
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(target)],
        timestamp_writes,
        ..Default::default()
    })
}

pub fn views(textures: &[wgpu::Texture]) -> Vec<TextureView> {
    textures.iter().map(|texture| texture.create_view(&Default::default())).collect()
}

impl Gpu {
    /// `count` makes each binding an array.
    pub(super) fn layout_of(
        &self,
        visibility: ShaderStages,
        types: &[BindingType],
        count: Option<u32>,
    ) -> BindGroupLayout {
        let count = count.and_then(std::num::NonZero::new);
        let entry = |(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count };
        let entries = &(0..).zip(types).map(entry).collect::<Vec<_>>();
        self.device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries })
    }

    pub(super) fn layout(&self, ty: BindingType, bindings: u32) -> BindGroupLayout {
        self.layout_of(ShaderStages::FRAGMENT, &vec![ty; bindings as usize], None)
    }

    pub(super) fn group<'a, const N: usize>(
        &self,
        layout: &BindGroupLayout,
        resource: impl Fn(usize) -> BindingResource<'a>,
    ) -> BindGroup {
        let entry =
            |index| wgpu::BindGroupEntry { binding: index as u32, resource: resource(index) };
        let entries = &std::array::from_fn::<_, N, _>(entry);
        self.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries })
    }

    pub(super) fn create_srv(&self) -> Result<Batch<'_>> {
        let textures = self.textures(&SAMPLED_TEXTURE, SAMPLED_TEXTURES);
        let mut slots = vec![None; DESCRIPTORS as usize];
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                let texture = &textures[slot as usize % SAMPLED_TEXTURES];
                slots[slot as usize] = Some(texture.create_view(&Default::default()));
                Ok(())
            })
        })
    }

    pub(super) fn create_cbv(&self) -> Result<Batch<'_>> {
        let buffer = self.device.create_buffer(&buffer_descriptor(&CONSTANT_BUFFER));
        let (ty, size) = (wgpu::BufferBindingType::Uniform, CONSTANT_VIEW_BYTES.try_into().ok());
        let binding = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: size };
        let (layout, mut slots) = (self.layout(binding, 1), vec![None; DESCRIPTORS as usize]);
        batch(move || {
            time_steps(DESCRIPTORS, |slot| {
                let offset = u64::from(slot) * CONSTANT_VIEW_BYTES;
                let range = offset..offset + CONSTANT_VIEW_BYTES;
                let view =
                    |_| buffer.slice(range.clone()).try_into().expect("the slice is not empty");
                slots[slot as usize] = Some(self.group::<1>(&layout, view));
                Ok(())
            })
        })
    }

    pub(super) fn copy_descriptors(&self) -> Result<Batch<'_>> {
        const SIZE: usize = TABLE_SIZE as usize;
        let views = views(&self.textures(&SAMPLED_TEXTURE, SAMPLED_TEXTURES));
        let (layout, mut tables) =
            (self.layout(TEXTURE_BINDING, TABLE_SIZE), vec![None; TABLES as usize]);
        let mut shift = 0;
        batch(move || {
            shift += 1;
            time(DESCRIPTORS, || {
                for (table, slot) in tables.iter_mut().enumerate() {
                    let sources = &views[(table + shift) * SIZE % SAMPLED_TEXTURES..];
                    let view = |index| BindingResource::TextureView(&sources[index]);
                    *slot = Some(self.group::<SIZE>(&layout, view));
                }
                Ok(())
            })
        })
    }

    /// `more_views` follow the workloads' own descriptors.
    fn drawer(&self, more_views: &[TextureView]) -> Drawer {
        let (device, group_layout) = (&self.device, self.layout(TEXTURE_BINDING, 1));
        let module = &device.create_shader_module(wgpu::include_wgsl!("draw.wgsl"));
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group_layout)],
            immediate_size: 16,
        });
        let pipeline = device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&layout),
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::TextureFormat::Rgba8Unorm.into())],
            }),
            primitive: Default::default(),
            depth_stencil: None,
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let sampled = views(&self.textures(&SAMPLED_TEXTURE, SAMPLED_TEXTURES));
        let all_views = sampled.iter().cycle().take(DESCRIPTORS as usize).chain(more_views);
        let group = |view| self.group::<1>(&group_layout, |_| BindingResource::TextureView(view));
        Drawer { pipeline, groups: all_views.map(group).collect() }
    }

    pub(super) fn draw_record(&self) -> Result<Batch<'_>> {
        let (targets, drawer) = (views(&self.textures(&RENDER_TARGET, 1)), self.drawer(&[]));
        self.record_lists(move |encoder| {
            drawer.pass(encoder, (&targets[0], wgpu::LoadOp::Load), None, 0..DESCRIPTORS);
        })
    }

    pub(super) fn frame(&self, clock: Clock) -> Result<Batch<'_>> {
        let targets = views(&self.textures(&RENDER_TARGET, FRAME_PASSES as usize));
        let (drawer, timer) = (self.drawer(&targets), Timer::new(&self.device));
        batch(move || {
            let cpu = time(1, || {
                self.queue.submit([self.record(|encoder| {
                    for (pass, target) in frame_passes().zip(&targets) {
                        let cleared = (target, wgpu::LoadOp::Clear(wgpu::Color::TRANSPARENT));
                        drawer.pass(encoder, cleared, timer.writes(pass.index), pass.descriptors());
                    }
                })]);
                Ok(())
            })?;
            self.wait(None)?;
            Ok(if clock == Clock::Cpu { cpu } else { Sample { time: timer.read(self)?, ..cpu } })
        })
    }
}

/// Timestamps at the start of a frame's first pass and the end of its last.
struct Timer {
    queries: wgpu::QuerySet,
    resolved: wgpu::Buffer,
    readback: wgpu::Buffer,
}

impl Timer {
    fn new(device: &wgpu::Device) -> Self {
        let queries =
            wgpu::QuerySetDescriptor { label: None, ty: wgpu::QueryType::Timestamp, count: 2 };
        let buffer = |usage| {
            device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 16,
                usage,
                mapped_at_creation: false,
            })
        };
        Self {
            queries: device.create_query_set(&queries),
            resolved: buffer(BufferUsages::QUERY_RESOLVE | BufferUsages::COPY_SRC),
            readback: buffer(BufferUsages::MAP_READ | BufferUsages::COPY_DST),
        }
    }

    fn writes(&self, pass: u32) -> Option<wgpu::RenderPassTimestampWrites<'_>> {
        let (first, last) = (pass == 0, pass == FRAME_PASSES - 1);
        (first || last).then_some(wgpu::RenderPassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: first.then_some(0),
            end_of_pass_write_index: last.then_some(1),
        })
    }

    fn read(&self, gpu: &Gpu) -> Result<Duration> {
        gpu.queue.submit([gpu.record(|encoder| {
            encoder.resolve_query_set(&self.queries, 0..2, &self.resolved, 0);
            encoder.copy_buffer_to_buffer(&self.resolved, 0, &self.readback, 0, None);
        })]);
        // A failure to map shows when the range is asked for.
        self.readback.map_async(wgpu::MapMode::Read, .., drop);
        gpu.wait(None)?;
        let ticks = crate::timing::ticks_between(&self.readback.get_mapped_range(..)?);
        self.readback.unmap();
        Ok(Duration::from_nanos(
            (ticks as f64 * f64::from(gpu.queue.get_timestamp_period())) as u64,
        ))
    }
}
