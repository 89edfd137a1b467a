//! The one-call pass: a tree over the caller's own array of boxes, and its pairs.

use std::mem::MaybeUninit;
use std::ptr;

use super::broad::NOWHERE;
use super::library::{Aabb, Error, Filter, MAX_OBJECTS, Pairs};
use super::{Float, LinearTree, QdBox, QdBoxD};
use crate::QdStatus::{self, QD_ERROR_ARGUMENT};
use crate::guarded::{Guarded, Object};
use crate::options::Workers;
use crate::status::{Outcome, array, fail, required};
use crate::{QdBoxArray, QdFilter, QdOptions, QdTreePairs};

/// A tree over an array of boxes, whose ids are positions in the array. Keep it from frame to frame: it refits
/// when that is faster than rebuilding, and reuses its memory.
#[derive(Default)]
pub struct QdTree(Guarded<LinearTree, Scratch>);

#[derive(Default)]
pub(crate) struct Scratch {
    /// The boxes of an array that cannot be read where it lies.
    gathered: Vec<Aabb>,
    pairs: Pairs,
    /// Those between two trees, which C gets as a copy in `listed`, since a tuple has no fixed layout.
    between: Pairs<(u32, u32)>,
    listed: Vec<[u32; 2]>,
    workers: Workers,
}

impl Object for QdTree {
    type Index = LinearTree;
    type Scratch = Scratch;
    const NAME: &str = "tree";

    fn guarded(&self) -> &Guarded<LinearTree, Scratch> {
        &self.0
    }
}

unsafe fn read<'a, B: Into<Aabb>>(boxes: &'a QdBoxArray, gathered: &'a mut Vec<Aabb>) -> Outcome<&'a [Aabb]> {
    let (count, size) = (boxes.count, size_of::<B>());
    let stride = if boxes.stride == 0 { size } else { boxes.stride };
    if count > MAX_OBJECTS {
        return Err(Error::TooManyObjects.into());
    }
    if stride < size || stride.saturating_mul(count) > isize::MAX as usize {
        let fault = format_args!("{count} boxes of {size} bytes cannot have a stride of {stride}");
        return Err(fail(QD_ERROR_ARGUMENT, fault));
    }
    let packed = boxes.first.cast::<Aabb>();
    if count == 0 || packed.is_null() || stride == size_of::<Aabb>() && packed.is_aligned() {
        return unsafe { array(packed, count, "boxes.first") };
    }
    // SAFETY: the caller vouches for each box. What lies between them is not touched.
    let each = (0..count).map(|at| unsafe { boxes.first.byte_add(at * stride).cast::<B>().read_unaligned() });
    gathered.clear();
    gathered.extend(each.map(B::into));
    Ok(gathered)
}

unsafe fn refresh(
    tree: &mut LinearTree,
    scratch: &mut Scratch,
    boxes: &QdBoxArray,
    filters: Option<&[Filter]>,
) -> Outcome {
    let Scratch { gathered, workers, .. } = scratch;
    let boxes = unsafe {
        if boxes.doubles { read::<QdBoxD>(boxes, gathered) } else { read::<QdBox>(boxes, gathered) }
    }?;
    Ok(workers.run(|is_parallel| match filters {
        None if is_parallel => tree.par_refresh(boxes),
        None => tree.refresh(boxes),
        Some(filters) if is_parallel => tree.par_refresh_filtered(boxes, filters),
        Some(filters) => tree.refresh_filtered(boxes, filters),
    })?)
}

/// Runs a search for pairs, and tells C where they are.
unsafe fn list_pairs(
    tree: *mut QdTree,
    pairs: Option<&mut MaybeUninit<QdTreePairs>>,
    find: impl for<'a> FnOnce(&mut LinearTree, &'a mut Scratch) -> Outcome<&'a [[u32; 2]]>,
) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, scratch| {
        let out = required(pairs, "pairs")?.write(QdTreePairs::default());
        let found = find(tree, scratch)?;
        *out = QdTreePairs { pairs: found.as_ptr().cast(), count: found.len() };
        Ok(())
    })
}

fn pairs_within<'a>(tree: &LinearTree, scratch: &'a mut Scratch, distance: Float) -> Outcome<&'a [[u32; 2]]> {
    let Scratch { pairs, workers, .. } = scratch;
    workers.run(|is_parallel| {
        if is_parallel { tree.par_pairs_within(distance, pairs) } else { tree.pairs_within(distance, pairs) }
    })?;
    Ok(pairs)
}

/// Makes an empty tree, with the default options.
#[unsafe(export_name = symbol!("tree_create"))]
pub extern "C" fn qd_tree_create(tree: Option<&mut MaybeUninit<*mut QdTree>>) -> QdStatus {
    QdTree::create(tree)
}

/// Frees a tree, and ends its threads.
#[unsafe(export_name = symbol!("tree_destroy"))]
pub unsafe extern "C" fn qd_tree_destroy(tree: *mut QdTree) -> QdStatus {
    unsafe { QdTree::destroy(tree) }
}

/// Replaces the options, at any time.
#[unsafe(export_name = symbol!("tree_set_options"))]
pub unsafe extern "C" fn qd_tree_set_options(tree: *mut QdTree, options: QdOptions) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |_, scratch| {
        scratch.workers = options.workers()?;
        scratch.pairs.set_limit(options.limit());
        scratch.between.set_limit(options.limit());
        Ok(())
    })
}

/// Brings the tree up to date with the boxes. Any array is right. It is fastest when each box is near where
/// the same position was last time.
#[unsafe(export_name = symbol!("tree_refresh"))]
pub unsafe extern "C" fn qd_tree_refresh(tree: *mut QdTree, boxes: QdBoxArray) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, scratch| unsafe { refresh(tree, scratch, &boxes, None) })
}

/// The same, with a filter for each box, which pairs must then pass. A refresh without filters clears them.
#[unsafe(export_name = symbol!("tree_refresh_filtered"))]
pub unsafe extern "C" fn qd_tree_refresh_filtered(
    tree: *mut QdTree,
    boxes: QdBoxArray,
    filters: *const QdFilter,
) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, scratch| unsafe {
        refresh(tree, scratch, &boxes, Some(array(filters.cast(), boxes.count, "filters")?))
    })
}

/// Refreshes the tree, and lists every two boxes that overlap. Past the limit it lists none, but is refreshed.
#[unsafe(export_name = symbol!("tree_find_pairs"))]
pub unsafe extern "C" fn qd_tree_find_pairs(
    tree: *mut QdTree,
    boxes: QdBoxArray,
    pairs: Option<&mut MaybeUninit<QdTreePairs>>,
) -> QdStatus {
    unsafe {
        list_pairs(tree, pairs, |tree, scratch| {
            refresh(tree, scratch, &boxes, None)?;
            pairs_within(tree, scratch, 0.0)
        })
    }
}

/// The same, with a filter for each box. Overlaps that the filters turn down cost next to nothing.
#[unsafe(export_name = symbol!("tree_find_pairs_filtered"))]
pub unsafe extern "C" fn qd_tree_find_pairs_filtered(
    tree: *mut QdTree,
    boxes: QdBoxArray,
    filters: *const QdFilter,
    pairs: Option<&mut MaybeUninit<QdTreePairs>>,
) -> QdStatus {
    unsafe {
        list_pairs(tree, pairs, |tree, scratch| {
            refresh(tree, scratch, &boxes, Some(array(filters.cast(), boxes.count, "filters")?))?;
            pairs_within(tree, scratch, 0.0)
        })
    }
}

/// Lists every two boxes of the tree as it is whose nearest points are at most `distance` apart. At 0 they overlap.
#[unsafe(export_name = symbol!("tree_pairs_within"))]
pub unsafe extern "C" fn qd_tree_pairs_within(
    tree: *mut QdTree,
    distance: Float,
    pairs: Option<&mut MaybeUninit<QdTreePairs>>,
) -> QdStatus {
    unsafe { list_pairs(tree, pairs, |tree, scratch| pairs_within(tree, scratch, distance)) }
}

/// Lists every box of `tree` and box of `other` that overlap, and that their filters allow.
#[unsafe(export_name = symbol!("tree_pairs_with"))]
pub unsafe extern "C" fn qd_tree_pairs_with(
    tree: *mut QdTree,
    other: Option<&QdTree>,
    pairs: Option<&mut MaybeUninit<QdTreePairs>>,
) -> QdStatus {
    let is_itself = other.is_some_and(|other| ptr::eq(other, tree));
    unsafe {
        list_pairs(tree, pairs, |tree, Scratch { between, listed, workers, .. }| {
            let mut find = |other: &LinearTree| {
                Ok(workers.run(|is_parallel| {
                    if is_parallel {
                        tree.par_pairs_with(other, between)
                    } else {
                        tree.pairs_with(other, between)
                    }
                })?)
            };
            if is_itself { find(tree) } else { required(other, "other")?.0.read(find) }?;
            listed.clear();
            listed.extend(between.iter().map(|&(a, b)| [a, b]));
            Ok(listed)
        })
    }
}

/// The box around all the boxes. If there are none, its minima are infinity and its maxima minus infinity.
#[unsafe(export_name = symbol!("tree_bounds"))]
pub extern "C" fn qd_tree_bounds(tree: Option<&QdTree>, bounds: Option<&mut MaybeUninit<QdBox>>) -> QdStatus {
    QdTree::read(tree, |tree| {
        required(bounds, "bounds")?.write(tree.bounds().unwrap_or(NOWHERE).into());
        Ok(())
    })
}

/// Removes every box, and keeps the memory.
#[unsafe(export_name = symbol!("tree_clear"))]
pub unsafe extern "C" fn qd_tree_clear(tree: *mut QdTree) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, _| {
        tree.clear();
        Ok(())
    })
}

/// Gives back spare memory, and with it the pairs that were last listed.
#[unsafe(export_name = symbol!("tree_shrink"))]
pub unsafe extern "C" fn qd_tree_shrink(tree: *mut QdTree) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, Scratch { gathered, pairs, between, listed, .. }| {
        tree.shrink_to_fit();
        (*gathered, *listed) = Default::default();
        pairs.clear();
        pairs.shrink_to_fit();
        between.clear();
        between.shrink_to_fit();
        Ok(())
    })
}
