//! What every layout is given: the same boxes, and the same windows to query.

use quadrille::Aabb;
use quadrille::generic::{Point, Probe};
use quadrille_scenes::Rng;

use crate::face::{Face, LinearTree};

/// How many windows one run of the phase `query` asks for.
pub const WINDOWS: usize = 1000;

/// The most measured runs of a phase.
pub(super) const RUNS: usize = 9;

/// About how many distinct centres lie in a window.
const CENTERS_PER_WINDOW: usize = 16;

/// Boxes, and windows where the boxes are.
pub struct Workload<B = Aabb> {
    /// What is stored.
    pub(super) boxes: Vec<B>,
    /// What is asked, in no order of place: a batch for the warm-up and for each run. Windows asked again would find
    /// their nodes in the cache and their branches predicted, however large the tree.
    pub(super) windows: Vec<B>,
}

impl<B: Face> Workload<B> {
    /// Lays each window around a random box and its nearest neighbours, so that it suits any scale and density.
    ///
    /// # Errors
    /// If a box is not finite.
    pub fn new(boxes: Vec<B>) -> Result<Self, quadrille::Error> {
        let centers = Vec::from_iter(boxes.iter().map(|aabb| B::from_point(aabb.center())));
        // Twins would all tie as nearest, and each search would meet every one of them.
        let mut places = centers.clone();
        places
            .sort_unstable_by_key(|place| [0, 1, B::AXES - 1].map(|axis| place.interval(axis)[0].to_bits()));
        places.dedup();
        let tree = B::Linear::of(&places)?;
        let (mut rng, mut nearest) = (Rng::new(1), Vec::new());
        let window = |_| {
            let center = *centers.get(rng.below(centers.len()))?;
            tree.query(Probe::<Point<B>>::new(center.corners()[0], CENTERS_PER_WINDOW), &mut nearest);
            let hits = nearest.iter().map(|&hit| hit.into());
            Some(hits.fold(center, |window, (id, _): (u32, B::Float)| window.union(&places[id as usize])))
        };
        Ok(Self { windows: (0..WINDOWS * (1 + RUNS)).filter_map(window).collect(), boxes })
    }

    /// The windows of a run. Run 0 is the warm-up.
    pub(super) fn batch(&self, run: usize) -> &[B] {
        &self.windows[run * WINDOWS..][..WINDOWS]
    }
}
