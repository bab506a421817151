//! GPU-based validation of bindless accesses.

use douze::{ResourceStates as S, *};
use douze_tests::{Gpu, Result, require, scenarios, set_graphics, shader};

use crate::binding::bindless::range_pipeline;
use crate::binding::descriptors::{load, number, start_loading};

scenarios![
    a_null_read_names_its_dispatch_register_and_index,
    a_state_counts_as_it_was_at_the_dispatch,
    each_stage_of_a_draw_needs_its_own_state,
    a_long_list_is_checked_to_its_end_each_time_that_it_runs,
];

/// A device with validation, on which each `load` reads the four descriptors after its table's first.
struct Stage {
    gpu: Gpu,
    pipeline: PipelineState,
    views: DescriptorHeap,
    results: Resource,
    /// In the heap from descriptor 1 on, each holding its own index.
    textures: Vec<Resource>,
}

impl Stage {
    fn new(gpu: &Gpu) -> Result<Self> {
        require!(gpu.has_gpu_descriptors(), "bindless");
        let gpu = gpu.another(|options| options.gpu_validation = true)?;
        let (pipeline, views, results) = (range_pipeline(&gpu)?, gpu.views(8)?, gpu.results(8)?);
        let textures =
            (1..6).map(|at| number(&gpu, at, views.cpu(at))).collect::<douze::Result<_>>()?;
        Ok(Self { gpu, pipeline, views, results, textures })
    }

    fn record(&self, commands: impl FnOnce(&mut CommandList)) -> douze::Result<CommandList> {
        self.gpu.record(CommandListType::Direct, |list| {
            start_loading(list, &self.pipeline, &self.views, &self.results);
            commands(list);
        })
    }

    /// The text of each warning that `list` gets.
    fn run(&self, list: &CommandList) -> Result<Vec<String>> {
        self.gpu.queue.execute_command_lists(&[list])?;
        self.gpu.queue.wait_idle()?;
        Ok(self.gpu.take_advice().iter().map(Report::to_string).collect())
    }
}

fn a_null_read_names_its_dispatch_register_and_index(gpu: &Gpu) -> Result<()> {
    let stage = &mut Stage::new(gpu)?;
    let list = stage.record(|list| {
        load(list, 0, stage.views.gpu(0));
        load(list, 4, stage.views.gpu(1));
    })?;
    assert_eq!(stage.run(&list)?, [""; 0]);
    assert_eq!(stage.gpu.read_words(&stage.results)?, [1, 2, 3, 4, 2, 3, 4, 5]);

    stage.textures.pop();
    let [dropped] = &stage.run(&list)?[..] else { panic!("expected one report") };
    assert!(
        dropped.contains("in dispatch 1 of its list")
            && dropped.contains("element 3 of t0 (space2)"),
        "{dropped}"
    );
    assert!(dropped.contains("resource is gone") && dropped.contains(file!()), "{dropped}");

    let null = ShaderResourceViewDesc::texture_2d(Format::R32Uint);
    stage.gpu.device.create_shader_resource_view(None, Some(&null), stage.views.cpu(5))?;
    let reports = stage.run(&stage.record(|list| load(list, 0, stage.views.gpu(4)))?)?;
    let [blank, outside] = &reports[..] else { panic!("{reports:?}") };
    assert!(blank.contains("element 1 of t0") && blank.contains("never written"), "{blank}");
    assert!(outside.contains("element 3 of t0") && outside.contains("past the end"), "{outside}");
    Ok(())
}

fn a_state_counts_as_it_was_at_the_dispatch(gpu: &Gpu) -> Result<()> {
    let stage = Stage::new(gpu)?;
    let (texture, read) = (&stage.textures[2], S::NON_PIXEL_SHADER_RESOURCE);
    texture.set_name("third");
    let list = stage.record(|list| {
        load(list, 0, stage.views.gpu(0));
        list.transition(texture, read, S::PIXEL_SHADER_RESOURCE);
        load(list, 4, stage.views.gpu(1));
        list.transition(texture, S::PIXEL_SHADER_RESOURCE, read);
        load(list, 0, stage.views.gpu(0));
        list.transition(texture, read, S::COPY_DEST);
    })?;
    assert_eq!(stage.run(&list)?, [""; 0]);
    let [report] = &stage.gpu.take_messages()[..] else { panic!("expected one report") };
    assert!(
        report.starts_with("\"third\", subresource 0: in dispatch 1 of its list")
            && report.contains("element 1 of t0"),
        "{report}"
    );
    assert!(report.contains("it was in PIXEL_SHADER_RESOURCE"), "{report}");
    Ok(())
}

fn each_stage_of_a_draw_needs_its_own_state(gpu: &Gpu) -> Result<()> {
    let stage = Stage::new(gpu)?;
    let device = &stage.gpu.device;
    let table =
        RootParameter::table([DescriptorRange::srv(DescriptorRange::UNBOUNDED, 0).with_space(2)]);
    let root = device
        .create_root_signature(&RootSignatureDesc::new([RootParameter::constants(1, 0), table]))?;
    let (vertex, pixel) = (shader!("debug_indexed_vertex"), shader!("debug_indexed_pixel"));
    let state = GraphicsState::new(&[Format::R32Uint]);
    let pipeline = device
        .create_graphics_pipeline_state(&GraphicsPipelineDesc::new(&root, vertex, pixel, state))?;
    let target = stage.gpu.target(ResourceDesc::texture_2d(Format::R32Uint, 2, 2))?;
    let list = stage.record(|list| {
        for texture in &stage.textures {
            list.transition(texture, S::COMMON, S::PIXEL_SHADER_RESOURCE);
        }
        set_graphics(list, &pipeline);
        target.set(list, None);
        list.set_graphics_root_32bit_constant(0, 3, 0);
        list.set_graphics_root_descriptor_table(1, stage.views.gpu(1));
        list.draw_instanced(3, 1, 0, 0);
    })?;
    assert_eq!(stage.run(&list)?, [""; 0]);
    let [report] = &stage.gpu.take_messages()[..] else { panic!("expected one report") };
    assert!(
        report.contains("in draw 0 of its list")
            && report.contains("element 3 of t0")
            && report.contains("needs NON_PIXEL"),
        "{report}"
    );
    assert_eq!(target.texels(&stage.gpu)?, [1, 2, 1, 2]);
    Ok(())
}

fn a_long_list_is_checked_to_its_end_each_time_that_it_runs(gpu: &Gpu) -> Result<()> {
    let stage = &mut Stage::new(gpu)?;
    let list = stage.record(|list| {
        (0..600).for_each(|index| load(list, 0, stage.views.gpu((index == 599).into())));
    })?;
    assert_eq!(stage.run(&list)?, [""; 0]);
    stage.textures.pop();
    assert!(matches!(&stage.run(&list)?[..], [report] if report.contains("dispatch 599")));
    Ok(())
}
