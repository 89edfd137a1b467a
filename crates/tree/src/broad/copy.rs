//! Copies a broad phase, skipping what is the same on both sides. That is all there is to a snapshot.

use scopeguard::ScopeGuard;

use crate::broad::phase::Phase;
use crate::broad::state::Proxies;
use crate::geometry::space::Space;
use crate::support::buffer::copy_part;

impl<B: Space> Proxies<B> {
    /// Working memory is not copied. `also` is told which proxies may differ, by their indices.
    pub(super) fn copy_from(&mut self, source: &Self, mut also: impl FnMut(core::ops::Range<usize>)) {
        let Self { trees, records, motions, changed, live, stamps, moves: _, finder: _ } = source;
        self.trees.iter_mut().zip(trees).for_each(|(tree, source)| tree.copy_from(source));
        self.stamps.copy_from(stamps, |part| {
            copy_part(&mut self.records, records, &part, 1);
            copy_part(&mut self.motions, motions, &part, 1);
            also(part);
        });
        self.changed.clone_from(changed);
        self.live.copy_from(live);
    }
}

impl<B: Space, T> Phase<B, T> {
    /// Stamps what has changed, so that later copies can skip it for as long as it stays the same.
    pub fn seal(&mut self) {
        let stamp = self.clock.tick();
        let proxies = self.proxies_mut();
        proxies.trees.iter_mut().for_each(|tree| tree.seal(stamp));
        proxies.stamps.seal(proxies.records.len(), stamp);
        proxies.live.seal(stamp);
    }

    /// A value that is `Copy` can change only through `&mut`, so the stamps know of every change.
    pub fn copy_changes_from(&mut self, source: &Self)
    where
        T: Copy,
    {
        let Self { search, values, .. } = self;
        search.source.copy_from(source.proxies(), |part| values.copy_slots_from(&source.values, part));
        self.copy_lists_from(source);
    }

    /// If a value's `clone` panics, this one is left empty.
    pub fn copy_from(&mut self, source: &Self)
    where
        T: Clone,
    {
        let mut unfinished = scopeguard::guard(self, Self::clear);
        unfinished.values.clone_from(&source.values);
        let phase = ScopeGuard::into_inner(unfinished);
        phase.proxies_mut().copy_from(source.proxies(), drop);
        phase.copy_lists_from(source);
    }

    fn copy_lists_from(&mut self, source: &Self) {
        self.removed.clone_from(&source.removed);
        self.reported.clone_from(&source.reported);
    }
}
