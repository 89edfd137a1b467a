//! A tree as bytes.

use std::ffi::c_void;
use std::mem::MaybeUninit;

use super::{LinearTree, QdTree};
use crate::QdStatus::{self, QD_ERROR_FORMAT};
use crate::guarded::Object;
use crate::status::{array, fail, required, room};

/// Writes the tree and its filters as versioned, checksummed bytes, if they fit. `size` is how many there are, so a
/// call with a capacity of 0 asks for that.
#[unsafe(export_name = symbol!("tree_to_bytes"))]
pub unsafe extern "C" fn qd_tree_to_bytes(
    tree: Option<&QdTree>,
    bytes: *mut c_void,
    capacity: usize,
    size: Option<&mut MaybeUninit<usize>>,
) -> QdStatus {
    QdTree::read(tree, |tree| {
        let (room, size) = (unsafe { room(bytes.cast::<u8>(), capacity, "bytes")? }, required(size, "size")?);
        let saved = tree.to_bytes();
        size.write(saved.len());
        room.get_mut(..saved.len()).map(|room| room.write_copy_of_slice(&saved));
        Ok(())
    })
}

/// Replaces the tree with a copy of one that was saved, in C or in Rust. The bytes are checked, and need no alignment.
#[unsafe(export_name = symbol!("tree_from_bytes"))]
pub unsafe extern "C" fn qd_tree_from_bytes(
    tree: *mut QdTree,
    bytes: *const c_void,
    size: usize,
) -> QdStatus {
    QdTree::edit(unsafe { tree.as_ref() }, |tree, _| {
        let bytes = unsafe { array(bytes.cast::<u8>(), size, "bytes")? };
        *tree = LinearTree::from_bytes(bytes).map_err(|error| fail(QD_ERROR_FORMAT, error))?;
        Ok(())
    })
}
