//! The part of the page that needs no script: the verdicts, the tables, and what their words mean.

use std::collections::BTreeSet;

use serde_json::Value;
use thoughtloom_graphs::Representation;
use thoughtloom_view::escape_markup;

use crate::report::section::Section;
use crate::report::tables::{self, Cell, Table, percent};
use crate::report::verdict::Verdict;
use crate::report::{plot, text};

const TERMS: [(&str, &str); 12] = [
    ("item", "One question of the dataset."),
    ("95% interval", "The range in which the true figure plausibly lies. More questions narrow it."),
    ("shown", "Too large to be put down to chance, allowing for the number of comparisons."),
    ("corrected p", "The chance of so large a difference between equals. Under 0.05, the difference is shown."),
    ("provisional", "Best so far, but more questions might change that."),
    ("constant guess", "What always giving the commonest answer would score."),
    ("unparsed", "No answer could be found in the reply. It scores 0."),
    ("truncated", "The reply ran into the limit on its length. It scores 0."),
    ("frontier", "The line through the strategies that nothing cheaper beats."),
    ("pass@", "How often a question is right at least once in that many tries."),
    ("pass^", "How often a question is right in every one of that many tries."),
    ("AUROC", "The chance that a right answer has a higher confidence than a wrong one."),
];

/// Every verdict comes before any table.
pub(super) fn html(sections: &[Section]) -> String {
    let verdicts: String = sections.iter().map(verdict).collect();
    let figures: String = sections.iter().enumerate().map(figures).collect();
    let terms = terms(sections, &[&*verdicts, &figures].concat());
    format!(
        "{verdicts}<details id=\"terms\"><summary>What the words mean</summary><dl>\n{terms}</dl></details>\n{figures}"
    )
}

fn verdict(section: &Section) -> String {
    let verdict = Verdict::of(section);
    let advice = verdict.choice.map(|choice| {
        let arm = &section.arms[choice];
        let form =
            arm.representation.as_deref().and_then(summary_of).map(|form| format!(", with each graph as {form}"));
        let prompt = arm.prompt.as_ref().map(|prompt| format!(", with the prompt {prompt}"));
        let has_other_models = section.arms.iter().any(|other| other.model != arm.model);
        let model = arm.model.as_ref().filter(|_| has_other_models).map(|model| format!(", on {model}"));
        let opening = if verdict.provisional { "For now, use" } else { "Use" };
        format!(
            "{opening} {}{}. It scores {}, and spends {} on a question.",
            arm.strategy,
            [model, prompt, form].into_iter().flatten().collect::<String>(),
            percent(arm.score()),
            section.show_spend(section.spend(choice))
        )
    });
    let has_regression = section.arms.iter().any(|arm| arm.baseline.as_ref().is_some_and(|change| change.regression));
    let advice = advice.filter(|_| section.arms.len() > 1);
    let headlines = section.against_baseline().into_iter().chain(advice);
    format!(
        "<section class=\"verdict{}\">\n<h2>{}</h2>\n{}<p>{}</p>\n</section>\n",
        if has_regression { " regression" } else { "" },
        escape_markup(&text::heading(section)),
        headlines.map(|line| format!("<p class=\"headline\">{}</p>\n", escape_markup(&line))).collect::<String>(),
        escape_markup(&verdict.text)
    )
}

fn summary_of(representation: &str) -> Option<&'static str> {
    representation.parse().ok().map(Representation::summary)
}

/// Those that the page uses.
fn terms(sections: &[Section], page: &str) -> String {
    let forms: BTreeSet<_> =
        sections.iter().flat_map(|section| &section.arms).filter_map(|arm| arm.representation.as_deref()).collect();
    let explained = |form| match summary_of(form) {
        Some(summary) => format!("Each graph is put to the model as {summary}."),
        None => "The strategy chooses how each graph is put to the model.".into(),
    };
    let forms = forms.into_iter().map(|form| (format!("({form})"), explained(form)));
    let used =
        TERMS.into_iter().filter(|(term, _)| page.contains(term)).map(|(term, meaning)| (term.into(), meaning.into()));
    let strategy =
        ("strategy".into(), "A way of answering. The command `thoughtloom strategies` describes each.".into());
    let entry = |(term, meaning): (String, String)| {
        format!("<dt>{}</dt><dd>{}</dd>\n", escape_markup(&term), escape_markup(&meaning))
    };
    [strategy].into_iter().chain(forms).chain(used).map(entry).collect()
}

fn figures((number, section): (usize, &Section)) -> String {
    let mut parts: Vec<_> = tables::of(section).iter().map(|each| table(each, number)).collect();
    let figure = plot::svg(section).map(|svg| format!("<h3>Score against spend, with the frontier</h3>\n{svg}\n"));
    parts.splice(parts.len().min(1)..parts.len().min(1), figure);
    format!("<section>\n<h2>{}</h2>\n{}</section>\n", escape_markup(&text::heading(section)), parts.concat())
}

fn table(table: &Table, section: usize) -> String {
    let class = |column: usize| if text::is_name(&table.header[column], column) { r#" class="name""# } else { "" };
    let heading = |(column, name): (usize, &String)| format!("<th{}>{}</th>", class(column), escape_markup(name));
    let cell = |(column, cell): (usize, &Cell)| match cell.heat {
        Some(heat) => format!(r#"<td class="heat" style="--heat:{heat:.2}">{}</td>"#, content(cell, section)),
        None => format!("<td{}>{}</td>", class(column), content(cell, section)),
    };
    let row = |row: &Vec<Cell>| format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>());
    format!(
        "<h3>{}</h3>\n<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>{}</tr>\n{}</table></div>\n{}",
        escape_markup(&table.title),
        table.header.iter().enumerate().map(heading).collect::<String>(),
        table.rows.iter().map(row).collect::<String>(),
        table.note.iter().map(|note| format!("<p class=\"note\">{}</p>\n", escape_markup(note))).collect::<String>()
    )
}

fn content(cell: &Cell, section: usize) -> String {
    let text = escape_markup(&cell.text);
    let Some(Value::Object(mut filter)) = cell.filter.clone() else { return text };
    filter.insert("section".into(), section.into());
    let filter = escape_markup(&Value::Object(filter).to_string());
    format!(r##"<a href="#questions" data-filter="{filter}" title="Show these questions">{text}</a>"##)
}
