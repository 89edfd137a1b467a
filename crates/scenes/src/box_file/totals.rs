//! Notices a spreadsheet's row of totals, which would otherwise be read as one more box.
//!
//! It takes both the label and the sums, since a place may be named Total, and a box may be the sum of others.

use super::row::Row;

/// How far a total may be from the sum, as a share of it. A spreadsheet saves numbers as rounded as it shows them.
const ROUNDING: f64 = 1e-3;

#[inline]
pub(super) fn has_label(row: &Row) -> bool {
    let label = row.cell(0);
    let label = label.strip_suffix(b":").unwrap_or(label);
    ["sum", "total", "totals", "grand total"].iter().any(|word| label.eq_ignore_ascii_case(word.as_bytes()))
}

/// Whether the last box is the sum of two or more before it. Its corners may have been exchanged, so they count together.
pub(super) fn add_up<const N: usize>(boxes: &[[f64; N]]) -> bool {
    let [others @ .., last] = boxes else { return false };
    let adds_up_on = |axis: usize| {
        let both = |aabb: &[f64; N]| aabb[axis] + aabb[N / 2 + axis];
        let size: f64 = others.iter().map(|aabb| both(aabb).abs()).sum();
        (others.iter().map(both).sum::<f64>() - both(last)).abs() <= ROUNDING * size
    };
    others.len() >= 2 && (0..N / 2).all(adds_up_on)
}
