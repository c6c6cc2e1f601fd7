//! Whether llama.cpp was built for the processor that it runs on.

use crate::{LocalError, llama};

/// The vector instructions that the embedded model uses, or why it cannot run here.
pub fn instructions() -> Result<&'static str, LocalError> {
    if cfg!(target_arch = "aarch64") {
        return Ok("NEON");
    }
    judge(llama::uses_avx2(), has_avx2())
}

fn has_avx2() -> bool {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c");
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    false
}

fn judge(is_used: bool, is_there: bool) -> Result<&'static str, LocalError> {
    match (is_used, is_there) {
        (true, true) => Ok("AVX2"),
        (false, false) => Ok("no AVX2, which this processor lacks"),
        (false, true) => {
            Ok("no AVX2, though this processor has it; build without SOURCE_DATE_EPOCH for far more speed")
        }
        (true, false) => Err(LocalError::Failed(
            "this build's embedded model needs AVX2, which this processor lacks; name a hosted model, or build from \
             source with RUSTFLAGS=-Ctarget-cpu=native"
                .into(),
        )),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_build_uses_avx2_where_the_processor_has_it() {
        assert_eq!(llama::uses_avx2(), has_avx2());
    }

    #[test]
    fn only_instructions_that_would_crash_are_refused() {
        assert!(judge(true, false).unwrap_err().to_string().contains("target-cpu=native"));
        assert!(judge(false, true).unwrap().contains("SOURCE_DATE_EPOCH"));
    }
}
