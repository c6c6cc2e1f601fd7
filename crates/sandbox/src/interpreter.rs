//! Running a program on Monty, in this process.

use monty::MontyRepl;
use monty_types::{CompileOptions, ExcType, MontyException, MontyObject, PrintWriter, ResourceLimits, ResourceTracker};
use serde_json::Value;

use crate::modules::{self, OPERATORS, PRELUDE};
use crate::protocol::{Limits, Outcome, Program};
use crate::rewrite::{self, Rewritten};

/// Ten times CPython's, since models search graphs by recursion.
const DEEPEST_CALL: usize = 10_000;

/// Monty's own operators are several times as fast as ours, so they are tried first. A program has no effects to repeat.
pub(crate) fn run(program: &Program, limits: &Limits) -> Outcome {
    let has_overloads = ["fractions", "__lt__", "__bool__"].iter().any(|sign| program.source.contains(sign));
    match attempt(program, limits, has_overloads) {
        Err(error) if !has_overloads && error.contains("TypeError") && error.contains("supported") => {
            attempt(program, limits, true)
        }
        outcome => outcome,
    }
}

fn attempt(program: &Program, limits: &Limits, overloads_operators: bool) -> Outcome {
    let rewritten = rewrite::program(program, overloads_operators)?;
    let resources = ResourceLimits::default().max_recursion_depth(DEEPEST_CALL).max_memory(limits.memory);
    let mut repl = MontyRepl::new("program.py", ResourceTracker::new(resources), CompileOptions::default());

    let mut preparations = vec![PRELUDE.to_owned()];
    if overloads_operators {
        preparations.push(OPERATORS.into());
    }
    for module in &rewritten.imports {
        preparations.push(rewrite::module(module, overloads_operators)?);
    }
    preparations.push(program.setup.clone());
    let data = vec![("_data".into(), object(program.data.clone()))];
    repl.feed_run(&preparations.join("\n"), data, PrintWriter::Disabled).map_err(|error| error.summary())?;

    let mut output = String::new();
    match repl.feed_run(&rewritten.source, Vec::new(), PrintWriter::CollectString(&mut output, Some(limits.output))) {
        Err(error) if error.exc_type() != ExcType::SystemExit => {
            let is_flood =
                error.exc_type() == ExcType::MemoryError && error.summary().contains(&limits.output.to_string());
            if is_flood {
                return Err(format!("the program printed more than {} KiB", limits.output >> 10));
            }
            Err(explain(&error, &program.source, &rewritten))
        }
        _ => Ok(output),
    }
}

/// The error with the line of the program that raised it and, for a module's missing name, the names that it has.
fn explain(error: &MontyException, source: &str, rewritten: &Rewritten) -> String {
    let mut message = error.summary().replace("The monty syntax parser does not yet support", "this Python has no");
    if let Some(module) = modules::lacking_a_name(&message) {
        message += &format!("; it has {}", module.exports().join(", "));
    }
    // The first frame is the program's own. Later ones may be in the modules that we supply.
    let own = error.traceback().first().map(|frame| &frame.filename);
    let Some(frame) = error.traceback().iter().rfind(|frame| Some(&frame.filename) == own) else { return message };
    let line = rewritten.original_line(frame.start.line as usize);
    match source.lines().nth(line.saturating_sub(1)) {
        Some(text) => format!("line {line}: {}\n{message}", text.trim()),
        None => message,
    }
}

fn object(value: Value) -> MontyObject {
    match value {
        Value::Null => MontyObject::None,
        Value::Bool(truth) => MontyObject::Bool(truth),
        Value::Number(number) => match number.as_i64() {
            Some(whole) => MontyObject::Int(whole),
            None => MontyObject::Float(number.as_f64().unwrap_or(f64::NAN)),
        },
        Value::String(text) => MontyObject::String(text),
        Value::Array(items) => MontyObject::List(items.into_iter().map(object).collect()),
        Value::Object(fields) => {
            let pairs: Vec<_> =
                fields.into_iter().map(|(name, field)| (MontyObject::String(name), object(field))).collect();
            MontyObject::Dict(pairs.into())
        }
    }
}
