//! The tokens that DOT and GML have in common.

use std::borrow::Cow;

use super::error::{Read, at_line};

#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Word(&'t str),
    Quoted(Cow<'t, str>),
    Mark(&'t str),
    End,
}

#[derive(Debug, Clone)]
pub(super) struct Lexer<'t> {
    rest: &'t str,
    pub line: usize,
    /// DOT escapes a quotation mark with a backslash; GML uses an entity.
    has_escapes: bool,
}

impl<'t> Lexer<'t> {
    pub fn new(text: &'t str, has_escapes: bool) -> Self {
        Self { rest: text, line: 1, has_escapes }
    }

    fn take(&mut self, length: usize) -> &'t str {
        let (taken, rest) = self.rest.split_at(length);
        self.rest = rest;
        self.line += taken.matches('\n').count();
        taken
    }

    fn skip_space(&mut self) {
        loop {
            self.take(self.rest.len() - self.rest.trim_start().len());
            let end = match self.rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => self.rest.find('\n'),
                [b'/', b'*', ..] => self.rest.find("*/").map(|at| at + 2),
                _ => return,
            };
            self.take(end.unwrap_or(self.rest.len()));
        }
    }

    pub fn next(&mut self) -> Read<Token<'t>> {
        self.skip_space();
        let in_word = |c: char| c.is_alphanumeric() || matches!(c, '_' | '.') || (!c.is_ascii() && !c.is_whitespace());
        Ok(match self.rest.as_bytes() {
            [] => Token::End,
            [b'-', b'-' | b'>', ..] => Token::Mark(self.take(2)),
            [b'"', ..] => self.string()?,
            [b'<', ..] => self.html()?,
            [first, ..] if first.is_ascii() && !in_word(char::from(*first)) && !matches!(first, b'-' | b'+') => {
                Token::Mark(self.take(1))
            }
            [first, ..] => {
                let is_numeric = !first.is_ascii_alphabetic();
                let is_exponent_sign =
                    |at: usize, c: char| is_numeric && matches!(c, '-' | '+') && self.rest[..at].ends_with(['e', 'E']);
                let end = self.rest.char_indices().skip(1).find(|&(at, c)| !in_word(c) && !is_exponent_sign(at, c));
                Token::Word(self.take(end.map_or(self.rest.len(), |(at, _)| at)))
            }
        })
    }

    /// Takes the next token if it is this mark.
    pub fn skip(&mut self, mark: &str) -> bool {
        self.skip_space();
        self.rest.starts_with(mark).then(|| self.take(mark.len())).is_some()
    }

    fn string(&mut self) -> Read<Token<'t>> {
        let mut is_escaped = false;
        let closes = |&byte: &u8| {
            let is_end = byte == b'"' && !is_escaped;
            is_escaped = self.has_escapes && byte == b'\\' && !is_escaped;
            is_end
        };
        let Some(length) = self.rest.as_bytes()[1..].iter().position(closes) else {
            return at_line(self.line, "a quotation mark is never closed; close it");
        };
        let inner = &self.take(length + 2)[1..length + 1];
        Ok(Token::Quoted(if self.has_escapes && inner.contains('\\') {
            inner.replace("\\\"", "\"").replace("\\\n", "").into()
        } else {
            inner.into()
        }))
    }

    fn html(&mut self) -> Read<Token<'t>> {
        let mut depth = 0;
        let closes = |byte: u8| {
            depth += i32::from(byte == b'<') - i32::from(byte == b'>');
            depth == 0
        };
        let Some(end) = self.rest.bytes().position(closes) else {
            return at_line(self.line, "a < is never closed; close it with >");
        };
        Ok(Token::Quoted(self.take(end + 1)[1..end].into()))
    }
}

impl<'t> Token<'t> {
    pub fn into_text(self) -> Option<Cow<'t, str>> {
        match self {
            Self::Word(word) => Some(word.into()),
            Self::Quoted(text) => Some(text),
            Self::Mark(_) | Self::End => None,
        }
    }

    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Self::Word(word) if word.eq_ignore_ascii_case(keyword))
    }
}
