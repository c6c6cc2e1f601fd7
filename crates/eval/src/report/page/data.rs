//! The questions, results and traces that the page's script lists.

use std::collections::HashMap;
use std::io::{self, Write};

use base64::prelude::{BASE64_STANDARD, Engine};
use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};
use thoughtloom_core::text::excerpt;
use thoughtloom_runner::{MET_OUTAGE, RunFile};
use thoughtloom_view::page_data;

/// Traces are compressed this many at a time. Those of one item are neighbours, so they share most of their text.
const CHUNK: usize = 32;
/// Of a question, which is searched.
const LONGEST_QUESTION: usize = 20_000;

/// A result's number, arm and question; its grade, score, answer and remark; and what the page says of its question, as JSON.
type Listed = (i64, i64, i64, String, f64, String, String, String);

/// Writes chunks of results, each followed by its traces while there is room. `places` has each arm's section and column.
pub(super) fn write_results(
    file: &RunFile,
    places: &HashMap<i64, [usize; 2]>,
    room: &mut usize,
    output: &mut impl Write,
) -> io::Result<()> {
    // A file keeps only the start of a question, and its trace has the rest.
    let query = format!(
        "SELECT outcomes.id, arm, question, iif({MET_OUTAGE}, 'outage', coalesce(new_grade, grade)), coalesce(new_score, score),
            coalesce(iif(new_grade IS NULL, extracted, new_extracted), answer, ''), coalesce(feedback, reason, ''),
            json_object('item', name, 'reference', reference, 'size', size,
                'cells', json_patch(json_object('task', task, 'split', split), coalesce(columns, '{{}}')),
                'text', coalesce((SELECT substr(trace ->> 'question', 1, {LONGEST_QUESTION}) FROM traces
                    WHERE excerpt LIKE '%…' AND traces.outcome = outcomes.id AND json_valid(trace)), excerpt))
        FROM json_each(?1) AS wanted JOIN outcomes ON outcomes.id = wanted.value JOIN questions ON questions.id = question
        LEFT JOIN remarks ON remarks.outcome = outcomes.id ORDER BY wanted.key"
    );
    let order: Vec<(i64,)> =
        file.rows("SELECT id FROM outcomes ORDER BY question, arm, repeat", []).map_err(io::Error::other)?;
    let mut last_question = None;
    for chunk in order.chunks(CHUNK) {
        let ids = json!(chunk.iter().map(|&(id,)| id).collect::<Vec<_>>()).to_string();
        let mut rows: Vec<Listed> = file.rows(&query, [ids]).map_err(io::Error::other)?;
        // An evaluation may have added arms since the report was read.
        rows.retain(|row| places.contains_key(&row.1));
        let shown = rows.iter().map(|(id, arm, question, grade, score, answer, remark, about)| {
            let is_first = last_question.replace(*question) != Some(*question);
            let about = is_first.then(|| serde_json::from_str::<Value>(about).ok());
            json!([id, places[arm], grade, score, excerpt(answer, 200), excerpt(remark, 600), about])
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
pub(super) fn write_json(class: &str, data: &Value, output: &mut impl Write) -> io::Result<()> {
    let data = data.to_string().replace('<', "\\u003c");
    writeln!(output, r#"<script class="{class}" type="application/json">{data}</script>"#)
}
