//! Copies a broad phase to another, to a snapshot, or back, and skips what is the same on both sides.

use alloc::boxed::Box;
use core::ops::Range;

use quadrille_pool::Handle;
use scopeguard::ScopeGuard;

use crate::broad::live::Entry;
use crate::broad::phase::Phase;
use crate::broad::proxy::Record;
use crate::broad::state::Proxies;
use crate::edit::editor::LeafInfo;
use crate::geometry::bounds::Bounds;
use crate::geometry::space::{Space, precompiled};
use crate::storage::filter::{LaneFilters, StoredFilter};
use crate::storage::link::LEAF_CAPACITY;
use crate::storage::node::{Branch, Node};
use crate::storage::pages::{MadePages, Pages};
use crate::support::buffer::copy_part;

/// Writes the three ways to copy from one list of the large arrays. Each row names some stamps, and then the arrays that
/// they cover: a name, the element, the place in [`Proxies`], and the elements for each index of the stamps.
macro_rules! arrays {
    ($($($stamps:ident).+ => [$($name:ident: $element:ty = $($array:ident).+ * $width:expr),+];)+) => {
        /// The large arrays of a snapshot.
        #[derive(Clone, Default)]
        struct SavedArrays<B: Space> {
            $($($name: Pages<$element>,)+)+
        }

        /// The pages that snapshots have made from the arrays of a broad phase.
        #[derive(Default)]
        pub(super) struct MadeArrays<B: Space> {
            $($($name: MadePages<$element>,)+)+
        }

        impl<B: Space> Proxies<B> {
            fn copy_arrays(&mut self, source: &Self) {
                $(self.$($stamps).+.copy_from(&source.$($stamps).+, |part| {
                    $(copy_part(&mut self.$($array).+, &source.$($array).+, &part, $width);)+
                });)+
            }

            /// `shell` takes the stamps.
            fn save_arrays(&self, shell: &mut Self, saved: &mut SavedArrays<B>, made: &mut MadeArrays<B>) {
                $(let stamps = &self.$($stamps).+;
                shell.$($stamps).+.copy_by_page_from(stamps, |parts| {
                    $(saved.$name.save(&self.$($array).+, parts, stamps.paging($width), stamps.of_pages(), &mut made.$name);)+
                });)+
            }

            fn restore_arrays(&mut self, shell: &Self, saved: &SavedArrays<B>) {
                $(let stamps = &shell.$($stamps).+;
                self.$($stamps).+.copy_from(stamps, |part| {
                    $(saved.$name.restore(&mut self.$($array).+, &part, stamps.paging($width));)+
                });)+
            }
        }

        impl<B: Space> SavedArrays<B> {
            fn shrink_to_fit(&mut self, shell: &Proxies<B>) {
                $(let stamps = &shell.$($stamps).+;
                $(self.$name.shrink_to_fit(stamps.paging($width));)+)+
            }

            fn reserved(&self) -> usize {
                0 $($(+ self.$name.reserved())+)+
            }
        }

        impl<B: Space> MadeArrays<B> {
            pub fn reserved(&self) -> usize {
                size_of::<Self>() $($(+ self.$name.reserved())+)+
            }
        }
    };
}

arrays! {
    trees.stamps.nodes => [
        nodes: Node<B> = trees.arena.nodes * 1,
        branches: Branch = trees.arena.branches * 1,
        lane_filters: LaneFilters = trees.arena.lane_filters * 1,
        cells: Node<B> = trees.cells * 1
    ];
    trees.stamps.leaves => [
        coords: B::Float = trees.arena.coords * B::ROWS * LEAF_CAPACITY,
        ids: Handle = trees.arena.ids * LEAF_CAPACITY,
        leaves: LeafInfo<B> = trees.leaves * 1
    ];
    trees.stamps.handles => [slots: u32 = trees.slots * 1, filters: StoredFilter = trees.arena.filters * 1];
    record_stamps => [records: Record = records * 1];
    box_stamps => [boxes: B = boxes * 1];
    live.lower.entry_stamps => [lower_entries: Entry = live.lower.entries * 1];
    live.upper.entry_stamps => [upper_entries: Entry = live.upper.entries * 1];
    live.lower.head_stamps => [lower_heads: u32 = live.lower.heads * 1];
    live.upper.head_stamps => [upper_heads: u32 = live.upper.heads * 1];
    live.free_stamps => [free: u32 = live.free * 1];
}

impl<B: Space> Proxies<B> {
    /// Working memory is not copied.
    pub(super) fn copy_from(&mut self, source: &Self) {
        self.copy_arrays(source);
        self.copy_lists_from(source);
    }

    /// Copies all but the large arrays and their stamps.
    fn copy_lists_from(&mut self, source: &Self) {
        self.trees.copy_lists_from(&source.trees);
        self.unsettled.clone_from(&source.unsettled);
        self.far_boxes.clone_from(&source.far_boxes);
    }

    fn save(&mut self, stamp: u64, shell: &mut Self, saved: &mut SavedArrays<B>, made: &mut MadeArrays<B>) {
        self.trees.seal(stamp);
        self.record_stamps.seal(self.records.len(), stamp);
        self.box_stamps.seal(self.boxes.len(), stamp);
        self.live.free_stamps.seal(self.live.free.len(), stamp);
        for lists in [&mut self.live.lower, &mut self.live.upper] {
            lists.entry_stamps.seal(lists.entries.len(), stamp);
            lists.head_stamps.seal(lists.heads.len(), stamp);
        }
        self.save_arrays(shell, saved, made);
        shell.copy_lists_from(self);
    }

    fn restore(&mut self, shell: &Self, saved: &SavedArrays<B>) {
        self.restore_arrays(shell, saved);
        self.copy_lists_from(shell);
    }
}

/// A saved state of a broad phase.
pub(crate) struct Saved<B: Space, T> {
    /// All of it but the large arrays, which are empty here.
    ///
    /// The values are not shared. That would let other threads reach them, which their type may not allow.
    shell: Phase<B, T>,
    arrays: SavedArrays<B>,
}

impl<B: Space, T> Saved<B, T> {
    pub fn new() -> Self {
        Self { shell: Phase::new(), arrays: SavedArrays::default() }
    }

    pub fn len(&self) -> usize {
        self.shell.len()
    }

    pub fn bytes(&self) -> usize {
        let stats = self.shell.stats();
        stats.bytes + stats.scratch_bytes + self.arrays.reserved()
    }

    pub fn shrink_to_fit(&mut self)
    where
        T: Clone,
    {
        self.arrays.shrink_to_fit(self.shell.proxies());
        *self = self.clone();
    }
}

impl<B: Space, T: Clone> Clone for Saved<B, T> {
    fn clone(&self) -> Self {
        let mut shell = Phase::new();
        shell.copy_from(&self.shell);
        Self { shell, arrays: self.arrays.clone() }
    }
}

impl<B: Space, T: Copy> Phase<B, T> {
    pub fn save(&mut self, Saved { shell, arrays }: &mut Saved<B, T>) {
        let stamp = self.clock.tick();
        self.value_stamps.seal(self.values.slot_count(), stamp);
        let made = self.made.get_or_insert_with(Box::default);
        let save = precompiled!(
            Proxies::save
                as fn(&mut Proxies<B>, u64, &mut Proxies<B>, &mut SavedArrays<B>, &mut MadeArrays<B>)
        );
        save(&mut self.search.source, stamp, shell.proxies_mut(), arrays, made);
        shell.copy_values_from(self);
    }

    pub fn restore(&mut self, Saved { shell, arrays }: &Saved<B, T>) {
        let restore = precompiled!(Proxies::restore as fn(&mut Proxies<B>, &Proxies<B>, &SavedArrays<B>));
        restore(self.proxies_mut(), shell.proxies(), arrays);
        self.copy_values_from(shell);
    }

    /// A value that is `Copy` can change only through `&mut`, so the stamps know of every change.
    fn copy_values_from(&mut self, source: &Self) {
        let copy = |part: Range<usize>| self.values.copy_slots_from(&source.values, part);
        self.value_stamps.copy_from(&source.value_stamps, copy);
        self.copy_lists_from(source);
    }
}

impl<B: Space, T> Phase<B, T> {
    /// If a value's `clone` panics, this one is left empty.
    pub fn copy_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        let mut unfinished = scopeguard::guard(self, Self::clear);
        unfinished.values.clone_from(&source.values);
        let phase = ScopeGuard::into_inner(unfinished);
        phase.value_stamps.copy_from(&source.value_stamps, drop);
        phase.proxies_mut().copy_from(source.proxies());
        phase.copy_lists_from(source);
    }

    fn copy_lists_from(&mut self, source: &Self) {
        self.removed.clone_from(&source.removed);
        self.reported.clone_from(&source.reported);
    }
}
