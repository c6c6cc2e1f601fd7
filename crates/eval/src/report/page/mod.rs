//! The report as one HTML file that loads nothing. It holds every result, and their traces in compressed chunks.

mod data;
mod sections;

use std::io::{self, Write};

use serde_json::json;
use thoughtloom_view::{PAGE_COLOURS, page_template};

use self::data::{write_json, write_results};
use super::runs::Report;

/// Browsers struggle with a page much larger than this. Later results give the command that opens their trace.
const MOST_TRACE_BYTES: usize = 200 << 20;

/// The CSS of a report, which needs that of the colours before it.
pub const PAGE_STYLE: &str = include_str!("page.css");

impl Report {
    /// Writes the page.
    pub fn html(&self, mut output: impl Write) -> io::Result<()> {
        let (head, tail) = include_str!("page.html").split_once("{data}").expect("the page has a place for its data");
        let (before, after) = head.split_once("{sections}").expect("the page has a place for its sections");
        let before = before.replace("{style}", &[PAGE_COLOURS, PAGE_STYLE].concat());
        write!(output, "{before}{}{after}", sections::html(&self.sections))?;

        let mut room = MOST_TRACE_BYTES;
        for (number, file) in self.files.iter().enumerate() {
            let places = self.sections.iter().enumerate().flat_map(|(at, section)| {
                let own = section.arms.iter().enumerate().filter(|(_, arm)| arm.origin.file == number);
                own.map(move |(place, arm)| (arm.origin.arm, [at, place]))
            });
            write_results(file, &places.collect(), &mut room, &mut output)?;
        }
        let sections = self.sections.iter().map(|section| {
            let arms = section
                .arms
                .iter()
                .map(|arm| json!({"label": arm.label, "file": self.files[arm.origin.file].path().to_string_lossy()}));
            json!({"dataset": section.dataset, "arms": arms.collect::<Vec<_>>()})
        });
        write_json(
            "about",
            &json!({"sections": sections.collect::<Vec<_>>(), "viewer": page_template()}),
            &mut output,
        )?;
        let script = concat!(include_str!("data.js"), include_str!("trace.js"), include_str!("questions.js"));
        output.write_all(tail.replace("{script}", script).as_bytes())?;
        output.flush()
    }
}
