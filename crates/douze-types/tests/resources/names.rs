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
            format!("douze::Format::{format:?},"),
            format!("({value:#x}, {name})"),
            format!("(DXGI_FORMAT){value}u;"),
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
fn a_pasted_value_is_read_if_its_number_and_its_names_agree() {
    for text in [
        "( 0x1 | 0x4 ),",
        "0x5: D3D12_RESOURCE_FLAG_[ALLOW_RENDER_TARGET|ALLOW_UNORDERED_ACCESS]",
        "ALLOW_RENDER_TARGET | ALLOW_UNORDERED_ACCESS (5)",
        "ResourceFlags::ALLOW_RENDER_TARGET | (ResourceFlags::ALLOW_UNORDERED_ACCESS)",
        &format!("{:?}", RT | UAV),
    ] {
        assert_eq!(text.parse(), Ok(RT | UAV), "{text}");
    }
    assert!("0x4: ALLOW_RENDER_TARGET".parse::<ResourceFlags>().is_err());
    let layout = douze_types::TextureLayout::UndefinedSwizzle64Kb;
    assert_eq!(format!("TextureLayout::{layout:?}").parse(), Ok(layout));
}

#[test]
fn a_near_miss_suggests_the_name_that_was_meant() {
    let error = "R8G8B8A8_UNROM".parse::<Format>().unwrap_err();
    assert_eq!(error.candidates[0], "R8G8B8A8_UNORM");
    for text in ["PIXEL_SHADER_RESOURSE", "RESOURCE_STATE_PIXEL_SHADR_RESOURCE", "pixel_shader"] {
        let error = text.parse::<douze_types::ResourceStates>().unwrap_err();
        assert_eq!(error.candidates[0], "PIXEL_SHADER_RESOURCE", "{text}");
    }
    for text in [
        "",
        "117",
        "-1",
        "4294967324",
        "é",
        "(,)",
        "DXGI_FORMAT",
        "28: BC7_UNORM",
        "R8_UNORM|R8_UINT",
    ] {
        assert!(text.parse::<Format>().is_err(), "{text}");
    }
}
