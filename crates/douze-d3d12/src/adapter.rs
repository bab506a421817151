//! An adapter as Windows describes one, whichever interface lists it.

use douze::ash::vk::PhysicalDeviceType;
use douze::{AdapterInfo, DeviceOptions, MemorySegmentGroup};

use crate::com::Interface;
use crate::device::Device;
use crate::dxcore::CoreAdapter;
use crate::dxgi::DxgiAdapter;
use crate::error::Result;
use crate::sys::*;

/// A GPU that can run douze. Two are equal if they are the same GPU.
#[derive(Clone)]
pub struct Adapter {
    douze: douze::Adapter,
    is_default: bool,
}

/// The bytes of one kind of memory that the process may use, and those that it does.
pub struct MemoryBudget {
    pub budget: u64,
    pub usage: u64,
}

impl Adapter {
    /// Every adapter, best first; or only the one that `DOUZE_ADAPTER` names. There is at least one.
    pub fn all() -> Result<Vec<Self>> {
        let adapters = douze::preferred_adapters(&DeviceOptions::default())?.into_iter();
        Ok(adapters
            .enumerate()
            .map(|(rank, douze)| Self { douze, is_default: rank == 0 })
            .collect())
    }

    /// The adapter that a null pointer stands for.
    pub fn open_default() -> Result<Self> {
        Ok(Self::all()?.swap_remove(0))
    }

    /// The adapter behind `D3D12CreateDevice`'s argument. A port may bring a stand-in of its own
    /// for one; that, like null, gives `None`.
    pub fn behind(object: &Interface) -> Option<&Self> {
        let core = object.downcast::<CoreAdapter>().map(CoreAdapter::adapter);
        core.or_else(|| object.downcast::<DxgiAdapter>().map(DxgiAdapter::adapter))
    }

    pub fn douze(&self) -> &douze::Adapter {
        &self.douze
    }

    pub fn info(&self) -> &AdapterInfo {
        self.douze.info()
    }

    pub fn is_default(&self) -> bool {
        self.is_default
    }

    /// Vulkan gives adapters no LUID outside Windows, so it is made from the adapter's index.
    pub fn luid(&self) -> LUID {
        LUID { LowPart: self.info().index as u32 + 1, HighPart: 0 }
    }

    pub fn has_luid(&self, luid: &LUID) -> bool {
        let own = self.luid();
        (own.LowPart, own.HighPart) == (luid.LowPart, luid.HighPart)
    }

    pub fn is_hardware(&self) -> bool {
        self.info().kind != PhysicalDeviceType::CPU
    }

    pub fn is_integrated(&self) -> bool {
        self.info().kind == PhysicalDeviceType::INTEGRATED_GPU
    }

    /// The bytes of video memory that the CPU does not share. Vulkan calls system memory video
    /// memory where there is no other, and Windows does not.
    pub fn dedicated_memory(&self) -> u64 {
        if self.info().system_memory == 0 { 0 } else { self.info().video_memory }
    }

    /// The bytes of system memory that the adapter can use.
    pub fn shared_memory(&self) -> u64 {
        self.info().video_memory + self.info().system_memory - self.dedicated_memory()
    }

    /// The driver's version as Windows packs one: four numbers of 16 bits, the highest first.
    pub fn driver_version(&self) -> u64 {
        const NVIDIA: u32 = 0x10DE;
        let version = u64::from(self.info().driver_version);
        let parts = match self.info().vendor_id {
            NVIDIA => [version >> 22, version >> 14 & 0xFF, version >> 6 & 0xFF, version & 0x3F],
            _ => [version >> 22, version >> 12 & 0x3FF, version & 0xFFF, 0],
        };
        parts.into_iter().fold(0, |packed, part| packed << 16 | part)
    }

    /// Where the driver keeps no count, an open device knows what it has allocated.
    pub fn memory_budget(&self, group: MemorySegmentGroup) -> MemoryBudget {
        if let Some(device) = Device::opened_on(self) {
            let info = device.query_video_memory_info(group);
            return MemoryBudget { budget: info.budget, usage: info.current_usage };
        }
        let memory = self.douze.memory_usage(group == MemorySegmentGroup::Local);
        MemoryBudget { budget: memory.budget, usage: memory.usage }
    }
}

impl PartialEq for Adapter {
    fn eq(&self, other: &Self) -> bool {
        self.info().index == other.info().index
    }
}
