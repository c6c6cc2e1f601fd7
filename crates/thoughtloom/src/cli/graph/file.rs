//! The flags that name a graph's file and a task, and say how to read them.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use clap::{Args, ValueEnum};
use thoughtloom_core::text::{plural, thousands};
use thoughtloom_files::decode;
use thoughtloom_graphs::{FileFormat, Graph, Loaded, Query, ReadOptions, Repeats, Task};

use crate::Error;
use crate::cli::input::DecimalMark;
use crate::cli::output;
use crate::files::{Mebibytes, read_text, read_within};

const FILE_LIMIT: Mebibytes = Mebibytes(512);

#[derive(Debug, Args)]
pub(super) struct GraphFile {
    /// An edge list, CSV, TSV, matrix, adjacency list, GraphML, GEXF, Pajek, Matrix Market, GML, DOT or JSON file; - for standard input
    pub file: PathBuf,

    #[command(flatten)]
    reading: Reading,
}

#[derive(Debug, Args)]
#[command(next_help_heading = "Reading the file (all are worked out unless given)")]
struct Reading {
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
    pub fn load(&self, is_quiet: bool) -> Result<Loaded, Error> {
        let text = match self.file == Path::new("-") {
            true => read_within(std::io::stdin().lock(), FILE_LIMIT)
                .and_then(|bytes| decode(&bytes))
                .map_err(|problem| self.error(problem))?,
            false => read_text(&self.file, FILE_LIMIT)?,
        };
        let (flags, either) = (&self.reading, |yes: bool, no: bool| (yes || no).then_some(yes));
        let is_adjacency = self.file.extension().is_some_and(|extension| extension == "adjlist");
        let options = ReadOptions {
            format: flags.format.or(is_adjacency.then_some(FileFormat::Adjacency)),
            directed: either(flags.directed, flags.undirected),
            header: either(flags.header, flags.no_header),
            ends: flags.ends.clone(),
            weight: flags.weight.clone(),
            capacity: flags.capacity.clone(),
            decimal: flags.decimal.map(DecimalMark::symbol),
            repeats: flags
                .repeats
                .map(|repeats| if repeats == RepeatsFlag::Keep { Repeats::Keep } else { Repeats::Merge }),
        };
        let loaded = thoughtloom_graphs::read(&text, &options).map_err(|error| self.error(error))?;
        if !is_quiet {
            let graph = &loaded.graph;
            let kind = if graph.is_directed() { "directed" } else { "undirected" };
            let (order, size) =
                (thousands(graph.order() as u64), plural(graph.edges().len() as u64, &format!("{kind} edge")));
            output::status(format_args!("Read as {}: {order} vertices, {size}", loaded.format.name()));
        }
        output::notes(&loaded.notes);
        Ok(loaded)
    }

    pub fn error(&self, problem: impl Display) -> Error {
        Error::in_file(&self.file, problem)
    }
}

#[derive(Debug, Args)]
pub(super) struct Vertices {
    /// The first of the two vertices that the task is about
    #[arg(long, value_name = "A", requires_all = ["target", "task"], allow_hyphen_values = true)]
    pub source: Option<String>,

    /// The second of them
    #[arg(long, value_name = "B", requires = "source", allow_hyphen_values = true)]
    target: Option<String>,

    /// The root for tree-lca [default: the one that the file implies, or else the lowest-numbered or first vertex]
    #[arg(long, value_name = "R", allow_hyphen_values = true)]
    pub root: Option<String>,
}

impl Vertices {
    pub fn query(&self, task: Task, graph: &Graph) -> Result<Query, String> {
        query(graph, task, self.source.clone().zip(self.target.clone()).map(Into::into), self.root.as_deref())
    }
}

/// A query from the names of its vertices.
pub(super) fn query(graph: &Graph, task: Task, pair: Option<[String; 2]>, root: Option<&str>) -> Result<Query, String> {
    let pair = match (pair, task.takes_pair()) {
        (Some([source, target]), true) => Some([graph.find(&source)?, graph.find(&target)?]),
        (None, true) => return Err(format!("{task} is about two vertices; pass --source and --target")),
        (Some(_), false) => return Err(format!("{task} is about the whole graph; leave --source and --target out")),
        (None, false) => None,
    };
    Ok(Query { task, pair, root: root.map(|name| graph.find(name)).transpose()? })
}
