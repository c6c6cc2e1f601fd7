//! The format of GraphWiz (Chen et al., 2024): edges as tuples, a reply in prose, and the answer after `###`.
//!
//! The method itself is a model that was trained on this format. Vertices keep their names, which the question uses.

use std::ops::RangeInclusive;

use thoughtloom_answers::StatedAnswer;
use thoughtloom_core::{Answer, AnyStrategy, Context, Failure, Prompt, Question, Strategy, StrategyInfo, Thought};
use thoughtloom_graphs::Graph;

use crate::entry::Entry;
use crate::graph_problem;

/// What comes before the answer in a reply.
pub const ANSWER_MARK: &str = "###";

const REASON: &str = "Reason step by step, in plain text. End with ### and then the answer alone.";

pub(crate) const ENTRY: Entry = Entry {
    name: "graphwiz",
    summary: "one call about a graph, in the format that GraphWiz is trained on",
    agents: &["answer"],
    build: |settings| {
        Ok(AnyStrategy::new(GraphWiz { temperature: settings.temperature(0.01)?, name: settings.spec().to_string() }))
    },
};

struct GraphWiz {
    temperature: f64,
    name: String,
}

impl Strategy for GraphWiz {
    fn name(&self) -> String {
        self.name.clone()
    }

    fn info(&self) -> StrategyInfo {
        let mut info = ENTRY.info();
        (info.needs_graph, info.picks_representation) = (true, true);
        info
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let problem = graph_problem::of(question)?;
        let shown = question.restated(format!("{}\n\n{}", as_tuples(&problem.graph), problem.wording));
        let prompt = Prompt::new("answer", &shown, REASON).temperature(self.temperature);
        let place = cx.think(0, 0, Thought::new("Reason step by step").concluding());
        let answer = async { place.answer_from(&answer_in(&place.text(prompt.clone()).await?), &prompt).await }.await;
        place.resolve(&answer);
        answer
    }

    fn calls(&self) -> Option<RangeInclusive<u64>> {
        Some(1..=1)
    }
}

fn as_tuples(graph: &Graph) -> String {
    let (joint, meaning) =
        if graph.is_directed() { ("->", "from i to j") } else { (",", "between i and j, both ways") };
    let attributes = [("k", "weight", graph.weights()), ("c", "capacity", graph.capacities())];
    let columns: Vec<_> =
        attributes.iter().filter_map(|(letter, name, it)| Some((letter, name, it.column()?))).collect();
    let letters: String = columns.iter().map(|(letter, ..)| format!(",{letter}")).collect();
    let meanings: String = columns.iter().map(|(letter, name, _)| format!(", with {name} {letter}")).collect();
    let tuple = |(at, &[from, to]): (usize, &[_; 2])| {
        let values: String = columns.iter().map(|(.., column)| format!(",{}", column.get(at))).collect();
        format!("({}{joint}{}{values})", graph.name(from), graph.name(to))
    };
    let vertices: Vec<_> = (0..graph.order() as u32).map(|vertex| graph.name(vertex)).collect();
    let edges: Vec<_> = graph.edges().iter().enumerate().map(tuple).collect();
    format!(
        "In this graph, (i{joint}j{letters}) is an edge {meaning}{meanings}. The vertices are {}. The edges are: {}",
        vertices.join(", "),
        edges.join(" ")
    )
}

/// A model that was not trained on the format also uses the mark for headings, so what follows it may state an answer itself.
fn answer_in(reply: &str) -> String {
    let last = reply.rsplit(ANSWER_MARK).map(str::trim).find(|piece| !piece.is_empty()).unwrap_or_default();
    let stated = StatedAnswer::in_reply(last);
    if stated.is_marked { stated.line().into() } else { last.into() }
}

#[cfg(test)]
mod tests {
    use thoughtloom_graphs::read;

    use super::*;

    #[test]
    fn edges_are_tuples_with_their_direction_and_values() {
        let graph = read("from,to,weight\n1,2,7\n2,3,0.5", &Default::default()).unwrap().graph;
        assert!(
            as_tuples(&graph).ends_with("with weight k. The vertices are 1, 2, 3. The edges are: (1,2,7) (2,3,0.5)")
        );
        assert!(as_tuples(&graph.directed(true)).ends_with("(1->2,7) (2->3,0.5)"));
    }

    #[test]
    fn the_answer_follows_the_last_mark() {
        for reply in ["No node is left. ### 4", "### Step 1\nCount.\n### Final Answer: 4", "### 4 ###", "4"] {
            assert_eq!(answer_in(reply), "4", "{reply:?}");
        }
    }
}
