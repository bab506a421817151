#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    douze_tests::fuzz::containers(bytes);
});
