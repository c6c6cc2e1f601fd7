//! ADAS, or Meta Agent Search (Hu et al., 2024): a model writes new workflows in view of an archive of all earlier ones.

use thoughtloom_strategies::workflow::WorkflowFile;

use crate::candidate::Candidate;
use crate::designer::{Brief, GUIDE, REPLY, block, shortened, shown};
use crate::evaluator::{Evaluator, Halt};
use crate::search::Search;

const GENERATIONS: usize = 30;

/// A workflow that scores less is taken to be broken.
const LEAST_SCORE: f64 = 0.01;

/// The archive outgrows small windows, so the designer sees the best workflows that fit in this.
const ARCHIVE_BYTES: usize = 10_000;

const INVENT: &str = "Invent a workflow that is unlike these, and that you expect to get more questions right for its cost. \
    Give its name and its idea in two sentences.";

const REVISIONS: [&str; 2] = [
    "Is it really unlike those in the archive? If not, change its idea. Look for mistakes in it too.",
    "Look once more for mistakes: a prompt that is not under [prompts], a list where one candidate is wanted, or no `result`.",
];

const SOLVE: (&str, &str) = ("solve", "Solve the problem.");

/// Each is a name, a script and prompts.
type Seed = (&'static str, &'static str, &'static [(&'static str, &'static str)]);

const SEEDS: [Seed; 7] = [
    ("chain of thought", r#"result = generate("solve")[0]"#, &[SOLVE]),
    ("self-consistency", r#"result = vote(generate("solve", n=5))"#, &[SOLVE]),
    (
        "self-refine",
        r#"
result = generate("solve")[0]
for _ in range(3):
    critique = review("check", result)
    if critique["ok"]:
        break
    result = revise("correct", result, critique)"#,
        &[SOLVE, ("check", "Name the first wrong step, if any."), ("correct", "Solve it again, heeding the feedback.")],
    ),
    (
        "debate",
        r#"
opening = generate("solve", n=3)
result = choose(generate("reply", context=opening, n=3))"#,
        &[SOLVE, ("reply", "Weigh these attempts against each other, and then give your own answer.")],
    ),
    (
        "principles first",
        r#"
principles = generate("principles")
result = generate("solve", context=principles)[0]"#,
        &[SOLVE, ("principles", "State the general principles that bear on the problem, and what they imply here.")],
    ),
    (
        "different attempts",
        r#"
attempts = generate("solve")
for _ in range(2):
    attempts += generate("differ", context=attempts)
result = choose(attempts)"#,
        &[SOLVE, ("differ", "Solve the problem in a way that none of these attempts took.")],
    ),
    (
        "routing to an expert",
        r#"
field = str(generate("field")[0]).lower()
expert = "mathematician" if "math" in field else "scientist" if "science" in field else "generalist"
result = generate(expert)[0]"#,
        &[
            ("field", "Do not solve it. Say only which field the problem is in."),
            ("mathematician", "Solve it as a mathematician would."),
            ("scientist", "Solve it as a scientist would."),
            ("generalist", "Solve it with care and common sense."),
        ],
    ),
];

pub(crate) async fn search(search: &mut Search<impl Evaluator>) -> Result<(), Halt> {
    for (name, script, prompts) in SEEDS {
        search.validate(Candidate::new(WorkflowFile::of_script(script, prompts), &[], name)).await?;
    }
    for _ in 0..GENERATIONS {
        let request = questions(search);
        let opening = format!("{GUIDE}\n\n{request}\n\n{}", archive(search));
        let mut reply = search.propose(&format!("{opening}\n\n{INVENT} {REPLY}")).await?;
        for revision in REVISIONS {
            let Ok(draft) = &reply else { break };
            let prompt = format!(
                "{opening}\n\nYou proposed this:\n\n{draft}\n\n{revision} Give its name and its idea again. {REPLY}"
            );
            // A revision that only says that all is well leaves the draft as it is.
            reply = search.propose(&prompt).await?.ok().filter(|revised| revised.contains("```")).map_or(reply, Ok);
        }
        // Where nothing scores, a low score is no sign of a fault.
        let least_score = LEAST_SCORE.min(search.candidates[0].score());
        search.score_design(reply, &Brief { request, parent: None, check: &|_| Ok(()), least_score }).await?;
    }
    Ok(())
}

fn questions(search: &Search<impl Evaluator>) -> String {
    let examples = search.problem.training.iter().take(search.options.minibatch);
    examples.fold("The questions are like these.".into(), |text, example| {
        format!(
            "{text}\n\nQuestion: {}\nRight answer: {}",
            shortened(&example.question, 1200),
            shortened(&example.reference, 400)
        )
    })
}

/// It is in the order of its making, so that each generation's prompt starts as the last one's did.
fn archive(search: &Search<impl Evaluator>) -> String {
    let entry = |number: usize| {
        let candidate = &search.candidates[number];
        let (idea, standing) = (shortened(&candidate.rationale, 200), search.standing(number));
        (number, format!("{idea}: it scores {standing}.\n{}", block(&shown(&candidate.file))))
    };
    let mut room = ARCHIVE_BYTES;
    let fits = |(_, text): &(_, String)| room.checked_sub(text.len()).map(|left| room = left).is_some();
    let mut entries: Vec<_> = search.ranking().into_iter().map(entry).filter(fits).collect();
    entries.sort();
    entries
        .into_iter()
        .fold("These workflows are in the archive.".into(), |text, (_, entry)| format!("{text}\n\n{entry}"))
}
