//! GML: nested lists of keys and values. Vertices go by their labels if all have different ones, and else by their ids.

use std::borrow::Cow;

use super::Draft;
use super::error::{Read, at_line};
use super::lexer::{Lexer, Token};

type Fields<'t> = Vec<(&'t str, Cow<'t, str>)>;

pub(super) fn starts(text: &str) -> bool {
    opening(&mut Lexer::new(text, false)).is_some()
}

/// Reads up to the graph's opening bracket, past such lines as `Creator "…"`.
fn opening(lexer: &mut Lexer<'_>) -> Option<()> {
    for _ in 0..8 {
        let key = lexer.next().ok()?;
        if key.is_keyword("graph") {
            return lexer.skip("[").then_some(());
        }
        lexer.next().ok()?.into_text()?;
    }
    None
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let mut lexer = Lexer::new(text, false);
    if opening(&mut lexer).is_none() {
        return at_line(lexer.line, "a GML file starts with `graph [`");
    }
    let mut labels = Vec::new();
    let mut edges = Vec::new();
    while let Some(key) = key(&mut lexer)? {
        let line = lexer.line;
        match key {
            "node" | "edge" if lexer.skip("[") => {
                let fields = fields(&mut lexer)?;
                if key == "edge" {
                    edges.push((line, fields));
                    continue;
                }
                let vertex = draft.declare(field(&fields, "id", line)?);
                for (name, value) in fields.iter().filter(|(name, _)| *name != "id") {
                    draft.describe(vertex, name, &unescape(value));
                }
                labels.extend(field(&fields, "label", line).map(|label| (vertex, unescape(label))));
            }
            "directed" => draft.is_directed = Some(value(&mut lexer)?.is_some_and(|value| value != "0")),
            "multigraph" => draft.repeats_are_meant = value(&mut lexer)?.is_some_and(|value| value != "0"),
            _ => drop(value(&mut lexer)?),
        }
    }
    draft.is_closed = true;
    for (line, fields) in &edges {
        draft.edge([field(fields, "source", *line)?, field(fields, "target", *line)?], *line)?;
        for (key, value) in fields.iter().filter(|(key, _)| !matches!(*key, "source" | "target")) {
            draft.set_named(key, value, *line);
        }
    }
    draft.rename(&labels);
    Ok(())
}

/// The next key of a list, or `None` at its closing bracket.
fn key<'t>(lexer: &mut Lexer<'t>) -> Read<Option<&'t str>> {
    match lexer.next()? {
        Token::Word(key) => Ok(Some(key)),
        Token::Mark("]") => Ok(None),
        _ => at_line(lexer.line, "a key or a ] belongs here; check that each key has a value and each [ is closed"),
    }
}

/// A plain value, or `None` for a list, which is skipped.
fn value<'t>(lexer: &mut Lexer<'t>) -> Read<Option<Cow<'t, str>>> {
    let mut depth = 0_usize;
    loop {
        match (lexer.next()?, depth) {
            (Token::Mark("["), _) => depth += 1,
            (Token::Mark("]"), 1) => return Ok(None),
            (Token::End, _) | (Token::Mark(_), 0) => {
                return at_line(lexer.line, "a value belongs here; check that each key has one and each [ is closed");
            }
            (Token::Mark("]"), _) => depth -= 1,
            (token, 0) => return Ok(token.into_text()),
            _ => {}
        }
    }
}

fn fields<'t>(lexer: &mut Lexer<'t>) -> Read<Fields<'t>> {
    let mut fields = Vec::new();
    while let Some(key) = key(lexer)? {
        fields.extend(value(lexer)?.map(|value| (key, value)));
    }
    Ok(fields)
}

fn field<'f>(fields: &'f Fields<'_>, wanted: &str, line: usize) -> Read<&'f str> {
    let found = fields.iter().find(|(key, _)| *key == wanted);
    found.map_or_else(|| at_line(line, format_args!("this list has no `{wanted}`; add one")), |(_, value)| Ok(&**value))
}

/// GML writes other characters as XML's entities.
fn unescape(text: &str) -> String {
    let as_xml = || {
        Some(
            roxmltree::Document::parse(&format!("<a>{}</a>", text.replace('<', "&lt;")))
                .ok()?
                .root_element()
                .text()?
                .to_owned(),
        )
    };
    text.contains('&').then(as_xml).flatten().unwrap_or_else(|| text.into())
}
