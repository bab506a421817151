//! Shader stages and the registers that they read.

use std::fmt;

use super::DescriptorHeapType;

d3d12_enum! {
    /// A class of descriptor, and of the HLSL registers that take it.
    #[doc(alias = "D3D12_DESCRIPTOR_RANGE_TYPE")]
    pub enum DescriptorRangeType, prefix "D3D12_DESCRIPTOR_RANGE_TYPE_" {
        /// `t` registers.
        Srv = 0 => "SRV",
        /// `u` registers.
        Uav = 1 => "UAV",
        /// `b` registers.
        Cbv = 2 => "CBV",
        /// `s` registers.
        Sampler = 3 => "SAMPLER",
    }
}

impl DescriptorRangeType {
    /// The letter of this class's registers in HLSL.
    pub const fn letter(self) -> char {
        match self {
            Self::Srv => 't',
            Self::Uav => 'u',
            Self::Cbv => 'b',
            Self::Sampler => 's',
        }
    }

    /// The type of heap that holds descriptors of this class.
    pub const fn heap_type(self) -> DescriptorHeapType {
        match self {
            Self::Sampler => DescriptorHeapType::Sampler,
            Self::Srv | Self::Uav | Self::Cbv => DescriptorHeapType::CbvSrvUav,
        }
    }
}

/// An HLSL register, such as `register(t3, space1)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Register {
    /// `t`, `u`, `b` or `s`.
    pub class: DescriptorRangeType,
    /// The register space.
    pub space: u32,
    /// The number after the letter.
    pub index: u32,
}

impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", self.class.letter(), self.index)?;
        if self.space != 0 {
            write!(f, " (space{})", self.space)?;
        }
        Ok(())
    }
}

d3d12_enum! {
    /// Which shader stages see a root parameter. Compute shaders see them all.
    #[doc(alias = "D3D12_SHADER_VISIBILITY")]
    pub enum ShaderVisibility, prefix "D3D12_SHADER_VISIBILITY_" {
        All = 0 => "ALL",
        Vertex = 1 => "VERTEX",
        Hull = 2 => "HULL",
        Domain = 3 => "DOMAIN",
        Geometry = 4 => "GEOMETRY",
        Pixel = 5 => "PIXEL",
        Amplification = 6 => "AMPLIFICATION",
        Mesh = 7 => "MESH",
    }
}

impl ShaderVisibility {
    /// Whether some stage sees both.
    pub fn overlaps(self, other: Self) -> bool {
        self == other || self == Self::All || other == Self::All
    }
}

/// The form that a compiled shader comes in.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum ShaderFormat {
    /// Vulkan's, from Slang or from DXC with `-spirv`.
    Spirv,
    /// Direct3D's from shader model 6 on, from DXC.
    Dxil,
    /// Direct3D's up to shader model 5.1, from FXC.
    Dxbc,
}

/// A programmable stage of a pipeline.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ShaderStage {
    /// The vertex shader.
    Vertex,
    /// The hull shader, which Vulkan calls tessellation control.
    Hull,
    /// The domain shader, which Vulkan calls tessellation evaluation.
    Domain,
    /// The geometry shader.
    Geometry,
    /// The pixel shader, which Vulkan calls fragment.
    Pixel,
    /// The compute shader.
    Compute,
    /// The amplification shader, which Vulkan calls task.
    Amplification,
    /// The mesh shader.
    Mesh,
    /// Starts rays.
    RayGeneration,
    /// Finds where a ray meets a procedural primitive.
    Intersection,
    /// Accepts or rejects a hit.
    AnyHit,
    /// Runs for the nearest hit.
    ClosestHit,
    /// Runs for a ray that hits nothing.
    Miss,
    /// Runs where another ray-tracing shader calls it.
    Callable,
}

impl ShaderStage {
    /// Whether it is a stage of ray-tracing pipelines.
    pub const fn is_raytracing(self) -> bool {
        use ShaderStage::*;
        matches!(self, RayGeneration | Intersection | AnyHit | ClosestHit | Miss | Callable)
    }

    /// The narrowest visibility that includes this stage.
    pub const fn visibility(self) -> ShaderVisibility {
        match self {
            Self::Vertex => ShaderVisibility::Vertex,
            Self::Hull => ShaderVisibility::Hull,
            Self::Domain => ShaderVisibility::Domain,
            Self::Geometry => ShaderVisibility::Geometry,
            Self::Pixel => ShaderVisibility::Pixel,
            Self::Amplification => ShaderVisibility::Amplification,
            Self::Mesh => ShaderVisibility::Mesh,
            _ => ShaderVisibility::All,
        }
    }
}

impl fmt::Display for ShaderStage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::RayGeneration => f.pad("ray generation"),
            Self::AnyHit => f.pad("any-hit"),
            Self::ClosestHit => f.pad("closest-hit"),
            _ => f.pad(&format!("{self:?}").to_lowercase()),
        }
    }
}
