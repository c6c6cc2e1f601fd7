//! The matrices in each layer of a Llama.

use super::Config;

/// One of the seven matrices in a layer. Checkpoints hold a hash of these names, so they never change.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, strum::Display)]
#[allow(missing_docs, reason = "each has its usual name")]
pub enum Projection {
    Query,
    Key,
    Value,
    Output,
    Gate,
    Up,
    Down,
}

impl Projection {
    /// All of them, in the order in which a layer uses them.
    pub const ALL: [Self; 7] = [Self::Query, Self::Key, Self::Value, Self::Output, Self::Gate, Self::Up, Self::Down];

    /// Its place within a layer in `transformers`.
    pub fn module(self) -> &'static str {
        self.names().0
    }

    pub(super) fn gguf_name(self) -> &'static str {
        self.names().1
    }

    fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::Query => ("self_attn.q_proj", "attn_q"),
            Self::Key => ("self_attn.k_proj", "attn_k"),
            Self::Value => ("self_attn.v_proj", "attn_v"),
            Self::Output => ("self_attn.o_proj", "attn_output"),
            Self::Gate => ("mlp.gate_proj", "ffn_gate"),
            Self::Up => ("mlp.up_proj", "ffn_up"),
            Self::Down => ("mlp.down_proj", "ffn_down"),
        }
    }

    /// Whether rotary embeddings act on its output.
    pub(super) fn is_rotated(self) -> bool {
        matches!(self, Self::Query | Self::Key)
    }

    /// Its outputs and its inputs.
    pub fn shape(self, config: &Config) -> [usize; 2] {
        let [hidden, inner, head] =
            [config.hidden_size, config.intermediate_size, config.head_size()].map(|size| size as usize);
        let queries = config.num_attention_heads.get() as usize * head;
        match self {
            Self::Query => [queries, hidden],
            Self::Key | Self::Value => [config.key_value_heads() as usize * head, hidden],
            Self::Output => [hidden, queries],
            Self::Gate | Self::Up => [inner, hidden],
            Self::Down => [hidden, inner],
        }
    }
}
