//! What a description must satisfy, beyond being valid, to be reserved.

use crate::{
    CheckedDesc, Profile, ResourceFlags, ResourceTiling, TILE_BYTES, TileError, TiledResourcesTier,
};

impl CheckedDesc {
    /// Checks that a reserved resource can have this description.
    ///
    /// The tier and format rules of a tiled layout are part of [`crate::ResourceDesc::check`].
    pub fn check_reserved(&self, profile: &Profile) -> Result<(), TileError> {
        if profile.tiled_tier == TiledResourcesTier::NotSupported {
            return Err(TileError::Unsupported);
        }
        if self.format.is_feedback() {
            return Err(TileError::FeedbackMap { format: self.format });
        }
        if self.flags.contains(ResourceFlags::ALLOW_CROSS_ADAPTER) {
            return Err(TileError::CrossAdapter);
        }
        if self.flags.contains(ResourceFlags::USE_TIGHT_ALIGNMENT) {
            return Err(TileError::TightAlignment { flags: self.flags });
        }
        if !self.is_buffer() && !self.layout.is_tiled() {
            return Err(TileError::Layout { layout: self.layout });
        }
        let tiles = ResourceTiling::new(self, None)?.total_tiles();
        let bytes = u64::from(tiles) * TILE_BYTES;
        let limit = profile.max_reserved_buffer_size();
        if bytes > limit {
            return Err(TileError::TooLarge { bytes, limit });
        }
        Ok(())
    }
}
