#![no_main]

libfuzzer_sys::fuzz_target!(|part: &[u8]| {
    // As a whole blob, and inside a container with no checksum, so that it reaches the parser.
    let [size, total] = [0, 44].map(|extra| part.len() as u32 + extra);
    let words = [u32::from_le_bytes(*b"DXBC"), 0, 0, 0, 0, 1, total, 1, 36];
    let header = words.into_iter().chain([u32::from_le_bytes(*b"RTS0"), size]);
    let blob: Vec<_> = header.flat_map(u32::to_le_bytes).chain(part.iter().copied()).collect();
    douze_d3d12::fuzz::read_and_write_back(part);
    douze_d3d12::fuzz::read_and_write_back(&blob);
});
