-- The tables of a run file, but for its settings and its arms.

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
    columns TEXT,
    UNIQUE (dataset, name)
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
    thinking_tokens INTEGER NOT NULL,
    scorer_version INTEGER NOT NULL,
    tool_calls INTEGER NOT NULL,
    confidence REAL,
    feedback TEXT,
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
