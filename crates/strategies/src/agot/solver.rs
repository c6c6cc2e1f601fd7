//! The algorithm.

use futures_util::FutureExt;
use futures_util::future::{BoxFuture, try_join_all};
use thoughtloom_core::{Answer, Context, Failure, Question, Stop};

use super::agents::AgentPrompts;
use super::allot::{self, ThoughtBudget};
use super::graph::{Graph, PendingThought};
use super::replies::{Classification, Layer, Proposal};
use super::settings::Agot;
use crate::react::ToolLoop;
use crate::tools::PreparedData;

pub(super) struct Solver<'a> {
    limits: &'a Agot,
    agents: AgentPrompts<'a>,
    has_schema: bool,
    /// Set if thoughts may use tools.
    data: Option<&'a PreparedData>,
}

impl<'a> Solver<'a> {
    pub fn new(limits: &'a Agot, question: &'a Question, data: Option<&'a PreparedData>) -> Self {
        Self {
            limits,
            agents: AgentPrompts::new(limits, question, data),
            has_schema: question.schema().is_some(),
            data,
        }
    }

    /// Grows `graph` until a thought is final or a limit is reached, and answers its final thought.
    pub async fn solve(&self, mut graph: Graph, cx: &Context) -> Result<Answer, Failure> {
        while graph.layer_count() < self.limits.max_layers {
            let typical = self.agents.typical(&graph);
            let kept_back = self.kept_back(&graph, cx.affordable_calls(&typical));
            let Some(thoughts) = self.propose(&graph, &cx.all_but(kept_back, &typical)).await? else { break };

            if let Some(winner) = thoughts.iter().position(|thought| thought.is_final) {
                let places = record(&graph, &thoughts, cx);
                let others = places.iter().enumerate().filter(|&(index, _)| index != winner);
                for (_, place) in others {
                    place.skip("another thought of its layer was final");
                }
                return self.finish(&graph, &thoughts[winner], &places[winner]).await;
            }
            let answers = self.answer_layer(&graph, &thoughts, &cx.all_but(kept_back, &typical)).await?;
            let is_barren = answers.iter().all(Option::is_none);
            graph.push_layer(thoughts, answers);
            if let (0, Some(answer)) = (graph.depth, graph.latest_answer()) {
                cx.draft(answer);
            }
            if is_barren {
                break;
            }
        }
        let conclusion = self.conclude(&graph, cx).await?;
        self.finish(&graph, &conclusion, &record_one(&graph, 0, &conclusion, cx)).await
    }

    /// The calls to keep for the end of the graph.
    fn kept_back(&self, graph: &Graph, affordable: u64) -> u64 {
        let layers_left = (self.limits.max_layers - graph.layer_count()) as u64;
        let to_finish =
            |per_layer: u64| per_layer.saturating_mul(layers_left).saturating_add(self.limits.closing_calls());
        let must_ration_nesting = to_finish(self.limits.flat_layer_calls()) < affordable
            && affordable < to_finish(self.limits.most_layer_calls(0));
        let for_restating = self.final_calls(graph) - 1;
        let for_closing = match graph.depth {
            // Being able to ask again for the final answer is worth more than one nested call.
            0 if must_ration_nesting => self.limits.closing_calls() + 1,
            // A layer of one thought is worth more than a written conclusion, so that is the first call to go.
            _ => affordable.saturating_sub(2).clamp(1, self.limits.closing_calls()),
        };
        for_closing + for_restating
    }

    /// The calls that answer a final thought. An answer that must fit a schema may take a second one.
    fn final_calls(&self, graph: &Graph) -> u64 {
        1 + u64::from(graph.depth == 0 && self.has_schema)
    }

    /// The next layer's thoughts, or `None` if the graph must conclude without one.
    async fn propose(&self, graph: &Graph, cx: &Context) -> Result<Option<Vec<PendingThought>>, Failure> {
        let affordable = cx.affordable_calls(&self.agents.typical(graph));
        if affordable < 2 {
            cx.cut_short(over_budget());
            return Ok(None);
        }
        let is_first = graph.layer_count() == 0;
        // A model that thinks at length must not spend on the plan what the answer will need.
        let reply = cx.share(affordable / 2, affordable).json(self.agents.next_layer(graph)).await;
        let layer = match reply {
            Ok(layer) => layer,
            Err(failure) if failure.is_fatal() => return Err(failure),
            // With nothing to conclude from, answering directly would only meet the same fault.
            Err(failure) if is_first && matches!(failure.stop(), Stop::ContextFull | Stop::Outage | Stop::Refused) => {
                return Err(failure);
            }
            Err(failure) => {
                cx.cut_short(Failure::new(failure.stop(), format!("a layer could not be written: {failure}")));
                return Ok(None);
            }
        };
        Ok(Some(self.admit(graph, layer, cx)).filter(|thoughts| !thoughts.is_empty()))
    }

    /// A layer's thoughts, less any that are repeats or past the limit.
    fn admit(&self, graph: &Graph, layer: Layer, cx: &Context) -> Vec<PendingThought> {
        let mut thoughts = Vec::new();
        for proposal in layer.thoughts {
            let is_final = (layer.is_final || proposal.is_final) && graph.layer_count() > 0;
            let thought = graph.plan(Proposal { is_final, ..proposal }, Some(&layer.strategy));
            if !is_final && graph.repeats(&thought, &thoughts) {
                cx.note(format!("dropped a repeated thought: {}", thought.title));
            } else {
                thoughts.push(thought);
            }
        }
        let count = thoughts.len();
        let most = self.limits.max_nodes;
        if count > most {
            cx.note(format!("of {count} thoughts for one layer, the first {most} were kept"));
            thoughts.truncate(most);
        }
        thoughts
    }

    /// Answers a layer's thoughts all at once. Later layers keep enough of the budget to run without nesting.
    async fn answer_layer(
        &self,
        graph: &Graph,
        thoughts: &[PendingThought],
        cx: &Context,
    ) -> Result<Vec<Option<String>>, Failure> {
        let typical = self.agents.typical(graph);
        let affordable = || cx.affordable_calls(&typical);
        let mut places = record(graph, thoughts, cx);
        for unpaid in places.split_off(places.len().min(affordable().try_into().unwrap_or(usize::MAX))) {
            unpaid.skip("the budget could not pay for it");
            cx.cut_short(over_budget());
        }
        let later_layers = (self.limits.max_layers - graph.layer_count() - 1) as u64;
        let committed = places.len() as u64 + later_layers * self.limits.flat_layer_calls();
        let spare = || affordable().saturating_sub(committed);

        // The smallest graph worth nesting is one full layer and its conclusion.
        let nested_calls =
            self.limits.flat_layer_calls() + self.limits.closing_calls()..=self.limits.most_calls(graph.depth + 1);
        let mut complex = vec![false; places.len()];
        if graph.depth < self.limits.max_depth && self.limits.is_lean {
            complex = thoughts.iter().take(places.len()).map(|thought| thought.is_complex).collect();
            for (place, &complex) in places.iter().zip(&complex) {
                place.judge_complex(complex);
            }
        } else if graph.depth < self.limits.max_depth {
            if spare() >= places.len() as u64 + nested_calls.start() - 1 {
                let each = spare() / places.len().max(1) as u64;
                let funded = fund(&places, std::iter::repeat(each), affordable());
                complex =
                    try_join_all(funded.zip(thoughts).map(|(cx, thought)| self.classify(graph, thought, cx))).await?;
            } else {
                cx.cut_short(over_budget());
            }
        }

        let mut shares = allot::shares(&complex, spare(), &nested_calls);
        let unallotted =
            spare().saturating_sub(shares.iter().map(|share| share.calls - 1).fold(0, u64::saturating_add));
        let for_tools = (unallotted / shares.len().max(1) as u64).min(self.limits.tool_steps());
        for share in shares.iter_mut().filter(|share| !share.nests) {
            share.calls += for_tools;
        }
        if complex.iter().zip(&shares).any(|(&complex, share)| complex && !share.nests) {
            cx.cut_short(over_budget());
        }
        let funded = fund(&places, shares.iter().map(|share| share.calls), affordable());
        let work =
            funded.zip(thoughts).zip(&shares).map(|((cx, thought), &share)| self.answer(graph, thought, share, cx));
        let outcomes = try_join_all(work).await?;
        if let Some(Err(failure)) = outcomes.first().filter(|_| outcomes.iter().all(Result::is_err)) {
            cx.cut_short(Failure::new(failure.stop(), format!("no thought of a layer was answered: {failure}")));
        }
        Ok(outcomes.into_iter().map(Result::ok).chain(std::iter::repeat(None)).take(thoughts.len()).collect())
    }

    async fn classify(&self, graph: &Graph, thought: &PendingThought, cx: Context) -> Result<bool, Failure> {
        let verdict =
            tolerate(cx.json::<Classification>(self.agents.classify(graph, thought)).await, &cx, "taken as simple")?;
        Ok(verdict.inspect(|verdict| cx.judge_complex(verdict.complex)).is_some_and(|verdict| verdict.complex))
    }

    /// One thought's outcome; the outer error is a fatal one. It is boxed because it recurses.
    fn answer<'b>(
        &'b self,
        graph: &'b Graph,
        thought: &'b PendingThought,
        share: ThoughtBudget,
        cx: Context,
    ) -> BoxFuture<'b, Result<Result<String, Failure>, Failure>> {
        async move {
            let answer = if share.nests {
                self.solve(graph.nested_in(thought), &cx).await.map(|answer| answer.to_string())
            } else if let Some(data) = self.data {
                let prompt = self.agents.evaluate(graph, thought).in_words();
                let steps = self.limits.tool_steps() as usize;
                ToolLoop::new(data, &cx).run(prompt, steps).await.map(|answer| answer.to_string())
            } else {
                cx.text(self.agents.evaluate(graph, thought)).await
            };
            cx.resolve(&answer);
            answer.as_ref().err().map(|failure| cx.carry_on_after(failure.clone())).transpose()?;
            Ok(answer)
        }
        .boxed()
    }

    async fn conclude(&self, graph: &Graph, cx: &Context) -> Result<PendingThought, Failure> {
        let typical = self.agents.typical(graph);
        let cx = cx.all_but(self.final_calls(graph), &typical);
        let written = match (graph.latest_answer(), cx.affordable_calls(&typical)) {
            _ if self.limits.is_lean => None,
            (None, _) => None,
            (Some(_), 0) => {
                cx.cut_short(over_budget());
                None
            }
            (Some(_), _) => tolerate(cx.json(self.agents.conclude(graph)).await, &cx, "no conclusion was written")?,
        };
        Ok(graph.plan(Proposal { is_final: true, ..written.unwrap_or_else(Proposal::plain_conclusion) }, None))
    }

    /// Answers the final thought. Everything hangs on it, so a failure gets a second try with a plainer prompt.
    async fn finish(&self, graph: &Graph, thought: &PendingThought, cx: &Context) -> Result<Answer, Failure> {
        let evaluate = async |prompt| match graph.depth {
            0 => cx.reasoned_answer(prompt).await,
            _ => cx.text(prompt).await.map(Answer::from),
        };
        let mut answer = evaluate(self.agents.evaluate(graph, thought)).await;
        if let Err(failure) = &answer
            && graph.latest_answer().is_some()
            && !failure.is_fatal()
            && failure.stop() != Stop::Refused
        {
            tolerate(answer, cx, "tried again from the latest answers alone")?;
            answer =
                evaluate(self.agents.evaluate_briefly(graph, &graph.plan(Proposal::plain_conclusion(), None))).await;
        }
        cx.resolve(&answer);
        answer
    }
}

/// Puts the next layer in the trace, and gives a context for each thought.
fn record(graph: &Graph, thoughts: &[PendingThought], cx: &Context) -> Vec<Context> {
    thoughts.iter().enumerate().map(|(index, thought)| record_one(graph, index, thought, cx)).collect()
}

fn record_one(graph: &Graph, index: usize, thought: &PendingThought, cx: &Context) -> Context {
    let place = cx.think(graph.layer_count(), index, thought.for_trace());
    for parent in &thought.dropped_parents {
        place.note(format!("dropped parent {parent}, which is no earlier thought"));
    }
    place
}

/// Gives each place its number of the `affordable` calls. All shares are taken before any is spent.
fn fund(places: &[Context], calls: impl Iterator<Item = u64>, mut affordable: u64) -> std::vec::IntoIter<Context> {
    let take = |(place, calls): (&Context, u64)| {
        let share = place.share(calls, affordable);
        affordable = affordable.saturating_sub(calls);
        share
    };
    places.iter().zip(calls).map(take).collect::<Vec<_>>().into_iter()
}

/// Turns a failure that the graph can outlive into `None`, and notes what came of it.
fn tolerate<T>(result: Result<T, Failure>, cx: &Context, consequence: &str) -> Result<Option<T>, Failure> {
    result.map(Some).or_else(|failure| {
        let note = format!("{consequence}: {failure}");
        cx.carry_on_after(failure)?;
        cx.note(note);
        Ok(None)
    })
}

fn over_budget() -> Failure {
    Failure::new(Stop::Budget, "the budget kept the graph smaller than the method allows")
}
