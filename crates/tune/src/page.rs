//! A search as one HTML file with no script: the verdict, the frontier, and the candidates' family tree.

use similar::{ChangeTag, TextDiff};
use thoughtloom_core::text::excerpt;
use thoughtloom_eval::plot::{Point, score_against_spend};
use thoughtloom_eval::{PAGE_STYLE, percent};
use thoughtloom_view::{PAGE_COLOURS, escape_markup};

use crate::candidate::{Candidate, Unit};
use crate::designer::shortened;
use crate::evaluator::Evaluator;
use crate::search::Search;
use crate::verdict::{Contender, Verdict};

const HEAD: &str = r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>Search · Thoughtloom</title>"#;

/// The page of a search, which has no verdict if it was stopped.
pub fn page(search: &Search<impl Evaluator>, verdict: Option<&Verdict>) -> String {
    let unfinished =
        ["The search is unfinished, so there is no verdict yet. The same command goes on from here.".to_owned()];
    let sentences = verdict.map_or(&unfinished[..], |verdict| &verdict.sentences);
    let paragraph = |(at, sentence): (usize, &String)| {
        format!("<p{}>{}</p>", if at == 0 { r#" class="headline""# } else { "" }, escape_markup(sentence))
    };
    let sentences: String = sentences.iter().enumerate().map(paragraph).collect();
    let table = verdict.map(test_table).unwrap_or_default();
    let figure = frontier(search).map(|svg| format!("<h3>Validation score against spend, with the frontier</h3>{svg}"));
    let tree = children(search, None, verdict.and_then(|verdict| verdict.winner.candidate));
    format!(
        r#"{HEAD}
<style>{PAGE_COLOURS}{PAGE_STYLE}{style}</style>
<h1>A search by {method}</h1>
<section class="verdict">{sentences}</section>
{table}{figure}
<h3>The candidates, each under its parent</h3>
<p class="note">Scores here are on the validation items. The best of many runs high, so go by the test items. Open a candidate to see what it changed.</p>
<ul class="tree">{tree}</ul>
</html>
"#,
        style = include_str!("page.css"),
        method = search.options.method,
        figure = figure.unwrap_or_default(),
    )
}

fn test_table(verdict: &Verdict) -> String {
    let row = |contender: &Contender| {
        let (score, [low, high]) = (percent(contender.score?), contender.interval?.map(percent));
        let (name, tokens) = (escape_markup(&contender.name), Unit::Tokens.show(contender.tokens?));
        Some(format!(r#"<tr><td class="name">{name}<td>{score}<td>{low} to {high}<td>{tokens}"#))
    };
    let rows: String = [&verdict.baseline, &verdict.winner].into_iter().chain(&verdict.vote).filter_map(row).collect();
    if rows.is_empty() {
        return rows;
    }
    let head = "<tr><td><th>score<th>95% interval<th>for a question";
    format!(r#"<h3>On the test items</h3><div class="scroll"><table>{head}{rows}</table></div>"#)
}

fn frontier(search: &Search<impl Evaluator>) -> Option<String> {
    let unit = Unit::for_search(&search.candidates);
    let point = |(number, candidate): (usize, &Candidate)| {
        let scores = candidate.validation.as_ref()?;
        let label = if number == 0 { "start".into() } else { number.to_string() };
        let interval = scores.interval(&search.problem.validation);
        Some(Point { label, score: scores.mean(), interval, spend: scores.spend(unit) })
    };
    let mut points: Vec<_> = search.candidates.iter().enumerate().filter_map(point).collect();
    points.sort_by(|a, b| b.score.total_cmp(&a.score).then(a.spend.total_cmp(&b.spend)));
    score_against_spend(&points, 0.0, |spend| unit.show(spend))
}

/// The items of the list of one candidate's children, or of those that have no parent.
fn children(search: &Search<impl Evaluator>, parent: Option<usize>, winner: Option<usize>) -> String {
    let item = |(number, candidate): (usize, &Candidate)| {
        let (class, outcome) = match &candidate.error {
            Some(error) => ("dropped", format!("dropped: {}", excerpt(error, 200))),
            None if winner == Some(number) => ("winner", format!("the winner: {}", search.standing(number))),
            None => ("scored", search.standing(number)),
        };
        let others = candidate.parents.iter().skip(1).map(|other| format!(" (also from candidate {other})"));
        let rationale = escape_markup(&(candidate.rationale.clone() + &others.collect::<String>()));
        let changes = difference(parent.map(|parent| &*search.candidates[parent].text), &candidate.text);
        format!(
            r#"<li><details class="{class}"{open}><summary><b>{number}</b> {outcome}</summary><p>{rationale}</p><pre>{changes}</pre></details><ul>{below}</ul></li>"#,
            open = if class == "winner" { " open" } else { "" },
            outcome = escape_markup(&outcome),
            below = children(search, Some(number), winner),
        )
    };
    let all = search.candidates.iter().enumerate();
    all.filter(|(_, candidate)| candidate.parents.first().copied() == parent).map(item).collect()
}

fn difference(before: Option<&str>, after: &str) -> String {
    let line = |change: similar::Change<&str>| {
        let value = change.value().trim_end();
        // A controller's weights are one line of 100 KB.
        let text = escape_markup(&if value.starts_with("weights = ") { shortened(value, 60) } else { value.into() });
        match change.tag() {
            ChangeTag::Equal => format!("  {text}\n"),
            ChangeTag::Insert => format!("<ins>+ {text}</ins>"),
            ChangeTag::Delete => format!("<del>- {text}</del>"),
        }
    };
    TextDiff::from_lines(before.unwrap_or(after), after).iter_all_changes().map(line).collect()
}
