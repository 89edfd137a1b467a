//! A tree as an SVG picture, whose size is bounded whatever the number of boxes.

mod boxes;
mod cells;
mod frame;
mod projection;

use std::fmt::{self, Display, Formatter};

use quadrille::d2_f64::Aabb;

use self::frame::{Frame, Pixels};
use self::projection::Projection;
use crate::face::Face;
use crate::layouts::{Inspect, Query};

const BOX: &str = "#2b6cb0";
const CELL: &str = "#4a5568";
const TIGHT: &str = "#2f9e44";
const VISITED: &str = "#f59f00";
const HIT: &str = "#e03131";
const QUERY: &str = "#862e9c";

/// A tree and its boxes, displayed as an SVG document.
///
/// ```
/// use quadrille::{Aabb, LinearQuadtree};
/// use quadrille_lab::draw::Picture;
///
/// let (boxes, mut tree) = ([Aabb::new([0.0, 0.0], [2.0, 1.0])], LinearQuadtree::new());
/// tree.rebuild(&boxes)?;
/// let picture = Picture { title: "a box", boxes: &boxes, tree: &*tree, query: None, view: None, along: 2, axis_names: "xy" };
/// assert!(picture.to_string().starts_with("<svg"));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub struct Picture<'a, B: Face = quadrille::Aabb> {
    /// The first line of the caption: any text.
    pub title: &'a str,
    /// The boxes, by id.
    pub boxes: &'a [B],
    /// The tree that holds them.
    pub tree: &'a dyn Inspect<B>,
    /// A query to show, with the cells that it visits and its hits.
    pub query: Option<Query<B>>,
    /// The part of the plane to show. Without one, it is all but far outliers.
    pub view: Option<Aabb>,
    /// The axis along which an octree is seen. Of the other two, the first runs across and the second up.
    pub along: usize,
    /// A letter for each axis of the boxes.
    pub axis_names: &'a str,
}

impl<B: Face> Display for Picture<'_, B> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        const MARGIN: f64 = 16.0;
        const TOP: f64 = 104.0;
        let projection = Projection::along::<B>(self.along);
        let rectangles: Vec<Aabb> = self.boxes.iter().map(|aabb| projection.aabb(aabb)).collect();
        let frame = Frame::new(self.view.unwrap_or_else(|| frame::crowd(&rectangles)));
        let [width, height] = frame.size;
        let [page_width, page_height] = [frame::SIDE + 2.0 * MARGIN, TOP + height + MARGIN];
        let page = format!(
            r#"width="{page_width}" height="{page_height}" viewBox="0 0 {page_width} {page_height}""#
        );
        writeln!(f, r#"<svg xmlns="http://www.w3.org/2000/svg" {page} font-family="sans-serif">"#)?;
        writeln!(f, r#"<rect width="100%" height="100%" fill="white"/>"#)?;

        // An inner picture clips what it holds.
        let left = ((page_width - width) / 2.0).round();
        writeln!(f, r#"<svg x="{left}" y="{TOP}" width="{width}" height="{height}" fill="none">"#)?;
        writeln!(f, r##"<rect width="100%" height="100%" fill="#f8f9fa"/>"##)?;
        let trace = self.query.map(|query| self.tree.trace(query)).unwrap_or_default();
        let shown = cells::Shown::new(self.tree, projection, &frame);
        let is_shaded = boxes::write(f, &frame, &rectangles, "boxes", BOX)?;
        shown.write_outlines(f, &frame)?;
        if let Some(query) = self.query {
            cells::write_visited(
                f,
                &frame,
                &Vec::from_iter(trace.visited.iter().map(|&cell| projection.cell(cell))),
            )?;
            let hits: Vec<Aabb> =
                trace.hits.iter().filter_map(|&id| rectangles.get(id as usize).copied()).collect();
            boxes::write(f, &frame, &hits, "hits", HIT)?;
            write_query(f, &frame, projection.query(query))?;
        }
        // In an octree, a count would hide those of the cells behind it.
        if B::AXES == 2 {
            shown.write_counts(f, &frame)?;
        }
        writeln!(f, "</svg>")?;

        let mut key = vec![(BOX, if is_shaded { "boxes, as density" } else { "boxes" }), (CELL, "cells")];
        key.extend(shown.has_tight_boxes().then_some((TIGHT, "tight boxes")));
        let mut totals = self.totals();
        if self.query.is_some() {
            key.extend([(QUERY, "query"), (VISITED, "visited"), (HIT, "hits")]);
            totals += &format!("; visited: {}, hits: {}", trace.visited.len(), trace.hits.len());
        }
        writeln!(f, r##"<g id="caption" transform="translate({MARGIN})" font-size="13" fill="#212529">"##)?;
        writeln!(f, r#"<text y="26" font-size="16" font-weight="bold">{}</text>"#, escape(self.title))?;
        writeln!(f, r#"<text y="48">{totals}</text>"#)?;
        writeln!(
            f,
            r#"<text y="68">{}</text>"#,
            escape(&self.extent(&frame, &rectangles, shown.is_partial))
        )?;
        let mut x = 0;
        for (color, label) in key {
            writeln!(f, r#"<rect x="{x}" y="80" width="11" height="11" fill="{color}"/>"#)?;
            writeln!(f, r#"<text x="{}" y="90">{label}</text>"#, x + 16)?;
            x += 36 + 7 * label.len();
        }
        writeln!(f, "</g>\n</svg>")
    }
}

impl<B: Face> Picture<'_, B> {
    fn totals(&self) -> String {
        let (mut cells, mut depth, mut fullest, mut in_parents) = (0, 0, 0, 0);
        self.tree.walk(&mut |cell| {
            (cells, depth, fullest) = (cells + 1, cell.depth.max(depth), cell.own.max(fullest));
            in_parents += if cell.is_leaf { 0 } else { cell.own };
            true
        });
        let boxes = self.boxes.len();
        format!(
            "boxes: {boxes}, nodes: {cells}, depth: {depth}, most in a node: {fullest}, in parents: {in_parents}"
        )
    }

    /// Says what is in the picture and what is not.
    fn extent(&self, frame: &Frame, rectangles: &[Aabb], is_partial: bool) -> String {
        let names = Projection::along::<B>(self.along).axes.map(|axis| self.axis_names.chars().nth(axis));
        let ranges = [0, 1].map(|side| format!("{} from {}", names[side].unwrap_or('?'), frame.range(side)));
        let mut text = ranges.join(", ");
        let outside = rectangles.iter().filter(|aabb| frame.place(aabb).is_none()).count();
        if outside > 0 {
            text += &format!("; boxes out of view: {outside}");
        }
        text + if is_partial { "; the smallest cells are left out" } else { "" }
    }
}

fn write_query(f: &mut Formatter<'_>, frame: &Frame, query: Query<Aabb>) -> fmt::Result {
    /// Renderers lose their way on shapes that are larger than this, in pixels.
    const FAR: f64 = 1e6;
    let circle = |f: &mut Formatter<'_>, center: [f64; 2], radius: f64| {
        let [x, y] = frame.point(center);
        if x.abs().max(y.abs()).max(radius) > FAR {
            return Ok(());
        }
        writeln!(f, r#"<circle cx="{x:.1}" cy="{y:.1}" r="{radius:.1}"/>"#)
    };
    writeln!(f, r#"<g id="query" stroke="{QUERY}" stroke-width="2">"#)?;
    match query {
        Query::Window(window) if window.min == window.max => circle(f, window.min, 4.0)?,
        Query::Window(window) => write_path(f, "", frame.place(&window).map(Pixels::visible))?,
        Query::Circle(center, radius) => circle(f, center, (radius * frame.scale).max(2.0))?,
        Query::Nearest(point, _) => circle(f, point, 4.0)?,
        Query::Ray(origin, [dx, dy]) => {
            circle(f, origin, 4.0)?;
            let ([x, y], [dx, dy]) = (frame.point(origin), [dx, -dy].map(|v| v / dx.hypot(dy)));
            // Only the stretch that passes the picture is drawn.
            let nearest = -(x * dx + y * dy);
            let ends = [-2.0, 2.0].map(|side| (nearest + side * frame::SIDE).max(0.0));
            let [[x0, y0], [x1, y1]] = ends.map(|t| [x + t * dx, y + t * dy]);
            if x0.hypot(y0) < FAR {
                writeln!(f, r#"<path d="M{x0:.1} {y0:.1}L{x1:.1} {y1:.1}"/>"#)?;
            }
        }
    }
    writeln!(f, "</g>")
}

/// Writes shapes as a few paths. One very long path is slow to fill, and too much for some XML parsers.
fn write_path(f: &mut Formatter<'_>, style: &str, shapes: impl IntoIterator<Item: Display>) -> fmt::Result {
    const SHAPES_PER_PATH: usize = 500;
    let mut shapes = shapes.into_iter().peekable();
    while shapes.peek().is_some() {
        write!(f, r#"<path {style} d=""#)?;
        shapes.by_ref().take(SHAPES_PER_PATH).try_for_each(|shape| write!(f, "{shape}"))?;
        writeln!(f, r#""/>"#)?;
    }
    Ok(())
}

/// Text as XML content. What XML cannot hold is replaced.
fn escape(text: &str) -> String {
    let is_barred = |c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}');
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace(is_barred, "\u{fffd}")
}
