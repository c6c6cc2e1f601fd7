//! Program of thoughts (Chen et al., 2022): the model writes Python, and the last line that it prints is the answer.
//!
//! Repairing a program that fails follows GraphTeam (Li et al., 2024).

use std::ops::RangeInclusive;

use thoughtloom_core::{
    Answer, AnyStrategy, Context, Failure, Question, Stop, Strategy, StrategyInfo, Thought, Worked,
};

use crate::cot;
use crate::entry::{DEFAULT_TEMPERATURE, Entry, VARIED_TEMPERATURE};
use crate::rounds::can_afford;
use crate::tools::PreparedData;

/// The name of the agent that writes programs.
pub(crate) const PROGRAMMER: &str = "program";

/// The version of its prompts.
pub(crate) const PROGRAMMER_VERSION: u32 = 3;

/// Asked for a short program, a small model prints one expression, and has no room to reason.
const WRITE: &str = "Write a Python program that works out the answer step by step. Give each quantity a variable of its own, \
    after a comment that says what it is. End by printing only the answer. Reply with the program in one ```python block, \
    and nothing else.";

/// Told to name each quantity, it names those of the few rows that it is shown, and leaves out the rest.
const WRITE_OVER_DATA: &str = "Write a short Python program that works out the answer to the question, and prints only that \
    answer. Reply with the program in one ```python block, and nothing else.";

const REPAIR: &str = "Say in one sentence what caused the error. Then write the whole program again, mended.";

pub(crate) const ENTRY: Entry = Entry {
    name: "program",
    summary: "write Python, run it in the sandbox, and repair it if it fails",
    agents: &[PROGRAMMER, "answer"],
    build: |settings| {
        let max_repairs = settings.count("max_repairs", 0..=16, 3)?;
        let programmer = Programmer { max_repairs, temperature: settings.temperature(0.0)? };
        Ok(AnyStrategy::new(Program { programmer, name: settings.spec().to_string() }))
    },
};

struct Program {
    programmer: Programmer,
    name: String,
}

/// The agent that writes and repairs programs, for this strategy and others.
#[derive(Clone, Copy)]
pub(crate) struct Programmer {
    pub max_repairs: usize,
    pub temperature: f64,
}

/// What came of writing programs, each in a layer of its own.
struct Attempts {
    layers: usize,
    result: Result<Worked, Failure>,
}

impl Programmer {
    /// The program that ran and its answer, or the last failure.
    pub async fn answer(self, data: &PreparedData, cx: Context) -> Result<Worked, Failure> {
        self.attempt(data, &cx).await.result
    }

    /// Writes and runs programs until one prints an answer.
    async fn attempt(self, data: &PreparedData, cx: &Context) -> Attempts {
        let mut attempts = Attempts { layers: 0, result: Err(Failure::new(Stop::Refused, "there is no sandbox")) };
        let Some(sandbox) = cx.sandbox() else { return attempts };
        let write = if data.hides_data() { WRITE_OVER_DATA } else { WRITE };
        let first =
            data.prompt(PROGRAMMER, write).system(&sandbox.definition().description).temperature(self.temperature);
        let mut prompt = first.clone();
        for layer in 0..=self.max_repairs {
            let title = if layer == 0 { "Write a program".into() } else { format!("Repair {layer}") };
            let thought = Thought::new(title).parents(layer.checked_sub(1).map(|earlier| (earlier, 0)));
            let place = cx.think(layer, 0, thought);
            let run = async {
                let reply = place.text(prompt).await?;
                let Some(code) = last_program(&reply) else {
                    return Ok((String::new(), Err("the reply has no ```python block".into())));
                };
                place.describe(code);
                let output = place.run_program(sandbox, code, &data.question).await?;
                Ok((code.to_owned(), output))
            };
            let (result, mistake) = match run.await {
                Ok((code, Ok(output))) => {
                    let printed = printed_answer(&code, &output, data.hides_data());
                    let answer = place.answer_from(&printed, &data.prompt(PROGRAMMER, "")).await;
                    (answer.map(|answer| Worked::new(format!("```python\n{code}\n```"), answer)), None)
                }
                Ok((code, Err(error))) => {
                    let mistake = format!("This program failed:\n```python\n{code}\n```\n{error}");
                    (Err(Failure::new(Stop::Unreadable, error)), Some(mistake))
                }
                Err(failure) => (Err(failure), None),
            };
            place.resolve(&result);
            attempts = Attempts { layers: layer + 1, result };
            let Some(mistake) = mistake else { break };
            // At a low temperature, a small model writes the same program again.
            prompt = first.clone().detail(mistake).detail(REPAIR).temperature(self.temperature.max(VARIED_TEMPERATURE));
            if layer < self.max_repairs && !can_afford(cx, &prompt, 2) {
                break;
            }
        }
        attempts
    }
}

impl Strategy for Program {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = ENTRY.info().prompt_version(PROGRAMMER_VERSION);
        info.uses_tools = true;
        info
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let Attempts { layers, result } = self.programmer.attempt(&PreparedData::of(question), cx).await;
        let ending = |title| Thought::new(title).parents(layers.checked_sub(1).map(|last| (last, 0))).concluding();
        let failure = match result {
            Ok(Worked { answer, .. }) => {
                cx.think(layers, 0, ending("The program's answer")).resolve(&Ok(&answer));
                return Ok(answer);
            }
            Err(failure) if failure.is_fatal() || failure.stop() == Stop::Outage => return Err(failure),
            Err(failure) => failure,
        };
        cx.cut_short(Failure::new(failure.stop(), "no program ran, so the model answered in prose"));
        let place = cx.think(layers, 0, ending("Reason step by step"));
        let answer = place.reasoned_answer(cot::prompt("answer", question, DEFAULT_TEMPERATURE)).await;
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(1..=self.programmer.max_repairs as u64 + 2)
    }
}

/// The last line of a program's output. Lines that a single `print` draws from data are the items of one answer.
fn printed_answer(code: &str, output: &str, has_data: bool) -> String {
    let lines: Vec<_> = output.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    if has_data && code.matches("print(").count() == 1 {
        return lines.join(", ");
    }
    lines.last().copied().unwrap_or_default().into()
}

/// The last fenced block that is marked as Python or, if none is, the last that is not marked at all.
fn last_program(reply: &str) -> Option<&str> {
    let fenced = reply.split("```").skip(1).step_by(2);
    let blocks: Vec<_> = fenced.filter_map(|block| block.split_once('\n')).collect();
    let marked = blocks.iter().rfind(|(language, _)| language.trim().to_lowercase().starts_with("py"));
    let (_, code) = marked.or_else(|| blocks.iter().rfind(|(language, _)| language.trim().is_empty()))?;
    Some(code.trim_matches('\n').trim_end())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_from_data_is_whole_though_it_is_printed_a_line_at_a_time() {
        assert_eq!(printed_answer("for v in vertices: print(v)", "a\nb\n", true), "a, b");
        assert_eq!(printed_answer("print('So:')\nprint(len(vertices))", "So:\n2\n", true), "2");
    }

    #[test]
    fn the_program_is_the_last_python_block() {
        assert_eq!(last_program("```python\na\n```\nBetter:\n```Python\nb\n```\nIt prints\n```\n4\n```"), Some("b"));
        assert_eq!(last_program("```\na\n```"), Some("a"));
        assert_eq!(last_program("```py\r\na"), Some("a"));
        assert_eq!(last_program("```json\n{}\n``` or print(1)"), None);
    }
}
