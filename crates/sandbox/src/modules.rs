//! The modules that a program may import.

use ruff_python_ast::{Expr, Stmt};

/// Builtins that Monty lacks, and what rewritten statements call.
pub(crate) const PRELUDE: &str = include_str!("python/prelude.py");

/// What rewritten operators call, and builtins that use them.
pub(crate) const OPERATORS: &str = include_str!("python/operators.py");

/// Monty's own. Its `os` and `pathlib` are left out, though they would reach nothing.
pub(crate) const NATIVE: [&str; 6] = ["dataclasses", "datetime", "json", "re", "typing", "unicodedata"];

macro_rules! supplied {
    ($($name:literal)*) => {
        &[$(Module { name: $name, source: include_str!(concat!("python/", $name, ".py")) }),*]
    };
}

const SUPPLIED: &[Module] = supplied! {
    "bisect" "collections" "copy" "fractions" "functools" "heapq" "itertools" "math" "operator" "random" "statistics"
    "string" "sys"
};

/// A module that we write in Python. Its own imports are of Monty's modules, which it may extend under the same name.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Module {
    pub name: &'static str,
    pub source: &'static str,
}

/// Every module that can be imported, in alphabetical order.
pub fn module_names() -> Vec<&'static str> {
    let mut names: Vec<_> = SUPPLIED.iter().map(|module| module.name).chain(NATIVE).collect();
    names.sort_unstable();
    names
}

pub(crate) fn supplied(name: &str) -> Option<&'static Module> {
    SUPPLIED.iter().find(|module| module.name == name)
}

/// The module that an `AttributeError` is about, if it is one of ours.
pub(crate) fn lacking_a_name(error: &str) -> Option<&'static Module> {
    supplied(error.strip_prefix("AttributeError: '")?.split_once("' object has no attribute")?.0)
}

impl Module {
    /// The names that it defines or imports at its top level, but for private ones.
    pub fn exports(&self) -> Vec<String> {
        let parsed = ruff_python_parser::parse_module(self.source).expect("a test imports every module");
        let mut names = Vec::new();
        for statement in &parsed.syntax().body {
            match statement {
                Stmt::FunctionDef(function) => names.push(function.name.to_string()),
                Stmt::ClassDef(class) => names.push(class.name.to_string()),
                Stmt::Assign(assignment) => {
                    let targets = assignment.targets.iter().filter_map(Expr::as_name_expr);
                    names.extend(targets.map(|target| target.id.to_string()));
                }
                Stmt::ImportFrom(import) => {
                    names
                        .extend(import.names.iter().map(|name| name.asname.as_ref().unwrap_or(&name.name).to_string()));
                }
                _ => {}
            }
        }
        names.retain(|name| !name.starts_with('_'));
        names.sort_unstable();
        names
    }
}
