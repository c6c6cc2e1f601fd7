//! Noticing when a model repeats itself.

/// Repeats up to this long are ordinary language.
const FREE_REPEAT: usize = 6;
const LONGEST_MATCH: usize = 48;
/// A loop is at least this many tokens, in at least [`LOOP_TURNS`] equal turns.
const LOOP_TOKENS: usize = 60;
const LOOP_TURNS: usize = 3;

/// The tokens that would lengthen a repeat of earlier text, each with a penalty that grows with the repeat.
pub(super) fn penalties<T: Copy + PartialEq>(written: &[T]) -> impl Iterator<Item = (T, f32)> {
    (1..written.len()).filter_map(|at| {
        let pairs = written[..at].iter().rev().zip(written.iter().rev());
        let repeated = pairs.take(LONGEST_MATCH).take_while(|(earlier, latest)| earlier == latest).count();
        Some((written[at], 1.25_f32.powi(repeated.checked_sub(FREE_REPEAT)? as i32)))
    })
}

/// Whether the text ends in the same stretch over and over, back to back.
pub(super) fn is_looping<T: PartialEq>(written: &[T]) -> bool {
    (1..=written.len() / LOOP_TURNS).any(|period| {
        let start = written.len().checked_sub(LOOP_TOKENS.max(period * LOOP_TURNS));
        start.is_some_and(|start| written[start..written.len() - period] == written[start + period..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_token_that_carries_a_long_repeat_on_is_penalised() {
        assert_eq!(penalties(b"abcdefgX..abcdefg").collect::<Vec<_>>(), [(b'X', 1.25)]);
        assert_eq!(penalties(b"abcdeX..abcde").count(), 0);
    }

    #[test]
    fn a_loop_is_long_and_back_to_back() {
        let sentence = "The answer is the answer. ";
        assert!(is_looping(format!("So: {}", sentence.repeat(3)).as_bytes()));
        assert!(!is_looping(format!("So: {}", sentence.repeat(2)).as_bytes()));
        assert!(!is_looping(format!("1 {sentence}2 {sentence}3 {sentence}").as_bytes()));
        assert!(!is_looping("0, ".repeat(10).as_bytes()));
    }
}
