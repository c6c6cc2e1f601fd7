//! How often `graph ask` reads a question rightly, on the embedded model or on the one in `THOUGHTLOOM_MODEL`.
//! Name `tuning` to read the questions that the prompt may be tuned on, and see which were misread.

use futures_util::{StreamExt, stream};
use thoughtloom::{Answer, Context, Failure, Loom, Question, Strategy};
use thoughtloom_graphs::Graph;
use thoughtloom_strategies::read_question;

/// Enough to fill the embedded model's batches.
const AT_ONCE: usize = 16;

/// The tasks that are asked only of directed graphs.
const DIRECTED: [&str; 6] =
    ["predecessors", "ancestors", "descendants", "top-in-degree", "top-out-degree", "longest-path"];

/// Questions that are none of the tasks or that add a condition to one, so that no solver may answer them.
const MISFITS: [&str; 7] = [
    "List everyone who is two steps away from Dana.",
    "What share of all possible edges does the graph have?",
    "Which edge is the heaviest?",
    "How many triangles have only edges lighter than 5?",
    "What is the biggest clique that Omar belongs to?",
    "What is the maximum flow from A to F if every pipe is doubled?",
    "Is there a Hamiltonian path that starts at vertex 3?",
];

/// Answers with the reading, as a line of `paraphrases.tsv` without its question. A condition makes it `other`.
struct Read(Graph);

impl Strategy for Read {
    fn name(&self) -> String {
        "read".into()
    }

    async fn solve(&self, question: &Question, cx: &Context) -> Result<Answer, Failure> {
        let reading = read_question(&question.text(), &self.0, cx).await?;
        let Some(query) = reading.solvable() else { return Ok("other".into()) };
        let mut fields = vec![query.task.name().to_owned()];
        fields.extend(query.source.iter().chain(&query.target).cloned());
        fields.extend(query.via.iter().map(|name| format!("via {name}")));
        fields.extend(query.avoid.iter().map(|name| format!("without {name}")));
        fields.extend(query.count.filter(|&count| count > 1).map(|count| format!("first {count}")));
        fields.extend(query.is_counted.then(|| "counted".into()));
        Ok(fields.join("\t").into())
    }
}

#[tokio::main]
async fn main() -> Result<(), thoughtloom::Error> {
    let mut builder = Loom::builder();
    if let Ok(model) = std::env::var("THOUGHTLOOM_MODEL") {
        builder = builder.model(model);
    }
    let loom = builder.build().await?;
    if std::env::args().any(|argument| argument == "tuning") {
        let misreadings = score(&loom, "tuning questions", cases(include_str!("tuning.tsv"))).await;
        misreadings.iter().for_each(|misreading| println!("{misreading}"));
    } else {
        // Which of these were misread is not shown, so that no prompt comes to be fitted to them.
        score(&loom, "paraphrases", cases(include_str!("paraphrases.tsv"))).await;
        score(&loom, "misfits", MISFITS.map(|question| vec!["other", question]).into()).await;
    }
    Ok(())
}

fn cases(table: &str) -> Vec<Vec<&str>> {
    table.lines().skip(1).map(|line| line.split('\t').collect()).collect()
}

/// A graph that has the vertices which a reading names.
fn graph_of(task: &str, fields: &[&str]) -> Graph {
    let names: Vec<Box<str>> = (fields.iter().filter(|field| **field != "counted" && !field.starts_with("first ")))
        .map(|field| field.trim_start_matches("via ").trim_start_matches("without ").into())
        .collect();
    Graph::numbered(names.len(), Vec::new()).with_names(names).directed(DIRECTED.contains(&task))
}

/// Prints the score, and gives the misreadings. Each case is a task, a question and any two vertices.
async fn score(loom: &Loom, name: &str, cases: Vec<Vec<&str>>) -> Vec<String> {
    let misreading = async |case: &Vec<&str>| {
        let reading = loom.ask(&Read(graph_of(case[0], &case[2..])), case[1]).await;
        let reading = reading.map_or_else(|error| error.to_string(), |solved| solved.answer.to_string());
        // As leniently as a graph looks its vertices up.
        let loose = reading.to_lowercase().replace("\tvertex ", "\t").replace("node ", "");
        let is_right = loose == [&case[..1], &case[2..]].concat().join("\t").to_lowercase();
        (!is_right).then(|| format!("{:?} was read as {reading:?}, not {}", case[1], case[0]))
    };
    let outcomes: Vec<_> = stream::iter(&cases).map(misreading).buffered(AT_ONCE).collect().await;
    let misreadings: Vec<_> = outcomes.into_iter().flatten().collect();
    println!("Of {} {name}, {} were read rightly.", cases.len(), cases.len() - misreadings.len());
    misreadings
}
