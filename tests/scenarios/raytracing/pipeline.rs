//! The pipeline that most scenarios trace with. Its shaders are in `shaders/tests/rays.hlsl`.

use douze::{LocalArgument::Constants, *};
use douze_tests::{Gpu, Result, library};

use super::scene::{Found, GRID, RAYS, Scene};

/// The tags of the miss record, and of the first hit group record.
pub const SKY: u32 = 5;
pub const FIRST_TAG: u32 = 40;
pub const WHOLE_GRID: [u32; 3] = [GRID, GRID, 1];

/// What the pipelines are made from.
pub struct Parts {
    pub library: ShaderLibrary,
    /// The mask and the first result, the results, and the scene.
    pub global: RootSignature,
    /// The tag.
    pub tagged: RootSignature,
}

pub fn global_signature(gpu: &Gpu, scene: RootParameter) -> Result<RootSignature> {
    let desc =
        RootSignatureDesc::new([RootParameter::constants(2, 0), RootParameter::uav(0), scene]);
    Ok(gpu.device.create_root_signature(&desc)?)
}

pub fn local_signature(gpu: &Gpu, desc: RootSignatureDesc) -> Result<RootSignature> {
    Ok(gpu
        .device
        .create_root_signature(&desc.with_flags(RootSignatureFlags::LOCAL_ROOT_SIGNATURE))?)
}

/// Groups for the three instances of [`Scene::of_everything`].
pub fn hit_groups() -> [HitGroupDesc; 3] {
    [
        HitGroupDesc::triangles("Solid").with_closest_hit("Paint"),
        HitGroupDesc::triangles("Holed").with_closest_hit("Paint").with_any_hit("Holes"),
        HitGroupDesc::procedural("Chess", "Board").with_closest_hit("PaintSquare"),
    ]
}

impl Parts {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        super::require_rays(gpu)?;
        let tag = RootSignatureDesc::new([RootParameter::constants(1, 0).with_space(1)]);
        let global = global_signature(gpu, RootParameter::srv(0))?;
        Ok(Self { library: library!("rays"), global, tagged: local_signature(gpu, tag)? })
    }

    /// These shaders, with both root signatures as defaults.
    pub fn desc(&self, object_type: StateObjectType, shaders: &[&str]) -> StateObjectDesc<'_> {
        StateObjectDesc::new(object_type)
            .with(Subobject::Library(&self.library, shaders.iter().map(|&it| it.into()).collect()))
            .with_root_signature(&self.global)
            .with(Subobject::LocalRootSignature(&self.tagged))
            .with_limits(16, 8, 1)
    }

    /// A pipeline of `Start`, `Sky` and `Solid`.
    pub fn plain_desc(&self) -> StateObjectDesc<'_> {
        let [solid, ..] = hit_groups();
        self.desc(StateObjectType::RaytracingPipeline, &["Start", "Sky", "Paint"])
            .with_hit_group(solid)
    }
}

/// A pipeline with its table.
pub struct Tracer {
    pub global: RootSignature,
    pub pipeline: StateObject,
    pub table: ShaderTable,
}

impl Tracer {
    /// For scenes of up to three instances of opaque triangles.
    pub fn plain(gpu: &Gpu) -> Result<Self> {
        let parts = Parts::new(gpu)?;
        Self::new(
            gpu,
            &parts.global,
            gpu.device.create_state_object(&parts.plain_desc())?,
            &["Solid"; 3],
        )
    }

    /// The records of `groups` have the tags from [`FIRST_TAG`] on.
    pub fn new(
        gpu: &Gpu,
        global: &RootSignature,
        pipeline: StateObject,
        groups: &[&str],
    ) -> Result<Self> {
        let mut table = ShaderTableBuilder::new(&gpu.device, &pipeline);
        table.ray_generation("Start", &[Constants(&[])])?.miss("Sky", &[Constants(&[SKY])])?;
        for (group, tag) in groups.iter().zip(FIRST_TAG..) {
            table.hit_group(group, &[Constants(&[tag])])?;
        }
        Ok(Self { global: global.clone(), table: table.build()?, pipeline })
    }

    /// Sets all but the scene.
    pub fn set(&self, list: &mut CommandList, results: &Resource, mask: u8) {
        list.set_compute_root_signature(&self.global);
        list.set_compute_root_32bit_constants(0, &[mask.into(), 0], 0);
        list.set_compute_root_unordered_access_view(1, results, 0);
        list.set_pipeline_state1(&self.pipeline);
    }

    pub fn dispatch(&self, list: &mut CommandList) {
        // SAFETY: every instance of the scenarios has a record, and no ray goes deeper than allowed.
        unsafe { list.dispatch_rays(&self.table.dispatch_desc(0, WHOLE_GRID)) };
    }

    /// What the rays file, in the scene that `bind` sets.
    pub fn trace_with(
        &self,
        gpu: &Gpu,
        mask: u8,
        bind: impl FnOnce(&mut CommandList),
    ) -> Result<Vec<Found>> {
        let results = results(gpu, 1)?;
        gpu.run(|list| {
            self.set(list, &results, mask);
            bind(list);
            self.dispatch(list);
        })?;
        read(gpu, &results)
    }

    pub fn trace(&self, gpu: &Gpu, top_level: &Resource, mask: u8) -> Result<Vec<Found>> {
        self.trace_with(gpu, mask, |list| {
            list.set_compute_root_shader_resource_view(2, top_level, 0)
        })
    }

    /// Builds `scene`, and checks what every ray meets.
    #[track_caller]
    pub fn check(&self, gpu: &Gpu, scene: &Scene) -> Result<()> {
        assert_eq!(self.trace(gpu, &scene.build(gpu)?, 0xff)?, expected(scene, 0xff));
        Ok(())
    }
}

/// What a [`Tracer`] files.
pub fn expected(scene: &Scene, mask: u8) -> Vec<Found> {
    scene.expected(mask, |group| FIRST_TAG + group, SKY)
}

/// Room for the results of so many grids.
pub fn results(gpu: &Gpu, grids: u32) -> Result<Resource> {
    Ok(gpu.results((4 * grids * RAYS).into())?)
}

pub fn read(gpu: &Gpu, results: &Resource) -> Result<Vec<Found>> {
    Ok(gpu.read_words(results)?.as_chunks().0.to_vec())
}
