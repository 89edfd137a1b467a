//! A box file as `f32` boxes, for the tools that show or time a tree and need no exact answers.

use std::path::Path;

use quadrille::Aabb;
use quadrille_scenes::box_file;

/// The most boxes that a tool makes for a scene, or shows in a window.
pub const MAX_BOXES: usize = 20_000_000;

/// Some boxes, and where they came from.
pub struct Input {
    /// What to call them in a caption.
    pub name: String,
    /// What was taken from their coordinates.
    pub origin: Origin,
    /// The boxes, by id.
    pub boxes: Vec<Aabb>,
}

impl Input {
    /// Reads the file at `path`, or standard input if `path` is `-`.
    pub fn open(path: &Path) -> Result<Self, box_file::Error> {
        let name = match path.file_name().unwrap_or_default().to_string_lossy() {
            name if name == "-" => "standard input".into(),
            name => name.into_owned(),
        };
        let rows = box_file::open(path)?;
        let origin = Origin::of(&rows);
        Ok(Self { name, origin, boxes: rows.iter().map(|&row| origin.aabb(row)).collect() })
    }
}

/// The place in a file that is zero in the tree.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Origin(pub [f64; 2]);

impl Origin {
    /// Zero, where Quadrille's cells are those that an engine would get, unless `f32` is too coarse for that.
    pub fn of(rows: &[[f64; 4]]) -> Self {
        /// A crowd is moved when it is this many times as far from zero as it is wide.
        const FAR: f64 = 256.0;
        let quartiles = [0, 1].map(|axis| quartiles(rows, axis));
        let width = quartiles.iter().map(|[low, _, high]| high - low).fold(0.0, f64::max);
        Self(quartiles.map(|[_, median, _]| if median.abs() > FAR * width { median } else { 0.0 }))
    }

    /// Rounds to the nearest, which keeps a point a point, and boxes that touch touching.
    pub fn point(self, at: [f64; 2]) -> [f32; 2] {
        [0, 1].map(|axis| ((at[axis] - self.0[axis]) as f32).clamp(f32::MIN, f32::MAX))
    }

    /// Both corners, as [`point`](Self::point) moves them.
    pub fn aabb(self, [x0, y0, x1, y1]: [f64; 4]) -> Aabb {
        Aabb::new(self.point([x0, y0]), self.point([x1, y1]))
    }
}

/// The median of a sample of the boxes' min corners, which outliers cannot drag away as they would a mean.
pub fn middle<T: Copy + Into<f64>>(boxes: &[[T; 4]]) -> [f64; 2] {
    [0, 1].map(|axis| quartiles(boxes, axis)[1])
}

fn quartiles<T: Copy + Into<f64>>(boxes: &[[T; 4]], axis: usize) -> [f64; 3] {
    const SAMPLE: usize = 1000;
    let sample = boxes.iter().step_by(boxes.len() / SAMPLE + 1);
    let mut sides: Vec<f64> = sample.map(|aabb| aabb[axis].into()).collect();
    sides.sort_unstable_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| sides.get(sides.len() * quarter / 4).copied().unwrap_or(0.0))
}

#[test]
fn only_a_far_crowd_is_moved_and_its_points_stay_apart() {
    assert_eq!(Origin::of(&[[5.0; 4], [9.0; 4]]), Origin::default());
    let far = [[1e9; 4], [1e9 + 0.25; 4]];
    assert_eq!(far.map(|row| Origin::of(&far).aabb(row)), [[-0.25; 2], [0.0; 2]].map(Aabb::from_point));
}
