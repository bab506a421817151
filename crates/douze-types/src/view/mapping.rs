//! The component mapping of a shader resource view.

d3d12_enum! {
    /// Where one component that a shader reads comes from.
    #[doc(alias = "D3D12_SHADER_COMPONENT_MAPPING")]
    pub enum ComponentSource, prefix "D3D12_SHADER_COMPONENT_MAPPING_" {
        /// The format's red.
        Red = 0 => "FROM_MEMORY_COMPONENT_0",
        /// The format's green.
        Green = 1 => "FROM_MEMORY_COMPONENT_1",
        /// The format's blue.
        Blue = 2 => "FROM_MEMORY_COMPONENT_2",
        /// The format's alpha.
        Alpha = 3 => "FROM_MEMORY_COMPONENT_3",
        /// Always 0.
        Zero = 4 => "FORCE_VALUE_0",
        /// Always 1.
        One = 5 => "FORCE_VALUE_1",
    }
}

/// The sources of the red, green, blue and alpha that a shader reads.
#[doc(alias = "Shader4ComponentMapping", alias = "D3D12_ENCODE_SHADER_4_COMPONENT_MAPPING")]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct ComponentMapping(u16);

impl ComponentMapping {
    const SOURCE_BITS: usize = 3;
    /// The header sets this bit so that a zeroed description is not mistaken for "all red".
    const ALWAYS_SET: u16 = 1 << (4 * Self::SOURCE_BITS);

    /// Each component from itself.
    #[doc(alias = "D3D12_DEFAULT_SHADER_4_COMPONENT_MAPPING")]
    pub const DEFAULT: Self = {
        use ComponentSource::*;
        Self::new([Red, Green, Blue, Alpha])
    };

    /// The mapping with these sources for red, green, blue and alpha.
    pub const fn new(sources: [ComponentSource; 4]) -> Self {
        let (mut raw, mut component) = (Self::ALWAYS_SET, 0);
        while component < sources.len() {
            raw |= (sources[component] as u16) << (component * Self::SOURCE_BITS);
            component += 1;
        }
        Self(raw)
    }

    /// The sources for red, green, blue and alpha.
    pub fn sources(self) -> [ComponentSource; 4] {
        std::array::from_fn(|component| {
            let bits = self.0 >> (component * Self::SOURCE_BITS) & 0b111;
            ComponentSource::from_raw(bits.into()).unwrap_or(ComponentSource::Zero)
        })
    }

    /// Reads the header's encoding, if `raw` is one.
    #[inline]
    pub fn from_raw(raw: u32) -> Option<Self> {
        // A source is an octal digit, and only 6 and 7 have both upper bits.
        let has_known_sources = raw & (raw << 1) & 0o4444 == 0;
        (has_known_sources && raw & !0o7777 == Self::ALWAYS_SET.into()).then_some(Self(raw as u16))
    }

    /// The header's encoding.
    pub const fn to_raw(self) -> u32 {
        self.0 as u32
    }
}

impl Default for ComponentMapping {
    fn default() -> Self {
        Self::DEFAULT
    }
}

impl std::fmt::Debug for ComponentMapping {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.sources().fmt(f)
    }
}
