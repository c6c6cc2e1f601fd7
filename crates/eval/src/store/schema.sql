-- Version 1 of the run file. The views are its public face, and docs/run-files.md describes them.

CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);

-- One row: the dollars that every call so far has cost, whether or not its item was finished.
CREATE TABLE ledger (cost REAL NOT NULL);
INSERT INTO ledger VALUES (0);

CREATE TABLE models (name TEXT PRIMARY KEY, configuration TEXT NOT NULL);

CREATE TABLE datasets (id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, metrics TEXT NOT NULL);

CREATE TABLE questions (
    id INTEGER PRIMARY KEY,
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    name TEXT NOT NULL,
    fingerprint INTEGER NOT NULL,
    cluster INTEGER NOT NULL,
    task TEXT,
    graph_type TEXT,
    split TEXT,
    size INTEGER,
    excerpt TEXT NOT NULL,
    reference TEXT NOT NULL,
    is_commonest INTEGER NOT NULL,
    content TEXT NOT NULL,
    UNIQUE (dataset, name)
);

-- One way of answering a dataset. `representation` is empty where there is none, since NULLs are never equal.
CREATE TABLE arms (
    id INTEGER PRIMARY KEY,
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    strategy TEXT NOT NULL,
    model TEXT NOT NULL,
    representation TEXT NOT NULL,
    planned INTEGER NOT NULL,
    matched_by INTEGER REFERENCES arms,
    UNIQUE (dataset, strategy, model, representation)
);

CREATE TABLE outcomes (
    id INTEGER PRIMARY KEY,
    arm INTEGER NOT NULL REFERENCES arms ON DELETE CASCADE,
    question INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    grade TEXT NOT NULL,
    score REAL NOT NULL,
    metrics TEXT NOT NULL,
    answer TEXT,
    extracted TEXT,
    stop TEXT,
    reason TEXT,
    calls INTEGER NOT NULL,
    input_tokens INTEGER NOT NULL,
    output_tokens INTEGER NOT NULL,
    cached_tokens INTEGER NOT NULL,
    cost REAL,
    judge_usage TEXT,
    duration_ms INTEGER NOT NULL,
    nodes INTEGER NOT NULL,
    classified_nodes INTEGER NOT NULL,
    complex_nodes INTEGER NOT NULL,
    UNIQUE (arm, question, repeat)
);

-- A trace without its prompts' parts and schemas, which are lists of ids in `parts`.
CREATE TABLE traces (
    outcome INTEGER PRIMARY KEY REFERENCES outcomes ON DELETE CASCADE,
    trace TEXT NOT NULL,
    parts TEXT NOT NULL,
    schemas TEXT NOT NULL
);

CREATE TABLE parts (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, json TEXT NOT NULL);

-- The replies to items that are unfinished, or that met an outage and may be run again.
CREATE TABLE journal (
    arm INTEGER NOT NULL,
    question INTEGER NOT NULL,
    repeat INTEGER NOT NULL,
    key BLOB NOT NULL,
    reply TEXT NOT NULL,
    latency_ms INTEGER NOT NULL,
    PRIMARY KEY (arm, question, repeat, key)
) WITHOUT ROWID;

-- While workers have work from this file: one row of what they were given, and each range that has come back.
CREATE TABLE shipment (terms TEXT NOT NULL);
CREATE TABLE merged (number INTEGER PRIMARY KEY, results INTEGER NOT NULL);

CREATE VIEW results AS
SELECT
    outcomes.id AS result, datasets.name AS dataset, strategy, model, nullif(representation, '') AS representation,
    questions.name AS item, repeat, task, graph_type, split, size, excerpt AS question, reference, answer, extracted,
    grade, score, outcomes.metrics, stop, reason, calls, input_tokens, output_tokens, cached_tokens, cost,
    judge_usage, duration_ms, nodes, classified_nodes, complex_nodes
FROM outcomes
JOIN arms ON arms.id = arm
JOIN datasets ON datasets.id = arms.dataset
JOIN questions ON questions.id = outcomes.question;

CREATE VIEW totals AS
SELECT
    dataset, strategy, model, representation, count(*) AS items, sum(grade = 'correct') AS correct,
    sum(grade = 'wrong') AS wrong, sum(grade = 'unparsed') AS unparsed, sum(grade = 'truncated') AS truncated,
    sum(grade = 'failed') AS failed, avg(score) AS score, sum(calls) AS calls, sum(input_tokens) AS input_tokens,
    sum(output_tokens) AS output_tokens, CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost
FROM results
GROUP BY dataset, strategy, model, representation;

CREATE VIEW calls AS
SELECT
    outcome AS result, call.key AS number, json_extract(call.value, '$.agent') AS agent,
    json_extract(call.value, '$.model') AS model, json_extract(call.value, '$.reply') AS reply,
    json_extract(call.value, '$.error') AS error, json_extract(call.value, '$.usage.input_tokens') AS input_tokens,
    json_extract(call.value, '$.usage.output_tokens') AS output_tokens, json_extract(call.value, '$.usage.cost') AS cost,
    json_extract(call.value, '$.latency_ms') AS latency_ms
FROM traces, json_each(trace, '$.calls') AS call;
