//! Root signatures.

use std::ops::Range;
use std::sync::Arc;

use douze_map::{RootLayout, plan_sampler};
use douze_types::{
    CheckedRootSignature, DescriptorHeapType, DescriptorRangeType, MAX_SHADER_RECORD_STRIDE,
    RootParameterKind, RootSignatureDesc, RootSignatureFlags, ShaderIdentifier, StateObjectError,
};

use crate::{BindingError, Device, Result};

/// The arguments that a pipeline's shaders take. Clones are the same signature, and two that were
/// created from equal descriptions are interchangeable.
///
/// ```
/// # use douze::*;
/// # let device = Device::new()?;
/// let root = device.create_root_signature(&RootSignatureDesc::new([
///     RootParameter::constants(4, 0),                     // Four words at b0.
///     RootParameter::table([DescriptorRange::srv(2, 0)]), // t0 and t1.
/// ]))?;
/// # Ok::<(), douze::Error>(())
/// ```
#[doc(alias = "ID3D12RootSignature")]
#[derive(Debug, Clone)]
pub struct RootSignature(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    device_id: usize,
    checked: CheckedRootSignature,
    layout: RootLayout,
    parameters: Box<[Parameter]>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ParameterKind {
    Table(DescriptorHeapType),
    Constants,
    Descriptor(DescriptorRangeType),
}

/// A parameter, and where its argument lies among the root words.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct Parameter {
    pub kind: ParameterKind,
    pub first_word: u32,
    pub words: u32,
}

impl ParameterKind {
    pub const fn name(self) -> &'static str {
        match self {
            Self::Table(_) => "a descriptor table",
            Self::Constants => "constants",
            Self::Descriptor(DescriptorRangeType::Cbv) => "a CBV",
            Self::Descriptor(DescriptorRangeType::Srv) => "an SRV",
            Self::Descriptor(_) => "a UAV",
        }
    }

    fn of(kind: &RootParameterKind) -> Self {
        match kind {
            RootParameterKind::Table(ranges) => Self::Table(match ranges.first() {
                Some(range) => range.range_type.heap_type(),
                None => DescriptorHeapType::CbvSrvUav,
            }),
            RootParameterKind::Constants(_) => Self::Constants,
            RootParameterKind::Cbv(_) => Self::Descriptor(DescriptorRangeType::Cbv),
            RootParameterKind::Srv(_) => Self::Descriptor(DescriptorRangeType::Srv),
            RootParameterKind::Uav(_) => Self::Descriptor(DescriptorRangeType::Uav),
        }
    }
}

impl Device {
    /// Creates a root signature.
    #[doc(alias = "CreateRootSignature")]
    pub fn create_root_signature(&self, desc: &RootSignatureDesc) -> Result<RootSignature> {
        let (checked, count) = (desc.check()?, desc.parameters.len());
        if desc.flags.contains(RootSignatureFlags::LOCAL_ROOT_SIGNATURE) {
            let value = desc.record_words().last().map_or(0, |last| 4 * u64::from(last.end));
            let limit = MAX_SHADER_RECORD_STRIDE - ShaderIdentifier::SIZE as u64;
            if value > limit {
                let what = "size in bytes of the local root arguments";
                return Err(StateObjectError::OverLimit { what, value, limit }.into());
            }
        } else if count > RootSignatureDesc::MAX_COST as usize {
            return Err(BindingError::TooManyParameters { count }.into());
        }
        for declared in &desc.static_samplers {
            plan_sampler(&declared.sampler, self.capabilities())?;
        }
        let layout = RootLayout::new(&checked, self.capabilities());
        let parameters = (0..).zip(&desc.parameters).map(|(index, parameter)| {
            let Range { start, end } = layout.words_of(index);
            Parameter {
                kind: ParameterKind::of(&parameter.kind),
                first_word: start,
                words: end - start,
            }
        });
        let (device_id, parameters) = (self.shared().id(), parameters.collect());
        Ok(RootSignature(Arc::new(Inner { device_id, checked, layout, parameters })))
    }
}

impl RootSignature {
    /// The description, as it was checked.
    pub fn desc(&self) -> &CheckedRootSignature {
        &self.0.checked
    }

    pub(crate) fn device_id(&self) -> usize {
        self.0.device_id
    }

    #[inline]
    pub(crate) fn layout(&self) -> &RootLayout {
        &self.0.layout
    }

    #[inline]
    pub(crate) fn parameters(&self) -> &[Parameter] {
        &self.0.parameters
    }
}

impl PartialEq for RootSignature {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
            || (self.0.device_id == other.0.device_id && self.0.checked == other.0.checked)
    }
}

impl Eq for RootSignature {}

impl std::hash::Hash for RootSignature {
    fn hash<H: std::hash::Hasher>(&self, state: &mut H) {
        self.0.checked.hash(state);
    }
}
