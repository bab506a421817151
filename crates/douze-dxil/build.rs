//! Corrects faults of dxil-spirv 2.72.1.
//!
//! It silently computes the wrong index into a raw or structured buffer: it tries to split an index
//! into `scale * x + bias`, and takes `63 - x` for `x - 63`, and `x ^ 2` and `x | 2` for `x + 2`.
//! And it writes invalid SPIR-V for the inputs and outputs that `untyped_registers.hpp` describes.
//!
//! No option avoids that code, and a `[patch]` would not reach the users of this crate. So those
//! files are compiled again with the corrections, and linked ahead of the translator's archive,
//! whose own copies the linker then has no reason to take.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rerun-if-changed=untyped_registers.hpp");
    #[cfg(feature = "translate")]
    corrections::link();
}

#[cfg(feature = "translate")]
mod corrections {
    use std::path::{Path, PathBuf};
    use std::{env, fs};

    /// A text, and what replaces it wherever it stands in a file.
    type Correction = (&'static str, &'static str);

    const CASTS_STORED_VALUE: Correction = (
        "impl.fixup_store_type_io(meta.component_type, 1, store_value)",
        "douze::stored(impl, instruction, store_value, meta.component_type)",
    );

    const FILES: [(&str, &[Correction]); 4] = [
        (
            "opcodes/dxil/dxil_common.cpp",
            &[
                // A constant that is subtracted from is no bias.
                (
                    "bias = const_lhs;",
                    "if (binop->getOpcode() == llvm::BinaryOperator::BinaryOps::Sub) break; \
                     bias = const_lhs;",
                ),
                // `|` and `^` add only below the lowest bit of the scale.
                (
                    "(scale_factor & bias_factor) != 0",
                    "uint64_t(bias_factor) >= (scale_factor & (0 - scale_factor))",
                ),
            ],
        ),
        ("opcodes/dxil/dxil_resources.cpp", &[CASTS_STORED_VALUE]),
        ("opcodes/dxil/dxil_tessellation.cpp", &[CASTS_STORED_VALUE]),
        (
            "dxil_converter.cpp",
            &[
                // Every element of a signature gets the type of its registers.
                (
                    "auto effective_element_type = get_effective_input_output_type(actual_element_type);",
                    "actual_element_type = douze::register_type(actual_element_type); \
                     auto effective_element_type = get_effective_input_output_type(actual_element_type);",
                ),
                // A loaded value is cast to the type that the shader asked for.
                (
                    "\tif (promote_fp16)\n\t\toutput_component_type =",
                    "output_component_type = douze::value_type(value, output_component_type); \
                     if (promote_fp16) output_component_type =",
                ),
            ],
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

    /// Writes the corrected copy of a file, and gives its path.
    fn correct(original: &Path, corrections: &[Correction]) -> PathBuf {
        let mut text = fs::read_to_string(original).expect("the pinned version has it");
        for (wrong, right) in corrections {
            assert!(text.contains(wrong), "{} has changed; review `{wrong}`", original.display());
            text = text.replace(wrong, right);
        }
        let copy = folder("OUT_DIR").join(original.file_name().expect("it is a file"));
        fs::write(&copy, format!("#include \"untyped_registers.hpp\"\n{text}"))
            .expect("OUT_DIR is writable");
        copy
    }

    pub fn link() {
        let sources = sources();
        cc::Build::new()
            .cpp(true)
            .std("c++14")
            .files(FILES.map(|(file, corrections)| correct(&sources.join(file), corrections)))
            .include(folder("CARGO_MANIFEST_DIR"))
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
