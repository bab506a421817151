//! The Xbox `PRESERVE_*` flags, which travel beside a state.

use std::fmt;
use std::ops::BitOr;
use std::str::FromStr;

use crate::{Format, ParseError, ResourceDesc, ResourceFlags, ResourceStates};

d3d12_flags! {
    /// The Xbox requests about what a transition does to compression. They never change the
    /// values that are read.
    ///
    /// On Xbox these are bits of the state itself, where colour and depth names share values and
    /// three of the values are other states on PC. So the numbers here are douze's own;
    /// [`State::from_xbox_bits`] and [`State::to_xbox_bits`] convert.
    #[doc(alias = "D3D12XBOX_RESOURCE_STATE_PRESERVE")]
    pub struct PreserveFlags, prefix "D3D12_RESOURCE_STATE_PRESERVE_", empty NONE {
        /// Colour stays compressed.
        const COMPRESSED_COLOR = 0x1;
        /// Depth stays compressed.
        const COMPRESSED_DEPTH = 0x2;
        /// Stencil stays compressed.
        const COMPRESSED_STENCIL = 0x4;
        /// A fast clear is not written out to the texels.
        const INDIRECT_COLOR_CLEAR = 0x8;
        /// The samples of a multisampled texture stay behind their FMASK.
        const SCATTERED_COLOR_FMASK = 0x10;
        /// Colour stays uncompressed, even as a render target.
        const EXPANDED_COLOR = 0x20;
        /// Depth stays uncompressed, even as a depth buffer.
        const EXPANDED_DEPTH = 0x40;
        /// Stencil stays uncompressed, even as a stencil buffer.
        const EXPANDED_STENCIL = 0x80;

        /// Depth and stencil stay compressed.
        const COMPRESSED_DEPTH_STENCIL = 0x6;
        /// Depth and stencil stay uncompressed.
        const EXPANDED_DEPTH_STENCIL = 0xC0;
    }
}

impl PreserveFlags {
    /// Every request to stay compressed.
    pub const ANY_COMPRESSED: Self = Self::COMPRESSED_COLOR.union(Self::COMPRESSED_DEPTH_STENCIL);

    /// Every request to stay uncompressed.
    pub const ANY_EXPANDED: Self = Self::EXPANDED_COLOR.union(Self::EXPANDED_DEPTH_STENCIL);

    /// The bits of an Xbox state that are these flags (XBOX-2).
    pub const XBOX_MASK: u32 = 0x0FC0_0000;

    /// The flags among the bits of an Xbox state. A bit with two names is read as depth on a
    /// depth resource, and as colour on any other.
    pub fn from_xbox_bits(bits: u32, desc: &ResourceDesc) -> Self {
        let rows = XBOX_BITS.iter().filter(|(bit, ..)| bits & bit != 0);
        rows.map(|&(_, color, depth)| if holds_depth(desc) { depth } else { color }).collect()
    }

    /// These flags as bits of an Xbox state (XBOX-1).
    pub fn to_xbox_bits(self) -> u32 {
        let rows = XBOX_BITS.iter().filter(|&&(_, color, depth)| self.intersects(color | depth));
        rows.fold(0, |bits, (bit, ..)| bits | bit)
    }

    /// Whether they ask that something which such a resource has stay uncompressed.
    #[inline]
    pub fn expands(self, desc: &ResourceDesc) -> bool {
        let expanded = self & Self::ANY_EXPANDED;
        !expanded.is_empty() && expanded.intersects(Self::applicable_to(desc))
    }

    /// The flags that speak of something that such a resource has.
    pub fn applicable_to(desc: &ResourceDesc) -> Self {
        if desc.format == Format::Unknown {
            return Self::NONE;
        }
        if holds_depth(desc) {
            let stencil = Self::COMPRESSED_STENCIL | Self::EXPANDED_STENCIL;
            let stencil = if desc.format.has_stencil() { stencil } else { Self::NONE };
            return Self::COMPRESSED_DEPTH | Self::EXPANDED_DEPTH | stencil;
        }
        let mut color = Self::COMPRESSED_COLOR | Self::EXPANDED_COLOR | Self::INDIRECT_COLOR_CLEAR;
        color.set(Self::SCATTERED_COLOR_FMASK, desc.sample_desc.count > 1);
        color
    }
}

/// Each Xbox bit, with its meaning on a colour resource and on a depth resource.
const XBOX_BITS: [(u32, PreserveFlags, PreserveFlags); 6] = {
    use PreserveFlags as P;
    [
        (0x0040_0000, P::COMPRESSED_COLOR, P::COMPRESSED_DEPTH),
        (0x0080_0000, P::COMPRESSED_STENCIL, P::COMPRESSED_STENCIL),
        (0x0100_0000, P::INDIRECT_COLOR_CLEAR, P::INDIRECT_COLOR_CLEAR),
        (0x0200_0000, P::SCATTERED_COLOR_FMASK, P::SCATTERED_COLOR_FMASK),
        (0x0400_0000, P::EXPANDED_COLOR, P::EXPANDED_DEPTH),
        (0x0800_0000, P::EXPANDED_STENCIL, P::EXPANDED_STENCIL),
    ]
};

/// The format alone cannot tell: R32_TYPELESS is depth only with the flag.
fn holds_depth(desc: &ResourceDesc) -> bool {
    desc.flags.contains(ResourceFlags::ALLOW_DEPTH_STENCIL)
        || desc.format.has_stencil()
        || matches!(desc.format, Format::D16Unorm | Format::D32Float)
}

/// A resource state with the Xbox flags that modify it.
///
/// Calls take `impl Into<State>`, so a plain [`ResourceStates`] will do:
///
/// ```
/// use douze_types::{PreserveFlags, ResourceStates, State};
///
/// let state = ResourceStates::PIXEL_SHADER_RESOURCE | PreserveFlags::COMPRESSED_DEPTH;
/// assert_eq!(state.to_string(), "PIXEL_SHADER_RESOURCE|PRESERVE_COMPRESSED_DEPTH");
/// assert_eq!("pixel_shader_resource + preserve_compressed_depth".parse(), Ok(state));
/// assert_eq!(State::from(ResourceStates::COPY_DEST).preserve, PreserveFlags::NONE);
/// ```
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct State {
    /// The state proper.
    pub states: ResourceStates,
    /// What should happen to compression.
    pub preserve: PreserveFlags,
}

impl State {
    /// Splits the value that an Xbox renderer passes as the state of such a resource.
    pub fn from_xbox_bits(bits: u32, desc: &ResourceDesc) -> Self {
        ResourceStates::from_bits_retain(bits & !PreserveFlags::XBOX_MASK)
            | PreserveFlags::from_xbox_bits(bits, desc)
    }

    /// The value that an Xbox renderer would pass, or `None` for a PC state whose bit Xbox has
    /// given to a flag.
    pub fn to_xbox_bits(self) -> Option<u32> {
        let bits = self.states.bits();
        (bits & PreserveFlags::XBOX_MASK == 0).then(|| bits | self.preserve.to_xbox_bits())
    }
}

impl From<ResourceStates> for State {
    #[inline]
    fn from(states: ResourceStates) -> Self {
        Self { states, preserve: PreserveFlags::NONE }
    }
}

impl BitOr<PreserveFlags> for ResourceStates {
    type Output = State;

    #[inline]
    fn bitor(self, preserve: PreserveFlags) -> State {
        State { states: self, preserve }
    }
}

impl BitOr<PreserveFlags> for State {
    type Output = Self;

    #[inline]
    fn bitor(self, preserve: PreserveFlags) -> Self {
        self.states | (self.preserve | preserve)
    }
}

impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = self.states.to_string();
        if !self.preserve.is_empty() {
            text.extend(self.preserve.to_string().split('|').flat_map(|flag| ["|PRESERVE_", flag]));
        }
        f.pad(&text)
    }
}

impl FromStr for State {
    type Err = ParseError;

    /// Reads states and flags by name. A number is a PC state.
    fn from_str(text: &str) -> Result<Self, ParseError> {
        ResourceStates::VOCABULARY.parse_joined(text, |state: Self, part| {
            match (part.parse::<ResourceStates>(), part.parse::<PreserveFlags>()) {
                (Ok(states), _) => Ok((state.states | states) | state.preserve),
                (_, Ok(preserve)) => Ok(state | preserve),
                (_, Err(error)) if part.to_uppercase().contains("PRESERVE") => Err(error),
                (Err(error), _) => Err(error),
            }
        })
    }
}
