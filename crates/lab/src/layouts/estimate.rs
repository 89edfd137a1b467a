//! Tells beforehand whether a layout would take minutes or gigabytes, in about the time that sorting the boxes takes.

use quadrille::{DEFAULT_LIMIT, Pairs};
use quadrille_scenes::Rng;

use super::nodes::{Boxed, Node};
use super::placement::{Duplicating, Loose, Partners, Placement, Point, Strict, child_cell, world};
use super::textbook::{check_boxes, tests_among};
use super::{Error, Grid, Layout, Name, Settings};
use crate::face::{Face, LinearTree};

/// The most memory that a textbook tree may take.
const MAX_BYTES: u64 = 1_000_000_000;

/// Why a layout does not suit some boxes.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unsuitable {
    /// It would refuse them.
    #[error(transparent)]
    Refused(#[from] Error),
    /// It would take too much memory, for this reason.
    #[error("it would take more than the limit of {gigabytes} GB: {0}", gigabytes = MAX_BYTES / 1_000_000_000)]
    TooLarge(&'static str),
    /// A search would make about so many box tests, for this reason.
    #[error("it would make about {0:.0e} box tests: {1}")]
    TooSlow(f64, &'static str),
    /// Its queries would list too much.
    #[error("its windows have more hits than the limit of {} million", DEFAULT_LIMIT / 1_000_000)]
    TooManyHits,
}

impl Name {
    /// Checks that the layout takes these boxes, and fits in memory. It can then be built and queried.
    pub fn check_build<B: Face>(self, boxes: &[B], settings: Settings) -> Result<(), Unsuitable> {
        self.forecast(boxes, settings).map(drop)
    }

    /// Checks that too, and that its pair search makes no more than about `max_tests` box tests.
    pub fn check_pairs<B: Face>(
        self,
        boxes: &[B],
        settings: Settings,
        max_tests: u64,
    ) -> Result<(), Unsuitable> {
        let (tests, cause) = self.forecast(boxes, settings)?;
        if tests > max_tests as f64 {
            return Err(Unsuitable::TooSlow(tests, cause));
        }
        if has_too_many_pairs(boxes) { Err(Error::TooManyPairs.into()) } else { Ok(()) }
    }

    /// The box tests of a pair search, and what most of them come from.
    fn forecast<B: Face>(self, boxes: &[B], settings: Settings) -> Result<(f64, &'static str), Unsuitable> {
        check_boxes(boxes)?;
        match self {
            Self::Scan | Self::List => Ok((tests_among(boxes.len()) as f64, "every box meets every other")),
            Self::Point => Survey::of::<B, Point>(boxes, settings),
            Self::Strict | Self::Pooled => Survey::of::<B, Strict>(boxes, settings),
            Self::Duplicating => Survey::of::<B, Duplicating>(boxes, settings),
            Self::Loose => Survey::of::<B, Loose>(boxes, settings),
            Self::Grid => {
                let mut grid = Grid::default();
                grid.build(boxes)?;
                Ok((grid.rough_pair_tests(), "a giant, an outlier or a crowd puts many boxes in one cell"))
            }
            Self::Editable | Self::Linear => Ok((0.0, "")),
        }
    }
}

/// Judges by the pairs of a random sample.
fn has_too_many_pairs<B: Face>(boxes: &[B]) -> bool {
    const ONE_IN: usize = 32;
    let mut rng = Rng::new(1);
    let sample: Vec<B> = boxes.iter().copied().filter(|_| rng.below(ONE_IN) == 0).collect();
    let (mut tree, mut pairs) = (B::Linear::default(), Pairs::with_limit(DEFAULT_LIMIT / ONE_IN.pow(2)));
    tree.rebuild(&sample).and_then(|()| tree.pairs(&mut pairs)).is_err()
}

/// A dry run of a textbook tree, which splits the boxes as the tree would and keeps only totals.
#[derive(Default)]
struct Survey {
    settings: Settings,
    node_bytes: usize,
    entry_bytes: usize,
    /// The box tests that the boxes in leaves cause.
    leaf_tests: f64,
    /// Those of the boxes that stay in parents.
    parent_tests: f64,
}

impl Survey {
    fn of<B: Face, P: Placement<B>>(
        boxes: &[B],
        settings: Settings,
    ) -> Result<(f64, &'static str), Unsuitable> {
        P::check(boxes)?;
        let mut survey = Self { settings, ..Self::default() };
        survey.add::<B, P>(world(boxes), boxes, 0, 0.0)?;
        let cause = if survey.parent_tests > survey.leaf_tests {
            "many boxes are too long to sink, or lie across a midline"
        } else {
            "a crowd, an outlier or the settings leave many boxes in one leaf"
        };
        Ok((survey.leaf_tests + survey.parent_tests, cause))
    }

    /// Adds a node and all below it. About `above` boxes of its ancestors reach it.
    fn add<B: Face, P: Placement<B>>(
        &mut self,
        cell: B,
        boxes: &[B],
        depth: usize,
        above: f64,
    ) -> Result<(), Unsuitable> {
        let splits = self.settings.splits(boxes.len(), depth);
        let takers: Vec<u8> = boxes.iter().filter(|_| splits).map(|aabb| P::takers(&cell, aabb)).collect();
        let own = boxes.len() - takers.iter().filter(|&&takers| takers != 0).count();

        self.node_bytes += match B::AXES {
            2 => size_of::<Node<P::Entry, Boxed<P::Entry, 4>, 4>>(),
            _ => size_of::<Node<P::Entry, Boxed<P::Entry, 8>, 8>>(),
        };
        self.entry_bytes += if own == 0 { 0 } else { own.next_power_of_two().max(4) * size_of::<P::Entry>() };
        if (self.node_bytes + self.entry_bytes) as u64 > MAX_BYTES {
            return Err(Unsuitable::TooLarge(match P::PARTNERS {
                Partners::Repeated => "large or crowded boxes are copied into many leaves",
                _ if self.node_bytes > self.entry_bytes => "the capacity is too small for this depth",
                _ => "there are too many boxes",
            }));
        }

        let own = own as f64;
        *if splits { &mut self.parent_tests } else { &mut self.leaf_tests } += match P::PARTNERS {
            // Every box within the node's reach queries it.
            Partners::Anywhere => {
                own * boxes.len() as f64 * if splits { f64::from(1 << B::AXES) } else { 1.0 }
            }
            _ => own * own / 2.0,
        };
        self.parent_tests += own * above;
        for index in (0..1 << B::AXES).filter(|_| splits) {
            let taken = boxes.iter().zip(&takers).filter(|&(_, takers)| takers >> index & 1 != 0);
            let taken: Vec<B> = taken.map(|(&aabb, _)| aabb).collect();
            // Boxes across a midline reach about half of the cells on the next level.
            self.add::<B, P>(child_cell(&cell, index), &taken, depth + 1, (above + own) / 2.0)?;
        }
        Ok(())
    }
}
