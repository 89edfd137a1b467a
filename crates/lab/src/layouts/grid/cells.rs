//! The cells of a grid, and how they are chosen to suit some boxes.

use crate::face::Face;

/// How many columns the widest box spans.
const COLUMNS_PER_BOX: f64 = 2.0;

/// The most cells there are for each box.
const CELLS_PER_BOX: f64 = 2.0;

/// Added to a smaller number, this leaves the nearest integer in the low bits. Unlike a cast, that vectorises.
const ROUNDER: f32 = (1 << 23) as f32;

/// The maximum in one instruction: `b` if either is NaN.
#[inline(always)]
fn larger<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// The cells along one axis.
#[derive(Clone, Copy)]
pub struct Axis<B: Face> {
    origin: B::Float,
    scale: B::Float,
    /// A bound on the length of a box.
    longest: B::Float,
    last: f32,
    pub cells: u32,
}

impl<B: Face> Default for Axis<B> {
    fn default() -> Self {
        Self::new([0.0; 2], 0.0, 0.0, 1.0)
    }
}

impl<B: Face> Axis<B> {
    fn new([start, end]: [f64; 2], longest: f64, cell_size: f64, max_cells: f64) -> Self {
        let length = end - start;
        let cells = if length > 0.0 { (length / cell_size).min(max_cells).min(ROUNDER.into()) } else { 1.0 };
        let last = (cells - 1.0).max(0.0).floor();
        Self {
            origin: B::round(start),
            scale: B::round(last / length),
            longest: B::round(longest * (1.0 + 4.0 * f64::from(f32::EPSILON))),
            last: last as f32,
            cells: last as u32 + 1,
        }
    }

    /// Never decreases as `at` grows, however it rounds or overflows; exact answers need no more.
    #[inline(always)]
    pub fn cell(self, at: B::Float) -> u32 {
        let offset: f64 = ((at - self.origin) * self.scale).into();
        let cell = larger(offset as f32, 0.0);
        (if cell < self.last { cell } else { self.last } + ROUNDER).to_bits() - ROUNDER.to_bits()
    }

    /// The first cell that holds the start of a box which reaches `at`.
    #[inline(always)]
    pub fn first_reaching(self, at: B::Float) -> u32 {
        self.cell(at - self.longest)
    }
}

/// Columns along x, in rows along y, in layers along z. Each layer ends in a spare, empty row.
#[derive(Clone, Copy, Default)]
pub struct Cells<B: Face> {
    pub x: Axis<B>,
    pub y: Axis<B>,
    pub z: Axis<B>,
}

impl<B: Face> Cells<B> {
    /// There must be some boxes.
    #[inline(always)]
    pub fn around(boxes: &[B]) -> Self {
        let mut bounds = boxes[0];
        let mut longest = B::point(|_| B::round(0.0));
        for aabb in boxes {
            let [min, max] = aabb.corners();
            bounds = bounds.union(aabb);
            longest = B::point(|axis| larger(longest[axis], max[axis] - min[axis]));
        }
        let mut budget = (CELLS_PER_BOX * boxes.len() as f64).min(f64::from(1 << 30));
        let lengths = (0..B::AXES).map(|axis| bounds.interval(axis)).map(|[start, end]| end - start);
        let lengths = lengths.filter(|&length| length > 0.0);
        let root = 1.0 / lengths.clone().count() as f64;
        let sparse_side = lengths.map(|length| length.powf(root)).product::<f64>() / budget.powf(root);

        let mut axes = [Axis::default(); 3];
        for axis in (0..B::AXES).rev() {
            let longest: f64 = longest[axis].into();
            let cell_size = if axis == 0 { longest / COLUMNS_PER_BOX } else { sparse_side.max(longest) };
            axes[axis] = Axis::new(bounds.interval(axis), longest, cell_size, budget);
            budget /= f64::from(axes[axis].cells);
        }
        let [x, y, z] = axes;
        Self { x, y, z }
    }

    /// The number of a cell.
    #[inline(always)]
    pub fn number(&self, column: u32, row: u32, layer: u32) -> u32 {
        (layer * (self.y.cells + 1) + row) * self.x.cells + column
    }

    #[inline(always)]
    pub fn layer(&self, corner: B::Point) -> u32 {
        if B::AXES == 3 { self.z.cell(corner[2]) } else { 0 }
    }
}
