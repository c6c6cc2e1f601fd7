//! The flags that name a graph's file and a task, and say how to read them.

use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::{Args, ValueEnum};
use thoughtloom::Error;
use thoughtloom::graph::{FileFormat, Graph, GraphReader, Query, Repeats, Task};
use thoughtloom::text::{plural, thousands};

use crate::flags::{DecimalMark, set};
use crate::output;

#[derive(Debug, Args)]
pub struct GraphFile {
    /// An edge list, CSV, TSV, matrix, adjacency list, GraphML, GEXF, Pajek, Matrix Market, GML, DOT or JSON file; - for standard input
    pub file: PathBuf,

    #[command(flatten)]
    reading: ReadingArgs,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading the file (all are worked out unless given)")]
struct ReadingArgs {
    /// edges, matrix, adjacency, graphml, gexf, pajek, mtx, gml, dot, json or rendered
    #[arg(long)]
    format: Option<FileFormat>,

    /// Edges run one way
    #[arg(long, conflicts_with = "undirected")]
    directed: bool,

    /// Edges run both ways
    #[arg(long)]
    undirected: bool,

    /// The first row names the columns
    #[arg(long, conflicts_with = "no_header")]
    header: bool,

    /// The first row is an edge
    #[arg(long)]
    no_header: bool,

    /// The two columns that hold an edge's ends
    #[arg(long, value_name = "FROM,TO", value_parser = two_names)]
    ends: Option<[String; 2]>,

    /// The column or attribute of weights, or none
    #[arg(long, value_name = "NAME")]
    weight: Option<String>,

    /// The column or attribute of capacities, or none
    #[arg(long, value_name = "NAME")]
    capacity: Option<String>,

    /// The decimal mark
    #[arg(long)]
    decimal: Option<DecimalMark>,

    /// Whether an edge that is given twice is two edges or one
    #[arg(long)]
    repeats: Option<RepeatsFlag>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, ValueEnum)]
enum RepeatsFlag {
    Keep,
    Merge,
}

fn two_names(text: &str) -> Result<[String; 2], &'static str> {
    text.split_once(',')
        .map(|(from, to)| [from.into(), to.into()])
        .ok_or("give two names and a comma, such as origin,destination")
}

impl GraphFile {
    /// Reads the graph, and says on standard error how it was understood. Notes are shown even when quiet.
    pub fn load(&self, is_quiet: bool) -> Result<Graph, Error> {
        let reader = self.reading.reader();
        let graph = if self.file == Path::new("-") {
            reader.read_stream(std::io::stdin().lock(), "standard input")?
        } else {
            reader.read(&self.file)?
        };
        if !is_quiet {
            let vertices = thousands(graph.vertex_count() as u64);
            let edges = plural(
                graph.edge_count() as u64,
                if graph.is_directed() { "directed edge" } else { "undirected edge" },
            );
            output::status(format_args!("Read as {}: {vertices} vertices, {edges}", graph.format().name()));
        }
        output::notes(graph.notes());
        Ok(graph)
    }
}

impl ReadingArgs {
    fn reader(&self) -> GraphReader {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let repeats =
            self.repeats.map(|repeats| if repeats == RepeatsFlag::Keep { Repeats::Keep } else { Repeats::Merge });
        let mut reader = set(Graph::reader(), self.format, GraphReader::format);
        reader = set(reader, either(self.directed, self.undirected), GraphReader::directed);
        reader = set(reader, either(self.header, self.no_header), GraphReader::header);
        reader = set(reader, self.ends.as_ref(), |reader, [from, to]| reader.ends(from, to));
        reader = set(reader, self.weight.as_ref(), GraphReader::weight);
        reader = set(reader, self.capacity.as_ref(), GraphReader::capacity);
        reader = set(reader, self.decimal.map(DecimalMark::symbol), GraphReader::decimal);
        set(reader, repeats, GraphReader::repeats)
    }
}

#[derive(Debug, Args)]
pub struct Vertices {
    /// The vertex that the task is about, or the first of two
    #[arg(long, value_name = "A", requires = "task", allow_hyphen_values = true)]
    source: Option<String>,

    /// The second of them
    #[arg(long, value_name = "B", requires = "source", allow_hyphen_values = true)]
    target: Option<String>,

    /// A vertex that shortest-path must pass; may be repeated, in order
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    via: Vec<String>,

    /// A vertex to take out of the graph first; may be repeated
    #[arg(long, value_name = "V", allow_hyphen_values = true)]
    avoid: Vec<String>,

    /// How many are wanted of a ranking [default: 1; 3 for shortest-paths]
    #[arg(long, value_name = "N")]
    count: Option<NonZeroUsize>,

    /// The root for tree-lca [default: the one that the file implies, or else the lowest-numbered or first vertex]
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    pub root: Option<String>,
}

impl Vertices {
    /// Whether any flag is given that only a task can use.
    pub fn name_any(&self) -> bool {
        self.source.is_some() || !self.via.is_empty() || !self.avoid.is_empty() || self.count.is_some()
    }

    pub fn query(&self, task: Task, timeout: Option<Duration>) -> Query {
        let mut query = set(Query::new(task), timeout, Query::timeout);
        query = set(query, self.source.as_ref(), Query::source);
        query = set(query, self.target.as_ref(), Query::target);
        query = self.via.iter().fold(query, Query::via);
        query = self.avoid.iter().fold(query, Query::avoid);
        query = set(query, self.count.map(NonZeroUsize::get), Query::count);
        set(query, self.root.as_ref(), Query::root)
    }
}
