//! The plot of a sweep: time against the number of boxes, one panel a phase, with the machine's caches marked.

use std::{fs, ops::Range};

use anyhow::Result;
use plotters::{
    coord::Shift,
    prelude::*,
    style::text_anchor::{HPos, Pos, VPos},
};

use super::{Phase, Row};
use crate::layouts::Name;

const PANEL: (u32, u32) = (400, 430);
const HEADING: u32 = 70;
const FONT: &str = "sans-serif";
const INK: RGBColor = RGBColor(60, 60, 60);

/// A layout keeps its colour whichever others are drawn.
const COLORS: [u32; 10] =
    [0x999999, 0x4d4d4d, 0x17becf, 0x1f77b4, 0x9467bd, 0x2ca02c, 0xbcbd22, 0x8c564b, 0xff7f0e, 0xd62728];

type Area<'a> = DrawingArea<SVGBackend<'a>, Shift>;

/// One level of data cache.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cache {
    /// 1 is the nearest to the core.
    pub level: u32,
    /// Its size.
    pub kibibytes: u32,
}

impl Cache {
    /// The data caches of the first core, as Linux reports them. Other systems give none.
    pub fn of_this_machine() -> Vec<Self> {
        let entry = |index: u32, name: &str| {
            fs::read_to_string(format!("/sys/devices/system/cpu/cpu0/cache/index{index}/{name}")).ok()
        };
        let cache = |(index, _)| {
            let level = entry(index, "level")?.trim().parse().ok()?;
            Some(Self { level, kibibytes: entry(index, "size")?.trim().strip_suffix('K')?.parse().ok()? })
        };
        let types = (0..).map_while(|index| Some((index, entry(index, "type")?)));
        types.filter(|(_, holds)| holds.trim() != "Instruction").filter_map(cache).collect()
    }

    /// How many bare boxes, like those of a row, fill it.
    fn boxes(self, like: &Row) -> f64 {
        let float_bytes = if like.float == "f64" { size_of::<f64>() } else { size_of::<f32>() };
        f64::from(self.kibibytes) * 1024.0 / (2 * like.axes * float_bytes) as f64
    }

    fn label(self) -> String {
        match self.kibibytes {
            size if size % 1024 == 0 => format!("L{} {} MiB", self.level, size / 1024),
            size => format!("L{} {size} KiB", self.level),
        }
    }
}

/// Draws the rows of a sweep as SVG.
pub fn plot(title: &str, rows: &[Row], caches: &[Cache]) -> Result<String> {
    let timed: Vec<&Row> =
        rows.iter().filter(|row| row.nanoseconds_each.is_some_and(|time| time > 0.0)).collect();
    anyhow::ensure!(!timed.is_empty(), "nothing was measured, so there is nothing to plot");
    let phases =
        Vec::from_iter(Phase::ALL.into_iter().filter(|&phase| timed.iter().any(|row| row.phase == phase)));
    let mut svg = String::new();
    {
        let size = (PANEL.0 * Phase::ALL.len() as u32, PANEL.1 + HEADING);
        let page = SVGBackend::with_string(&mut svg, size).into_drawing_area();
        page.fill(&WHITE)?;
        let (heading, body) = page.split_vertically(HEADING);
        draw_heading(&heading, title, &timed)?;
        for (area, phase) in body.split_evenly((1, phases.len())).iter().zip(phases) {
            let rows = Vec::from_iter(timed.iter().copied().filter(|row| row.phase == phase));
            draw_panel(area, phase, &rows, caches)?;
        }
        page.present()?;
    }
    Ok(svg)
}

/// The layouts that have rows, each with its pen.
fn pens(rows: &[&Row]) -> impl Iterator<Item = (Name, ShapeStyle)> {
    let pen = |(layout, color): (Name, u32)| {
        let [_, red, green, blue] = color.to_be_bytes();
        (layout, RGBColor(red, green, blue).stroke_width(if layout == Name::Linear { 4 } else { 2 }))
    };
    let all = Name::ALL.into_iter().zip(COLORS.into_iter().cycle());
    all.filter(|(layout, _)| rows.iter().any(|row| row.layout == layout.name())).map(pen)
}

fn draw_heading(area: &Area<'_>, title: &str, rows: &[&Row]) -> Result<()> {
    let text = |size: u32| (FONT, size).into_font().color(&INK).pos(Pos::new(HPos::Left, VPos::Center));
    area.draw_text(title, &text(22), (20, 22))?;
    for ((layout, pen), x) in pens(rows).zip((20..).step_by(116)) {
        area.draw(&PathElement::new([(x, 52), (x + 22, 52)], pen))?;
        area.draw_text(layout.name(), &text(17), (x + 28, 52))?;
    }
    Ok(())
}

fn draw_panel(area: &Area<'_>, phase: Phase, rows: &[&Row], caches: &[Cache]) -> Result<()> {
    let point = |row: &&Row| (row.count as f64, row.nanoseconds_each.unwrap_or_default());
    let counts = rows.iter().map(|row| point(row).0);
    // The axis runs on to the first cache that holds them all.
    let roomy = caches
        .iter()
        .map(|cache| cache.boxes(rows[0]))
        .find(|&room| counts.clone().all(|count| count <= room));
    let counts = span(counts.chain(roomy));
    let times = span(rows.iter().map(|row| point(row).1));
    let mut chart = ChartBuilder::on(area)
        .caption(format!("{}: ns a {}", phase.name(), phase.unit()), (FONT, 20).into_font().color(&INK))
        .margin(10)
        .x_label_area_size(44)
        .y_label_area_size(44)
        .build_cartesian_2d(counts.clone().log_scale(), times.clone().log_scale())?;
    chart
        .configure_mesh()
        .light_line_style(TRANSPARENT)
        .bold_line_style(BLACK.mix(0.1))
        .label_style((FONT, 16).into_font().color(&INK))
        .x_desc("boxes")
        .x_label_formatter(&short)
        .y_label_formatter(&short)
        .draw()?;

    for cache in caches.iter().filter(|cache| counts.contains(&cache.boxes(rows[0]))) {
        let (bottom, top) = ((cache.boxes(rows[0]), times.start), (cache.boxes(rows[0]), times.end));
        chart.draw_series(DashedLineSeries::new([bottom, top], 4, 4, INK.into()))?;
        let style = (FONT, 13).into_font().color(&INK).pos(Pos::new(HPos::Right, VPos::Top));
        chart.draw_series([EmptyElement::at(top) + Text::new(cache.label(), (-4, 2), style)])?;
    }
    for (layout, pen) in pens(rows) {
        let points = rows.iter().filter(|row| row.layout == layout.name()).map(point);
        chart.draw_series(LineSeries::new(points, pen.filled()).point_size(2))?;
    }
    Ok(())
}

/// A range around positive values, with a margin on a logarithmic axis.
fn span(values: impl Iterator<Item = f64> + Clone) -> Range<f64> {
    const MARGIN: f64 = 1.5;
    values.clone().fold(f64::INFINITY, f64::min) / MARGIN..values.fold(0.0, f64::max) * MARGIN
}

fn short(value: &f64) -> String {
    let (unit, suffix) =
        [(1e6, "M"), (1e3, "k")].into_iter().find(|(unit, _)| value >= unit).unwrap_or((1.0, ""));
    format!("{}{suffix}", (value / unit) as f32)
}
