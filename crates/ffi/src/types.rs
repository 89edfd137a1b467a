//! The plain values that cross the boundary in every face, and their Rust twins.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem::{offset_of, transmute};

use quadrille::{Filter, Handle, Pair};

/// Names one proxy of one broad phase, and nothing once that is removed. All zeros is the null handle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct QdHandle {
    /// Tells apart the proxies that have had this index. It is 0 only in a null handle.
    pub generation: u32,
    /// A small number, for use in side arrays.
    pub index: u32,
}

/// Two proxies that overlap and may pair.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct QdPair {
    /// The pair's own from the step in which it begins to the one in which it ends, and not used again in that
    /// one. It is below `pair_id_bound`, so it can index an array of contacts.
    pub id: u32,
    /// The handle with the lower index.
    pub a: QdHandle,
    /// The other.
    pub b: QdHandle,
}

// Events are handed to C where they lie. A `Handle` is `repr(C)`, with the fields of a `QdHandle`.
const _: () = assert!(
    size_of::<Pair>() == size_of::<QdPair>()
        && offset_of!(Pair, a) == offset_of!(QdPair, a)
        && offset_of!(Pair, b) == offset_of!(QdPair, b)
        && size_of::<Handle>() == size_of::<QdHandle>()
);

/// A generation of 0 is no `Handle`, and becomes the one that reaches nothing.
impl From<QdHandle> for Handle {
    #[inline]
    fn from(handle: QdHandle) -> Self {
        // A cast and a branch that is never taken cost a batch less than shifts and a select.
        #[cold]
        #[inline(never)]
        fn null() -> Handle {
            black_box(Handle::DANGLING)
        }
        // SAFETY: the two have the same fields, and a generation that is not 0 is all that a `Handle` asks.
        if handle.generation == 0 { null() } else { unsafe { transmute::<QdHandle, Self>(handle) } }
    }
}

impl From<Handle> for QdHandle {
    #[inline]
    fn from(handle: Handle) -> Self {
        Self { generation: handle.generation(), index: handle.index() }
    }
}

impl From<Pair> for QdPair {
    #[inline]
    fn from(Pair { id, a, b }: Pair) -> Self {
        Self { id, a: a.into(), b: b.into() }
    }
}

/// The sizes of a broad phase.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct QdCounts {
    /// The number of proxies.
    pub proxies: usize,
    /// The number of pairs as of the last step.
    pub pairs: usize,
    /// A number above every pair id so far: the length for an array of contacts.
    pub pair_id_bound: usize,
}

/// The pairs that began and ended in one step, each sorted by handle. The arrays belong to the broad phase,
/// and last until it is next stepped, shrunk or destroyed, so proxies can be edited while they are read.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdEvents {
    pub began: *const QdPair,
    pub began_count: usize,
    /// A removed proxy appears under its old handle.
    pub ended: *const QdPair,
    pub ended_count: usize,
}

/// The values of the two proxies of a pair.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdPairValues {
    pub a: u64,
    pub b: u64,
}

/// Boxes in the caller's memory, such as a field of each element of an array. They need no alignment, and are
/// read only during the call.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct QdBoxArray {
    /// The first box.
    pub first: *const c_void,
    /// The number of boxes.
    pub count: usize,
    /// The bytes from one box's start to the next's, or 0 if they are packed.
    pub stride: usize,
    /// Whether each is laid out as a `QdBoxD`, and not as a `QdBox`. A tree of doubles takes doubles either way.
    pub doubles: bool,
}

/// The positions of two boxes that pair: the lower first or, between two trees, the one in the first tree.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdTreePair {
    pub a: u32,
    pub b: u32,
}

/// The pairs of a tree. The array belongs to the tree, and lasts until its next search for pairs.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
#[allow(missing_docs)]
pub struct QdTreePairs {
    pub pairs: *const QdTreePair,
    pub count: usize,
}

/// Which boxes may pair: those whose masks each have a bit of the other's category, unless they share a group.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(C)]
pub struct QdFilter {
    /// What it is. A box without a filter has 1.
    pub category: u64,
    /// What it pairs with. A box without a filter has `QD_MASK_ALL`.
    pub mask: u64,
    /// 0 is no group.
    pub group: u32,
}

// Filters are read where they lie.
const _: () = assert!(
    size_of::<Filter>() == size_of::<QdFilter>()
        && offset_of!(Filter, mask) == offset_of!(QdFilter, mask)
        && offset_of!(Filter, group) == offset_of!(QdFilter, group)
);

/// The answers to a batch of queries. The arrays belong to the batch, and last until it is next used.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct QdAnswers {
    /// Those of query `i` are from `starts[i]` up to `starts[i + 1]`.
    pub starts: *const usize,
    /// The value of each proxy that was found or, in a tree, the position of each box.
    pub values: *const u64,
    /// For probes, the distance to each. Otherwise null.
    pub distances: *const f64,
}
