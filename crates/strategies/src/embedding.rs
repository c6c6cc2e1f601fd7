//! Texts as vectors of hashed words. It stands in for a sentence encoder, which would be one more model to download.

use thoughtloom_core::hash_texts;

/// A text as a vector of length 1, or of zeros if it has no words.
#[derive(Debug, Clone, PartialEq)]
pub struct Embedding(pub(crate) Vec<f32>);

impl Embedding {
    /// What stored files call this way of embedding. A change to it needs a new name.
    pub(crate) const NAME: &str = "hashed-words-128";
    pub(crate) const DIMENSIONS: usize = 128;

    /// Words in any case are the same, and so are all numbers.
    pub fn of(text: &str) -> Self {
        let mut vector = vec![0.0_f32; Self::DIMENSIONS];
        for word in text.to_lowercase().split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
            let hash = hash_texts([if word.starts_with(char::is_numeric) { "0" } else { word }]);
            // With signs, words that collide cancel out on average.
            vector[(hash >> 1) as usize % Self::DIMENSIONS] += if hash & 1 == 0 { 1.0 } else { -1.0 };
        }
        // Otherwise a long list of numbers would drown the words.
        let damped: Vec<_> = vector.iter().map(|count| count.abs().ln_1p().copysign(*count)).collect();
        Self(unit(&damped).0)
    }

    /// From -1 to 1.
    pub fn cosine(&self, other: &Self) -> f32 {
        dot(&self.0, &other.0)
    }
}

pub(crate) fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

/// A vector's direction, and its length.
pub(crate) fn unit(vector: &[f32]) -> (Vec<f32>, f32) {
    let length = dot(vector, vector).sqrt().max(1e-9);
    (vector.iter().map(|value| value / length).collect(), length)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_that_differ_in_case_and_numbers_are_the_same() {
        let route = Embedding::of("The shortest path from 3 to 17");
        assert!(route.cosine(&Embedding::of("the shortest path from 8 to 2?")) > 0.999);
        assert!(route.cosine(&Embedding::of("Is this graph bipartite?")) < 0.5);
        assert_eq!(route.cosine(&Embedding::of("")), 0.0);
    }
}
