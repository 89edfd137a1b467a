//! The per-entity pass: the list of each box's neighbours, built a leaf at a time.
//!
//! The boxes near a leaf are packed once into a few vectors, and each of the leaf's own is tested on those.

use core::ops::{ControlFlow, Range};

use fearless_simd::{dispatch, f32x16, prelude::*, u32x16};

use super::sweep::{CROWD, Near, Sweep};
use crate::layout::LEAF_CAPACITY;
use crate::lists::{Lists, Writer};
use crate::simd::{Boxes, LaneMask, WIDE, append, level};
use crate::view::{Leaf, View};
use crate::workers::Workers;
use crate::{Aabb, DEFAULT_LIMIT, Error};

/// Reusable working memory for the per-entity pass.
///
/// Keep it between frames: once it has grown, the pass allocates nothing.
#[derive(Debug)]
pub struct Neighbors<Id = u32> {
    lists: Lists<Id>,
}

impl<Id> Neighbors<Id> {
    /// Room for up to [`DEFAULT_LIMIT`] neighbours, summed over all entities.
    pub const fn new() -> Self {
        Self::with_limit(DEFAULT_LIMIT)
    }

    /// Room for up to `limit` neighbours, and never more than `u32::MAX`. A pass that finds more stops early
    /// with an error, before it calls back for any entity.
    pub const fn with_limit(limit: usize) -> Self {
        Self { lists: Lists::new(limit) }
    }

    /// Changes the limit.
    pub fn set_limit(&mut self, limit: usize) {
        self.lists.limit = limit;
    }

    /// The bytes that it holds.
    pub fn bytes(&self) -> usize {
        self.lists.reserved()
    }

    #[inline]
    pub(crate) fn of(&self, index: usize) -> &[Id] {
        self.lists.get(index)
    }
}

impl<Id> Default for Neighbors<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl Neighbors<u32> {
    /// Lists the neighbours of every box in the tree.
    pub(crate) fn find(&mut self, workers: Workers, view: View<'_, u32>, margin: f32) -> Result<(), Error> {
        if margin.is_nan() || margin < 0.0 {
            return Err(Error::InvalidMargin(margin));
        }
        let sweep = Sweep { tree: view.geometry, others: Some(view.geometry), margin };
        self.lists.fill(workers, view.geometry.len(), sweep.tasks(), |ranks, writer| {
            dispatch!(level(), simd => write_lists(simd, &sweep, view, ranks, writer))
        })
    }
}

/// The most boxes near a leaf, and room for a whole vector after them.
const NEARBY: usize = CROWD * LEAF_CAPACITY + WIDE;

/// The boxes near one leaf, an array a coordinate.
struct Nearby {
    coords: [[f32; NEARBY]; 4],
    ids: [u32; NEARBY],
    len: usize,
}

impl Nearby {
    /// Adds those boxes of a leaf that overlap `reach`.
    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, leaf: Leaf<'_>, ids: &[u32; LEAF_CAPACITY], reach: &Aabb) {
        let lanes = leaf.overlapping(simd, reach);
        let [low, high] = leaf.halves(simd);
        for (boxes, lanes, ids) in [(low, lanes, &ids[..WIDE]), (high, lanes.high_half(), &ids[WIDE..])] {
            let chosen = lanes.to_vector(simd);
            for (row, values) in self.coords.iter_mut().zip([boxes.min_x, boxes.min_y, boxes.max_x, boxes.max_y]) {
                append(row, &mut { self.len }, values, chosen);
            }
            append(&mut self.ids, &mut self.len, u32x16::from_slice(simd, ids), chosen);
        }
    }

    /// Fills the last vector with boxes that overlap nothing.
    #[inline(always)]
    fn seal(&mut self) {
        self.coords[0][self.len..][..WIDE].fill(f32::INFINITY);
    }

    /// Appends the ids of the boxes that overlap `reach`, except `own`.
    #[inline(always)]
    fn search<S: Simd>(&self, simd: S, reach: &Aabb, own: u32, out: &mut [u32], len: &mut usize) {
        let [min_x, min_y, max_x, max_y] = &self.coords;
        for at in 0..self.len.div_ceil(WIDE).min(NEARBY / WIDE) {
            let boxes = Boxes {
                min_x: f32x16::load_array_ref(simd, &min_x.as_chunks().0[at]),
                min_y: f32x16::load_array_ref(simd, &min_y.as_chunks().0[at]),
                max_x: f32x16::load_array_ref(simd, &max_x.as_chunks().0[at]),
                max_y: f32x16::load_array_ref(simd, &max_y.as_chunks().0[at]),
            };
            let ids = u32x16::load_array_ref(simd, &self.ids.as_chunks().0[at]);
            append(out, len, ids, boxes.overlapping(reach) & ids.simd_ne(own));
        }
    }
}

#[inline(always)]
fn write_lists<S: Simd>(
    simd: S,
    sweep: &Sweep<'_>,
    view: View<'_, u32>,
    ranks: Range<usize>,
    mut writer: Writer<'_, u32>,
) -> ControlFlow<()> {
    let mut nearby = Nearby { coords: [[0.0; NEARBY]; 4], ids: [0; NEARBY], len: 0 };
    // The arena is kept longer than the lists in it, so that whole vectors can be stored.
    let mut end = 0;
    sweep.run(simd, ranks, #[inline(always)] |leaf, reach, near| {
        if let Near::Leaves(links) = near {
            nearby.len = 0;
            for &link in links {
                let other = view.geometry.leaf(link);
                nearby.add(simd, other, view.leaf_ids(other.first), reach);
            }
            nearby.seal();
        }
        for (lane, &own) in view.leaf_ids(leaf.first)[..leaf.len].iter().enumerate() {
            let reach = sweep.reach(leaf.get(lane));
            if let Near::Crowd(crowd) = &near {
                writer.items.truncate(end);
                crowd.search(simd, &reach, #[inline(always)] |first, lanes: LaneMask| {
                    writer.items.extend(lanes.map(|lane| view.ids[first + lane]).filter(|&id| id != own));
                    ControlFlow::Continue(())
                })?;
                end = writer.items.len();
            } else {
                if writer.items.len() < end + nearby.len + WIDE {
                    writer.items.resize(end + NEARBY, 0);
                }
                nearby.search(simd, &reach, own, writer.items, &mut end);
            }
            writer.finish(own as usize, end)?;
        }
        ControlFlow::Continue(())
    })
}
