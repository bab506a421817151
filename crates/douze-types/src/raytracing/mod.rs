//! DirectX Raytracing: acceleration structures and the parts of state objects.

mod error;
mod instance;
mod state_object;
mod structure;

pub use error::*;
pub use instance::*;
pub use state_object::*;
pub use structure::*;

d3d12_enum! {
    /// What ray tracing can do.
    #[doc(alias = "D3D12_RAYTRACING_TIER")]
    #[non_exhaustive]
    pub enum RaytracingTier, prefix "D3D12_RAYTRACING_TIER_" {
        /// There is none.
        NotSupported = 0 => "NOT_SUPPORTED",
        /// Acceleration structures, state objects and `DispatchRays`.
        Tier1_0 = 10 => "1_0",
        /// Also `RayQuery`, indirect `DispatchRays` and `AddToStateObject`.
        Tier1_1 = 11 => "1_1",
    }
}
