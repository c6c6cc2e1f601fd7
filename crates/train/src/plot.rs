//! The loss at each step, as SVG.

use plotters::prelude::*;

use crate::{Metrics, StepMetrics};

pub(crate) fn svg(history: &[StepMetrics]) -> Result<String, Box<dyn std::error::Error>> {
    let losses = |of: fn(&StepMetrics) -> Option<Metrics>| -> Vec<_> {
        history.iter().filter_map(|point| Some((point.step, of(point)?.loss))).collect()
    };
    let curves = [
        ("training", RGBColor(66, 135, 210), losses(|point| point.training)),
        ("validation", RGBColor(200, 80, 40), losses(|point| point.validation)),
    ];
    let highest = curves.iter().flat_map(|(.., losses)| losses).map(|&(_, loss)| loss).fold(0.01, f64::max);

    let mut svg = String::new();
    let area = SVGBackend::with_string(&mut svg, (800, 420)).into_drawing_area();
    area.fill(&WHITE)?;
    let mut chart = ChartBuilder::on(&area)
        .margin(16)
        .x_label_area_size(44)
        .y_label_area_size(56)
        .build_cartesian_2d(0..history.len().max(2) - 1, 0.0..1.05 * highest)?;
    let font = ("sans-serif", 16);
    chart.configure_mesh().light_line_style(TRANSPARENT).label_style(font).x_desc("step").y_desc("loss").draw()?;
    for (name, colour, losses) in curves.into_iter().filter(|(.., losses)| !losses.is_empty()) {
        let series = chart.draw_series(LineSeries::new(losses, colour.stroke_width(2)))?;
        series.label(name).legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], colour.stroke_width(2)));
    }
    let corner = SeriesLabelPosition::UpperRight;
    chart.configure_series_labels().position(corner).label_font(font).background_style(WHITE).draw()?;
    area.present()?;
    drop((chart, area));
    Ok(svg)
}
