//! The rules for resource flags and texture layouts.

use crate::heaps::{SHARED_CROSS_ADAPTER, commit};
use crate::*;

#[test]
fn flag_1_flags_have_the_header_values_and_no_others() {
    let bits = [RT, DS, UAV, CROSS_ADAPTER, SIMULTANEOUS, TIGHT].map(|flag| flag.bits());
    assert_eq!(bits, [0x1, 0x2, 0x4, 0x10, 0x20, 0x400]);
    assert_eq!(ResourceFlags::all().bits(), 0x5FF);

    let undefined = check(texture(4, 4).with_flags(ResourceFlags::from_bits_retain(0x201)));
    assert_breaks!("FLAG-1", undefined, DescError::UndefinedFlags { bits: 0x200 });
    let traced = check(texture(4, 4).with_flags(ResourceFlags::RAYTRACING_ACCELERATION_STRUCTURE));
    assert_breaks!("FLAG-1", traced, DescError::AccelerationStructureTexture);
}

#[test]
fn flag_2_depth_excludes_the_other_writable_uses() {
    for flags in [RT, UAV, SIMULTANEOUS] {
        let result = check(depth_target().with_flags(flags));
        assert_breaks!("FLAG-2", result, DescError::DepthStencilFlags { .. });
    }
}

#[test]
fn flag_3_the_format_or_its_typeless_family_supplies_each_use() {
    let with = |format, flags| ResourceDesc::texture_2d(format, 4, 4).with_flags(flags);
    valid(with(Format::R32Typeless, DS));
    valid(with(Format::R8G8B8A8Typeless, RT | UAV));
    for desc in [
        with(Format::R32Float, DS),
        with(Format::D32Float, RT),
        with(Format::Bc1Typeless, RT),
        with(Format::R8G8B8A8UnormSrgb, UAV),
    ] {
        assert_breaks!("FLAG-3", check(desc), DescError::FormatLacksUse { .. });
    }
    let old = with(RGBA8, UAV).check(&Profile::reference(FeatureLevel::Level10_1));
    assert_breaks!("FLAG-3", old, DescError::UnorderedAccessLevel { .. });
}

#[test]
fn flag_3_a_castable_format_supplies_a_use_too() {
    let desc = ResourceDesc::texture_2d(Format::Bc1Unorm, 4, 4).with_flags(UAV);
    desc.check_castable(&[Format::R32G32Uint], &basic()).unwrap();
    let too_wide = desc.check_castable(&[Format::R32G32B32A32Uint], &basic());
    assert_breaks!("CAST-1", too_wide, DescError::NotCastable { .. });
}

#[test]
fn flag_4_depth_can_be_1d_but_not_3d() {
    valid(ResourceDesc::texture_1d(Format::D16Unorm, 8).with_flags(DS));
    let volume = ResourceDesc::texture_3d(Format::R16Typeless, 8, 8, 8).with_flags(DS);
    assert_breaks!("FLAG-4", check(volume), DescError::DepthStencil3d);
}

#[test]
fn flag_5_deny_shader_resource_is_accepted_with_or_without_depth() {
    let deny = ResourceFlags::DENY_SHADER_RESOURCE;
    for desc in [depth_target(), texture(4, 4)] {
        assert!(valid(desc.with_flags(deny)).flags.contains(deny));
    }
}

#[test]
fn flag_6_a_cross_adapter_resource_and_heap_require_each_other() {
    commit(cross_adapter_texture(), HeapType::Default, SHARED_CROSS_ADAPTER).unwrap();
    for (desc, flags) in
        [(cross_adapter_texture(), HeapFlags::NONE), (texture(4, 4), SHARED_CROSS_ADAPTER)]
    {
        let result = commit(desc, HeapType::Default, flags);
        assert_breaks!("FLAG-6", result, HeapError::CrossAdapterMismatch { .. });
    }
    for desc in [ResourceDesc::buffer(4), texture(4, 4)] {
        let result =
            commit(desc.with_flags(CROSS_ADAPTER), HeapType::Default, SHARED_CROSS_ADAPTER);
        assert_breaks!("FLAG-6", result, HeapError::CommittedCrossAdapter);
    }
}

#[test]
fn flag_6_and_7_both_sharing_flags_bring_simultaneous_access() {
    let decayed = |desc| {
        let rules =
            StateRules::new(&valid(desc), &HeapType::Default.into(), ResourceStates::COMMON);
        let written = CurrentState::explicit(ResourceStates::COPY_DEST);
        rules.unwrap().after_execution(written, CommandListType::Direct) == CurrentState::COMMON
    };
    assert!(!decayed(texture(4, 4)));
    assert!(decayed(texture(4, 4).with_flags(SIMULTANEOUS)));
    assert!(decayed(cross_adapter_texture()));
}

#[test]
fn lay_1_layouts_have_the_header_values() {
    let names = [0, 1, 2, 3].map(|value| TextureLayout::from_raw(value).unwrap().name());
    assert_eq!(names, ["UNKNOWN", "ROW_MAJOR", "64KB_UNDEFINED_SWIZZLE", "64KB_STANDARD_SWIZZLE"]);
    assert_eq!(TextureLayout::from_raw(4), None);
}

#[test]
fn lay_2_a_row_major_texture_is_one_flat_cross_adapter_image() {
    let desc = cross_adapter_texture();
    for desc in [
        ResourceDesc { flags: ResourceFlags::NONE, ..desc },
        ResourceDesc { dimension: ResourceDimension::Texture3d, ..desc },
        ResourceDesc { format: Format::Nv12, ..desc },
        desc.with_array_size(2),
        desc.with_flags(RT),
    ] {
        assert_breaks!("LAY-2", check(desc), DescError::RowMajorTexture { .. });
    }
    let profile = Profile { cross_adapter_row_major_textures: true, ..basic() };
    desc.with_flags(RT | UAV).check(&profile).unwrap();
}

#[test]
fn lay_3_the_tiled_layout_needs_a_tier_a_tileable_format_and_two_dimensions() {
    let on = |tiled_tier, desc: ResourceDesc| {
        let desc = desc.with_layout(TextureLayout::UndefinedSwizzle64Kb);
        desc.check(&Profile { tiled_tier, ..basic() })
    };
    use TiledResourcesTier::{NotSupported, Tier1, Tier2, Tier3, Tier4};
    let volume = ResourceDesc::texture_3d(RGBA8, 64, 64, 64);
    let array = texture(256, 256).with_array_size(2).with_mips(3);
    let stencil = ResourceDesc::texture_2d(Format::D24UnormS8Uint, 64, 64);

    for (tier, desc) in [(Tier1, texture(4, 4)), (Tier3, volume), (Tier4, array)] {
        on(tier, desc).unwrap();
    }
    assert_breaks!("LAY-3", on(NotSupported, texture(4, 4)), DescError::TiledTier { .. });
    assert_breaks!("LAY-3", on(Tier2, volume), DescError::TiledTier { needed: Tier3, .. });
    assert_breaks!("LAY-3", on(Tier4, ResourceDesc::texture_1d(RGBA8, 4)), DescError::Tiled1d);
    assert_breaks!("TILE-2", on(Tier3, array), DescError::TiledArrayWithSmallMip { mip: 2, .. });
    assert_breaks!("TILE-3", on(Tier4, stencil), DescError::NotTileable { .. });
}

#[test]
fn lay_4_the_standard_swizzle_needs_support_and_an_ordinary_texture() {
    let swizzled = |desc: ResourceDesc| desc.with_layout(TextureLayout::StandardSwizzle64Kb);
    valid(swizzled(texture(4, 4)));
    let unsupported = swizzled(texture(4, 4)).check(&basic());
    assert_breaks!("LAY-4", unsupported, DescError::StandardSwizzle { .. });

    let wide = ResourceDesc::texture_2d(Format::R32G32B32Float, 4, 4);
    for desc in [ResourceDesc::texture_1d(RGBA8, 4), depth_target(), wide] {
        assert_breaks!("LAY-4", check(swizzled(desc)), DescError::StandardSwizzle { .. });
    }
}
