-- What may not change once there are replies in its scope. An empty part of the scope stands for all.
CREATE TABLE settings (
    name TEXT NOT NULL,
    dataset TEXT NOT NULL,
    strategy TEXT NOT NULL,
    model TEXT NOT NULL,
    agent TEXT NOT NULL,
    json TEXT NOT NULL,
    PRIMARY KEY (name, dataset, strategy, model, agent)
);
