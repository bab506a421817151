//! Indirect commands that set state of their own, which Vulkan calls sequences.
//!
//! Root arguments are push constants, and `VK_EXT_device_generated_commands` can read those, and
//! vertex and index buffers, from D3D12's argument buffer as it is. Where it cannot, a meta pass
//! first gathers each command's root words in memory, and only their address is pushed.
//!
//! | Device | Root words | Meta pass | Vulkan commands |
//! |---|---|---|---|
//! | with the extension | in the push constants | none | one |
//! | with the extension | behind an address | one | one |
//! | without it, for most draws | at an address plus the draw's index | one | two |
//! | without it, otherwise | behind an address | one | two for each |

mod preprocess;
pub(crate) mod raw;

use std::sync::Arc;

use ash::vk;
use douze_map::Features;
use douze_types::IndirectArgumentType;
use parking_lot::Mutex;
use rustc_hash::FxHashMap;

pub(crate) use preprocess::PreprocessArena;

use self::raw::{Functions, Header, TokenType};
use crate::{Adapter, BufferRange, Context, Destroy, Device, Owned, PipelineLayout, Result};

/// The limits that the extension promises of every device.
const MAX_TOKENS: u32 = 16;
const MAX_STRIDE: u32 = 2048;

/// One step of a sequence.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Token {
    /// Sets root words.
    Words {
        /// The first of them.
        first: u32,
        /// How many.
        count: u32,
    },
    /// Sets this root word to the index of the sequence, and takes no bytes.
    Index(u32),
    /// Sets the vertex buffer of this slot, from a `D3D12_VERTEX_BUFFER_VIEW`.
    Vertices(u32),
    /// Sets the index buffer, from a `D3D12_INDEX_BUFFER_VIEW`.
    Indices,
    /// Draws or dispatches.
    Command(IndirectArgumentType),
}

/// Draws or dispatches that the GPU reads, each with the state that it sets.
pub struct Sequences {
    /// The steps of each, with the words at which they start, in rising order. The command is last.
    pub tokens: Vec<(Token, u32)>,
    /// The bytes from one to the next.
    pub stride: u32,
    /// The bytes that they span.
    pub size: u64,
    /// Where the first is, and its address.
    pub first: (BufferRange, u64),
    /// How many there are at most.
    pub max_count: u32,
    /// Where a `u32` is that may make them fewer, and its address.
    pub count: Option<(BufferRange, u64)>,
}

impl Token {
    /// Whether it sets a vertex buffer or the index buffer, which only generated commands can.
    pub const fn is_view(self) -> bool {
        matches!(self, Self::Vertices(_) | Self::Indices)
    }

    /// Its Vulkan type and data.
    fn raw(self) -> (TokenType, [u32; 3]) {
        let push = |first, count| [vk::ShaderStageFlags::ALL.as_raw(), 4 * first, 4 * count];
        match self {
            Self::Words { first, count } => (TokenType::PushConstant, push(first, count)),
            Self::Index(word) => (TokenType::PushConstant, push(word, 1)),
            Self::Vertices(slot) => (TokenType::VertexBuffer, [slot, 0, 0]),
            Self::Indices => (TokenType::IndexBuffer, [raw::DXGI_INDEX_BUFFER, 0, 0]),
            Self::Command(IndirectArgumentType::Draw) => (TokenType::Draw, [0; 3]),
            Self::Command(IndirectArgumentType::Dispatch) => (TokenType::Dispatch, [0; 3]),
            Self::Command(IndirectArgumentType::DispatchMesh) => (TokenType::DrawMeshTasks, [0; 3]),
            Self::Command(_) => (TokenType::DrawIndexed, [0; 3]),
        }
    }
}

impl Sequences {
    /// The most in one call, which the extension promises of every device.
    pub const MAX_COUNT: u32 = 1 << 20;
    /// The most vertex and index buffers that one can set, beside its root words and its command.
    pub const MAX_VIEWS: usize = MAX_TOKENS as usize - 2;

    /// Whether generated commands can read them as they are, if their root words are pushed.
    pub fn is_readable_in_place(&self) -> bool {
        let has_index = self.tokens.iter().any(|(token, _)| matches!(token, Token::Index(_)));
        self.tokens.len() <= MAX_TOKENS as usize && self.stride <= MAX_STRIDE && !has_index
    }
}

/// Those of an adapter that has the extension.
pub(crate) fn properties(adapter: &Adapter) -> raw::Properties {
    let mut own = raw::Properties::default();
    let mut all =
        vk::PhysicalDeviceProperties2 { p_next: (&raw mut own).cast(), ..Default::default() };
    // SAFETY: the adapter has the extension, and the struct has the layout that it specifies.
    unsafe { adapter.instance().raw().get_physical_device_properties2(adapter.raw(), &mut all) };
    own
}

/// Whether an adapter that has the extension can do with it all that D3D12 asks.
pub(crate) fn is_complete(adapter: &Adapter) -> bool {
    let own = properties(adapter);
    own.stages.contains(vk::ShaderStageFlags::ALL_GRAPHICS | vk::ShaderStageFlags::COMPUTE)
        && own.input_modes & raw::DXGI_INDEX_BUFFER != 0
        && own.transform_feedback == vk::TRUE
        && own.max_sequences >= Sequences::MAX_COUNT
        && own.max_tokens >= MAX_TOKENS
        && own.max_stride >= MAX_STRIDE
        && own.max_token_offset >= MAX_STRIDE - 1
}

impl Device {
    /// Whether it runs any number of [`Sequences`] in one command.
    pub fn can_generate_commands(&self) -> bool {
        self.generator().is_some()
    }

    /// The same for a pipeline of these stages.
    pub fn can_generate_commands_for(&self, stages: vk::ShaderStageFlags) -> bool {
        let has_stages = !stages.intersects(crate::mesh::STAGES)
            || self.capabilities().later_limits.mesh.has_generated_commands;
        has_stages && self.can_generate_commands()
    }

    pub(crate) fn generator(&self) -> Option<Functions> {
        // Its buffers need a usage of maintenance5's, and its vertex buffers dynamic strides.
        let needed = Features::GENERATED_COMMANDS
            | Features::BUFFER_ADDRESS
            | Features::MAINTENANCE_5
            | Features::EXTENDED_DYNAMIC_STATE;
        let has_all = self.capabilities().features.contains(needed);
        self.extensions().generated_commands.filter(|_| has_all)
    }
}

impl Destroy for raw::Layout {
    unsafe fn destroy(self, device: &Device) {
        if let Some(functions) = device.generator() {
            // SAFETY: the caller's contract is Vulkan's.
            unsafe { (functions.destroy_layout)(device.raw().handle(), self, std::ptr::null()) };
        }
    }
}

type LayoutKey = (Vec<(Token, u32)>, u32, vk::ShaderStageFlags);

/// The layouts of the sequences that have run with one pipeline layout.
#[derive(Default)]
pub(crate) struct SequenceLayouts(Mutex<FxHashMap<LayoutKey, Owned<raw::Layout>>>);

impl PipelineLayout {
    /// The layout of `sequences`, which lives as long as this does.
    ///
    /// # Safety
    ///
    /// They are readable in place, push only words that this has, and suit a pipeline of `stages`.
    pub(crate) unsafe fn sequence_layout(
        &self,
        functions: &Functions,
        sequences: &Sequences,
        stages: vk::ShaderStageFlags,
    ) -> Result<raw::Layout> {
        let (device, stride): (&Arc<Device>, _) = (self.device(), sequences.stride);
        let (mut known, key) =
            (self.sequences.0.lock(), (sequences.tokens.clone(), stride, stages));
        if let Some(layout) = known.get(&key) {
            return Ok(layout.raw());
        }
        let data: Vec<_> = key.0.iter().map(|&(token, word)| (token.raw(), 4 * word)).collect();
        let tokens = data.iter().map(|&((token_type, ref data), offset)| raw::LayoutToken {
            header: Header::default(),
            token_type,
            data,
            offset,
        });
        let tokens: Vec<_> = tokens.collect();
        let info = raw::LayoutInfo {
            header: Header::default(),
            flags: 0,
            stages,
            stride,
            pipeline_layout: self.raw(),
            token_count: tokens.len() as u32,
            tokens: tokens.as_ptr(),
        };
        let mut layout = raw::Layout(0);
        // SAFETY: the caller's contract, and all that `info` points to is alive.
        unsafe {
            (functions.create_layout)(device.raw().handle(), &info, std::ptr::null(), &mut layout)
        }
        .result()
        .context("vkCreateIndirectCommandsLayoutEXT")?;
        // SAFETY: the device has just made it.
        known.insert(key, unsafe { Owned::new(device, layout) });
        Ok(layout)
    }
}
