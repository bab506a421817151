//! `CheckFeatureSupport`. The questions that take no input are in `options`.

use douze::{
    BarrierLayout, CommandListType, FeatureLevel, Format, FormatSupport, HeapFlags, HeapProperties,
    ResourceDesc, ResourceDimension, ResourceStates,
};

use super::Device;
use crate::com::required_slice;
use crate::convert::{Convert, check_flags, unknown};
use crate::error::{AbiError, Result, ensure};
use crate::sys::*;

/// `DXGI_FORMAT_A4B4G4R4_UNORM`. Programs loop up to it, through numbers that name no format.
const LAST_FORMAT: u32 = 191;

/// The caller's struct, as bytes.
pub(super) struct Question<'a>(&'a mut [u8]);

impl Question<'_> {
    /// Lets `answer` read and change the struct, which is a `T` if it has the size of one.
    fn with<T: Copy>(self, answer: impl FnOnce(&mut T) -> Result<HRESULT>) -> Result<HRESULT> {
        let (size, expected) = (self.0.len(), size_of::<T>());
        if size != expected {
            return Err(
                AbiError::WrongSize { name: "FeatureSupportDataSize", size, expected }.into()
            );
        }
        let place = self.0.as_mut_ptr().cast::<T>();
        // SAFETY: there is a `T`'s worth of bytes, and any bytes are a valid C struct.
        let mut data = unsafe { place.read_unaligned() };
        let result = answer(&mut data);
        // SAFETY: as above.
        unsafe { place.write_unaligned(data) };
        result
    }

    pub fn answer<T: Copy>(self, answer: T) -> Result<HRESULT> {
        self.with(|data| {
            *data = answer;
            Ok(S_OK)
        })
    }

    /// For a struct that starts with a `NodeIndex`.
    fn answer_for_node<T: Copy>(self, answer: T) -> Result<HRESULT> {
        match self.0.first_chunk().map_or(0, |&index| u32::from_ne_bytes(index)) {
            0 => self.answer(answer),
            index => Err(AbiError::NoSuchNode { index }.into()),
        }
    }
}

impl Device {
    /// Callers probe with formats, versions and features that may not exist, so those answers are
    /// plain `HRESULT`s that log nothing.
    pub fn check_feature_support(&self, feature: u32, data: &mut [u8]) -> Result<HRESULT> {
        let (question, profile) = (Question(data), self.douze().profile());
        let architecture = D3D12_FEATURE_DATA_ARCHITECTURE1 {
            UMA: profile.uma.into(),
            CacheCoherentUMA: profile.cache_coherent_uma.into(),
            ..Default::default()
        };
        match feature {
            D3D12_FEATURE_ARCHITECTURE => {
                question.answer_for_node(D3D12_FEATURE_DATA_ARCHITECTURE {
                    UMA: architecture.UMA,
                    CacheCoherentUMA: architecture.CacheCoherentUMA,
                    ..Default::default()
                })
            }
            D3D12_FEATURE_ARCHITECTURE1 => question.answer_for_node(architecture),
            D3D12_FEATURE_SERIALIZATION => {
                question.answer_for_node(D3D12_FEATURE_DATA_SERIALIZATION::default())
            }
            D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_SUPPORT => question
                .answer_for_node(D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_SUPPORT::default()),
            D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_TYPE_COUNT => question.answer_for_node(
                D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_TYPE_COUNT::default(),
            ),
            D3D12_FEATURE_PROTECTED_RESOURCE_SESSION_TYPES => {
                question.with(|data: &mut D3D12_FEATURE_DATA_PROTECTED_RESOURCE_SESSION_TYPES| {
                    Ok(if (data.NodeIndex, data.Count) == (0, 0) { S_OK } else { E_INVALIDARG })
                })
            }
            D3D12_FEATURE_FEATURE_LEVELS => {
                question.with(|data| feature_levels(data, profile.feature_level))
            }
            D3D12_FEATURE_FORMAT_SUPPORT => question.with(|data| Ok(self.format_support(data))),
            D3D12_FEATURE_FORMAT_INFO => question.with(|data| Ok(format_info(data))),
            D3D12_FEATURE_MULTISAMPLE_QUALITY_LEVELS => {
                question.with(|data| self.quality_levels(data))
            }
            D3D12_FEATURE_COMMAND_QUEUE_PRIORITY => question.with(queue_priority),
            D3D12_FEATURE_BARRIER_LAYOUT => question.with(barrier_layout),
            D3D12_FEATURE_PLACED_RESOURCE_SUPPORT_INFO => {
                question.with(|data| self.placed_resource_support(data))
            }
            D3D12_FEATURE_SHADER_MODEL => {
                question.with(|data: &mut D3D12_FEATURE_DATA_SHADER_MODEL| {
                    let is_known = matches!(
                        data.HighestShaderModel,
                        D3D_SHADER_MODEL_5_1 | D3D_SHADER_MODEL_6_0..=D3D_HIGHEST_SHADER_MODEL
                    );
                    Ok(lower(&mut data.HighestShaderModel, is_known, profile.shader_model as u32))
                })
            }
            D3D12_FEATURE_ROOT_SIGNATURE => {
                question.with(|data: &mut D3D12_FEATURE_DATA_ROOT_SIGNATURE| {
                    let (oldest, newest) =
                        (D3D_ROOT_SIGNATURE_VERSION_1_0, D3D_ROOT_SIGNATURE_VERSION_1_2);
                    let is_known = (oldest..=newest).contains(&data.HighestVersion);
                    Ok(lower(&mut data.HighestVersion, is_known, newest))
                })
            }
            feature => self.options(feature, question),
        }
    }

    fn support_of(&self, format: u32) -> FormatSupport {
        let support = |format| self.douze().check_feature_support(format);
        Format::from_raw(format).map(support).unwrap_or_default()
    }

    fn format_support(&self, data: &mut D3D12_FEATURE_DATA_FORMAT_SUPPORT) -> HRESULT {
        let support = self.support_of(data.Format);
        (data.Support1, data.Support2) = (support.support1.bits(), support.support2.bits());
        match data.Support1 | data.Support2 {
            _ if data.Format > LAST_FORMAT => E_INVALIDARG,
            0 => E_FAIL,
            _ => S_OK,
        }
    }

    /// Asks about the smallest such resource. A heap takes what could be committed with its
    /// properties.
    fn placed_resource_support(
        &self,
        data: &mut D3D12_FEATURE_DATA_PLACED_RESOURCE_SUPPORT_INFO,
    ) -> Result<HRESULT> {
        let desc = match data.Dimension.convert()? {
            ResourceDimension::Buffer => ResourceDesc::buffer(1),
            // Every block of every format divides this size.
            dimension => {
                let height = if dimension == ResourceDimension::Texture1d { 1 } else { 4 };
                let flat = ResourceDesc::texture_2d(data.Format.convert()?, 4, height);
                ResourceDesc { dimension, ..flat }
            }
        };
        let heap: HeapProperties = data.DestHeapProperties.convert()?;
        let (flags, state) = (HeapFlags::NONE, ResourceStates::COMMON);
        data.Supported =
            self.douze().check_committed_resource(heap, flags, &desc, state).is_ok().into();
        Ok(S_OK)
    }

    fn quality_levels(
        &self,
        data: &mut D3D12_FEATURE_DATA_MULTISAMPLE_QUALITY_LEVELS,
    ) -> Result<HRESULT> {
        data.NumQualityLevels = 0;
        let tiled = D3D12_MULTISAMPLE_QUALITY_LEVELS_FLAG_TILED_RESOURCE;
        check_flags("D3D12_MULTISAMPLE_QUALITY_LEVEL_FLAGS", data.Flags, tiled)?;
        let sample_count = data.SampleCount;
        let Some(format) = Format::from_raw(data.Format) else {
            return Ok(if data.Format > LAST_FORMAT { E_INVALIDARG } else { S_OK });
        };
        data.NumQualityLevels = match (sample_count, data.Flags) {
            (0, _) => return Ok(E_FAIL),
            (1, _) => 1,
            (_, 0) => self.support_of(data.Format).quality_levels(sample_count),
            _ => {
                let query = douze::feature::TiledMultisampleQualityLevels { format, sample_count };
                self.douze().check_feature_support(query)
            }
        };
        Ok(S_OK)
    }
}

/// Lowers the caller's highest version to ours. Callers step down until they name a known one.
fn lower(version: &mut u32, is_known: bool, highest: u32) -> HRESULT {
    if !is_known {
        return E_INVALIDARG;
    }
    *version = highest.min(*version);
    S_OK
}

fn feature_levels(
    data: &mut D3D12_FEATURE_DATA_FEATURE_LEVELS,
    highest: FeatureLevel,
) -> Result<HRESULT> {
    let (levels, count) = (data.pFeatureLevelsRequested, data.NumFeatureLevels as usize);
    ensure(count > 0, "`NumFeatureLevels` is 0; list the levels to choose from")?;
    // SAFETY: an array and its count, by the caller's contract.
    let levels = unsafe { required_slice("pFeatureLevelsRequested", levels, count) }?;
    let best = levels.iter().copied().filter(|&level| level <= highest as u32).max();
    data.MaxSupportedFeatureLevel = best.unwrap_or(0);
    Ok(S_OK)
}

fn format_info(data: &mut D3D12_FEATURE_DATA_FORMAT_INFO) -> HRESULT {
    // DXGI names a format of one bit, which D3D12 has never had.
    let known = Format::from_raw(data.Format).filter(|&format| format != Format::R1Unorm);
    let Some(format) = known else { return E_INVALIDARG };
    data.PlaneCount = format.plane_count() as u8;
    S_OK
}

fn barrier_layout(data: &mut D3D12_FEATURE_DATA_BARRIER_LAYOUT) -> Result<HRESULT> {
    let known =
        CommandListType::from_raw(data.CommandListType).zip(BarrierLayout::from_raw(data.Layout));
    data.Supported = known.is_some_and(|(list, layout)| list.allows_layout(layout)).into();
    Ok(S_OK)
}

/// A queue of any priority can be created, and all of them run at the normal one.
fn queue_priority(data: &mut D3D12_FEATURE_DATA_COMMAND_QUEUE_PRIORITY) -> Result<HRESULT> {
    if data.CommandListType > D3D12_COMMAND_LIST_TYPE_VIDEO_ENCODE {
        return unknown("D3D12_COMMAND_LIST_TYPE", data.CommandListType);
    }
    let is_a_queue = CommandListType::from_raw(data.CommandListType).is_some();
    let is_normal = data.Priority == D3D12_COMMAND_QUEUE_PRIORITY_NORMAL;
    data.PriorityForTypeIsSupported = (is_a_queue && is_normal).into();
    Ok(S_OK)
}
