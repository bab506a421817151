//! `douze info`.

use crate::*;

#[test]
fn info_reports_the_device_that_the_library_opens() {
    let device = douze::Device::new().unwrap();
    let (name, tier) = (&device.adapter().info().name, device.profile().tiled_tier);
    let text = printed(&mut douze(["info"]));
    assert_has(&text, &[name, "in use", &format!("TiledResourcesTier {tier}\n"), "of a budget of"]);
    assert_has(&text, &[&format!("ResourceBindingTier {}\n", device.profile().binding_tier)]);
    assert_has(&text, &[&format!("RaytracingTier {}\n", device.profile().raytracing_tier)]);
    assert_has(&text, &[&format!("HighestShaderModel {}\n", device.profile().shader_model)]);
}

#[test]
fn an_unknown_adapter_is_named_and_the_real_ones_are_listed() {
    let mut command = douze(["info"]);
    command.env("DOUZE_ADAPTER", "no such card");
    assert_has(&refusal(&mut command), &["no such card"]);
    assert!(command.output().unwrap().stdout.starts_with(b"Adapters\n  0"));
}

#[test]
fn with_no_driver_the_error_says_how_to_get_one() {
    assert_has(&refusal(without_driver(&mut douze(["info"]))), &["install"]);
}
