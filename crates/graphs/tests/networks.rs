//! The tasks beyond GT Bench's. `benchmarks/against_networkx.py` checks them on random graphs.

use thoughtloom_graphs::{NamedQuery, ReadOptions, SearchLimit, read};

/// Two triangles, joined through `d`.
const BOW: &str = "a,b,1\nb,c,1\na,c,5\nc,d,1.5\nd,e,1\ne,f,1\nf,g,1\ne,g,1";
const BUILD: &str = "app -> lib\napp -> util\nlib -> util\ntest -> app";

/// A query is its task and then words: a vertex, `+via`, `-avoided`, a count, or `#` to have the answer counted.
#[track_caller]
fn check(graph: &str, line: &str, expected: &str) {
    let graph = read(graph, &ReadOptions::default()).unwrap().graph;
    let mut words = line.split(' ');
    let mut query = NamedQuery::new(words.next().unwrap().parse().unwrap());
    for word in words {
        match (word.split_at(1), word.parse()) {
            (("+", name), _) => query.via.push(name.into()),
            (("-", name), _) => query.avoid.push(name.into()),
            (("#", _), _) => query.is_counted = true,
            (_, Ok(count)) => query.count = Some(count),
            _ if query.source.is_none() => query.source = Some(word.into()),
            _ => query.target = Some(word.into()),
        }
    }
    let found = match query.solve(&graph, &SearchLimit::default()) {
        Ok(solution) => {
            let witness = solution.witness.map(|witness| witness.text(&graph, 99)).unwrap_or_default();
            format!("{} | {witness}", solution.value.text(&graph))
        }
        Err(error) => error.to_string(),
    };
    assert!(found.starts_with(expected), "{line} gave {found}");
}

#[test]
fn neighbourhoods_follow_directions() {
    check(BOW, "neighbours c", "a, b, d |");
    check(BOW, "degree c", "3 |");
    check(BOW, "common-neighbours c e", "d |");
    check(BUILD, "predecessors util", "app, lib |");
    check(BUILD, "descendants app", "lib, util |");
    check(BUILD, "ancestors lib", "app, test |");
    check(BUILD, "neighbours util", "none |");
    check(BUILD, "ancestors util #", "3 | {app, lib, test}");
}

#[test]
fn a_ranking_gives_all_that_tie_with_its_last() {
    check(BOW, "top-degree", "c, e | c: 3, e: 3, a: 2");
    check(BOW, "betweenness", "d | d: 0.6, c: 0.533333333");
    check(BOW, "closeness 2", "d, c, e |");
    check(BOW, "pagerank", "c, e |");
    check(BUILD, "pagerank", "util |");
    check(BUILD, "top-out-degree", "app |");
}

#[test]
fn groups_orders_and_matchings() {
    check(BOW, "components -d", "2 | {a, b, c}, {e, f, g}");
    check(BOW, "communities -d", "2 | {a, b, c}, {e, f, g}");
    check(BOW, "cut-vertices", "c, d, e |");
    check(BOW, "max-matching", "3 |");
    check(BUILD, "dependency-order", "util, lib, app, test |");
    check(BUILD, "topological-order", "test, app, lib, util |");
    check("a -> b\nb -> a", "dependency-order", "the edges form a cycle");
    check(BOW, "dependency-order", "an order needs directed edges");
    check(BUILD, "longest-path", "3 | test -> app -> lib -> util");
    check("a,b\nb,c\nb,d", "longest-path", "2 |");
    check("a -> b\nb -> a", "longest-path", "the edges form a cycle");
}

#[test]
fn routes_can_avoid_and_pass_vertices() {
    check(BOW, "shortest-paths a d", "3.5, 6.5 | a -> b -> c -> d; a -> c -> d");
    check(BOW, "shortest-path a d -b", "6.5 | a -> c -> d");
    check(BOW, "shortest-path d g +f", "3 | d -> e -> f -> g");
    check(BOW, "shortest-path a g -d", "-1 |");
    check(BOW, "diameter", "5.5 |");
    check(BOW, "shortest-path a g -a", "a is both needed and left out");
    check(BOW, "mst +a", "only shortest-path takes");
    check(BOW, "degree", "degree is about one vertex");
}

#[test]
fn vertices_are_found_as_people_name_them() {
    let graph = read("Medici,5\nYork,A\nfiles,url-parse\nurl,5", &ReadOptions::default()).unwrap().graph;
    for (given, name) in [("the Medici", "Medici"), ("member #5", "5"), ("node \"a\"", "A")] {
        assert_eq!(graph.name(graph.find(given).unwrap()), name);
    }
    assert!(graph.find("New York").is_err());
    assert_eq!(graph.named_in("Is a MEDICI among url-parse's 5 profiles?"), ["Medici", "url-parse"]);
}
