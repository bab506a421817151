//! What reaches a program's logger, or its standard error if it has none. A process has one of each.

use std::process::Command;
use std::sync::Mutex;

use douze::{
    CommandListType, Device, DeviceOptions, Format, HeapFlags, HeapType, ResourceDesc,
    ResourceStates,
};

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

struct Warnings(Mutex<Vec<String>>);

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata<'_>) -> bool {
        true
    }

    fn log(&self, record: &log::Record<'_>) {
        self.0.lock().unwrap().push(record.args().to_string());
    }

    fn flush(&self) {}
}

#[test]
fn a_tolerated_mistake_is_logged_once_for_each_kind() -> anyhow::Result<()> {
    static WARNINGS: Warnings = Warnings(Mutex::new(Vec::new()));
    log::set_logger(&WARNINGS).expect("no other test sets a logger");
    log::set_max_level(log::LevelFilter::Warn);
    let device =
        Device::with_options(&DeviceOptions { debug_layer: Some(false), ..Default::default() })?;
    let allocator = device.create_command_allocator(CommandListType::Direct);
    for _frame in 0..100 {
        let mut list = device.create_command_list(&allocator)?;
        list.dispatch(1, 1, 1);
        list.draw_instanced(3, 1, 0, 0);
        list.dispatch(u32::MAX, u32::MAX, 1);
        list.close()?;
    }
    let warnings = WARNINGS.0.lock().unwrap();
    let count = |rule| warnings.iter().filter(|warning| warning.contains(rule)).count();
    assert_eq!(["[DRAW-1]", "[DRAW-10]"].map(count), [1, 1], "{warnings:#?}");
    Ok(())
}
