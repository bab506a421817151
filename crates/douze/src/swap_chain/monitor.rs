//! The monitors, as Linux's kernel lists them. That needs no connection to a window system.

use std::fs;
use std::path::Path;

/// A connected display.
#[doc(alias = "IDXGIOutput")]
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Monitor {
    /// Its connector, such as `card0-DP-1`.
    pub name: String,
    /// The widths and heights that it can show, with its own first. There is at least one.
    pub sizes: Vec<[u32; 2]>,
}

/// The connected monitors, by name. There are none on a server, or outside Linux.
#[doc(alias = "EnumOutputs")]
pub fn monitors() -> Vec<Monitor> {
    let connectors = fs::read_dir("/sys/class/drm").into_iter().flatten().flatten();
    let mut monitors: Vec<_> = connectors.filter_map(|entry| read(&entry.path())).collect();
    monitors.sort_by(|a, b| a.name.cmp(&b.name));
    monitors
}

/// A connector with nothing plugged in has no modes.
fn read(connector: &Path) -> Option<Monitor> {
    let sizes = parse_modes(&fs::read_to_string(connector.join("modes")).ok()?);
    let name = connector.file_name()?.to_string_lossy().into();
    (!sizes.is_empty()).then_some(Monitor { name, sizes })
}

/// A size has a line for each refresh rate. Interlaced modes end in `i`, and are left out.
fn parse_modes(text: &str) -> Vec<[u32; 2]> {
    let mut sizes = Vec::new();
    for (width, height) in text.lines().filter_map(|line| line.split_once('x')) {
        if let (Ok(width), Ok(height)) = (width.parse(), height.parse())
            && !sizes.contains(&[width, height])
        {
            sizes.push([width, height]);
        }
    }
    sizes
}

#[cfg(test)]
mod tests {
    #[test]
    fn each_progressive_size_is_listed_once_in_the_kernels_order() {
        let sizes = super::parse_modes("2560x1440\n2560x1440\n1920x1080i\n\n640x480\n2560x1440\n");
        assert_eq!(sizes, [[2560, 1440], [640, 480]]);
    }
}
