//! `douze explain`.

use crate::*;

fn command(line: &str) -> Command {
    douze(["explain", "--reference"].into_iter().chain(line.split(' ')))
}

fn explain(line: &str) -> String {
    printed(&mut command(line))
}

#[test]
fn a_texture_shows_its_image_and_the_footprint_of_each_mip() {
    assert_has(
        &explain("resource BC1_UNORM 64x16 --mips 0"),
        &[
            "subresources 7 ",
            "alignment 65536 (64 KiB)\n",
            "may ask for 4096: mip 0 takes 1 tiles of 128x64x1",
            "format BC1_RGBA_UNORM_BLOCK\n",
            "0 0 0 0 0 BC1_UNORM 64x16x1 256 4 128\n",
            "6 6 0 0 3584 BC1_UNORM 4x4x1 256 1 8\n",
            "3592 bytes in all",
        ],
    );
}

#[test]
fn a_buffer_has_its_size_without_a_driver() {
    assert_has(&explain("resource buffer 65537"), &["size 131072 (128 KiB)\n", "TRANSFER_SRC|"]);
}

#[test]
fn a_texture_has_the_size_that_the_device_reports() {
    let desc = douze::ResourceDesc::texture_2d(douze::Format::R16Float, 300, 200);
    let size = douze::Device::new().unwrap().allocation_info(&desc).unwrap().size_in_bytes;
    let text = printed(&mut douze(["explain", "resource", "R16_FLOAT", "300x200"]));
    assert_has(&text, &[&format!("size {size} (")]);
}

#[test]
fn with_no_driver_the_answer_is_for_the_reference_gpu() {
    for line in ["resource R8_UNORM 4x4", "barrier COPY_DEST COPY_SOURCE"] {
        let mut command = douze(["explain"].into_iter().chain(line.split(' ')));
        assert_eq!(printed(without_driver(&mut command)), explain(line));
    }
}

#[test]
fn names_and_sizes_read_as_people_type_them() {
    for (clean, typed) in [
        ("resource R8G8B8A8_UNORM 8x4", "resource DXGI_FORMAT_r8g8b8a8_unorm 8×4"),
        ("resource R8G8B8A8_UNORM 8x4", "resource 0x1C 8X4"),
        ("resource buffer 65536", "resource Buffer 64KB"),
        ("resource buffer 1572864", "resource unknown 1.5MiB"),
        ("resource R8_UNORM 8x4 --alignment 4096", "resource r8-unorm 8x4 --alignment 0x1000"),
        (
            "resource R8_UNORM 8 --flags ALLOW_RENDER_TARGET|ALLOW_UNORDERED_ACCESS",
            "resource R8_UNORM 8 --flags D3D12_RESOURCE_FLAG_ALLOW_RENDER_TARGET,4",
        ),
        (
            "barrier RENDER_TARGET ALL_SHADER_RESOURCE",
            "barrier D3D12_RESOURCE_STATE_RENDER_TARGET 0xC0",
        ),
        (
            "barrier DEPTH_WRITE DEPTH_READ|PRESERVE_COMPRESSED_DEPTH",
            "barrier 0x10 0x400020 --xbox",
        ),
    ] {
        assert_eq!(explain(clean), explain(typed), "{typed}");
    }
}

#[test]
fn values_read_as_they_are_pasted_from_code_and_debuggers() {
    for (clean, pasted) in [
        ("resource R8G8B8A8_UNORM 1024", &["resource", "0x1c", "0x400"][..]),
        ("resource BC7_UNORM 1024x512", &["resource", "Format::Bc7Unorm,", "0x400x0x200"]),
        (
            "resource BC7_UNORM 1024x512",
            &["resource", "DXGI_FORMAT_BC7_UNORM (98)", "1024u x 0x200"],
        ),
        (
            "resource R8_UNORM 8x4 --mips 2 --array 16",
            &["resource", "R8_UNORM", "8x4,", "--mips", "0x2", "--array", "16u,"],
        ),
        (
            "resource R8_UNORM 8x4 --alignment 4096",
            &[
                "resource",
                "R8_UNORM",
                "8x4",
                "--alignment",
                "D3D12_SMALL_RESOURCE_PLACEMENT_ALIGNMENT",
            ],
        ),
        ("resource buffer 65536", &["resource", "buffer", "1ull << 16"]),
        ("resource R8_UNORM 1920x1080", &["resource", "“R8_UNORM”", "1920, 1080"]),
        (
            "barrier ALL/COMMON/COMMON ALL/COMMON/COPY_DEST",
            &["barrier", "ALL/COMMON/PRESENT", "ALL/COMMON/COPY_DEST"],
        ),
        ("resource buffer 65536", &["resource", "buffer", "(64 * 1024);"]),
        (
            "barrier RENDER_TARGET 0xC0",
            &["barrier", "0x4: D3D12_RESOURCE_STATE_RENDER_TARGET", "( 0x40 | 0x80 )"],
        ),
        (
            "barrier COMMON COPY_DEST",
            &["barrier", "D3D12_RESOURCE_STATE_[COMMON|PRESENT]", "ResourceStates::COPY_DEST,"],
        ),
    ] {
        assert_eq!(
            explain(clean),
            printed(douze(["explain", "--reference"]).args(pasted)),
            "{pasted:?}"
        );
    }
}

#[test]
fn an_enhanced_barrier_shows_its_masks_and_layouts_however_it_is_written() {
    let drawn = "RENDER_TARGET/RENDER_TARGET/RENDER_TARGET";
    let text = explain(&format!("barrier {drawn} PIXEL_SHADING/SHADER_RESOURCE/SHADER_RESOURCE"));
    assert_has(
        &text,
        &[
            "A texture barrier",
            "dstStageMask FRAGMENT_SHADER\n",
            "PerState COLOR_ATTACHMENT_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL\n",
        ],
    );
    for sampled in [
        "sync PIXEL_SHADING, access SHADER_RESOURCE, layout SHADER_RESOURCE",
        ".LayoutAfter = shader_resource, .SyncAfter = 0x10, .AccessAfter = 0x80",
        "D3D12_BARRIER_SYNC_PIXEL_SHADING, BarrierAccess::SHADER_RESOURCE, BarrierLayout::ShaderResource",
    ] {
        assert_eq!(printed(command("barrier").args([drawn, sampled])), text, "{sampled}");
    }

    let sides = "barrier COMPUTE_SHADING/UNORDERED_ACCESS EXECUTE_INDIRECT/INDIRECT_ARGUMENT";
    assert_has(&explain(sides), &["A buffer barrier", "INDIRECT_COMMAND_READ"]);
    assert_has(&explain(&format!("{sides} --global")), &["A global barrier"]);
    let discard = format!("barrier NONE/NO_ACCESS/UNDEFINED {drawn} --discard");
    assert_has(&explain(&discard), &["PerState UNDEFINED -> COLOR_ATTACHMENT_OPTIMAL"]);

    for (line, cause) in [
        (format!("barrier {drawn} COPY_SOURCE"), "write both the same way"),
        (format!("barrier {drawn} COPY/RENDER_TARGET/RENDER_TARGET"), "[ENH-4]"),
    ] {
        assert_has(&refusal(&mut command(&line)), &[cause]);
    }
}

#[test]
fn a_rule_is_printed_by_its_id_with_no_driver() {
    let rule = |id| printed(without_driver(&mut douze(["explain", id])));
    let text = rule("DESC-13");
    assert_has(&text, &["DESC-13: Descriptions\n", "No size of a texture is 0.", "class refused"]);
    let message = refusal(&mut command("resource R8_UNORM 64x0x4"));
    for id in ["desc_13", "[DESC-13]", "Desc 13", &message] {
        assert_eq!(rule(id), text, "{id}");
    }
    assert_has(&refusal(&mut command("desc_999")), &["`douze explain DESC` lists"]);
    assert_has(&refusal(&mut command("resouce")), &["`resource`", "DESC, "]);
}

#[test]
fn a_family_prints_each_of_its_rules() {
    let page = include_str!("../../src/explain/rules.txt");
    let ids =
        page.lines().filter_map(|line| line.strip_prefix("| ")?.split(' ').next()?.split_once('-'));
    let mut families = std::collections::BTreeMap::new();
    for (family, number) in ids {
        let text = families.entry(family).or_insert_with(|| explain(family));
        let (_, rule) = text.split_once(&format!("{family}-{number}: ")).expect(family);
        assert!(rule.lines().nth(3).is_some_and(|line| line.starts_with("in douze ")), "{rule}");
    }
    assert!(families.len() > 20);
}

#[test]
fn a_transition_shows_its_masks_and_its_layouts_under_each_policy() {
    assert_has(
        &explain("barrier RENDER_TARGET PIXEL_SHADER_RESOURCE"),
        &[
            "srcAccessMask COLOR_ATTACHMENT_WRITE",
            "dstStageMask FRAGMENT_SHADER\n",
            "stays GENERAL\n",
            "COLOR_ATTACHMENT_OPTIMAL -> GENERAL\n",
            "PerState COLOR_ATTACHMENT_OPTIMAL -> SHADER_READ_ONLY_OPTIMAL\n",
        ],
    );
    let compute = explain("barrier UNORDERED_ACCESS NON_PIXEL_SHADER_RESOURCE --queue compute");
    assert!(compute.contains("COMPUTE_SHADER") && !compute.contains("VERTEX"), "{compute}");
}

#[test]
fn an_xbox_flag_shows_its_outcome_under_each_policy() {
    let line = "barrier PIXEL_SHADER_RESOURCE RENDER_TARGET|PRESERVE_EXPANDED_COLOR";
    assert_has(&explain(line), &["PerState not honoured: the driver may compress"]);
    let kept = explain("barrier RENDER_TARGET PIXEL_SHADER_RESOURCE|PRESERVE_COMPRESSED_COLOR");
    assert_has(&kept, &["met: the layout does not change", "PerState not honoured"]);
    let pinned = explain(&format!("{line} --created-with PRESERVE_EXPANDED_COLOR"));
    assert_has(&pinned, &["PerState met: pinned to GENERAL, with compression disabled"]);
}

#[test]
fn what_breaks_a_rule_is_refused_with_that_rule() {
    for (line, cause) in [
        ("resource buffer 0", "[DESC-5]"),
        ("resource buffer 18446744073709551615", "[DESC-5]"),
        ("resource buffer 18446744073709551616", "is not a size"),
        ("resource buffer 65.536", "is not a size"),
        ("resource R8_UNORM 16385x1", "[DESC-15]"),
        ("resource R8_UNORM 4xx4", "is not the size of a texture"),
        ("resource R8_UNORM 4x4x4 --array 2", "[DESC-16]"),
        ("resource R8_UNORM 4x4 --samples 4", "[DESC-20]"),
        ("resource R8_UNORM 512x512 --alignment 4KiB", "[ALIGN-5]"),
        ("resource R8_UNORM 4x4 --heap upload --placed", "[HEAP-6]"),
        ("resource buffer 4 --heap readback --state copy_source", "[HEAP-7]"),
        ("barrier COMMON RENDER_TARGET|COPY_SOURCE", "[STATE-7]"),
        ("barrier COMMON RENDER_TARGET --flags none", "[STATE-8]"),
        ("barrier COMMON PIXEL_SHADER_RESOURCE --queue compute", "[STATE-10]"),
        ("barrier PRESENT COMMON", "[BAR-1]"),
    ] {
        assert_has(&refusal(&mut command(line)), &[cause]);
    }
}

#[test]
fn a_misspelt_name_gets_suggestions() {
    let output = command("barrier RENDER_TRAGET COMMON").output().unwrap();
    assert!(!output.status.success());
    assert_has(&String::from_utf8_lossy(&output.stderr), &["`RENDER_TRAGET`", "use RENDER_TARGET"]);
}
