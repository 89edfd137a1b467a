//! The six planes around what a camera sees, from its view-projection matrix.

use core::array::from_fn;

use crate::geometry::plane::volume;
use crate::lanes::float::{Float, FloatExt, greater};

/// How far an entry of the matrix may be from what was meant, in epsilons of itself.
const MATRIX_ROUNDING: f64 = 2.0;

/// A row of the matrix, or a plane: three factors and an offset.
type Row = [f64; 4];

/// The planes of a matrix whose clip depth runs from `least_depth` to 1, and whether it spans space.
pub(crate) fn view_planes<F: Float>(columns: [[F; 4]; 4], least_depth: f64) -> ([Row; 6], bool) {
    let [x, y, depth, w]: [Row; 4] = from_fn(|row| columns.map(|column| column[row].wide()));
    let above = |row: Row, least: f64| from_fn(|at| row[at] - least * w[at]);
    let below_one = |row: Row| from_fn(|at| w[at] - row[at]);
    let doubt = from_fn(|at| MATRIX_ROUNDING * F::epsilon().wide() * (depth[at].abs() + w[at].abs()));
    let loosened = |plane: Row| if cancels(plane, depth) { give_way(plane, doubt, [x, y, w]) } else { plane };
    let planes = [
        above(x, -1.0),
        below_one(x),
        above(y, -1.0),
        below_one(y),
        loosened(above(depth, least_depth)),
        loosened(below_one(depth)),
    ];
    // A perspective view has its line of sight in the last row, and an orthographic one in that of the depth.
    let spans_space = |sight: Row| volume([x, y, sight].map(normal)) != 0.0;
    (planes, spans_space(w) || spans_space(depth))
}

fn normal([x, y, z, _]: Row) -> [f64; 3] {
    [x, y, z]
}

/// Whether a plane is the small difference of two large rows, as a distant far plane is. Little more than the
/// rounding of the matrix may then be left of it.
fn cancels(plane: Row, depth: Row) -> bool {
    let largest = |row: Row| normal(row).into_iter().map(f64::abs).fold(0.0, greater);
    largest(plane) < largest(depth) / 2.0
}

/// Moves a plane outward, so that it cuts off nothing in view that it would keep if each of its numbers were off by
/// its `doubt`. `rows` give the clip coordinates x, y and w.
///
/// In view, x and y are between -w and w. So on each axis a point is no farther from zero than the eye is, plus a
/// multiple of w, and the error of the plane there is at most a multiple of w plus a constant.
fn give_way(plane: Row, doubt: Row, rows: [Row; 3]) -> Row {
    let determinant = volume(rows.map(normal));
    let (mut per_depth, mut constant) = (0.0, doubt[3]);
    for axis in 0..3 {
        let [next, last] = [(axis + 1) % 3, (axis + 2) % 3];
        // This row of the inverse turns the three clip coordinates into the coordinate on the axis.
        let inverse: [f64; 3] = from_fn(|row| {
            let [a, b] = [rows[(row + 1) % 3], rows[(row + 2) % 3]];
            (a[next] * b[last] - a[last] * b[next]) / determinant
        });
        let eye: f64 = (0..3).map(|row| -inverse[row] * rows[row][3]).sum();
        per_depth += doubt[axis] * inverse.iter().map(|factor| factor.abs()).sum::<f64>();
        constant += doubt[axis] * eye.abs();
    }
    let mut moved: Row = from_fn(|at| plane[at] + per_depth * rows[2][at]);
    moved[3] += constant;
    // A matrix that flattens space has no inverse, and is refused later.
    if moved.iter().all(|number| number.is_finite()) { moved } else { plane }
}
