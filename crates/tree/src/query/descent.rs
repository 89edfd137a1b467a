//! The traversal that finds what is near: depth first, the nearest child first, within a bound that shrinks.

use fearless_simd::{prelude::*, u32x16};
use smallvec::SmallVec;

use crate::geometry::metric::{Estimate, Estimator, Measure, with_estimator};
use crate::geometry::space::{Space, precompiled};
use crate::lanes::LANES;
use crate::lanes::level::dispatch;
use crate::query::keys::{lane_of, leaf_keys, node_keys, without, without_lane};
use crate::query::source::Trace;
use crate::storage::link::Link;
use crate::storage::view::Geometry;
use crate::support::prefetch::prefetch_whole;

/// Takes a slot and the distance to its box, and gives the reach from now on, or `None` to stop.
pub(super) type Offer<'a> = dyn FnMut(usize, Measure) -> Option<f64> + 'a;

/// Offers every box within reach, and perhaps some just beyond. Gives `None` if it was stopped.
#[inline]
pub(super) fn offer_all<B: Space>(
    tree: &Geometry<'_, B>,
    metric: &Estimator<B>,
    reach: f64,
    trace: Option<&Trace<'_>>,
    offer: &mut Offer<'_>,
) -> Option<()> {
    precompiled!(
        start as fn(&Geometry<'_, B>, &Estimator<B>, f64, Option<&Trace<'_>>, &mut Offer<'_>) -> Option<()>
    )(tree, metric, reach, trace, offer)
}

fn start<B: Space>(
    tree: &Geometry<'_, B>,
    metric: &Estimator<B>,
    reach: f64,
    trace: Option<&Trace<'_>>,
    offer: &mut Offer<'_>,
) -> Option<()> {
    with_estimator!(metric, metric => dispatch!(simd => {
        descend(simd, *tree, metric, metric.bound(reach), trace, #[inline(always)] |link, bound| {
            offer_leaf(simd, *tree, link, metric, bound, offer)
        })
    }))
}

/// A node on the way down, with the keys of the children that are still to be entered.
struct Frame<'a, S: Simd> {
    keys: u32x16<S>,
    links: &'a [u32; LANES],
}

/// Calls `open` on each leaf whose key is within the bound. It gives the new bound, or `None` to stop.
#[cfg_attr(not(unoptimized), inline(always))]
pub(super) fn descend<B: Space, S: Simd>(
    simd: S,
    tree: Geometry<'_, B>,
    metric: &impl Estimate<B>,
    mut bound: u32,
    trace: Option<&Trace<'_>>,
    mut open: impl FnMut(Link, u32) -> Option<u32>,
) -> Option<()> {
    let mut frames = SmallVec::<[Frame<'_, S>; 16]>::new();
    let start = metric.origin();
    let mut link = tree.root();
    loop {
        while link.is_node() {
            trace.inspect(|trace| trace(link));
            let node = &tree.nodes[link.index()];
            let keys = node_keys(simd, metric, &tree, link);
            // No child is nearer than one that touches the start, and that is known long before the keys are.
            let touching =
                node.block().load(simd).overlapping(&start) & tree.wanted_lanes(simd, link.index());
            let lane = if touching.is_empty() {
                let nearest = keys.reduce_min();
                if nearest > bound {
                    break;
                }
                lane_of(nearest)
            } else {
                touching.lowest()
            };
            link = node.link(lane);
            let keys = without_lane(keys, lane);
            frames.push(Frame { keys, links: node.words() });
            // The runner-up is often opened too, so its cache misses may as well overlap with the winner's.
            if tree.outgrows_cache() && link.is_node() {
                let runner_up = node.link(lane_of(keys.reduce_min()));
                if runner_up.is_node() {
                    prefetch_whole(tree.nodes, runner_up.index());
                }
            }
        }
        if link.is_leaf() {
            trace.inspect(|trace| trace(link));
            tree.prefetch_ids(link);
            if tree.outgrows_cache()
                && let Some(frame) = frames.last()
            {
                let runner_up = Link(frame.links[lane_of(frame.keys.reduce_min()) % LANES]);
                if runner_up.is_leaf() {
                    tree.prefetch_leaf(runner_up);
                }
            }
            bound = open(link, bound)?;
        }

        let Some(last) = frames.iter().rposition(
            #[inline(always)]
            |frame| frame.keys.simd_le(bound).any_true(),
        ) else {
            return Some(());
        };
        frames.truncate(last + 1);
        let frame = &mut frames[last];
        let nearest = frame.keys.reduce_min();
        frame.keys = without(frame.keys, nearest);
        link = Link(frame.links[lane_of(nearest) % LANES]);
    }
}

/// Offers the boxes of a leaf, nearest first, and gives the bound that they leave.
#[cfg_attr(not(unoptimized), inline(always))]
fn offer_leaf<B: Space, S: Simd>(
    simd: S,
    tree: Geometry<'_, B>,
    link: Link,
    metric: &impl Estimate<B>,
    mut bound: u32,
    offer: &mut Offer<'_>,
) -> Option<u32> {
    let leaf = tree.leaf(link);
    let [mut low, mut high] = leaf_keys(simd, metric, &leaf);
    while low.min(high).simd_le(bound).any_true() {
        let nearest = low.min(high).reduce_min();
        low = without(low, nearest);
        high = without(high, nearest);
        if let Some(measure) = metric.measure(&leaf.get(lane_of(nearest))) {
            bound = metric.bound(offer(leaf.first + lane_of(nearest), measure)?);
        }
    }
    Some(bound)
}
