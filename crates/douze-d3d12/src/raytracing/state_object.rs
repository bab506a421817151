//! `ID3D12StateObject` and `ID3D12StateObjectProperties`.

use super::subobjects::with_desc;
use crate::com::{Body, Found, Interface, Object, Out, wide_text};
use crate::device::Device;
use crate::error::Result;
use crate::sys::*;

pub type StateObject = Object<State>;
/// A further interface of a state object, which answers for it.
pub type StateObjectProperties = Object<Found<State>>;

pub struct State {
    pub douze: douze::StateObject,
}

impl Body for State {
    fn rename(&self, name: &str) {
        self.douze.set_name(name);
    }

    fn query(object: &StateObject, iid: &GUID) -> Option<Interface> {
        let is_asked_for = *iid != IID_IUnknown && StateObjectProperties::implements(iid);
        is_asked_for.then(|| Interface::of(StateObjectProperties::create(None, Found::of(object))))
    }
}

impl Body for Found<State> {
    fn device(properties: &StateObjectProperties) -> Option<&Device> {
        Some(properties.body.device())
    }

    fn query(properties: &StateObjectProperties, iid: &GUID) -> Option<Interface> {
        properties.body.query(iid)
    }
}

impl Device {
    pub unsafe fn create_state_object(
        &self,
        desc: &D3D12_STATE_OBJECT_DESC,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        // SAFETY: the caller's contract.
        let douze =
            unsafe { with_desc(self, desc, |desc| self.douze().create_state_object(desc)) }?;
        out.create(self, State { douze })
    }

    pub unsafe fn add_to_state_object(
        &self,
        addition: &D3D12_STATE_OBJECT_DESC,
        parent: &StateObject,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        let parent = &parent.body.douze;
        // SAFETY: the caller's contract.
        let douze = unsafe {
            with_desc(self, addition, |desc| self.douze().add_to_state_object(desc, parent))
        }?;
        out.create(self, State { douze })
    }
}

impl StateObjectProperties {
    fn douze(&self) -> &douze::StateObject {
        &self.body.body.douze
    }

    /// The bytes live as long as the state object. An unknown name gives null, and is no error.
    pub unsafe fn get_shader_identifier(&self, name: *const u32) -> Result<*mut c_void> {
        // SAFETY: the caller's contract.
        let identifier =
            self.douze().get_shader_identifier(&unsafe { wide_text("pExportName", name) }?);
        Ok(identifier.map_or(std::ptr::null_mut(), |it| std::ptr::from_ref(it).cast_mut().cast()))
    }

    pub unsafe fn get_shader_stack_size(&self, name: *const u32) -> Result<u64> {
        // SAFETY: the caller's contract.
        let size = self.douze().get_shader_stack_size(&unsafe { wide_text("pExportName", name) }?);
        Ok(size.unwrap_or(u32::MAX.into()))
    }

    pub fn get_pipeline_stack_size(&self) -> u64 {
        self.douze().get_pipeline_stack_size()
    }

    pub fn set_pipeline_stack_size(&self, size: u64) {
        self.douze().set_pipeline_stack_size(size);
    }
}
