//! GPU-based validation of bindless accesses.

use douze::{ResourceStates as S, *};
use douze_tests::{Gpu, Result, require, scenarios};

use crate::binding::bindless::range_pipeline;
use crate::binding::descriptors::{load, number, start_loading};

scenarios![
    a_null_read_names_its_dispatch_register_and_index,
    a_state_counts_as_it_was_at_the_dispatch,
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
        dropped.contains("in dispatch 1 of its list, `textures[3]` at t0 (space2)"),
        "{dropped}"
    );
    assert!(dropped.contains("resource is gone") && dropped.contains(file!()), "{dropped}");

    let null = ShaderResourceViewDesc::texture_2d(Format::R32Uint);
    stage.gpu.device.create_shader_resource_view(None, Some(&null), stage.views.cpu(5))?;
    let reports = stage.run(&stage.record(|list| load(list, 0, stage.views.gpu(4)))?)?;
    let [blank, outside] = &reports[..] else { panic!("{reports:?}") };
    assert!(blank.contains("`textures[1]`") && blank.contains("never written"), "{blank}");
    assert!(outside.contains("`textures[3]`") && outside.contains("past the end"), "{outside}");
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
        report.starts_with("\"third\", subresource 0: in dispatch 1 of its list, `textures[1]`"),
        "{report}"
    );
    assert!(report.contains("it was in PIXEL_SHADER_RESOURCE"), "{report}");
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
