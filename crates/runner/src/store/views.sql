-- The run file's public face, which docs/run-files.md describes. New columns go at the end.

CREATE VIEW results AS
SELECT
    outcomes.id AS result, datasets.name AS dataset, strategy, model, nullif(representation, '') AS representation,
    questions.name AS item, repeat, task, graph_type, split, size, excerpt AS question, reference, answer, extracted,
    grade, score, outcomes.metrics, stop, reason, calls, input_tokens, output_tokens, cached_tokens, cost,
    judge_usage, duration_ms, nodes, classified_nodes, complex_nodes,
    thinking_tokens, release, prompt_version, scorer_version, tool_calls, confidence,
    nullif(prompt, '') AS prompt, feedback, columns
FROM outcomes
JOIN arms ON arms.id = arm
JOIN datasets ON datasets.id = arms.dataset
JOIN questions ON questions.id = outcomes.question;

CREATE VIEW totals AS
SELECT
    dataset, strategy, model, representation, count(*) AS items, sum(grade = 'correct') AS correct,
    sum(grade = 'wrong') AS wrong, sum(grade = 'unparsed') AS unparsed, sum(grade = 'truncated') AS truncated,
    sum(grade = 'failed') AS failed, avg(score) AS score, sum(calls) AS calls, sum(input_tokens) AS input_tokens,
    sum(output_tokens) AS output_tokens, CASE WHEN count(cost) = count(*) THEN sum(cost) END AS cost, prompt
FROM results
WHERE NOT (stop IS 'outage' OR (grade = 'failed' AND answer IS NOT NULL))
GROUP BY dataset, strategy, model, representation, prompt;

CREATE VIEW calls AS
SELECT
    outcome AS result, call.key AS number, json_extract(call.value, '$.agent') AS agent,
    json_extract(call.value, '$.model') AS model, json_extract(call.value, '$.reply') AS reply,
    json_extract(call.value, '$.error') AS error, json_extract(call.value, '$.usage.input_tokens') AS input_tokens,
    json_extract(call.value, '$.usage.output_tokens') AS output_tokens, json_extract(call.value, '$.usage.cost') AS cost,
    json_extract(call.value, '$.latency_ms') AS latency_ms, json_extract(call.value, '$.thinking') AS thinking
FROM traces, json_each(trace, '$.calls') AS call;
