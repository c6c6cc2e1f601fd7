//! What a question's own words say about its answer.

use std::collections::HashSet;

use crate::value::{Unit, singular};
use crate::{is_among, pattern};

/// In bytes. A longer question is read from its end, where it says what it asks.
const LONGEST: usize = 4000;

#[derive(Debug, Default)]
pub(crate) struct QuestionCues {
    /// In lower case, and without spaces.
    unspaced: String,
    words: HashSet<String>,
    /// The nouns after `how many` or `number of`, in the singular.
    counted: Vec<String>,
    /// The unit of a bare number that answers it.
    pub unit: Option<Unit>,
    pub wants_amount: bool,
    pub wants_year: bool,
    pub takes_any_order: bool,
}

impl QuestionCues {
    pub fn of(question: &str) -> Self {
        let question = &question[question.ceil_char_boundary(question.len().saturating_sub(LONGEST))..];
        let question = crate::markup::normalised(&crate::markup::plain(question)).to_lowercase();
        let phrase = pattern!(r"(?:how many|number of) ((?:[\p{L}-]+ ?){1,3})").captures_iter(&question).last();
        let ends_noun = "are is was were do does did can could will would should must has have had in of for to go the";
        let nouns = phrase.iter().flat_map(|phrase| phrase[1].split_whitespace());
        let lists_all =
            pattern!(r"\b(?:all|roots|solutions|zeros|values|solve|any order|set of)\b").is_match(&question);
        let has_order = pattern!(r"\b(?:sort|rank|sequence|path|route|(?:in|de)creasing|(?:a|de)scending|(?:in|the|this|what) order|alphabetical|respectively|coordinates)").is_match(&question);
        Self {
            unspaced: question.split_whitespace().collect(),
            words: pattern!(r"[0-9]+(?:[.,/][0-9]+)*|\p{L}+")
                .find_iter(&question)
                .map(|word| word.as_str().into())
                .collect(),
            counted: nouns.take_while(|word| !is_among(word, ends_noun)).map(singular).collect(),
            unit: unit_asked_for(&question),
            wants_amount: pattern!(r"\bhow (?:many|much|long|far|old)\b").is_match(&question),
            wants_year: pattern!(r"\b(?:what|which) year\b").is_match(&question),
            takes_any_order: lists_all && !has_order,
        }
    }

    pub fn has_word(&self, word: &str) -> bool {
        self.words.contains(word)
    }

    pub fn counts(&self, noun: &str) -> bool {
        self.counted.iter().any(|counted| counted == noun)
    }

    /// Whether the text is the question's own sum, said back without being worked out.
    pub fn is_echoed_by(&self, text: &str) -> bool {
        let has_operation = pattern!(r"[0-9)] ?[-+*^]|[0-9]!|√").is_match(text);
        has_operation && self.unspaced.contains(&text.to_lowercase().replace(' ', ""))
    }
}

/// The unit after `how many`, or after an `in` that ends a clause. Failing that, a sum is in the question's dollars.
fn unit_asked_for(question: &str) -> Option<Unit> {
    let naming =
        pattern!(r"\bhow many (?:more |fewer |total )?([^,.?]+)|\bin (\p{L}[\p{L}/^0-9 ]{0,24})(?:[,?)]|\.?\z)");
    let request = question.trim_end().trim_end_matches(['.', '?']).rsplit(['.', '\n']).next()?;
    let named =
        naming.captures_iter(request).filter_map(|found| Unit::starting(found.get(1).or(found.get(2))?.as_str()));
    let is_in_dollars =
        pattern!(r"\$ ?[0-9]|\bdollars?\b").is_match(question) && !pattern!(r"¢|\bcents?\b").is_match(question);
    named.last().or_else(|| Unit::starting("$").filter(|_| is_in_dollars))
}

/// Whether a question asks for several things at once, and whether their order matters.
pub(crate) fn list_asked_for(question: &str) -> Option<ListOrder> {
    let command = pattern!(
        r"(?i)(?:\A|[.:?\n]\s*)(?:please )?(?:(sort|order|rank|arrange)|list|enumerate|(?:name|give|find) (?:all|every))\b"
    );
    let in_order = pattern!(r"(?i)\bin (?:\p{L}+ )?order\b").is_match(question);
    match command.captures(question) {
        Some(found) if found.get(1).is_none() && !in_order => Some(ListOrder::AnyOrder),
        Some(_) => Some(ListOrder::InOrder),
        None => None,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum ListOrder {
    InOrder,
    AnyOrder,
}
