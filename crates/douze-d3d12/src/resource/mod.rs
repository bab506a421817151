//! `ID3D12Resource`.

mod create;

use std::cell::RefCell;
use std::sync::atomic::{AtomicU64, Ordering};

use douze::{CopyError, CopySide, Pitches, TexelBox};

pub use self::create::castable;
use crate::com::{Body, Object, Room, put, required_slice, required_slice_mut};
use crate::convert::Convert;
use crate::error::{AbiError, Result};
use crate::sys::*;

pub type Resource = Object<State>;

pub struct State {
    douze: douze::Resource,
    /// A buffer's GPU address, once it has been asked for; until then, 0.
    address: AtomicU64,
}

impl From<douze::Resource> for State {
    #[inline]
    fn from(douze: douze::Resource) -> Self {
        Self { douze, address: AtomicU64::new(0) }
    }
}

/// How many released resources' memory a thread keeps for its next ones. A trip to the allocator
/// would add half to the cost of a placed buffer.
const MAX_SPARE: usize = 64;

thread_local!(static SPARE: RefCell<Vec<Room<State>>> = const { RefCell::new(Vec::new()) });

impl Body for State {
    fn rename(&self, name: &str) {
        self.douze.set_name(name);
    }

    #[inline]
    fn announce(resource: &Resource) {
        resource.douze().set_debug_handle(std::ptr::from_ref(resource).addr());
    }

    #[inline]
    fn retire(resource: &Resource) {
        match resource.body.address.load(Ordering::Acquire) {
            0 => {}
            address => resource.device().addresses().remove(resource.douze(), address),
        }
    }

    #[inline]
    fn allocate() -> Room<Self> {
        let spare = SPARE.try_with(|spare| spare.borrow_mut().pop());
        spare.ok().flatten().unwrap_or_else(Box::new_uninit)
    }

    /// A thread that is ending has no spares, and may still release resources.
    #[inline]
    fn free(room: Room<Self>) {
        _ = SPARE.try_with(|spare| {
            let mut spare = spare.borrow_mut();
            if spare.len() < MAX_SPARE {
                spare.push(room);
            }
        });
    }
}

impl Resource {
    #[inline]
    pub fn douze(&self) -> &douze::Resource {
        &self.body.douze
    }

    pub fn get_desc(&self) -> D3D12_RESOURCE_DESC {
        self.douze().get_desc().into()
    }

    pub fn get_desc1(&self) -> D3D12_RESOURCE_DESC1 {
        self.douze().get_desc().into()
    }

    pub fn get_heap_properties(
        &self,
        properties: Option<&mut D3D12_HEAP_PROPERTIES>,
        flags: Option<&mut u32>,
    ) -> Result<()> {
        let heap = self.douze().get_heap_properties().ok_or(AbiError::NoHeap)?;
        put(properties, heap.0.into());
        put(flags, heap.1.bits());
        Ok(())
    }

    /// A texture's is 0.
    #[inline]
    pub fn get_gpu_virtual_address(&self) -> Result<u64> {
        match self.body.address.load(Ordering::Acquire) {
            0 if self.douze().desc().is_buffer() => {
                let device = self.device();
                device.addresses().add(device.douze(), self.douze(), &self.body.address)
            }
            address => Ok(address),
        }
    }

    /// Memory is coherent and always mapped, so the ranges here and in `unmap` have no work to do.
    pub fn map(
        &self,
        subresource: u32,
        _read: Option<&D3D12_RANGE>,
        data: Option<&mut *mut c_void>,
    ) -> Result<()> {
        self.device().check_not_removed()?;
        self.locate(subresource, data)
    }

    /// Unlike a call that creates an object, it leaves `data` alone if it fails.
    fn locate(&self, subresource: u32, data: Option<&mut *mut c_void>) -> Result<()> {
        let resource = self.douze();
        if resource.desc().is_buffer() {
            resource.desc().subresource(subresource)?;
            put(data, resource.map()?.as_ptr().cast());
            return Ok(());
        }
        resource.check_texture_mappable(subresource)?;
        data.map_or(Ok(()), |_| Err(AbiError::TextureHasNoPointer.into()))
    }

    pub fn unmap(&self, subresource: u32, _written: Option<&D3D12_RANGE>) -> Result<()> {
        self.locate(subresource, None)
    }

    pub unsafe fn write_to_subresource(
        &self,
        subresource: u32,
        area: Option<&D3D12_BOX>,
        data: *const c_void,
        row: u32,
        slice: u32,
    ) -> Result<()> {
        let (area, pitches) = (area.convert()?, Pitches { row, slice });
        let size = self.memory_size(CopySide::Destination, subresource, area, pitches)?;
        // SAFETY: the memory holds the rows that the call describes, by the caller's contract.
        let data = unsafe { required_slice("pSrcData", data.cast(), size) }?;
        Ok(self.device().douze().write_to_subresource(
            self.douze(),
            subresource,
            area,
            data,
            pitches,
        )?)
    }

    pub unsafe fn read_from_subresource(
        &self,
        data: *mut c_void,
        row: u32,
        slice: u32,
        subresource: u32,
        area: Option<&D3D12_BOX>,
    ) -> Result<()> {
        let (area, pitches) = (area.convert()?, Pitches { row, slice });
        let size = self.memory_size(CopySide::Source, subresource, area, pitches)?;
        // SAFETY: the memory holds the rows that the call describes, by the caller's contract.
        let data = unsafe { required_slice_mut("pDstData", data.cast(), size) }?;
        Ok(self.device().douze().read_from_subresource(
            self.douze(),
            subresource,
            area,
            data,
            pitches,
        )?)
    }

    /// C gives no size with its pointer, so it is what douze would miss if there were no memory.
    fn memory_size(
        &self,
        side: CopySide,
        subresource: u32,
        area: Option<TexelBox>,
        pitches: Pitches,
    ) -> Result<usize> {
        match self.douze().desc().check_cpu_copy(side, subresource, area, pitches, 0) {
            Err(CopyError::MemoryTooSmall { needed, .. }) => Ok(needed as usize),
            result => Ok(result.map(|_| 0)?),
        }
    }
}
