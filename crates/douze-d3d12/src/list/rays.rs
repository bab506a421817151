//! Dispatches of rays.

use douze::{DispatchRaysDesc, ShaderRecords};

use super::CommandList;
use super::bundle::record_or_keep;
use crate::error::Result;
use crate::raytracing::StateObject;
use crate::sys::*;

impl CommandList {
    pub fn set_pipeline_state1(&self, state_object: &StateObject) -> Result<()> {
        record_or_keep!(self, |list| list.set_pipeline_state1(&state_object.body.douze))
    }

    pub fn dispatch_rays(&self, desc: &D3D12_DISPATCH_RAYS_DESC) -> Result<()> {
        let table = |it: D3D12_GPU_VIRTUAL_ADDRESS_RANGE_AND_STRIDE| -> Result<_> {
            if it.StartAddress == 0 || it.SizeInBytes == 0 {
                return Ok(ShaderRecords::default());
            }
            let start = self.device().locate(it.StartAddress)?;
            Ok(ShaderRecords { start, size: it.SizeInBytes, stride: it.StrideInBytes })
        };
        let record = desc.RayGenerationShaderRecord;
        let start = self.device().locate(record.StartAddress)?;
        let desc = DispatchRaysDesc {
            ray_generation: ShaderRecords { start, size: record.SizeInBytes, stride: 0 },
            miss: table(desc.MissShaderTable)?,
            hit_groups: table(desc.HitGroupTable)?,
            callable: table(desc.CallableShaderTable)?,
            size: [desc.Width, desc.Height, desc.Depth],
        };
        // SAFETY: the records keep to D3D12's rules, by the caller's contract.
        record_or_keep!(self, |list| unsafe { list.dispatch_rays(&desc) })
    }
}
