//! Graphviz's DOT: chains of edges, subgraphs as ends, ports, and default attributes.

use std::borrow::Cow;

use super::Draft;
use super::error::{MAX_NESTING, Read, at_line};
use super::lexer::{Lexer, Token};
use crate::Vertex;

type Attribute<'t> = (Cow<'t, str>, Cow<'t, str>);
type Attributes<'t> = Vec<Attribute<'t>>;

/// Graphviz's attributes of an edge that can be numbers, and that say only how it is drawn.
const FOR_DRAWING: &str = "arrowsize color fillcolor fontcolor fontsize head_lp id labelangle labeldistance labelfontsize \
    layer lp minlen penwidth pos samehead sametail showboxes tail_lp xlp";

pub(super) fn starts(text: &str) -> bool {
    opening(&mut Lexer::new(text, true)).is_some()
}

/// Reads up to the graph's opening brace, and says whether it is directed.
fn opening(lexer: &mut Lexer<'_>) -> Option<bool> {
    let mut kind = lexer.next().ok()?;
    if kind.is_keyword("strict") {
        kind = lexer.next().ok()?;
    }
    let is_open = lexer.skip("{") || (lexer.next().ok()?.into_text().is_some() && lexer.skip("{"));
    (is_open && (kind.is_keyword("graph") || kind.is_keyword("digraph"))).then(|| kind.is_keyword("digraph"))
}

pub(super) fn read(text: &str, draft: &mut Draft<'_>) -> Read {
    let mut lexer = Lexer::new(text, true);
    let Some(is_directed) = opening(&mut lexer) else {
        return at_line(lexer.line, "a DOT file starts with `graph {` or `digraph {`");
    };
    let mut parser = Parser { lexer, draft, is_directed, has_one_way_edge: false };
    parser.block(Vec::new(), 0)?;
    if is_directed {
        parser.draft.is_directed = Some(parser.has_one_way_edge || parser.draft.edges.is_empty());
    }
    match parser.lexer.next()? {
        Token::End | Token::Mark(";") => Ok(()),
        _ => at_line(parser.lexer.line, "there is more after the graph's closing brace; keep one graph in a file"),
    }
}

struct Parser<'t, 'd, 'o> {
    lexer: Lexer<'t>,
    draft: &'d mut Draft<'o>,
    is_directed: bool,
    has_one_way_edge: bool,
}

impl<'t> Parser<'t, '_, '_> {
    /// Reads statements up to the closing brace, and gives the vertices that they name.
    fn block(&mut self, mut edge_defaults: Attributes<'t>, depth: usize) -> Read<Vec<Vertex>> {
        if depth > MAX_NESTING {
            return at_line(self.lexer.line, format_args!("subgraphs may nest {MAX_NESTING} deep; flatten them"));
        }
        let mut named = Vec::new();
        loop {
            match self.lexer.next()? {
                Token::Mark("}") => break,
                Token::Mark(";" | ",") => {}
                token if token.is_keyword("edge") => edge_defaults.extend(self.attributes()?),
                token if token.is_keyword("node") || token.is_keyword("graph") => drop(self.attributes()?),
                _ if self.lexer.skip("=") => drop(self.text()?),
                token => named.extend(self.chain(token, &edge_defaults, depth)?),
            }
        }
        let mut seen = foldhash::HashSet::default();
        named.retain(|&vertex| seen.insert(vertex));
        Ok(named)
    }

    /// Reads `a -- b -- {c d} [attributes]`, or a single vertex or subgraph.
    fn chain(&mut self, first: Token<'t>, defaults: &Attributes<'t>, depth: usize) -> Read<Vec<Vertex>> {
        let line = self.lexer.line;
        let (link, wrong_link) = if self.is_directed { ("->", "--") } else { ("--", "->") };
        let mut ends = vec![self.end(first, defaults, depth)?];
        while self.lexer.skip(link) {
            let token = self.lexer.next()?;
            ends.push(self.end(token, defaults, depth)?);
        }
        if self.lexer.skip(wrong_link) {
            return at_line(
                self.lexer.line,
                "a `graph` joins vertices with --, and a `digraph` with ->; mend one or the other",
            );
        }
        let own = self.attributes()?;
        for pair in ends.windows(2) {
            for (&from, &to) in pair[0].iter().flat_map(|from| pair[1].iter().map(move |to| (from, to))) {
                self.edge([from, to], defaults.iter().chain(&own), line)?;
            }
        }
        Ok(ends.concat())
    }

    /// Adds an edge that runs the way it is drawn.
    fn edge<'a>(
        &mut self,
        [from, to]: [Vertex; 2],
        attributes: impl Iterator<Item = &'a Attribute<'t>> + Clone,
        line: usize,
    ) -> Read
    where
        't: 'a,
    {
        let direction = attributes.clone().filter(|(name, _)| name == "dir").last().map(|(_, value)| &**value);
        let ways: &[_] = match (direction, self.is_directed) {
            (Some("back"), _) => &[[to, from]],
            (Some("both" | "none"), true) if from != to && self.draft.options.directed != Some(false) => {
                &[[from, to], [to, from]]
            }
            _ => &[[from, to]],
        };
        if !self.is_directed {
            self.draft.edge_is_directed(matches!(direction, Some("forward" | "back")), line)?;
        }
        self.has_one_way_edge |= ways.len() == 1;
        for &ends in ways {
            self.draft.join(ends, line)?;
            let values = attributes.clone().filter(|(name, _)| !FOR_DRAWING.split(' ').any(|drawn| drawn == name));
            for (name, value) in values {
                self.draft.set_named(name, value, line);
            }
        }
        Ok(())
    }

    fn end(&mut self, token: Token<'t>, defaults: &Attributes<'t>, depth: usize) -> Read<Vec<Vertex>> {
        let is_subgraph =
            token.is_keyword("subgraph") && (self.lexer.skip("{") || (self.text().is_ok() && self.lexer.skip("{")));
        if is_subgraph || token == Token::Mark("{") {
            return self.block(defaults.clone(), depth + 1);
        }
        let name = self.expect_text(token)?;
        let mut vertices = vec![self.draft.declare(&name)];
        while self.lexer.skip(":") {
            self.text()?;
        }
        let mut ahead = self.lexer.clone();
        while ahead.skip(",")
            && let Some(name) = ahead.next()?.into_text()
        {
            vertices.push(self.draft.declare(&name));
            self.lexer = ahead.clone();
        }
        Ok(vertices)
    }

    fn attributes(&mut self) -> Read<Attributes<'t>> {
        let mut attributes = Vec::new();
        while self.lexer.skip("[") {
            while !self.lexer.skip("]") {
                let name = self.text()?;
                if self.lexer.skip("=") {
                    attributes.push((name, self.text()?));
                }
                let _ = self.lexer.skip(",") || self.lexer.skip(";");
            }
        }
        Ok(attributes)
    }

    fn text(&mut self) -> Read<Cow<'t, str>> {
        let token = self.lexer.next()?;
        self.expect_text(token)
    }

    fn expect_text(&mut self, token: Token<'t>) -> Read<Cow<'t, str>> {
        match token {
            Token::End => at_line(self.lexer.line, "the file ends inside the graph; close its brackets and braces"),
            Token::Mark(mark) => at_line(
                self.lexer.line,
                format_args!("a name belongs where {mark:?} is; put names with punctuation in quotes"),
            ),
            // Graphviz would split `a-b` in two without a word, and so make up a vertex.
            Token::Word(word) if word.starts_with(['-', '+']) && word.parse::<f64>().is_err() => {
                at_line(self.lexer.line, format_args!("{word:?} is not a name; put names with punctuation in quotes"))
            }
            text => Ok(text.into_text().unwrap_or_default()),
        }
    }
}
