//! The calls that set descriptor heaps, root signatures and root arguments.
//!
//! They only take notes. Nothing reaches Vulkan until a draw or a dispatch.

use arrayvec::ArrayVec;
use douze_types::{
    ConstantBufferViewDesc, DescriptorHeapType, DescriptorRangeType, ResourceFlags,
    RootSignatureDesc, RootSignatureFlags,
};

use super::root_signature::{Parameter, ParameterKind};
use super::{BindPoint, Binder, BindingError, DescriptorHeap, GpuDescriptorHandle, RootSignature};
use crate::command::{HeldBuffer, Recorder};
use crate::{CommandList, PipelineError, Resource, Result};

const WORDS: usize = RootSignatureDesc::MAX_COST as usize;

/// The root signature and arguments of draws, or of dispatches.
pub(super) struct Arguments {
    pub signature: Option<RootSignature>,
    /// The signature's, close at hand.
    parameters: ArrayVec<Parameter, WORDS>,
    /// Constants, and the index in its heap of each table, which bindless shaders are given.
    words: [u32; WORDS],
    /// By parameter, each of which costs at least one word.
    tables: [GpuDescriptorHandle; WORDS],
    /// A root descriptor takes two words, so each pair of words has one place here.
    buffers: [Option<HeldBuffer>; WORDS / 2],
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
            words: [0; WORDS],
            tables: [GpuDescriptorHandle::from_raw(0); WORDS],
            buffers: Default::default(),
            unset: u64::MAX,
            changed: 0,
        }
    }
}

impl Arguments {
    /// The words of a parameter that the signature has.
    #[inline]
    pub fn words(&self, parameter: u32) -> &[u32] {
        let Parameter { first_word, words, .. } = self.parameters[parameter as usize];
        &self.words[first_word as usize..][..words as usize]
    }

    /// The start of a table that is set.
    #[inline]
    pub fn table(&self, parameter: u32) -> GpuDescriptorHandle {
        self.tables[parameter as usize % WORDS]
    }

    /// The buffer of a root descriptor that the signature has, unless it is null.
    #[inline]
    pub fn buffer(&self, parameter: u32) -> Option<&HeldBuffer> {
        self.buffers[self.parameters[parameter as usize].first_word as usize / 2].as_ref()
    }

    /// Marks a parameter as set, if it is of the kind that was `given`. Any table matches a table.
    #[inline(always)]
    fn claim(
        &mut self,
        point: BindPoint,
        parameter: u32,
        given: ParameterKind,
    ) -> Result<Parameter> {
        let found = match self.parameters.get(parameter as usize) {
            Some(&found) => found,
            None => return Err(self.no_such(point, parameter).into()),
        };
        let suits = match given {
            ParameterKind::Table(_) => matches!(found.kind, ParameterKind::Table(_)),
            ParameterKind::Constants => matches!(found.kind, ParameterKind::Constants),
            ParameterKind::Descriptor(_) => found.kind == given,
        };
        if !suits {
            let (found, given) = (found.kind.name(), given.name());
            return Err(BindingError::WrongParameterKind { parameter, found, given }.into());
        }
        self.unset &= !(1 << parameter);
        self.changed |= 1 << parameter;
        Ok(found)
    }

    #[cold]
    fn no_such(&self, point: BindPoint, parameter: u32) -> BindingError {
        match self.signature {
            Some(_) => BindingError::NoSuchParameter { parameter, count: self.parameters.len() },
            None => BindingError::NoRootSignature { point: point.name() },
        }
    }

    /// Tables do not survive a change of their heap.
    fn forget_tables(&mut self, heap: DescriptorHeapType) {
        let parameters = self.parameters.iter().enumerate();
        let tables =
            parameters.filter(|(_, parameter)| parameter.kind == ParameterKind::Table(heap));
        self.unset = tables.fold(self.unset, |unset, (index, _)| unset | 1 << index);
    }
}

impl Binder {
    fn set_heaps(&mut self, recorder: &mut Recorder, heaps: &[&DescriptorHeap]) -> Result<()> {
        recorder.require_list_for(BindPoint::Compute)?;
        let mut chosen = [None; 2];
        for &heap in heaps {
            recorder.shared.check_owns(heap.0.shared.id(), "descriptor heap")?;
            let heap_type = heap.0.desc.heap_type;
            if !heap.0.desc.is_shader_visible() {
                return Err(BindingError::NotShaderVisible.into());
            }
            if chosen[heap_type as usize].replace(heap).is_some() {
                return Err(BindingError::TwoHeaps { heap_type }.into());
            }
        }
        for heap_type in [DescriptorHeapType::CbvSrvUav, DescriptorHeapType::Sampler] {
            let (old, new) = (&mut self.heaps[heap_type as usize], chosen[heap_type as usize]);
            if old.as_ref() != new {
                *old = new.cloned();
                new.inspect(|heap| _ = recorder.retain(&heap.0));
                self.arguments.iter_mut().for_each(|arguments| arguments.forget_tables(heap_type));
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
            (arguments.signature, arguments.unset) = (signature.cloned(), u64::MAX);
            arguments.parameters.clear();
            arguments
                .parameters
                .extend(signature.into_iter().flat_map(RootSignature::parameters).copied());
            self.invalidate();
        }
        Ok(())
    }

    #[inline(always)]
    fn set_constants(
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
            Some(words) => words.copy_from_slice(values),
            None => {
                return Err(
                    BindingError::TooManyConstants { parameter, first, count, length }.into()
                );
            }
        }
        Ok(())
    }

    #[inline(always)]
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
        let heap = self.heaps[heap_type as usize]
            .as_ref()
            .ok_or(BindingError::HeapNotSet { heap_type })?;
        start.check_in(&heap.0, parameter)?;
        arguments.tables[parameter as usize] = start;
        arguments.words[first_word as usize] = start.index();
        Ok(())
    }

    #[inline]
    fn set_buffer(
        &mut self,
        recorder: &mut Recorder,
        (point, parameter): (BindPoint, u32),
        class: DescriptorRangeType,
        buffer: Option<&Resource>,
        offset: u64,
    ) -> Result<()> {
        let arguments = &mut self.arguments[point as usize];
        let found = arguments.claim(point, parameter, ParameterKind::Descriptor(class))?;
        let place = &mut arguments.buffers[found.first_word as usize / 2];
        let Some(resource) = buffer else {
            *place = None;
            return Ok(());
        };
        let (at, limits) =
            (resource.buffer_range(offset, 4)?, &recorder.shared.vk.capabilities().limits);
        let (alignment, largest) = match class {
            DescriptorRangeType::Cbv => (
                ConstantBufferViewDesc::ALIGNMENT.into(),
                ConstantBufferViewDesc::MAX_SIZE.min(limits.max_uniform_buffer_range),
            ),
            _ => {
                (limits.min_storage_buffer_offset_alignment.max(4), limits.max_storage_buffer_range)
            }
        };
        if at.offset & (alignment - 1) != 0 {
            return Err(BindingError::RootDescriptorOffset { parameter, offset, alignment }.into());
        }
        let allows_uav = resource.desc().flags.contains(ResourceFlags::ALLOW_UNORDERED_ACCESS);
        if class == DescriptorRangeType::Uav && !allows_uav {
            return Err(BindingError::RootUavNotAllowed { parameter }.into());
        }
        let range = (resource.desc().width - offset).min(largest.into());
        recorder.hold(place, resource, at, [offset, range])
    }
}

impl CommandList {
    /// Sets the heaps that tables point into and bindless shaders index: at most one CBV_SRV_UAV
    /// heap and one sampler heap. Tables in a heap that is replaced must be set again.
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
