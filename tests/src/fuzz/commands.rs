//! The commands of a sequence. Most come between the barriers that make them legal.

use douze::{ResourceStates as States, *};

use super::calls::World;
use super::input::Input;

pub(super) fn is_buffer(resource: &Resource) -> bool {
    resource.desc().is_buffer()
}

pub(super) fn is_texture(resource: &Resource) -> bool {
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
