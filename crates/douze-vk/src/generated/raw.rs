//! The part of `VK_EXT_device_generated_commands` that douze uses. It is newer than ash's headers.

use std::ffi::{CStr, c_void};
use std::mem::transmute;

use ash::vk::{self, StructureType};

pub const NAME: &CStr = c"VK_EXT_device_generated_commands";

pub const PREPROCESS_USAGE: vk::BufferUsageFlags2KHR = vk::BufferUsageFlags2KHR::from_raw(1 << 31);
/// `VK_INDIRECT_COMMANDS_INPUT_MODE_DXGI_INDEX_BUFFER_EXT`.
pub const DXGI_INDEX_BUFFER: u32 = 2;

/// `VkIndirectCommandsTokenTypeEXT`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum TokenType {
    PushConstant = 1,
    IndexBuffer = 3,
    VertexBuffer = 4,
    DrawIndexed = 5,
    Draw = 6,
    Dispatch = 9,
    DrawMeshTasks = 1_000_328_000,
}

/// `VkIndirectCommandsLayoutEXT`.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Layout(pub u64);

/// The first two members of every struct. `TYPE` counts from the extension's first structure type.
#[repr(C)]
pub struct Header<const TYPE: i32> {
    s_type: StructureType,
    p_next: *const c_void,
}

impl<const TYPE: i32> Header<TYPE> {
    const STRUCTURE_TYPE: StructureType = StructureType::from_raw(1_000_572_000 + TYPE);

    pub const fn before(next: &PipelineInfo) -> Self {
        Self { s_type: Self::STRUCTURE_TYPE, p_next: std::ptr::from_ref(next).cast() }
    }
}

impl<const TYPE: i32> Default for Header<TYPE> {
    fn default() -> Self {
        Self { s_type: Self::STRUCTURE_TYPE, p_next: std::ptr::null() }
    }
}

/// `VkPhysicalDeviceDeviceGeneratedCommandsFeaturesEXT`.
#[repr(C)]
pub struct GeneratedCommandsFeatures<'a> {
    header: vk::BaseOutStructure<'a>,
    pub device_generated_commands: vk::Bool32,
    dynamic_generated_pipeline_layout: vk::Bool32,
}

// SAFETY: the struct has the layout that the extension gives to this structure type.
unsafe impl vk::TaggedStructure for GeneratedCommandsFeatures<'_> {
    const STRUCTURE_TYPE: StructureType = Header::<0>::STRUCTURE_TYPE;
}

/// `VkPhysicalDeviceDeviceGeneratedCommandsPropertiesEXT`.
#[derive(Default)]
#[repr(C)]
pub struct Properties {
    header: Header<1>,
    max_pipelines_and_shader_objects: [u32; 2],
    pub max_sequences: u32,
    pub max_tokens: u32,
    pub max_token_offset: u32,
    pub max_stride: u32,
    pub input_modes: u32,
    pub stages: vk::ShaderStageFlags,
    bindable_stages: [vk::ShaderStageFlags; 2],
    pub transform_feedback: vk::Bool32,
    multi_draw_indirect_count: vk::Bool32,
}

/// `VkGeneratedCommandsMemoryRequirementsInfoEXT`.
#[repr(C)]
pub struct MemoryRequirementsInfo {
    pub header: Header<2>,
    pub execution_set: u64,
    pub layout: Layout,
    pub max_sequence_count: u32,
    pub max_draw_count: u32,
}

/// `VkGeneratedCommandsInfoEXT`.
#[repr(C)]
pub struct CommandsInfo {
    pub header: Header<4>,
    pub stages: vk::ShaderStageFlags,
    pub execution_set: u64,
    pub layout: Layout,
    pub address: u64,
    pub size: u64,
    pub preprocess_address: u64,
    pub preprocess_size: u64,
    pub max_sequence_count: u32,
    pub count_address: u64,
    pub max_draw_count: u32,
}

/// `VkIndirectCommandsLayoutCreateInfoEXT`.
#[repr(C)]
pub struct LayoutInfo {
    pub header: Header<6>,
    pub flags: u32,
    pub stages: vk::ShaderStageFlags,
    pub stride: u32,
    pub pipeline_layout: vk::PipelineLayout,
    pub token_count: u32,
    pub tokens: *const LayoutToken,
}

/// `VkIndirectCommandsLayoutTokenEXT`.
#[repr(C)]
pub struct LayoutToken {
    pub header: Header<7>,
    pub token_type: TokenType,
    /// A `VkPushConstantRange`, a vertex binding or an input mode: each is one to three words.
    pub data: *const [u32; 3],
    pub offset: u32,
}

/// `VkGeneratedCommandsPipelineInfoEXT`.
#[repr(C)]
pub struct PipelineInfo {
    pub header: Header<13>,
    pub pipeline: vk::Pipeline,
}

type Callbacks = *const c_void;
type CreateLayout =
    unsafe extern "system" fn(vk::Device, &LayoutInfo, Callbacks, &mut Layout) -> vk::Result;
type DestroyLayout = unsafe extern "system" fn(vk::Device, Layout, Callbacks);
type GetRequirements = unsafe extern "system" fn(
    vk::Device,
    &MemoryRequirementsInfo,
    &mut vk::MemoryRequirements2<'_>,
);
type Execute = unsafe extern "system" fn(vk::CommandBuffer, vk::Bool32, &CommandsInfo);

#[derive(Clone, Copy)]
pub struct Functions {
    pub create_layout: CreateLayout,
    pub destroy_layout: DestroyLayout,
    pub get_memory_requirements: GetRequirements,
    pub cmd_execute: Execute,
}

impl Functions {
    /// # Safety
    ///
    /// `load` gives the Vulkan function of a name, or null.
    pub unsafe fn load(load: impl Fn(&CStr) -> *const c_void) -> Option<Self> {
        type Raw = *const c_void;
        let find = |name| Some(load(name)).filter(|function| !function.is_null());
        // SAFETY: each type is that of the function whose name it is found by.
        Some(unsafe {
            Self {
                create_layout: transmute::<Raw, CreateLayout>(find(
                    c"vkCreateIndirectCommandsLayoutEXT",
                )?),
                destroy_layout: transmute::<Raw, DestroyLayout>(find(
                    c"vkDestroyIndirectCommandsLayoutEXT",
                )?),
                get_memory_requirements: transmute::<Raw, GetRequirements>(find(
                    c"vkGetGeneratedCommandsMemoryRequirementsEXT",
                )?),
                cmd_execute: transmute::<Raw, Execute>(find(c"vkCmdExecuteGeneratedCommandsEXT")?),
            }
        })
    }
}
