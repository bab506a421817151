//! `ID3D12Heap`.

use douze::{HeapDesc, HeapProperties, HeapType};

use crate::com::{Body, Interface, Object, Out};
use crate::convert::{Convert, check_node};
use crate::device::Device;
use crate::error::{Result, ensure, refuse_if};
use crate::sys::*;

pub type Heap = Object<douze::Heap>;

impl Body for douze::Heap {
    fn rename(&self, name: &str) {
        self.set_name(name);
    }
}

#[inline]
pub fn check_unprotected(session: Interface) -> Result<()> {
    refuse_if(!session.is_null(), "protected sessions")
}

impl Device {
    pub fn create_heap(&self, desc: &D3D12_HEAP_DESC, out: Out<'_>) -> Result<HRESULT> {
        let desc = HeapDesc {
            size_in_bytes: desc.SizeInBytes,
            properties: desc.Properties.convert()?,
            alignment: desc.Alignment,
            flags: desc.Flags.convert()?,
        };
        if out.only_validates() {
            desc.check(self.douze().profile())?;
            return Ok(S_FALSE);
        }
        out.create(self, self.douze().create_heap(&desc)?)
    }

    pub fn create_heap1(
        &self,
        desc: &D3D12_HEAP_DESC,
        session: Interface,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_unprotected(session)?;
        self.create_heap(desc, out)
    }

    pub fn get_custom_heap_properties(
        &self,
        node: u32,
        heap_type: u32,
    ) -> Result<D3D12_HEAP_PROPERTIES> {
        check_node(node)?;
        let heap_type: HeapType = heap_type.convert()?;
        ensure(heap_type != HeapType::Custom, "CUSTOM has no equivalent; name another heap type")?;
        Ok(HeapProperties::from(heap_type).custom_equivalent(self.douze().profile()).into())
    }
}

impl Heap {
    pub fn get_desc(&self) -> D3D12_HEAP_DESC {
        let desc = self.body.get_desc();
        D3D12_HEAP_DESC {
            SizeInBytes: desc.size_in_bytes,
            Properties: desc.properties.into(),
            Alignment: desc.alignment,
            Flags: desc.flags.bits(),
        }
    }
}

impl<T: Body> Object<T> {
    /// No heap or resource has one.
    pub fn get_protected_resource_session(&self, _out: Out<'_>) -> HRESULT {
        DXGI_ERROR_NOT_FOUND
    }
}
