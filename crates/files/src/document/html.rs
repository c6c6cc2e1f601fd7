//! The text of a web page.
//!
//! It is written from the tokens, and builds no tree. So no text is lost to markup that is out of place, and nesting costs nothing.

use std::cell::RefCell;

use html5ever::tokenizer::states::RawKind;
use html5ever::tokenizer::{BufferQueue, Tag, TagKind, Token, TokenSink, TokenSinkResult, Tokenizer};

/// Elements that may lie within a word. Any other parts the text around it.
const INLINE: [&str; 24] = [
    "a", "abbr", "b", "bdi", "bdo", "big", "cite", "code", "data", "dfn", "em", "font", "i", "ins", "kbd", "mark", "q",
    "samp", "small", "span", "strong", "time", "u", "wbr",
];
const WIDEST_CELL: usize = 100;

pub(super) fn text(html: &str) -> Result<String, String> {
    let input = BufferQueue::default();
    input.push_back(html.into());
    let tokenizer = Tokenizer::new(Sink::default(), Default::default());
    let _ = tokenizer.feed(&input);
    tokenizer.end();
    let writer = tokenizer.sink.0.take();
    if !writer.has_body_text {
        return Err("this page has no text until its scripts run; print it to PDF from a browser".into());
    }
    Ok(writer.text.trim().into())
}

#[derive(Default)]
struct Sink(RefCell<TextWriter>);

impl TokenSink for Sink {
    type Handle = ();

    fn process_token(&self, token: Token, _line: u64) -> TokenSinkResult<()> {
        let writer = &mut *self.0.borrow_mut();
        match token {
            Token::CharacterTokens(text) if !writer.is_in_code => writer.write(&text),
            Token::TagToken(tag) => {
                writer.tag(&tag);
                if writer.is_in_code {
                    return TokenSinkResult::RawData(RawKind::Rawtext);
                }
            }
            _ => {}
        }
        TokenSinkResult::Continue
    }
}

/// Writes a block or a table's row on each line.
#[derive(Default)]
struct TextWriter {
    text: String,
    has_body_text: bool,
    is_in_title: bool,
    is_in_code: bool,
    is_in_cell: bool,
    is_preformatted: bool,
    /// For each open list, the number of its next item, if it has numbers.
    lists: Vec<Option<i64>>,
}

impl TextWriter {
    fn write(&mut self, text: &str) {
        for c in text.chars() {
            if self.is_preformatted || !c.is_whitespace() {
                self.text.push(c);
                self.has_body_text |= !self.is_in_title;
            } else {
                self.space();
            }
        }
    }

    fn tag(&mut self, tag: &Tag) {
        let opens = tag.kind == TagKind::StartTag;
        let attribute = |name: &str| Some(&*tag.attrs.iter().find(|attribute| *attribute.name.local == *name)?.value);
        match &*tag.name {
            "script" | "style" | "noscript" => self.is_in_code = opens && !tag.self_closing,
            "sup" if opens => self.text.push('^'),
            "sup" | "sub" => {}
            "s" | "del" | "strike" => self.text += "~~",
            "img" => {
                if let Some(words) = attribute("alt").filter(|words| !words.is_empty()) {
                    self.text += &format!("[picture: {words}]");
                }
            }
            "input" if attribute("type").is_none_or(|kind| kind == "text" || kind == "number") => {
                self.write(&format!(" {} ", attribute("value").unwrap_or_default()));
            }
            "td" | "th" if opens => {
                self.space();
                let width = attribute("colspan").and_then(|width| width.parse().ok()).unwrap_or(1_usize);
                self.text += &"| ".repeat(width.clamp(1, WIDEST_CELL));
                self.is_in_cell = true;
            }
            "li" if opens => self.start_item(),
            name if INLINE.contains(&name) => {}
            name => {
                match name {
                    "tr" | "table" => self.is_in_cell = false,
                    "title" => self.is_in_title = opens,
                    "pre" => self.is_preformatted = opens,
                    "ol" if opens => {
                        self.lists.push(attribute("start").and_then(|start| start.parse().ok()).or(Some(1)))
                    }
                    "ul" if opens => self.lists.push(None),
                    "ol" | "ul" => drop(self.lists.pop()),
                    _ => {}
                }
                self.end_line();
            }
        }
    }

    fn start_item(&mut self) {
        self.end_line();
        match self.lists.last_mut() {
            Some(Some(number)) => {
                self.text += &format!("{number}. ");
                *number = number.saturating_add(1);
            }
            _ => self.text += "- ",
        }
    }

    fn space(&mut self) {
        if !self.text.ends_with([' ', '\n']) && !self.text.is_empty() {
            self.text.push(' ');
        }
    }

    fn end_line(&mut self) {
        if self.is_in_cell {
            return self.space();
        }
        self.text.truncate(self.text.trim_end_matches(' ').len());
        if !self.text.ends_with('\n') {
            self.text.push('\n');
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_that_a_browser_shows_is_kept_and_kept_apart() {
        for (html, expected) in [
            ("<p>Caf<b>é</b> &amp;\n  tea<br>10<sup>3</sup> <s>100</s>80", "Café & tea\n10^3 ~~100~~80"),
            ("<section>12</section><article>34</article><my-tag>56</my-tag>", "12\n34\n56"),
            ("<script>if (a<b) x('<p>')</script><style>p{}</style><!-- no -->yes", "yes"),
            ("<dl><div><dt>Fee<dd>9</div></dl>", "Fee\n9"),
            ("<ol start=3><li>a</li><ul><li>b</ul><li>c</ol>", "3. a\n- b\n4. c"),
            (
                "<table><caption>Sales</caption><tr><td><p>a<p>b<td><td>1<tfoot><tr><td colspan=2>Total<td>9</table>end",
                "Sales\n| a b | | 1\n| | Total | 9\nend",
            ),
            ("<pre>a\n  b</pre>", "a\n  b"),
        ] {
            assert_eq!(text(html).as_deref(), Ok(expected));
        }
        assert_eq!(text(&("<div>".repeat(20_000) + "deep")).as_deref(), Ok("deep"));
        assert!(text("<title>App</title><noscript>Turn scripts on</noscript><div id=root></div>").is_err());
    }
}
