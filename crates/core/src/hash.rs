//! Hashes that are the same on every machine and in every release.

use serde::Serialize;

/// The hash of some texts.
pub fn hash_texts(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> u64 {
    let mut hasher = blake3::Hasher::new();
    for text in texts {
        hasher.update(&(text.as_ref().len() as u64).to_le_bytes()).update(text.as_ref());
    }
    first_word(hasher.finalize())
}

/// The same as eight hexadecimal digits, for people to compare.
pub fn short_hash(texts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> String {
    format!("{:08x}", hash_texts(texts) >> 32)
}

pub(crate) fn hash_json(value: &impl Serialize) -> u64 {
    first_word(blake3::hash(&serde_json::to_vec(value).expect("only plain data is hashed")))
}

fn first_word(hash: blake3::Hash) -> u64 {
    u64::from_le_bytes(*hash.as_bytes().first_chunk().expect("a hash has 32 bytes"))
}
