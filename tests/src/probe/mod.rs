//! Probes: shaders that reach one element of one view, by each route that a shader has to it.
//!
//! A scenario makes a [`Subject`] whose contents it knows, writes its descriptor to a heap, and has
//! a [`Probe`] report what a shader finds there. The shaders are in `shaders/tests/probes.hlsl`.

mod subject;

use douze::{DescriptorRange as Range, RootParameter as Parameter, *};

pub use self::subject::{Kind, Subject};
use crate::{Gpu, set_compute, shader_for_profile};

/// The length of the array that a [`Route::Table`] probe declares.
pub const DECLARED: u32 = 2;

/// How a shader reaches its view.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Route {
    /// An array of [`DECLARED`] views, in a bounded range.
    Table,
    /// An unbounded array, in an unbounded range.
    Range,
    /// `ResourceDescriptorHeap`.
    Heap,
    /// A root descriptor.
    Root,
}

macro_rules! shaders {
    ($($route:ident $prefix:literal: $($kind:ident $name:literal),+;)+) => {
        &[$($((Route::$route, Kind::$kind, || {
            let from_slang = include_bytes!(concat!("../../spirv/probes/", $prefix, "_", $name, ".spv"));
            shader_for_profile(concat!("probes/", $prefix, "_", $name), from_slang)
        })),+),+]
    };
}

type Load = fn() -> Shader;

const SHADERS: &[(Route, Kind, Load)] = shaders! {
    Table "table":
        Constants "constants", Raw "raw", Structured "structured", Typed "typed",
        Texture1d "texture_1d", Texture1dArray "texture_1d_array",
        Texture2d "texture_2d", Texture2dArray "texture_2d_array",
        TextureMs "texture_ms", TextureMsArray "texture_ms_array", Texture3d "texture_3d",
        Cube "cube", CubeArray "cube_array", Float2d "float_2d", Int2d "int_2d",
        RwRaw "rw_raw", RwStructured "rw_structured", RwTyped "rw_typed",
        Rw1d "rw_1d", Rw1dArray "rw_1d_array", Rw2d "rw_2d", Rw2dArray "rw_2d_array", Rw3d "rw_3d";
    Range "range":
        Constants "constants", Raw "raw", Typed "typed",
        Texture2d "texture_2d", Texture2dArray "texture_2d_array",
        RwRaw "rw_raw", RwTyped "rw_typed", Rw2d "rw_2d";
    Heap "heap": Raw "raw", Texture2d "texture_2d", RwRaw "rw_raw";
    Root "root":
        Constants "constants", Raw "raw", Structured "structured",
        RwRaw "rw_raw", RwStructured "rw_structured";
};

/// What one dispatch of a probe does.
#[derive(Debug, Clone, Copy, Default)]
pub struct Access {
    /// The descriptor at which the table starts.
    pub table: u32,
    /// The index that the shader adds to that.
    pub index: u32,
    /// A word of a buffer, a slice of an array, or a column of any other texture.
    pub element: u32,
    operation: u32,
    value: u32,
}

impl Access {
    /// A read of the first element of a table's first view.
    pub const fn at(table: u32) -> Self {
        Self { table, index: 0, element: 0, operation: 0, value: 0 }
    }

    /// The same, on another view of the table.
    pub const fn index(self, index: u32) -> Self {
        Self { index, ..self }
    }

    /// The same, on another element.
    pub fn element(self, element: u32) -> Self {
        Self { element, ..self }
    }

    /// A write, which reports 0. A probe that cannot write reads instead.
    pub fn write(self, value: u32) -> Self {
        Self { operation: 1, value, ..self }
    }

    /// An atomic addition, which reports the old value. A probe that cannot write reads instead.
    pub fn add_atomically(self, value: u32) -> Self {
        Self { operation: 2, value, ..self }
    }

    /// A write, an addition and then a read, all of which report 0 through a null descriptor.
    pub fn every_operation(self) -> [Self; 3] {
        [self.write(0xdead), self.add_atomically(0xbeef), self]
    }
}

/// What a dispatch reports.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Found {
    /// The element.
    pub value: u32,
    /// The first answer of `GetDimensions`, in elements.
    pub size: u32,
}

/// The pipeline for one route to one kind of view.
pub struct Probe {
    /// How it reaches the view.
    pub route: Route,
    /// What it takes the view for.
    pub kind: Kind,
    pipeline: PipelineState,
}

impl std::fmt::Display for Probe {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "the {:?} probe of {:?}", self.route, self.kind)
    }
}

impl Probe {
    /// Whether it can use a descriptor of that kind. Compilers mark a UAV that is never written as
    /// read-only, and a view from the heap has no register to say otherwise, so it may be either.
    pub fn accepts(&self, kind: Kind) -> bool {
        let may_be_uav = self.route == Route::Heap && self.kind == Kind::Raw;
        self.kind.accepts(kind) || may_be_uav && Kind::RwRaw.accepts(kind)
    }

    /// The number of the root parameter that holds the table or the root descriptor.
    pub const PARAMETER: u32 = 2;

    /// The routes through a descriptor heap that the device has, each with its kinds.
    pub fn choices(gpu: &Gpu) -> impl Iterator<Item = (Route, Kind)> {
        let is_bindless = gpu.has_gpu_descriptors();
        SHADERS
            .iter()
            .map(|&(route, kind, _)| (route, kind))
            .filter(move |&(route, _)| route == Route::Table || is_bindless && route != Route::Root)
    }

    /// A probe for each of those choices that is for one of `kinds`.
    pub fn all(gpu: &Gpu, kinds: &[Kind]) -> Result<Vec<Self>> {
        let chosen = Self::choices(gpu).filter(|(_, kind)| kinds.contains(kind));
        chosen.map(|(route, kind)| Self::new(gpu, route, kind)).collect()
    }

    /// A probe whose root signature gives it just what it declares.
    pub fn new(gpu: &Gpu, route: Route, kind: Kind) -> Result<Self> {
        let parameter = match route {
            Route::Table => Some(Parameter::table([kind.range(DECLARED)])),
            Route::Range => Some(Parameter::table([kind.range(Range::UNBOUNDED)])),
            Route::Heap => None,
            Route::Root if kind == Kind::Constants => Some(Parameter::cbv(1)),
            Route::Root if kind.is_writable() => Some(Parameter::uav(1)),
            Route::Root => Some(Parameter::srv(1)),
        };
        Self::with_parameters(gpu, route, kind, parameter)
    }

    /// A probe with other root parameters from [`PARAMETER`](Self::PARAMETER) on.
    pub fn with_parameters(
        gpu: &Gpu,
        route: Route,
        kind: Kind,
        parameters: impl IntoIterator<Item = Parameter>,
    ) -> Result<Self> {
        let own = [Parameter::constants(5, 0), Parameter::uav(0)];
        let mut root = RootSignatureDesc::new(own.into_iter().chain(parameters));
        if route == Route::Heap {
            root = root.with_flags(RootSignatureFlags::CBV_SRV_UAV_HEAP_DIRECTLY_INDEXED);
        }
        if matches!(kind, Kind::Cube | Kind::CubeArray) {
            let nearest = SamplerDesc::new(Filter::MinMagMipPoint, TextureAddressMode::Clamp);
            root = root.with_static_sampler(StaticSamplerDesc::new(0, nearest));
        }
        let row = SHADERS.iter().find(|row| (row.0, row.1) == (route, kind));
        let shader = row.expect("probes.hlsl compiles this probe").2();
        let root = gpu.device.create_root_signature(&root)?;
        let desc = ComputePipelineDesc::new(&root, &shader);
        Ok(Self { route, kind, pipeline: gpu.device.create_compute_pipeline_state(&desc)? })
    }

    /// Sets the pipeline, and the buffer of [`Gpu::findings`] that it reports to.
    pub fn set(&self, list: &mut CommandList, findings: &Resource) {
        set_compute(list, &self.pipeline);
        list.set_compute_root_unordered_access_view(1, findings, 0);
    }

    /// Records one access, with whatever is bound, as finding number `number`.
    pub fn dispatch(&self, list: &mut CommandList, number: u32, access: Access) {
        let Access { table, index, element, operation, value } = access;
        let index = if self.route == Route::Heap { table.saturating_add(index) } else { index };
        list.set_compute_root_32bit_constants(0, &[number, index, element, operation, value], 0);
        list.dispatch(1, 1, 1);
        list.resource_barrier(&[ResourceBarrier::Uav(None)]);
    }

    /// Records accesses through `views`, as the findings from the first on.
    pub fn record(
        &self,
        list: &mut CommandList,
        views: &DescriptorHeap,
        findings: &Resource,
        accesses: &[Access],
    ) {
        list.set_descriptor_heaps(&[views]);
        self.set(list, findings);
        for (number, &access) in (0..).zip(accesses) {
            if self.route != Route::Heap {
                list.set_compute_root_descriptor_table(Self::PARAMETER, views.gpu(access.table));
            }
            self.dispatch(list, number, access);
        }
    }

    /// Runs accesses through `views` on the DIRECT queue.
    pub fn run(
        &self,
        gpu: &Gpu,
        views: &DescriptorHeap,
        accesses: &[Access],
    ) -> Result<Vec<Found>> {
        let findings = gpu.findings(accesses.len())?;
        gpu.submit(|list| self.record(list, views, &findings, accesses))?;
        gpu.read_findings(&findings)
    }

    /// Like [`run`](Self::run), without the sizes.
    pub fn values(
        &self,
        gpu: &Gpu,
        views: &DescriptorHeap,
        accesses: &[Access],
    ) -> Result<Vec<u32>> {
        Ok(self.run(gpu, views, accesses)?.iter().map(|found| found.value).collect())
    }

    /// Asserts that each access meets a null descriptor, whether it writes, adds or reads.
    #[track_caller]
    pub fn assert_null(
        &self,
        gpu: &Gpu,
        views: &DescriptorHeap,
        accesses: &[Access],
    ) -> Result<()> {
        let accesses: Vec<_> = match self.kind.is_writable() {
            true => accesses.iter().flat_map(|access| access.every_operation()).collect(),
            false => accesses.to_vec(),
        };
        for (access, found) in accesses.iter().zip(self.run(gpu, views, &accesses)?) {
            // In a descriptor set, a real view with a size of its own may stand for null.
            let is_null = found.value == 0 && (found.size == 0 || !gpu.has_gpu_descriptors());
            assert!(
                is_null || crate::no_op_kernel().is_some(),
                "{self} gives {found:?} for {access:?}"
            );
        }
        Ok(())
    }
}

impl Gpu {
    /// A buffer for `count` findings. Each starts as all ones, so a dispatch that is lost shows.
    pub fn findings(&self, count: usize) -> Result<Resource> {
        let findings = self.results(2 * count as u64)?;
        self.queue.upload_buffer(&findings, 0, &vec![0xff; 8 * count])?;
        self.queue.wait_idle()?;
        Ok(findings)
    }

    /// The findings in a buffer, once the DIRECT queue's work so far is over.
    pub fn read_findings(&self, findings: &Resource) -> Result<Vec<Found>> {
        let words = self.read_words(findings)?;
        Ok(words.as_chunks().0.iter().map(|&[value, size]| Found { value, size }).collect())
    }

    /// Like [`read_findings`](Self::read_findings), without the sizes.
    pub fn read_values(&self, findings: &Resource) -> Result<Vec<u32>> {
        Ok(self.read_findings(findings)?.iter().map(|found| found.value).collect())
    }
}
