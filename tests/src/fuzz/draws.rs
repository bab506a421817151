//! The commands of a sequence that run shaders: dispatches, draws and stream output.

use douze::{ResourceStates as States, *};

use super::calls::{DESCRIPTORS, World};
use super::commands::{allows, is_buffer, is_texture, using};
use super::input::Input;
use crate::{paint, set_compute, set_graphics, set_viewport, shader};

impl World<'_> {
    /// The start of a table, which most often holds a new view of the texture that comes with it.
    pub(super) fn table(&self, input: &mut Input<'_>) -> Option<(GpuDescriptorHandle, Resource)> {
        let (texture, index) = (self.find(input, is_texture)?, input.word(DESCRIPTORS));
        if !input.one_in(3) {
            let view = input.maybe(|input| input.srv(texture.desc()));
            _ = self.gpu.device.create_shader_resource_view(
                &texture,
                view.as_ref(),
                self.views.cpu(index),
            );
        }
        Some((self.views.gpu(index), texture))
    }

    pub(super) fn dispatch(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let mut range = DescriptorRange::srv(1, 0);
        range.flags.set(DescriptorRangeFlags::DESCRIPTORS_VOLATILE, input.one_in(2));
        let root =
            [RootParameter::constants(2, 0), RootParameter::uav(0), RootParameter::table([range])];
        let (table, texture) = self.table(input)?;
        let found =
            self.find(input, allows(ResourceFlags::ALLOW_UNORDERED_ACCESS)).filter(is_buffer);
        let results = found.or_else(|| self.gpu.results(4).ok())?;
        let pipeline = self.gpu.compute(shader!("load"), root).ok()?;
        let uses =
            [(&texture, States::NON_PIXEL_SHADER_RESOURCE), (&results, States::UNORDERED_ACCESS)];
        using(input, list, &uses, |input, list| {
            let left_out = input.below(24);
            type Step<'a> = &'a dyn Fn(&mut Input<'_>, &mut CommandList);
            let steps: [Step<'_>; 5] = [
                &|_, list| list.set_descriptor_heaps(&[&self.views]),
                &|_, list| set_compute(list, &pipeline),
                &|it, list| {
                    list.set_compute_root_32bit_constants(it.word(1), &[it.word(4), 0], it.word(1))
                },
                &|it, list| {
                    list.set_compute_root_unordered_access_view(1, &results, it.aligned(32, 4))
                },
                &|_, list| list.set_compute_root_descriptor_table(2, table),
            ];
            (19..)
                .zip(steps)
                .filter(|step| step.0 != left_out)
                .for_each(|step| step.1(input, list));
            let [x, y, z] = [(); 3].map(|()| input.pick(&[1, 1, 1, 1, 2, 2, 0, u32::MAX]));
            list.dispatch(x, y, z);
        })
    }

    /// `around` is called just before the draw, and again just after.
    pub(super) fn draw(
        &self,
        input: &mut Input<'_>,
        list: &mut CommandList,
        mut around: impl FnMut(&mut CommandList),
    ) -> Option<()> {
        let (device, target) =
            (&self.gpu.device, self.find(input, allows(ResourceFlags::ALLOW_RENDER_TARGET))?);
        let depth = self
            .find(input, allows(ResourceFlags::ALLOW_DEPTH_STENCIL))
            .filter(|_| input.one_in(2));
        let view = input.maybe(|input| input.rtv(target.desc()));
        device.create_render_target_view(&target, view.as_ref(), self.targets.cpu(0)).ok()?;
        let mut state =
            GraphicsState::new(&[view.map_or(target.desc().format, |view| view.format)])
                .with_input_layout([
                    InputElementDesc::at_location(0, Format::R32G32Float),
                    InputElementDesc::at_location(
                        1,
                        input.unless(6, Format::R8G8B8A8Unorm, Input::format),
                    ),
                ]);
        state.sample_count = input.unless(12, target.desc().sample_desc.count, |it| it.word(9));
        if let Some(depth) = &depth {
            let view = input.maybe(|input| input.dsv(depth.desc()));
            device.create_depth_stencil_view(depth, view.as_ref(), self.depths.cpu(0)).ok()?;
            state.dsv_format = view.map_or(depth.desc().format, |view| view.format);
        }
        let ((table, texture), buffer) = (self.table(input)?, self.find(input, is_buffer)?);
        let pixel =
            if input.one_in(3) { shader!("textured").clone() } else { shader!("varying").clone() };
        let pipeline = self.gpu.graphics(shader!("colored"), &pixel, state).ok()?;
        let mut uses = vec![
            (&target, States::RENDER_TARGET),
            (&texture, States::PIXEL_SHADER_RESOURCE),
            (&buffer, States::VERTEX_AND_CONSTANT_BUFFER | States::INDEX_BUFFER),
        ];
        uses.extend(depth.iter().map(|depth| (depth, States::DEPTH_WRITE)));
        using(input, list, &uses, |input, list| {
            list.set_descriptor_heaps(&[&self.views]);
            set_graphics(list, &pipeline);
            if input.one_in(8) {
                list.ia_set_primitive_topology(
                    PrimitiveTopology::from_raw(input.below(40)).unwrap_or_default(),
                );
            }
            list.set_graphics_root_descriptor_table(1, table);
            list.om_set_render_targets(
                &[self.targets.cpu(input.word(1))],
                depth.as_ref().map(|_| self.depths.cpu(0)),
            );
            let mut viewport = Viewport::new(input.count(32), input.count(32));
            (viewport.x, viewport.max_depth) = (input.float(), input.float());
            list.rs_set_viewports(&[viewport]);
            list.rs_set_scissor_rects(&[input.rect()]);
            let half = buffer.desc().width / 2;
            let (offset, size_in_bytes) = (input.aligned(half, 4), input.aligned(half, 4) as u32);
            let vertices = VertexBufferView::new(&buffer, input.unless(4, 12, |it| it.word(32)));
            list.ia_set_vertex_buffers(
                input.word(1),
                &[VertexBufferView { offset, size_in_bytes, ..vertices }],
            );
            let format = input.pick(&[Format::R16Uint, Format::R32Uint]);
            list.ia_set_index_buffer(IndexBufferView {
                buffer: &buffer,
                offset,
                size_in_bytes,
                format,
            });
            around(list);
            paint(list, [0.0; 4], 0.0);
            let [first, base, instance] = [(); 3].map(|()| input.word(4));
            match input.one_in(2) {
                true => list.draw_instanced(input.below(7), input.below(3), first, instance),
                false => list.draw_indexed_instanced(
                    input.below(7),
                    input.below(3),
                    first,
                    base as i32,
                    instance,
                ),
            }
            around(list);
        })
    }

    pub(super) fn stream_out(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let (device, [buffer, filled_size_buffer]) =
            (&self.gpu.device, &self.pair(input, is_buffer)?);
        let root = RootSignatureDesc::new([RootParameter::constants(1, 0)]);
        let root = device
            .create_root_signature(&root.with_flags(RootSignatureFlags::ALLOW_STREAM_OUTPUT))
            .ok()?;
        let entry = |input: &mut Input<'_>| StreamOutputEntry {
            start_component: input.word(2) as u8,
            output_slot: input.word(1) as u8,
            ..StreamOutputEntry::new("LOCATION", input.word(1), input.count(2) as u8)
        };
        let stream_output = StreamOutputDesc {
            entries: [vec![entry(input)], input.some(1, entry)].concat(),
            strides: input.some(1, |input| input.aligned(64, 16) as u32),
            rasterized_stream: input.maybe(|input| input.word(1)),
        };
        let state = GraphicsState { stream_output, ..GraphicsState::default() };
        let vertex = shader!("numbered");
        let pipeline = device
            .create_graphics_pipeline_state(&GraphicsPipelineDesc::new(&root, vertex, None, state))
            .ok()?;
        let uses = [buffer, filled_size_buffer].map(|it| (it, States::STREAM_OUT));
        using(input, list, &uses, |input, list| {
            let [offset, size_in_bytes, filled_size_offset] = [buffer, buffer, filled_size_buffer]
                .map(|it| input.aligned(it.desc().width / 2, 4));
            let view = StreamOutputBufferView {
                buffer,
                offset,
                size_in_bytes,
                filled_size_buffer,
                filled_size_offset,
            };
            set_graphics(list, &pipeline);
            set_viewport(list, 1, 1);
            list.set_graphics_root_32bit_constant(0, 1, 0);
            list.so_set_targets(input.word(1), &[(!input.one_in(8)).then_some(view)]);
            list.draw_instanced(input.below(7), 1, 0, 0);
        })
    }
}
