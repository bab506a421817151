//! Legacy and enhanced barriers.

use douze::{
    Barrier, BarrierSubresources, BarrierTarget, EnhancedState, ResourceBarrier, ResourceStates,
    SubresourceRange, Transition,
};

use super::CommandList;
use crate::com::{Interface, required_slice};
use crate::convert::{Convert, Few, unknown};
use crate::error::Result;
use crate::resource::Resource;
use crate::sys::*;

#[inline]
fn optional<'a>(
    name: &'static str,
    resource: &'a Interface,
) -> Result<Option<&'a douze::Resource>> {
    Ok(resource.optional(name)?.map(Resource::douze))
}

#[inline]
fn required(resource: &Interface) -> Result<&douze::Resource> {
    resource.required("pResource").map(Resource::douze)
}

#[inline]
fn legacy(barrier: &D3D12_RESOURCE_BARRIER) -> Result<ResourceBarrier<'_>> {
    let state = |states: u32| states.convert().map(|states: ResourceStates| states.into());
    let (flags, union) = (barrier.Flags.convert()?, &barrier.Anonymous);
    // SAFETY: each arm reads the member that the tag names.
    unsafe {
        match barrier.Type {
            D3D12_RESOURCE_BARRIER_TYPE_TRANSITION => Ok(ResourceBarrier::Transition(Transition {
                resource: required(&union.Transition.pResource)?,
                subresource: union.Transition.Subresource,
                before: state(union.Transition.StateBefore)?,
                after: state(union.Transition.StateAfter)?,
                flags,
            })),
            D3D12_RESOURCE_BARRIER_TYPE_ALIASING => Ok(ResourceBarrier::Aliasing {
                before: optional("pResourceBefore", &union.Aliasing.pResourceBefore)?,
                after: optional("pResourceAfter", &union.Aliasing.pResourceAfter)?,
            }),
            D3D12_RESOURCE_BARRIER_TYPE_UAV => {
                Ok(ResourceBarrier::Uav(optional("pResource", &union.UAV.pResource)?))
            }
            other => unknown("D3D12_RESOURCE_BARRIER_TYPE", other),
        }
    }
}

/// The three enhanced structs name their scopes alike.
macro_rules! enhanced {
    ($barrier:ident, $target:expr) => {
        Barrier {
            target: $target,
            before: EnhancedState::new(
                $barrier.SyncBefore.convert()?,
                $barrier.AccessBefore.convert()?,
            ),
            after: EnhancedState::new(
                $barrier.SyncAfter.convert()?,
                $barrier.AccessAfter.convert()?,
            ),
        }
    };
}

fn global(barrier: &D3D12_GLOBAL_BARRIER) -> Result<Barrier<'_>> {
    Ok(enhanced!(barrier, BarrierTarget::Global))
}

fn buffer(barrier: &D3D12_BUFFER_BARRIER) -> Result<Barrier<'_>> {
    let resource = required(&barrier.pResource)?;
    // `Offset` and `Size` are reserved, and no driver is told of them.
    Ok(enhanced!(barrier, BarrierTarget::Buffer(resource)))
}

fn texture(barrier: &D3D12_TEXTURE_BARRIER) -> Result<Barrier<'_>> {
    let range = &barrier.Subresources;
    let subresources = match range.NumMipLevels {
        0 => BarrierSubresources::Index(range.IndexOrFirstMipLevel),
        mip_count => BarrierSubresources::Range(SubresourceRange {
            first_mip: range.IndexOrFirstMipLevel,
            mip_count,
            first_slice: range.FirstArraySlice,
            slice_count: range.NumArraySlices,
            first_plane: range.FirstPlane,
            plane_count: range.NumPlanes,
        }),
    };
    let (resource, flags) = (required(&barrier.pResource)?, barrier.Flags.convert()?);
    let mut converted =
        enhanced!(barrier, BarrierTarget::Texture { resource, subresources, flags });
    converted.before.layout = barrier.LayoutBefore.convert()?;
    converted.after.layout = barrier.LayoutAfter.convert()?;
    Ok(converted)
}

unsafe fn append<'a, C: 'a>(
    all: &mut Few<Barrier<'a>>,
    (start, count): (*const C, u32),
    convert: fn(&'a C) -> Result<Barrier<'a>>,
) -> Result<()> {
    // SAFETY: the caller's contract.
    for barrier in unsafe { required_slice("pBarriers", start, count as usize) }? {
        all.push(convert(barrier)?);
    }
    Ok(())
}

impl CommandList {
    #[inline]
    pub fn resource_barrier(&self, barriers: &[D3D12_RESOURCE_BARRIER]) -> Result<()> {
        let mut result = Ok(());
        let converted = barriers
            .iter()
            .map_while(|barrier| legacy(barrier).map_err(|failure| result = Err(failure)).ok());
        self.record(|list| list.resource_barriers(converted))?;
        result
    }

    pub fn barrier(&self, groups: &[D3D12_BARRIER_GROUP]) -> Result<()> {
        let mut all = Few::new();
        for D3D12_BARRIER_GROUP { Type: tag, NumBarriers: count, Anonymous: union } in groups {
            // SAFETY: each arm reads the member that the tag names, which is an array of that count.
            unsafe {
                match *tag {
                    D3D12_BARRIER_TYPE_GLOBAL => {
                        append(&mut all, (union.pGlobalBarriers, *count), global)
                    }
                    D3D12_BARRIER_TYPE_TEXTURE => {
                        append(&mut all, (union.pTextureBarriers, *count), texture)
                    }
                    D3D12_BARRIER_TYPE_BUFFER => {
                        append(&mut all, (union.pBufferBarriers, *count), buffer)
                    }
                    other => unknown("D3D12_BARRIER_TYPE", other),
                }
            }?;
        }
        self.record(|list| list.barrier(&all))
    }
}
