//! Keeps the filters of the lanes in step with edits. A tree has none until an object comes whose filter is not the
//! default, and pays nothing for them until then.

use quadrille_pool::Handle;

use crate::edit::editor::Editor;
use crate::edit::slots::lengthen;
use crate::geometry::space::Space;
use crate::storage::filter::{Filter, LaneFilters, StoredFilter};
use crate::storage::link::{LEAF_CAPACITY, Link, Place};

impl<B: Space> Editor<B> {
    #[inline(always)]
    pub(crate) fn has_filters(&self) -> bool {
        !self.arena.filters.is_empty()
    }

    /// Says what filter an object has, before it is inserted or the tree is rebuilt.
    #[inline]
    pub(crate) fn set_filter(&mut self, handle: Handle, filter: Filter) {
        if self.has_filters() || filter != Filter::DEFAULT {
            self.admit(handle);
            self.make_room_for_filters();
            self.arena.filters[handle.index() as usize] = StoredFilter::new(filter);
            self.stamps.handles.touch(handle.index() as usize);
        }
    }

    /// Gives the handles and the nodes that have no filters the default.
    pub(super) fn make_room_for_filters(&mut self) {
        if !self.has_filters() {
            self.stamps.forget();
        }
        lengthen(&mut self.arena.filters, self.slots.len(), StoredFilter::new(Filter::DEFAULT));
        lengthen(&mut self.arena.lane_filters, self.arena.nodes.len(), LaneFilters::DEFAULT);
    }

    fn lane_filter(&self, place: Place) -> Filter {
        self.arena.lane_filters[place.node()].get(place.lane())
    }

    fn set_lane_filter(&mut self, place: Place, filter: Filter) {
        self.arena.lane_filters[place.node()].set(place.lane(), filter);
        self.stamps.nodes.touch(place.node());
    }

    /// Works out the filter of a place from what hangs there, and says whether it changed.
    #[inline(never)]
    pub(super) fn summarize(&mut self, place: Place) -> bool {
        let old = self.lane_filter(place);
        let link = self.link(place);
        let new = if link == Link::NONE { old } else { self.arena.borrow().summary(link) };
        self.set_lane_filter(place, new);
        new != old
    }

    /// Makes the lanes above an object that has just been added cover its filter.
    pub(super) fn add_filter(&mut self, handle: Handle) {
        let filter = self.arena.borrow().filter(handle);
        let mut place = self.leaves[self.slot_of(handle) / LEAF_CAPACITY].place;
        // A split may have brought the lower lanes up to date already, so it goes all the way.
        loop {
            if !self.lane_filter(place).covers(filter) {
                self.set_lane_filter(place, self.lane_filter(place).union(filter));
            }
            if place.is_root() {
                return;
            }
            place = self.arena.branches[place.node()].parent;
        }
    }

    /// Fits the lanes from `place` up, below which an object has just been removed. Without that, one that roams
    /// would leave its bits all over the tree.
    #[inline(never)]
    pub(super) fn remove_filter(&mut self, mut place: Place, handle: Handle) {
        let view = self.arena.borrow();
        let link = self.link(place);
        if link.is_leaf() {
            // Most objects have their like among the first few that are left, and then nothing changes.
            let mut rest = view.ids[view.geometry.run(link)].iter().map(|&other| view.filter(other));
            let mut seen = rest.next().unwrap_or_default();
            let removed = view.filter(handle);
            if seen.covers(removed)
                || rest.any(|filter| {
                    seen = seen.union(filter);
                    seen.covers(removed)
                })
            {
                return;
            }
        }
        while self.summarize(place) && !place.is_root() {
            place = self.arena.branches[place.node()].parent;
        }
    }
}
