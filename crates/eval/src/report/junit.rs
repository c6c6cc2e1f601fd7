//! The report as JUnit XML, which CI systems show.

use std::collections::HashSet;
use std::fmt::Write;

use thoughtloom_core::text::excerpt;
use thoughtloom_runner::{Grade, Result};
use thoughtloom_view::escape_markup;

use super::results::{self, ItemResult};
use super::runs::Report;
use super::summary::Summary;

struct Case {
    name: String,
    seconds: f64,
    /// The element that says what is amiss, its message and its text.
    fault: Option<(&'static str, String, String)>,
}

impl Report {
    /// A suite for each arm, and a case for each result.
    pub fn junit(&self) -> Result<String> {
        let mut xml = String::from("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"thoughtloom\">\n");
        for arm in self.arms() {
            let results = results::all(&self.files[arm.origin.file], arm.origin.arm)?;
            xml += &suite(&format!("{}: {}", arm.dataset, arm.label), &cases(arm, &results));
        }
        Ok(xml + "</testsuites>\n")
    }
}

/// With a baseline, only the items that got worse fail, and one more case is the comparison itself.
fn cases(arm: &Summary, results: &[ItemResult]) -> Vec<Case> {
    let changed = arm.baseline.iter().flat_map(|change| &change.changed);
    let worse: HashSet<_> = changed.filter(|item| item.after < item.before).map(|item| &item.item).collect();
    let case = |result: &ItemResult| {
        let (element, message) = match result.grade {
            Some(Grade::Correct) => ("", ""),
            None => ("skipped", "it met an outage"),
            Some(_) if arm.baseline.is_some() && !worse.contains(&result.item) => {
                ("skipped", "no worse than in the baseline")
            }
            Some(Grade::Failed) => ("error", "failed"),
            Some(grade) => ("failure", grade.name()),
        };
        let facts = [
            ("Question", Some(&result.question)),
            ("Reference", Some(&result.reference)),
            ("Answer", result.answer.as_ref()),
            ("Remark", result.remark.as_ref()),
        ];
        let lines: Vec<_> =
            facts.into_iter().filter_map(|(name, fact)| Some(format!("{name}: {}", text(fact?)))).collect();
        Case {
            name: if result.repeat == 0 {
                result.item.clone()
            } else {
                format!("{}, repeat {}", result.item, result.repeat)
            },
            seconds: f64::from(result.duration_ms) / 1000.0,
            fault: (!element.is_empty()).then(|| (element, message.into(), lines.join("\n"))),
        }
    };
    let comparison = arm.baseline.as_ref().map(|change| Case {
        name: "no regression".into(),
        seconds: 0.0,
        fault: change.regression.then(|| ("failure", change.sentence(&arm.label), String::new())),
    });
    comparison.into_iter().chain(results.iter().map(case)).collect()
}

fn suite(name: &str, cases: &[Case]) -> String {
    let name = text(name);
    let count =
        |kind| cases.iter().filter(|case| case.fault.as_ref().is_some_and(|(element, ..)| *element == kind)).count();
    let [failures, errors, skipped] = ["failure", "error", "skipped"].map(count);
    let mut xml = format!(
        "  <testsuite name=\"{name}\" tests=\"{}\" failures=\"{failures}\" errors=\"{errors}\" skipped=\"{skipped}\">\n",
        cases.len()
    );
    for Case { name: case, seconds, fault } in cases {
        let _ = write!(xml, r#"    <testcase classname="{name}" name="{}" time="{seconds:.3}">"#, text(case));
        if let Some((element, message, details)) = fault {
            let _ = write!(xml, r#"<{element} message="{}">{details}</{element}>"#, text(message));
        }
        xml += "</testcase>\n";
    }
    xml + "  </testsuite>\n"
}

/// XML cannot hold control characters, nor these two, even escaped.
fn text(text: &str) -> String {
    escape_markup(&excerpt(text, 2000).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}"))
}
