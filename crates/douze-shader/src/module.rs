//! A parsed shader.

use douze_types::{PrimitiveTopology, PrimitiveTopologyType, ShaderStage};
use spirv::{BuiltIn, Capability, ExecutionMode, ExecutionModel, StorageClass};

use crate::binary::{VERSION_WORD, read_words};
use crate::declarations::{Declarations, EntryPoint};
use crate::usage::Usage;
use crate::{Binding, Scalar, ShaderError, ShaderResource, Varying, interface, resources};

/// A SPIR-V module with one entry point, and what it asks of a pipeline.
#[derive(Debug, Clone)]
pub struct Module {
    pub(crate) words: Vec<u32>,
    pub(crate) known: Declarations,
    pub(crate) usage: Usage,
    pub(crate) entry: EntryPoint,
    stage: ShaderStage,
    capabilities: Vec<Capability>,
    resources: Vec<ShaderResource>,
    inputs: Vec<Varying>,
    outputs: Vec<Varying>,
    wave_size: Option<u32>,
}

impl Module {
    pub(crate) const SPACINGS: [ExecutionMode; 3] = [
        ExecutionMode::SpacingEqual,
        ExecutionMode::SpacingFractionalEven,
        ExecutionMode::SpacingFractionalOdd,
    ];

    /// Each id that Vulkan counts from a draw's start, and the built-in that holds that start.
    pub(crate) const IDS_AND_BASES: [(BuiltIn, BuiltIn); 2] = [
        (BuiltIn::VertexIndex, BuiltIn::BaseVertex),
        (BuiltIn::InstanceIndex, BuiltIn::BaseInstance),
    ];

    /// Reads a module of either byte order.
    pub fn parse(bytes: &[u8]) -> Result<Self, ShaderError> {
        Self::from_words(read_words(bytes)?)
    }

    pub(crate) fn from_words(words: Vec<u32>) -> Result<Self, ShaderError> {
        Self::without_resources(words, false)?.with_resources(None)
    }

    /// Reads what dxil-spirv made. Each binding number is an index into `bindings`, and inputs and
    /// outputs are named after their semantics.
    pub fn parse_translated(
        bytes: &[u8],
        bindings: &[Binding],
        wave_size: Option<u32>,
    ) -> Result<Self, ShaderError> {
        let mut module = Self::without_resources(read_words(bytes)?, true)?;
        if let Some(adapted) = module.adapt_feedback() {
            module = Self::without_resources(adapted, true)?;
        }
        Self { wave_size, ..module }.with_resources(Some(bindings))
    }

    fn with_resources(self, bindings: Option<&[Binding]>) -> Result<Self, ShaderError> {
        resources::check_copies(&self.words, &self.known, &self.usage)?;
        Ok(Self { resources: resources::reflect(&self.known, &self.usage, bindings)?, ..self })
    }

    fn without_resources(words: Vec<u32>, is_translated: bool) -> Result<Self, ShaderError> {
        let mut known = Declarations::read(&words);
        known.is_translated = is_translated;
        let [entry] = known.entry_points.as_slice() else {
            return Err(ShaderError::EntryPoints { count: known.entry_points.len() });
        };
        let stage = stage_of(entry.model)?;
        let usage = Usage::read(&words, &known);
        let mut inputs = interface::reflect(&known, &usage, stage, StorageClass::Input);
        inputs.retain(|input| input.location.is_some() || usage.used.contains(&input.variable));
        Ok(Self {
            capabilities: needed_capabilities(&known, &usage)?,
            resources: Vec::new(),
            outputs: interface::reflect(&known, &usage, stage, StorageClass::Output),
            entry: entry.clone(),
            inputs,
            stage,
            wave_size: None,
            usage,
            known,
            words,
        })
    }

    /// All of its words, as they were parsed.
    pub fn words(&self) -> &[u32] {
        &self.words
    }

    /// The stage that the entry point is for.
    pub fn stage(&self) -> ShaderStage {
        self.stage
    }

    /// The minor part of the SPIR-V version, whose major part is 1.
    pub fn minor_version(&self) -> u32 {
        self.words[VERSION_WORD] >> 8 & 0xff
    }

    /// The SPIR-V capabilities that the module needs.
    pub fn capabilities(&self) -> &[Capability] {
        &self.capabilities
    }

    /// The resources that the code uses. Those that are only declared are left out.
    pub fn resources(&self) -> &[ShaderResource] {
        &self.resources
    }

    /// The stage's inputs: system values, then the rest in location order.
    pub fn inputs(&self) -> &[Varying] {
        &self.inputs
    }

    /// The stage's outputs, ordered like its inputs.
    pub fn outputs(&self) -> &[Varying] {
        &self.outputs
    }

    /// The types in which a vertex shader needs the start vertex and the start instance of its draw,
    /// to count its ids from 0.
    pub fn draw_starts(&self) -> [Option<Scalar>; 2] {
        Self::IDS_AND_BASES.map(|(id, base)| {
            let variable = self.known.built_in(base).or(self.known.built_in(id))?;
            Some(self.known.type_of(variable.pointee).scalar)
        })
    }

    /// Whether it loads from a typed UAV whose format is not declared and cannot be guessed. If it
    /// uses only the first channel, the guess is the 32-bit format that every device can load.
    pub fn reads_formatless_uavs(&self) -> bool {
        self.usage.has_formatless_reads
    }

    /// Its `numthreads`, unless specialisation constants decide it.
    pub fn group_size(&self) -> Option<[u32; 3]> {
        self.known.group_size
    }

    /// The most vertices and the most primitives that one group of a mesh shader outputs.
    pub fn mesh_output_counts(&self) -> [u32; 2] {
        self.known.output_counts
    }

    /// The bytes of the payload that an amplification shader gives or a mesh shader takes, without
    /// padding. It is 0 for a shader that has none.
    pub fn payload_size(&self) -> u32 {
        let variables = self.known.variables.iter();
        let payloads = variables.filter(|it| it.class == StorageClass::TaskPayloadWorkgroupEXT);
        payloads.map(|it| self.known.type_of(it.pointee).packed_bytes).max().unwrap_or(0)
    }

    /// The lanes that a compute shader's `[WaveSize]` asks for.
    pub fn wave_size(&self) -> Option<u32> {
        self.wave_size
    }

    /// The primitives that a geometry shader takes, as a list topology.
    pub fn input_primitive(&self) -> Option<PrimitiveTopology> {
        let primitives = [
            (ExecutionMode::InputPoints, PrimitiveTopology::PointList),
            (ExecutionMode::InputLines, PrimitiveTopology::LineList),
            (ExecutionMode::InputLinesAdjacency, PrimitiveTopology::LineListAdj),
            (ExecutionMode::Triangles, PrimitiveTopology::TriangleList),
            (ExecutionMode::InputTrianglesAdjacency, PrimitiveTopology::TriangleListAdj),
        ];
        let found = primitives.into_iter().find(|(mode, _)| self.known.modes.contains(mode));
        found.filter(|_| self.stage == ShaderStage::Geometry).map(|(_, primitive)| primitive)
    }

    /// The primitives that a geometry, tessellation or mesh shader produces, if it says.
    pub fn output_primitive(&self) -> Option<PrimitiveTopologyType> {
        let primitives = [
            (ExecutionMode::OutputPoints, PrimitiveTopologyType::Point),
            (ExecutionMode::PointMode, PrimitiveTopologyType::Point),
            (ExecutionMode::OutputLineStrip, PrimitiveTopologyType::Line),
            (ExecutionMode::Isolines, PrimitiveTopologyType::Line),
            (ExecutionMode::OutputTriangleStrip, PrimitiveTopologyType::Triangle),
            (ExecutionMode::Triangles, PrimitiveTopologyType::Triangle),
            (ExecutionMode::Quads, PrimitiveTopologyType::Triangle),
            (ExecutionMode::OutputLinesEXT, PrimitiveTopologyType::Line),
            (ExecutionMode::OutputTrianglesEXT, PrimitiveTopologyType::Triangle),
        ];
        let found = primitives.into_iter().find(|(mode, _)| self.known.modes.contains(mode));
        found.map(|(_, primitive)| primitive)
    }

    /// Whether it sets the tessellator's partitioning.
    pub fn has_spacing(&self) -> bool {
        Self::SPACINGS.iter().any(|mode| self.known.modes.contains(mode))
    }

    /// Whether the code uses a system value that is an input.
    pub fn reads(&self, value: BuiltIn) -> bool {
        self.inputs.iter().any(|input| input.built_in == Some(value))
    }

    /// Whether a system value is among the outputs.
    pub fn writes(&self, value: BuiltIn) -> bool {
        self.outputs.iter().any(|output| output.built_in == Some(value))
    }
}

/// Those that the module declares, less some that compilers declare just in case.
fn needed_capabilities(
    known: &Declarations,
    usage: &Usage,
) -> Result<Vec<Capability>, ShaderError> {
    use Capability::*;
    let capability =
        |&number| Capability::from_u32(number).ok_or(ShaderError::UnknownCapability { number });
    let mut all: Vec<_> = known.capabilities.iter().map(capability).collect::<Result<_, _>>()?;
    all.sort_unstable();
    all.dedup();
    all.retain(|capability| match capability {
        // DXC declares this for an unbounded array anywhere in the source, even one that it removes.
        RuntimeDescriptorArray => {
            known.variables.iter().any(|it| known.element_of(it.pointee).1.is_none())
        }
        // DXC declares this for any acceleration structure, which a pipeline needs no query to trace.
        RayQueryKHR => {
            known.has_ray_queries || !known.capabilities.contains(&(RayTracingKHR as u32))
        }
        // dxil-spirv declares these for every array.
        UniformBufferArrayDynamicIndexing
        | SampledImageArrayDynamicIndexing
        | StorageBufferArrayDynamicIndexing
        | StorageImageArrayDynamicIndexing
        | UniformTexelBufferArrayDynamicIndexing
        | StorageTexelBufferArrayDynamicIndexing => {
            usage.has_computed_elements || !known.is_translated
        }
        _ => true,
    });
    Ok(all)
}

pub(crate) fn stage_of(model: u32) -> Result<ShaderStage, ShaderError> {
    match ExecutionModel::from_u32(model) {
        Some(ExecutionModel::Vertex) => Ok(ShaderStage::Vertex),
        Some(ExecutionModel::TessellationControl) => Ok(ShaderStage::Hull),
        Some(ExecutionModel::TessellationEvaluation) => Ok(ShaderStage::Domain),
        Some(ExecutionModel::Geometry) => Ok(ShaderStage::Geometry),
        Some(ExecutionModel::Fragment) => Ok(ShaderStage::Pixel),
        Some(ExecutionModel::GLCompute) => Ok(ShaderStage::Compute),
        Some(ExecutionModel::TaskEXT) => Ok(ShaderStage::Amplification),
        Some(ExecutionModel::MeshEXT) => Ok(ShaderStage::Mesh),
        Some(ExecutionModel::RayGenerationKHR) => Ok(ShaderStage::RayGeneration),
        Some(ExecutionModel::IntersectionKHR) => Ok(ShaderStage::Intersection),
        Some(ExecutionModel::AnyHitKHR) => Ok(ShaderStage::AnyHit),
        Some(ExecutionModel::ClosestHitKHR) => Ok(ShaderStage::ClosestHit),
        Some(ExecutionModel::MissKHR) => Ok(ShaderStage::Miss),
        Some(ExecutionModel::CallableKHR) => Ok(ShaderStage::Callable),
        _ => Err(ShaderError::Stage { model }),
    }
}
