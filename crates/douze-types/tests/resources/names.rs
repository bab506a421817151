//! Names as people type them.

use crate::*;

#[test]
fn every_format_reads_back_from_each_spelling() {
    for &format in Format::ALL {
        let (name, value) = (format.name(), format as u32);
        for text in [
            format!("DXGI_FORMAT_{name}"),
            format!(" {} ", name.to_lowercase().replace('_', "-")),
            name.replace('_', ""),
            format!("{value}"),
            format!("{value:#x}"),
        ] {
            assert_eq!(text.parse(), Ok(format), "{text}");
        }
    }
}

#[test]
fn flags_join_with_any_separator_and_print_their_undefined_bits() {
    for text in ["D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET | allow_unordered_access", "1,4", "0x5"] {
        assert_eq!(text.parse(), Ok(RT | UAV), "{text}");
    }
    assert_eq!(ResourceFlags::from_bits_retain(0x201).to_string(), "ALLOW_RENDER_TARGET|0x200");
}

#[test]
fn a_near_miss_suggests_the_name_that_was_meant() {
    let error = "R8G8B8A8_UNROM".parse::<Format>().unwrap_err();
    assert!(error.candidates.contains(&"R8G8B8A8_UNORM"), "{error}");
    for text in ["", "117", "-1", "4294967324", "é"] {
        assert!(text.parse::<Format>().is_err(), "{text}");
    }
}
