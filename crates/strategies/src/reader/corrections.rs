//! A small model's slips in a reading that the question's own words or the graph reveal.

use thoughtloom_core::pattern;
use thoughtloom_graphs::{Graph, NamedQuery, Task};

/// The rankings that people ask for by name.
const MEASURES: [Task; 3] = [Task::Pagerank, Task::Betweenness, Task::Closeness];

pub(super) fn apply(query: &mut NamedQuery, wording: &str, graph: &Graph) {
    let lower = wording.to_lowercase();
    if query.task == Task::TopDegree || MEASURES.contains(&query.task) {
        query.task = MEASURES.into_iter().find(|measure| lower.contains(measure.name())).unwrap_or(query.task);
    }
    // These differ only in whether edges have directions. Telling the model that made it read no better.
    query.task = match (query.task, graph.is_directed()) {
        (Task::TreeDiameter, true) => Task::LongestPath,
        (Task::LongestPath, false) => Task::TreeDiameter,
        (Task::Predecessors, false) => Task::Neighbours,
        (Task::TopInDegree | Task::TopOutDegree, false) => Task::TopDegree,
        (task, _) => task,
    };
    query.is_counted |= query.task.lists_vertices() && pattern!(r"\bhow many\b").is_match(&lower);
    mend_miscopied_name(query, &lower, graph.named_in(wording).into_iter().map(Into::into).collect(), graph);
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
        apply(&mut query, wording, &graph);
        query
    }

    #[test]
    fn the_questions_words_overrule_a_slip() {
        assert_eq!(corrected("Who leads by PageRank?", Task::TopDegree, "").task, Task::Pagerank);
        let counted = corrected("How many ties has Ridolfi?", Task::Neighbours, "Ridoli");
        assert_eq!((counted.is_counted, counted.source.as_deref()), (true, Some("Ridolfi")));
    }

    #[test]
    fn a_name_that_the_user_wrote_is_never_replaced() {
        let query = corrected("Whom does Pazzi know, as Medici asks?", Task::Neighbours, "Pazzi");
        assert_eq!((query.is_counted, query.source.as_deref()), (false, Some("Pazzi")));
    }
}
