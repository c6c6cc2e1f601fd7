//! Our own strategy, which spends on evidence: a draft, then two more if it needs working out, and a graph of thoughts
//! only if those disagree.

use std::ops::RangeInclusive;

use thoughtloom_core::{
    Answer, AnyStrategy, ClassifiedDraft, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought,
};

use crate::entry::{Entry, VARIED_TEMPERATURE};
use crate::rounds::{AnsweredThought, Rounds, show, work};
use crate::vote::{Ballot, Vote};
use crate::{Agot, cot};

const DRAFTS: usize = 3;

const TRIAGE: &str = "If the request is a greeting, small talk or a plain piece of writing such as a title, just reply to it, \
    and ignore what follows. If it has a right answer that must be worked out, do as follows.";

pub(crate) const ENTRY: Entry = Entry {
    name: "auto",
    summary: "one draft if that is enough, three if they agree, and otherwise agot-lean",
    agents: &["triage", "answer", "open", "open-nested", "extend", "evaluate"],
    build: |settings| {
        let graph = Agot::lean().limits_from(settings)?;
        Ok(AnyStrategy::new(Auto {
            graph,
            temperature: settings.temperature(VARIED_TEMPERATURE)?,
            name: settings.spec().to_string(),
        }))
    },
};

struct Auto {
    graph: Agot,
    /// That of the drafts.
    temperature: f64,
    name: String,
}

async fn triage(cx: Context, prompt: Prompt) -> Result<ClassifiedDraft, Failure> {
    ClassifiedDraft::ask(&cx, prompt).await.inspect(|first| cx.judge_complex(first.is_complex))
}

impl Auto {
    /// Has the graph settle a disagreement. If it cannot, the drafts' majority stands.
    async fn settle(&self, question: &Question, drafts: &[Ballot], place: Context) -> Result<Answer, Failure> {
        let shown: Vec<_> =
            (1..).zip(drafts).map(|(number, draft)| show(format_args!("Draft {number}"), &draft.value)).collect();
        let informed =
            question.clone().context("drafts of the answer, which disagree and may all be wrong", shown.join("\n\n"));
        let answer = match (self.graph.solve(&informed, &place).await, Vote::on(question).leader(drafts)) {
            (Err(failure), Some(leader)) if !failure.is_fatal() => {
                place.cut_short(Failure::new(failure.stop(), format!("the drafts' majority stands: {failure}")));
                Ok(leader)
            }
            (answer, _) => answer,
        };
        place.resolve(&answer);
        answer
    }
}

impl Strategy for Auto {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        ENTRY.info()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let mut rounds = Rounds::new(cx);
        let asking = Prompt::new("triage", question, TRIAGE).temperature(self.temperature);
        let first = rounds.step(Thought::new("Draft 1"), asking, triage).await?.ok_or_else(|| rounds.failure())?;
        let is_complex = first.value.is_complex;
        let first = AnsweredThought { place: first.place, value: first.value.draft };
        cx.draft(first.value.answer.clone());
        let asking = cot::prompt("answer", question, self.temperature);
        if !is_complex || !rounds.can_afford(1, &asking) {
            return Ok(rounds.conclude(Thought::new("The draft stands").parents([first.place]), first.value.answer));
        }
        let more = (2..=DRAFTS).map(|number| (Thought::new(format!("Draft {number}")), asking.clone())).collect();
        let drafts: Vec<_> =
            [first].into_iter().chain(rounds.think(0, more, work).await?.into_iter().flatten()).collect();
        let vote = Vote::on(question);
        if vote.counts(&drafts)[0] == DRAFTS || !rounds.can_afford(1, &asking) {
            return vote.decide(rounds, &drafts);
        }
        let thought = Thought::new("Settle the disagreement").parents(drafts.iter().map(|draft| draft.place));
        self.settle(question, &drafts, rounds.last_thought(thought)).await
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(1..=self.graph.calls()?.end().saturating_add(DRAFTS as u64))
    }
}
