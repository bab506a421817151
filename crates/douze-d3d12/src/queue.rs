//! `ID3D12CommandQueue`.

use douze::CommandListType;

use crate::com::{Body, Interface, Object, Out};
use crate::convert::{Convert, check_flags, check_node, try_map, unknown};
use crate::device::Device;
use crate::error::{Result, ensure, refuse_if};
use crate::fence::Fence;
use crate::list::CommandList;
use crate::sys::*;

pub type CommandQueue = Object<State>;

pub struct State {
    pub douze: douze::CommandQueue,
    desc: D3D12_COMMAND_QUEUE_DESC,
}

impl Body for State {}

impl Device {
    pub fn create_command_queue(
        &self,
        desc: &D3D12_COMMAND_QUEUE_DESC,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        ensure(desc.Type != D3D12_COMMAND_LIST_TYPE_BUNDLE, "no queue runs bundles; use DIRECT")?;
        let list_type: CommandListType = desc.Type.convert()?;
        let known = D3D12_COMMAND_QUEUE_FLAG_DISABLE_GPU_TIMEOUT;
        check_flags("D3D12_COMMAND_QUEUE_FLAGS", desc.Flags, known)?;
        check_node(desc.NodeMask)?;
        match desc.Priority as u32 {
            D3D12_COMMAND_QUEUE_PRIORITY_NORMAL | D3D12_COMMAND_QUEUE_PRIORITY_HIGH => {}
            D3D12_COMMAND_QUEUE_PRIORITY_GLOBAL_REALTIME => {
                return Err(crate::error::AbiError::Unsupported { what: "real-time queues" }.into());
            }
            other => return unknown("D3D12_COMMAND_QUEUE_PRIORITY", other),
        }
        let desc = D3D12_COMMAND_QUEUE_DESC { NodeMask: 1, ..*desc };
        out.create(self, State { douze: self.douze().create_command_queue(list_type), desc })
    }

    /// The creator's id only guides Windows' scheduler.
    pub fn create_command_queue1(
        &self,
        desc: &D3D12_COMMAND_QUEUE_DESC,
        _creator: &GUID,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        self.create_command_queue(desc, out)
    }
}

impl CommandQueue {
    pub fn get_desc(&self) -> D3D12_COMMAND_QUEUE_DESC {
        self.body.desc
    }

    // Vulkan fixes a queue's priority when the device is created, so each has the default one.

    pub fn get_process_priority(&self, priority: &mut u32) -> HRESULT {
        *priority = D3D12_COMMAND_QUEUE_PROCESS_PRIORITY_NORMAL;
        S_OK
    }

    pub fn set_process_priority(&self, priority: u32) -> Result<()> {
        refuse_if(priority != D3D12_COMMAND_QUEUE_PROCESS_PRIORITY_NORMAL, "changing a priority")
    }

    pub fn get_global_priority(&self, priority: &mut u32) -> HRESULT {
        *priority = D3D12_COMMAND_QUEUE_GLOBAL_PRIORITY_DEFAULT;
        S_OK
    }

    pub fn set_global_priority(&self, priority: u32) -> Result<()> {
        refuse_if(priority != D3D12_COMMAND_QUEUE_GLOBAL_PRIORITY_DEFAULT, "changing a priority")
    }

    /// The call cannot say that its lists did not run, so as in D3D12 that removes the device. An
    /// earlier call's late failure is only reported.
    pub fn execute_command_lists(&self, lists: &[Interface]) -> Result<()> {
        let earlier = self.body.douze.take_failure();
        let lists = try_map(lists, |list| {
            let list = list.required::<CommandList>("ppCommandLists[i]")?;
            let is_bundle = list.get_type() == D3D12_COMMAND_LIST_TYPE_BUNDLE;
            ensure(!is_bundle, "no queue runs bundles; use ExecuteBundle").map(|()| list.douze())
        });
        let result = lists.and_then(|lists| Ok(self.body.douze.execute_command_lists(&lists)?));
        result.inspect_err(|failure| {
            self.device().remove_for(match failure.code() {
                code @ (E_OUTOFMEMORY | DXGI_ERROR_DEVICE_REMOVED) => code,
                _ => DXGI_ERROR_INVALID_CALL,
            });
        })?;
        Ok(earlier?)
    }

    pub fn signal(&self, fence: &Fence, value: u64) -> Result<()> {
        Ok(self.body.douze.signal(&fence.body.douze, value)?)
    }

    pub fn wait(&self, fence: &Fence, value: u64) -> Result<()> {
        Ok(self.body.douze.wait(&fence.body.douze, value)?)
    }
}
