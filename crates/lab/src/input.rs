//! What the tools that show or time a tree know of their input.

use std::path::Path;

use quadrille_scenes::Scene;

use crate::face::Face;

/// The most boxes that a tool makes for a scene, or shows in a window.
pub const MAX_BOXES: usize = 20_000_000;

/// What to call a box file in a caption.
pub fn caption(path: &Path) -> String {
    match path.file_name().unwrap_or_default().to_string_lossy() {
        name if name == "-" => "standard input".into(),
        name => name.into_owned(),
    }
}

/// The boxes of a scene, in any face.
pub fn scene<B: Face>(scene: Scene, count: usize, seed: u64) -> Vec<B> {
    scene.solids(count, seed).iter().map(|row| B::from_row(row)).collect()
}

/// The quartiles of a sample of the boxes' minima on one axis. Outliers cannot drag them away as they would a mean.
pub fn quartiles<B: Face>(boxes: &[B], axis: usize) -> [f64; 3] {
    const SAMPLE: usize = 1000;
    let sample = boxes.iter().step_by(boxes.len() / SAMPLE + 1);
    let mut sides: Vec<f64> = sample.map(|aabb| aabb.interval(axis)[0]).collect();
    sides.sort_unstable_by(f64::total_cmp);
    [1, 2, 3].map(|quarter| sides.get(sides.len() * quarter / 4).copied().unwrap_or(0.0))
}
