//! What a script names, found without running it, so that a wrong name is refused before any call.

use std::collections::BTreeSet;

use ruff_python_ast::visitor::{self, Visitor};
use ruff_python_ast::{self as ast, Expr, Stmt};
use ruff_text_size::{Ranged, TextSize};

use super::file::WorkflowFile;

const OPERATORS: [&str; 8] = ["generate", "vote", "choose", "review", "revise", "program", "strategy", "route"];

/// Beside the exceptions.
const BUILTINS: &str = "abs all any bool chr dict divmod enumerate filter float frozenset int isinstance iter len list \
    map max min next ord pow print range repr reversed round set sorted str sum tuple type zip";

const LONGEST_SCRIPT: usize = 16 << 10;

/// Parsing recurses on a script's nesting, which its length bounds.
const STACK_BYTES: usize = 128 << 20;

#[derive(Debug, Default)]
pub(super) struct Outline {
    pub operators: BTreeSet<String>,
    /// The file's prompts whose names are among the script's strings.
    pub prompts: BTreeSet<String>,
    /// The specs that `strategy` is given.
    pub strategies: BTreeSet<String>,
}

impl Outline {
    pub fn of(script: &str, file: &WorkflowFile) -> Result<Self, String> {
        if script.len() > LONGEST_SCRIPT {
            return Err("a script may have 16 KiB; shorten it".into());
        }
        std::thread::scope(|scope| {
            let reading =
                std::thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, || read(script, file));
            reading.map_err(|error| error.to_string())?.join().map_err(|_| "the script cannot be parsed")?
        })
    }
}

fn read(script: &str, file: &WorkflowFile) -> Result<Outline, String> {
    let at = |place: TextSize, problem: &dyn std::fmt::Display| {
        format!("line {} of the script: {problem}", script[..place.into()].matches('\n').count() + 1)
    };
    let parsed = ruff_python_parser::parse_module(script).map_err(|error| at(error.location.start(), &error.error))?;
    let mut names =
        Names { file, outline: Outline::default(), bound: BTreeSet::new(), used: Vec::new(), problems: Vec::new() };
    names.visit_body(&parsed.syntax().body);

    let Names { outline, bound, used, problems, .. } = names;
    let is_builtin = |name: &str| {
        BUILTINS.split(' ').any(|builtin| builtin == name) || name.ends_with("Error") || name == "Exception"
    };
    let is_known = |name: &str| bound.contains(name) || OPERATORS.contains(&name) || is_builtin(name);
    let unknown = used.iter().filter(|name| !is_known(&name.id)).map(|name| {
        (name.start(), format!("`{}` is not defined; the operators are {}", name.id, OPERATORS.join(", ")))
    });
    match problems.into_iter().chain(unknown).min() {
        Some((place, problem)) => Err(at(place, &problem)),
        None if !bound.contains("result") => Err("the script never sets `result`; set it to a candidate".into()),
        None => Ok(outline),
    }
}

struct Names<'a> {
    file: &'a WorkflowFile,
    outline: Outline,
    /// In any scope.
    bound: BTreeSet<&'a str>,
    used: Vec<&'a ast::ExprName>,
    problems: Vec<(TextSize, String)>,
}

impl<'a> Visitor<'a> for Names<'a> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        match statement {
            Stmt::FunctionDef(ast::StmtFunctionDef { name, .. }) | Stmt::ClassDef(ast::StmtClassDef { name, .. }) => {
                self.bound.insert(name);
            }
            _ => {}
        }
        visitor::walk_stmt(self, statement);
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        match expression {
            Expr::Name(name) if name.ctx.is_load() => {
                self.outline.operators.extend(OPERATORS.contains(&&*name.id).then(|| name.id.to_string()));
                self.used.push(name);
            }
            Expr::Name(name) => _ = self.bound.insert(&name.id),
            Expr::StringLiteral(text) if self.file.prompts.contains_key(text.value.to_str()) => {
                self.outline.prompts.insert(text.value.to_string());
            }
            Expr::Call(call) => {
                let problem = self.check_call(call).err();
                self.problems.extend(problem.map(|problem| (call.start(), problem)));
            }
            _ => {}
        }
        visitor::walk_expr(self, expression);
    }

    fn visit_parameter(&mut self, parameter: &'a ast::Parameter) {
        self.bound.insert(&parameter.name);
    }

    fn visit_alias(&mut self, alias: &'a ast::Alias) {
        self.bound.insert(alias.asname.as_ref().unwrap_or(&alias.name));
    }

    fn visit_except_handler(&mut self, handler: &'a ast::ExceptHandler) {
        let ast::ExceptHandler::ExceptHandler(clause) = handler;
        self.bound.extend(clause.name.as_ref().map(ast::Identifier::as_str));
        visitor::walk_except_handler(self, handler);
    }
}

impl Names<'_> {
    fn check_call(&mut self, call: &ast::ExprCall) -> Result<(), String> {
        let literal = |keyword| {
            let argument = call.arguments.find_argument_value(keyword, 0)?;
            Some(argument.as_string_literal_expr()?.value.to_str())
        };
        match call.func.as_name_expr().map_or("", |name| &name.id) {
            "generate" | "review" | "revise" => {
                literal("prompt").map_or(Ok(()), |name| prompt_named(self.file, name).map(drop))
            }
            "strategy" => {
                let spec = literal("spec").ok_or("`strategy` takes a spec in quotes, as in strategy(\"cot\")")?;
                self.outline.strategies.insert(spec.into());
                Ok(())
            }
            "route" if self.file.controller.is_none() => Err("`route` needs the [controller] that MaAS writes".into()),
            _ => Ok(()),
        }
    }
}

pub(super) fn prompt_named<'f>(file: &'f WorkflowFile, name: &str) -> Result<&'f str, String> {
    file.prompts.get(name).map(String::as_str).ok_or_else(|| {
        let known: Vec<_> = file.prompts.keys().map(String::as_str).collect();
        let known = if known.is_empty() { "none".into() } else { known.join(", ") };
        format!("there is no prompt {name:?}; add it under [prompts], which has {known}")
    })
}
