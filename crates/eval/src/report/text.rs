//! The report for a terminal, as Markdown and as CSV.

use textwrap::core::display_width;
use thoughtloom_core::text::excerpt;
use thoughtloom_files::table::without_formula;

use super::section::Section;
use super::summary::Summary;
use super::tables::{self, Table};
use super::verdict::Verdict;

/// In a terminal, a breakdown is shown only up to this width.
const WIDEST: usize = 140;

pub(super) fn heading(section: &Section) -> String {
    let model =
        section.arms[0].model.as_ref().filter(|model| section.arms.iter().all(|arm| arm.model.as_ref() == Some(model)));
    excerpt(&model.map_or(section.dataset.clone(), |model| format!("{} on {model}", section.dataset)), 300)
}

fn cells(table: &Table) -> Vec<Vec<String>> {
    let header = table.header.iter().map(|name| excerpt(name, 200)).collect();
    [header]
        .into_iter()
        .chain(table.rows.iter().map(|row| row.iter().map(|cell| excerpt(&cell.text, 200)).collect()))
        .collect()
}

/// Names are set to the left, and figures to the right.
pub(super) fn is_name(header: &str, column: usize) -> bool {
    column == 0 || header == "against" || header.starts_with("answer ")
}

pub(super) fn terminal(section: &Section) -> String {
    let lay_out = |table: Table| {
        let rows = cells(&table);
        let widths: Vec<_> = (0..table.header.len())
            .map(|column| rows.iter().map(|row| display_width(&row[column])).max().unwrap_or(0))
            .collect();
        let pad = |(column, text): (usize, &String)| {
            let space = " ".repeat(widths[column] - display_width(text));
            if is_name(&table.header[column], column) { format!("  {text}{space}") } else { format!("  {space}{text}") }
        };
        let lines: Vec<String> = rows.iter().map(|row| row.iter().enumerate().map(pad).collect()).collect();
        let lines: Vec<_> = lines.iter().map(|line| line.trim_end()).chain(table.note.as_deref()).collect();
        (!table.is_detail && (!table.is_breakdown || display_width(lines[0]) <= WIDEST))
            .then(|| format!("{}\n{}\n\n", excerpt(&table.title, 300), lines.join("\n")))
    };
    let tables: String = tables::of(section).into_iter().filter_map(lay_out).collect();
    let options = textwrap::Options::new(100).word_splitter(textwrap::WordSplitter::NoHyphenation);
    let paragraph = |text: &String| textwrap::fill(&excerpt(text, usize::MAX), &options) + "\n";
    let verdict = format!("Verdict: {}", Verdict::of(section).text);
    let closing: String = [verdict].iter().chain(&section.against_baseline()).map(paragraph).collect();
    format!("== {} ==\n\n{tables}{closing}", heading(section))
}

pub(super) fn markdown(section: &Section) -> String {
    let escape = |text: &str| thoughtloom_core::pattern!(r"[\\`*_\[\]<>|#&~$!]").replace_all(text, r"\$0").into_owned();
    let lay_out = |table: Table| {
        let mut lines: Vec<_> =
            cells(&table).iter().map(|row| row.iter().map(|text| escape(text)).collect::<Vec<_>>()).collect();
        lines.insert(
            1,
            table
                .header
                .iter()
                .enumerate()
                .map(|(column, name)| if is_name(name, column) { "---" } else { "--:" }.into())
                .collect(),
        );
        format!(
            "### {}\n\n{}\n{}",
            escape(&excerpt(&table.title, 300)),
            lines.iter().map(|line| format!("| {} |\n", line.join(" | "))).collect::<String>(),
            table.note.iter().map(|note| format!("{note}\n\n")).collect::<String>()
        )
    };
    let tables: String = tables::of(section).into_iter().map(lay_out).collect();
    let paragraph = |text: &String| format!("\n{}\n", escape(&excerpt(text, usize::MAX)));
    let baseline: String = section.against_baseline().iter().map(paragraph).collect();
    format!(
        "## {}\n\n{tables}**Verdict:** {}\n{baseline}",
        escape(&heading(section)),
        escape(&excerpt(&Verdict::of(section).text, usize::MAX))
    )
}

/// A row for each arm, and a column for each metric that any has.
pub(super) fn csv<'a>(arms: impl Iterator<Item = &'a Summary> + Clone) -> String {
    const NAMES: [&str; 5] = ["dataset", "strategy", "model", "representation", "primary_metric"];
    const FIGURES: &str = "score low high constant_guess items correct wrong unparsed truncated failed pending cut_short calls input_tokens \
        output_tokens cached_tokens cost judge_tokens judge_cost median_ms p95_ms nodes_per_item complex_share";
    let metrics: std::collections::BTreeSet<_> =
        arms.clone().flat_map(|arm| arm.metrics.keys().map(String::as_str)).collect();
    let as_text = |text: &str| without_formula(&excerpt(text, usize::MAX)).into_owned();
    let has_prompts = arms.clone().any(|arm| arm.prompt.is_some());
    let row = |arm: &Summary| {
        let names = [
            Some(&arm.dataset),
            Some(&arm.strategy),
            arm.model.as_ref(),
            arm.representation.as_ref(),
            Some(&arm.primary_metric),
        ];
        let usage = arm.usage;
        let count = |count: u64| Some(count as f64);
        let figures = [arm.score(), arm.interval[0], arm.interval[1], arm.constant_guess].map(Some).into_iter();
        let figures = figures
            .chain(
                [
                    arm.items,
                    arm.correct,
                    arm.wrong,
                    arm.unparsed,
                    arm.truncated,
                    arm.failed,
                    arm.pending,
                    arm.cut_short.values().sum(),
                ]
                .map(count),
            )
            .chain([usage.calls, usage.input_tokens, usage.output_tokens, usage.cached_tokens].map(count))
            .chain([
                usage.cost,
                count(arm.judge_usage.total_tokens()),
                arm.judge_usage.cost,
                count(arm.median_ms),
                count(arm.p95_ms),
            ])
            .chain([Some(arm.nodes_per_item), arm.complex_share])
            .chain(metrics.iter().map(|&name| arm.metrics.get(name).copied()));
        let names = names.map(|name| name.map(|name| as_text(name))).into_iter();
        names
            .chain(figures.map(|figure| figure.map(|figure| figure.to_string())))
            .chain(has_prompts.then(|| arm.prompt.as_deref().map(as_text)))
            .map(Option::unwrap_or_default)
            .collect::<Vec<_>>()
    };
    let header = NAMES.into_iter().chain(FIGURES.split(' ')).chain(metrics.iter().copied());
    let header = header.chain(has_prompts.then_some("prompt")).map(as_text).collect();
    let mut writer = csv::Writer::from_writer(Vec::new());
    [header]
        .into_iter()
        .chain(arms.map(row))
        .try_for_each(|row: Vec<_>| writer.write_record(row))
        .expect("the rows are equally long");
    String::from_utf8_lossy(&writer.into_inner().expect("writing to memory cannot fail")).into()
}
