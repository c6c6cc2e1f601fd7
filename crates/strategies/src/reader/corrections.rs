//! A small model's slips in a reading that the question's own words or the graph reveal.

use thoughtloom_core::pattern;
use thoughtloom_graphs::{Graph, NamedQuery, Shape, Task};

/// The rankings that people ask for by name.
const MEASURES: [(&str, Task); 4] = [
    ("pagerank", Task::Pagerank),
    ("betweenness", Task::Betweenness),
    ("closeness", Task::Closeness),
    ("degree", Task::TopDegree),
];

/// `meaning` is what the model said that the question asks.
pub(super) fn apply(query: &mut NamedQuery, wording: &str, meaning: &str, graph: &Graph) {
    let lower = wording.to_lowercase();
    let named: Vec<String> = graph.named_in(wording).into_iter().map(Into::into).collect();
    if let [only] = &named[..]
        && query.task.takes_vertex()
        && query.avoid.is_empty()
    {
        query.source.get_or_insert_with(|| only.clone());
    }
    mend_miscopied_name(query, &lower, named, graph);
    if MEASURES.iter().any(|&(_, measure)| measure == query.task) {
        query.task = measure_named_in(wording).unwrap_or(query.task);
    }
    mend_route(query, &lower, meaning);
    let is_about_the_whole = !query.task.takes_pair() && !query.task.takes_vertex();
    if is_about_the_whole && query.avoid.is_empty() && pattern!(r"(?i)\b(remov|without)").is_match(meaning) {
        let ends = [&mut query.source, &mut query.target];
        query.avoid.extend(ends.into_iter().filter_map(|end| end.take_if(|name| graph.find(name).is_ok())));
    }
    let wants_a_number = query.task == Task::Degree || pattern!(r"\bhow many\b").is_match(&lower);
    query.task =
        if graph.is_directed() { directed_task(query, &lower) } else { undirected_task(query.task, &lower, graph) };
    query.is_counted |= query.task.lists_vertices() && wants_a_number;
}

pub(super) fn measure_named_in(wording: &str) -> Option<Task> {
    let lower = wording.to_lowercase();
    MEASURES.into_iter().find(|(name, _)| lower.contains(name)).map(|(_, measure)| measure)
}

/// The fewest crossings between two vertices are a distance, and "the two shortest" are more than one route.
fn mend_route(query: &mut NamedQuery, wording: &str, meaning: &str) {
    const COUNTS: [&str; 9] = ["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
    if matches!(query.task, Task::EdgeCount | Task::BridgeCount)
        && query.source.is_some()
        && query.target.is_some()
        && pattern!(r"(?i)\b(minimum|fewest|least|smallest|shortest)\b").is_match(meaning)
    {
        query.task = Task::ShortestPath;
    }
    if matches!(query.task, Task::ShortestPath | Task::ShortestPaths)
        && let Some(found) = pattern!(r"\bthe (\w+) (?:shortest|quickest|fastest|cheapest|best)\b").captures(wording)
        && let Some((count, _)) =
            (2..).zip(COUNTS).find(|(count, word)| found[1] == **word || found[1] == count.to_string())
    {
        (query.task, query.count) = (Task::ShortestPaths, Some(count));
    }
}

/// Asked in five different ways, the default model turned at least one edge in seven round. English is a better guide.
fn directed_task(query: &NamedQuery, wording: &str) -> Task {
    let asks_for_dependents = pattern!(r"\b(dependents|in-?degree|incoming)\b").is_match(wording);
    let asks_for_dependencies =
        pattern!(r"\b((most|of|many)( direct)? (dependencies|deps)|out-?degree|outgoing)\b").is_match(wording);
    let asks_for_harm = pattern!(r"\b(affect|impact|expos|break|broken|rebuil[dt]|recompil|at risk)").is_match(wording);
    let asks_for_users = asks_for_dependents || query.source.as_ref().is_some_and(|name| is_the_object(name, wording));
    match query.task {
        Task::TreeDiameter => Task::LongestPath,
        Task::TopDegree | Task::TopOutDegree if asks_for_dependents => Task::TopInDegree,
        Task::TopDegree | Task::TopInDegree if asks_for_dependencies => Task::TopOutDegree,
        Task::Neighbours | Task::Degree if asks_for_users => Task::Predecessors,
        Task::Degree if asks_for_dependencies => Task::Neighbours,
        Task::Descendants if asks_for_users || asks_for_harm => Task::Ancestors,
        // All that comes with one vertex.
        Task::Components if query.source.is_some() && query.target.is_none() => Task::Descendants,
        task => task,
    }
}

/// Whether the question is like "which crates use NAME", and not like "which crates does NAME use" or "are used by NAME".
fn is_the_object(name: &str, wording: &str) -> bool {
    let turns_it_round =
        pattern!(r"\b(do|does|did|is|are|was|were|can|could|will|would|must|of|by|from|with|into|for)\b|'s");
    let pronouns = pattern!(r"\b(it|him|her)\b").find_iter(wording).map(|pronoun| pronoun.start());
    wording.find(&name.to_lowercase()).into_iter().chain(pronouns).any(|at| {
        let clause = wording[..at].rsplit(['.', '?', '!', ',']).next().unwrap_or_default().trim();
        let asks = pattern!(r"^(which|what|who|how many) \w").is_match(clause);
        asks && !turns_it_round.is_match(clause) && !clause.contains(&name.to_lowercase())
    })
}

/// Telling the model that edges have no direction made it read no better.
fn undirected_task(task: Task, wording: &str, graph: &Graph) -> Task {
    // With no directions, all that a vertex reaches is seldom wanted, and is then asked for in so many words.
    let asks_for_reach =
        pattern!(r"\b(reach|indirect|eventual|any number|chain|path|route|get to|end up|spread|same )");
    match task {
        Task::LongestPath | Task::TreeDiameter
            if graph.shape() != Shape::Tree && pattern!(r"\b(apart|distan|f[au]rthest)").is_match(wording) =>
        {
            Task::Diameter
        }
        Task::LongestPath => Task::TreeDiameter,
        Task::Predecessors => Task::Neighbours,
        Task::Ancestors | Task::Descendants if !asks_for_reach.is_match(wording) => Task::Neighbours,
        Task::TopInDegree | Task::TopOutDegree => Task::TopDegree,
        task => task,
    }
}

/// A name that neither the graph nor the question has stands for the one vertex of the question that the reading lacks.
fn mend_miscopied_name(query: &mut NamedQuery, wording: &str, mut unused: Vec<String>, graph: &Graph) {
    let NamedQuery { source, target, via, avoid, .. } = query;
    let mut names: Vec<_> = source.iter_mut().chain(target).chain(via).chain(avoid).collect();
    unused.retain(|vertex| names.iter().all(|name| graph.find(name) != graph.find(vertex)));
    names.retain(|name| graph.find(name).is_err() && !wording.contains(&name.to_lowercase()));
    if let ([miscopied], [meant]) = (&mut names[..], &unused[..]) {
        miscopied.clone_from(meant);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn corrected(wording: &str, task: Task, source: &str) -> NamedQuery {
        let graph = Graph::numbered(2, vec![[0, 1]]).with_names(vec!["Ridolfi".into(), "Medici".into()]);
        let mut query = NamedQuery::new(task);
        query.source = Some(source.into());
        apply(&mut query, wording, "", &graph);
        query
    }

    #[test]
    fn the_questions_words_overrule_a_slip() {
        assert_eq!(corrected("Who leads by PageRank?", Task::TopDegree, "").task, Task::Pagerank);
        let counted = corrected("How many ties has Ridolfi?", Task::Neighbours, "Ridoli");
        assert_eq!((counted.is_counted, counted.source.as_deref()), (true, Some("Ridolfi")));
    }

    #[test]
    fn the_count_of_routes_is_kept() {
        let routes = corrected("How long are the two shortest chains?", Task::ShortestPath, "");
        assert_eq!((routes.task, routes.count), (Task::ShortestPaths, Some(2)));
        assert_eq!(corrected("How far apart are the two largest ports?", Task::ShortestPath, "").count, None);
    }

    #[test]
    fn the_fewest_crossings_between_two_vertices_are_a_distance() {
        for (meaning, meant) in [("fewest edges to cross", Task::ShortestPath), ("bridges between", Task::BridgeCount)]
        {
            let mut query = NamedQuery::new(Task::BridgeCount);
            (query.source, query.target) = (Some("1".into()), Some("2".into()));
            mend_route(&mut query, "", meaning);
            assert_eq!(query.task, meant);
        }
    }

    #[test]
    fn the_direction_of_an_edge_follows_the_questions_words() {
        let graph = Graph::numbered(2, vec![[0, 1]]).directed(true);
        for (wording, read, meant) in [
            ("Which has the most direct dependents?", Task::TopDegree, Task::TopInDegree),
            ("Which has the most dependencies?", Task::TopInDegree, Task::TopOutDegree),
            ("What would a fault in 1 affect?", Task::Descendants, Task::Ancestors),
            ("Which has the longest list of dependencies?", Task::TopDegree, Task::TopOutDegree),
            ("What is the in-degree of 1?", Task::Degree, Task::Predecessors),
            ("What does 1 need?", Task::Descendants, Task::Descendants),
        ] {
            let mut query = NamedQuery::new(read);
            apply(&mut query, wording, "", &graph);
            assert_eq!(query.task, meant, "{wording}");
        }
    }

    #[test]
    fn a_name_after_an_active_verb_is_what_edges_lead_to() {
        for wording in [
            "which packages import log?",
            "say, how many papers directly cite log",
            "who relies on log?",
            "log is old. who uses it?",
        ] {
            assert!(is_the_object("Log", wording), "{wording}");
        }
        for wording in ["what does log use?", "which are used by log?", "what comes with log?", "list log's imports"] {
            assert!(!is_the_object("Log", wording), "{wording}");
        }
    }

    #[test]
    fn with_no_directions_a_vertexs_reach_is_given_only_if_it_is_asked_for() {
        assert_eq!(corrected("Who called on Medici?", Task::Ancestors, "Medici").task, Task::Neighbours);
        assert_eq!(corrected("Whom can Medici reach?", Task::Descendants, "Medici").task, Task::Descendants);
    }

    #[test]
    fn a_vertex_that_the_model_says_is_removed_is_taken_out() {
        let graph = Graph::numbered(2, vec![[0, 1]]);
        let mut query = NamedQuery::new(Task::Components);
        query.source = Some("1".into());
        apply(&mut query, "Say 1 goes. How many parts?", "parts left after removing 1", &graph);
        assert_eq!((query.source, query.avoid), (None, vec!["1".into()]));
    }

    #[test]
    fn a_name_that_the_user_wrote_is_never_replaced() {
        let query = corrected("Whom does Pazzi know, as Medici asks?", Task::Neighbours, "Pazzi");
        assert_eq!((query.is_counted, query.source.as_deref()), (false, Some("Pazzi")));
    }
}
