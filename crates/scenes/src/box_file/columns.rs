//! Chooses, by their names, the columns that make a row's box, and reads the box from them.

use super::axes::Axes;
use super::error::{Cause, excerpt};
use super::number::{Numbers, is_number};
use super::{MAX_COORDINATE, name::Name, row::Row, sizes::find_radius};

/// For each axis, the names of a box's minimum and maximum.
const BOUNDS: [[&str; 2]; 3] = [["min_x", "max_x"], ["min_y", "max_y"], ["min_z", "max_z"]];
/// For each axis, the name of a point's coordinate, and then those of numbered points.
const POINTS: [[&str; 5]; 3] =
    [["x", "x0", "x1", "x2", "x3"], ["y", "y0", "y1", "y2", "y3"], ["z", "z0", "z1", "z2", "z3"]];
const Z: usize = 2;

/// A column's name, and its position.
type Column = (&'static str, usize);

/// Where a box's two numbers on one axis come from.
struct Span {
    /// For a point, one column twice.
    ends: [Column; 2],
    /// Whether they are a minimum and a maximum. If not, they may come in either order.
    is_bounds: bool,
}

pub(super) struct Columns {
    spans: Vec<Span>,
    /// The position of the radius, if the rows are balls.
    radius: Option<usize>,
    width: usize,
    /// What the rows are, the columns that they come from, and those that are ignored.
    pub description: String,
}

/// Whether a box or a point could take one of its numbers from a column of this name.
pub(super) fn is_coordinate(name: &Name) -> bool {
    BOUNDS.as_flattened().iter().chain(POINTS.as_flattened()).any(|column| name.is(column))
}

impl Columns {
    /// Without `axes`, it takes x and y, and z if the header names that too.
    pub fn choose(header: &Row, names: &[Name], axes: Option<Axes>) -> Result<Self, Cause> {
        let numbers = axes.unwrap_or(Axes::Xy).numbers();
        let mut wanted = choose_plane(names, [numbers[0], numbers[1]])?.to_vec();
        match axes {
            None => wanted.extend(choose_depth(names, wanted[0])?),
            Some(Axes::Xyz) => wanted.push(choose_depth(names, wanted[0])?.unwrap_or(matching(wanted[0], Z))),
            Some(_) => {}
        }
        let check_units = |a: usize, b: usize| {
            let units = [&names[a].unit, &names[b].unit];
            if units[0] == units[1] || units[0].is_empty() || units[1].is_empty() {
                Ok(())
            } else {
                Err(Cause::MixedUnits)
            }
        };
        let span = |&[low, high]: &[&'static str; 2]| {
            let ends = [(low, find(names, low)?), (high, find(names, high)?)];
            check_units(ends[0].1, ends[1].1)?;
            Ok(Span { ends, is_bounds: BOUNDS.contains(&[low, high]) })
        };
        let spans: Vec<Span> = wanted.iter().map(span).collect::<Result<_, Cause>>()?;
        header.check_shape(names.len())?;

        let bare_axes =
            Vec::from_iter((0..POINTS.len()).filter(|&axis| wanted.contains(&[POINTS[axis][0]; 2])));
        let is_point = bare_axes.len() == spans.len();
        let radius = find_radius(names, &bare_axes, is_point)?;
        let used = Vec::from_iter(spans.iter().flat_map(|span| span.ends).map(|(_, at)| at).chain(radius));
        radius.iter().try_for_each(|&radius| used.iter().try_for_each(|&at| check_units(radius, at)))?;

        let list = |is_used: bool| {
            let named =
                (0..names.len()).filter(|&at| used.contains(&at) == is_used && !header.cell(at).is_empty());
            Name::list(named.map(|at| &names[at]))
        };
        let kind = if radius.is_some() {
            "boxes around balls"
        } else if is_point {
            "points"
        } else {
            "boxes"
        };
        let ignored = Some(list(false)).filter(|list| !list.is_empty()).unwrap_or("no column".into());
        let description = format!("{kind} in {}D from {}; ignored {ignored}", spans.len(), list(true));
        Ok(Self { spans, radius, width: names.len(), description })
    }

    pub fn axes(&self) -> usize {
        self.spans.len()
    }

    /// Whether a row is data and no title: it has numbers where a box needs them, or several and nothing else.
    pub fn is_data(&self, row: &Row) -> bool {
        let filled = || row.cells().filter(|cell| !cell.is_empty());
        let has_box = self.spans.iter().flat_map(|span| span.ends).all(|(_, at)| is_number(row.cell(at)));
        has_box || (filled().count() >= 2 && filled().all(is_number))
    }

    /// `N` is twice the number of axes.
    #[inline(always)]
    pub fn read_box<const N: usize>(
        &self,
        row: &Row,
        numbers: &mut Numbers,
        line: u64,
    ) -> Result<[f64; N], Cause> {
        row.check_shape(self.width)?;
        let mut number = |(column, position): Column| {
            let cell = row.cell(position);
            numbers.parse(cell, line).map_err(|flaw| match cell {
                [] => Cause::MissingCell(column),
                _ => Cause::BadNumber { column, cell: excerpt(cell), flaw },
            })
        };
        let spans = &self.spans[..N / 2];
        let mut aabb = [0.0; N];
        for (axis, span) in spans.iter().enumerate() {
            aabb[axis] = number(span.ends[0])?;
        }
        for (axis, &Span { ends: [low, high], is_bounds }) in spans.iter().enumerate() {
            let first = aabb[axis];
            let second = if low.1 == high.1 { first } else { number(high)? };
            if is_bounds && first > second {
                return Err(Cause::Inverted { columns: [low.0, high.0], min: first, max: second });
            }
            [aabb[axis], aabb[N / 2 + axis]] = if first > second { [second, first] } else { [first, second] };
        }
        if let Some(position) = self.radius {
            let radius = number(("the radius", position))?;
            aabb = std::array::from_fn(|at| if at < N / 2 { aabb[at] - radius } else { aabb[at] + radius });
            if radius < 0.0 || aabb.iter().any(|side| side.abs() > MAX_COORDINATE) {
                return Err(Cause::BadRadius(radius));
            }
        }
        Ok(aabb)
    }
}

fn has(names: &[Name], column: &str) -> bool {
    names.iter().any(|name| name.is(column))
}

/// Whether the header gives minima and maxima on some axes. One name like `max x (%)` may be about something
/// else. A bare one, or two, are about boxes.
fn has_bounds(names: &[Name], axes: &[usize]) -> bool {
    let is_bound = |name: &&Name| axes.iter().flat_map(|&axis| BOUNDS[axis]).any(|column| name.is(column));
    let bounds = Vec::from_iter(names.iter().filter(is_bound));
    bounds.len() >= 2 || bounds.iter().any(|name| name.is_bare)
}

/// The columns that give a box's numbers on two axes.
fn choose_plane(names: &[Name], axes: [usize; 2]) -> Result<[[&'static str; 2]; 2], Cause> {
    if has_bounds(names, &axes) {
        return Ok(axes.map(|axis| BOUNDS[axis]));
    }
    let is_named = |&point: &usize| axes.iter().all(|&axis| has(names, POINTS[axis][point]));
    let points = Vec::from_iter((0..POINTS[0].len()).filter(is_named));
    // These are positions in `POINTS`: 0 is the plain point, 1 is the point numbered 0, and so on.
    let corners = match points[..] {
        [] | [0] => [0, 0],
        [_] => [2, 3],
        [first @ (0 | 1), 2] => [first, 2],
        [first @ (0 | 2), 3] => [first, 3],
        _ => {
            let columns = points.iter().flat_map(|&point| axes.map(|axis| POINTS[axis][point]));
            return Err(Cause::UnclearCorners(Vec::from_iter(columns).join(",")));
        }
    };
    Ok(axes.map(|axis| corners.map(|point| POINTS[axis][point])))
}

/// The columns that give z, if there are any, beside those chosen for x.
fn choose_depth(names: &[Name], x: [&'static str; 2]) -> Result<Option<[&'static str; 2]>, Cause> {
    let like_x = matching(x, Z);
    if like_x.iter().all(|column| has(names, column)) {
        return Ok(Some(like_x));
    }
    if has_bounds(names, &[Z]) {
        return Ok(Some(BOUNDS[Z]));
    }
    match Vec::from_iter(POINTS[Z].into_iter().filter(|column| has(names, column)))[..] {
        [] => Ok(None),
        ["z"] => Ok(Some(["z"; 2])),
        [low, high] => Ok(Some([low, high])),
        ref columns => Err(Cause::UnclearDepth(columns.join(","))),
    }
}

/// The columns of another axis that go with those of x.
fn matching(x: [&'static str; 2], axis: usize) -> [&'static str; 2] {
    let points = x.map(|column| POINTS[0].iter().position(|&name| name == column));
    if let [Some(low), Some(high)] = points { [POINTS[axis][low], POINTS[axis][high]] } else { BOUNDS[axis] }
}

/// The position of the one column that is named `column`. A bare `x` is taken over `x (error)`.
fn find(names: &[Name], column: &'static str) -> Result<usize, Cause> {
    let has_bare = names.iter().any(|name| name.is(column) && name.is_bare);
    let mut matches = (0..names.len()).filter(|&at| names[at].is(column) && names[at].is_bare == has_bare);
    let position = matches.next().ok_or(Cause::MissingColumn(column))?;
    if matches.next().is_some() { Err(Cause::RepeatedColumn(column)) } else { Ok(position) }
}
