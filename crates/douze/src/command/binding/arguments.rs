//! The calls that set descriptor heaps, root signatures and root arguments.
//!
//! They only store their arguments. Nothing reaches Vulkan until a draw or a dispatch.

use std::hint::black_box;

use arrayvec::ArrayVec;
use douze_map::RootLayout;
use douze_shader::abi::root_header;
use douze_types::{
    ConstantBufferViewDesc, DescriptorHeapType, DescriptorRangeType, ResourceFlags,
    RootSignatureDesc, RootSignatureFlags,
};
use douze_vk::BufferRange;

use super::Binder;
use crate::command::{HeldBuffer, Recorder};
use crate::pipeline::{BindPoint, Parameter, ParameterKind};
use crate::{
    BindingError, CommandList, DescriptorHeap, GpuDescriptorHandle, PipelineError, Resource,
    Result, RootSignature,
};

const MAX_PARAMETERS: usize = RootSignatureDesc::MAX_COST as usize;
const MAX_WORDS: usize = RootLayout::MAX_WORDS as usize;

/// The root signature and arguments of draws, or of dispatches.
pub(super) struct Arguments {
    pub signature: Option<RootSignature>,
    /// Copied from the signature, to save an indirection.
    parameters: ArrayVec<Parameter, MAX_PARAMETERS>,
    /// As shaders get them: see [`RootLayout`].
    pub words: [u32; MAX_WORDS],
    /// With no signature there is still the header, for rays that have only local arguments.
    word_count: u32,
    /// The buffer of each root descriptor that is set and not null, by parameter.
    buffers: Vec<Option<HeldBuffer>>,
    /// The tables that are not in the heap that is set, by parameter. Setting their own heap makes
    /// them valid again.
    stranded: Vec<(u32, GpuDescriptorHandle)>,
    /// One bit for each parameter that has no argument.
    pub unset: u64,
    /// The parameters set since the last draw or dispatch.
    pub changed: u64,
}

impl Default for Arguments {
    fn default() -> Self {
        Self {
            signature: None,
            parameters: ArrayVec::new(),
            words: [0; MAX_WORDS],
            word_count: root_header::WORDS,
            buffers: Vec::new(),
            stranded: Vec::new(),
            unset: u64::MAX,
            changed: 0,
        }
    }
}

impl Arguments {
    /// Unsets every argument.
    pub fn set_signature(&mut self, signature: Option<&RootSignature>) {
        (self.signature, self.unset, self.changed) = (signature.cloned(), u64::MAX, 0);
        self.parameters.clear();
        self.parameters.extend(signature.into_iter().flat_map(RootSignature::parameters).copied());
        self.word_count = signature.map_or(root_header::WORDS, |it| it.layout().word_count());
        self.words[..self.word_count as usize].fill(0);
        self.stranded.clear();
        self.buffers.clear();
        self.buffers.resize(self.parameters.len(), None);
    }

    #[inline]
    pub fn all_words(&self) -> &[u32] {
        &self.words[..self.word_count as usize]
    }

    /// The shortest run of words that has all of these `parameters`, and where it starts.
    #[inline(always)]
    pub fn words_of(&self, parameters: u64) -> (u32, &[u32]) {
        let Some(last) = parameters.checked_ilog2() else { return (0, &[]) };
        let [first, last] =
            [parameters.trailing_zeros(), last].map(|it| self.parameters[it as usize]);
        (
            first.first_word,
            &self.words[first.first_word as usize..(last.first_word + last.words) as usize],
        )
    }

    /// Where a table that is set starts in its heap.
    pub fn table_start(&self, parameter: u32) -> u32 {
        self.words[self.parameters[parameter as usize].first_word as usize]
    }

    /// The buffer of a root descriptor that the signature has, unless it is null.
    pub fn buffer(&self, parameter: u32) -> Option<&HeldBuffer> {
        self.buffers[parameter as usize].as_ref()
    }

    /// Marks a parameter as set, if it is of the kind that was `given`. Any table matches a table.
    #[inline(always)]
    fn claim(
        &mut self,
        point: BindPoint,
        parameter: u32,
        given: ParameterKind,
    ) -> Result<Parameter> {
        let suits = |found: &&Parameter| match given {
            ParameterKind::Table(_) => matches!(found.kind, ParameterKind::Table(_)),
            _ => found.kind == given,
        };
        let Some(&found) = self.parameters.get(parameter as usize).filter(suits) else {
            return Err(self.refusal(point, parameter, given).into());
        };
        self.unset &= !(1 << parameter);
        self.changed |= 1 << parameter;
        Ok(found)
    }

    #[cold]
    fn refusal(&self, point: BindPoint, parameter: u32, given: ParameterKind) -> BindingError {
        match (&self.signature, self.parameters.get(parameter as usize)) {
            (None, _) => BindingError::NoRootSignature { point: point.name() },
            (_, None) => BindingError::NoSuchParameter { parameter, count: self.parameters.len() },
            (_, Some(found)) => BindingError::WrongParameterKind {
                parameter,
                found: found.kind.name(),
                given: given.name(),
            },
        }
    }

    /// Unsets a table until the heap that it `start`s in is set.
    #[cold]
    fn strand(&mut self, parameter: u32, start: GpuDescriptorHandle) {
        self.unset |= 1 << parameter;
        self.stranded.retain(|&(other, _)| other != parameter);
        self.stranded.push((parameter, start));
    }

    /// On Windows a table is an address, which works whenever its heap is set, in whatever order
    /// the two calls came.
    fn change_heap(
        &mut self,
        heap_type: DescriptorHeapType,
        old: Option<&DescriptorHeap>,
        new: Option<&DescriptorHeap>,
    ) {
        for parameter in 0..self.parameters.len() as u32 {
            let Parameter { kind, first_word, .. } = self.parameters[parameter as usize];
            if kind != ParameterKind::Table(heap_type) {
                continue;
            }
            if let Some(old) = old.filter(|_| self.unset >> parameter & 1 == 0) {
                self.strand(parameter, old.gpu(self.table_start(parameter)));
            }
            let start = self.stranded.iter().find(|&&(other, _)| other == parameter);
            if let Some(index) = start.zip(new).and_then(|(it, new)| it.1.index_in(&new.0)) {
                self.words[first_word as usize] = index;
                self.unset &= !(1 << parameter);
                self.changed |= 1 << parameter;
            }
        }
    }
}

impl Binder {
    fn set_heaps(&mut self, recorder: &mut Recorder, heaps: &[&DescriptorHeap]) -> Result<()> {
        recorder.require_list_for(BindPoint::Compute)?;
        let mut chosen = [None; 2];
        for &heap in heaps {
            recorder.shared.check_owns(heap.0.device_id, "descriptor heap")?;
            let heap_type = heap.0.desc.heap_type;
            if !heap.0.desc.is_shader_visible() {
                recorder.tolerate(BindingError::NotShaderVisible);
            } else if chosen[heap_type as usize].replace(heap).is_some() {
                recorder.tolerate(BindingError::TwoHeaps { heap_type });
            }
        }
        for heap_type in [DescriptorHeapType::CbvSrvUav, DescriptorHeapType::Sampler] {
            let (old, new) = (&mut self.heaps[heap_type as usize], chosen[heap_type as usize]);
            if old.as_ref() != new {
                let old = std::mem::replace(old, new.cloned());
                new.inspect(|heap| _ = recorder.retain(&heap.0));
                for arguments in &mut self.arguments {
                    arguments.change_heap(heap_type, old.as_ref(), new);
                }
                self.invalidate();
            }
        }
        Ok(())
    }

    fn set_signature(
        &mut self,
        recorder: &Recorder,
        point: BindPoint,
        signature: Option<&RootSignature>,
    ) -> Result<()> {
        recorder.require_list_for(point)?;
        if let Some(signature) = signature {
            recorder.shared.check_owns(signature.device_id(), "root signature")?;
            if signature.desc().flags.contains(RootSignatureFlags::LOCAL_ROOT_SIGNATURE) {
                return Err(PipelineError::LocalRootSignature.into());
            }
        }
        let arguments = &mut self.arguments[point as usize];
        if arguments.signature.as_ref() != signature {
            arguments.set_signature(signature);
            (self.is_resolved, self.emitted) = (false, None);
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn set_constants(
        &mut self,
        point: BindPoint,
        parameter: u32,
        values: &[u32],
        first: u32,
    ) -> Result<()> {
        let arguments = &mut self.arguments[point as usize];
        let Parameter { first_word, words: length, .. } =
            arguments.claim(point, parameter, ParameterKind::Constants)?;
        let (count, own) =
            (values.len(), &mut arguments.words[first_word as usize..][..length as usize]);
        match own.get_mut(first as usize..).and_then(|rest| rest.get_mut(..count)) {
            // A few words have just been written one by one. Reading them at once, as `memcpy` does,
            // stalls the CPU until all earlier stores have reached its cache.
            Some(words) if count <= 8 => {
                words.iter_mut().zip(values).for_each(|(word, &value)| *word = black_box(value))
            }
            Some(words) => words.copy_from_slice(values),
            None => {
                let rest = own.iter_mut().skip(first as usize);
                rest.zip(values).for_each(|(word, &value)| *word = value);
                return Err(
                    BindingError::TooManyConstants { parameter, first, count, length }.into()
                );
            }
        }
        Ok(())
    }

    #[inline]
    fn set_table(
        &mut self,
        point: BindPoint,
        parameter: u32,
        start: GpuDescriptorHandle,
    ) -> Result<()> {
        let arguments = &mut self.arguments[point as usize];
        let any_table = ParameterKind::Table(DescriptorHeapType::CbvSrvUav);
        let Parameter { kind, first_word, .. } = arguments.claim(point, parameter, any_table)?;
        let heap_type = if kind == any_table {
            DescriptorHeapType::CbvSrvUav
        } else {
            DescriptorHeapType::Sampler
        };
        let heap = self.heaps[heap_type as usize].as_ref();
        let Some(index) = heap.and_then(|heap| start.index_in(&heap.0)) else {
            arguments.strand(parameter, start);
            self.is_resolved = false;
            return Err(match heap {
                Some(_) => BindingError::TableOutsideSetHeap { parameter, heap_type }.into(),
                None => BindingError::HeapNotSet { heap_type }.into(),
            });
        };
        arguments.words[first_word as usize] = index;
        Ok(())
    }

    #[inline(always)]
    pub fn set_buffer(
        &mut self,
        recorder: &mut Recorder,
        (point, parameter): (BindPoint, u32),
        class: DescriptorRangeType,
        buffer: Option<&Resource>,
        offset: u64,
    ) -> Result<()> {
        let arguments = &mut self.arguments[point as usize];
        let found = arguments.claim(point, parameter, ParameterKind::Descriptor(class))?;
        let place = &mut arguments.buffers[parameter as usize];
        let words = &mut arguments.words[found.first_word as usize..][..3];
        let Some(resource) = buffer else {
            *place = None;
            words.fill(0);
            return Ok(());
        };
        let at = match check_root_buffer(recorder, (parameter, class), resource, offset) {
            Ok(at) => at,
            Err(error) => {
                *place = None;
                words.fill(0);
                return Err(error);
            }
        };
        let largest = match class {
            DescriptorRangeType::Cbv => ConstantBufferViewDesc::MAX_SIZE,
            _ => u32::MAX,
        };
        let (address, size) =
            (resource.0.address + offset, (resource.desc().width - offset).min(largest.into()));
        words.copy_from_slice(&[address as u32, (address >> 32) as u32, size as u32]);
        recorder.hold(place, resource, at, [offset, size])
    }
}

/// Where a root descriptor starts for Vulkan. After an error it is null.
#[inline(always)]
fn check_root_buffer(
    recorder: &mut Recorder,
    (parameter, class): (u32, DescriptorRangeType),
    buffer: &Resource,
    offset: u64,
) -> Result<BufferRange> {
    /// Shaders load constants in vectors of this many bytes.
    const VECTOR: u64 = 16;
    let at = buffer.buffer_range(offset, 4)?;
    let alignment = match class {
        DescriptorRangeType::Cbv => ConstantBufferViewDesc::ALIGNMENT.into(),
        _ => 4,
    };
    if at.offset & (alignment - 1) != 0 {
        let error = BindingError::RootDescriptorOffset { parameter, offset, alignment };
        if !at.offset.is_multiple_of(VECTOR) {
            return Err(error.into());
        }
        recorder.tolerate(error);
    }
    let allows_uav = buffer.desc().flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
    if class == DescriptorRangeType::Uav && !allows_uav {
        return Err(BindingError::RootUavNotAllowed { parameter }.into());
    }
    Ok(at)
}

impl CommandList {
    /// Sets the heaps that tables point into and bindless shaders index: at most one CBV_SRV_UAV
    /// heap and one sampler heap. Tables in a heap that is replaced read as null.
    #[doc(alias = "SetDescriptorHeaps")]
    #[track_caller]
    pub fn set_descriptor_heaps(&mut self, heaps: &[&DescriptorHeap]) {
        self.record_with(|recorder, state| state.binder.set_heaps(recorder, heaps));
    }
}

/// D3D12 has each of these calls twice, for draws and for dispatches.
macro_rules! root_calls {
    (
        $point:expr, $users:literal,
        $signature:ident = $signature_alias:literal,
        $constant:ident = $constant_alias:literal,
        $constants:ident = $constants_alias:literal,
        $table:ident = $table_alias:literal,
        $($view:ident = $view_alias:literal for $class:ident,)+
    ) => {
        impl CommandList {
            #[doc = concat!("Sets the root signature of ", $users, ".")]
            /// Unless it equals the one that is set, every argument must be set again.
            #[doc(alias = $signature_alias)]
            #[track_caller]
            pub fn $signature<'a>(&mut self, signature: impl Into<Option<&'a RootSignature>>) {
                self.record_with(|r, state| state.binder.set_signature(r, $point, signature.into()));
            }

            #[doc = concat!("Sets constant number `index` of a root parameter of ", $users, ".")]
            #[doc(alias = $constant_alias)]
            #[inline]
            #[track_caller]
            pub fn $constant(&mut self, parameter: u32, value: u32, index: u32) {
                self.record_with(|_, state| state.binder.set_constants($point, parameter, &[value], index));
            }

            #[doc = concat!("Sets constants of a root parameter of ", $users, ", from `first` on.")]
            #[doc(alias = $constants_alias)]
            #[inline]
            #[track_caller]
            pub fn $constants(&mut self, parameter: u32, values: &[u32], first: u32) {
                self.record_with(|_, state| state.binder.set_constants($point, parameter, values, first));
            }

            #[doc = concat!("Sets where a descriptor table of ", $users, " starts.")]
            #[doc(alias = $table_alias)]
            #[inline]
            #[track_caller]
            pub fn $table(&mut self, parameter: u32, start: GpuDescriptorHandle) {
                self.record_with(|_, state| state.binder.set_table($point, parameter, start));
            }

            $(
                #[doc = concat!("Sets a root descriptor of ", $users, " to a buffer from `offset` on.")]
                /// `None` makes it null.
                #[doc(alias = $view_alias)]
                #[inline]
                #[track_caller]
                pub fn $view<'a>(
                    &mut self,
                    parameter: u32,
                    buffer: impl Into<Option<&'a Resource>>,
                    offset: u64,
                ) {
                    let (place, class) = (($point, parameter), DescriptorRangeType::$class);
                    self.record_with(|r, state| {
                        state.binder.set_buffer(r, place, class, buffer.into(), offset)
                    });
                }
            )+
        }
    };
}

root_calls! {
    BindPoint::Graphics, "draws",
    set_graphics_root_signature = "SetGraphicsRootSignature",
    set_graphics_root_32bit_constant = "SetGraphicsRoot32BitConstant",
    set_graphics_root_32bit_constants = "SetGraphicsRoot32BitConstants",
    set_graphics_root_descriptor_table = "SetGraphicsRootDescriptorTable",
    set_graphics_root_constant_buffer_view = "SetGraphicsRootConstantBufferView" for Cbv,
    set_graphics_root_shader_resource_view = "SetGraphicsRootShaderResourceView" for Srv,
    set_graphics_root_unordered_access_view = "SetGraphicsRootUnorderedAccessView" for Uav,
}

root_calls! {
    BindPoint::Compute, "dispatches",
    set_compute_root_signature = "SetComputeRootSignature",
    set_compute_root_32bit_constant = "SetComputeRoot32BitConstant",
    set_compute_root_32bit_constants = "SetComputeRoot32BitConstants",
    set_compute_root_descriptor_table = "SetComputeRootDescriptorTable",
    set_compute_root_constant_buffer_view = "SetComputeRootConstantBufferView" for Cbv,
    set_compute_root_shader_resource_view = "SetComputeRootShaderResourceView" for Srv,
    set_compute_root_unordered_access_view = "SetComputeRootUnorderedAccessView" for Uav,
}
