//! Whether llama.cpp was built for the processor that it runs on.

use crate::LocalError;

pub(crate) fn present() -> VectorInstructions {
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    return VectorInstructions {
        avx2: is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") && is_x86_feature_detected!("f16c"),
        avx_vnni: is_x86_feature_detected!("avxvnni"),
        avx512: is_x86_feature_detected!("avx512f"),
        avx512_vnni: is_x86_feature_detected!("avx512vnni"),
        avx512_bf16: is_x86_feature_detected!("avx512bf16"),
    };
    #[cfg(not(any(target_arch = "x86", target_arch = "x86_64")))]
    VectorInstructions::default()
}

pub(crate) fn judge(used: VectorInstructions, present: VectorInstructions) -> Result<&'static str, LocalError> {
    let sets = [
        ("AVX2", used.avx2, present.avx2),
        ("AVX-VNNI", used.avx_vnni, present.avx_vnni),
        ("AVX-512", used.avx512, present.avx512),
        ("AVX-512 VNNI", used.avx512_vnni, present.avx512_vnni),
        ("AVX-512 BF16", used.avx512_bf16, present.avx512_bf16),
    ];
    if let Some((missing, ..)) = sets.into_iter().find(|&(_, is_used, is_present)| is_used && !is_present) {
        return Err(LocalError::Failed(format!(
            "this build's embedded model needs {missing}, which this processor lacks; name a hosted model, or build \
             from a checkout on this machine"
        )));
    }
    Ok(match (used, present) {
        (VectorInstructions { avx512: true, .. }, _) => "AVX-512",
        (VectorInstructions { avx2: true, .. }, VectorInstructions { avx512: true, .. }) => {
            "AVX2, though this processor has AVX-512; a build from a checkout uses that"
        }
        (VectorInstructions { avx2: true, .. }, _) => "AVX2",
        (_, VectorInstructions { avx2: true, .. }) => {
            "no AVX2, though this processor has it; build without SOURCE_DATE_EPOCH for far more speed"
        }
        _ => "no AVX2, which this processor lacks",
    })
}

/// Which of x86's vector instructions it was built to use.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct VectorInstructions {
    pub avx2: bool,
    pub avx_vnni: bool,
    pub avx512: bool,
    pub avx512_vnni: bool,
    pub avx512_bf16: bool,
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn this_build_uses_avx2_where_the_processor_has_it() {
        assert_eq!(crate::llama::vectors().avx2, present().avx2);
    }

    #[test]
    fn only_instructions_that_would_crash_are_refused() {
        let none = VectorInstructions::default();
        let avx2 = VectorInstructions { avx2: true, ..none };
        let avx512 = VectorInstructions { avx512: true, ..avx2 };
        assert!(judge(avx2, none).unwrap_err().to_string().contains("needs AVX2"));
        assert!(judge(avx512, avx2).unwrap_err().to_string().contains("needs AVX-512"));
        assert!(judge(none, avx2).unwrap().contains("SOURCE_DATE_EPOCH"));
        assert!(judge(avx2, avx512).unwrap().contains("has AVX-512"));
    }
}
