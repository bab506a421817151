//! The physical devices, and the choice among them.

use std::sync::Arc;

use ash::vk;

use crate::{Context, Error, Instance, Requirements, Result};

/// From best to worst.
const KINDS: [vk::PhysicalDeviceType; 4] = [
    vk::PhysicalDeviceType::DISCRETE_GPU,
    vk::PhysicalDeviceType::INTEGRATED_GPU,
    vk::PhysicalDeviceType::VIRTUAL_GPU,
    vk::PhysicalDeviceType::CPU,
];

/// What identifies an adapter.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct AdapterInfo {
    /// Its place in Vulkan's list.
    pub index: usize,
    /// The driver's name for it.
    pub name: String,
    /// Discrete, integrated, virtual or software.
    pub kind: vk::PhysicalDeviceType,
    /// The PCI or Khronos vendor id.
    pub vendor_id: u32,
    /// The vendor's id for the device.
    pub device_id: u32,
    /// The Vulkan version that it supports.
    pub api_version: u32,
    /// The driver's version, in its vendor's encoding.
    pub driver_version: u32,
    /// The bytes in its largest heap of video memory.
    pub video_memory: u64,
    /// The bytes in its largest heap of system memory. 0 if it counts all memory as video memory.
    pub system_memory: u64,
}

/// A physical device.
#[derive(Clone)]
pub struct Adapter {
    instance: Arc<Instance>,
    raw: vk::PhysicalDevice,
    info: AdapterInfo,
}

impl Instance {
    /// Every adapter, in Vulkan's order. There is at least one.
    pub fn adapters(self: &Arc<Self>) -> Result<Vec<Adapter>> {
        // SAFETY: a query on a live instance.
        let listed = match unsafe { self.raw().enumerate_physical_devices() } {
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            result => result.context("vkEnumeratePhysicalDevices")?,
        };
        if listed.is_empty() {
            return Err(Error::NoDriver { reason: "the loader finds no device".into() });
        }
        Ok(listed.into_iter().enumerate().map(|(index, raw)| self.adapter(index, raw)).collect())
    }

    /// The one adapter that `wanted` names, or else those that can run douze, best first. There
    /// is at least one.
    pub fn candidates(self: &Arc<Self>, wanted: Option<&str>) -> Result<Vec<Adapter>> {
        let mut adapters = self.adapters()?;
        if let Some(wanted) = wanted.map(str::trim).filter(|wanted| !wanted.is_empty()) {
            let infos: Vec<_> = adapters.iter().map(Adapter::info).collect();
            let index = find(&infos, wanted)?;
            return Ok(vec![adapters.swap_remove(index)]);
        }
        adapters.sort_by_key(|adapter| rank(&adapter.info));
        let best = adapters[0].clone();
        if adapters.len() > 1 {
            adapters.retain(|adapter| Requirements::of(adapter).is_ok());
        }
        // If none is usable, creating a device on the best will say what it lacks.
        Ok(if adapters.is_empty() { vec![best] } else { adapters })
    }

    fn adapter(self: &Arc<Self>, index: usize, raw: vk::PhysicalDevice) -> Adapter {
        // SAFETY: this instance has just listed `raw`.
        let properties = unsafe { self.raw().get_physical_device_properties(raw) };
        // SAFETY: as above.
        let memory = unsafe { self.raw().get_physical_device_memory_properties(raw) };
        let largest_heap = |video| {
            let heaps = (memory.memory_heaps_as_slice().iter())
                .filter(|heap| heap.flags.contains(vk::MemoryHeapFlags::DEVICE_LOCAL) == video);
            heaps.map(|heap| heap.size).max().unwrap_or(0)
        };
        let info = AdapterInfo {
            index,
            name: properties.device_name_as_c_str().unwrap_or_default().to_string_lossy().into(),
            kind: properties.device_type,
            vendor_id: properties.vendor_id,
            device_id: properties.device_id,
            api_version: properties.api_version,
            driver_version: properties.driver_version,
            video_memory: largest_heap(true),
            system_memory: largest_heap(false),
        };
        Adapter { instance: self.clone(), raw, info }
    }
}

impl Adapter {
    /// Its name, kind and versions.
    pub fn info(&self) -> &AdapterInfo {
        &self.info
    }

    /// The Vulkan handle.
    pub fn raw(&self) -> vk::PhysicalDevice {
        self.raw
    }

    /// The instance that listed it.
    pub fn instance(&self) -> &Arc<Instance> {
        &self.instance
    }

    /// The Vulkan version that a device on this adapter may use.
    pub(crate) fn api_version(&self) -> u32 {
        self.info.api_version.min(self.instance.api_version())
    }

    /// Whether all its memory is the system's, although it may set some aside as video memory.
    pub(crate) fn is_integrated(&self) -> bool {
        self.info.kind == vk::PhysicalDeviceType::INTEGRATED_GPU
    }

    pub(crate) fn lacks(&self, missing: impl Into<String>) -> Error {
        Error::Unsuitable { adapter: self.info.name.clone(), missing: missing.into() }
    }
}

impl std::fmt::Debug for Adapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.info.fmt(f)
    }
}

/// Lower is better.
fn rank(info: &AdapterInfo) -> impl Ord + use<> {
    let kind = KINDS.iter().position(|&kind| kind == info.kind).unwrap_or(KINDS.len());
    (kind, std::cmp::Reverse(info.video_memory))
}

/// An index wins over a name. A number that is no index may still be a model, such as 4090.
fn find(adapters: &[&AdapterInfo], wanted: &str) -> Result<usize> {
    let part = wanted.to_lowercase();
    let number = wanted.parse::<usize>().ok();
    let named = adapters.iter().filter(|info| info.name.to_lowercase().contains(&part));
    let by_name = named.min_by_key(|info| rank(info)).filter(|_| number.is_none_or(|n| n >= 100));
    let by_index = number.and_then(|index| adapters.get(index));
    by_index.or(by_name).map(|info| info.index).ok_or_else(|| {
        let names: Vec<_> = adapters.iter().map(|a| format!("{} ({})", a.index, a.name)).collect();
        Error::NoSuchAdapter { wanted: wanted.into(), available: names.join(", ") }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn adapters() -> [AdapterInfo; 3] {
        let info = |index, name: &str, kind| AdapterInfo {
            index,
            name: name.into(),
            kind,
            vendor_id: 0,
            device_id: 0,
            api_version: 0,
            driver_version: 0,
            video_memory: 0,
            system_memory: 0,
        };
        [
            info(0, "llvmpipe (LLVM 15.0.6, 256 bits)", vk::PhysicalDeviceType::CPU),
            info(1, "Intel Graphics", vk::PhysicalDeviceType::INTEGRATED_GPU),
            info(2, "NVIDIA GeForce RTX 4090", vk::PhysicalDeviceType::DISCRETE_GPU),
        ]
    }

    #[test]
    fn a_discrete_gpu_ranks_first_and_software_last() {
        let mut adapters = adapters();
        adapters.sort_by_key(rank);
        assert_eq!(adapters.map(|info| info.index), [2, 1, 0]);
    }

    #[test]
    fn an_adapter_is_found_by_index_or_by_part_of_its_name() {
        let adapters = adapters();
        let find = |wanted| find(&adapters.each_ref(), wanted);
        assert_eq!(["1", "nvidia", "LLVMpipe", "4090"].map(find), [1, 2, 0, 2].map(Ok));
        // 5 is a wrong index, not a part of "15.0.6".
        assert!(matches!(find("5"), Err(Error::NoSuchAdapter { .. })));
        assert!(matches!(find("radeon"), Err(Error::NoSuchAdapter { .. })));
    }
}
