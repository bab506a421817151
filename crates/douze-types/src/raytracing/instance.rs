//! The instances of a top-level acceleration structure, as the GPU reads them.

d3d12_flags! {
    /// How rays meet one instance.
    #[doc(alias = "D3D12_RAYTRACING_INSTANCE_FLAGS")]
    pub struct InstanceFlags, prefix "D3D12_RAYTRACING_INSTANCE_FLAG_", empty NONE {
        /// Its triangles are hit from both sides, whatever the ray's flags.
        const TRIANGLE_CULL_DISABLE = 0x1;
        /// Its triangles face the other way.
        const TRIANGLE_FRONT_COUNTERCLOCKWISE = 0x2;
        /// No any-hit shader runs for it.
        const FORCE_OPAQUE = 0x4;
        /// Any-hit shaders run even for its opaque geometry.
        const FORCE_NON_OPAQUE = 0x8;
    }
}

/// A bottom-level structure, placed in a top-level one.
#[doc(alias = "D3D12_RAYTRACING_INSTANCE_DESC")]
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct InstanceDesc {
    /// The rows of the matrix from object space to world space.
    pub transform: [[f32; 4]; 3],
    /// What `InstanceID()` gives. It has 24 bits.
    pub id: u32,
    /// A ray meets it only if their masks share a bit.
    pub mask: u8,
    /// Its first record in the hit group table. It has 24 bits.
    #[doc(alias = "InstanceContributionToHitGroupIndex")]
    pub first_hit_group: u32,
    /// How rays meet it.
    pub flags: InstanceFlags,
    /// The GPU address of the structure, or 0 for an instance that no ray meets.
    pub structure: u64,
}

impl InstanceDesc {
    /// The bytes of one instance in a buffer.
    pub const SIZE: usize = 64;

    /// The structure at this address, unmoved and visible to every ray.
    pub const fn new(structure: u64) -> Self {
        Self {
            transform: [[1.0, 0.0, 0.0, 0.0], [0.0, 1.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
            id: 0,
            mask: u8::MAX,
            first_hit_group: 0,
            flags: InstanceFlags::NONE,
            structure,
        }
    }

    /// The same instance with its origin at `position`.
    #[must_use]
    pub const fn at(mut self, position: [f32; 3]) -> Self {
        [self.transform[0][3], self.transform[1][3], self.transform[2][3]] = position;
        self
    }

    /// The instance as a build reads it.
    pub fn to_bytes(&self) -> [u8; Self::SIZE] {
        let packed = |low: u32, high: u32| low & 0xff_ffff | high << 24;
        let rest = [
            packed(self.id, self.mask.into()),
            packed(self.first_hit_group, self.flags.bits()),
            self.structure as u32,
            (self.structure >> 32) as u32,
        ];
        let words = self.transform.as_flattened().iter().map(|it| it.to_bits()).chain(rest);
        let mut bytes = [0; Self::SIZE];
        bytes.as_chunks_mut().0.iter_mut().zip(words).for_each(|(to, it)| *to = it.to_le_bytes());
        bytes
    }
}
