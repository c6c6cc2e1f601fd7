//! What a reading leaves out of its question. A solver would give the exact answer to another question.

use thoughtloom_graphs::{Graph, NamedQuery, Task};

/// Where vertices are lettered, these stand in a question without naming one.
const ORDINARY_WORDS: [&str; 3] = ["a", "A", "I"];

/// Takes out what the task has no use for, and words it, with any vertex of the question that has no part.
pub(super) fn take_ignored(query: &mut NamedQuery, wording: &str, graph: &Graph) -> Option<String> {
    let task = query.task;
    let placed = query.source.iter().chain(&query.target).chain(&query.via).chain(&query.avoid);
    let placed: Vec<_> = placed.map(|name| name.to_lowercase()).collect();
    // `York` is no second vertex in `New York`.
    let is_placed = |named: &str| placed.iter().any(|name| name.contains(&named.to_lowercase()));
    let named = graph.named_in(wording).into_iter().filter(|name| !ORDINARY_WORDS.contains(&&**name));
    let mut ignored: Vec<String> = named.filter(|name| !is_placed(name)).map(Into::into).collect();
    ignored.extend(query.source.take_if(|_| !task.takes_pair() && !task.takes_vertex()));
    ignored.extend(query.target.take_if(|_| !task.takes_pair()));
    // A model that must fill in both ends may put a common noun there, or a vertex that it has placed already.
    ignored.retain(|name| !query.avoid.contains(name));
    ignored.retain(|name| graph.find(name).is_ok() || name.contains(|c: char| c.is_uppercase() || c.is_numeric()));
    if task != Task::ShortestPath {
        ignored.append(&mut query.via);
    }
    // Nobody removes a vertex to list another's neighbours. The question compares the two.
    if matches!(task, Task::Neighbours | Task::Predecessors) {
        ignored.append(&mut query.avoid);
    }
    ignored.extend(query.count.take_if(|_| !task.takes_count()).map(|count| count.to_string()));
    if query.is_counted && !task.lists_vertices() {
        query.is_counted = false;
        ignored.push("a number".into());
    }
    (!ignored.is_empty()).then(|| format!("for {}", ignored.join(" and ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_vertex_of_the_question_that_has_no_part_is_a_condition() {
        let graph =
            Graph::numbered(5, vec![]).with_names(["York", "New York", "Rome", "Graz", "I"].map(Into::into).into());
        let mut query = NamedQuery::new(Task::ShortestPath);
        (query.source, query.target) = (Some("New York".into()), Some("rome".into()));
        assert_eq!(take_ignored(&mut query, "Can I go from New York to Rome?", &graph), None);
        assert_eq!(take_ignored(&mut query, "From New York to Rome, by Graz?", &graph).as_deref(), Some("for Graz"));
    }
}
