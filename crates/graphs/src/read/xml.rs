//! What the XML formats share.

use roxmltree::{Document, Node, ParsingOptions};

use super::error::{MAX_NESTING, Read, ReadError, at_line};

pub(super) fn parse(text: &str) -> Read<Document<'_>> {
    check_nesting(text)?;
    let options = ParsingOptions { allow_dtd: !text.contains("<!ENTITY"), ..ParsingOptions::default() };
    Document::parse_with_options(text.trim_start(), options)
        .map_err(|error| ReadError(format!("{error}; mend the XML")))
}

/// The name of the first element.
pub(super) fn root_name(text: &str) -> Option<&str> {
    let first = text.split('<').skip(1).find(|tag| tag.starts_with(char::is_alphabetic))?;
    first.split(|c: char| !c.is_alphabetic()).next()
}

/// The elements of a name, at any depth.
pub(super) fn all<'a, 't>(within: Node<'a, 't>, name: &'static str) -> impl Iterator<Item = Node<'a, 't>> {
    within.descendants().filter(move |node| node.tag_name().name() == name)
}

pub(super) fn required<'a>(node: Node<'a, '_>, attribute: &str, line: usize) -> Read<&'a str> {
    let missing = || at_line(line, format_args!("this <{}> has no {attribute}; add one", node.tag_name().name()));
    node.attribute(attribute).map_or_else(missing, Ok)
}

/// Finding a line is slow, so lines are counted on from one element to the next.
#[derive(Default)]
pub(super) struct LineCounter {
    offset: usize,
    breaks: usize,
}

impl LineCounter {
    pub fn of(&mut self, node: Node<'_, '_>) -> usize {
        let start = node.range().start;
        if start < self.offset {
            *self = Self::default();
        }
        self.breaks += node.document().input_text()[self.offset..start].matches('\n').count();
        self.offset = start;
        self.breaks + 1
    }
}

/// The XML parser recurses into elements.
fn check_nesting(text: &str) -> Read {
    let deeper = |depth: &mut usize, tag: &str| {
        let is_closed = tag.starts_with(['!', '?']) || tag.split('>').next().is_some_and(|tag| tag.ends_with('/'));
        *depth = if tag.starts_with('/') { depth.saturating_sub(1) } else { *depth + usize::from(!is_closed) };
        Some(*depth)
    };
    if text.split('<').skip(1).scan(0, deeper).any(|depth| depth > MAX_NESTING) {
        Err(ReadError(format!("its elements nest more than {MAX_NESTING} deep; flatten them")))
    } else {
        Ok(())
    }
}
