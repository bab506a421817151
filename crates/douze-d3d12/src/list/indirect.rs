//! Commands that the GPU's own data decide: indirect ones, and predication.

use douze::{CommandSignatureDesc, IndirectArgumentDesc, IndirectArgumentType, IndirectError};

use super::CommandList;
use super::bundle::record_or_keep;
use crate::com::{Body, Object, Out, required_slice};
use crate::convert::{Convert, check_node};
use crate::device::Device;
use crate::error::{Result, decline, ensure};
use crate::resource::Resource;
use crate::root_signature::RootSignature;
use crate::sys::*;

pub type CommandSignature = Object<douze::CommandSignature>;

impl Body for douze::CommandSignature {}

fn convert_argument(desc: &D3D12_INDIRECT_ARGUMENT_DESC) -> Result<IndirectArgumentDesc> {
    use IndirectArgumentType::*;
    let plain = IndirectArgumentDesc::from(Convert::<IndirectArgumentType>::convert(&desc.Type)?);
    // SAFETY: the type says which member of the union is set. Each view starts with its index.
    Ok(unsafe {
        match plain.argument_type {
            Constant => {
                let set = desc.Anonymous.Constant;
                IndirectArgumentDesc::constants(
                    set.RootParameterIndex,
                    set.DestOffsetIn32BitValues,
                    set.Num32BitValuesToSet,
                )
            }
            IncrementingConstant => {
                let set = desc.Anonymous.IncrementingConstant;
                IndirectArgumentDesc::incrementing_constant(
                    set.RootParameterIndex,
                    set.DestOffsetIn32BitValues,
                )
            }
            VertexBufferView | ConstantBufferView | ShaderResourceView | UnorderedAccessView => {
                IndirectArgumentDesc { index: desc.Anonymous.VertexBuffer.Slot, ..plain }
            }
            _ => plain,
        }
    })
}

impl Device {
    pub fn create_command_signature(
        &self,
        desc: &D3D12_COMMAND_SIGNATURE_DESC,
        root_signature: Option<&RootSignature>,
        out: Out<'_>,
    ) -> Result<HRESULT> {
        check_node(desc.NodeMask)?;
        // SAFETY: an array and its count, by the caller's contract.
        let arguments = unsafe {
            required_slice("pArgumentDescs", desc.pArgumentDescs, desc.NumArgumentDescs as usize)
        }?;
        let arguments = arguments.iter().map(convert_argument).collect::<Result<_>>()?;
        let desc = CommandSignatureDesc { byte_stride: desc.ByteStride, arguments };
        let signature = match self.douze().create_command_signature(&desc) {
            // Engines make signatures for meshes and rays without asking whether there are any.
            Err(douze::Error::Indirect(error @ IndirectError::UnsupportedCommand { .. })) => {
                return Ok(decline(E_NOTIMPL, error));
            }
            signature => signature?,
        };
        ensure(
            root_signature.is_some() == signature.bindings().iter().any(|it| it.is_root()),
            "pass a `pRootSignature` if the commands set root arguments, and null if they set none",
        )?;
        if let Some(root) = root_signature {
            signature.check_root_parameters(&root.body.desc().parameters)?;
        }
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
        record_or_keep!(self, |list| unsafe {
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
