-- One way of answering a dataset. `representation` and `prompt` are empty where there is none, since NULLs are never equal.
CREATE TABLE arms (
    id INTEGER PRIMARY KEY,
    dataset INTEGER NOT NULL REFERENCES datasets ON DELETE CASCADE,
    strategy TEXT NOT NULL,
    model TEXT NOT NULL,
    representation TEXT NOT NULL,
    planned INTEGER NOT NULL,
    matched_by INTEGER REFERENCES arms,
    release TEXT NOT NULL,
    prompt_version INTEGER NOT NULL,
    prompt TEXT NOT NULL,
    UNIQUE (dataset, strategy, model, representation, prompt)
);
