//! What the fuzz target and the seeded test of the parser share.

use super::blob;
use super::structs::Expanded;

/// Says whether `bytes` are accepted, and panics unless what they give then writes back.
pub fn read_and_write_back(bytes: &[u8]) -> bool {
    let Ok((desc, version)) = blob::read(bytes) else { return false };
    _ = (desc.check(), Expanded::new(&desc, version));
    let written = blob::write(&desc, version);
    let again = blob::read(&written).ok().map(|(desc, _)| blob::write(&desc, version));
    assert_eq!(again, Some(written));
    true
}
