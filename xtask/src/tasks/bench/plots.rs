//! Throughput and slowdown against message size, as SVG.

use std::path::Path;

use anyhow::Result;
use plotters::coord::Shift;
use plotters::prelude::*;

use super::plan::LARGEST;
use super::plan::Setup::{self, Production, Stock};
use super::results::Results;
use super::tables::{SWEPT, size_text};

const FONT: &str = "sans-serif";
const SCALE: i32 = 1000;

/// Colours that stay apart for colour-blind readers.
#[rustfmt::skip]
const LINES: [(Setup, &str, &str, RGBColor); 5] = [
    (Stock, "copy", "stock, copy", RGBColor(230, 159, 0)),
    (Stock, "shared", "stock, shared", RGBColor(200, 70, 0)),
    (Production, "copy", "production, copy", RGBColor(86, 180, 233)),
    (Production, "shared", "production, shared", RGBColor(0, 90, 170)),
    (Production, "native", "native OpenSSL 1.1.1", BLACK),
];

#[derive(Clone, Copy, PartialEq)]
enum Measure {
    Throughput,
    Slowdown,
}

/// Writes throughput.svg and slowdown.svg, each with a panel for each algorithm.
pub fn draw(results: &Results, directory: &Path) -> Result<()> {
    for (measure, name) in [
        (Measure::Throughput, "throughput.svg"),
        (Measure::Slowdown, "slowdown.svg"),
    ] {
        let file = directory.join(name);
        let sheet = SVGBackend::new(&file, (1040, 420)).into_drawing_area();
        sheet.fill(&WHITE)?;
        for (panel, algorithm) in sheet.split_evenly((1, 2)).iter().zip(SWEPT) {
            draw_panel(panel, results, measure, algorithm)?;
        }
        sheet.present()?;
    }
    Ok(())
}

// Both axes are linear in what is drawn: the size's logarithm, and a rate or a slowdown's logarithm.
fn draw_panel(
    panel: &DrawingArea<SVGBackend, Shift>,
    results: &Results,
    measure: Measure,
    (operation, title): (&str, &str),
) -> Result<()> {
    let lines = LINES.map(|(setup, route, label, colour)| {
        let point = |size: u64| {
            let height = match measure {
                Measure::Throughput => {
                    1000.0 * size as f64 / results.value(setup, operation, route, size)?
                }
                Measure::Slowdown => -results.speed(setup, operation, route, size)?.log2(),
            };
            Some(((size as f64).log2(), height))
        };
        let sizes = results.sizes(setup, operation, route);
        (
            sizes.into_iter().filter_map(point).collect::<Vec<_>>(),
            label,
            colour,
        )
    });
    let heights = || lines.iter().flat_map(|line| &line.0).map(|point| point.1);
    let (bottom, top) = (heights().fold(0.0, f64::min), heights().fold(1.0, f64::max));
    let (axis, legend, heights) = match measure {
        Measure::Throughput => (
            "Bytes per 1,000 instructions",
            SeriesLabelPosition::LowerRight,
            0.0..top * 1.08,
        ),
        Measure::Slowdown => (
            "Instructions over native",
            SeriesLabelPosition::UpperRight,
            bottom - 0.3..top.ceil(),
        ),
    };
    let step = if measure == Measure::Slowdown { 1 } else { 5 };
    let height_marks = (0..=heights.end as u32).step_by(step).map(fixed).collect();
    let size_marks = (4..=LARGEST.ilog2()).step_by(4).map(fixed).collect();

    let mut chart = ChartBuilder::on(panel)
        .caption(format!("{title} on the emulated i.MX7"), (FONT, 20))
        .margin(14)
        .x_label_area_size(44)
        .y_label_area_size(52)
        .build_cartesian_2d(
            (fixed(4)..fixed(f64::from(LARGEST.ilog2()) + 0.3)).with_key_points(size_marks),
            (fixed(heights.start)..fixed(heights.end)).with_key_points(height_marks),
        )?;
    chart
        .configure_mesh()
        .x_desc("Message size")
        .y_desc(axis)
        .label_style((FONT, 15))
        .bold_line_style(BLACK.mix(0.1))
        .light_line_style(TRANSPARENT)
        .x_label_formatter(&|power| size_text(1 << (power / SCALE)))
        .y_label_formatter(&|height| match measure {
            Measure::Throughput => format!("{}", height / SCALE),
            Measure::Slowdown => format!("{}×", 1 << (height / SCALE)),
        })
        .draw()?;
    for (points, label, colour) in lines {
        let style = colour.filled().stroke_width(2);
        chart
            .draw_series(
                LineSeries::new(points.into_iter().map(|(x, y)| (fixed(x), fixed(y))), style)
                    .point_size(2),
            )?
            .label(label)
            .legend(move |(x, y)| PathElement::new([(x, y), (x + 20, y)], style));
    }
    let mut labels = chart.configure_series_labels();
    labels.position(legend).label_font((FONT, 15));
    Ok(labels
        .background_style(WHITE)
        .border_style(BLACK.mix(0.2))
        .draw()?)
}

/// plotters puts marks at chosen places only on axes of integers.
fn fixed(value: impl Into<f64>) -> i32 {
    (value.into() * f64::from(SCALE)) as i32
}
