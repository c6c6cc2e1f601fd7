//! The architectures that can be converted. All have Llama's tensors, so another of that family is one more row.

use serde_json::Value;

/// How an architecture of `transformers` maps to one of llama.cpp.
#[derive(Debug)]
pub(crate) struct Architecture {
    /// As `config.json` has it.
    pub model_type: &'static str,
    /// llama.cpp's name, which also starts the keys of its settings.
    pub gguf_name: &'static str,
    /// What in a `config.json` llama.cpp would ignore, if anything. Such a model would load, and babble.
    pub unsupported: fn(&Value) -> Option<&'static str>,
}

pub(crate) const LLAMA: Architecture = Architecture { model_type: "llama", gguf_name: "llama", unsupported: |_| None };

const KNOWN: [Architecture; 2] =
    [LLAMA, Architecture { model_type: "smollm3", gguf_name: "smollm3", unsupported: unsupported_in_smollm3 }];

impl Architecture {
    /// The architecture that a `config.json` describes, or why it cannot be converted.
    pub fn of(config: &Value) -> Result<&'static Self, String> {
        let Some(known) = KNOWN.iter().find(|known| config["model_type"] == known.model_type) else {
            let names = KNOWN.map(|known| format!("{:?}", known.model_type)).join(", ");
            return Err(format!(
                "its model_type is {}, and only these can be converted: {names}",
                config["model_type"]
            ));
        };
        match (known.unsupported)(config) {
            Some(feature) => Err(format!("{feature} cannot be converted")),
            None => Ok(known),
        }
    }
}

fn unsupported_in_smollm3(config: &Value) -> Option<&'static str> {
    // llama.cpp leaves rotary embeddings out of every fourth layer, whatever the file says.
    let is_every_fourth = match config["no_rope_layers"].as_array() {
        Some(has_rope) => (1..).zip(has_rope).all(|(layer, has_rope)| *has_rope == u32::from(layer % 4 != 0)),
        None => config["no_rope_layer_interval"].as_u64().is_none_or(|interval| interval == 4),
    };
    if !is_every_fourth {
        return Some("no_rope_layers other than every fourth");
    }
    (config["use_sliding_window"] == true).then_some("a sliding window")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_variant_that_llama_cpp_would_misread_is_refused() {
        let smollm3 = |layers| Architecture::of(&json!({"model_type": "smollm3", "no_rope_layers": layers}));
        assert_eq!(smollm3([1, 1, 1, 0]).unwrap().gguf_name, "smollm3");
        assert!(smollm3([1, 0, 1, 0]).unwrap_err().contains("no_rope_layers"));
        assert!(Architecture::of(&json!({"model_type": "gpt2"})).unwrap_err().ends_with(r#""llama", "smollm3""#));
    }
}
