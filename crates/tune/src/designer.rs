//! Having a model write workflows: what it is told, reading its replies, and repairing what does not run.

use thoughtloom_core::text::excerpt;
use thoughtloom_strategies::workflow::{SCRIPT_FAILED, USUAL_MAX_CALLS, Workflow, WorkflowFile};

use crate::candidate::Candidate;
use crate::evaluator::{Evaluator, Example, Halt, Part, Rollout};
use crate::search::Search;

/// It starts every prompt, so a prefix cache serves it.
pub(crate) const GUIDE: &str = r#"You design workflows that get a language model to answer questions rightly, at a low cost. A workflow is a TOML file with a short Python script and named prompts, such as this:

```toml
script = '''
first = generate("solve")[0]
result = revise("recheck", first)
'''

[prompts]
solve = "List what is given, and then work out what is asked."
recheck = "Check each step of the attempt, and mend any slip."
```

The script must set `result` to a candidate. A candidate is a dict with "text" and "answer". The script can call only these operators, which all see the question by themselves. Each `prompt` is the name of one under [prompts].
- generate(prompt, context=[], n=1): a list of n candidates, at one call each. `context` is a list of earlier candidates to show.
- vote(candidates): the candidate with the commonest answer, and its "share" from 0 to 1. It makes no call.
- choose(candidates): one call picks the best candidate.
- review(prompt, candidate): one call gives a critique, which is a dict with "ok" and "feedback".
- revise(prompt, candidate, critique): one call gives a better candidate.
- program(): the model writes and runs Python, which gives a candidate.
- strategy("cot"): the candidate of a built-in strategy. "io" answers at once, and "cot" reasons first."#;

/// Ends every prompt.
pub(crate) const REPLY: &str = "Then write the whole workflow in one ```toml block.";

/// The tries at one design, repairs included.
const TRIES: usize = 3;

/// A design first runs on this many training items, so that a crash costs little and its error shows no other item.
const TRIAL_ITEMS: usize = 2;

/// A workflow that a proposer is asked for.
pub(crate) struct Brief<'a> {
    /// What is asked, after the [`GUIDE`].
    pub request: String,
    pub parent: Option<usize>,
    /// Refuses a design that the method does not allow.
    pub check: &'a (dyn Fn(&WorkflowFile) -> Result<(), String> + Sync),
    /// One that scores less goes back for repair.
    pub least_score: f64,
}

impl<E: Evaluator> Search<E> {
    /// Scores the workflow in a reply, or else asks again with its error. Gives the number of the one that could be scored.
    pub(crate) async fn score_design(
        &mut self,
        mut reply: Result<String, String>,
        brief: &Brief<'_>,
    ) -> Result<Option<usize>, Halt> {
        let mut parent = brief.parent;
        for attempt in 1..=TRIES {
            let (candidate, error) = self.try_design(reply, parent, brief).await?;
            let text = candidate.text.clone();
            let (number, error) = match error {
                Some(error) => (self.reject(candidate, &error)?, error),
                None => (self.validate(candidate).await?, "it gets next to no question right".into()),
            };
            let is_scored = self.candidates[number].validation.is_some();
            if is_scored && (self.candidates[number].score() >= brief.least_score || attempt == TRIES) {
                return Ok(Some(number));
            }
            if attempt == TRIES {
                break;
            }
            parent = Some(number);
            let repair = format!("You wrote this:\n\n{}\n\nIt cannot be used: {error}", block(&text));
            reply = self
                .propose(&format!(
                    "{GUIDE}\n\n{}\n\n{repair}\n\nSay in one sentence what you will mend. {REPLY}",
                    brief.request
                ))
                .await?;
        }
        Ok(None)
    }

    /// The candidate in a reply, and what is wrong with it.
    async fn try_design(
        &mut self,
        reply: Result<String, String>,
        parent: Option<usize>,
        brief: &Brief<'_>,
    ) -> Result<(Candidate, Option<String>), Halt> {
        let (rationale, text) = reply.as_deref().map_or(("", ""), split_at_last_block);
        let rationale = excerpt(rationale, 400);
        let read = reply.clone().and_then(|_| self.read_design(text));
        let file = match read.and_then(|file| (brief.check)(&file).map(|()| file)) {
            Ok(file) => file,
            Err(error) => {
                let parents = parent.into_iter().collect();
                return Ok((Candidate { parents, rationale, text: text.into(), ..Candidate::default() }, Some(error)));
            }
        };
        let rollouts = self.run_on(Part::Training, &file, 0..TRIAL_ITEMS).await?;
        let is_crash = |rollout: &Rollout| rollout.reason.as_ref().is_some_and(|it| it.starts_with(SCRIPT_FAILED));
        let crash = rollouts.into_iter().find(is_crash).and_then(|rollout| rollout.reason);
        Ok((Candidate::new(file, parent.as_slice(), rationale), crash))
    }

    fn read_design(&self, text: &str) -> Result<WorkflowFile, String> {
        if text.is_empty() {
            return Err("the reply has no ```toml block".into());
        }
        let mut file = Workflow::pruned(text.parse()?, &self.registry)?;
        // What a search may spend is not the proposer's to choose.
        file = file.scripted();
        file.max_calls = Some(USUAL_MAX_CALLS);
        match self.twin_of(&file) {
            Some(_) => Err("that very workflow has been tried; make it different".into()),
            None => Ok(file),
        }
    }
}

/// A workflow as a proposer is shown it: with a script, and without what is not the proposer's to choose.
pub(crate) fn shown(file: &WorkflowFile) -> String {
    let mut file = file.clone().scripted();
    (file.max_calls, file.controller) = (None, None);
    let text = file.to_string();
    text.split_once('\n').map_or("", |(_version, rest)| rest).trim().into()
}

pub(crate) fn block(text: &str) -> String {
    format!("```toml\n{}\n```", text.trim())
}

/// The words before a reply's first block, and the content of its last.
fn split_at_last_block(reply: &str) -> (&str, &str) {
    let mut pieces = reply.split("```");
    let words = pieces.next().unwrap_or_default();
    let blocks: Vec<_> = pieces.step_by(2).filter_map(|block| block.split_once('\n')).collect();
    let last = blocks.iter().rfind(|(language, _)| language.trim() == "toml").or(blocks.last());
    (words, last.map_or("", |(_, content)| content.trim()))
}

/// The start and the end of a text that is too long for a proposer's prompt.
pub(crate) fn shortened(text: &str, bytes: usize) -> String {
    let text = text.trim();
    if text.len() <= bytes {
        return text.into();
    }
    let (head, tail) = (text.floor_char_boundary(bytes / 2), text.ceil_char_boundary(text.len() - bytes / 2));
    format!("{} […] {}", &text[..head], &text[tail..])
}

/// How a rollout did, in words: its score, the right answer, and whatever its scorer and its run said.
pub(crate) fn feedback(rollout: &Rollout, example: &Example) -> String {
    let mark = match rollout.score {
        1.0 => "Right.".into(),
        0.0 => "Wrong.".into(),
        score => format!("Partly right: it scores {score:.2} of 1."),
    };
    let reference = (!example.reference.is_empty()).then(|| format!("The right answer is: {}", example.reference));
    let remarks = [reference, rollout.feedback.clone(), rollout.reason.clone()].into_iter().flatten();
    remarks.fold(mark, |text, remark| format!("{text} {}", shortened(&remark, 800)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guides_own_example_is_a_workflow() {
        let (_, example) = split_at_last_block(GUIDE);
        Workflow::new("", example.parse().unwrap(), &thoughtloom_strategies::built_in()).unwrap();
    }

    #[test]
    fn the_design_is_the_last_toml_block() {
        assert_eq!(split_at_last_block("Vote.\n```toml\na\n```\n```toml\nb\n```\n```\nc\n```"), ("Vote.\n", "b"));
        assert_eq!(split_at_last_block("No block."), ("No block.", ""));
    }
}
