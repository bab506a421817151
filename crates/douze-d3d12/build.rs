//! Writes `douze-d3d12.pc` and DXGI's headers beside the library, for use from the build folder.

use std::{env, fs, io, path::Path};

mod c_interfaces;

fn main() -> io::Result<()> {
    println!("cargo::rerun-if-changed=douze-d3d12.pc.in");
    println!("cargo::rerun-if-changed=include");
    if env::var("CARGO_CFG_TARGET_OS").is_ok_and(|os| os == "linux") {
        // Drivers keep threads that call back into the library, so it is never unloaded.
        println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libdouze_d3d12.so,-z,nodelete");
    }
    let text = include_str!("douze-d3d12.pc.in").replace("@VERSION@", env!("CARGO_PKG_VERSION"));
    // OUT_DIR is PROFILE/build/PACKAGE/out.
    match env::var_os("OUT_DIR").as_ref().and_then(|out| Path::new(out).ancestors().nth(3)) {
        Some(profile) => {
            write_headers(&profile.join("include"))?;
            fs::write(profile.join("douze-d3d12.pc"), text)
        }
        None => Ok(()),
    }
}

/// Windows has a header for each version of DXGI. Here they all give the newest.
fn write_headers(folder: &Path) -> io::Result<()> {
    fs::create_dir_all(folder)?;
    let header = include_str!("include/dxgi.h");
    fs::write(folder.join("dxgi.h"), format!("{header}{}", c_interfaces::derive(header)))?;
    (2..=6).try_for_each(|minor| {
        fs::write(folder.join(format!("dxgi1_{minor}.h")), "#include \"dxgi.h\"\n")
    })
}
