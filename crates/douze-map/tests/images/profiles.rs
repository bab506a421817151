use douze_types::{
    FeatureLevel, Format::*, FormatSupport, FormatSupport1 as S1, FormatSupport2 as S2,
    TiledResourcesTier as Tier,
};

use crate::*;

#[test]
fn whatever_the_profile_accepts_can_be_planned() {
    let lacking = [Vk::D24_UNORM_S8_UINT, Vk::A8_UNORM_KHR, Vk::A4R4G4B4_UNORM_PACK16];
    let mut planned = 0;
    for device in lacking.map(without).into_iter().chain([Capabilities::reference()]) {
        let profile = profile_of(&device);
        for &format in Format::ALL {
            let (line, volume) =
                (ResourceDesc::texture_1d(format, 8), ResourceDesc::texture_3d(format, 8, 8, 8));
            for shape in [line, square(format), square(format).with_samples(4), volume] {
                let descs = [ResourceFlags::NONE, RT, DS, UAV].map(|flag| shape.with_flags(flag));
                for desc in descs.iter().filter_map(|desc| desc.check(&profile).ok()) {
                    let image = plan_image(&desc, &ImageOptions::default(), &device);
                    assert!(image.is_ok(), "{desc:?}: {image:?}");
                    planned += 1;
                }
            }
        }
    }
    assert!(planned > 2000, "{planned}");
}

#[test]
fn formats_that_vulkan_lacks_support_nothing() {
    let profile = profile_of(&without(Vk::R32G32B32_SFLOAT));
    for format in [Nv11, Yuy2, R1Unorm, R32G32B32Float] {
        assert_eq!(profile.formats[format], FormatSupport::default(), "{format}");
    }
}

#[test]
fn a_swizzled_substitute_is_read_but_never_written() {
    let writes = S1::RENDER_TARGET | S1::TYPED_UNORDERED_ACCESS_VIEW;
    assert!(profile_of(&Capabilities::reference()).formats[A8Unorm].support1.contains(writes));
    let support = profile_of(&without(Vk::A8_UNORM_KHR)).formats[A8Unorm].support1;
    assert_eq!(support & (writes | S1::BUFFER | S1::SHADER_SAMPLE), S1::SHADER_SAMPLE);
}

#[test]
fn the_tiled_tier_stops_at_the_first_missing_feature() {
    type Narrow = fn(&mut Capabilities);
    let rows: [(Narrow, _); 9] = [
        (|_| (), Tier::Tier3),
        (|device| device.core.sparse_residency_image3_d = vk::FALSE, Tier::Tier2),
        (|device| device.sparse.residency_non_resident_strict = vk::FALSE, Tier::Tier1),
        (|device| device.sparse.residency_aligned_mip_size = vk::TRUE, Tier::Tier1),
        (|device| device.core.shader_resource_min_lod = vk::FALSE, Tier::Tier1),
        (|device| device.features -= Features::SAMPLER_MIN_MAX, Tier::Tier1),
        (|device| device.core.sparse_residency_aliased = vk::FALSE, Tier::NotSupported),
        (|device| device.workarounds.binds_only_whole_mip_tails = true, Tier::NotSupported),
        (|device| device.queue_families.clear(), Tier::NotSupported),
    ];
    for (narrow, tier) in rows {
        let profile = profile_of(&narrowed(narrow));
        assert_eq!(profile.tiled_tier, tier);
        assert_eq!(profile.feature_level >= FeatureLevel::Level12_0, tier >= Tier::Tier2);
        assert_eq!(profile.formats[R8Unorm].support2.contains(S2::TILED), tier >= Tier::Tier1);
    }
}

#[test]
fn a_small_pci_window_is_not_a_gpu_upload_heap() {
    let ideal = profile_of(&Capabilities::reference());
    assert!(ideal.gpu_upload && !ideal.uma);
    let windowed = narrowed(|device| {
        device
            .memory
            .heaps
            .push(vk::MemoryHeap { size: 256 << 20, flags: vk::MemoryHeapFlags::DEVICE_LOCAL });
        device.memory.types[3].heap_index = 2;
    });
    assert!(!profile_of(&windowed).gpu_upload);
}

#[test]
fn an_integrated_gpu_is_uma_although_it_sets_video_memory_aside() {
    let profile = profile_of(&narrowed(|device| device.memory.is_integrated = true));
    assert!(profile.uma && !profile.cache_coherent_uma);
}

#[test]
fn every_format_in_use_is_queried() {
    let device = Capabilities::reference();
    let queried: Vec<_> = queried_formats().map(|(format, _)| format).collect();
    for held in Format::ALL.iter().filter_map(|&format| vulkan_format(format, &device)) {
        assert!(queried.contains(&held.format), "{held:?}");
    }
}
