//! Misuse of descriptors and root arguments.

use douze_types::{DescriptorHeapType, Register, rule_errors};

rule_errors! {
    /// A descriptor or a root argument that is wrong for where it is used.
    pub enum BindingError {
        OutsideHeap { first: u32, count: u32, length: u32 } => "BIND-1",
            "a range of {count} from descriptor {first} runs past the end of a heap of {length}; \
             start earlier, or use a larger heap";
        WrongHeapType { found: DescriptorHeapType, needed: DescriptorHeapType } => "BIND-2",
            "this handle is in a {found} heap; use one in a {needed} heap";
        NullWithoutDesc => "BIND-3",
            "a null descriptor takes its type from a description; pass one, or a resource";
        NotAUav { index: u32 } => "BIND-3",
            "descriptor {index} is not an unordered access view; write one there first";
        CopyCounts { destination: u64, source: u64 } => "BIND-4",
            "the destination ranges hold {destination} descriptors and the sources {source}; \
             make them equal";
        TooManySamplers { what: &'static str, limit: u64 } => "BIND-5",
            "this device allows {limit} different {what} in use at once; use fewer";
        NotShaderVisible => "BIND-6",
            "shaders cannot see this descriptor heap; create it with SHADER_VISIBLE";
        TwoHeaps { heap_type: DescriptorHeapType } => "BIND-6",
            "only one {heap_type} heap can be set at a time; put the descriptors in one";
        HeapNotSet { heap_type: DescriptorHeapType } => "BIND-7",
            "no {heap_type} heap is set; call `set_descriptor_heaps` first";
        TableOutsideSetHeap { parameter: u32, heap_type: DescriptorHeapType } => "BIND-7",
            "the table of root parameter {parameter} is not in the {heap_type} heap that is set; \
             call `set_descriptor_heaps` with its heap first";
        TooManyParameters { count: usize } => "BIND-8",
            "a root signature has at most 64 parameters, not {count}; remove the empty ones";
        NoRootSignature { point: &'static str } => "BIND-8",
            "no {point} root signature is set; call `set_{point}_root_signature` first";
        OtherRootSignature { point: &'static str } => "BIND-8",
            "the {point} root signature that is set is not the pipeline's; set that one";
        NoSuchParameter { parameter: u32, count: usize } => "BIND-9",
            "there is no root parameter {parameter}, since the root signature has {count}";
        WrongParameterKind { parameter: u32, found: &'static str, given: &'static str } => "BIND-9",
            "root parameter {parameter} takes {found}, not {given}; use the call of its kind";
        TooManyConstants { parameter: u32, first: u32, count: usize, length: u32 } => "BIND-9",
            "{count} constants from number {first} do not fit in root parameter {parameter}, \
             which has {length}";
        RootDescriptorOffset { parameter: u32, offset: u64, alignment: u64 } => "BIND-10",
            "root parameter {parameter} starts at byte {offset}; on this device it must start at a \
             multiple of {alignment}";
        RootUavNotAllowed { parameter: u32 } => "BIND-10",
            "root parameter {parameter} is a UAV; create its buffer with ALLOW_UNORDERED_ACCESS";
        ParameterNotSet { point: &'static str, parameter: u32, register: Register } => "BIND-11",
            "a shader reads {register} through {point} root parameter {parameter}, which is not \
             set; call a `set_{point}_root_*` method after setting the root signature and the \
             descriptor heaps";
        ChangedAfterRecording { register: Register, index: u32 } => "BIND-14",
            "descriptor {index}, read as {register}, changed after the list was recorded, and this \
             device cannot update descriptors after binding; write it before recording";
    }
}
