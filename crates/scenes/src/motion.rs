//! Boxes that keep travelling, so that their neighbours change and an index that is only refitted decays.

use std::array::from_fn;

use crate::Rng;
use crate::solid::Solid;

/// The fastest box covers this share of a typical size in a frame.
const TOP_SPEED: f32 = 0.1;

/// How many typical sizes a box of unknown origin may stray from home along each axis.
const TETHER: f32 = 10.0;

/// Moves each box in a straight line at its own constant speed, bouncing at the edges of its range.
///
/// Boxes pass through each other and keep their sizes. They are rows of 4 or 6 numbers. Those that all span the
/// same z move along x and y alone.
#[derive(Clone, Debug)]
pub struct Motion {
    travelers: Vec<Traveler>,
}

/// A box's place is kept as an offset from where it began, so that rounding never accumulates in its size.
#[derive(Clone, Debug)]
struct Traveler {
    home: Solid,
    axes: [Shuttle; 3],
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
        let inside = |offset: f32| offset.max(self.range[0]).min(self.range[1]);
        let stop = inside(ahead);
        self.offset = inside(stop - (ahead - stop));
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
    pub fn new<const N: usize>(boxes: &[[f32; N]], seed: u64) -> Self {
        let start = Start::new(boxes, seed);
        let size = start.typical_size();
        start.tethered(size, TETHER * size)
    }

    /// The same motion without its vertical part.
    pub(crate) fn along_x(mut self) -> Self {
        self.travelers.iter_mut().for_each(|traveler| traveler.axes[1].velocity = 0.0);
        self
    }

    /// The places of the boxes one frame later, in three axes. Each box moves as it is taken.
    pub fn next_frame(&mut self) -> impl ExactSizeIterator<Item = [f32; 6]> {
        self.travelers.iter_mut().map(|Traveler { home, axes }| {
            let offset = axes.each_mut().map(Shuttle::advance);
            from_fn(|side| home[side] + offset[side % 3])
        })
    }

    /// Overwrites `boxes` with their places one frame later.
    ///
    /// # Panics
    ///
    /// If `boxes` is not as long as the slice that this motion was made for.
    pub fn advance<const N: usize>(&mut self, boxes: &mut [[f32; N]]) {
        assert_eq!(boxes.len(), self.travelers.len(), "this motion was made for another number of boxes");
        boxes.iter_mut().zip(self.next_frame()).for_each(|(row, moved)| *row = reshape(moved));
    }
}

/// A box in another number of axes. It loses its z, or gets one from 0 to 1.
pub(crate) fn reshape<const N: usize, const M: usize>(row: [f32; N]) -> [f32; M] {
    from_fn(|side| {
        let (corner, axis) = (side / (M / 2), side % (M / 2));
        if axis < N / 2 { row[corner * (N / 2) + axis] } else { corner as f32 }
    })
}

/// Boxes that are about to be set in motion.
pub(crate) struct Start {
    homes: Vec<Solid>,
    /// How many axes they move along.
    axes: usize,
    rng: Rng,
}

impl Start {
    pub fn new<const N: usize>(boxes: &[[f32; N]], seed: u64) -> Self {
        let homes: Vec<Solid> = boxes.iter().copied().map(reshape).collect();
        let is_flat = homes.iter().all(|home| [home[2], home[5]] == [homes[0][2], homes[0][5]]);
        // Another sequence than the one that placed the boxes, which callers give the same seed.
        Self { homes, axes: if is_flat { 2 } else { 3 }, rng: Rng::new(!seed) }
    }

    /// Every box stays within `reach` of where it began.
    pub fn tethered(self, size: f32, reach: f32) -> Motion {
        self.within(size, |_, _| [-reach, reach])
    }

    /// Every box crosses the whole world, which is the box that the centres span.
    pub fn roaming(self, size: f32) -> Motion {
        let walls = [0, 1, 2].map(|axis| {
            let centers = self.homes.iter().map(|home| center(home, axis));
            centers.fold([f32::MAX, f32::MIN], |[lo, hi], at| [lo.min(at), hi.max(at)])
        });
        self.within(size, |home, axis| walls[axis].map(|wall| wall - center(home, axis)))
    }

    /// Every box flies straight away from the origin, to twice its distance, in 50 to 200 frames, and back.
    pub fn radial(mut self) -> Motion {
        let launch = |&home: &Solid| {
            let rate = self.rng.range(0.005, 0.02);
            let shuttle = |axis: usize| {
                let at = if axis < self.axes { center(&home, axis) } else { 0.0 };
                Shuttle { offset: 0.0, velocity: rate * at, range: [at.min(0.0), at.max(0.0)] }
            };
            Traveler { home, axes: from_fn(shuttle) }
        };
        Motion { travelers: self.homes.iter().map(launch).collect() }
    }

    fn within(mut self, size: f32, range: impl Fn(&Solid, usize) -> [f32; 2]) -> Motion {
        let launch = |&home: &Solid| {
            let speed = self.rng.range(0.0, TOP_SPEED * size);
            let velocity = self.rng.heading(self.axes).map(|along| speed * along);
            let shuttle =
                |axis: usize| Shuttle { offset: 0.0, velocity: velocity[axis], range: range(&home, axis) };
            Traveler { home, axes: from_fn(shuttle) }
        };
        Motion { travelers: self.homes.iter().map(launch).collect() }
    }

    /// The median of the boxes' longest sides; for points, their spacing; and 1 where there is neither.
    pub fn typical_size(&self) -> f32 {
        let size = median(self.homes.iter().map(|home| self.longest(|axis| home[axis + 3] - home[axis])));
        size.filter(|&size| size > 0.0).or_else(|| self.typical_spacing()).unwrap_or(1.0)
    }

    /// The median, over a sample, of the distance to the nearest box at another place.
    fn typical_spacing(&self) -> Option<f32> {
        const SAMPLE: usize = 100;
        let nearest = |from: &Solid| {
            let distances = self.homes.iter().map(|to| self.longest(|axis| (to[axis] - from[axis]).abs()));
            distances.filter(|&distance| distance > 0.0).reduce(f32::min)
        };
        median(self.homes.iter().step_by(self.homes.len() / SAMPLE + 1).filter_map(nearest))
    }

    fn longest(&self, length: impl Fn(usize) -> f32) -> f32 {
        (0..self.axes).map(length).fold(0.0, f32::max)
    }
}

fn median(values: impl Iterator<Item = f32>) -> Option<f32> {
    let mut values: Vec<f32> = values.collect();
    let middle = values.len() / 2;
    (!values.is_empty()).then(|| *values.select_nth_unstable_by(middle, f32::total_cmp).1)
}

fn center(aabb: &Solid, axis: usize) -> f32 {
    aabb[axis].midpoint(aabb[axis + 3])
}
