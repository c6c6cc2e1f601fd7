//! Scores by the values in a column of the user's table.

use std::collections::{BTreeMap, BTreeSet};

use thoughtloom_files::table::words;
use thoughtloom_hints::Hint;
use thoughtloom_runner::{MET_OUTAGE, Result, RunError, RunFile};

use super::runs::Report;
use super::summary::Slice;

/// These have a breakdown whether or not it is asked for.
const ALWAYS: [&str; 3] = ["task", "split", "size"];

impl Report {
    /// Adds a breakdown by a column of the user's table.
    pub fn by(mut self, column: &str) -> Result<Self> {
        let mut known = BTreeSet::new();
        for file in &self.files {
            let query = "SELECT key FROM (SELECT columns FROM questions GROUP BY dataset), json_each(columns)";
            known.extend(file.rows::<(String,), Vec<_>>(query, [])?.into_iter().map(|(name,)| name));
        }
        let Some(name) = known.iter().find(|name| words(name) == words(column)) else {
            if ALWAYS.contains(&column) {
                return Ok(self);
            }
            let cure = match Vec::from_iter(known).join(", ") {
                none if none.is_empty() => "only a table of your own has any, once `eval` has read it".into(),
                names => format!("choose one of {names}"),
            };
            return Err(RunError::Input(format!("{} names no column; {cure}", Hint::By.set_to(column))));
        };
        for arm in self.sections.iter_mut().flat_map(|section| &mut section.arms) {
            arm.columns.insert(name.clone(), slices(&self.files[arm.origin.file], arm.origin.arm, name)?);
        }
        Ok(self)
    }
}

fn slices(file: &RunFile, arm: i64, column: &str) -> Result<BTreeMap<String, Slice>> {
    let query = format!(
        "SELECT cell.value, count(*), avg(coalesce(new_score, score))
        FROM outcomes JOIN questions ON questions.id = question LEFT JOIN remarks ON outcome = outcomes.id, json_each(columns) AS cell
        WHERE arm = ?1 AND cell.key = ?2 AND NOT {MET_OUTAGE} GROUP BY 1"
    );
    let rows: Vec<(String, u32, f64)> = file.rows(&query, (arm, column))?;
    Ok(rows.into_iter().map(|(value, items, score)| (value, Slice { items: items.into(), score })).collect())
}
