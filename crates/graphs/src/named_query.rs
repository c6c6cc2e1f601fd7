//! A query as a person or a model puts it: vertices by name, and any that are to be avoided or passed.

use std::fmt;

use thoughtloom_hints::Hint;

use crate::{
    Attribute, Column, Decimal, Graph, Query, SearchLimit, Solution, SolveError, Task, Value, Vertex, Witness, solve,
};

/// A task with the names of the vertices that it is about. They may be no vertices of the graph.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedQuery {
    /// What is asked.
    pub task: Task,
    /// The one vertex, or the first of two.
    pub source: Option<String>,
    /// The second of two.
    pub target: Option<String>,
    /// Vertices that a shortest path must pass, in this order.
    pub via: Vec<String>,
    /// Vertices that are taken out of the graph first.
    pub avoid: Vec<String>,
    /// How many are wanted of a ranking.
    pub count: Option<usize>,
    /// Whether the answer is how many vertices the task [lists](Task::lists_vertices), and not which.
    pub is_counted: bool,
    /// The root for `tree-lca`.
    pub root: Option<String>,
}

impl NamedQuery {
    /// One about the whole graph.
    pub fn new(task: Task) -> Self {
        let (via, avoid) = Default::default();
        Self { task, source: None, target: None, via, avoid, count: None, is_counted: false, root: None }
    }

    /// Refuses whatever the task lacks, and whatever it would ignore.
    #[doc(hidden)]
    pub fn check(&self) -> Result<(), String> {
        let task = self.task;
        match (&self.source, &self.target) {
            (None, _) | (_, None) if task.takes_pair() => {
                Err(format!("{task} is about two vertices; pass {}", Hint::Between))
            }
            (None, _) | (_, Some(_)) if task.takes_vertex() => {
                Err(format!("{task} is about one vertex; pass {} alone", Hint::Source))
            }
            (Some(_), _) | (_, Some(_)) if !task.takes_pair() && !task.takes_vertex() => {
                Err(format!("{task} is about the whole graph; leave {} out", Hint::Between))
            }
            _ if !self.via.is_empty() && task != Task::ShortestPath => {
                Err(format!("only shortest-path takes {}", Hint::Via))
            }
            _ if self.count.is_some() && !task.takes_count() => {
                Err(format!("{task} ranks nothing; leave {} out", Hint::Count))
            }
            _ => Ok(()),
        }
    }

    /// The query in a graph's own terms, without its detours.
    #[doc(hidden)]
    pub fn find(&self, graph: &Graph) -> Result<Query, String> {
        self.check()?;
        let find = |name: &Option<String>| name.as_ref().map(|name| graph.find(name)).transpose();
        let source = find(&self.source)?;
        let pair = source.zip(find(&self.target)?).map(Into::into);
        let vertex = source.filter(|_| pair.is_none());
        Ok(Query { task: self.task, pair, vertex, count: self.count, root: find(&self.root)? })
    }

    /// The question in words, for a model.
    #[doc(hidden)]
    pub fn wording(&self, graph: &Graph) -> Result<String, String> {
        let mut text = self.find(graph)?.wording(graph);
        if !self.via.is_empty() {
            text += &format!(" The path must pass through {}, in that order.", self.via.join(", "));
        }
        if !self.avoid.is_empty() {
            text += &format!(" First remove {} from the graph.", self.avoid.join(", "));
        }
        Ok(text)
    }

    /// Answers it, or says why it cannot.
    #[doc(hidden)]
    pub fn solve(&self, graph: &Graph, search_limit: &SearchLimit) -> Result<Solution, SolveError> {
        let mut solution = self.solve_uncounted(graph, search_limit)?;
        if let Value::Vertices(vertices) = &solution.value
            && self.is_counted
        {
            solution.witness = Some(Witness::Set { vertices: vertices.clone() });
            solution.value = Value::count(vertices.len());
        }
        Ok(solution)
    }

    fn solve_uncounted(&self, graph: &Graph, search_limit: &SearchLimit) -> Result<Solution, SolveError> {
        let query = self.find(graph).map_err(SolveError::Undefined)?;
        let find_all = |names: &[String]| -> Result<Vec<_>, _> {
            names.iter().map(|name| graph.find(name).map_err(SolveError::Undefined)).collect()
        };
        let via = find_all(&self.via)?;
        let avoid = find_all(&self.avoid)?;
        if avoid.is_empty() {
            return solve_via(graph, &query, &via, search_limit);
        }
        let kept: Vec<_> = graph.vertices().filter(|vertex| !avoid.contains(vertex)).collect();
        let position = |vertex: Vertex| {
            let is_needed = |_| format!("{} is both needed and left out; choose one", graph.name(vertex));
            kept.binary_search(&vertex).map(|at| at as Vertex).map_err(is_needed).map_err(SolveError::Undefined)
        };
        let query = Query {
            pair: query.pair.map(|[source, target]| Ok([position(source)?, position(target)?])).transpose()?,
            vertex: query.vertex.map(position).transpose()?,
            root: query.root.map(position).transpose()?,
            ..query
        };
        let via: Vec<_> = via.into_iter().map(position).collect::<Result<_, _>>()?;
        let Solution { value, witness, notes } = solve_via(&induced(graph, &kept), &query, &via, search_limit)?;
        let original = |vertex: Vertex| kept[vertex as usize];
        let value = match value {
            Value::Vertex(vertex) => Value::Vertex(original(vertex)),
            Value::Vertices(vertices) => Value::Vertices(vertices.into_iter().map(original).collect()),
            other => other,
        };
        Ok(Solution { value, witness: witness.map(|witness| witness.map(original)), notes })
    }
}

impl fmt::Display for NamedQuery {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} ({})", self.task, self.task.summary())?;
        let ends: Vec<_> = self.source.iter().chain(&self.target).cloned().collect();
        for (word, names) in [("for", &ends), ("through", &self.via), ("without", &self.avoid)] {
            let quoted: Vec<_> = names.iter().map(|name| format!("{name:?}")).collect();
            if !quoted.is_empty() {
                write!(f, ", {word} {}", quoted.join(" and "))?;
            }
        }
        if self.is_counted {
            f.write_str(", counted")?;
        }
        self.count.map_or(Ok(()), |count| write!(f, ", the first {count}"))
    }
}

/// A shortest path through stops is the shortest paths between them, joined.
fn solve_via(graph: &Graph, query: &Query, via: &[Vertex], search_limit: &SearchLimit) -> Result<Solution, SolveError> {
    let Some([source, target]) = query.pair.filter(|_| !via.is_empty()) else {
        return solve(graph, query, search_limit);
    };
    let stops = [&[source], via, &[target]].concat();
    let mut vertices = vec![source];
    let mut total = Decimal::new(0, 0);
    let mut notes = Vec::new();
    for leg in stops.windows(2) {
        let solution = solve(graph, &Query { pair: Some([leg[0], leg[1]]), ..*query }, search_limit)?;
        let (Value::Number(length), Some(Witness::Path { vertices: path })) = (&solution.value, &solution.witness)
        else {
            return Ok(solution);
        };
        total = total.plus(length);
        vertices.extend(&path[1..]);
        notes = solution.notes;
    }
    if std::collections::HashSet::<_>::from_iter(&vertices).len() < vertices.len() {
        notes.push("the route passes a vertex more than once".into());
    }
    Ok(Solution { value: Value::Number(total), witness: Some(Witness::Path { vertices }), notes })
}

/// The graph on some of its vertices, which are in order.
fn induced(graph: &Graph, kept: &[Vertex]) -> Graph {
    let position = |vertex| kept.binary_search(&vertex).ok().map(|at| at as Vertex);
    let renumbered =
        graph.edges.iter().enumerate().filter_map(|(at, &[from, to])| Some((at, [position(from)?, position(to)?])));
    let (old_places, edges): (Vec<_>, Vec<_>) = renumbered.unzip();
    let values = |attribute: &Attribute| match attribute {
        Attribute::Present(Column { units, scale }) => {
            Attribute::Present(Column { units: old_places.iter().map(|&at| units[at]).collect(), scale: *scale })
        }
        other => other.clone(),
    };
    Graph {
        order: kept.len(),
        names: Some(kept.iter().map(|&vertex| graph.name(vertex).into()).collect()),
        edges,
        weights: values(&graph.weights),
        capacities: values(&graph.capacities),
        vertex_attributes: Default::default(),
        ..*graph
    }
}
