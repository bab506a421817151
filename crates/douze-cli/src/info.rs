//! `douze info`: the adapters, and the capabilities and memory of the one in use.

use anyhow::Result;
use douze::ash::vk;
use douze::{Adapter, Device, Format, FormatSupport1, FormatSupport2, MemorySegmentGroup, Profile};

use crate::report::{Report, bytes, mask, yes_or_no};

pub fn run(report: &mut Report) -> Result<()> {
    let adapters = douze::adapters(&Default::default())?;
    let device = Device::new();
    list_adapters(&adapters, device.as_ref().ok(), report);
    let device = match device {
        Ok(device) => device,
        Err(error) => {
            // The list is what helps to choose another adapter.
            report.print()?;
            return Err(error.into());
        }
    };
    list_capabilities(device.profile(), report);
    list_formats(device.profile(), report);
    list_memory(&device, report);
    list_vulkan(&device, report);
    Ok(())
}

fn list_adapters(adapters: &[Adapter], device: Option<&Device>, report: &mut Report) {
    report.section("Adapters");
    for info in adapters.iter().map(Adapter::info) {
        let in_use = device.is_some_and(|device| device.adapter().info().index == info.index);
        let (version, memory) = (version(info.api_version), bytes(info.video_memory));
        let mark = if in_use { "\tin use" } else { "" };
        report.row(
            info.index,
            format!("{}\t{:?}\tVulkan {version}\t{memory}{mark}", info.name, info.kind),
        );
    }
}

fn version(packed: u32) -> String {
    let (major, minor) = (vk::api_version_major(packed), vk::api_version_minor(packed));
    format!("{major}.{minor}.{}", vk::api_version_patch(packed))
}

fn list_capabilities(profile: &Profile, report: &mut Report) {
    report.section("D3D12 capabilities");
    report.row("MaxSupportedFeatureLevel", profile.feature_level);
    report.row("HighestShaderModel", profile.shader_model);
    report.row("ResourceBindingTier", profile.binding_tier);
    report.row("ResourceHeapTier", profile.heap_tier);
    report.row("TiledResourcesTier", profile.tiled_tier);
    report.row("SamplerFeedbackTier", profile.sampler_feedback_tier);
    report.row("RaytracingTier", profile.raytracing_tier);
    report.row("MeshShaderTier", profile.mesh_shader_tier);
    report.row("VariableShadingRateTier", profile.shading_rates.tier);
    report.row("MaxGPUVirtualAddressBitsPerResource", profile.address_bits_per_resource);
    report.row("MaxGPUVirtualAddressBitsPerProcess", profile.address_bits_per_process);
    for (name, supported) in [
        ("WaveOps", profile.wave_ops),
        ("Native16BitShaderOpsSupported", profile.native_16bit_ops),
        ("ROVsSupported", profile.rovs),
        ("UMA", profile.uma),
        ("CacheCoherentUMA", profile.cache_coherent_uma),
        ("GPUUploadHeapSupported", profile.gpu_upload),
        ("TightAlignmentSupported", profile.tight_alignment),
        ("MSAA64KBAlignedTextureSupported", profile.msaa_64kb_alignment),
        ("StandardSwizzle64KBSupported", profile.standard_swizzle),
        ("UnalignedBlockTexturesSupported", profile.unaligned_block_textures),
        ("CrossAdapterRowMajorTextureSupported", profile.cross_adapter_row_major_textures),
        ("UnrestrictedBufferTextureCopyPitchSupported", profile.unrestricted_copy_pitch),
    ] {
        report.row(name, yes_or_no(supported));
    }
}

fn list_formats(profile: &Profile, report: &mut Report) {
    let supports = || Format::ALL.iter().map(|&format| profile.formats[format]);
    report.section(format!("Formats, out of {}", Format::ALL.len()));
    for capability in [
        FormatSupport1::TEXTURE2D,
        FormatSupport1::RENDER_TARGET,
        FormatSupport1::DEPTH_STENCIL,
        FormatSupport1::TYPED_UNORDERED_ACCESS_VIEW,
    ] {
        report
            .row(capability, supports().filter(|each| each.support1.contains(capability)).count());
    }
    let tiled = FormatSupport2::TILED;
    report.row(tiled, supports().filter(|each| each.support2.contains(tiled)).count());

    let color = profile.formats[Format::R8G8B8A8Unorm];
    let counts = (1..=32).filter(|&count| color.quality_levels(count) > 0);
    let counts: Vec<_> = counts.map(|count| count.to_string()).collect();
    report.row("samples of R8G8B8A8_UNORM", counts.join(", "));
}

fn list_memory(device: &Device, report: &mut Report) {
    report.section("Memory");
    for (name, group) in
        [("video", MemorySegmentGroup::Local), ("system", MemorySegmentGroup::NonLocal)]
    {
        let info = device.query_video_memory_info(group);
        report.row(
            name,
            format!("{} used of a budget of {}", bytes(info.current_usage), bytes(info.budget)),
        );
    }
    let memory = &device.capabilities().memory;
    report.row("largest heap", bytes(memory.max_allocation_size));
    for (index, memory_type) in memory.types.iter().enumerate() {
        let size = bytes(memory.heaps[memory_type.heap_index as usize].size);
        report.row(
            format!("Vulkan type {index}"),
            format!("{} in {size}", mask(memory_type.property_flags)),
        );
    }
}

fn list_vulkan(device: &Device, report: &mut Report) {
    report.section("Vulkan");
    report.row("layout policy", mask(device.layout_policy()));
    for (index, family) in device.capabilities().queue_families.iter().enumerate() {
        report.row(
            format!("queue family {index}"),
            format!("{} x {}", family.queue_count, mask(family.queue_flags)),
        );
    }
}
