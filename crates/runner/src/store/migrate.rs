//! Bringing a run file of version 1 up to date.

use std::collections::{BTreeSet, HashMap};

use rusqlite::{Connection, Transaction};
use serde_json::{Value, json};

use super::setting::{Scope, Setting, put_setting};

/// The columns that version 2 added: each one's table, name and type, and its value in older rows.
const NEW_COLUMNS: [[&str; 4]; 4] = [
    ["arms", "release", "TEXT", "'0.1.0'"],
    ["arms", "prompt_version", "INTEGER", "1"],
    ["outcomes", "thinking_tokens", "INTEGER", "0"],
    ["outcomes", "scorer_version", "INTEGER", "1"],
];

/// The agents that version 1's strategies had.
const AGENTS: &str = "aggregate answer classify conclude decomposer evaluate executor extend feedback generate generator \
    guide open open-nested propose refine revise score selector triage value";

/// Lets queries read version 1 as if it were current. Views that last as long as the connection hide the old tables.
pub(super) fn read_as_current(connection: &Connection) -> rusqlite::Result<()> {
    connection.pragma_update(None, "temp_store", "memory")?;
    for columns in NEW_COLUMNS.chunk_by(|a, b| a[0] == b[0]) {
        let added: Vec<_> = columns.iter().map(|[_, name, _, value]| format!("{value} AS {name}")).collect();
        let table = columns[0][0];
        let added = added.join(", ");
        connection.execute_batch(&format!("CREATE TEMP VIEW {table} AS SELECT *, {added} FROM main.{table}"))?;
    }
    // A report needs only the settings that say how a dataset is marked.
    connection.execute_batch(
        "CREATE TEMP VIEW settings AS
        SELECT kinds.column1 AS name, datasets.name AS dataset, json_quote(value) AS json
        FROM (VALUES ('dataset_kind', '--dataset'), ('scorer', '--scorer')) AS kinds, datasets
        JOIN main.settings AS old ON old.name = kinds.column2 || ' for ' || datasets.name",
    )
}

pub(super) fn from_version_1(transaction: &Transaction<'_>) -> rusqlite::Result<()> {
    let sentences: HashMap<String, String> = pairs(transaction, "SELECT name, value FROM settings")?;
    transaction.execute_batch("DROP VIEW totals; DROP VIEW results; DROP VIEW calls; DROP TABLE settings")?;
    for [table, name, kind, value] in NEW_COLUMNS {
        transaction.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {name} {kind} NOT NULL DEFAULT {value}"))?;
    }
    transaction.execute_batch(concat!(include_str!("settings.sql"), include_str!("views.sql")))?;

    // Names may hold any words, so the sentences are written again from the arms, and never parsed.
    let datasets: BTreeSet<(String, String)> = pairs(transaction, "SELECT name, metrics FROM datasets")?;
    let arms: BTreeSet<(String, String)> = pairs(transaction, "SELECT strategy, model FROM arms")?;
    let mut scopes = vec![Scope::default()];
    scopes.extend(datasets.iter().map(|(dataset, _)| Scope { dataset, ..Scope::default() }));
    for (strategy, model) in &arms {
        scopes.push(Scope { model, ..Scope::default() });
        let agents = AGENTS.split_whitespace().chain([""]);
        scopes.extend(agents.map(|agent| Scope { strategy, model, agent, dataset: "" }));
    }
    for scope in scopes {
        for (setting, sentence) in sentences_of(scope) {
            if let Some(value) = sentences.get(&sentence) {
                put_setting(transaction, setting, scope, &typed(setting, value))?;
            }
        }
    }
    Ok(())
}

fn pairs<Pairs: FromIterator<(String, String)>>(connection: &Connection, query: &str) -> rusqlite::Result<Pairs> {
    connection.prepare(query)?.query_map([], |row| row.try_into())?.collect()
}

/// The names under which version 1 stored the settings of a scope. They are its format, so they never change.
fn sentences_of(Scope { dataset, strategy, model, agent }: Scope<'_>) -> Vec<(Setting, String)> {
    use Setting::*;
    let flags = |flags: &[(Setting, &str)], ending: &str| {
        flags.iter().map(|&(setting, flag)| (setting, format!("{flag}{ending}"))).collect()
    };
    if !agent.is_empty() {
        let ending = format!(" for {agent} in {strategy} on {model}");
        flags(&[(AgentModel, "--agent-model"), (AgentInstruction, "--agent-instruction")], &ending)
    } else if !strategy.is_empty() {
        vec![(Selector, format!("the hash of the selector in {strategy} on {model}"))]
    } else if !model.is_empty() {
        let identity = (Identity, "the --base-url, weights or --context-window of ");
        flags(&[identity, (MaxOutputTokens, "--max-output-tokens for "), (Price, "the price of ")], model)
    } else if !dataset.is_empty() {
        let of_dataset = [
            (DatasetKind, "--dataset"),
            (Metrics, "--scorer and --judge"),
            (Scorer, "--scorer"),
            (Unshuffled, "--unshuffled"),
            (Judge, "--judge"),
        ];
        flags(&of_dataset, &format!(" for {dataset}"))
    } else {
        let of_run = [
            (Seed, "--seed"),
            (MaxCalls, "--max-calls"),
            (MaxTotalTokens, "--max-total-tokens"),
            (MaxCost, "--max-cost"),
            (TimeoutSeconds, "--timeout"),
        ];
        flags(&of_run, "")
    }
}

/// A value as version 1 wrote it, in its type.
fn typed(setting: Setting, text: &str) -> Value {
    use Setting::*;
    let parsed = match (setting, text) {
        (_, "not set" | "no price" | "its own" | "the main model") => Some(Value::Null),
        (MaxCost | TimeoutSeconds, _) => text.trim_end_matches(" s").parse::<f64>().ok().map(|number| json!(number)),
        (Seed | MaxCalls | MaxTotalTokens | MaxOutputTokens | Price | Unshuffled, _) => serde_json::from_str(text).ok(),
        _ => None,
    };
    parsed.unwrap_or_else(|| text.into())
}
