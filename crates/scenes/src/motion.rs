//! Boxes that keep travelling, so that their neighbours change and an index that is only refitted decays.

use crate::Rng;

/// The fastest box covers this share of a typical size in a frame.
const TOP_SPEED: f32 = 0.1;

/// How many typical sizes a box of unknown origin may stray from home along each axis.
const TETHER: f32 = 10.0;

/// Moves each box in a straight line at its own constant speed, bouncing at the edges of its range.
///
/// Boxes pass through each other and keep their sizes.
#[derive(Clone, Debug)]
pub struct Motion {
    travelers: Vec<Traveler>,
}

/// A box's place is kept as an offset from where it began, so that rounding never accumulates in its size.
#[derive(Clone, Debug)]
struct Traveler {
    home: [f32; 4],
    axes: [Shuttle; 2],
}

/// Travel to and fro along one axis.
#[derive(Clone, Debug)]
struct Shuttle {
    offset: f32,
    velocity: f32,
    range: [f32; 2],
}

impl Shuttle {
    fn advance(&mut self) -> f32 {
        let ahead = self.offset + self.velocity;
        let stop = ahead.max(self.range[0]).min(self.range[1]);
        self.offset = stop - (ahead - stop);
        if stop != ahead {
            self.velocity = -self.velocity;
        }
        self.offset
    }
}

impl Motion {
    /// A motion for any boxes, such as those of a file.
    ///
    /// Each moves up to a tenth of the median box size a frame, and stays within ten such sizes of where it
    /// began. Where most boxes are points, the median distance to the nearest other point stands for the size.
    pub fn new(boxes: &[[f32; 4]], seed: u64) -> Self {
        let size = typical_size(boxes);
        Self::tethered(boxes, size, TETHER * size, seed)
    }

    /// Every box stays within `reach` of where it began.
    pub(crate) fn tethered(boxes: &[[f32; 4]], size: f32, reach: f32, seed: u64) -> Self {
        Self::within(boxes, size, seed, |_, _| [-reach, reach])
    }

    /// Every box crosses the whole world, which is the rectangle that the centres span.
    pub(crate) fn roaming(boxes: &[[f32; 4]], size: f32, seed: u64) -> Self {
        let walls = [0, 1].map(|axis| {
            let centers = boxes.iter().map(|home| center(home, axis));
            centers.fold([f32::MAX, f32::MIN], |[lo, hi], at| [lo.min(at), hi.max(at)])
        });
        Self::within(boxes, size, seed, |home, axis| walls[axis].map(|wall| wall - center(home, axis)))
    }

    /// Every box flies straight away from the origin, to twice its distance, in 50 to 200 frames, and back.
    pub(crate) fn radial(boxes: &[[f32; 4]], seed: u64) -> Self {
        let mut rng = Rng::new(!seed);
        let launch = |&home: &[f32; 4]| {
            let rate = rng.range(0.005, 0.02);
            let shuttle =
                |at: f32| Shuttle { offset: 0.0, velocity: rate * at, range: [at.min(0.0), at.max(0.0)] };
            Traveler { home, axes: [0, 1].map(|axis| shuttle(center(&home, axis))) }
        };
        Self { travelers: boxes.iter().map(launch).collect() }
    }

    /// The same motion without its vertical part.
    pub(crate) fn along_x(mut self) -> Self {
        self.travelers.iter_mut().for_each(|traveler| traveler.axes[1].velocity = 0.0);
        self
    }

    fn within(
        boxes: &[[f32; 4]],
        size: f32,
        seed: u64,
        range: impl Fn(&[f32; 4], usize) -> [f32; 2],
    ) -> Self {
        // Another sequence than the one that placed the boxes, which callers give the same seed.
        let mut rng = Rng::new(!seed);
        let launch = |&home: &[f32; 4]| {
            let speed = rng.range(0.0, TOP_SPEED * size);
            let velocity = rng.vector(speed);
            let shuttle =
                |axis: usize| Shuttle { offset: 0.0, velocity: velocity[axis], range: range(&home, axis) };
            Traveler { home, axes: [0, 1].map(shuttle) }
        };
        Self { travelers: boxes.iter().map(launch).collect() }
    }

    /// Overwrites `boxes` with their places one frame later.
    ///
    /// # Panics
    ///
    /// If `boxes` is not as long as the slice that this motion was made for.
    pub fn advance(&mut self, boxes: &mut [[f32; 4]]) {
        assert_eq!(boxes.len(), self.travelers.len(), "this motion was made for another number of boxes");
        for (moved, Traveler { home, axes }) in boxes.iter_mut().zip(&mut self.travelers) {
            let [dx, dy] = axes.each_mut().map(Shuttle::advance);
            *moved = [home[0] + dx, home[1] + dy, home[2] + dx, home[3] + dy];
        }
    }
}

/// The median of the boxes' longer sides; for points, their spacing; and 1 where there is neither.
pub(crate) fn typical_size(boxes: &[[f32; 4]]) -> f32 {
    let size = median(boxes.iter().map(|b| (b[2] - b[0]).max(b[3] - b[1])));
    size.filter(|&size| size > 0.0).or_else(|| typical_spacing(boxes)).unwrap_or(1.0)
}

/// The median, over a sample, of the distance to the nearest box at another place.
fn typical_spacing(boxes: &[[f32; 4]]) -> Option<f32> {
    const SAMPLE: usize = 100;
    let nearest = |from: &[f32; 4]| {
        let distances = boxes.iter().map(|to| (to[0] - from[0]).abs().max((to[1] - from[1]).abs()));
        distances.filter(|&distance| distance > 0.0).reduce(f32::min)
    };
    median(boxes.iter().step_by(boxes.len() / SAMPLE + 1).filter_map(nearest))
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

fn center(aabb: &[f32; 4], axis: usize) -> f32 {
    aabb[axis].midpoint(aabb[axis + 2])
}
