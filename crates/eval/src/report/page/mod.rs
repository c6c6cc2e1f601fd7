//! The report as one HTML file that loads nothing. It holds every result, and their traces in compressed chunks.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_runner::RunFile;
use thoughtloom_view::{PAGE_COLOURS, escape_markup, page_data, page_template};

use super::runs::Report;
use super::section::Section;
use super::tables::{self, Table};
use super::verdict::Verdict;
use super::{plot, text};

/// Traces are compressed this many at a time. Those of one item are neighbours, so they share most of their text.
const CHUNK: usize = 32;
/// Browsers struggle with a page much larger than this. Later results give the command that opens their trace.
const MOST_TRACE_BYTES: usize = 200 << 20;

/// A result's number and arm; its item, task, question, reference, answer and grade; and its calls.
type Listed = (i64, i64, String, Option<String>, String, String, String, String, i64);

impl Report {
    /// Writes the page.
    pub fn html(&self, mut output: impl Write) -> io::Result<()> {
        let (head, tail) = include_str!("page.html").split_once("{data}").expect("the page has a place for its data");
        let (before, after) = head.split_once("{sections}").expect("the page has a place for its sections");
        let sections: String = self.sections.iter().map(section).collect();
        write!(
            output,
            "{}{sections}{after}",
            before.replace("{style}", &[PAGE_COLOURS, include_str!("page.css")].concat())
        )?;

        let mut room = MOST_TRACE_BYTES;
        for (number, file) in self.files.iter().enumerate() {
            let places = self.arms().enumerate().filter(|(_, arm)| arm.origin.file == number);
            write_results(file, &places.map(|(place, arm)| (arm.origin.arm, place)).collect(), &mut room, &mut output)?;
        }
        let arms: Vec<_> = self
            .arms()
            .map(|arm| json!([arm.dataset, arm.label, self.files[arm.origin.file].path().to_string_lossy()]))
            .collect();
        write_json("about", &json!({"arms": arms, "viewer": page_template()}), &mut output)?;
        output.write_all(tail.replace("{script}", include_str!("page.js")).as_bytes())?;
        output.flush()
    }
}

/// Writes chunks of results, each followed by its traces while there is room.
fn write_results(
    file: &RunFile,
    places: &HashMap<i64, usize>,
    room: &mut usize,
    output: &mut impl Write,
) -> io::Result<()> {
    let order: Vec<(i64,)> =
        file.rows("SELECT id FROM outcomes ORDER BY question, arm, repeat", []).map_err(io::Error::other)?;
    for chunk in order.chunks(CHUNK) {
        let query = "SELECT outcomes.id, arm, name, task, excerpt, reference,
                coalesce(iif(new_grade IS NULL, extracted, new_extracted), answer, reason, ''), coalesce(new_grade, grade), calls
            FROM json_each(?1) JOIN outcomes ON outcomes.id = value JOIN questions ON questions.id = question
            LEFT JOIN remarks ON outcome = outcomes.id ORDER BY key";
        let ids = json!(chunk.iter().map(|&(id,)| id).collect::<Vec<_>>()).to_string();
        let mut rows: Vec<Listed> = file.rows(query, [ids]).map_err(io::Error::other)?;
        // An evaluation may have added arms since the report was read.
        rows.retain(|row| places.contains_key(&row.1));
        let shown = rows.iter().map(|(id, arm, item, task, question, reference, answer, grade, calls)| {
            json!([
                id,
                places[arm],
                item,
                task,
                excerpt(question, 120),
                excerpt(reference, 60),
                excerpt(answer, 120),
                grade,
                calls
            ])
        });
        write_json("results", &shown.collect(), output)?;
        if *room > 0 {
            // A damaged trace leaves its line empty, and `view` then says what is wrong with it.
            let line = |row: &Listed| file.trace(row.0).map(|trace| page_data(&trace)).unwrap_or_default();
            let traces: Vec<_> = rows.iter().map(line).collect();
            let mut zipped = GzEncoder::new(Vec::new(), Compression::fast());
            zipped.write_all(traces.join("\n").as_bytes())?;
            let encoded = BASE64_STANDARD.encode(zipped.finish()?);
            *room = room.saturating_sub(encoded.len());
            writeln!(output, r#"<script class="traces" type="text/plain">{encoded}</script>"#)?;
        }
    }
    Ok(())
}

/// With no `<` in it, the data cannot close its own element.
fn write_json(class: &str, data: &Value, output: &mut impl Write) -> io::Result<()> {
    writeln!(
        output,
        r#"<script class="{class}" type="application/json">{}</script>"#,
        data.to_string().replace('<', "\\u003c")
    )
}

fn section(section: &Section) -> String {
    let mut parts: Vec<_> = tables::of(section).iter().map(table).collect();
    let figure = plot::svg(section).map(|svg| format!("<h3>Score against spend, with the frontier</h3>\n{svg}\n"));
    parts.splice(parts.len().min(1)..parts.len().min(1), figure);
    let heading = escape_markup(&text::heading(section));
    let verdict = escape_markup(&Verdict::of(section).text);
    format!(
        "<section>\n<h2>{heading}</h2>\n{}<p class=\"verdict\"><b>Verdict.</b> {verdict}</p>\n</section>\n",
        parts.concat()
    )
}

fn table(table: &Table) -> String {
    let class = |column: usize| if text::is_name(&table.header[column], column) { r#" class="name""# } else { "" };
    let header: String = table
        .header
        .iter()
        .enumerate()
        .map(|(column, name)| format!("<th{}>{}</th>", class(column), escape_markup(name)))
        .collect();
    let cell = |(column, cell): (usize, &tables::Cell)| match cell.heat {
        Some(heat) => format!(r#"<td class="heat" style="--heat:{heat:.2}">{}</td>"#, escape_markup(&cell.text)),
        None => format!("<td{}>{}</td>", class(column), escape_markup(&cell.text)),
    };
    let rows: String = table
        .rows
        .iter()
        .map(|row| format!("<tr>{}</tr>\n", row.iter().enumerate().map(cell).collect::<String>()))
        .collect();
    format!(
        "<h3>{}</h3>\n<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>{header}</tr>\n{rows}</table></div>\n",
        table.title
    )
}
