//! The public calls of the broad phase.

use quadrille_pool::Handle;

use super::Aabb;
use super::proxy::Proxy;
use crate::broad::changes::{Changes, Pair};
use crate::broad::phase::Phase;
use crate::broad::selection::{Selection, Side};
use crate::query::search::Search;
use crate::storage::stats::Stats;
use crate::support::error::Error;
use crate::support::workers::Workers;

/// Keeps the overlapping pairs of a world up to date, and reports those that begin and end.
///
/// Edit the proxies, then [`step`](Self::step). A proxy that is not edited keeps its pairs and costs nothing.
/// Queries see every edit at once: it derefs to [`Search`], and [`among`](Self::among) narrows that.
///
/// ```
/// use quadrille::{Aabb, BroadPhase, Changes, Proxy};
///
/// let (mut broad, mut changes) = (BroadPhase::new(), Changes::new());
/// broad.insert(Proxy::fixed(Aabb::new([-9.0, -1.0], [9.0, 0.0])), "floor")?;
/// let ball = broad.insert(Proxy::moving(Aabb::new([0.0, 5.0], [1.0, 6.0])), "ball")?;
///
/// broad.update(ball, Aabb::new([0.0, 0.0], [1.0, 1.0]))?;
/// broad.step(&mut changes)?;
/// let pair = changes.began()[0];
/// assert_eq!((pair.id, broad[pair.a], broad[pair.b]), (0, "floor", "ball"));
/// # Ok::<(), quadrille::Error>(())
/// ```
pub struct BroadPhase<T> {
    pub(super) core: Phase<Aabb, T>,
}

impl<T> BroadPhase<T> {
    /// An empty broad phase. It does not allocate.
    pub fn new() -> Self {
        Self { core: Phase::new() }
    }

    /// The number of proxies.
    pub fn len(&self) -> usize {
        self.core.len()
    }

    /// Whether there are no proxies.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a proxy, with a value of the caller's.
    ///
    /// # Errors
    ///
    /// If the box is not [valid](Aabb::is_valid), or there are too many proxies. The value is then dropped.
    pub fn insert(&mut self, proxy: Proxy, value: T) -> Result<Handle, Error> {
        self.core.insert(proxy.into(), value)
    }

    /// Removes a proxy. The next step ends its pairs, and its value can be read until the step after that.
    /// A proxy that no step has seen has no pairs, and its value is dropped at once.
    ///
    /// # Errors
    ///
    /// If the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<(), Error> {
        self.core.remove(handle)
    }

    /// Gives a proxy a new box.
    ///
    /// # Errors
    ///
    /// If the box is not [valid](Aabb::is_valid), or the handle is stale.
    #[inline]
    pub fn update(&mut self, handle: Handle, aabb: Aabb) -> Result<(), Error> {
        self.core.proxies_mut().update((handle, aabb)).map(drop)
    }

    /// Stores `fat`, grown if need be to hold `tight`, but only if `tight` has left the stored box. It says
    /// whether it did. Pairs and queries are those of the stored boxes.
    ///
    /// # Errors
    ///
    /// As for [`update`](Self::update), for either box.
    #[inline]
    pub fn update_fat(&mut self, handle: Handle, tight: Aabb, fat: Aabb) -> Result<bool, Error> {
        self.core.proxies_mut().update((handle, tight, fat))
    }

    /// [`update`](Self::update) for many proxies, which is faster. A move is a tuple, or converts to one.
    ///
    /// # Errors
    ///
    /// As for `update`. Then no proxy has moved.
    pub fn update_many(&mut self, moves: &[impl Copy + Into<(Handle, Aabb)>]) -> Result<(), Error> {
        self.core.proxies_mut().update_many(moves)
    }

    /// [`update_fat`](Self::update_fat) for many proxies, each with its tight and its fat box, which is faster.
    ///
    /// # Errors
    ///
    /// As for `update_fat`. Then no proxy has moved.
    pub fn update_many_fat(&mut self, moves: &[impl Copy + Into<(Handle, Aabb, Aabb)>]) -> Result<(), Error> {
        self.core.proxies_mut().update_many(moves)
    }

    /// [`update_many`](Self::update_many), in parallel.
    #[cfg(feature = "parallel")]
    pub fn par_update_many(
        &mut self,
        moves: &[impl Copy + Sync + Into<(Handle, Aabb)>],
    ) -> Result<(), Error> {
        self.core.proxies_mut().par_update_many(moves)
    }

    /// [`update_many_fat`](Self::update_many_fat), in parallel.
    #[cfg(feature = "parallel")]
    pub fn par_update_many_fat(
        &mut self,
        moves: &[impl Copy + Sync + Into<(Handle, Aabb, Aabb)>],
    ) -> Result<(), Error> {
        self.core.proxies_mut().par_update_many(moves)
    }

    /// Changes any of a proxy's box, side, sensor flag and filter. The next step decides all its pairs anew,
    /// and those that go on keep their ids.
    ///
    /// ```
    /// use quadrille::{Aabb, BroadPhase, Filter, Proxy};
    ///
    /// let mut broad = BroadPhase::new();
    /// let ghost = broad.insert(Proxy::moving(Aabb::default()), ())?;
    /// broad.amend(ghost, |proxy| proxy.filter.mask = 0)?;
    /// broad.amend(ghost, |proxy| proxy.fixed = true)?;
    /// assert_eq!(broad.proxy(ghost), Some(Proxy::fixed(Aabb::default()).with_filter(Filter::new(1, 0))));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If the handle is stale, or the new box is not [valid](Aabb::is_valid).
    pub fn amend(&mut self, handle: Handle, change: impl FnOnce(&mut Proxy)) -> Result<(), Error> {
        let mut proxy = self.core.proxies().proxy(handle)?.into();
        change(&mut proxy);
        self.core.proxies_mut().replace(handle, &proxy.into())
    }

    /// Has the next step ask its [predicate](Self::step_with) again about all that a proxy overlaps.
    ///
    /// # Errors
    ///
    /// If the handle is stale.
    pub fn refilter(&mut self, handle: Handle) -> Result<(), Error> {
        self.amend(handle, |_| ())
    }

    /// Packs the trees into Morton order, which makes searches of a large world faster. It changes no event.
    pub fn linearize(&mut self) {
        self.core.proxies_mut().linearize();
    }

    /// Removes every proxy and pair at once, without events, and keeps the memory. All handles become stale.
    pub fn clear(&mut self) {
        self.core.clear();
    }

    /// [Linearizes](Self::linearize) the trees, and gives back spare capacity and working memory.
    ///
    /// Handles and the ids of live pairs stay as they are, but later ones may differ from what they would have
    /// been. The memory of a removed proxy comes back in full once its value can no longer be read.
    pub fn shrink_to_fit(&mut self) {
        self.core.shrink_to_fit();
    }

    /// Whether the handle's proxy is still here.
    #[inline]
    pub fn contains(&self, handle: Handle) -> bool {
        self.core.proxies().contains(handle)
    }

    /// A proxy with its stored box, or `None` if the handle is stale.
    pub fn proxy(&self, handle: Handle) -> Option<Proxy> {
        self.core.proxies().proxy(handle).ok().map(Proxy::from)
    }

    /// The value of a proxy. That of a removed one lasts as long as the events which may name it.
    #[inline]
    pub fn get(&self, handle: Handle) -> Option<&T> {
        self.core.values.get(handle)
    }

    /// The value of a proxy. That of a removed one lasts as long as the events which may name it.
    #[inline]
    pub fn get_mut(&mut self, handle: Handle) -> Option<&mut T> {
        self.core.values_to_change(handle).get_mut(handle)
    }

    /// The handle and value of every proxy, in index order.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, &T)> {
        self.core.iter()
    }

    /// The pairs as of the last step, in the order of their ids.
    pub fn pairs(&self) -> impl Iterator<Item = Pair> + Clone {
        self.core.proxies().pairs()
    }

    /// One proxy's pairs as of the last step, in no particular order. A stale handle has none.
    pub fn pairs_of(&self, handle: Handle) -> impl Iterator<Item = Pair> {
        self.core.proxies().pairs_of(handle)
    }

    /// The number of pairs as of the last step.
    pub fn pair_count(&self) -> usize {
        self.core.proxies().pair_count()
    }

    /// A number above every pair id so far: the length for an array of contacts. Only [`clear`](Self::clear) and
    /// [`shrink_to_fit`](Self::shrink_to_fit) lower it.
    pub fn pair_id_bound(&self) -> usize {
        self.core.proxies().pair_id_bound()
    }

    /// The queries, on the proxies of one side whose category has a bit of `mask`. A full mask takes them all.
    /// Subtrees without such a proxy are not entered.
    ///
    /// ```
    /// use quadrille::{Aabb, BroadPhase, Proxy, Ray, Side};
    ///
    /// let mut broad = BroadPhase::new();
    /// broad.insert(Proxy::moving(Aabb::new([0.0, 4.0], [1.0, 6.0])), "player")?;
    /// broad.insert(Proxy::fixed(Aabb::new([-9.0, -1.0], [9.0, 0.0])), "floor")?;
    /// let ground = broad.among(Side::Fixed, u64::MAX).closest(Ray::new([0.5, 5.0], [0.0, -1.0]));
    /// assert_eq!(ground.map(|hit| (broad[hit.id], hit.distance)), Some(("floor", 5.0)));
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    #[inline]
    pub fn among(&self, side: Side, mask: u64) -> Search<Selection<'_, Aabb>, Aabb> {
        Search::of(Selection::new(self.core.proxies(), side, mask))
    }

    /// The size and shape of its trees together. The bytes include its pairs, but not what the values own.
    pub fn stats(&self) -> Stats {
        self.core.stats()
    }

    /// Checks every invariant, in linear time.
    ///
    /// # Errors
    ///
    /// With the first that is broken, which would be a bug in this crate.
    pub fn validate(&self) -> Result<(), Error> {
        self.core.validate()
    }
}

/// The step.
impl<T> BroadPhase<T> {
    /// Brings the pairs up to date with the edits since the last step, and replaces `changes` with the
    /// difference. The cost follows what was edited, and the overlaps that the filters allow.
    ///
    /// # Errors
    ///
    /// If there are more pairs than the limit of `changes`. That is then empty and nothing is consumed, so a
    /// later step reports every event.
    pub fn step(&mut self, changes: &mut Changes) -> Result<(), Error> {
        self.step_on(Workers::Serial, changes, |_, _, _| true)
    }

    /// [`step`](Self::step), in which `allow` has the last word on each pair that the filters let through.
    ///
    /// It is asked on this thread, in the order of the handles, when two boxes come to overlap. Its answer
    /// stands while they do, or until one of the two is [refiltered](Self::refilter).
    ///
    /// ```
    /// use quadrille::{Aabb, BroadPhase, Changes, Proxy};
    ///
    /// let (mut broad, mut changes, joints) = (BroadPhase::new(), Changes::new(), [["arm", "hand"]]);
    /// for name in ["arm", "hand", "ball"] {
    ///     broad.insert(Proxy::moving(Aabb::new([0.0, 0.0], [1.0, 1.0])), name)?;
    /// }
    /// broad.step_with(&mut changes, |broad, a, b| !joints.contains(&[broad[a], broad[b]]))?;
    /// assert_eq!(changes.began().len(), 2);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for `step`.
    pub fn step_with(
        &mut self,
        changes: &mut Changes,
        allow: impl FnMut(&Self, Handle, Handle) -> bool,
    ) -> Result<(), Error> {
        self.step_on(Workers::Serial, changes, allow)
    }

    /// [`step`](Self::step), in parallel.
    #[cfg(feature = "parallel")]
    pub fn par_step(&mut self, changes: &mut Changes) -> Result<(), Error> {
        self.step_on(Workers::Parallel, changes, |_, _, _| true)
    }

    /// [`step_with`](Self::step_with), in parallel but for `allow`.
    #[cfg(feature = "parallel")]
    pub fn par_step_with(
        &mut self,
        changes: &mut Changes,
        allow: impl FnMut(&Self, Handle, Handle) -> bool,
    ) -> Result<(), Error> {
        self.step_on(Workers::Parallel, changes, allow)
    }

    /// [`step_with`](Self::step_with), in parallel throughout: `allow` runs in the tasks, on any thread and in any order.
    ///
    /// The events are the same, as long as the answer for a pair does not depend on what was asked before it.
    ///
    /// ```
    /// use quadrille::{Aabb, BroadPhase, Changes, Proxy};
    ///
    /// let (mut broad, mut changes) = (BroadPhase::new(), Changes::new());
    /// for team in ["red", "red", "blue"] {
    ///     broad.insert(Proxy::moving(Aabb::new([0.0, 0.0], [1.0, 1.0])), team)?;
    /// }
    /// broad.par_step_filtered(&mut changes, |broad, a, b| broad[a] != broad[b])?;
    /// assert_eq!(changes.began().len(), 2);
    /// # Ok::<(), quadrille::Error>(())
    /// ```
    #[cfg(feature = "parallel")]
    pub fn par_step_filtered(
        &mut self,
        changes: &mut Changes,
        allow: impl Fn(&Self, Handle, Handle) -> bool + Sync,
    ) -> Result<(), Error>
    where
        T: Sync,
    {
        self.core.find_changes(Workers::Parallel, changes)?;
        self.core.par_sift_changes(changes, |a, b| allow(self, a, b));
        self.core.commit_changes(changes)
    }

    fn step_on(
        &mut self,
        workers: Workers,
        changes: &mut Changes,
        mut allow: impl FnMut(&Self, Handle, Handle) -> bool,
    ) -> Result<(), Error> {
        self.core.find_changes(workers, changes)?;
        self.core.sift_changes(changes, |a, b| allow(self, a, b));
        self.core.commit_changes(changes)
    }
}
