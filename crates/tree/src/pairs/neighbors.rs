//! The per-entity pass: the list of each box's neighbours, built a leaf at a time.
//!
//! The boxes near a leaf are packed once into a few vectors, and each of the leaf's own is tested on those.

use core::ops::{ControlFlow, Range};

use fearless_simd::{dispatch, prelude::*, u32x16};

use super::shortlist::Shortlist;
use super::sweep::{NearLeaves, Sweep};
use crate::layout::LEAF_CAPACITY;
use crate::lists::{Lists, Writer};
use crate::simd::{LaneMask, WIDE, append_lanes, level};
use crate::view::View;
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
        self.lists.fill(
            workers,
            view.geometry.len(),
            sweep.tasks(),
            |ranks, writer| dispatch!(level(), simd => write_lists(simd, &sweep, view, ranks, writer)),
        )
    }
}

/// The most boxes around a leaf that are packed. Where there are more, each box searches for itself.
const NEARBY: usize = 512;

#[inline(always)]
fn write_lists<S: Simd>(
    simd: S,
    sweep: &Sweep<'_>,
    view: View<'_, u32>,
    ranks: Range<usize>,
    mut writer: Writer<'_, u32>,
) -> ControlFlow<()> {
    let mut nearby = Shortlist::<NEARBY>::new();
    // The arena is kept longer than the lists in it, so that whole vectors can be stored.
    let mut end = 0;
    sweep.run(
        simd,
        ranks,
        #[inline(always)]
        |leaf, reach, near| {
            let packed = pack(simd, view, near.leaves.clone(), reach, &mut nearby);
            for (lane, &own) in view.leaf_ids(leaf.first)[..leaf.len].iter().enumerate() {
                let reach = sweep.reach(leaf.get(lane));
                if packed {
                    if writer.items.len() < end + NEARBY {
                        writer.items.resize(end + 2 * NEARBY, 0);
                    }
                    end += pick(simd, &nearby, &reach, own, &mut writer.items[end..][..NEARBY]);
                } else {
                    writer.items.truncate(end);
                    near.search(
                        simd,
                        &reach,
                        #[inline(always)]
                        |first, lanes: LaneMask| {
                            writer
                                .items
                                .extend(lanes.map(|lane| view.ids[first + lane]).filter(|&id| id != own));
                            ControlFlow::Continue(())
                        },
                    )?;
                    end = writer.items.len();
                }
                writer.finish(own as usize, end)?;
            }
            ControlFlow::Continue(())
        },
    )
}

/// Lists the boxes of `leaves` that overlap `reach`, and says whether they fit.
#[inline(always)]
fn pack<S: Simd>(
    simd: S,
    view: View<'_, u32>,
    leaves: Option<NearLeaves<'_>>,
    reach: &Aabb,
    nearby: &mut Shortlist<NEARBY>,
) -> bool {
    let Some(leaves) = leaves else { return false };
    nearby.len = 0;
    for link in leaves {
        let leaf = view.geometry.leaf(link);
        nearby.add_boxes(simd, &leaf, view.leaf_ids(leaf.first), leaf.overlapping(simd, reach));
        if !nearby.has_room_for(LEAF_CAPACITY) {
            return false;
        }
    }
    nearby.seal();
    true
}

/// Writes the ids of the boxes that overlap `reach`, except `own`, and counts them.
#[inline(always)]
fn pick<S: Simd>(simd: S, nearby: &Shortlist<NEARBY>, reach: &Aabb, own: u32, out: &mut [u32]) -> usize {
    let mut len = 0;
    for (vector, ids) in nearby.tags.as_chunks::<WIDE>().0.iter().take(nearby.len.div_ceil(WIDE)).enumerate()
    {
        let others = u32x16::load_array_ref(simd, ids).simd_ne(own);
        let hits = LaneMask::of(nearby.vector(simd, vector).overlapping(reach) & others);
        append_lanes(simd, &mut out[len..], ids, hits);
        len += hits.len();
    }
    len
}
