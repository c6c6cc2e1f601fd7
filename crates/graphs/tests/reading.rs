//! Graph files as people and programs write them.

use proptest::prelude::*;
use thoughtloom_graphs::{
    Graph, Query, ReadOptions, Repeats, Representation, SearchLimit, Task, find_in_text, read, render, solve,
};

fn graph(text: &str) -> Graph {
    read(text, &ReadOptions::default()).unwrap_or_else(|error| panic!("{error} in {text:?}")).graph
}

/// The edges with their values, in order, and then any isolated vertices.
fn outline(graph: &Graph) -> String {
    let edge = |(at, ends): (usize, &[u32; 2])| {
        let mut names = ends.map(|end| graph.name(end));
        if !graph.is_directed() {
            names.sort();
        }
        let values = [("=", graph.weights()), ("/", graph.capacities())]
            .map(|(mark, values)| values.column().map(|column| format!("{mark}{}", column.get(at))));
        format!(
            "{}{}",
            names.join(if graph.is_directed() { ">" } else { "-" }),
            values.into_iter().flatten().collect::<String>()
        )
    };
    let alone = (0..graph.order() as u32).filter(|vertex| !graph.edges().iter().flatten().any(|end| end == vertex));
    let [mut edges, mut alone]: [Vec<String>; 2] =
        [graph.edges().iter().enumerate().map(edge).collect(), alone.map(|vertex| graph.name(vertex).into()).collect()];
    edges.sort();
    alone.sort();
    [edges, alone].concat().join(" ")
}

#[track_caller]
fn check(expected: &str, texts: &[&str]) {
    let wrong: Vec<_> =
        texts.iter().map(|text| (text, outline(&graph(text)))).filter(|(_, found)| found != expected).collect();
    assert!(wrong.is_empty(), "expected {expected}: {wrong:#?}");
}

fn answer(text: &str, task: Task, options: &ReadOptions) -> Result<String, String> {
    let graph = read(text, options).map_err(|error| error.to_string())?.graph;
    let query = Query::new(task, task.takes_pair().then_some([0, graph.order() as u32 - 1]));
    solve(&graph, &query, &SearchLimit::default())
        .map(|solution| solution.value.text(&graph))
        .map_err(|error| error.to_string())
}

#[test]
fn every_format_gives_the_same_graph() {
    check("A-B=1.5 B-C=2 D", &[
        "A B 1.5\nB C 2 # a remark\nD\n",
        "# a comment\nA,B,1.5\n\nB, \"C\", 2\nD,,\n",
        "A\tB\t1.5\nB\tC\t2.0\nD",
        "A,B,1.5\n\u{a0},\u{3000}\nB,C,2\n\u{c}\nD",
        ",A,B,C,D\nA,0,1.5,0,0\n\u{a0}\nB,1.5,0,2,0\nC,0,2,0,0\nD,0,0,0,0",
        "Roads of 2026;;\n;;\nFrom;To;Length (km)\nA;B;1,5\nB;C;2\nFrom;To;Length (km)\nD;;\nTotal;;3,5\n",
        "sep=;\nweight;target;source\n€1,50;B;A\n€2;C;B\n;;D",
        ",source,target,Type,weight\n0,A,B,Undirected,1.5\n1,B,C,Undirected,2\n2,D,,,\n",
        "Town,Neighbour,Miles\nA,B,1.5 mi\nB,C,2 mi\nD\n",
        "```\n| from | to | cost |\n|---|---|---|\n| A | B | 1.5 |\n| B | C | 2 |\n| D | | |\n```",
        "A B {'weight': 1.5, 'kind': 'x'}\nB C {'weight': 2}\nD",
        "A -- B 1.5\nB--C 2\nD",
        "A -- B: 1.5\nB -- C: 2\nD",
        ",0,1,2\n0,A,B,1.5\n1,B,C,2\n2,D,,",
        "A,B,1.5\nB,A,1.5\nB,C,2\nC,B,2\nD",
        "Distances\n,A,B,C,D\nA,0,1.5,0,0\nB,1.5,0,2,0\nC,0,2,0,0\nD,0,0,0,0",
        "A B C D\nA 0 1.5 inf inf\nB 1.5 0 2 inf\nC inf 2 0 inf\nD inf inf inf 0",
        ",b,a,c,d,Total,Remarks\nA,15e-1,0,0,0,1.5,ok\nB,0,1.50,2,0,3.5\nC,2,0,０,0,2\nD,0,0,0,0,0\nTotal,3.5,1.5,2,0,7",
        "x;A;B;C;D\nA;;1,5\nB;;;2\nC\nD",
        "A,B,C,D\n0,1.5,0,0\n1.5,0,2,0\n0,2,0,0\n0,0,0,0",
        "A: B (1.5)\nB: A (1.5), C (2)\nC: B (2)\nD:",
        "/* roads */ strict graph \"G\" { rankdir=LR; edge [weight=2]; A:n -- B [weight=\"1.5\", color=red]\n subgraph x { B -- { C } } D [shape=box] }",
        "graph { A -- B [label=1.5]; B -- C [label=2]; D }",
        "Creator \"me\"\ngraph [ node [ id 0 label \"A\" graphics [ x 1 ] ] node [ id 1 label \"B\" ] node [ id 2 label \"&#67;\" ] node [ id 3 label \"D\" ]
            edge [ source 0 target 1 weight 15e-1 ] edge [ source 1 target 2 weight 2 ] ]",
        r#"<?xml version="1.0"?><graphml xmlns="http://graphml.graphdrawing.org/xmlns"><key id="d0" for="edge" attr.name="weight"><default>2</default></key>
            <graph edgedefault="undirected"><node id="A"/><node id="B"/><node id="C"/><node id="D"/>
            <edge source="A" target="B"><data key="d0">1.5</data></edge><edge source="B" target="C"/></graph></graphml>"#,
        r#"{"directed": false, "nodes": [{"id": "A"}, {"id": "B"}, {"id": "C"}, {"id": "D"}],
            "edges": [{"source": "A", "target": "B", "weight": 1.5}, {"source": "B", "target": "C", "weight": 2}]}"#,
        r#"{"nodes": [{"name": "A"}, {"name": "B"}, {"name": "C"}, {"name": "D"}],
            "links": [{"source": 0, "target": 1, "value": 1.5}, {"source": 1, "target": 2, "value": 2}]}"#,
        "A,B,{'weight': 1.5, 'color': 'x'}\nB,C,{'color': 'y', 'weight': 2}\nD",
        r#"<graphml><key id="d0" attr.name="weight"><default>2</default></key><graph><node id="A"/><node id="B"/><node id="C"/>
            <node id="D"/><edge source="A" target="B"><data key="d0">1.5</data></edge><edge source="B" target="C"/></graph></graphml>"#,
        r#"<?xml version="1.0"?><gexf xmlns="http://gexf.net/1.3"><graph defaultedgetype="undirected"><nodes><node id="0" label="A"/>
            <node id="1" label="B"/><node id="2" label="C"/><node id="3" label="D"/></nodes>
            <edges><edge id="0" source="0" target="1" weight="1.5"/><edge id="1" source="1" target="2" weight="2.0"/></edges></graph></gexf>"#,
        "% roads\n*Vertices 4\n1 \"A\" 0.1 0.2\n2 B\n3 \"C\"\n4 D\n*Arcs\n*Edges\n1 2 1.5\n2 3 2 c Blue",
        r#"{"elements": {"nodes": [{"data": {"id": "61", "name": "A"}}, {"data": {"id": "62", "name": "B"}}, {"data": {"id": "63", "name": "C"}},
            {"data": {"id": "64", "name": "D"}}], "edges": [{"data": {"source": "61", "target": "62", "SUID": 70, "km": 1.5}},
            {"data": {"source": "62", "target": "63", "SUID": 71, "km": 2}, "selected": false}]}}"#,
        r#"[{"data": {"id": "A"}}, {"data": {"id": "B"}}, {"data": {"id": "C"}}, {"data": {"id": "D"}},
            {"data": {"source": "A", "target": "B", "weight": 1.5}}, {"data": {"source": "B", "target": "C", "weight": 2}}]"#,
        r#"{"directed": false, "nodes": [{"id": "A"}, {"id": "B"}, {"id": "C"}, {"id": "D"}], "adjacency": [[{"weight": 1.5, "id": "B"}],
            [{"weight": 1.5, "id": "A"}, {"weight": 2, "id": "C"}], [{"weight": 2, "id": "B"}], []]}"#,
        r#"{"A": {"B": 1.5}, "B": {"C": {"weight": 2}}, "D": []}"#,
    ]);
}

#[test]
fn numbered_graphs_are_told_apart_by_their_shape() {
    check(
        "1-2 2-3",
        &[
            "1 2\n2 3",
            "a,b\n1,2\n2.0,3.0",
            "(1, 2)\n(2, 3)",
            "0 1 0\n1 0 1\n0 1 0",
            "[[1, 2], [2, 3]]",
            "1 2\n2 3\n3",
            "My graph\n1 2\n2 3",
            "3 2\n1 2\n2 3",
            "[(1, 2), (2, '3')]",
            r#"{"source": [1, 2], "target": {"0": 2, "1": 3}}"#,
            ",1,2,3\n1,,x,\n2,X,,x\n3,,x,",
            "digraph { edge [dir=none]; 1 -> 2 -> 3 }",
            "# Undirected graph\n# not a directed graph\n1 2\n2 3",
            "*vertices 3\n*edgeslist\n2 1 3",
            "%%MatrixMarket matrix coordinate pattern symmetric\n% note\n3 3 2\n2 1\n3 2",
            "%%MatrixMarket matrix coordinate pattern general\n3 3 4\n1 2\n2 1\n3 2\n2 3",
        ],
    );
    check("1-2 1-3 1-4 3-4", &["1 2 3 4\n2\n3 4\n4", "1: 2 3 4\n3: 4", "[[0,1,1,1],[1,0,0,0],[1,0,0,1],[1,0,1,0]]"]);
    check("1-2=3 2-3=4 3-4=5", &["1 2 3\n2 3 4\n3 4 5", "1 2 3,0\n2 3 4,0\n3 4 5,0"]);
    check("1-2=5/7 3", &["3 1\n1 2 5 7", "u,v,capacity,cost\n1,2,7,5\n3"]);
}

#[test]
fn direction_comes_from_the_file() {
    check(
        "a>b b>c",
        &[
            "a -> b\nb -> c",
            "digraph { a -> b -> c }",
            "Source,Target,Type\na,b,Directed\nb,c,Directed",
            ",a,b,c\na,0,1,0\nb,0,0,1\nc,0,0,0",
            "digraph { a -> b [labeldistance=2]; b -> c [labeldistance=2, pos=\"1,2\"] }",
            r#"{"options": {"type": "mixed"}, "edges": [{"source": "a", "target": "b"}, {"source": "b", "target": "c"}]}"#,
        ],
    );
    check(
        "1>2=5 2>3=1",
        &[
            "# Directed, weighted\n1 2 5\n2 3 1",
            "% asym posweighted\n1 2 5\n2 3 1",
            "*Vertices 3\n*Arcs\n1 2 5\n2 3",
            "%%MatrixMarket matrix coordinate real general\n3 3 2\n1 2 5.0\n2 3 1e0",
            "%%MatrixMarket matrix array real general\n3 3\n0\n0\n0\n5\n0.0\n0\n0\n1\n0",
            r#"<gexf><graph defaultedgetype="directed"><edge source="1" target="2" weight="5"/><edge source="2" target="3"/></graph></gexf>"#,
            r#"{"options": {"type": "directed"}, "nodes": [{"key": "1"}, {"key": "2"}, {"key": "3"}], "edges": [
                {"source": "1", "target": "2", "attributes": {"weight": 5}}, {"source": "2", "target": "3", "attributes": {"weight": 1}}]}"#,
        ],
    );
    let undirected = ReadOptions { directed: Some(false), ..ReadOptions::default() };
    for way in ["both", "none"] {
        assert_eq!(
            answer(&format!("digraph {{ a -> b [dir={way}]; b -> c }}"), Task::BridgeCount, &undirected).unwrap(),
            "2"
        );
    }
    check("a>b b>a b>c", &["a: b\nb: a, c", "digraph { a -> b [dir=both]; c -> b [dir=back] }"]);
}

#[test]
fn names_are_kept_whole() {
    check("#go-#rust", &["#rust,#go"]);
    check(
        "Boston-New York Boston-Paris, TX",
        &["New\u{a0}York ,Boston\nBoston,\"Paris, TX\"", "\"New York\" Boston\nBoston \"Paris, TX\""],
    );
    check("a-start end-start", &["start,end\nstart,a"]);
    check("Ann-Bob Bob-Eve", &["Person,Friend\nAnn,Bob\nＢｏｂ,Eve", "Employee,Reports,Remarks\nAnn,Bob,new\nBob,Eve"]);
    check("n1-n2 n2-n3", &["n1,n2\nn2,n3"]);
    check("007-7 7-Zoë", &["007,7\n7,Zoe\u{308}"]);
}

#[test]
fn a_column_settles_what_its_commas_mean() {
    check("a-b=1234.5 b-c=1234", &["a;b;1.234,5\nb;c;1.234", "a;b;1,234.5\nb;c;1,234", "a;b;1 234,5\nb;c;1'234"]);
    assert_eq!(answer("a,b,0.1\nb,c,0.2", Task::ShortestPath, &ReadOptions::default()).unwrap(), "0.3");
    assert_eq!(
        answer("a;b;1,234", Task::Mst, &ReadOptions { decimal: Some(','), ..ReadOptions::default() }).unwrap(),
        "1.234"
    );
}

#[test]
fn what_is_unclear_is_refused_with_its_place_and_its_cure() {
    for (text, task, words) in [
        ("a;b;1,234", Task::Mst, "line 1: \"1,234\" may have a decimal comma"),
        ("from,to,weight\na,b,1\n\nb,c,n/a", Task::Mst, "line 4: \"n/a\" is not a number"),
        ("a b 1e99999\nb c 1", Task::Mst, "line 1: \"1e99999\" spans more than 29 digits"),
        (&format!("a b 1\nb c {}", "9".repeat(40)), Task::Mst, "spans more than 29 digits"),
        ("a,b,5\nb,c,5k", Task::Mst, "not in the same unit"),
        ("a,b,1\nb,c\nc,d,2", Task::Mst, "the edge b -- c has no value"),
        ("from,to,km,minutes\na,b,1,2", Task::Mst, "choose one of \"km\", \"minutes\" with `weight(…)`"),
        ("from,to,weight\na,,3", Task::Mst, "line 2: this edge lacks one of its ends"),
        ("New York Boston 5", Task::Mst, "quote names that have spaces"),
        (",A,B\nA,0,1\nB,1,0\nC,0,1", Task::Mst, "not a square matrix"),
        ("from,to,distance,litres\na,b,1,20", Task::MaxFlow, "with `capacity(…)`"),
        ("A -> B, C\nB -> C, D", Task::MinCycle, "does not look like one vertex"),
        ("A-B 3\nB-C 4", Task::MinCycle, "does not look like one vertex"),
        ("Name,Friend\nAl,\"Bo, Cy\"\nBo,Cy", Task::MinCycle, "does not look like one vertex"),
        ("0 1\n1 {}\n1 0", Task::MinCycle, "multiline"),
        ("a 2\nb {}\nc {}\nb 1\nc {}\nc 0", Task::TriangleCount, "multiline"),
        ("a 2\nb\nc\nb 1\nc\nc 0", Task::TriangleCount, "multiline"),
        ("1 A\n2 B\n3 C\n#\n1 2\n2 3\n1 3", Task::BridgeCount, "TGF"),
        ("% bip unweighted\n1 2\n2 3\n1 3\n3 1", Task::TriangleCount, "line 1: each side of a KONECT bipartite"),
        ("4 5\n2 3 4\n1 3\n1 2 4\n1 3", Task::TriangleCount, "METIS"),
        ("4 4\n2 4\n1 3\n2 4\n1 3", Task::CycleCount, "METIS"),
        ("1 2 1082040961\n2 3 1082155839", Task::ShortestPath, "look like times; pass `weight(none)`"),
        ("# a\nb\nc\n# b\nc 2", Task::TriangleCount, "LGL"),
        ("link,A,B\n1,10,20\n2,20,30\n3,10,30", Task::TriangleCount, "`ends(A,B)`"),
        ("road,first,second\nM1,Lyon,Nice\nM2,Nice,Pau\nM3,Lyon,Pau", Task::TriangleCount, "`ends(first,second)`"),
        (",Lyon,Nice,Pau\nLyons,0,1,1\nNice,1,0,1\nPau,1,1,0", Task::TriangleCount, "\"Lyons\" is not both"),
        ("town,Lyon,Nice,Pau\nLyons,0,1,1\nNice,1,0,1\nPau,1,1,0", Task::TriangleCount, "\"Lyons\" is not both"),
        ("Lyon,Dijon,n/a\nDijon,Paris,3\nLyon,Paris,9", Task::Mst, "line 1: \"n/a\" is not a number"),
        ("(0,1) (1,2)\n(2,3) (3,0)", Task::CycleCount, "may be an edge or a vertex"),
        (
            "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2",
            Task::Bipartite,
            "line 2: the file has another number",
        ),
        ("%%MatrixMarket matrix coordinate pattern general\n3 4 0", Task::Bipartite, "is square"),
        ("*Vertices 99999999999", Task::Bipartite, "not a number of vertices"),
        ("*Vertices 2\n*Arcs\n1 2\n*Edges\n2 1", Task::Bipartite, "line 5: the graph mixes"),
        ("A -> B -> C", Task::MinCycle, "a chain of edges"),
        ("a,\"b\nb,c", Task::Bipartite, "line 1: a quotation mark is never closed"),
        ("a b\nb a\nb c", Task::BridgeCount, "it is 1 with `repeats(keep)`, and 2 with `repeats(merge)`"),
        ("a b -1\nb c 2", Task::ShortestPath, "negative weight and runs both ways"),
        ("a -> b 1\nb -> a -2\nb -> c 1", Task::ShortestPath, "a cycle of negative total weight"),
        ("a -> b\nb -> c", Task::Mst, "pass `directed(false)`"),
        ("a -> b\nb -- c", Task::Connectivity, "line 2: the graph mixes"),
        (
            "graph [ node [ id 1 ]\n edge [ source 1 target 2 ] ]",
            Task::Bipartite,
            "line 2: \"2\" is not among the vertices",
        ),
        ("graph { a -- b", Task::Bipartite, "ends inside the graph"),
        (&format!("graph {}", "{".repeat(100_000)), Task::Bipartite, "nest"),
        (&format!("<graphml>{}", "<a>".repeat(100_000)), Task::Bipartite, "nest"),
        ("p edge 2 1\ne 1 2", Task::Bipartite, "DIMACS"),
        ("", Task::Bipartite, "no vertices"),
    ] {
        let outcome = answer(text, task, &ReadOptions::default());
        assert!(outcome.as_ref().is_err_and(|message| message.contains(words)), "{words}: {outcome:?}");
    }
}

#[test]
fn a_flaw_matters_only_to_a_task_that_it_would_change() {
    let (text, default) = ("from,to,weight\na,b,x\nb,c,1\nc,a,1\na,b,x\nc,d,1", ReadOptions::default());
    assert_eq!(answer(text, Task::BridgeCount, &default).unwrap(), "1");
    let with = |repeats| {
        answer(text, Task::SpanningTreeCount, &ReadOptions { repeats: Some(repeats), ..default.clone() }).unwrap()
    };
    assert_eq!([Repeats::Keep, Repeats::Merge].map(with), ["5", "3"]);
}

#[test]
fn no_edge_is_lost_to_an_unknown_value_or_an_odd_name() {
    let answer = |text: &str, task| answer(text, task, &ReadOptions::default()).unwrap();
    for unknown in ["n/a", "?"] {
        assert_eq!(answer(&format!("Lyon,Dijon,{unknown}\nDijon,Paris,3\nLyon,Paris,9"), Task::TriangleCount), "1");
    }
    let grid =
        "# grid\n(0, 0) (1, 0) (0, 1)\n(0, 1) (1, 1) (0, 2)\n(0, 2) (1, 2)\n(1, 0) (1, 1)\n(1, 1) (1, 2)\n(1, 2)";
    assert_eq!(answer(grid, Task::CycleCount), "3");
    assert_eq!(answer("(0, 0) (1, 0) 2\n(1, 0) (1, 1) 3", Task::Mst), "5");
}

#[test]
fn the_column_of_weights_is_named() {
    let notes = read("source,target,weight\na,b,4", &ReadOptions::default()).unwrap().notes;
    assert_eq!(notes, ["\"weight\" is read as the weight; `weight(none)` ignores it"]);
}

#[test]
fn a_ring_at_the_limit_is_searched() {
    let ring: String = (0..2048).map(|at| format!("{at} {}\n", (at + 1) % 2048)).collect();
    for task in [Task::HamiltonianPath, Task::HamiltonianCircuit] {
        assert_eq!(answer(&ring, task, &ReadOptions::default()).unwrap(), "yes");
    }
}

#[test]
fn columns_past_the_limit_are_noted_once() {
    let names: String = (0..300).map(|column| format!(",c{column}")).collect();
    let notes = read(&format!("from,to{names}\na,b,1"), &ReadOptions::default()).unwrap().notes;
    assert_eq!(notes.iter().filter(|note| note.contains("the first 256 columns")).count(), 1, "{notes:?}");
}

#[test]
fn a_header_that_names_the_parents_settles_the_root() {
    for text in ["parent,child\nBob,Di\nAnn,Bob\nAnn,Cy", "Employee,Manager\nDi,Bob\nBob,Ann\nCy,Ann\nAnn,"] {
        assert_eq!(answer(text, Task::TreeLca, &ReadOptions::default()).unwrap(), "Ann");
    }
}

prop_compose! {
    /// Node-link JSON for a graph with awkward names, zero and decimal values, loops and isolated vertices.
    fn awkward_graph()(
        names in prop::collection::btree_set(r#"[1-3]|to|none|[a-c"(),:|.<\\é-]{1,4}|[ab] [ab]"#, 1..7),
        edges in prop::collection::vec((any::<[prop::sample::Index; 2]>(), [-20..300, 0..5]), 0..10),
        (directed, values) in (any::<bool>(), 0..4_usize),
    ) -> Graph {
        let names = Vec::from_iter(names);
        let links = edges.iter().map(|([from, to], [weight, capacity])| {
            let mut link = serde_json::json!({"source": from.get(&names), "target": to.get(&names)});
            for (bit, name, value) in [(1, "weight", f64::from(*weight) / 10.0), (2, "capacity", f64::from(*capacity))] {
                if values & bit != 0 {
                    link[name] = value.into();
                }
            }
            link
        });
        graph(&serde_json::json!({"directed": directed, "multigraph": true, "nodes": names, "links": Vec::from_iter(links)}).to_string())
    }
}

proptest! {
    #![proptest_config(thoughtloom_testkit::seeded(1000))]

    #[test]
    fn each_representation_parses_back_to_its_graph(original in awkward_graph()) {
        for representation in Representation::EACH.into_iter().chain([Representation::All]) {
            let Ok(text) = render(&original, representation) else {
                prop_assert!(matches!(representation, Representation::Am | Representation::All));
                continue;
            };
            prop_assert_eq!(outline(&graph(&text)), outline(&original), "{}", text);
            let (found, form, place) = find_in_text(&format!("Look.\n{text}\n\nWhy?")).unwrap().unwrap();
            prop_assert_eq!((outline(&found), form, place), (outline(&original), representation, 6..6 + text.len()));
        }
    }

    #[test]
    fn any_text_is_a_sound_graph_or_an_error(
        opening in r#"|graph \{|graph \[|\{"links": \[|\[\[|This is a directed graph with 2 vertices and 1 edges.\nThe vertices are 1 to 2.\n(Matrix of |Neighbours |Edges \()?|\*Vertices 3\n(\*Arcs\n)?|%%MatrixMarket matrix (array|coordinate) real general\n2 2|source,target\n"#,
        rest in r#"([0-3ab ,;:\n\n\t"'{}\[\]()<>=.é-]|--|->|node|edge|id |weight){0,30}"#,
    ) {
        if let Ok(loaded) = read(&(opening + &rest), &ReadOptions::default()) {
            prop_assert!(loaded.graph.edges().iter().flatten().all(|&end| (end as usize) < loaded.graph.order()));
        }
    }
}

#[test]
fn a_comment_may_name_the_columns() {
    check("1-2 2-3", &["# FromNodeId\tToNodeId\tTimestamp\n1\t2\t17\n2\t3\t18"]);
    check("1-2=5 2-3=6", &["# source target year weight\n1 2 1999 5\n2 3 2001 6"]);
}

#[test]
fn what_a_file_says_of_its_vertices_is_kept() {
    for text in [
        r#"<graphml><key id="d0" for="node" attr.name="club"><default>Hi</default></key><graph>
           <node id="a"/><node id="b"><data key="d0">Officer</data></node><edge source="a" target="b"/></graph></graphml>"#,
        r#"<gexf><graph><attributes class="node"><attribute id="0" title="club"><default>Hi</default></attribute></attributes>
           <nodes><node id="a"/><node id="b"><attvalues><attvalue for="0" value="Officer"/></attvalues></node></nodes>
           <edges><edge source="a" target="b"/></edges></graph></gexf>"#,
        r#"graph [ node [ id 0 label "a" club "Hi" ] node [ id 1 label "b" club "Officer" ] edge [ source 0 target 1 ] ]"#,
        r#"{"nodes": [{"id": "a", "club": "Hi"}, {"id": "b", "club": "Officer"}], "links": [{"source": "a", "target": "b"}]}"#,
    ] {
        let graph = graph(text);
        let found = [0, 1].map(|vertex| graph.attributes(vertex).collect::<Vec<_>>());
        assert_eq!(found, [[("club", "Hi")], [("club", "Officer")]], "{text}");
    }
}
