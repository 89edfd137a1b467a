//! The keys that belong in one subtree, as ranges that can be tested without looking at digits.

use crate::geometry::bounds::{Bounds, point_from};
use crate::geometry::grid;
use crate::geometry::key::{Class, Key, Phase, Rank};
use crate::geometry::space::Space;
use crate::lanes::float::{Float, greater, lesser};

/// The keys that share their digits down to some rank.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Cell<B> {
    pub centers: B,
    pub classes: ClassRange,
}

/// The least class in the low half of a word, and the greatest in the high half.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct ClassRange(pub u32);

impl ClassRange {
    pub const HALF: u32 = u32::BITS / 2;
    pub const LOW_HALF: u32 = (1 << Self::HALF) - 1;

    #[inline(always)]
    fn new(least: Class, greatest: Class) -> Self {
        Self(greatest.0 << Self::HALF | least.0)
    }

    #[inline(always)]
    fn least(self) -> Class {
        Class(self.0 & Self::LOW_HALF)
    }

    #[inline(always)]
    fn greatest(self) -> Class {
        Class(self.0 >> Self::HALF)
    }
}

impl<B: Space> Cell<B> {
    /// The keys that first differ from `key` at `rank` or later.
    #[inline]
    pub fn around(key: &Key<B>, rank: Rank) -> Self {
        let finest = grid::finest::<B::Float>();
        let Key { center, class } = *key;
        let centers = B::from_intervals(|axis| {
            let exponent = match rank.phase() {
                Phase::Shape => class.stop(),
                Phase::Within if !class.sorts_by(axis) => class.stop(),
                // The cell has been halved already on the axes whose digits come before the rank.
                _ => rank.exponent() - i32::from(axis > rank.axis()),
            };
            grid::interval(center[axis], exponent.max(finest))
        });
        let classes = match rank.phase() {
            Phase::Position => {
                let too_large = Class::stopping_at(rank.exponent() + i32::from(rank.axis() == Rank::SIZE));
                ClassRange::new(Class::stopping_at(finest), Class(too_large.0 - 1))
            }
            Phase::Shape => {
                let free = (2 << rank.axis()) - 1;
                ClassRange::new(Class(class.0 & !free), Class(class.0 | free))
            }
            Phase::Within => ClassRange::new(class, class),
        };
        Self { centers, classes }
    }

    /// The side of a split that `key` is on.
    #[inline]
    pub fn half(key: &Key<B>, split: Rank) -> Self {
        Self::around(key, split.next(key.class))
    }

    /// The cell of every key.
    pub fn everything() -> Self {
        Self::half(&Key::of(&B::default()), Rank::top::<B::Float>())
    }

    /// The cell of an empty lane.
    pub fn nothing() -> Self {
        Self { centers: B::nowhere(), classes: ClassRange(0) }
    }

    /// Whether it holds every key of another.
    pub fn covers(&self, other: &Self) -> bool {
        let last = Key { center: other.centers.corners()[1], class: other.classes.greatest() };
        self.contains(&other.sample()) && self.contains(&last)
    }

    #[inline(always)]
    pub fn contains(&self, key: &Key<B>) -> bool {
        self.centers.contains(&B::at(key.center))
            & (self.classes.least() <= key.class)
            & (key.class <= self.classes.greatest())
    }

    /// Whether a box that is in this cell's leaf may stay there, if its centre may stray outside by `leeway` times its size.
    #[inline(always)]
    pub fn keeps(&self, aabb: &B, leeway: f64) -> bool {
        let key = Key::of(aabb);
        let core = B::from_intervals(
            #[inline(always)]
            |axis| {
                let reach = aabb.half_extent(axis) * B::Float::of(2.0 * leeway);
                [key.center[axis] - reach, key.center[axis] + reach]
            },
        );
        self.centers.overlaps(&core)
            & (self.classes.least() <= key.class)
            & (key.class <= self.classes.greatest())
    }

    /// The key of a box in this cell's leaf. One that has strayed counts as being at the edge of the cell.
    #[inline(always)]
    pub fn key_of(&self, aabb: &B) -> Key<B> {
        let key = Key::of(aabb);
        let center = point_from::<B>(
            #[inline(always)]
            |axis| lesser(greater(key.center[axis], self.centers.min(axis)), self.centers.max(axis)),
        );
        Key { center, ..key }
    }

    /// One of its keys. A key outside the cell diverges from all of them at the same digit.
    #[inline(always)]
    pub fn sample(&self) -> Key<B> {
        Key { center: self.centers.corners()[0], class: self.classes.least() }
    }
}
