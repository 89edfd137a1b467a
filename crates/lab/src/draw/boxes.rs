//! Draws boxes: one by one while they are few, and as a map of their density when they are many.

use std::fmt::{self, Formatter};

use quadrille::d2_f64::Aabb;

use super::frame::{Frame, Pixels};
use super::write_path;

/// The most boxes that are drawn one by one.
const MOST_BOXES: usize = 20_000;

/// The most rectangles in a map of density.
const MOST_RUNS: usize = 50_000;

/// How many of the largest boxes are outlined over such a map, if they are at least `LARGE` pixels long.
const MOST_LARGE: usize = 500;
const LARGE: f64 = 12.0;

const SHADES: usize = 6;

/// Writes the boxes in view as the group `id`, and gives whether they were too many to draw one by one.
pub fn write(
    f: &mut Formatter<'_>,
    frame: &Frame,
    boxes: &[Aabb],
    id: &str,
    color: &str,
) -> Result<bool, fmt::Error> {
    let in_view = || boxes.iter().filter_map(|aabb| frame.place(aabb));
    let count = in_view().count();
    writeln!(f, r#"<g id="{id}" fill="{color}">"#)?;
    if count <= MOST_BOXES {
        let dot = if count <= 2000 { 3.0 } else { 1.0 };
        let shapes = in_view()
            .map(|shape| if shape.longer_side() < 1.0 { shape.at_least(dot) } else { shape.visible() });
        write_path(f, &format!(r#"fill-opacity=".25" stroke="{color}" stroke-width=".8""#), shapes)?;
    } else {
        let mut maps = (1..).map(|coarseness| density(frame, in_view(), f64::from(1 << coarseness)));
        let map = maps.find(|map| map.iter().map(Vec::len).sum::<usize>() <= MOST_RUNS).unwrap_or_default();
        // A map that fills the picture is kept pale, so that the cells show on it.
        let covered: f64 = map.iter().flatten().map(|run| run.size().iter().product::<f64>()).sum();
        let strength = if covered > frame.size[0] * frame.size[1] / 4.0 { 0.35 } else { 1.0 };
        for (shade, runs) in (0..).zip(map) {
            let opacity = strength * (0.4 + 0.6 * f64::from(shade) / (SHADES - 1) as f64);
            write_path(f, &format!(r#"fill-opacity="{opacity:.2}" shape-rendering="crispEdges""#), runs)?;
        }
        let mut large: Vec<Pixels> = in_view().filter(|shape| shape.longer_side() >= LARGE).collect();
        large.sort_by(|a, b| b.longer_side().total_cmp(&a.longer_side()));
        let outlines = large.into_iter().take(MOST_LARGE).map(Pixels::visible);
        write_path(f, &format!(r#"fill="none" stroke="{color}" stroke-width=".8""#), outlines)?;
    }
    writeln!(f, "</g>")?;
    Ok(count > MOST_BOXES)
}

/// Counts the shapes that touch each square bin, and gives the runs of bins of each shade. A shade is twice as
/// dense as the one before, or more if that is needed to reach the densest bin.
fn density(frame: &Frame, shapes: impl Iterator<Item = Pixels>, bin: f64) -> [Vec<Pixels>; SHADES] {
    let [columns, rows] = frame.size.map(|length| (length / bin) as usize + 1);
    // A shape marks its four corners, and sums along both axes fill it in: a giant costs no more than a point.
    let mut counts = vec![vec![0_i64; columns + 1]; rows + 1];
    for shape in shapes {
        let [[x0, y0], [x1, y1]] = [shape.min, shape.max]
            .map(|[x, y]| [((x / bin) as usize).min(columns - 1), ((y / bin) as usize).min(rows - 1)]);
        for (x, y, mark) in [(x0, y0, 1), (x1 + 1, y0, -1), (x0, y1 + 1, -1), (x1 + 1, y1 + 1, 1)] {
            counts[y][x] += mark;
        }
    }
    let (mut column_sums, mut densest) = (vec![0; columns + 1], 0);
    for row in &mut counts {
        let mut row_sum = 0;
        for (count, column_sum) in row.iter_mut().zip(&mut column_sums) {
            row_sum += *count;
            *column_sum += row_sum;
            (*count, densest) = (*column_sum, densest.max(*column_sum));
        }
    }

    let doublings_a_shade = densest.max(1).ilog2() / SHADES as u32 + 1;
    let shade = |count: &i64| count.checked_ilog2().map(|doublings| (doublings / doublings_a_shade) as usize);
    let mut runs: [Vec<Pixels>; SHADES] = Default::default();
    for (y, row) in counts.iter().enumerate() {
        let mut x = 0;
        for run in row.chunk_by(|a, b| shade(a) == shade(b)) {
            let [min, max] = [[x, y], [x + run.len(), y + 1]].map(|corner| corner.map(|v| v as f64 * bin));
            if let Some(shade) = shade(&run[0]) {
                runs[shade].push(Pixels { min, max });
            }
            x += run.len();
        }
    }
    runs
}
