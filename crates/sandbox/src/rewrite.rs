//! Rewrites the Python that Monty lacks into Python that it has. Lines keep their order, so errors can name the original.
//!
//! | Python | becomes |
//! |---|---|
//! | importing a module that we supply | an assignment from the object that stands for it |
//! | `del` | a call that removes the item |
//! | assigning to a slice, or to several items at once | an assignment or a call for each |
//! | a generator | a function that collects all of its values first |
//! | a method of a built-in type that is passed as a function, and a few that are missing | a lambda, or a call |
//! | `enumerate`, `zip` and their like, which Monty makes into lists | iterators, which in a `for` take one item at a time |
//! | operators, where Monty's own will not do | calls that know fractions, operator methods, subsets and `%` on text |

use ruff_python_ast::helpers::any_over_expr;
use ruff_python_ast::visitor::source_order::{self, SourceOrderVisitor};
use ruff_python_ast::{self as ast, Alias, BoolOp, CmpOp, Expr, Stmt, UnaryOp};
use ruff_text_size::{Ranged, TextRange};

use crate::modules::{self, Module, NATIVE, module_names};
use crate::protocol::Program;

/// Starts the name of the object that stands for a module.
const MODULE_PREFIX: &str = "_module_";

/// Marks a line that the original does not have.
const ADDED: &str = "# added by the sandbox";

pub(crate) struct Rewritten {
    pub source: String,
    /// The modules of ours that must be defined first.
    pub imports: Vec<&'static Module>,
}

impl Rewritten {
    /// Both count from 1.
    pub fn original_line(&self, line: usize) -> usize {
        line - self.source.lines().take(line).filter(|text| text.contains(ADDED)).count()
    }
}

/// Rewrites what a model wrote, or gives its syntax error.
pub(crate) fn program(program: &Program, overloads_operators: bool) -> Result<Rewritten, String> {
    let Program { source, names: given, .. } = program;
    Rewriter { source, given, rewrites_imports: true, overloads_operators, ..Rewriter::default() }.run()
}

/// Python that defines the object for a module. Monty has one global scope, so a function's stands in for the module's.
pub(crate) fn module(module: &Module, overloads_operators: bool) -> Result<String, String> {
    let Module { name, source } = module;
    let mut body = Rewriter { source, overloads_operators, ..Rewriter::default() }.run()?.source;
    for export in module.exports() {
        body += &format!("\n_module.{export} = {export}");
    }
    // The class has the module's name, so that errors give it.
    let object = format!("def _make():\n    class {name}: pass\n    return {name}()\n{MODULE_PREFIX}{name} = _make()");
    Ok(format!("{object}\ndef _load(_module):\n    {}\n_load({MODULE_PREFIX}{name})", body.replace('\n', "\n    ")))
}

#[derive(Default)]
struct Rewriter<'a> {
    source: &'a str,
    /// The variables that hold the question's data.
    given: &'a [String],
    rewrites_imports: bool,
    overloads_operators: bool,
    imports: Vec<&'static Module>,
    /// Replacements in the source, in order and apart. A node's replaces those of its children.
    edits: Vec<(TextRange, String)>,
    /// The `return`s of each function that is being visited, and whether it has yielded.
    functions: Vec<(Vec<TextRange>, bool)>,
    /// What the latest `for` statement goes through.
    iterated: TextRange,
    /// The first given variable that the program sets to a literal.
    made_up: Option<String>,
}

impl<'a> SourceOrderVisitor<'a> for Rewriter<'_> {
    fn visit_stmt(&mut self, statement: &'a Stmt) {
        if statement.is_function_def_stmt() {
            self.functions.push(Default::default());
        }
        if let Stmt::For(repetition) = statement {
            self.iterated = repetition.iter.range();
        }
        self.made_up = self.made_up.take().or_else(|| self.variable_made_up(statement).cloned());
        source_order::walk_stmt(self, statement);
        if let Some(mut text) = self.statement(statement) {
            text += &self.lost_lines(statement, &text);
            self.replace(statement.range(), text);
        }
    }

    fn visit_expr(&mut self, expression: &'a Expr) {
        source_order::walk_expr(self, expression);
        if let Some(text) = self.expression(expression) {
            self.replace(expression.range(), format!("({text}{})", self.lost_lines(expression, &text)));
        }
    }

    fn visit_comprehension(&mut self, comprehension: &'a ast::Comprehension) {
        source_order::walk_comprehension(self, comprehension);
        if self.overloads_operators {
            comprehension.ifs.iter().for_each(|test| self.test_for_truth(test));
        }
    }
}

impl Rewriter<'_> {
    fn run(mut self) -> Result<Rewritten, String> {
        let parsed = ruff_python_parser::parse_module(self.source).map_err(|error| {
            let line = self.source[..error.location.start().into()].matches('\n').count();
            let text = self.source.lines().nth(line).unwrap_or_default().trim();
            format!("line {}: {text}\nSyntaxError: {}", line + 1, error.error)
        })?;
        self.visit_body(&parsed.syntax().body);
        if let Some(name) = &self.made_up {
            return Err(format!("`{name} = ...` replaces the real data; write `from data import {name}` instead"));
        }
        let source = self.text(&TextRange::up_to(ruff_text_size::TextSize::of(self.source)));
        Ok(Rewritten { source, imports: self.imports })
    }

    /// The given variable that this sets to a literal. Small models invent data that they have not seen, and answer about that.
    fn variable_made_up(&self, statement: &Stmt) -> Option<&String> {
        let assignment = statement.as_assign_stmt()?;
        let is_literal = match &*assignment.value {
            Expr::List(list) => !list.is_empty(),
            Expr::Dict(dict) => !dict.is_empty(),
            other => other.is_set_expr(),
        };
        let target = assignment.targets.first()?.as_name_expr()?;
        // A function may have a variable of its own by that name, which it fills from others.
        let is_own = !self.functions.is_empty() && any_over_expr(&assignment.value, &Expr::is_name_expr);
        self.given.iter().find(|name| is_literal && !is_own && target.id == **name)
    }

    fn statement(&mut self, statement: &Stmt) -> Option<String> {
        let parts: Vec<_> = match statement {
            Stmt::Import(import) if self.rewrites_imports => {
                import.names.iter().map(|name| self.import(name)).collect()
            }
            Stmt::ImportFrom(import) if self.rewrites_imports => return self.import_from(import),
            Stmt::Delete(delete) => delete.targets.iter().map(|target| self.delete(target)).collect::<Option<_>>()?,
            Stmt::Assign(assignment) if assignment.targets.iter().any(needs_rewriting) => {
                let mut parts = vec![format!("_value = ({})", self.text(&*assignment.value))];
                for target in &assignment.targets {
                    self.assign(target, "_value", &mut parts);
                }
                parts
            }
            Stmt::If(branch) if self.overloads_operators => {
                self.test_for_truth(&branch.test);
                for test in branch.elif_else_clauses.iter().filter_map(|clause| clause.test.as_ref()) {
                    self.test_for_truth(test);
                }
                return None;
            }
            Stmt::While(repetition) if self.overloads_operators => {
                self.test_for_truth(&repetition.test);
                return None;
            }
            Stmt::AugAssign(assignment) if self.overloads_operators => {
                let mut parts = Vec::new();
                let target = self.evaluated_once(&assignment.target, &mut parts);
                let method = assignment.op.dunder();
                parts.push(format!("{target} = _in_place({method:?}, {target}, ({}))", self.text(&*assignment.value)));
                parts
            }
            Stmt::Return(_) => {
                self.functions.last_mut()?.0.push(statement.range());
                return None;
            }
            Stmt::FunctionDef(function) => return self.generator(function),
            _ => return None,
        };
        Some(parts.join("; "))
    }

    fn expression(&mut self, expression: &Expr) -> Option<String> {
        match expression {
            Expr::Yield(ast::ExprYield { value, .. }) => {
                self.functions.last_mut()?.1 = true;
                let value = value.as_deref().map_or("None".into(), |value| self.text(value));
                Some(format!("_yielded.append(_as_it_is_now(({value})))"))
            }
            Expr::YieldFrom(ast::ExprYieldFrom { value, .. }) => {
                self.functions.last_mut()?.1 = true;
                Some(format!("_yielded.extend(({}))", self.text(&**value)))
            }
            // Monty makes a list of it, which `next` refuses.
            Expr::Generator(_) => Some(format!("iter({})", self.text(expression))),
            Expr::Call(call) => {
                self.wrap_passed_methods(call);
                self.replacement_call(call).or_else(|| self.operation(expression).filter(|_| self.overloads_operators))
            }
            Expr::If(choice) if self.overloads_operators => {
                self.test_for_truth(&choice.test);
                None
            }
            _ if self.overloads_operators => self.operation(expression),
            _ => None,
        }
    }

    /// Monty can call a built-in type's method, as in `key=scores.get`, but cannot pass it.
    fn wrap_passed_methods(&mut self, call: &ast::ExprCall) {
        let takes_function = call.func.as_name_expr().is_some_and(|name| matches!(&*name.id, "map" | "filter"));
        let first = call.arguments.args.first().filter(|_| takes_function);
        let key = call.arguments.find_keyword("key").map(|keyword| &keyword.value);
        for method in first.into_iter().chain(key).filter_map(Expr::as_attribute_expr) {
            let lambda = match self.text(&*method.value).as_str() {
                "str" => format!("(lambda _text: _text.{}())", method.attr),
                _ => format!("(lambda *_arguments: {}(*_arguments))", self.text(method)),
            };
            self.replace(method.range(), lambda);
        }
    }

    /// A call of ours, in place of one that Monty lacks or makes otherwise than CPython.
    fn replacement_call(&self, call: &ast::ExprCall) -> Option<String> {
        let arguments = || self.text(&call.arguments);
        match call.func.as_name_expr().map(|name| &*name.id) {
            Some("round") => return Some(format!("_round{}", arguments())),
            Some(name @ ("enumerate" | "zip" | "map" | "filter" | "reversed")) => {
                let wrapper = if call.range() == self.iterated { "_lazy" } else { "_as_iterator" };
                return Some(format!("{wrapper}({name}){}", arguments()));
            }
            _ => {}
        }
        let ast::ExprAttribute { value, attr, .. } = call.func.as_attribute_expr()?;
        match (attr.as_str(), &*call.arguments.args) {
            ("is_integer" | "bit_length", []) => Some(format!("_{attr}(({}))", self.text(&**value))),
            ("union" | "intersection", several @ ([Expr::Starred(_)] | [_, _, ..])) => {
                let others: Vec<_> = several.iter().map(|other| self.text(other)).collect();
                Some(format!("_{attr}(({}), {})", self.text(&**value), others.join(", ")))
            }
            ("split", _) if self.text(&**value) == "re" => Some(format!("_split_by_pattern{}", arguments())),
            ("sort", []) if self.overloads_operators => {
                Some(format!("_sorter(({})){}", self.text(&**value), arguments()))
            }
            ("from_iterable", [iterables]) => Some(format!("{}(*({}))", self.text(&**value), self.text(iterables))),
            _ => None,
        }
    }

    fn operation(&self, expression: &Expr) -> Option<String> {
        Some(match expression {
            Expr::BinOp(ast::ExprBinOp { left, op, right, .. }) => {
                format!("_binary({:?}, ({}), ({}))", op.dunder(), self.text(&**left), self.text(&**right))
            }
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::USub, operand, .. }) => {
                format!("_negate(({}))", self.text(&**operand))
            }
            Expr::UnaryOp(ast::ExprUnaryOp { op: UnaryOp::Not, operand, .. }) => {
                format!("not _bool(({}))", self.text(&**operand))
            }
            Expr::BoolOp(ast::ExprBoolOp { op, values, .. }) => {
                let function = if *op == BoolOp::And { "_and" } else { "_or" };
                let operands = values.iter().map(|value| self.text(value));
                operands.reduce(|left, right| format!("{function}(({left}), lambda: ({right}))"))?
            }
            Expr::Compare(ast::ExprCompare { left, ops, comparators, .. }) => {
                let is_by_value = |op: &CmpOp| !matches!(op, CmpOp::Is | CmpOp::IsNot | CmpOp::In | CmpOp::NotIn);
                if !ops.iter().all(is_by_value) {
                    return None;
                }
                let rest = ops
                    .iter()
                    .zip(comparators)
                    .map(|(op, right)| format!("({:?}, ({}))", op.as_str(), self.text(right)));
                format!("_compare(({}), [{}])", self.text(&**left), rest.collect::<Vec<_>>().join(", "))
            }
            // These cannot be shadowed as the other builtins are, since they are also types.
            Expr::Call(call)
                if call.func.as_name_expr().is_some_and(|name| matches!(&*name.id, "int" | "float" | "bool")) =>
            {
                format!("_{}", self.text(expression))
            }
            _ => return None,
        })
    }

    fn import(&mut self, Alias { name, asname, .. }: &Alias) -> String {
        let bound = asname.as_ref().unwrap_or(name);
        match self.supply(name) {
            Some(_) => format!("{bound} = {MODULE_PREFIX}{name}"),
            None if NATIVE.contains(&name.as_str()) => format!("import {name} as {bound}"),
            None => no_such_module(name),
        }
    }

    fn import_from(&mut self, import: &ast::StmtImportFrom) -> Option<String> {
        let name = import.module.as_ref()?.as_str();
        if name == "data" && !self.given.is_empty() {
            // They are already defined.
            let rename = |alias: &Alias| Some(format!("{} = {}; ", alias.asname.as_ref()?, alias.name));
            return Some(import.names.iter().filter_map(rename).collect::<String>() + "pass");
        }
        let Some(module) = self.supply(name) else {
            return (!NATIVE.contains(&name) && name != "__future__").then(|| no_such_module(name));
        };
        let exports = module.exports();
        let bind = |bound: &str, export: &str| format!("{bound} = {MODULE_PREFIX}{name}.{export}");
        let mut parts = Vec::new();
        for alias in &import.names {
            if &*alias.name == "*" {
                parts.extend(exports.iter().map(|export| bind(export, export)));
            } else {
                parts.push(bind(alias.asname.as_ref().unwrap_or(&alias.name), &alias.name));
            }
        }
        Some(parts.join("; "))
    }

    fn supply(&mut self, name: &str) -> Option<&'static Module> {
        let module = modules::supplied(name)?;
        if !self.imports.contains(&module) {
            self.imports.push(module);
        }
        Some(module)
    }

    /// `None` for a target that cannot be rewritten, which Monty then refuses by name.
    fn delete(&self, target: &Expr) -> Option<String> {
        let subscript = match target {
            Expr::Name(name) => return Some(format!("{} = None", name.id)),
            other => other.as_subscript_expr()?,
        };
        let container = self.text(&*subscript.value);
        let Expr::Slice(slice) = &*subscript.slice else {
            return Some(format!("({container}).pop(({}))", self.text(&*subscript.slice)));
        };
        Some(format!("_delete_slice({container}, {})", self.bounds(slice)))
    }

    /// Adds the statements that assign the variable `value` to a target.
    fn assign(&self, target: &Expr, value: &str, parts: &mut Vec<String>) {
        match target {
            Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => {
                let star = |element: &Expr| if element.is_starred_expr() { "*" } else { "" };
                let names: String =
                    elts.iter().enumerate().map(|(at, element)| format!("{}{value}_{at}, ", star(element))).collect();
                parts.push(format!("{names}= {value}"));
                for (at, element) in elts.iter().enumerate() {
                    self.assign(element, &format!("{value}_{at}"), parts);
                }
            }
            Expr::Starred(starred) => self.assign(&starred.value, value, parts),
            Expr::Subscript(subscript) if let Expr::Slice(slice) = &*subscript.slice => {
                parts.push(format!("_assign_slice({}, {}, {value})", self.text(&*subscript.value), self.bounds(slice)));
            }
            _ => parts.push(format!("{} = {value}", self.text(target))),
        }
    }

    /// A target that can be read and then written with no effects, after the statements that this adds.
    fn evaluated_once(&self, target: &Expr, parts: &mut Vec<String>) -> String {
        match target {
            Expr::Subscript(item) if !item.slice.is_slice_expr() => {
                parts.push(format!("_owner = ({}); _key = ({})", self.text(&*item.value), self.text(&*item.slice)));
                "_owner[_key]".into()
            }
            Expr::Attribute(field) => {
                parts.push(format!("_owner = ({})", self.text(&*field.value)));
                format!("_owner.{}", field.attr)
            }
            _ => self.text(target),
        }
    }

    fn bounds(&self, slice: &ast::ExprSlice) -> String {
        let text = |bound: &Option<Box<Expr>>| bound.as_deref().map_or("None".into(), |bound| self.text(bound));
        [&slice.lower, &slice.upper, &slice.step].map(text).join(", ")
    }

    fn test_for_truth(&mut self, test: &Expr) {
        self.replace(test.range(), format!("_bool(({}))", self.text(test)));
    }

    /// The function's text, if it is a generator.
    fn generator(&mut self, function: &ast::StmtFunctionDef) -> Option<String> {
        const END: &str = "return iter(_yielded)";
        let (returns, _) = self.functions.pop().filter(|&(_, has_yielded)| has_yielded)?;
        for range in returns {
            self.replace(range, END.to_owned() + &self.lost_lines(&range, END));
        }
        let start = function.body.first()?.start();
        let head = self.text(&TextRange::new(function.start(), start));
        let body = self.text(&TextRange::new(start, function.end()));
        Some(match head.rsplit_once('\n').filter(|(_, indent)| indent.trim().is_empty()) {
            Some((_, indent)) => format!("{head}_yielded = []  {ADDED}\n{indent}{body}\n{indent}{END}  {ADDED}"),
            None => format!("{head}_yielded = []; {body}; {END}"),
        })
    }

    /// A node's source, with the edits so far.
    fn text(&self, node: &impl Ranged) -> String {
        let mut text = String::new();
        let mut copied = node.start();
        for (range, replacement) in &self.edits[self.edits_within(node.range())] {
            text += &self.source[TextRange::new(copied, range.start())];
            text += replacement;
            copied = range.end();
        }
        text + &self.source[TextRange::new(copied, node.end())]
    }

    fn replace(&mut self, range: TextRange, text: String) {
        self.edits.splice(self.edits_within(range), [(range, text)]);
    }

    fn edits_within(&self, range: TextRange) -> std::ops::Range<usize> {
        let before = |end| self.edits.partition_point(|(edit, _)| edit.start() < end);
        before(range.start())..before(range.end())
    }

    /// The line breaks that a node has and its replacement lacks.
    fn lost_lines(&self, node: &impl Ranged, replacement: &str) -> String {
        let breaks = |text: &str| text.matches('\n').count();
        "\n".repeat(breaks(&self.source[node.range()]).saturating_sub(breaks(replacement)))
    }
}

/// Whether a target is a slice, or unpacks into anything but names.
fn needs_rewriting(target: &Expr) -> bool {
    match target {
        Expr::Tuple(ast::ExprTuple { elts, .. }) | Expr::List(ast::ExprList { elts, .. }) => elts
            .iter()
            .any(|element| element.is_subscript_expr() || element.is_attribute_expr() || needs_rewriting(element)),
        Expr::Subscript(subscript) => subscript.slice.is_slice_expr(),
        _ => false,
    }
}

/// It is raised where the import stood, so that `try` can catch it.
fn no_such_module(name: &str) -> String {
    let message = format!("there is no module {name}; the only modules are {}", module_names().join(", "));
    format!("raise ModuleNotFoundError({message:?})")
}
