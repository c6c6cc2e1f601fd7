//! LaTeX as plain text: `\frac{\pi}{2}` becomes `π/2`. An unknown command stays as it is.

use crate::{is_among, pattern};

/// Commands that are nested deeper stay as they are. Each level reads its text again, so this also bounds the work.
const DEEPEST: usize = 12;
/// In bytes. A brace that is not closed by then is taken to be never closed.
const LONGEST_GROUP: usize = 4000;

/// Commands that stand for a piece of text.
#[rustfmt::skip]
const SYMBOLS: [(&str, &str); 37] = [
    ("times cdot ast", "×"), ("div", "÷"), ("pm", "±"), ("mp", "∓"), ("to rightarrow longrightarrow", "→"),
    ("le leq leqslant", "≤"), ("ge geq geqslant", "≥"), ("lt", "<"), ("gt", ">"), ("ne neq", "≠"), ("approx", "≈"),
    ("in", "∈"), ("cup", "∪"), ("infty", "∞"), ("emptyset varnothing", "{}"), ("circ degree", "°"),
    ("langle", "("), ("rangle", ")"), ("lbrace", "{"), ("rbrace", "}"), ("vert lvert rvert", "|"),
    ("lfloor", "⌊"), ("rfloor", "⌋"), ("lceil", "⌈"), ("rceil", "⌉"),
    ("pi", "π"), ("alpha", "α"), ("beta", "β"), ("gamma", "γ"), ("theta", "θ"), ("lambda", "λ"), ("mu", "μ"),
    ("sigma", "σ"), ("phi varphi", "φ"), ("omega", "ω"),
    (", ; : quad qquad", " "),
    ("! ( ) [ ] left right big Big bigl bigr Bigl Bigr displaystyle", ""),
];

const WRAPPERS: &str = "text textbf textit textrm textnormal mathrm mathbf mathit mbox operatorname boxed fbox";

pub(super) fn to_plain(text: &str) -> String {
    convert(text, DEEPEST)
}

/// Splits `{inside}after`, where braces may nest.
pub(crate) fn group(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix('{')?;
    let mut depth = 1;
    let closes = |byte: u8| {
        depth += i32::from(byte == b'{') - i32::from(byte == b'}');
        depth == 0
    };
    let end = inside.bytes().position(closes)?;
    Some((&inside[..end], &inside[end + 1..]))
}

fn convert(mut text: &str, depth_left: usize) -> String {
    let mut plain = String::new();
    while let Some(start) = pattern!(r"\\|[\^_]\{|\^\\circ|\{,\}").find(text).filter(|_| depth_left > 0) {
        plain += &text[..start.start()];
        text = &text[start.start()..];
        let window = &text[..text.floor_char_boundary(LONGEST_GROUP)];
        let (converted, rest) = construct(window, &plain, depth_left - 1).unwrap_or((text[..1].into(), &window[1..]));
        plain += &converted;
        text = &text[window.len() - rest.len()..];
    }
    plain + text
}

/// Converts the construct that `text` starts with, and gives what follows it.
fn construct<'t>(text: &'t str, before: &str, depth_left: usize) -> Option<(String, &'t str)> {
    let argument = |text: &'t str| argument(text).map(|(inside, rest)| (convert(inside.trim(), depth_left), rest));
    if let Some(rest) = text.strip_prefix("{,}") {
        let groups_thousands = pattern!(r"\A[0-9]{3}(?:[^0-9]|\z)").is_match(rest);
        return Some((if groups_thousands { "," } else { "." }.into(), rest));
    }
    if let Some(rest) = text.strip_prefix('^') {
        let (power, rest) = argument(rest)?;
        return Some((if power == "°" { power } else { format!("^({power})") }, rest));
    }
    if let Some(rest) = text.strip_prefix('_') {
        let (index, rest) = argument(rest)?;
        return Some((
            if index.chars().all(char::is_alphanumeric) { format!("_{index}") } else { format!("_({index})") },
            rest,
        ));
    }
    let (command, rest) = text.split_at(command_at(text)?.len());
    match &command[1..] {
        "frac" | "dfrac" | "tfrac" | "cfrac" => {
            let (above, rest) = argument(rest)?;
            let (below, rest) = argument(rest)?;
            Some((fraction(before, [&above, &below], rest), rest))
        }
        "binom" | "dbinom" | "tbinom" => {
            let (above, rest) = argument(rest)?;
            let (below, rest) = argument(rest)?;
            Some((format!(" binom({above}, {below})"), rest))
        }
        "sqrt" => match rest.strip_prefix('[').and_then(|rest| rest.split_once(']')) {
            Some((degree, rest)) => argument(rest).map(|(inside, rest)| (format!(" root({degree}, {inside})"), rest)),
            None => argument(rest).map(|(inside, rest)| (format!("√({inside})"), rest)),
        },
        "overline" => {
            argument(rest).map(|(inside, rest)| (inside.chars().flat_map(|c| [c, '\u{305}']).collect(), rest))
        }
        "begin" => matrix(rest, depth_left),
        "\\" => Some(("\n".into(), rest)),
        " " | "%" | "$" | "{" | "}" | "&" | "#" | "_" => Some((command[1..].into(), rest)),
        name if is_among(name, WRAPPERS) => {
            let (inside, rest) = group(rest.trim_start())?;
            // Text after a number is its unit, and no variable.
            let is_unit = before.ends_with(|c: char| c.is_ascii_digit()) && inside.starts_with(char::is_alphabetic);
            Some((format!("{}{}", if is_unit { " " } else { "" }, convert(inside, depth_left)), rest))
        }
        name if crate::math::is_function(name) => Some((format!(" {name} "), rest)),
        name => SYMBOLS.iter().find(|(names, _)| is_among(name, names)).map(|(_, symbol)| (symbol.to_string(), rest)),
    }
}

fn command_at(text: &str) -> Option<&str> {
    pattern!(r"\A\\(?:[A-Za-z]+|.)").find(text).map(|command| command.as_str())
}

/// A group in braces, or else one command or character.
fn argument(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_start();
    match text.chars().next()? {
        '{' => group(text),
        '\\' => Some(text.split_at(command_at(text)?.len())),
        other => Some(text.split_at(other.len_utf8())),
    }
}

/// It has only the brackets that it needs. A proper one after a whole number makes a mixed number, and no product.
fn fraction(before: &str, [above, below]: [&str; 2], after: &str) -> String {
    let operand = |text: &str| {
        if pattern!(r"\A(?:[0-9.]+|\p{L})\z").is_match(text) { text.to_owned() } else { format!("({text})") }
    };
    let fraction = format!("{}/{}", operand(above), operand(below));
    let nearby = &before[before.ceil_char_boundary(before.len().saturating_sub(32))..];
    let is_proper = matches!([above, below].map(str::parse::<u64>), [Ok(above), Ok(below)] if above < below);
    if is_proper && pattern!(r"(?:\A|[^0-9.^_])[0-9]+ *\z").is_match(nearby) {
        format!(" {fraction}")
    } else if matches!(before, "" | "-") && after.is_empty() {
        fraction
    } else {
        format!("({fraction})")
    }
}

/// A matrix as a tuple of its rows, or a vector as a tuple.
fn matrix(text: &str, depth_left: usize) -> Option<(String, &str)> {
    let found = pattern!(r"(?s)\A\{(?:[pb]?matrix\}|array\}\{[^{}]*\})(.*?)\\end\{\w+\}").captures(text)?;
    let tuple =
        |items: Vec<String>| if let [only] = &items[..] { only.clone() } else { format!("({})", items.join(", ")) };
    let row = |row: &str| tuple(row.split('&').map(|cell| convert(cell.trim(), depth_left)).collect());
    let rows = found[1].split(r"\\").filter(|row| !row.trim().is_empty()).map(row).collect();
    Some((tuple(rows), &text[found[0].len()..]))
}
