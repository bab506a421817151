//! Corrects two faults of dxil-spirv 2.72.1, which silently compute the wrong index into a raw or
//! structured buffer.
//!
//! It tries to split an index into `scale * x + bias`. It takes `63 - x` for `x - 63`, and `x ^ 2`
//! and `x | 2` for `x + 2`. No option avoids that code, and a `[patch]` would not reach the users of
//! this crate. So the one file is compiled again with the corrections, and linked ahead of the
//! translator's archive, whose own copy the linker then has no reason to take.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    #[cfg(feature = "translate")]
    corrections::link();
}

#[cfg(feature = "translate")]
mod corrections {
    use std::path::PathBuf;
    use std::{env, fs};

    const FILE: &str = "opcodes/dxil/dxil_common.cpp";

    /// Each text, and what replaces it.
    const CORRECTIONS: [(&str, &str); 2] = [
        // A constant that is subtracted from is no bias.
        (
            "bias = const_lhs;",
            "if (binop->getOpcode() == llvm::BinaryOperator::BinaryOps::Sub) break; bias = const_lhs;",
        ),
        // `|` and `^` add only below the lowest bit of the scale.
        (
            "(scale_factor & bias_factor) != 0",
            "uint64_t(bias_factor) >= (scale_factor & (0 - scale_factor))",
        ),
    ];

    /// As in the translator's own build.
    const INCLUDES: [&str; 7] = [
        ".",
        "bc",
        "debug",
        "opcodes/dxil",
        "util",
        "third_party/glslang-spirv",
        "third_party/spirv-headers/include/spirv/unified1",
    ];

    fn folder(variable: &str) -> PathBuf {
        env::var_os(variable).unwrap_or_else(|| panic!("cargo sets {variable}")).into()
    }

    /// dxil-spirv-sys tells only where it ran CMake, which recorded where the sources are.
    fn sources() -> PathBuf {
        let cache = folder("DEP_DXIL_SPIRV_C_ROOT").join("build/CMakeCache.txt");
        let cache = fs::read_to_string(cache).expect("dxil-spirv-sys has run CMake");
        let path = cache.lines().find_map(|it| it.strip_prefix("CMAKE_HOME_DIRECTORY:INTERNAL="));
        path.expect("CMake records its source folder").into()
    }

    pub fn link() {
        let (sources, corrected) = (sources(), folder("OUT_DIR").join("dxil_common.cpp"));
        let mut text = fs::read_to_string(sources.join(FILE)).expect("the pinned version has it");
        for (wrong, right) in CORRECTIONS {
            assert_eq!(text.matches(wrong).count(), 1, "{FILE} has changed; review `{wrong}`");
            text = text.replace(wrong, right);
        }
        fs::write(&corrected, text).expect("OUT_DIR is writable");
        cc::Build::new()
            .cpp(true)
            .std("c++14")
            .file(corrected)
            .includes(INCLUDES.map(|include| sources.join(include)))
            .define("AMD_EXTENSIONS", None)
            .define("HAVE_LLVMBC", None)
            .define("NDEBUG", None)
            .define("NOMINMAX", None)
            .flag_if_supported("-fno-exceptions")
            .flag_if_supported("-fno-rtti")
            .flag_if_supported("-fvisibility=hidden")
            .debug(false)
            .warnings(false)
            .link_lib_modifier("+whole-archive")
            .compile("dxil-spirv-corrections");
    }
}
