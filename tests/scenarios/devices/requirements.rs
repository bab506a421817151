//! What douze asks of an adapter, seen through a loader that disguises the real one.

use std::cell::Cell;
use std::ffi::CStr;

use douze::ash::vk;
use douze::{Error, Features, VulkanError};
use douze_tests::disguise::{Disguise, Subset, entry};
use douze_tests::{Gpu, Result, scenarios};

scenarios![
    one_error_lists_all_that_an_adapter_lacks,
    the_portability_subset_is_enabled_as_far_as_the_adapter_has_it,
];

/// At Vulkan 1.1, where every later feature has an extension.
fn open_as<D: Disguise>(gpu: &Gpu) -> douze::Result<Gpu> {
    gpu.another(|options| {
        (options.narrow, options.instance.validation) = (None, None);
        options.instance.max_api_version = Some(vk::API_VERSION_1_1);
        options.instance.entry = Some(entry::<D>());
    })
}

/// The subset of MoltenVK on a Mac.
fn metal() -> Subset {
    Subset::default()
        .constant_alpha_color_blend_factors(true)
        .image_view_format_reinterpretation(true)
        .image_view_format_swizzle(true)
        .multisample_array_image(true)
        .mutable_comparison_samplers(true)
        .separate_stencil_mask_ref(true)
        .shader_sample_rate_interpolation_functions(true)
        .triangle_fans(true)
        .vertex_attribute_access_beyond_stride(true)
}

fn one_error_lists_all_that_an_adapter_lacks(gpu: &Gpu) -> Result<()> {
    struct Old;
    impl Disguise for Old {
        const HIDDEN: &[&CStr] = &[
            vk::KHR_DYNAMIC_RENDERING_NAME,
            vk::KHR_SYNCHRONIZATION2_NAME,
            vk::KHR_MAINTENANCE4_NAME,
            vk::EXT_IMAGE_ROBUSTNESS_NAME,
        ];
        fn subset() -> Option<Subset> {
            Some(metal().image_view_format_swizzle(false).multisample_array_image(false))
        }
    }
    let error = open_as::<Old>(gpu).err();
    let Some(Error::Vulkan(VulkanError::Unsuitable { missing, .. })) = &error else {
        panic!("the adapter was not refused as unsuitable: {error:?}");
    };
    let expected = [
        "VK_KHR_dynamic_rendering",
        "VK_KHR_synchronization2",
        "VK_EXT_image_robustness",
        "imageViewFormatSwizzle",
        "multisampleArrayImage",
    ];
    assert_eq!(missing.split(", ").collect::<Vec<_>>(), expected);
    Ok(())
}

fn the_portability_subset_is_enabled_as_far_as_the_adapter_has_it(gpu: &Gpu) -> Result<()> {
    thread_local!(static ENABLED: Cell<Option<Subset>> = const { Cell::new(None) });
    struct Metal;
    impl Disguise for Metal {
        const HIDDEN: &[&CStr] = &[vk::KHR_MAINTENANCE4_NAME];
        fn subset() -> Option<Subset> {
            Some(metal())
        }
        fn enabled(subset: Subset) {
            ENABLED.set(Some(Subset { p_next: std::ptr::null_mut(), ..subset }));
        }
    }
    let gpu = open_as::<Metal>(gpu)?;
    assert_eq!(format!("{:?}", ENABLED.take()), format!("{:?}", Some(metal())));
    let features = gpu.device.capabilities().features;
    assert!(features.contains(Features::TRIANGLE_FANS | Features::INTERPOLATION_FUNCTIONS));
    assert!(!features.intersects(Features::VOLUME_TARGETS | Features::MAINTENANCE_4));
    assert_eq!(gpu.read_buffer(&gpu.buffer(4)?)?, [0; 4]);
    Ok(())
}
