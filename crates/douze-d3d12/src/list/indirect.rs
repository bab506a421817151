//! Commands that the GPU's own data decide: indirect ones, and predication.

use douze::{CommandSignatureDesc, IndirectError};

use super::CommandList;
use crate::com::{Body, Object, Out, required_slice};
use crate::convert::{Convert, check_node};
use crate::device::Device;
use crate::error::{Failure, Result, ensure};
use crate::resource::Resource;
use crate::root_signature::RootSignature;
use crate::sys::*;

pub type CommandSignature = Object<douze::CommandSignature>;

impl Body for douze::CommandSignature {}

impl Device {
    pub fn create_command_signature(
        &self,
        desc: &D3D12_COMMAND_SIGNATURE_DESC,
        root_signature: Option<&RootSignature>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        use IndirectError::{ChangesBindings, UnsupportedCommand};
        check_node(desc.NodeMask)?;
        // SAFETY: an array and its count, by the caller's contract.
        let arguments = unsafe {
            required_slice("pArgumentDescs", desc.pArgumentDescs, desc.NumArgumentDescs as usize)
        }?;
        let arguments =
            arguments.iter().map(|argument| argument.Type.convert()).collect::<Result<_>>()?;
        let desc = CommandSignatureDesc { byte_stride: desc.ByteStride, arguments };
        let signature =
            self.douze().create_command_signature(&desc).map_err(|error| match error {
                douze::Error::Indirect(ChangesBindings { .. } | UnsupportedCommand { .. }) => {
                    Failure::new(E_NOTIMPL, error)
                }
                error => error.into(),
            })?;
        ensure(
            root_signature.is_none(),
            "the commands change no root argument; pass a null `pRootSignature`",
        )?;
        out.create(self, signature)
    }
}

impl CommandList {
    pub fn execute_indirect(
        &self,
        signature: &CommandSignature,
        max_count: u32,
        arguments: &Resource,
        offset: u64,
        count: Option<&Resource>,
        count_offset: u64,
    ) -> Result<()> {
        let count = count.map(|count| (count.douze(), count_offset));
        // SAFETY: the arguments are within D3D12's limits, by the caller's contract.
        self.record(|list| unsafe {
            list.execute_indirect(&signature.body, max_count, arguments.douze(), offset, count)
        })
    }

    pub fn set_predication(
        &self,
        buffer: Option<&Resource>,
        offset: u64,
        skip_if: u32,
    ) -> Result<()> {
        let skip_if = skip_if.convert()?;
        self.record(|list| list.set_predication(buffer.map(Resource::douze), offset, skip_if))
    }
}
