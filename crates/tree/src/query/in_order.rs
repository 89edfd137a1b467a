//! The traversal that gives hits one at a time, nearest first, and goes no farther than its visitor asks.
//!
//! Each node or leaf that has been opened waits in a heap, under the key of its next lane. The keys are worked out
//! again whenever one is needed, which is quicker than putting every lane in the heap. A hit waits in a second
//! heap until nothing in the first could be nearer.

use core::ops::ControlFlow;

use fearless_simd::{prelude::*, u32x16};

use crate::geometry::metric::{Estimate, Estimator, MISS, Metric, with_estimator};
use crate::geometry::probe::{Distance, Probe, Refine};
use crate::geometry::space::{Space, precompiled};
use crate::lanes::level::dispatch;
use crate::query::keys::{lane_of, leaf_keys, node_keys};
use crate::query::ranked::{Candidate, HitOf};
use crate::query::source::Source;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::heap::Heap;

/// The next lane of a node or leaf, in one of a source's trees.
struct Cursor {
    key: u32,
    tree: u32,
    link: u32,
}

impl Cursor {
    /// It as one number, in the order of the keys.
    #[inline]
    fn pack(self) -> u128 {
        u128::from(self.key) << 64 | u128::from(self.tree) << 32 | u128::from(self.link)
    }

    #[inline]
    fn unpack(number: u128) -> Self {
        Self { key: (number >> 64) as u32, tree: (number >> 32) as u32, link: number as u32 }
    }
}

pub(super) fn visit<M: Metric, S: Source<M::Space>, F: Refine<S::Id, Distance<M>>, R>(
    mut probe: Probe<M, F>,
    source: &S,
    mut visit: impl FnMut(HitOf<M, S::Id>) -> ControlFlow<R>,
) -> ControlFlow<R> {
    let Some(metric) = probe.estimator() else { return ControlFlow::Continue(()) };
    let bound = |reach: f64| with_estimator!(&metric, metric => metric.bound(reach));
    let last_key = bound(probe.reach());
    let view = |tree: u32| source.views().nth(tree as usize).expect("a source keeps its trees");
    let mut hits = Heap::new();
    let mut cursors = Heap::new();
    let queue = |cursors: &mut Heap, tree: u32, link: Link, least_key: u32| {
        let key = next_key(&view(tree).geometry, &metric, link, least_key);
        if key <= last_key {
            cursors.push(Cursor { key, tree, link: link.0 }.pack());
        }
    };

    for (tree, view) in (0..).zip(source.views()).filter(|(_, view)| view.geometry.len() > 0) {
        source.visited(view, view.geometry.root());
        queue(&mut cursors, tree, view.geometry.root(), 0);
    }
    loop {
        while let Some(hit) = hits.peek().map(Candidate::<S::Id>::unpack)
            && cursors.peek().is_none_or(|cursor| Cursor::unpack(cursor).key > bound(hit.distance()))
        {
            hits.pop();
            visit(hit.report(&probe.metric))?;
            probe.count -= 1;
            if probe.count == 0 {
                return ControlFlow::Continue(());
            }
        }
        let Some(Cursor { key, tree, link }) = cursors.pop().map(Cursor::unpack) else {
            return ControlFlow::Continue(());
        };
        let view = view(tree);
        let link = Link(link);
        queue(&mut cursors, tree, link, key + 1);
        if link.is_leaf() {
            let leaf = view.geometry.leaf(link);
            let measure = with_estimator!(&metric, metric => metric.measure(&leaf.get(lane_of(key))));
            let id = view.ids[leaf.first + lane_of(key)];
            if let Some(hit) = measure.and_then(|measure| probe.confirm(source, id, measure)) {
                hits.push(hit.pack());
            }
        } else {
            let child = view.geometry.nodes[link.index()].link(lane_of(key));
            source.visited(view, child);
            queue(&mut cursors, tree, child, 0);
        }
    }
}

/// The least key of a node or leaf from `least` on.
#[inline]
fn next_key<B: Space>(tree: &Geometry<'_, B>, metric: &Estimator<B>, link: Link, least: u32) -> u32 {
    precompiled!(find_next_key as fn(&Geometry<'_, B>, &Estimator<B>, Link, u32) -> u32)(
        tree, metric, link, least,
    )
}

fn find_next_key<B: Space>(tree: &Geometry<'_, B>, metric: &Estimator<B>, link: Link, least: u32) -> u32 {
    with_estimator!(metric, metric => dispatch!(simd => if link.is_leaf() {
        let [low, high] = leaf_keys(simd, metric, &tree.leaf(link));
        from(low, least).min(from(high, least)).reduce_min()
    } else {
        from(node_keys(simd, metric, tree, link), least).reduce_min()
    }))
}

#[inline(always)]
fn from<S: Simd>(keys: u32x16<S>, least: u32) -> u32x16<S> {
    keys.simd_lt(least).select(keys | MISS, keys)
}
