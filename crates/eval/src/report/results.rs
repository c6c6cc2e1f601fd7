//! An arm's results, one by one.

use std::ops::ControlFlow;

use thoughtloom_runner::{Grade, MET_OUTAGE, Result, RunFile};

/// One result, with any newer marks that the report has given it.
#[derive(Debug, Clone)]
pub(super) struct ItemResult {
    pub item: String,
    pub fingerprint: i64,
    pub repeat: u32,
    /// `None` if it met an outage.
    pub grade: Option<Grade>,
    pub score: f64,
    /// Its start.
    pub question: String,
    pub reference: String,
    /// The part of the answer that was compared, or else all of it.
    pub answer: Option<String>,
    /// What the scorer said, or why there is no answer.
    pub remark: Option<String>,
    pub has_task: bool,
    pub duration_ms: u32,
}

/// Visits them by item and repeat, until `visit` breaks.
pub(super) fn visit(file: &RunFile, arm: i64, mut visit: impl FnMut(ItemResult) -> ControlFlow<()>) -> Result {
    let query = format!(
        "SELECT name, fingerprint, repeat, iif({MET_OUTAGE}, '', coalesce(new_grade, grade)), coalesce(new_score, score), excerpt,
            reference, coalesce(iif(new_grade IS NULL, extracted, new_extracted), answer), coalesce(feedback, reason),
            task IS NOT NULL, duration_ms
        FROM outcomes JOIN questions ON questions.id = question LEFT JOIN remarks ON outcome = outcomes.id
        WHERE arm = ?1 ORDER BY question, repeat"
    );
    file.with(|connection| {
        let mut statement = connection.prepare(&query)?;
        let mut rows = statement.query([arm])?;
        while let Some(row) = rows.next()? {
            let (item, fingerprint, repeat, grade, score, question, reference, answer, remark, has_task, duration_ms) =
                row.try_into()?;
            let grade = String::as_str(&grade).parse().ok();
            let result = ItemResult {
                item,
                fingerprint,
                repeat,
                grade,
                score,
                question,
                reference,
                answer,
                remark,
                has_task,
                duration_ms,
            };
            if visit(result).is_break() {
                break;
            }
        }
        Ok(())
    })
}

pub(super) fn all(file: &RunFile, arm: i64) -> Result<Vec<ItemResult>> {
    let mut results = Vec::new();
    visit(file, arm, |result| {
        results.push(result);
        ControlFlow::Continue(())
    })?;
    Ok(results)
}
