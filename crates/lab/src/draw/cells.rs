//! Draws a tree's cells and their counts, down to the size that the eye and the file can take.

use std::collections::HashSet;
use std::fmt::{self, Formatter};

use quadrille::d2_f64::Aabb;

use super::frame::{Frame, Pixels, tenths};
use super::projection::{Cell, Projection};
use super::{CELL, TIGHT, VISITED, write_path};
use crate::face::Face;
use crate::layouts::Inspect;

const MOST_CELLS: usize = 8_000;

/// The shortest cell that is drawn, in pixels.
const LEAST_CELL: f64 = 6.0;

/// The room that a count takes, in pixels.
const DIGIT_WIDTH: f64 = 6.5;
const LINE_HEIGHT: f64 = 12.0;

/// The cells that are drawn, parents first.
pub struct Shown {
    cells: Vec<Cell>,
    /// Whether cells in view were left out.
    pub is_partial: bool,
}

impl Shown {
    pub fn new<B: Face>(tree: &dyn Inspect<B>, projection: Projection, frame: &Frame) -> Self {
        let (mut cells, mut is_partial) = (Vec::new(), false);
        let mut drawn = HashSet::new();
        tree.walk(&mut |cell| {
            let cell = projection.cell(cell);
            let is_large = outline(frame, &cell).map(|shape| shape.longer_side() >= LEAST_CELL);
            // In an octree, the cells behind one another have the same square.
            let mut is_new =
                |square: Aabb| B::AXES == 2 || drawn.insert(<[f64; 4]>::from(square).map(f64::to_bits));
            cells.extend((is_large == Some(true) && cell.square.is_none_or(&mut is_new)).then_some(cell));
            is_partial |= is_large == Some(false) && cell.count > 1;
            // The children of a cell that is cut by the edge, or just out of view, may reach into it.
            is_large == Some(true) || frame.place(&cell.bounds).is_some()
        });
        is_partial |= thin_out(frame, &mut cells);
        Self { cells, is_partial }
    }

    pub fn has_tight_boxes(&self) -> bool {
        self.cells.iter().any(|cell| cell.square.is_none())
    }

    pub fn write_outlines(&self, f: &mut Formatter<'_>, frame: &Frame) -> fmt::Result {
        let outlines = |is_square: bool| {
            let cells = self.cells.iter().filter(move |cell| cell.square.is_some() == is_square);
            cells.filter_map(|cell| outline(frame, cell))
        };
        let crosses = self.cells.iter().filter(|cell| !cell.is_leaf).filter_map(|cell| {
            let (Pixels { min, max }, [x, y]) = (frame.place(&cell.square?)?, middle(frame, cell)?);
            let [[x0, y0], [x1, y1]] = [min, max].map(|corner| corner.map(tenths));
            let [x, y] = [x.clamp(x0, x1), y.clamp(y0, y1)].map(tenths);
            Some(format!("M{x} {y0}V{y1}M{x0} {y}H{x1}"))
        });
        writeln!(f, r#"<g id="cells" stroke="{CELL}" stroke-width=".4">"#)?;
        write_path(f, "", outlines(true))?;
        write_path(f, "", crosses)?;
        write_path(
            f,
            &format!(r#"stroke="{TIGHT}" stroke-width=".8""#),
            outlines(false).map(Pixels::visible),
        )?;
        writeln!(f, "</g>")
    }

    /// Writes how many boxes each cell holds itself, where that fits and covers no other count.
    pub fn write_counts(&self, f: &mut Formatter<'_>, frame: &Frame) -> fmt::Result {
        let (mut taken, mut labels) = (HashSet::new(), String::new());
        for cell in self.cells.iter().filter(|cell| cell.own > 0) {
            let Some(shape) = outline(frame, cell) else { continue };
            let width = DIGIT_WIDTH * f64::from(cell.own.ilog10() + 1);
            let [x, y] = middle(frame, cell).filter(|_| !cell.is_leaf).unwrap_or(shape.center());
            if !(0.0..frame.size[0]).contains(&x) || !(0.0..frame.size[1]).contains(&y) {
                continue;
            }
            let span = |at: f64, length: f64| {
                ((at - length / 2.0) / 4.0) as i32..=((at + length / 2.0) / 4.0) as i32
            };
            let spots = || span(x, width).flat_map(|x| span(y, LINE_HEIGHT).map(move |y| (x, y)));
            let fits = shape.size()[0] >= (2.0 * width).max(24.0) && shape.size()[1] >= 2.0 * LINE_HEIGHT;
            if fits && !spots().any(|spot| taken.contains(&spot)) {
                taken.extend(spots());
                let style = if cell.is_leaf { "" } else { r#" font-weight="bold""# };
                labels += &format!("<text x=\"{x:.0}\" y=\"{:.0}\"{style}>{}</text>\n", y + 4.0, cell.own);
            }
        }
        let style = r#"font-size="11" text-anchor="middle" stroke-linejoin="round""#;
        writeln!(f, r#"<g {style} stroke="white" stroke-width="3" opacity=".8">{labels}</g>"#)?;
        writeln!(f, r#"<g id="counts" {style} fill="black">{labels}</g>"#)
    }
}

/// Outlines the cells that a query opened, and fills the leaves among them.
pub fn write_visited(f: &mut Formatter<'_>, frame: &Frame, visited: &[Cell]) -> fmt::Result {
    let mut cells: Vec<Cell> =
        visited.iter().copied().filter(|cell| outline(frame, cell).is_some()).collect();
    thin_out(frame, &mut cells);
    writeln!(f, r#"<g id="visited" stroke="{VISITED}" stroke-width="1.5">"#)?;
    for (is_leaf, style) in [(false, String::new()), (true, format!(r#"fill="{VISITED}" fill-opacity=".2""#))]
    {
        let shapes =
            cells.iter().filter(|cell| cell.is_leaf == is_leaf).filter_map(|cell| outline(frame, cell));
        write_path(f, &style, shapes.map(Pixels::visible))?;
    }
    writeln!(f, "</g>")
}

/// Drops the smallest cells if there are too many, and gives whether it did. All of one size go together.
fn thin_out(frame: &Frame, cells: &mut Vec<Cell>) -> bool {
    let (count, mut least) = (cells.len(), 1.0);
    while cells.len() > MOST_CELLS {
        least *= 1.5;
        cells.retain(|cell| outline(frame, cell).is_some_and(|shape| shape.longer_side() >= least));
    }
    cells.len() < count
}

fn outline(frame: &Frame, cell: &Cell) -> Option<Pixels> {
    frame.place(&cell.square.unwrap_or(cell.bounds))
}

/// Where a square's midlines meet. The whole plane is split at zero.
fn middle(frame: &Frame, cell: &Cell) -> Option<[f64; 2]> {
    Some(frame.point(cell.square?.center().map(|v| if v.is_nan() { 0.0 } else { v })))
}
