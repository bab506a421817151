//! What a program with no logger sees of the debug layer. That takes a process of its own.

use std::process::Command;

use douze::{Device, DeviceOptions, Format, HeapFlags, HeapType, ResourceDesc, ResourceStates};

const TEST: &str = "advice_is_printed_when_there_is_no_logger";
const IS_CHILD: &str = "DOUZE_TEST_CHILD";

#[test]
fn advice_is_printed_when_there_is_no_logger() -> anyhow::Result<()> {
    if std::env::var_os(IS_CHILD).is_some() {
        let device =
            Device::with_options(&DeviceOptions { debug_layer: Some(true), ..Default::default() })?;
        let (desc, state) =
            (ResourceDesc::texture_2d(Format::R8Unorm, 1, 1), ResourceStates::GENERIC_READ);
        device.create_committed_resource(HeapType::Default, HeapFlags::NONE, &desc, state)?;
        return Ok(());
    }
    let child = Command::new(std::env::current_exe()?).arg(TEST).env(IS_CHILD, "1").output()?;
    let printed = String::from_utf8(child.stderr)?;
    assert!(
        child.status.success() && printed.contains("GENERIC_READ outside an upload heap"),
        "{printed}"
    );
    Ok(())
}
