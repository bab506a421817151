//! Acceleration structures, which D3D12 knows by address and Vulkan by handle.
//!
//! Shaders and instances need only the address. Builds, copies and queries need a handle, which is
//! no more than a view of some bytes of a buffer. So each buffer makes them as commands ask, and
//! keeps the latest for each offset, by which the validation layer follows what has been built.

use std::collections::BTreeMap;
use std::sync::Arc;

use ash::vk;
use douze_map::BuildPlan;
use douze_types::PrebuildInfo;
use parking_lot::Mutex;

use crate::{BufferRange, Destroy, Device, Owned, Result};

impl Destroy for vk::AccelerationStructureKHR {
    unsafe fn destroy(self, device: &Device) {
        // SAFETY: the caller's contract is Vulkan's.
        unsafe { device.extensions().structures.destroy_acceleration_structure(self, None) }
    }
}

/// A handle of some bytes of a buffer.
pub struct Structure {
    raw: Owned<vk::AccelerationStructureKHR>,
    size: u64,
    address: u64,
}

impl Structure {
    /// The handle.
    pub fn raw(&self) -> vk::AccelerationStructureKHR {
        self.raw.raw()
    }

    /// The bytes that it spans, which may be more than the structure takes.
    pub fn size(&self) -> u64 {
        self.size
    }

    /// The address by which the driver wants shaders and instances to name it.
    pub fn address(&self) -> u64 {
        self.address
    }
}

/// The handles of one buffer, by their offset.
#[derive(Default)]
pub struct Structures(Mutex<BTreeMap<u64, Arc<Structure>>>);

impl Structures {
    /// The handle that starts `at`, if its size is among `sizes`; or else a new one of the largest.
    ///
    /// # Safety
    ///
    /// The device has acceleration structures. `at` is aligned for one, in the same buffer at every
    /// call, which has the largest size from there on and outlives all work that uses the handle.
    pub unsafe fn get(
        &self,
        device: &Arc<Device>,
        at: BufferRange,
        sizes: std::ops::RangeInclusive<u64>,
    ) -> Result<Arc<Structure>> {
        let mut all = self.0.lock();
        if let Some(found) = all.get(&at.offset).filter(|found| sizes.contains(&found.size)) {
            return Ok(found.clone());
        }
        let (size, functions) = (*sizes.end(), &device.extensions().structures);
        let info = vk::AccelerationStructureCreateInfoKHR::default()
            .buffer(at.buffer)
            .offset(at.offset)
            .size(size)
            .ty(vk::AccelerationStructureTypeKHR::GENERIC);
        // SAFETY: the caller's contract, and every buffer has the usage.
        let raw = unsafe {
            device.own("vkCreateAccelerationStructureKHR", |_| {
                functions.create_acceleration_structure(&info, None)
            })
        }?;
        let question = vk::AccelerationStructureDeviceAddressInfoKHR::default()
            .acceleration_structure(raw.raw());
        // SAFETY: the handle has just been made, in a buffer that has an address.
        let address = unsafe { functions.get_acceleration_structure_device_address(&question) };
        let structure = Arc::new(Structure { raw, size, address });
        all.insert(at.offset, structure.clone());
        Ok(structure)
    }
}

impl Device {
    /// The bytes that a build needs, exactly as the driver gives them.
    ///
    /// # Safety
    ///
    /// The device has acceleration structures, and `plan` was made for it.
    pub unsafe fn build_sizes(&self, plan: &BuildPlan) -> PrebuildInfo {
        let mut sizes = vk::AccelerationStructureBuildSizesInfoKHR::default();
        // SAFETY: the caller's contract, and a plan has a count for each geometry.
        unsafe {
            self.extensions().structures.get_acceleration_structure_build_sizes(
                vk::AccelerationStructureBuildTypeKHR::DEVICE,
                &plan.info(),
                &plan.counts,
                &mut sizes,
            )
        };
        PrebuildInfo {
            result_size: sizes.acceleration_structure_size,
            scratch_size: sizes.build_scratch_size,
            update_scratch_size: sizes.update_scratch_size,
        }
    }

    /// Whether it can read a serialised structure that starts with `version`.
    ///
    /// # Safety
    ///
    /// The device has acceleration structures.
    pub unsafe fn can_deserialize(&self, version: &[u8; 2 * vk::UUID_SIZE]) -> bool {
        let info = vk::AccelerationStructureVersionInfoKHR::default().version_data(version);
        let functions = &self.extensions().structures;
        // SAFETY: the caller's contract.
        let answer = unsafe { functions.get_device_acceleration_structure_compatibility(&info) };
        answer == vk::AccelerationStructureCompatibilityKHR::COMPATIBLE
    }
}
