//! Score against spend, as SVG. It is written directly, so that it takes the page's colours and has tooltips.

use std::fmt::Write;

use thoughtloom_core::text::excerpt;
use thoughtloom_view::escape_markup;

use super::section::Section;
use super::tables::percent;

const SIZE: [f64; 2] = [920.0, 420.0];
const LEFT: f64 = 56.0;
const RIGHT: f64 = 900.0;
const TOP: f64 = 16.0;
const BOTTOM: f64 = 370.0;
const CHARACTER_WIDTH: f64 = 6.9;
const LINE_HEIGHT: f64 = 14.0;

/// A way of answering, as the plot shows it.
#[derive(Debug)]
pub struct Point {
    /// Its name.
    pub label: String,
    /// From 0 to 1.
    pub score: f64,
    /// That of the score.
    pub interval: [f64; 2],
    /// On an item.
    pub spend: f64,
}

pub(super) fn svg(section: &Section) -> Option<String> {
    let ranking = section.ranking();
    let point = |&arm: &usize| {
        let summary = &section.arms[arm];
        let label = summary.label.clone();
        Point { label, score: summary.score(), interval: summary.interval, spend: section.spend(arm) }
    };
    let guess = section.arms[*ranking.first()?].constant_guess;
    score_against_spend(&ranking.iter().map(point).collect::<Vec<_>>(), guess, |spend| section.show_spend(spend))
}

/// Of some spends, in order from the highest score down, those that are less than all before them.
fn frontier(spends: impl Iterator<Item = f64>) -> Vec<usize> {
    let mut least = f64::INFINITY;
    let is_cheapest = |&(_, spend): &(_, f64)| spend < least && std::mem::replace(&mut least, spend) > 0.0;
    spends.enumerate().filter(is_cheapest).map(|(at, _)| at).collect()
}

/// Plots points that are in order from the highest score down. `None` unless there are two to place.
pub fn score_against_spend(points: &[Point], guess: f64, show_spend: impl Fn(f64) -> String) -> Option<String> {
    let arms = Some(0..points.len()).filter(|arms| arms.len() > 1)?;
    let spends = || points.iter().map(|point| point.spend).filter(|&spend| spend > 0.0);
    let least = spends().reduce(f64::min)? / 1.6;
    let most = spends().reduce(f64::max)? * 1.6;
    let scores = || points.iter().flat_map(|point| point.interval).chain((guess > 0.0).then_some(guess));
    let lowest = (scores().reduce(f64::min)? * 10.0).floor().min(9.0);
    let highest = (scores().reduce(f64::max)? * 10.0).ceil();
    let highest = highest.max(lowest + 1.0);
    // What is free stands on the axis.
    let x = |spend: f64| LEFT + (RIGHT - LEFT) * (spend.max(least) / least).ln() / (most / least).ln();
    let y = |score: f64| BOTTOM - (BOTTOM - TOP) * (10.0 * score - lowest) / (highest - lowest);

    let mut svg = format!(r#"<svg viewBox="0 0 {} {}" role="img" aria-label="Score against spend">"#, SIZE[0], SIZE[1]);
    let mut line = |class: &str, [x1, y1, x2, y2]: [f64; 4]| {
        _ = write!(svg, r#"<path class="{class}" d="M{x1:.1} {y1:.1}L{x2:.1} {y2:.1}"/>"#);
    };
    let mut texts =
        vec![(SIZE[0] / 2.0, SIZE[1] - 8.0, "middle", "spend on an item, on a logarithmic scale".to_owned())];
    for tenth in lowest as u32..=highest as u32 {
        let level = y(f64::from(tenth) / 10.0);
        line("grid", [LEFT, level, RIGHT, level]);
        texts.push((LEFT - 8.0, level + 4.0, "end", format!("{}%", 10 * tenth)));
    }
    let steps: &[f64] = if most / least > 3000.0 { &[1.0] } else { &[1.0, 2.0, 5.0] };
    let ticks = (least.log10().floor() as i32..=most.log10().ceil() as i32)
        .flat_map(|power| steps.iter().map(move |step| step * 10_f64.powi(power)));
    for tick in ticks.filter(|tick| (least..most).contains(tick)) {
        line("grid", [x(tick), TOP, x(tick), BOTTOM]);
        texts.push((x(tick), BOTTOM + 18.0, "middle", show_spend(tick)));
    }
    if guess > 0.0 {
        line("guess", [LEFT, y(guess), RIGHT, y(guess)]);
        texts.push((RIGHT, y(guess) - 5.0, "end", "constant guess".into()));
    }
    let frontier = frontier(points.iter().map(|point| point.spend));
    let point = |arm: usize| [x(points[arm].spend), y(points[arm].score)];
    for (a, b) in frontier.windows(2).map(|pair| (point(pair[0]), point(pair[1]))) {
        line("frontier", [a[0], a[1], b[0], b[1]]);
    }
    for arm in arms.clone() {
        let [low, high] = points[arm].interval.map(y);
        line("interval", [point(arm)[0], low, point(arm)[0], high]);
    }
    for (x, y, anchor, text) in texts {
        let _ = write!(
            svg,
            r#"<text class="axis" x="{x:.1}" y="{y:.1}" text-anchor="{anchor}">{}</text>"#,
            escape_markup(&text)
        );
    }

    let around = |[x, y]: [f64; 2]| LabelBox { left: x - 5.0, right: x + 5.0, baseline: y + 4.0 };
    let mut taken: Vec<_> = arms.clone().map(|arm| around(point(arm))).collect();
    for arm in frontier.iter().copied().chain(arms.filter(|arm| !frontier.contains(arm))) {
        let summary = &points[arm];
        let [x, y] = point(arm);
        let about =
            escape_markup(&format!("{}: {} for {}", summary.label, percent(summary.score), show_spend(summary.spend)));
        let class = if frontier.contains(&arm) { "point best" } else { "point" };
        let _ = write!(svg, r#"<circle class="{class}" cx="{x:.1}" cy="{y:.1}" r="5"><title>{about}</title></circle>"#);
        let label = excerpt(&summary.label, 48);
        if let Some(LabelBox { left, baseline, .. }) =
            place_label([x, y], CHARACTER_WIDTH * label.chars().count() as f64, &mut taken)
        {
            let _ = write!(svg, r#"<text x="{left:.1}" y="{baseline:.1}">{}</text>"#, escape_markup(&label));
        }
    }
    Some(svg + "</svg>")
}

#[derive(Clone, Copy)]
struct LabelBox {
    left: f64,
    right: f64,
    baseline: f64,
}

impl LabelBox {
    fn overlaps(&self, other: &Self) -> bool {
        self.left < other.right && other.left < self.right && (self.baseline - other.baseline).abs() < LINE_HEIGHT
    }
}

/// A free place beside a point. A point with none keeps only its tooltip.
fn place_label([x, y]: [f64; 2], width: f64, taken: &mut Vec<LabelBox>) -> Option<LabelBox> {
    const GAP: f64 = 8.0;
    // Level with the point, then a line above it, then a line below.
    for baseline in [y + 4.0, y - 11.0, y + 19.0] {
        for left in [x + GAP, x - GAP - width] {
            let place = LabelBox { left, right: left + width, baseline };
            if place.left > LEFT && place.right < SIZE[0] && !taken.iter().any(|other| place.overlaps(other)) {
                taken.push(place);
                return Some(place);
            }
        }
    }
    None
}
