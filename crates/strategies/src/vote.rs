//! Votes among a question's answers. Records are voted on field by field.

use std::cmp::Reverse;

use serde_json::{Map, Value};
use thoughtloom_answers::AnswerComparer;
use thoughtloom_core::{Answer, Failure, Question, Schema, Thought, Worked};

use crate::rounds::{AnsweredThought, Rounds};

pub(crate) type Ballot = AnsweredThought<Worked>;

pub(crate) struct Vote {
    comparer: AnswerComparer,
    schema: Option<Schema>,
}

/// The answer that won, the ballots that it comes from, and how far they agreed.
struct Outcome {
    answer: Answer,
    sources: Vec<usize>,
    agreement: String,
}

impl Vote {
    pub fn on(question: &Question) -> Self {
        Self { comparer: AnswerComparer::new(&question.text()), schema: question.schema().cloned() }
    }

    /// How many ballots each different answer has, the most first.
    pub fn counts(&self, ballots: &[Ballot]) -> Vec<usize> {
        self.agreeing(&answers(ballots)).iter().map(Vec::len).collect()
    }

    /// How many ballots give this answer.
    pub fn support_for(&self, answer: &Answer, ballots: &[Ballot]) -> usize {
        let mut all = answers(ballots);
        all.push(answer.as_json());
        self.agreeing(&all).iter().find(|group| group.contains(&ballots.len())).map_or(0, |group| group.len() - 1)
    }

    /// Groups the answers. Records agree whatever their fields of prose say, since no two would ever word those alike.
    fn agreeing(&self, answers: &[&Value]) -> Vec<Vec<usize>> {
        let is_prose = |name: &str| answers.iter().filter_map(|answer| answer.get(name)?.as_str()).any(is_sentence);
        let without_prose = |answer: &&Value| {
            let mut record = answer.as_object()?.clone();
            record.retain(|name, _| !is_prose(name));
            (!record.is_empty()).then_some(Value::Object(record))
        };
        match answers.iter().map(without_prose).collect::<Option<Vec<_>>>() {
            Some(records) => self.comparer.groups(&records.iter().collect::<Vec<_>>()),
            None => self.comparer.groups(answers),
        }
    }

    /// The leading answer.
    pub fn leader(&self, ballots: &[Ballot]) -> Option<Answer> {
        self.outcome(ballots).map(|outcome| outcome.answer)
    }

    /// Ends a run with the majority's answer, in a thought that builds on those who gave it.
    pub fn decide(&self, rounds: Rounds<'_>, ballots: &[Ballot]) -> Result<Answer, Failure> {
        let Some(Outcome { answer, mut sources, agreement }) = self.outcome(ballots) else {
            return Err(rounds.failure());
        };
        sources.sort_unstable();
        sources.dedup();
        let thought = Thought::new("Majority").content(agreement).parents(sources.iter().map(|&at| ballots[at].place));
        Ok(rounds.conclude(thought, answer))
    }

    fn outcome(&self, ballots: &[Ballot]) -> Option<Outcome> {
        let answers = answers(ballots);
        // Weights count only if every ballot has one. Of equal totals, the earlier group is kept.
        let confidences: Option<Vec<_>> = ballots.iter().map(|ballot| ballot.value.confidence).collect();
        let weight =
            |group: &[usize]| group.iter().map(|&at| confidences.as_ref().map_or(1.0, |all| all[at])).sum::<f64>();
        let groups = self.comparer.groups(&answers).into_iter();
        let winners = groups.reduce(|best, next| if weight(&next) > weight(&best) { next } else { best })?;
        let records: Option<Vec<_>> = answers.iter().map(|answer| answer.as_object()).collect();
        Some(match records.filter(|_| winners.len() < answers.len()) {
            Some(records) => self.by_field(&records),
            None => Outcome {
                answer: answers[winners[0]].clone().into(),
                agreement: format!("{} of {} answers agree.", winners.len(), answers.len()),
                sources: winners,
            },
        })
    }

    /// A field with no majority, such as a summary, comes from the records that are in the other fields' majorities.
    fn by_field(&self, records: &[&Map<String, Value>]) -> Outcome {
        // The question's options and units are those of the whole answer, and say nothing of one field.
        let comparer = AnswerComparer::new("");
        let names: Map<_, _> =
            records.iter().flat_map(|record| record.keys()).map(|name| (name.clone(), Value::Null)).collect();
        let groups_of = |name: &String| {
            comparer.groups(&records.iter().map(|record| record.get(name).unwrap_or(&Value::Null)).collect::<Vec<_>>())
        };
        let fields: Vec<_> = names.keys().map(|name| (name, groups_of(name))).collect();
        let mut support = vec![0; records.len()];
        for group in fields.iter().flat_map(|(_, groups)| groups) {
            for &at in group {
                support[at] += group.len();
            }
        }
        let standing = |&at: &usize| (support[at], Reverse(at));

        let mut sources = vec![0; fields.len()];
        let mut consistent: Vec<_> = (0..records.len()).collect();
        let mut order: Vec<_> = (0..fields.len()).collect();
        order.sort_by_key(|&field| Reverse(fields[field].1[0].len()));
        for field in order {
            let (_, groups) = &fields[field];
            let shared =
                |group: &[usize]| group.iter().copied().filter(|at| consistent.contains(at)).collect::<Vec<_>>();
            let best_of = |group: &Vec<usize>| group.iter().map(standing).max();
            let chosen = match &groups[0] {
                majority if 2 * majority.len() > records.len() => majority.clone(),
                _ => groups
                    .iter()
                    .map(|group| shared(group))
                    .max_by_key(|group| (group.len(), best_of(group)))
                    .unwrap_or_default(),
            };
            sources[field] = chosen.iter().copied().max_by_key(standing).unwrap_or(0);
            if let kept @ [_, ..] = &shared(&chosen)[..] {
                consistent = kept.into();
            }
        }
        let value =
            |(&(name, _), &source): (&(&String, _), &usize)| Some((name.clone(), records[source].get(name)?.clone()));
        let record: Map<_, _> = fields.iter().zip(&sources).filter_map(value).collect();
        let count =
            |(name, groups): &(_, Vec<Vec<usize>>)| format!("{} of {} on `{name}`", groups[0].len(), records.len());
        let counts: Vec<_> = fields.iter().map(count).collect();
        let mut agreement = format!("Voted on field by field. The answers that agree are {}.", counts.join(", "));
        let mut answer = Value::Object(record);
        if self.schema.as_ref().is_some_and(|schema| !schema.allows(&answer)) {
            let closest = (0..records.len()).max_by_key(standing).unwrap_or(0);
            answer = records[closest].clone().into();
            sources = vec![closest];
            agreement += " Together the majorities do not fit the schema, so the answer closest to them stands.";
        }
        Outcome { answer: answer.into(), sources, agreement }
    }
}

fn is_sentence(text: &str) -> bool {
    text.split_whitespace().count() > 5 || text.ends_with(['.', '!', '?'])
}

fn answers(ballots: &[Ballot]) -> Vec<&Value> {
    ballots.iter().map(|ballot| ballot.value.answer.as_json()).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn by_field(schema: Value, records: Value) -> Outcome {
        let vote = Vote::on(&Question::new("?").answer_schema(Schema::new(schema).unwrap()));
        vote.by_field(&records.as_array().unwrap().iter().map(|record| record.as_object().unwrap()).collect::<Vec<_>>())
    }

    #[test]
    fn each_field_goes_to_its_majority_and_free_text_comes_from_a_record_that_agrees() {
        let categories = ["bug", "billing", "billing", "Billing", "billing"];
        let summaries = ["It crashes", "Charged twice", "Double charge", "Paid two times", "Billed again"];
        let records = categories
            .iter()
            .zip(summaries)
            .map(|(category, summary)| json!({"category": category, "summary": summary}));
        let outcome = by_field(json!({}), records.collect());
        assert_eq!(outcome.answer, json!({"category": "billing", "summary": "Charged twice"}).into());
        assert!(outcome.agreement.contains("4 of 5 on `category`, 1 of 5 on `summary`"), "{}", outcome.agreement);
    }

    #[test]
    fn a_field_with_no_majority_comes_from_those_who_won_the_others() {
        let calling = json!({"calls": ["weather"], "message": ""});
        let saying = |message| json!({"calls": [], "message": message});
        let records = json!([calling, calling, saying("Hello."), saying("Good day."), saying("Welcome.")]);
        assert_eq!(by_field(json!({}), records).answer, saying("Hello.").into());
    }

    #[test]
    fn records_that_differ_only_in_prose_agree() {
        let records = [("Ada", "Paid twice."), ("Ada", "Billed again"), ("Bo", "Paid twice.")];
        let records = records.map(|(name, summary)| json!({"name": name, "summary": summary}));
        assert_eq!(Vote::on(&Question::new("?")).agreeing(&records.each_ref()), [vec![0, 1], vec![2]]);
    }

    #[test]
    fn majorities_that_break_the_schema_together_give_way_to_a_real_answer() {
        let records = json!([{"a": 1, "b": 1}, {"b": 1, "c": 1}, {"a": 1, "c": 1}]);
        assert_eq!(by_field(json!({"maxProperties": 2}), records).answer, json!({"a": 1, "b": 1}).into());
    }
}
