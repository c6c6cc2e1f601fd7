//! A PDF only places characters, so spaces, lines and the order of reading are told from where they stand.

use unicode_bidi::{BidiClass, Level, ParagraphBidiInfo, bidi_class};
use unicode_normalization::UnicodeNormalization;

/// One character, or the several of a ligature.
pub(super) struct Glyph {
    pub text: String,
    pub start: [f64; 2],
    /// Where the next character would start.
    pub end: [f64; 2],
    /// A unit vector along its baseline.
    pub direction: [f64; 2],
    pub size: f64,
    /// Whether it was placed anew, and did not just follow the one before.
    pub starts_run: bool,
}

impl Glyph {
    /// How far the next one starts past its end, and above its baseline, as fractions of the font's size.
    fn gap_to(&self, next: &Self) -> [f64; 2] {
        let [dx, dy] = [0, 1].map(|axis| (next.start[axis] - self.end[axis]) / self.size.max(next.size));
        [dx * self.direction[0] + dy * self.direction[1], dy * self.direction[0] - dx * self.direction[1]]
    }

    /// What parts it from the next one on its line.
    fn separator(&self, next: &Self) -> Option<&'static str> {
        let [along, above] = self.gap_to(next);
        if above > 0.2 && next.size < 0.9 * self.size && along.abs() < 0.25 {
            Some("^")
        } else {
            (!(-1.0..=0.1).contains(&along) && self.text != " " && next.text != " ").then_some(" ")
        }
    }

    fn offset(&self) -> f64 {
        self.start[0] * self.direction[0] + self.start[1] * self.direction[1]
    }
}

/// The text of glyphs that are in the order in which they were drawn.
pub(super) fn text(glyphs: &[Glyph]) -> String {
    let lines = glyphs.chunk_by(|glyph, next| !next.starts_run || glyph.gap_to(next)[1].abs() <= 0.7);
    lines.map(line_text).collect::<Vec<_>>().join("\n")
}

fn line_text(line: &[Glyph]) -> String {
    let count = |classes: &[BidiClass]| {
        line.iter().flat_map(|glyph| glyph.text.chars()).filter(|&c| classes.contains(&bidi_class(c))).count()
    };
    let leftward = count(&[BidiClass::R, BidiClass::AL]);
    let mut glyphs: Vec<_> = line.iter().collect();
    // Programs differ in which end of such a line they draw first.
    if leftward > 0 {
        glyphs.sort_by(|one, other| one.offset().total_cmp(&other.offset()));
    }
    let mut pieces = Vec::new();
    for (at, glyph) in glyphs.iter().enumerate() {
        if at > 0 && (glyph.starts_run || leftward > 0) {
            pieces.extend(glyphs[at - 1].separator(glyph));
        }
        pieces.push(glyph.text.as_str());
    }
    if leftward > 0 {
        pieces =
            in_reading_order(&pieces, if leftward >= count(&[BidiClass::L]) { Level::rtl() } else { Level::ltr() });
    }
    pieces.into_iter().map(plain_letters).collect()
}

/// Unicode's bidirectional algorithm only reverses runs, so it also takes a line from how it looks to how it is read.
fn in_reading_order<'t>(pieces: &[&'t str], base: Level) -> Vec<&'t str> {
    let initials: String = pieces.iter().map(|piece| piece.chars().next().unwrap_or('\u{200b}')).collect();
    let levels = ParagraphBidiInfo::new(&initials, Some(base)).reordered_levels_per_char(0..initials.len());
    let piece = |at: usize| if levels[at].is_rtl() { mirrored(pieces[at]) } else { pieces[at] };
    ParagraphBidiInfo::reorder_visual(&levels).into_iter().map(piece).collect()
}

/// In leftward text, a bracket is drawn as its opposite.
fn mirrored(piece: &str) -> &str {
    let pairs = [["(", ")"], ["[", "]"], ["{", "}"], ["<", ">"], ["«", "»"]].into_iter();
    pairs.flat_map(|[a, b]| [(a, b), (b, a)]).find(|&(drawn, _)| drawn == piece).map_or(piece, |(_, meant)| meant)
}

/// A search for a word would miss its ligatures, or the joined forms of its Arabic letters.
fn plain_letters(piece: &str) -> String {
    let is_presentation_form = |c| matches!(c, '\u{fb00}'..='\u{fdff}' | '\u{fe70}'..='\u{fefc}');
    if piece.contains(is_presentation_form) { piece.nfkc().collect() } else { piece.into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each run is drawn rightwards from its place, in characters one unit wide.
    fn drawn(runs: &[(f64, &str)]) -> String {
        let glyph = |left: f64, (at, c): (usize, char)| Glyph {
            text: c.into(),
            start: [left + at as f64, 0.0],
            end: [left + at as f64 + 1.0, 0.0],
            direction: [1.0, 0.0],
            size: 2.0,
            starts_run: at == 0,
        };
        let glyphs = runs.iter().flat_map(|&(left, run)| run.chars().enumerate().map(move |each| glyph(left, each)));
        text(&glyphs.collect::<Vec<_>>())
    }

    #[test]
    fn leftward_text_is_read_from_the_right_and_its_numbers_from_the_left() {
        let mirrored = |word: &str| word.chars().rev().collect::<String>();
        let (total, shekels) = ("סכום", "שקלים");
        let runs = [(0.0, &*mirrored(shekels)), (6.0, "120.50"), (13.0, &*mirrored(total))];
        assert_eq!(drawn(&runs), format!("{total} 120.50 {shekels}"));
        assert_eq!(drawn(&[runs[2], runs[1], runs[0]]), drawn(&runs));
        assert_eq!(
            drawn(&[(0.0, "The word"), (9.0, runs[2].1), (14.0, "is here")]),
            format!("The word {total} is here")
        );
        assert_eq!(drawn(&[(0.0, &format!("({})", mirrored(total)))]), format!("({total})"));
        assert_eq!(drawn(&[(0.0, "\u{fee1}\u{fefc}\u{feb3}")]), "سلام");
    }
}
