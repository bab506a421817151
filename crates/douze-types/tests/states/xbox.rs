//! The Xbox `PRESERVE_*` flags and raw Xbox bits.

use douze_types::{
    BarrierFlags, CommandListType, Format, PreserveFlags as P, ResourceDesc, ResourceFlags as F,
    ResourceStates as S, State,
};

use crate::{assert_breaks, color, depth, rules};

#[test]
fn xbox_1_each_flag_has_its_bit_and_reads_back_on_its_kind_of_resource() {
    let (color, depth) = (color(F::ALLOW_RENDER_TARGET), depth(F::NONE));
    let rows = [
        (P::COMPRESSED_COLOR, 0x0040_0000, color),
        (P::COMPRESSED_DEPTH, 0x0040_0000, depth),
        (P::COMPRESSED_STENCIL, 0x0080_0000, depth),
        (P::COMPRESSED_DEPTH_STENCIL, 0x00C0_0000, depth),
        (P::INDIRECT_COLOR_CLEAR, 0x0100_0000, color),
        (P::SCATTERED_COLOR_FMASK, 0x0200_0000, color),
        (P::EXPANDED_COLOR, 0x0400_0000, color),
        (P::EXPANDED_DEPTH, 0x0400_0000, depth),
        (P::EXPANDED_STENCIL, 0x0800_0000, depth),
        (P::EXPANDED_DEPTH_STENCIL, 0x0C00_0000, depth),
    ];
    for (flag, bits, desc) in rows {
        let state = S::PIXEL_SHADER_RESOURCE | flag;
        assert_eq!(state.to_xbox_bits(), Some(bits | 0x80), "{flag}");
        assert_eq!(State::from_xbox_bits(bits | 0x80, &desc), state);
    }
}

#[test]
fn xbox_2_a_shared_bit_is_depth_on_a_typeless_texture_only_with_the_depth_flag() {
    let typeless = ResourceDesc::texture_2d(Format::R32Typeless, 4, 4);
    assert_eq!(P::from_xbox_bits(0x0040_0000, &typeless), P::COMPRESSED_COLOR);
    let flagged = typeless.with_flags(F::ALLOW_DEPTH_STENCIL);
    assert_eq!(P::from_xbox_bits(0x0040_0000, &flagged), P::COMPRESSED_DEPTH);
}

#[test]
fn xbox_2_flags_play_no_part_in_the_rules_of_states() {
    let check = |before: State, after: State| {
        let target = rules(depth(F::NONE));
        target.check_transition(CommandListType::Direct, before, after, BarrierFlags::NONE)
    };
    let compressed = S::DEPTH_WRITE | P::COMPRESSED_DEPTH_STENCIL;
    assert_eq!(check(compressed, S::DEPTH_READ | P::EXPANDED_DEPTH), Ok(()));
    assert_eq!(check(compressed, S::DEPTH_WRITE.into()), Ok(()));
    assert_breaks!(check(compressed, compressed), SameState);
}

#[test]
fn a_pc_state_whose_bit_is_an_xbox_flag_has_no_xbox_value() {
    for state in
        [S::RAYTRACING_ACCELERATION_STRUCTURE, S::VIDEO_ENCODE_WRITE, S::SHADING_RATE_SOURCE]
    {
        assert_eq!(State::from(state).to_xbox_bits(), None);
    }
}

#[test]
fn states_and_flags_are_read_as_people_type_them() {
    let expected = S::DEPTH_READ | P::COMPRESSED_STENCIL;
    for text in [
        "DEPTH_READ|PRESERVE_COMPRESSED_STENCIL",
        "D3D12_RESOURCE_STATE_DEPTH_READ | D3D12XBOX_RESOURCE_STATE_PRESERVE_COMPRESSED_STENCIL",
        "0x20, compressed-stencil",
    ] {
        assert_eq!(text.parse(), Ok(expected), "{text}");
    }
    let error = "preserve_compresed_depth".parse::<State>().unwrap_err();
    assert!(error.to_string().contains("COMPRESSED_DEPTH"), "{error}");
}
