//! The parts of llama.cpp that its safe wrapper leaves out: its error log, and quantising.

#![allow(unsafe_code)]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_void};
use std::path::Path;
use std::sync::LazyLock;

use llama_cpp_2::llama_backend::LlamaBackend;
use llama_cpp_sys_2 as sys;
use thoughtloom_core::text::excerpt;

use crate::LocalError;
use crate::processor::{VectorInstructions, judge, present};

thread_local! {
    /// llama.cpp returns a bare failure and logs the reason, on the thread that called it.
    static FIRST_ERROR: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// llama.cpp's global state, set up on first use with its log kept off the terminal.
pub(crate) fn backend() -> Result<&'static LlamaBackend, LocalError> {
    static BACKEND: LazyLock<Result<LlamaBackend, String>> = LazyLock::new(|| {
        // SAFETY: the callback lives for the whole program, and ignores the null user data.
        unsafe { sys::llama_log_set(Some(keep_first_error), std::ptr::null_mut()) };
        LlamaBackend::init().map_err(|error| error.to_string())
    });
    crate::instructions()?;
    BACKEND.as_ref().map_err(|problem| LocalError::Failed(format!("llama.cpp did not start: {problem}")))
}

unsafe extern "C" fn keep_first_error(level: sys::ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == sys::GGML_LOG_LEVEL_ERROR && !text.is_null() {
        // SAFETY: llama.cpp passes a string that ends in NUL and outlives this call.
        let text = unsafe { CStr::from_ptr(text) }.to_string_lossy();
        let _ = FIRST_ERROR.try_with(|error| {
            error.borrow_mut().get_or_insert_with(|| excerpt(&text, 300));
        });
    }
}

/// The first error that llama.cpp logged on this thread since this was last asked.
pub(crate) fn take_error() -> String {
    FIRST_ERROR.take().unwrap_or_else(|| "llama.cpp gave no reason".into())
}

/// Writes a quantised copy of a GGUF file.
pub(crate) fn quantize(from: &Path, to: &Path, file_type: sys::llama_ftype) -> Result<(), LocalError> {
    backend()?;
    let c_path = |path: &Path| {
        let text = path.to_str().and_then(|text| CString::new(text).ok());
        text.ok_or_else(|| LocalError::bad_file(path, "llama.cpp needs a path in UTF-8"))
    };
    let input = c_path(from)?;
    let output = c_path(to)?;
    // SAFETY: both paths end in NUL, the parameters are llama.cpp's own defaults, and all three outlive the call.
    let status = unsafe {
        let parameters =
            sys::llama_model_quantize_params { ftype: file_type, ..sys::llama_model_quantize_default_params() };
        sys::llama_model_quantize(input.as_ptr(), output.as_ptr(), &parameters)
    };
    if status == 0 {
        Ok(())
    } else {
        Err(LocalError::Failed(format!("{}: quantising failed: {}", to.display(), take_error())))
    }
}

pub(crate) fn vectors() -> VectorInstructions {
    // SAFETY: each returns a constant, and needs nothing to have been set up.
    unsafe {
        VectorInstructions {
            avx2: sys::ggml_cpu_has_avx2() != 0,
            avx_vnni: sys::ggml_cpu_has_avx_vnni() != 0,
            avx512: sys::ggml_cpu_has_avx512() != 0,
            avx512_vnni: sys::ggml_cpu_has_avx512_vnni() != 0,
            avx512_bf16: sys::ggml_cpu_has_avx512_bf16() != 0,
        }
    }
}

/// The vector instructions that the embedded model uses, or why it cannot run here.
pub fn instructions() -> Result<&'static str, LocalError> {
    if cfg!(target_arch = "aarch64") {
        return Ok("NEON");
    }
    judge(vectors(), present())
}
