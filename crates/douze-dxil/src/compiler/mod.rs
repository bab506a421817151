//! Calls dxil-spirv.
//!
//! It can place resources for a root signature itself, but then its output would suit one pipeline
//! only. So it is asked for plain SPIR-V, with a variable for each register, and the rewriter of
//! `douze-shader` does the rest, as it does for the SPIR-V of DXC and Slang.

mod options;
mod remap;

use std::ffi::{CStr, c_char, c_void};
use std::ptr::null_mut;

use douze_shader::ShaderError;
use dxil_spirv_sys::*;

use self::options::TypedLoads;
use self::remap::Bindings;
use crate::{BytecodeError, Translation};

/// Translates the shader of `container`, or the one of a library that `entry_point` names.
///
/// # Safety
///
/// `container` is a compiler's output.
pub(crate) unsafe fn translate(
    container: &[u8],
    entry_point: Option<&CStr>,
) -> Result<Translation, BytecodeError> {
    let mut log = String::new();
    // SAFETY: `log` is next used after the session is dropped.
    let session = unsafe { Session::begin(&raw mut log) };
    // SAFETY: the caller's contract.
    let translation = unsafe { Program::parse(container, &session) }.and_then(|program| {
        let convert = |loads| program.convert(entry_point, loads);
        convert(TypedLoads::GuessFormat).or_else(|| convert(TypedLoads::WithoutFormat))
    });
    drop(session);
    let reason = match translation {
        Some(Ok(translation)) => return Ok(translation),
        Some(Err(error)) => error.to_string(),
        None => log.lines().last().unwrap_or("the translator gives no reason").to_owned(),
    };
    Err(BytecodeError::Untranslatable { reason })
}

fn succeeded(result: dxil_spv_result) -> Option<()> {
    (result == dxil_spv_result_DXIL_SPV_SUCCESS).then_some(())
}

/// The translator's state for this thread: an arena that its objects live in, and where it logs.
struct Session;

impl Session {
    /// # Safety
    ///
    /// Errors are added to `log`, so it lives, and is left alone, until the session is dropped.
    unsafe fn begin(log: *mut String) -> Self {
        unsafe extern "C" fn append(
            log: *mut c_void,
            level: dxil_spv_log_level,
            text: *const c_char,
        ) {
            if level == dxil_spv_log_level_DXIL_SPV_LOG_LEVEL_ERROR {
                // SAFETY: `log` is what `begin` was given, and `text` is a C string.
                let (log, text) = unsafe { (&mut *log.cast::<String>(), CStr::from_ptr(text)) };
                log.push_str(&text.to_string_lossy());
            }
        }
        // SAFETY: sessions do not nest, and `drop` removes the callback before `log` goes.
        unsafe {
            dxil_spv_set_thread_log_callback(Some(append), log.cast());
            dxil_spv_begin_thread_allocator_context();
        }
        Self
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        // SAFETY: every object in the arena borrowed the session, and so has been freed.
        unsafe {
            dxil_spv_end_thread_allocator_context();
            dxil_spv_set_thread_log_callback(None, null_mut());
        }
    }
}

struct Program<'a> {
    code: dxil_spv_parsed_blob,
    /// DXC moves the names of resources to a part of their own. This is null without one.
    names: dxil_spv_parsed_blob,
    _session: &'a Session,
}

impl<'a> Program<'a> {
    /// # Safety
    ///
    /// `container` is a compiler's output.
    unsafe fn parse(container: &[u8], session: &'a Session) -> Option<Self> {
        let mut program = Self { code: null_mut(), names: null_mut(), _session: session };
        let (data, size) = (container.as_ptr().cast(), container.len());
        // SAFETY: the caller's contract. Each call writes its last argument only if it succeeds.
        unsafe {
            succeeded(dxil_spv_parse_dxil_blob(data, size, &mut program.code))?;
            dxil_spv_parse_reflection_dxil_blob(data, size, &mut program.names);
        }
        Some(program)
    }

    fn convert(
        &self,
        entry_point: Option<&CStr>,
        loads: TypedLoads,
    ) -> Option<Result<Translation, ShaderError>> {
        let mut converter = Converter(null_mut());
        // SAFETY: both blobs outlive the converter, and the second may be null.
        succeeded(unsafe {
            dxil_spv_create_converter_with_reflection(self.code, self.names, &mut converter.0)
        })?;
        options::set(&converter, loads)?;
        if let Some(name) = entry_point {
            // SAFETY: the converter is alive, and copies the name.
            unsafe { dxil_spv_converter_set_entry_point(converter.0, name.as_ptr()) };
        }
        let bindings = Bindings::default();
        // SAFETY: `bindings` lives until the converter has run, which is when it calls back.
        succeeded(unsafe {
            bindings.attach(&converter);
            dxil_spv_converter_run(converter.0)
        })?;
        let (mut code, mut wave_size) = (dxil_spv_compiled_spirv::default(), 0);
        // SAFETY: the converter has run, and owns `code.size` bytes at `code.data` until it is freed.
        let spirv = unsafe {
            succeeded(dxil_spv_converter_get_compiled_spirv(converter.0, &mut code))?;
            dxil_spv_converter_get_compute_required_wave_size(converter.0, &mut wave_size);
            std::slice::from_raw_parts(code.data.cast::<u8>(), code.size)
        };
        Some(Translation::new(spirv, bindings.into_list(), wave_size))
    }
}

impl Drop for Program<'_> {
    fn drop(&mut self) {
        for blob in [self.code, self.names] {
            // SAFETY: it is null or ours, and no converter outlives `convert`.
            unsafe { dxil_spv_parsed_blob_free(blob) };
        }
    }
}

struct Converter(dxil_spv_converter);

impl Drop for Converter {
    fn drop(&mut self) {
        // SAFETY: it is null or ours.
        unsafe { dxil_spv_converter_free(self.0) };
    }
}
