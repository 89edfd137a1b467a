//! A linear tree as bytes: a header, then its arrays as they lie in memory.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::{cast_slice, cast_slice_mut, pod_collect_to_vec, try_cast_slice};

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::query::source::whole_tree;
use crate::storage::arena::Arena;
use crate::storage::node::{Branch, Node};
use crate::storage::validate::validate_packed;
use crate::storage::view::View;
use crate::support::aligned::{AlignedVec, CACHE_LINE};
use crate::support::error::{Error, ensure};
use crate::trees::header::{Header, VERSION};
use crate::trees::linear::Linear;
use crate::trees::saved_v1;

/// The arrays of a tree that was opened from bytes. A saved tree's [`Search`](crate::Search) looks in them.
pub struct Saved<'a, B: Space>(Arrays<'a, B>);

enum Arrays<'a, B: Space> {
    Borrowed(View<'a, B, u32>),
    /// Built anew from an earlier version.
    Owned(Arena<B, u32>),
}

whole_tree!(Saved<'_, B>, u32, |saved| match &saved.0 {
    Arrays::Borrowed(view) => *view,
    Arrays::Owned(arena) => arena.borrow(),
});

impl<B: Space> Clone for Saved<'_, B> {
    fn clone(&self) -> Self {
        Self(match &self.0 {
            Arrays::Borrowed(view) => Arrays::Borrowed(*view),
            Arrays::Owned(arena) => {
                let mut copy = Arena::default();
                copy.copy_from(arena);
                Arrays::Owned(copy)
            }
        })
    }
}

fn element_sizes<B: Space>() -> [usize; 3] {
    [size_of::<Node<B>>(), size_of::<B>(), size_of::<Branch>()]
}

fn check<B: Space>(view: View<'_, B, u32>, header: &Header) -> Result<(), Error> {
    validate_packed(view)?;
    ensure(view.geometry.len() == header.objects as usize, "the header miscounts the boxes")
}

/// Checks saved bytes, and borrows them if they are of this version.
pub(crate) fn open<B: Space>(bytes: &[u8]) -> Result<Saved<'_, B>, Error> {
    let header = Header::read::<B>(bytes)?;
    if header.version < VERSION {
        return Ok(Saved(Arrays::Owned(load(bytes)?.search.source)));
    }
    let [nodes, coords, branches, ids, _, lane_filters, filters] =
        header.sections(bytes, element_sizes::<B>())?;
    if !bytes.as_ptr().addr().is_multiple_of(CACHE_LINE) {
        return Err(Error::Misaligned);
    }
    let view = View::new(cast_slice(nodes), cast_slice(branches), cast_slice(coords), cast_slice(ids));
    // An empty section may lie anywhere, and so cannot be cast.
    let view = view.with_filters(
        try_cast_slice(lane_filters).unwrap_or_default(),
        try_cast_slice(filters).unwrap_or_default(),
    );
    check(view, &header)?;
    Ok(Saved(Arrays::Borrowed(view)))
}

/// Checks saved bytes, and copies them.
pub(crate) fn load<B: Space>(bytes: &[u8]) -> Result<Linear<B>, Error> {
    let header = Header::read::<B>(bytes)?;
    if header.version < VERSION {
        return Linear::from_boxes(&saved_v1::read_boxes(&header, bytes)?);
    }
    let [nodes, floats, branches, ids, _, lane_filters, filters] =
        header.sections(bytes, element_sizes::<B>())?;
    let mut coords = AlignedVec::default();
    coords.resize(floats.len() / size_of::<B::Float>());
    cast_slice_mut(&mut coords).copy_from_slice(floats);
    let arena = Arena {
        nodes: pod_collect_to_vec(nodes),
        branches: pod_collect_to_vec(branches),
        coords,
        ids: pod_collect_to_vec(ids),
        lane_filters: pod_collect_to_vec(lane_filters),
        filters: pod_collect_to_vec(filters),
    };
    check(arena.borrow(), &header)?;
    Ok(Linear::adopt(arena))
}

pub(crate) fn to_bytes<B: Space>(View { geometry: tree, ids, filters }: View<'_, B, u32>) -> Vec<u8> {
    let len = tree.len();
    let header = Header::new::<B>(tree.nodes.len(), len, tree.has_filters());
    let sizes = header.sizes(element_sizes::<B>());
    let mut bytes = vec![0; size_of::<Header>() + sizes.iter().sum::<u64>() as usize];
    // The spare slots hold whatever was there before, so they are left as zeros.
    let arrays: [&[u8]; 7] = [
        cast_slice(tree.nodes),
        cast_slice(&tree.coords[..B::ROWS * len]),
        cast_slice(tree.branches),
        cast_slice(&ids[..len]),
        &[],
        cast_slice(tree.lane_filters),
        cast_slice(filters),
    ];
    let mut start = size_of::<Header>();
    for (array, size) in arrays.into_iter().zip(sizes) {
        bytes[start..][..array.len()].copy_from_slice(array);
        start += size as usize;
    }
    header.seal(&mut bytes);
    bytes
}
