//! Which of the values in a sentence is its answer. Where that stays unclear, none is.

use super::spans::{Sentence, Span};
use crate::question::QuestionCues;
use crate::value::{Kind, Parser, Value, singular};
use crate::{is_among, pattern};

/// A number after one of these is a name, as in `vertex 4`.
const LABELS: &str = "node nodes vertex vertices edge edges option question part case day week room";
const PREPOSITIONS: &str =
    "of for with in on at from to by after before over per than across within into among between";
const VERBS: &str = "is are was were be equals equal has have had contains gives gets needs costs takes totals weighs";
/// These may stand between a verb or preposition and its number.
const FILLERS: &str = "a an the all about approximately around roughly exactly only just now also still therefore thus";
/// A unit or a noun is looked for in this many words after a number.
const LONGEST_UNIT: usize = 4;

/// `None` if the sentence has no value of that kind, and `Some(None)` if it does not state one as the answer.
pub(crate) fn in_sentence(text: &str, kind: Kind, asked: &QuestionCues, parser: Parser) -> Option<Option<Value>> {
    let with_spans = |clause| {
        let clause = Clause::new(clause, kind, asked);
        (!clause.spans.is_empty()).then_some(clause)
    };
    let clause = clauses(text).into_iter().find_map(with_spans)?;
    let span = clause.answer().filter(|span| !clause.is_qualified(span));
    Some(span.and_then(|span| clause.value(span, parser)).filter(|value| !value.has_words()))
}

/// A sentence's clauses, the likeliest first: its conclusions from the last, each before the reasons for it.
fn clauses(sentence: &str) -> Vec<&str> {
    let conclusion =
        pattern!(r"(?i)[,;]? (?:so|therefore|thus|hence|then|(?:which|that) means|meaning|leaving|for a total of)[ ,]");
    let reason = pattern!(
        r"(?i),? (?:because|since|which|as there|as the|namely|where|when|if|given|assuming) | \((?:\D|\d+[^/\d,])| [-—] \p{L}{2}"
    );
    let leading_reason =
        pattern!(r"(?i)\A(?:since|because|if|as|given|after|when|although|with|out of|step \d+)\b.*?[,:] ");
    let mut clauses = Vec::new();
    for part in conclusion.split(sentence) {
        let (before, main) = part.split_at(leading_reason.find(part).map_or(0, |reason| reason.end()));
        let (main, after) = main.split_at(reason.find(main).map_or(main.len(), |reason| reason.start()));
        clauses.extend([before, after, main]);
    }
    clauses.reverse();
    clauses
}

struct Clause<'t> {
    sentence: Sentence<'t>,
    spans: Vec<Span>,
    kind: Kind,
    asked: &'t QuestionCues,
}

impl<'t> Clause<'t> {
    fn new(text: &'t str, kind: Kind, asked: &'t QuestionCues) -> Self {
        let sentence = Sentence::new(text);
        let spans = if kind == Kind::Date { sentence.dates() } else { sentence.amounts(kind == Kind::Compound) };
        let mut clause = Self { sentence, spans: Vec::new(), kind, asked };
        clause.spans = spans.into_iter().filter(|span| clause.is_number(span)).collect();
        if clause.spans.is_empty() && kind == Kind::Amount {
            clause.spans.extend(clause.none_of_what_is_asked());
        }
        clause
    }

    /// `one` is a number in `there is one bridge`, and not in `no one knows`. `Step 7` has none.
    fn is_number(&self, span: &Span) -> bool {
        let opens = span.words.start == 0 && self.sentence.word(span.words.end) != "of";
        let is_counted = self.follows(span, VERBS) || self.counts_what_is_asked(span) || opens;
        (!span.is_spelt_out || is_counted) && self.word_before(span, 1) != "step"
    }

    /// `There are no bridges` answers `How many bridges?`.
    fn none_of_what_is_asked(&self) -> Option<Span> {
        let spans = (0..self.sentence.words.len()).map(|at| Span { words: at..at + 1, is_spelt_out: true });
        spans.into_iter().find(|span| match &*self.sentence.word(span.words.start) {
            "none" => self.sentence.pauses_after(span.words.start) || span.words.end == self.sentence.words.len(),
            "no" => self.counts_what_is_asked(span) && self.follows(span, VERBS),
            _ => false,
        })
    }

    /// Narrows the spans by each test in turn, passing over any test that none of them meets.
    fn answer(&self) -> Option<&Span> {
        let equation = self.spans.iter().rfind(|span| self.is_result(span));
        if equation.is_some() {
            return equation;
        }
        let tests: [&dyn Fn(&Span) -> bool; 6] = [
            &|span| !self.is_label(span),
            &|span| self.counts_what_is_asked(span),
            &|span| !self.follows_preposition(span),
            &|span| self.follows(span, VERBS),
            &|span| !self.is_given(span),
            &|span| span.words.start == 0,
        ];
        let mut spans: Vec<_> = self.spans.iter().collect();
        for test in tests {
            if spans.iter().any(|span| test(span)) {
                spans.retain(|span| test(span));
            }
        }
        let text = |span: &Span| self.sentence.text(span.words.clone());
        let (&first, others) = spans.split_first()?;
        let is_aside = self.follows_preposition(first)
            && (self.is_label(first) || self.is_given(first))
            && self.kind != Kind::Date;
        (!is_aside && others.iter().all(|other| text(other) == text(first))).then_some(first)
    }

    fn is_result(&self, span: &Span) -> bool {
        let with_word_before = span.words.start.saturating_sub(1)..span.words.end;
        self.sentence.words[with_word_before].iter().any(|word| word.contains(['=', '≈']))
            && !self.sentence.words[span.words.end - 1].ends_with('=')
    }

    fn is_label(&self, span: &Span) -> bool {
        is_among(&self.word_before(span, 1), LABELS) && !self.sentence.pauses_after(span.words.start - 1)
    }

    fn is_given(&self, span: &Span) -> bool {
        self.asked.has_word(self.sentence.text(span.words.clone()).trim_matches(['$', '%']))
    }

    fn counts_what_is_asked(&self, span: &Span) -> bool {
        let nouns = self.words_after(span).map(|at| self.sentence.word(at));
        nouns.take_while(|word| !is_among(word, PREPOSITIONS)).take(3).any(|noun| self.asked.counts(&singular(&noun)))
    }

    fn follows_preposition(&self, span: &Span) -> bool {
        let is_total = self.word_before(span, 1) == "of"
            && is_among(&self.word_before(span, 2), "total sum average maximum minimum");
        self.follows(span, PREPOSITIONS) && !is_total
    }

    /// Whether one of these words comes before the span, past any fillers or label. A colon stands for a verb.
    fn follows(&self, span: &Span, words: &str) -> bool {
        let is_filler = |word: &String| is_among(word, FILLERS) || is_among(word, LABELS);
        let is_after_colon = span.words.start > 0 && self.sentence.words[span.words.start - 1].ends_with(':');
        let before = (1..=3).map(|back| self.word_before(span, back)).find(|word| !is_filler(word));
        if is_after_colon { words == VERBS } else { before.is_some_and(|word| is_among(&word, words)) }
    }

    /// Whether the words round it deny it, bound it, offer another, or make it part of a larger value.
    fn is_qualified(&self, span: &Span) -> bool {
        let before = [3, 2, 1].map(|back| self.word_before(span, back)).join(" ");
        let is_denied = pattern!(
            r"(?:n't|\b(?:not|never|than|between|between \S+ and|at least|at most|up to|root of|log of|[0-9] (?:or|times|plus|minus|over)|[0-9] divided by))(?: be| equal to| exactly)?\z"
        );
        let end = span.words.end;
        let after = (end..end + 4).map(|at| self.sentence.word(at)).collect::<Vec<_>>().join(" ");
        let goes_on = pattern!(
            r"\A(?:(?:\p{L}+ )?or (?:(?:maybe |perhaps )?\W?[0-9]|more|less|fewer|so\b)|(?:to|and|times|plus|minus|over|divided by) \W?[0-9]|(?:squared|cubed|factorial|pi|point|mod|modulo|remainder|repeating|recurring|to the power)\b)"
        );
        // In `120 minutes, or 2 hours`, the second is the first in another unit.
        let is_restated = self.sentence.pauses_after(end) && self.sentence.word(end + 1) == "or";
        is_denied.is_match(&before)
            || (goes_on.is_match(&after) && !is_restated && self.kind != Kind::Date)
            || (after.starts_with("out of ") && !self.asked.wants_amount)
            || (self.kind == Kind::Date
                && (after.starts_with("or ") || is_among(&self.word_before(span, 1), "before after")))
    }

    /// The span's value, with as many of the next words as make a unit.
    fn value(&self, span: &Span, parser: Parser) -> Option<Value> {
        let text = self.sentence.text(span.words.clone());
        if is_among(&text.to_lowercase(), "no none") {
            return Some(parser.parse("0"));
        }
        // What comes before the last equals sign may be in words, and so be cut short.
        let is_cut = text.contains('=') && (span.words.start > 0 || parser.parse(&text).has_words());
        let has_variables = pattern!(r"[0-9][a-wyz]\b|[0-9]x [-+=]").is_match(&text);
        let text =
            if is_cut && !has_variables && self.kind == Kind::Amount { text.rsplit('=').next()?.trim() } else { &text };
        // Outside a list, a comma that cannot be grouping digits is a decimal mark.
        let decimal_comma = pattern!(r"\A(-?\W?[0-9]+),([0-9]{1,2}|[0-9]{4,})(\W?)\z|\A(-?0),([0-9]{3})\z");
        let text = if self.kind == Kind::Amount { decimal_comma.replace(text, "$1$4.$2$5$3") } else { text.into() };
        let text = pattern!(r"\A0+([0-9]+)\z").replace(&text, "$1");
        let ends: Vec<_> = self.words_after(span).map(|at| at + 1).collect();
        let with_unit = ends
            .into_iter()
            .rev()
            .map(|end| parser.parse(&format!("{text} {}", self.sentence.text(span.words.end..end))));
        with_unit.into_iter().find(|value| value.to_f64().is_some()).or_else(|| Some(parser.parse(&text)))
    }

    /// The places of the few words after a span, up to any punctuation.
    fn words_after(&self, span: &Span) -> impl Iterator<Item = usize> {
        let places = (span.words.end..self.sentence.words.len()).take(LONGEST_UNIT);
        places.take_while(|&at| !self.sentence.pauses_after(at - 1))
    }

    fn word_before(&self, span: &Span, back: usize) -> String {
        span.words.start.checked_sub(back).map(|at| self.sentence.word(at)).unwrap_or_default()
    }
}
