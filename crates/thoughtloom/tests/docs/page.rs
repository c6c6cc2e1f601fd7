//! A page's examples and links.

use std::ops::Range;
use std::path::PathBuf;

use thoughtloom_core::pattern;

pub struct Page {
    pub path: PathBuf,
    pub examples: Vec<Example>,
    text: String,
}

pub struct Example {
    pub command: String,
    pub output: String,
    /// Where the output is in the page.
    span: Range<usize>,
}

impl Page {
    /// In a `console` block, a command starts with `$ `, and goes on after a line that ends in `\`.
    pub fn read(path: PathBuf) -> Self {
        let text = std::fs::read_to_string(&path).unwrap();
        let mut examples = Vec::new();
        for block in pattern!(r"(?ms)^```console\n(.*?)^```$").captures_iter(&text) {
            let block = block.get(1).unwrap();
            let commands: Vec<_> = pattern!(r"(?m)^\$ (?:.*\\\n)*.*\n").find_iter(block.as_str()).collect();
            for (index, command) in commands.iter().enumerate() {
                let end = commands.get(index + 1).map_or(block.len(), |next| next.start());
                let span = block.start() + command.end()..block.start() + end;
                let command = command.as_str()[2..].trim_end().into();
                examples.push(Example { command, output: text[span.clone()].into(), span });
            }
        }
        Self { path, examples, text }
    }

    pub fn write(mut self) {
        for example in self.examples.into_iter().rev() {
            self.text.replace_range(example.span, &example.output);
        }
        std::fs::write(self.path, self.text).unwrap();
    }

    pub fn broken_links(&self) -> Vec<&str> {
        let links = pattern!(r"\]\(([^) ]+)\)").captures_iter(&self.text).map(|link| link.get(1).unwrap().as_str());
        links.filter(|link| !link.starts_with("https://") && !self.reaches(link)).collect()
    }

    fn reaches(&self, link: &str) -> bool {
        let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
        let target = if file.is_empty() { self.path.clone() } else { self.path.with_file_name(file) };
        if anchor.is_empty() {
            return target.exists();
        }
        let text = std::fs::read_to_string(target).unwrap_or_default().to_lowercase();
        let mut headings = pattern!(r"(?m)^#+ (.*)").captures_iter(&text);
        headings.any(|heading| pattern!(r"[^\w -]").replace_all(&heading[1], "").replace(' ', "-") == anchor)
    }
}

/// An output's words, without what changes from run to run: times, ids, and the order in which parallel thoughts end.
pub fn comparable(output: &str) -> String {
    let mut lines: Vec<_> = output.lines().collect();
    let is_about_a_thought = |line: &str| pattern!(r"\A *\d+\.\d+\S* \w+:").is_match(line);
    for thoughts in lines.chunk_by_mut(|one, next| is_about_a_thought(one) && is_about_a_thought(next)) {
        thoughts.sort_unstable();
    }
    let text = lines.join("\n").replace(" (the embedded model's default; see --max-calls)", "");
    let varying = pattern!(r#"\b\d[\d.,]* (?:ms|s|min)\b|\b20\d\d-?\d\d-?\d\d[T-][\w:.-]+|_ms": \d+|[─-]{3,}"#);
    varying.replace_all(&text, "…").split_whitespace().collect::<Vec<_>>().join(" ")
}
