//! Records the uses of subjects, and checks what they read.
//!
//! Barriers reach Vulkan as global ones, so any other in the list could stand in for the one under
//! test. Hence every source is made beforehand, and every read has a destination of its own.

use std::collections::HashMap;

use douze::{ResourceStates as States, *};
use douze_tests::{Gpu, Result, set_viewport, words_of};

use super::pipelines::{
    CELL_AND_BITS, CONSTANT, DESTINATION, Program, REPORT, SOURCE, root_signature,
};
use super::subject::{CELL_STRIDE, Kind, Subject};

/// Writes store 1 to this in turn, so that a stale cell differs from a fresh one.
const VALUES: u32 = 7;

/// The reads of each state that need only a pipeline.
const READERS: [(States, Program); 7] = [
    (States::VERTEX_AND_CONSTANT_BUFFER, Program::ReadVertex),
    (States::VERTEX_AND_CONSTANT_BUFFER, Program::ReadConstant),
    (States::INDEX_BUFFER, Program::ReadIndex),
    (States::NON_PIXEL_SHADER_RESOURCE, Program::ReadInCompute),
    (States::PIXEL_SHADER_RESOURCE, Program::ReadInPixel),
    (States::INDIRECT_ARGUMENT, Program::CountGroups),
    (States::DEPTH_READ, Program::TestDepth),
];

pub struct Bench<'a> {
    /// What is being proved, for the message of a failure.
    pub story: String,
    gpu: &'a Gpu,
    list: CommandList,
    allocator: CommandAllocator,
    root: RootSignature,
    pipelines: HashMap<(Program, Kind), PipelineState>,
    write_count: u32,
    /// For each value, a resource to copy it from and, if the subject can be resolved to, another.
    sources: Vec<Vec<Resource>>,
    /// Buffers that should come to hold one word each.
    reports: Vec<(String, Resource, u32)>,
    /// Textures that were copied or resolved to, and are not read yet.
    copies: Vec<(String, Subject)>,
}

impl<'a> Bench<'a> {
    pub fn new(gpu: &'a Gpu, kind: Kind) -> Result<Self> {
        let allocator = gpu.device.create_command_allocator(CommandListType::Direct);
        let mut bench = Self {
            story: String::new(),
            gpu,
            list: gpu.device.create_command_list(&allocator)?,
            allocator,
            root: root_signature(gpu)?,
            pipelines: HashMap::new(),
            write_count: 0,
            sources: Vec::new(),
            reports: Vec::new(),
            copies: Vec::new(),
        };
        for bits in (1..=VALUES).map(|value| kind.bits(value)) {
            let mut sources = vec![bench.source(kind, bits, States::COPY_SOURCE)?];
            if kind.has_use_for(States::RESOLVE_DEST) {
                sources.push(bench.source(kind.with_samples(4), bits, States::RESOLVE_SOURCE)?);
            }
            bench.sources.push(sources);
        }
        bench.submit()?;
        Ok(bench)
    }

    /// A resource in `state` that has `bits` in every cell.
    fn source(&mut self, kind: Kind, bits: u32, state: States) -> Result<Resource> {
        let drawn = match kind {
            Kind::Buffer => return Ok(self.gpu.upload(&bits.to_le_bytes())?),
            Kind::Colour(_) => States::RENDER_TARGET,
            Kind::Depth(_) => States::DEPTH_WRITE,
        };
        let mut source = Subject::new(self.gpu, kind, drawn.into())?;
        (0..2).try_for_each(|cell| self.run(Program::Paint, &source, cell, bits, None))?;
        self.enter(&mut source, state.into());
        Ok(source.resource)
    }

    /// Transitions the subject, unless it is in `state` already.
    pub fn enter(&mut self, subject: &mut Subject, state: State) {
        if subject.state != state {
            self.list.transition(&subject.resource, subject.state, state);
            subject.state = state;
        }
    }

    pub fn write_in(&mut self, subject: &mut Subject, state: States) -> Result<()> {
        // Unordered writes need a barrier between them, and a transition serves every state.
        if subject.state.states == state {
            self.enter(subject, States::COPY_SOURCE.into());
        }
        self.enter(subject, state.into());
        self.write(subject)
    }

    /// Reads both cells in a compute shader.
    pub fn read_back(&mut self, subject: &mut Subject) -> Result<()> {
        self.enter(subject, States::NON_PIXEL_SHADER_RESOURCE.into());
        self.read_with(Program::ReadInCompute, subject)
    }

    /// Uses the subject in every way that its state allows.
    pub fn exercise(&mut self, subject: &mut Subject) -> Result<()> {
        let states = subject.state.states & subject.kind.uses();
        if subject.state.states == States::COMMON {
            // A read promotes it, and the end of the submission has it decay.
            self.read_with(Program::ReadInCompute, subject)?;
            return self.submit();
        } else if states.is_write() {
            return self.write(subject);
        } else if states == States::DEPTH_READ | States::PIXEL_SHADER_RESOURCE {
            return self.read_with(Program::TestAndSampleDepth, subject);
        }
        for (_, program) in READERS.into_iter().filter(|&(state, _)| states.contains(state)) {
            self.read_with(program, subject)?;
        }
        if states.intersects(States::COPY_SOURCE | States::RESOLVE_SOURCE) {
            self.read_by_transfer(subject, states.contains(States::RESOLVE_SOURCE))?;
        }
        Ok(())
    }

    /// Writes one cell and keeps the other, unless the command takes whole textures.
    fn write(&mut self, subject: &mut Subject) -> Result<()> {
        self.write_count += 1;
        let (value, cell) = (self.write_count % VALUES, self.write_count % 2);
        let (bits, sources) = (subject.kind.bits(value + 1), &self.sources[value as usize]);
        let resource = &subject.resource;
        match (subject.state.states, subject.kind) {
            (States::COPY_DEST, Kind::Buffer) => {
                self.list.copy_buffer_region(
                    resource,
                    (cell * CELL_STRIDE).into(),
                    &sources[0],
                    0,
                    4,
                );
            }
            (States::COPY_DEST, _) => {
                self.list.copy_resource(resource, &sources[0]);
                subject.cells = [bits; 2];
            }
            (States::RESOLVE_DEST, kind) => {
                self.list.resolve_subresource_region(resource, &sources[1], &resolve(kind));
                subject.cells = [bits; 2];
            }
            (States::UNORDERED_ACCESS, _) => {
                self.run(Program::WriteUnordered, subject, cell, bits, None)?
            }
            (States::STREAM_OUT, _) => self.run(Program::Stream, subject, cell, bits, None)?,
            _ => self.run(Program::Paint, subject, cell, bits, None)?,
        }
        subject.cells[cell as usize] = bits;
        Ok(())
    }

    fn read_with(&mut self, program: Program, subject: &Subject) -> Result<()> {
        for (cell, bits) in (0..).zip(subject.cells) {
            let report = self.expect(format!("cell {cell} by {program:?}"), bits)?;
            self.run(program, subject, cell, bits, Some(&report))?;
        }
        Ok(())
    }

    fn read_by_transfer(&mut self, subject: &Subject, resolves: bool) -> Result<()> {
        if subject.kind == Kind::Buffer {
            for (cell, bits) in (0..).zip(subject.cells) {
                let report = self.expect(format!("cell {cell} by a copy"), bits)?;
                self.list.copy_buffer_region(
                    &report,
                    0,
                    &subject.resource,
                    (cell * CELL_STRIDE).into(),
                    4,
                );
            }
            return Ok(());
        }
        let (kind, state) = match resolves {
            true => (subject.kind.with_samples(1), States::RESOLVE_DEST),
            false => (subject.kind, States::COPY_DEST),
        };
        let copy = Subject { cells: subject.cells, ..Subject::new(self.gpu, kind, state.into())? };
        match resolves {
            true => self.list.resolve_subresource_region(
                &copy.resource,
                &subject.resource,
                &resolve(kind),
            ),
            false => self.list.copy_resource(&copy.resource, &subject.resource),
        }
        self.copies.push((format!("{}, into {state}", self.story), copy));
        Ok(())
    }

    /// A word of zero that shaders and copies can write, and that must come to hold `bits`.
    fn expect(&mut self, what: String, bits: u32) -> Result<Resource> {
        let heap = HeapProperties::custom(CpuPageProperty::WriteBack, MemoryPool::L0);
        let desc = ResourceDesc::buffer(4).with_flags(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        let report = self.gpu.device.create_committed_resource(
            heap,
            HeapFlags::NONE,
            &desc,
            States::COMMON,
        )?;
        self.reports.push((format!("{}: {what}", self.story), report.clone(), bits));
        Ok(report)
    }

    /// Draws or dispatches `program` on one cell.
    fn run(
        &mut self,
        program: Program,
        subject: &Subject,
        cell: u32,
        bits: u32,
        report: Option<&Resource>,
    ) -> Result<()> {
        let key = (program, subject.kind);
        if !self.pipelines.contains_key(&key) {
            self.pipelines.insert(key, program.build(self.gpu, &self.root, subject.kind)?);
        }
        self.list.set_pipeline_state(&self.pipelines[&key]);
        self.list.set_descriptor_heaps(&[&subject.views]);
        match program.is_compute() {
            true => self.dispatch(program, subject, [cell, bits], report),
            false => self.draw(program, subject, [cell, bits], report),
        }
    }

    fn dispatch(
        &mut self,
        program: Program,
        subject: &Subject,
        constants: [u32; 2],
        report: Option<&Resource>,
    ) -> Result<()> {
        let (list, offset) = (&mut self.list, (constants[0] * CELL_STRIDE).into());
        list.set_compute_root_signature(&self.root);
        list.set_compute_root_32bit_constants(CELL_AND_BITS, &constants, 0);
        list.set_compute_root_descriptor_table(SOURCE, subject.views.gpu(0));
        list.set_compute_root_descriptor_table(DESTINATION, subject.views.gpu(1));
        report.inspect(|&report| list.set_compute_root_unordered_access_view(REPORT, report, 0));
        if program == Program::ReadConstant {
            list.set_compute_root_constant_buffer_view(CONSTANT, &subject.resource, offset);
        }
        if program == Program::CountGroups {
            let signature = CommandSignatureDesc::new(IndirectArgumentType::Dispatch).check()?;
            // SAFETY: a cell is a small number, and ones follow it.
            unsafe { list.execute_indirect(&signature, 1, &subject.resource, offset, None) };
        } else {
            list.dispatch(1, 1, 1);
        }
        Ok(())
    }

    fn draw(
        &mut self,
        program: Program,
        subject: &Subject,
        constants: [u32; 2],
        report: Option<&Resource>,
    ) -> Result<()> {
        let (list, buffer, cell) = (&mut self.list, &subject.resource, constants[0]);
        list.set_graphics_root_signature(&self.root);
        // In a buffer the bits are no depth, but so small a float that nothing is clipped.
        list.set_graphics_root_32bit_constants(CELL_AND_BITS, &constants, 0);
        list.set_graphics_root_descriptor_table(SOURCE, subject.views.gpu(0));
        report.inspect(|&report| list.set_graphics_root_unordered_access_view(REPORT, report, 0));
        set_viewport(list, 2, 1);
        let [writable, read_only] = [0, 1].map(|slot| subject.targets.cpu(slot));
        match (program, subject.kind) {
            (Program::Paint, Kind::Colour(_)) => list.om_set_render_targets(&[writable], None),
            (Program::Paint, _) => list.om_set_render_targets(&[], Some(writable)),
            (Program::TestDepth | Program::TestAndSampleDepth, _) => {
                list.om_set_render_targets(&[], Some(read_only))
            }
            _ => list.om_set_render_targets(&[], None),
        }
        list.ia_set_primitive_topology(match program.draws_a_point() {
            true => PrimitiveTopology::PointList,
            false => PrimitiveTopology::TriangleList,
        });
        match program {
            Program::ReadVertex => {
                list.ia_set_vertex_buffers(0, &[VertexBufferView::new(buffer, CELL_STRIDE)]);
                list.draw_instanced(1, 1, cell, 0);
            }
            Program::ReadIndex => {
                list.ia_set_index_buffer(IndexBufferView::new(buffer, Format::R32Uint));
                list.draw_indexed_instanced(1, 1, cell * CELL_STRIDE / 4, 0, 0);
            }
            Program::Stream => {
                let (offset, filled_size_buffer) =
                    ((cell * CELL_STRIDE).into(), &self.gpu.buffer(4)?);
                let view = StreamOutputBufferView {
                    buffer,
                    offset,
                    size_in_bytes: 4,
                    filled_size_buffer,
                    filled_size_offset: 0,
                };
                list.so_set_targets(0, &[Some(view)]);
                list.draw_instanced(1, 1, 0, 0);
            }
            _ => list.draw_instanced(3, 1, 0, 0),
        }
        Ok(())
    }

    fn submit(&mut self) -> Result<()> {
        self.list.close()?;
        self.gpu.queue.execute_command_lists(&[&self.list])?;
        self.allocator.reset()?;
        Ok(self.list.reset(&self.allocator)?)
    }

    /// Runs all that was recorded and compares every read with the model. Says how many there were.
    pub fn check(&mut self, subject: &mut Subject) -> Result<usize> {
        let story = self.story.clone();
        for (copy_story, mut copy) in std::mem::take(&mut self.copies) {
            self.story = copy_story;
            self.read_back(&mut copy)?;
        }
        self.story = story;
        self.submit()?;
        if subject.kind == Kind::Buffer {
            subject.state = States::COMMON.into();
        }
        self.gpu.queue.wait_idle()?;
        let reports = std::mem::take(&mut self.reports);
        for (what, report, bits) in &reports {
            assert_eq!(words_of(&report.read_to_vec()?), [*bits], "{what}");
        }
        Ok(reports.len())
    }
}

fn resolve(kind: Kind) -> ResolveRegion {
    let mode = if let Kind::Depth(_) = kind { ResolveMode::Max } else { ResolveMode::Average };
    ResolveRegion::new(kind.read_format(), mode)
}
