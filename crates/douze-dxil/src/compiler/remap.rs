//! Answers the translator's questions about where each resource goes.
//!
//! Every answer is a new binding number, and a list remembers what the number stands for. That way
//! any register of any space fits.

use std::cell::RefCell;
use std::ffi::c_void;

use douze_shader::{Binding, Origin};
use douze_types::{DescriptorRangeType as Class, Register};
use dxil_spirv_sys::*;

use super::Converter;

/// The register and the space by which the translator means a directly indexed heap.
const HEAP: [u32; 2] = [u32::MAX; 2];

#[derive(Default)]
pub(super) struct Bindings(RefCell<Vec<Binding>>);

impl Bindings {
    /// # Safety
    ///
    /// `self` stays where it is until `converter` has run.
    pub unsafe fn attach(&self, converter: &Converter) {
        let (converter, this) = (converter.0, std::ptr::from_ref(self).cast_mut().cast());
        // SAFETY: each callback takes `this` for what it is, and the caller keeps it alive.
        unsafe {
            dxil_spv_converter_set_srv_remapper(converter, Some(callback::<Srv>), this);
            dxil_spv_converter_set_uav_remapper(converter, Some(callback::<Uav>), this);
            dxil_spv_converter_set_cbv_remapper(converter, Some(callback::<Cbv>), this);
            dxil_spv_converter_set_sampler_remapper(converter, Some(callback::<Sampler>), this);
        }
    }

    pub fn into_list(self) -> Vec<Binding> {
        self.0.into_inner()
    }

    fn add(
        &self,
        class: Class,
        at: &dxil_spv_d3d_binding,
        is_counter: bool,
    ) -> dxil_spv_vulkan_binding {
        let origin = match [at.register_space, at.register_index] {
            HEAP => Origin::Heap,
            [space, index] => Origin::Register(Register { class, space, index }),
        };
        let (binding, mut list) = (Binding { class, origin, is_counter }, self.0.borrow_mut());
        // Uses of the heap share a number, so that those of one type share a variable.
        let shared = list.iter().position(|known| origin == Origin::Heap && *known == binding);
        let number = shared.unwrap_or(list.len());
        list.extend(shared.is_none().then_some(binding));

        let mut answer = dxil_spv_vulkan_binding { binding: number as u32, ..Default::default() };
        answer.bindless.use_heap = (origin == Origin::Heap).into();
        // The translator crashes on an array of acceleration structures unless it is told that the
        // array is a heap, here one without a table's offset.
        let structure = dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RT_ACCELERATION_STRUCTURE;
        if at.kind == structure && at.range_size != 1 {
            answer.bindless.use_heap = 1;
            answer.__bindgen_anon_1.root_constant_index = u32::MAX;
        }
        let untyped = [
            dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_RAW_BUFFER,
            dxil_spv_resource_kind_DXIL_SPV_RESOURCE_KIND_STRUCTURED_BUFFER,
        ];
        if is_counter || untyped.contains(&at.kind) {
            answer.descriptor_type =
                dxil_spv_vulkan_descriptor_type_DXIL_SPV_VULKAN_DESCRIPTOR_TYPE_SSBO;
        }
        answer
    }
}

type Srv = dxil_spv_srv_vulkan_binding;
type Uav = dxil_spv_uav_vulkan_binding;
type Cbv = dxil_spv_cbv_vulkan_binding;
type Sampler = dxil_spv_vulkan_binding;

/// What one of the four callbacks gives.
trait Answer {
    type Question;

    fn to(question: &Self::Question, bindings: &Bindings) -> Self;
}

unsafe extern "C" fn callback<A: Answer>(
    bindings: *mut c_void,
    question: *const A::Question,
    answer: *mut A,
) -> dxil_spv_bool {
    // SAFETY: the first pointer is the one from `attach`, and the others are the translator's own.
    unsafe { answer.write(A::to(&*question, &*bindings.cast())) };
    1
}

impl Answer for Srv {
    type Question = dxil_spv_d3d_binding;

    fn to(at: &Self::Question, bindings: &Bindings) -> Self {
        Self { buffer_binding: bindings.add(Class::Srv, at, false), ..Default::default() }
    }
}

impl Answer for Uav {
    type Question = dxil_spv_uav_d3d_binding;

    fn to(uav: &Self::Question, bindings: &Bindings) -> Self {
        let add = |is_counter| bindings.add(Class::Uav, &uav.d3d_binding, is_counter);
        let counter_binding = if uav.has_counter != 0 { add(true) } else { Default::default() };
        Self { buffer_binding: add(false), counter_binding, ..Default::default() }
    }
}

impl Answer for Cbv {
    type Question = dxil_spv_d3d_binding;

    fn to(at: &Self::Question, bindings: &Bindings) -> Self {
        let mut answer = Self::default();
        answer.vulkan.uniform_binding = bindings.add(Class::Cbv, at, false);
        answer
    }
}

impl Answer for Sampler {
    type Question = dxil_spv_d3d_binding;

    fn to(at: &Self::Question, bindings: &Bindings) -> Self {
        bindings.add(Class::Sampler, at, false)
    }
}
