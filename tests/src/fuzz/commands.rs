//! The commands of a sequence. Most come between the barriers that make them legal.

use douze::{ResourceStates as States, *};

use super::calls::{DESCRIPTORS, World};
use super::input::Input;
use crate::{paint, set_compute, set_graphics, set_viewport, shader};

pub(super) fn is_buffer(resource: &Resource) -> bool {
    resource.desc().is_buffer()
}

fn is_texture(resource: &Resource) -> bool {
    !is_buffer(resource)
}

pub(super) fn allows(flag: ResourceFlags) -> impl Fn(&Resource) -> bool {
    move |resource| resource.desc().flags.contains(flag)
}

/// Records `command` while each resource is in its state, or now and then without the barriers.
pub(super) fn using(
    input: &mut Input<'_>,
    list: &mut CommandList,
    uses: &[(&Resource, States)],
    command: impl FnOnce(&mut Input<'_>, &mut CommandList),
) -> Option<()> {
    let mut moves = Vec::new();
    for &(resource, state) in if input.one_in(16) { &[] } else { uses } {
        let (rules, is_new) = (resource.state_rules(), moves.iter().all(|&(it, _)| it != resource));
        if is_new && rules.allows_transition(list.list_type(), rules.initial_state(), state) {
            moves.push((resource, [rules.initial_state(), state]));
        }
    }
    moves.iter().for_each(|&(resource, [rest, state])| list.transition(resource, rest, state));
    command(input, list);
    moves.iter().for_each(|&(resource, [rest, state])| list.transition(resource, state, rest));
    Some(())
}

impl World<'_> {
    /// Records one command, unless what it needs is missing or cannot be made.
    pub(super) fn command(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        match input.below(23) {
            0..5 => self.copy(input, list),
            5..8 => self.clear(input, list),
            8 => self.resolve(input, list),
            9 | 10 => self.barrier(input, list),
            11 => self.dispatch(input, list),
            12 => self.draw(input, list, |_| {}),
            13 => self.query(input, list),
            16..19 => self.probe(input, list),
            19..22 => self.disorder(input, list),
            15 => self.stream_out(input, list),
            14 => {
                let buffer = self.find(input, is_buffer)?;
                using(input, list, &[(&buffer, States::PREDICATION)], |input, list| {
                    let (offset, op) =
                        (input.aligned(buffer.desc().width, 8), input.pick(PredicationOp::ALL));
                    list.set_predication((!input.one_in(4)).then_some(&buffer), offset, op);
                })
            }
            _ => {
                match input.below(4) {
                    0 => list.begin_event("an\0event"),
                    1 => list.end_event(),
                    2 => list.set_marker(""),
                    _ => list.clear_state(),
                }
                Some(())
            }
        }
    }

    fn copy(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let (way, to_buffer) = (input.below(7), input.one_in(2));
        let [to, from] = &match way {
            0..4 if input.one_in(5) => {
                let both = self.find(input, if way == 0 { is_buffer } else { is_texture })?;
                [both.clone(), both]
            }
            0 => self.pair(input, is_buffer)?,
            1..4 => self.pair(input, is_texture)?,
            _ => {
                let suits = if way == 6 { Resource::is_reserved } else { is_texture };
                let (texture, buffer) = (self.find(input, suits)?, self.find(input, is_buffer)?);
                if to_buffer { [buffer, texture] } else { [texture, buffer] }
            }
        };
        using(
            input,
            list,
            &[(to, States::COPY_DEST), (from, States::COPY_SOURCE)],
            |input, list| {
                let (texture, buffer) = if to_buffer { (from, to) } else { (to, from) };
                let tiling = self.gpu.device.get_resource_tiling(texture);
                match (way, tiling) {
                    (0, _) => {
                        let [at, start] =
                            [to, from].map(|buffer| input.long(buffer.desc().width / 2));
                        list.copy_buffer_region(
                            to,
                            at,
                            from,
                            start,
                            input.long(from.desc().width / 2),
                        );
                    }
                    (1, _) => list.copy_resource(to, from),
                    (6, Ok(tiling)) => {
                        let flags = TileCopyFlags::from_bits_retain(input.unless(
                            8,
                            2 << u32::from(to_buffer),
                            |it| it.bits(3),
                        ));
                        list.copy_tiles(
                            texture,
                            input.tile_region(tiling),
                            buffer,
                            input.aligned(1024, 512),
                            flags,
                        );
                    }
                    _ => {
                        let index = input.subresource(texture.desc());
                        let [destination, source] = [to, from].map(|end| match way > 3 {
                            true if end == buffer => {
                                CopyLocation::footprint(end, input.footprint(texture.desc(), index))
                            }
                            true => CopyLocation::subresource(end, index),
                            false => CopyLocation::subresource(end, input.subresource(end.desc())),
                        });
                        let position =
                            input.unless(2, Position::default(), |it| it.position(texture.desc()));
                        let area = input.maybe(|input| input.texel_box(texture.desc()));
                        list.copy_texture_region(destination, position, source, area);
                    }
                }
            },
        )
    }

    fn clear(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let (flag, state) = input.pick(&[
            (ResourceFlags::ALLOW_RENDER_TARGET, States::RENDER_TARGET),
            (ResourceFlags::ALLOW_DEPTH_STENCIL, States::DEPTH_WRITE),
            (ResourceFlags::ALLOW_UNORDERED_ACCESS, States::UNORDERED_ACCESS),
        ]);
        let (device, resource) = (&self.gpu.device, &self.find(input, allows(flag))?);
        let (desc, rects) = (resource.desc(), &input.some(2, Input::rect));
        let values = [(); 4].map(|()| input.float());
        using(input, list, &[(resource, state)], |input, list| {
            if input.one_in(5) {
                let (first_subresource, subresource_count) =
                    (input.subresource(desc), input.count(2));
                let region = DiscardRegion { rects, first_subresource, subresource_count };
                list.discard_resource(resource, input.one_in(2).then_some(&region));
            } else if state == States::RENDER_TARGET {
                let view =
                    device.render_target_view(resource, input.maybe(|it| it.rtv(desc)).as_ref());
                view.iter().for_each(|view| list.clear_render_target_view(view, values, rects));
            } else if state == States::DEPTH_WRITE {
                let view =
                    device.depth_stencil_view(resource, input.maybe(|it| it.dsv(desc)).as_ref());
                let flags = ClearFlags::from_bits_retain(input.count(3));
                view.iter()
                    .for_each(|it| list.clear_depth_stencil_view(it, flags, values[0], 1, rects));
            } else if let Ok(view) =
                device.unordered_access_view(resource, input.maybe(|it| it.uav(desc)).as_ref())
            {
                match input.one_in(2) {
                    true => list.clear_unordered_access_view_float(&view, values, rects),
                    false => list.clear_unordered_access_view_uint(
                        &view,
                        values.map(f32::to_bits),
                        rects,
                    ),
                }
            }
        })
    }

    /// A resolve or a transcode, most often into a new texture that suits.
    fn resolve(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let from =
            self.find(input, |it| it.desc().is_multisampled() || it.desc().format.is_feedback())?;
        let (desc, mode) = match from.desc().decoded_feedback_desc() {
            Ok(decoded) => (decoded, ResolveRegion::DECODE_FEEDBACK),
            Err(_) => (
                from.get_desc().with_samples(1),
                ResolveRegion::new(from.desc().format, ResolveMode::Average),
            ),
        };
        let suited = self.gpu.committed(&desc, States::COMMON).ok().filter(|_| !input.one_in(4));
        let mut ends = [suited.or_else(|| self.find(input, |_| true))?, from];
        ends.rotate_left(input.one_in(8).into());
        let [to, from] = &ends;
        let mut region = input.unless(2, mode, |input| {
            let region =
                ResolveRegion::new(input.format_like(desc.format), input.pick(ResolveMode::ALL));
            region.with_subresources(input.subresource(to.desc()), input.subresource(from.desc()))
        });
        if input.one_in(3) {
            region = region.with_rect([input.word(4), input.word(4)], input.rect());
        }
        let uses = [(to, States::RESOLVE_DEST), (from, States::RESOLVE_SOURCE)];
        using(input, list, &uses, |_, list| list.resolve_subresource_region(to, from, &region))
    }

    fn barrier(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let resource = &self.find(input, |_| true)?;
        let (rest, other) =
            (resource.state_rules().initial_state(), States::from_bits_retain(input.bits(25)));
        let index = input.unless(2, ALL_SUBRESOURCES, |input| input.subresource(resource.desc()));
        let transition =
            |before, after| ResourceBarrier::subresource_transition(resource, index, before, after);
        let flags = BarrierFlags::from_bits_retain(input.unless(4, 0, |input| input.bits(2)));
        match input.below(6) {
            0 => list.resource_barrier(&[transition(rest, other).with_flags(flags)]),
            1 => list.resource_barrier(&[transition(rest, other), transition(other, rest)]),
            2 => list.resource_barrier(&[ResourceBarrier::Uav(input.maybe(|_| resource))]),
            3 => {
                let before = input.among(&self.resources).filter(|_| input.one_in(2));
                list.resource_barrier(&[ResourceBarrier::Aliasing {
                    before,
                    after: Some(resource),
                }]);
            }
            _ => {
                let [before, mut after] = [rest, other].map(States::to_enhanced);
                match input.below(8) {
                    0 => after.sync = BarrierSync::from_bits_retain(input.bits(32)),
                    1 => after.access = BarrierAccess::from_bits_retain(input.bits(32)),
                    2 => after.layout = input.pick(BarrierLayout::ALL),
                    _ => {}
                }
                let mut range = resource.desc().all_subresources();
                (range.first_mip, range.mip_count) = (input.word(2), input.count(4));
                (range.slice_count, range.plane_count) = (input.word(4), input.word(3));
                let (way, is_split) = (input.below(6), input.one_in(8));
                let barrier = |before, after| match way {
                    0 => Barrier::global(before, after),
                    _ if is_buffer(resource) != (way == 5) => {
                        Barrier::buffer(resource, before, after)
                    }
                    4 => Barrier::subresources(resource, range, before, after),
                    1 => Barrier::discard(resource, after),
                    _ => Barrier::subresources(resource, index, before, after),
                };
                let (there, back) = (barrier(before, after), barrier(after, before));
                match is_split {
                    true => list.barrier(&[there.begin(), there.end(), back]),
                    false => list.barrier(&[there, back]),
                }
            }
        }
        Some(())
    }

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

    fn dispatch(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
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
    fn draw(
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

    fn stream_out(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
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

    /// A query around another command or two, and its results.
    fn query(&self, input: &mut Input<'_>, list: &mut CommandList) -> Option<()> {
        let (heap_type, query) = input.pick(&[
            (QueryHeapType::Occlusion, QueryType::Occlusion),
            (QueryHeapType::Occlusion, QueryType::BinaryOcclusion),
            (QueryHeapType::Timestamp, QueryType::Timestamp),
            (QueryHeapType::CopyQueueTimestamp, QueryType::Timestamp),
        ]);
        let query = input.unless(10, query, |input| input.pick(QueryType::ALL));
        let heap = self.gpu.device.create_query_heap(&QueryHeapDesc::new(heap_type, 3)).ok()?;
        let (index, mut is_open) = (input.word(3), query == QueryType::Timestamp);
        let mut toggle = |list: &mut CommandList| {
            if is_open {
                list.end_query(&heap, query, index)
            } else {
                list.begin_query(&heap, query, index)
            }
            is_open = !is_open || query == QueryType::Timestamp;
        };
        if input.one_in(3) {
            self.draw(input, list, toggle)?;
        } else {
            toggle(list);
            input.some(2, |input| self.command(input, list));
            toggle(list);
        }
        let buffer = &self.find(input, is_buffer)?;
        using(input, list, &[(buffer, States::COPY_DEST)], |input, list| {
            let offset = input.aligned(buffer.desc().width, 8);
            list.resolve_query_data(&heap, query, input.word(2), input.word(3), buffer, offset);
        })
    }
}
