//! Guessing what a reply will say next from what has been said before.
//!
//! Reasoning repeats much of its question and of itself. A processor reads several tokens in little more time than
//! one, so guesses ride along in the batch. A guess is kept only if it is what the reply's own sampler then picks, so
//! drafting changes the speed and not the distribution.

use llama_cpp_2::token::LlamaToken;

/// llama.cpp multiplies repacked weights by this many tokens at a time, and by any that are left over one by one.
const GROUP: usize = 4;

/// A guess is not looked at further back than this.
const LONGEST_MATCH: usize = 8;

/// How often a guess was right after a match of each length, in 6,000 tokens of the default model's replies.
const HIT_RATE: [f32; LONGEST_MATCH + 1] = [0.0, 0.29, 0.48, 0.55, 0.61, 0.71, 0.77, 0.77, 0.85];

const MOST_GUESSES: usize = 7;

/// A guessed token, and the chance that it and all before it are right.
type DraftToken = (LlamaToken, f32);

/// What followed the longest and latest earlier occurrence of the end of `history`, in any of `sources`.
pub(super) fn guess<'a>(
    history: &[LlamaToken],
    sources: impl Iterator<Item = &'a [LlamaToken]>,
    most: usize,
) -> Vec<DraftToken> {
    let occurrences = sources.flat_map(|source| (1..source.len()).map(|at| source.split_at(at)));
    let matched = |before: &[LlamaToken]| {
        before.iter().rev().zip(history.iter().rev()).take(LONGEST_MATCH).take_while(|(a, b)| a == b).count()
    };
    let best = occurrences.map(|(before, after)| (matched(before), after)).max_by_key(|&(length, _)| length);
    let Some((length @ 1.., continuation)) = best else { return Vec::new() };
    let mut chance = 1.0;
    let rate = |(length, &token): (usize, &LlamaToken)| {
        chance *= HIT_RATE[length.min(LONGEST_MATCH)];
        (token, chance)
    };
    (length..).zip(continuation).take(most.min(MOST_GUESSES)).map(rate).collect()
}

/// The time that a batch of this many tokens takes, in units of that of one token, as measured on AVX2.
fn cost(tokens: usize) -> f32 {
    // From 8 tokens on, llama.cpp first unpacks the weights that it has not repacked.
    let fixed = if tokens < 8 { 0.35 } else { 1.8 };
    fixed + 2.1 * (tokens / GROUP) as f32 + 0.65 * (tokens % GROUP) as f32
}

/// Which of each reply's guesses to add to a batch of `certain` tokens, for the most tokens written in a given time.
///
/// The costs are fixed rather than timed, since rounding depends on a batch's shape and a seed must give one reply.
pub(super) fn worth_reading(certain: usize, guesses: Vec<Vec<DraftToken>>) -> Vec<Vec<LlamaToken>> {
    let chances = |(reply, guesses): (usize, &Vec<DraftToken>)| {
        guesses.iter().map(move |&(_, chance)| (reply, chance)).collect::<Vec<_>>()
    };
    let mut likeliest_first: Vec<_> = guesses.iter().enumerate().flat_map(chances).collect();
    likeliest_first.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut expected = certain as f32;
    let mut best_count = 0;
    let mut best_rate = expected / cost(certain);
    for (count, (_, chance)) in (1..).zip(&likeliest_first) {
        expected += chance;
        let rate = expected / cost(certain + count);
        if rate > best_rate {
            best_count = count;
            best_rate = rate;
        }
    }
    let mut drafts = vec![Vec::new(); guesses.len()];
    for &(reply, _) in &likeliest_first[..best_count] {
        let next = guesses[reply][drafts[reply].len()].0;
        drafts[reply].push(next);
    }
    drafts
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Vec<LlamaToken> {
        text.bytes().map(|byte| LlamaToken(byte.into())).collect()
    }

    fn guessed(history: &str, other: &str) -> Vec<DraftToken> {
        let history = tokens(history);
        let other = tokens(other);
        guess(&history, [&other[..], &history].into_iter(), 3)
    }

    #[test]
    fn the_longest_match_is_continued_and_of_equals_the_latest() {
        let text = |history, other| {
            guessed(history, other).iter().map(|(token, _)| char::from(token.0 as u8)).collect::<String>()
        };
        assert_eq!(text("abXYZ bQ ab", ""), "XYZ");
        assert_eq!(text("ab1 ab2 ab", ""), "2 a");
        assert_eq!(text("bQ cab", "cab!"), "!");
        assert_eq!(text("abc", ""), "");
    }

    #[test]
    fn guesses_fill_a_group_and_start_another_only_if_they_are_likely() {
        let lengths = |certain, guesses| worth_reading(certain, guesses).iter().map(Vec::len).collect::<Vec<_>>();
        let likely = guessed("abcdefghXYZ abcdefgh", "");
        let unlikely = guessed("hXYZ h", "");
        assert_eq!(lengths(1, vec![likely.clone()]), [3]);
        assert_eq!(lengths(2, vec![unlikely.clone(), likely]), [0, 2]);
        assert_eq!(lengths(4, vec![unlikely; 4]), [0; 4]);
    }
}
