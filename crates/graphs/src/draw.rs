//! A small graph as SVG, with a solution's witness marked.

use std::f64::consts::TAU;
use std::fmt::Write;

use foldhash::HashMap;

use crate::adjacency::Adjacency;
use crate::{Graph, Query, Solution, Value, Vertex, Witness};

const MOST_VERTICES: usize = 200;
const MOST_EDGES: usize = 2000;
const RADIUS: f64 = 15.0;
const MARGIN: f64 = 70.0;
const COLOURS: [&str; 6] = ["#9fe0d3", "#f7c98b", "#b5cdfa", "#f3b3c8", "#d5e39a", "#d6bff2"];

const STYLE: &str = "text{font:12px system-ui,sans-serif;fill:#1f2429;text-anchor:middle;paint-order:stroke}\
    .value,.long{stroke:#fff;stroke-width:3}.value{font-size:10px;fill:#59626b}\
    path{fill:none;stroke:#aab1b7}circle{stroke:#59626b}.marked{stroke:#0b7261;stroke-width:3}.asked{stroke:#1f2429;stroke-width:3}";

type Point = [f64; 2];

/// Draws a graph with the witness in colour and the vertices asked about in bold, or says that it is too large.
pub fn draw(graph: &Graph, query: &Query, solution: &Solution) -> Result<String, String> {
    if graph.order > MOST_VERTICES || graph.edges.len() > MOST_EDGES {
        return Err(format!(
            "a picture holds at most {MOST_VERTICES} vertices and {MOST_EDGES} edges; take the witness as text or JSON"
        ));
    }
    let points = layout(graph);
    let [width, height] = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(200.0, f64::max) + MARGIN);
    let mut marks = WitnessHighlights::new(graph, solution);
    let mut lines = String::new();
    let mut labels = String::new();
    let mut drawn = HashMap::<_, f64>::default();
    // The lightest of parallel edges is the one that a path or a tree uses.
    let mut edges: Vec<_> = (0..graph.edges.len()).collect();
    edges.sort_by_key(|&edge| graph.identity(edge).1);
    for edge in edges {
        let [from, to] = graph.edges[edge];
        let earlier = drawn.entry([from.min(to), from.max(to)]).and_modify(|count| *count += 1.0).or_default();
        let (curve, [x, y]) =
            curve(points[from as usize], points[to as usize], if from <= to { *earlier } else { -*earlier });
        let mark = marks.take(graph.identity(edge).0);
        let arrow = if graph.is_directed { " marker-end=\"url(#arrow)\"" } else { "" };
        let _ =
            writeln!(lines, "<path{}{arrow} d=\"{curve}\"/>", if mark.is_some() { " class=\"marked\"" } else { "" });
        let values: Vec<_> = [&graph.weights, &graph.capacities]
            .iter()
            .filter_map(|values| Some(values.column()?.get(edge).to_string()))
            .collect();
        let _ = writeln!(
            labels,
            "<text class=\"value\" x=\"{x:.0}\" y=\"{y:.0}\">{}{}</text>",
            mark.unwrap_or_default(),
            values.join(", ")
        );
    }
    for (vertex, &[x, y]) in graph.vertices().zip(&points) {
        let fill = marks.groups.get(&vertex).map_or("#fff", |group| COLOURS[group % COLOURS.len()]);
        let class = if query.pair.is_some_and(|pair| pair.contains(&vertex)) { " class=\"asked\"" } else { "" };
        let name = graph.name(vertex);
        let (style, drop) = if name.chars().count() > 3 { (" class=\"long\"", RADIUS + 14.0) } else { ("", 4.0) };
        let _ = writeln!(lines, "<circle{class} cx=\"{x:.0}\" cy=\"{y:.0}\" r=\"{RADIUS}\" fill=\"{fill}\"/>");
        let _ = writeln!(labels, "<text{style} x=\"{x:.0}\" y=\"{:.0}\">{}</text>", y + drop, escape(&name, 20));
    }
    let caption = escape(&format!("{}: {}", query.task, solution.value.text(graph)), 60);
    Ok(format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"{width:.0}\" height=\"{height:.0}\" viewBox=\"0 0 {width:.0} {height:.0}\">\n<style>{STYLE}</style>\n\
         <marker id=\"arrow\" markerUnits=\"userSpaceOnUse\" markerWidth=\"10\" markerHeight=\"10\" refX=\"10\" refY=\"5\" orient=\"auto\">\
         <polygon points=\"0,1 10,5 0,9\" fill=\"#59626b\"/></marker>\n<rect width=\"100%\" height=\"100%\" fill=\"#fff\"/>\n\
         <text x=\"50%\" y=\"24\" font-weight=\"600\">{caption}</text>\n{lines}{labels}</svg>\n"
    ))
}

/// What the witness picks out.
#[derive(Default)]
struct WitnessHighlights {
    /// For each pair of ends, a label for each time it is used.
    edges: HashMap<[Vertex; 2], Vec<String>>,
    groups: HashMap<Vertex, usize>,
}

impl WitnessHighlights {
    fn new(graph: &Graph, solution: &Solution) -> Self {
        let mut marks = Self::default();
        let mut mark = |[a, b]: [Vertex; 2], label| {
            marks.edges.entry(if graph.is_directed || a < b { [a, b] } else { [b, a] }).or_default().push(label);
        };
        let groups = match &solution.witness {
            None => match &solution.value {
                Value::Vertices(vertices) => vec![vertices.clone()],
                _ => Vec::new(),
            },
            Some(Witness::Path { vertices }) => {
                for step in vertices.windows(2) {
                    mark([step[0], step[1]], String::new());
                }
                vec![vertices.clone()]
            }
            Some(Witness::Set { vertices }) => {
                for &ends in graph.edges.iter().filter(|ends| ends.iter().all(|end| vertices.contains(end))) {
                    mark(ends, String::new());
                }
                vec![vertices.clone()]
            }
            Some(Witness::Edges { edges }) => {
                for &ends in edges {
                    mark(ends, String::new());
                }
                Vec::new()
            }
            Some(Witness::Flow { flows }) => {
                for (from, to, amount) in flows {
                    mark([*from, *to], format!("{amount} of "));
                }
                Vec::new()
            }
            Some(Witness::Paths { paths }) => {
                for step in paths.iter().flat_map(|path| path.windows(2)) {
                    mark([step[0], step[1]], String::new());
                }
                Vec::new()
            }
            Some(Witness::Scores { scores }) => vec![scores.iter().map(|&(vertex, _)| vertex).collect()],
            Some(Witness::Groups { groups }) => groups.clone(),
        };
        marks.groups.extend(
            groups.iter().enumerate().flat_map(|(number, group)| group.iter().map(move |&vertex| (vertex, number))),
        );
        if let Value::Vertex(answer) = solution.value {
            marks.groups.insert(answer, 1);
        }
        marks
    }

    fn take(&mut self, ends: [Vertex; 2]) -> Option<String> {
        self.edges.get_mut(&ends)?.pop()
    }
}

/// An edge's path between the rims of its ends, and where its label goes. `bend` sets parallel edges apart.
fn curve([x1, y1]: Point, [x2, y2]: Point, bend: f64) -> (String, Point) {
    let length = (x2 - x1).hypot(y2 - y1);
    if length == 0.0 {
        let top = y1 - 55.0 - 12.0 * bend;
        return (
            format!(
                "M{:.0} {2:.0}C{:.0} {top:.0} {3:.0} {top:.0} {4:.0} {2:.0}",
                x1 - 8.0,
                x1 - 35.0,
                y1 - 12.0,
                x1 + 35.0,
                x1 + 8.0
            ),
            [x1, top + 8.0],
        );
    }
    let [dx, dy] = [(x2 - x1) / length, (y2 - y1) / length];
    let middle = |offset: f64| [x1.midpoint(x2) - dy * offset * bend, y1.midpoint(y2) + dx * offset * bend];
    let [cx, cy] = middle(36.0);
    let from = [x1 + dx * RADIUS, y1 + dy * RADIUS];
    let to = [x2 - dx * RADIUS, y2 - dy * RADIUS];
    (format!("M{:.0} {:.0}Q{cx:.0} {cy:.0} {:.0} {:.0}", from[0], from[1], to[0], to[1]), middle(18.0))
}

/// Stress majorisation: each vertex moves to where its distances on the page best match those in the graph.
fn layout(graph: &Graph) -> Vec<Point> {
    let adjacency = Adjacency::undirected(graph);
    let searches: Vec<_> = graph.vertices().map(|vertex| adjacency.search(vertex)).collect();
    let apart = searches.iter().flat_map(|search| &search.depth).max().map_or(1, |longest| longest + 1);
    let edge_length = 80.0 + 14.0 * (graph.edges.len() as f64 / graph.order as f64).min(12.0) * 2.0;
    let mut points = vec![[0.0; 2]; graph.order];
    let mut start: Vec<_> = graph.vertices().collect();
    start.sort_by_key(|&vertex| searches[0].reached(vertex).then(|| searches[0].path_to(vertex)));
    for (place, &vertex) in start.iter().enumerate() {
        let (sine, cosine) = (TAU * place as f64 / graph.order as f64).sin_cos();
        points[vertex as usize] = [edge_length * cosine, edge_length * sine];
    }
    for _ in 0..if graph.order > 1 { 200 } else { 0 } {
        for (vertex, search) in searches.iter().enumerate() {
            let mut sum = [0.0; 2];
            let mut total = 0.0;
            for other in (0..graph.order).filter(|&other| other != vertex) {
                let wanted =
                    edge_length * f64::from(if search.reached(other as Vertex) { search.depth[other] } else { apart });
                let gap = [0, 1].map(|axis| points[vertex][axis] - points[other][axis]);
                let stretch = wanted / gap[0].hypot(gap[1]).max(0.01);
                let weight = wanted.powi(-2);
                sum = [0, 1].map(|axis| sum[axis] + weight * (points[other][axis] + stretch * gap[axis]));
                total += weight;
            }
            points[vertex] = sum.map(|sum| sum / total);
        }
    }
    let corner = [0, 1].map(|axis| points.iter().map(|point| point[axis]).fold(f64::MAX, f64::min));
    points.iter().map(|point| [point[0] - corner[0] + MARGIN, point[1] - corner[1] + MARGIN + 20.0]).collect()
}

/// The start of a text, as XML.
fn escape(text: &str, limit: usize) -> String {
    let one = |c: char| match c {
        '&' | '<' | '>' => format!("&#{};", u32::from(c)),
        c if c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}') => char::REPLACEMENT_CHARACTER.into(),
        c => c.into(),
    };
    text.chars().take(limit).chain(text.chars().nth(limit).map(|_| '…')).map(one).collect()
}
