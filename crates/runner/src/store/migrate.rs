//! Bringing an older run file up to date.

use std::collections::{BTreeSet, HashMap};

use rusqlite::{Connection, Transaction};
use serde_json::{Value, json};

use super::setting::{Scope, Setting, put_setting};

/// A column that a version added.
struct NewColumn {
    version: u32,
    table: &'static str,
    name: &'static str,
    kind: &'static str,
    /// Its value in older rows, in SQL.
    value: &'static str,
}

const NEW_COLUMNS: [NewColumn; 9] = [
    NewColumn { version: 2, table: "arms", name: "release", kind: "TEXT NOT NULL", value: "'0.1.0'" },
    NewColumn { version: 2, table: "arms", name: "prompt_version", kind: "INTEGER NOT NULL", value: "1" },
    NewColumn { version: 2, table: "outcomes", name: "thinking_tokens", kind: "INTEGER NOT NULL", value: "0" },
    NewColumn { version: 2, table: "outcomes", name: "scorer_version", kind: "INTEGER NOT NULL", value: "1" },
    NewColumn { version: 3, table: "outcomes", name: "tool_calls", kind: "INTEGER NOT NULL", value: "0" },
    NewColumn { version: 3, table: "outcomes", name: "confidence", kind: "REAL", value: "NULL" },
    NewColumn { version: 4, table: "arms", name: "prompt", kind: "TEXT NOT NULL", value: "''" },
    NewColumn { version: 4, table: "questions", name: "columns", kind: "TEXT", value: "NULL" },
    NewColumn { version: 4, table: "outcomes", name: "feedback", kind: "TEXT", value: "NULL" },
];

fn columns_since(version: u32) -> impl Iterator<Item = &'static NewColumn> {
    NEW_COLUMNS.iter().filter(move |column| column.version > version)
}

/// The agents that version 1's strategies had.
const AGENTS: &str = "aggregate answer classify conclude decomposer evaluate executor extend feedback generate generator \
    guide open open-nested propose refine revise score selector triage value";

/// Lets queries read an older version as if it were current. Views that last as long as the connection hide the old tables.
pub(super) fn read_as_current(connection: &Connection, version: u32) -> rusqlite::Result<()> {
    connection.pragma_update(None, "temp_store", "memory")?;
    for table in ["arms", "questions", "outcomes"] {
        let columns = columns_since(version).filter(|column| column.table == table);
        let added: String = columns.map(|column| format!(", {} AS {}", column.value, column.name)).collect();
        connection.execute_batch(&format!("CREATE TEMP VIEW {table} AS SELECT *{added} FROM main.{table}"))?;
    }
    if version > 1 {
        return Ok(());
    }
    // A report needs only the settings that say how a dataset is marked.
    connection.execute_batch(
        "CREATE TEMP VIEW settings AS
        SELECT kinds.column1 AS name, datasets.name AS dataset, '' AS strategy, '' AS model, json_quote(value) AS json
        FROM (VALUES ('dataset_kind', '--dataset'), ('scorer', '--scorer')) AS kinds, datasets
        JOIN main.settings AS old ON old.name = kinds.column2 || ' for ' || datasets.name",
    )
}

pub(super) fn from_version(transaction: &Transaction<'_>, version: u32) -> rusqlite::Result<()> {
    transaction.execute_batch("DROP VIEW totals; DROP VIEW results; DROP VIEW calls")?;
    for NewColumn { table, name, kind, value, .. } in columns_since(version) {
        transaction.execute_batch(&format!("ALTER TABLE {table} ADD COLUMN {name} {kind} DEFAULT {value}"))?;
    }
    if version == 1 {
        type_the_settings(transaction)?;
    }
    // Version 4 made the prompt part of an arm's unique key, and SQLite changes a key only by making the table anew.
    transaction.execute_batch(concat!(
        "CREATE TABLE old_arms AS SELECT * FROM arms; DROP TABLE arms;",
        include_str!("arms.sql"),
        "INSERT INTO arms SELECT * FROM old_arms; DROP TABLE old_arms;"
    ))?;
    transaction.execute_batch(include_str!("views.sql"))
}

/// Version 1 keyed its settings by sentences.
fn type_the_settings(transaction: &Transaction<'_>) -> rusqlite::Result<()> {
    let sentences: HashMap<String, String> = pairs(transaction, "SELECT name, value FROM settings")?;
    transaction.execute_batch(concat!("DROP TABLE settings;", include_str!("settings.sql")))?;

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
