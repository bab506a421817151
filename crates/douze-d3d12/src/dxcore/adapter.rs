//! `IDXCoreAdapter`: an adapter's properties and its memory budget.

use douze::MemorySegmentGroup;

use super::sys::*;
use super::{CoreFactory, Factory, unsupported};
use crate::adapter::Adapter;
use crate::com::{Body, Found, Object, Out, Registry};
use crate::convert::unknown;
use crate::error::{AbiError, Result};
use crate::sys::*;

pub type CoreAdapter = Object<State>;

pub struct State {
    adapter: Adapter,
    pub(super) factory: Found<Factory>,
}

/// Programs compare adapters by their pointers, even across lists.
static ADAPTERS: Registry<State> = Registry::new();

impl Body for State {
    const CAN_BE_FOUND: bool = true;

    fn retire(adapter: &CoreAdapter) {
        ADAPTERS.remove(adapter);
    }
}

impl CoreAdapter {
    pub(super) fn open(adapter: &Adapter, out: Out<'_>) -> Result<HRESULT> {
        let create = || Ok(State { adapter: adapter.clone(), factory: CoreFactory::get()? });
        out.share(&*ADAPTERS.find_or_create(|state| state.adapter == *adapter, create)?)
    }

    pub fn adapter(&self) -> &Adapter {
        &self.body.adapter
    }

    /// A property's bytes. Those that describe Windows' kernel driver have none.
    pub(super) fn property(&self, property: u32) -> Result<Vec<u8>> {
        let (adapter, info) = (self.adapter(), self.adapter().info());
        let words = |words: &[u32]| words.iter().flat_map(|word| word.to_ne_bytes()).collect();
        Ok(match property {
            INSTANCE_LUID => words(&[adapter.luid().LowPart, adapter.luid().HighPart as u32]),
            DRIVER_VERSION => adapter.driver_version().to_ne_bytes().into(),
            DRIVER_DESCRIPTION => info.name.bytes().chain([0]).collect(),
            // Vulkan knows no subsystem or revision.
            HARDWARE_ID => words(&[info.vendor_id, info.device_id, 0, 0]),
            HARDWARE_ID_PARTS => words(&[info.vendor_id, info.device_id, 0, 0, 0]),
            DEDICATED_ADAPTER_MEMORY => adapter.dedicated_memory().to_ne_bytes().into(),
            DEDICATED_SYSTEM_MEMORY => 0_u64.to_ne_bytes().into(),
            SHARED_SYSTEM_MEMORY => adapter.shared_memory().to_ne_bytes().into(),
            IS_HARDWARE => vec![adapter.is_hardware().into()],
            IS_INTEGRATED => vec![adapter.is_integrated().into()],
            ACG_COMPATIBLE | IS_DETACHABLE => vec![false.into()],
            _ => return Err(unsupported("DXCoreAdapterProperty", property, PROPERTIES)),
        })
    }

    pub(super) fn get_property(&self, property: u32, output: &mut [u8]) -> Result<()> {
        write("bufferSize", output, &self.property(property)?)
    }

    pub(super) fn get_property_size(&self, property: u32, size: &mut usize) -> Result<()> {
        *size = self.property(property)?.len();
        Ok(())
    }

    pub(super) fn query_state(&self, state: u32, input: &[u8], output: &mut [u8]) -> Result<()> {
        let answer = match state {
            IS_DRIVER_UPDATE_IN_PROGRESS => vec![false.into()],
            ADAPTER_MEMORY_BUDGET => {
                let memory = self.adapter().memory_budget(segment_group(input)?);
                // The last two are what can be reserved, and what is.
                [memory.budget, memory.usage, 0, 0].map(u64::to_ne_bytes).concat()
            }
            _ => return Err(unsupported("DXCoreAdapterState", state, STATES)),
        };
        write("outputBufferSize", output, &answer)
    }

    pub(super) fn set_state(&self, state: u32) -> Result<()> {
        Err(unsupported("setting DXCoreAdapterState", state, STATES))
    }
}

/// Reads a `DXCoreAdapterMemoryBudgetNodeSegmentGroup`.
fn segment_group(input: &[u8]) -> Result<MemorySegmentGroup> {
    let &[node, group, ..] = input.as_chunks().0 else {
        let (name, size) = ("inputStateDetailsSize", input.len());
        return Err(AbiError::WrongSize { name, size, expected: 8 }.into());
    };
    match [node, group].map(u32::from_ne_bytes) {
        [0, 0] => Ok(MemorySegmentGroup::Local),
        [0, 1] => Ok(MemorySegmentGroup::NonLocal),
        [0, group] => unknown("DXCoreSegmentGroup", group),
        [index, _] => Err(AbiError::NoSuchNode { index }.into()),
    }
}

/// Fills the start of `output`, whose size is the parameter `name`, and zeroes the rest.
fn write(name: &'static str, output: &mut [u8], value: &[u8]) -> Result<()> {
    let too_small = AbiError::WrongSize { name, size: output.len(), expected: value.len() };
    output.fill(0);
    output.get_mut(..value.len()).ok_or(too_small)?.copy_from_slice(value);
    Ok(())
}
