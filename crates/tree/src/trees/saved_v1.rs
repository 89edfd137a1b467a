//! Reads the boxes out of version 1 of the saved tree, whose nodes had four lanes. They are built into a new tree.

use alloc::vec;
use alloc::vec::Vec;

use bytemuck::pod_collect_to_vec;

use crate::geometry::bounds::Bounds;
use crate::geometry::space::Space;
use crate::storage::link::Link;
use crate::storage::validate::validate_ids;
use crate::support::error::{Error, ensure};
use crate::trees::header::Header;

/// The bytes of a node, a box and a branch.
const ELEMENT_SIZES: [usize; 3] = [64, 16, 32];
/// A branch is this many words, of which the first four are its links.
const BRANCH_WORDS: usize = 8;

/// The boxes, in the order of their ids. The header has shown that `B` is 2D and `f32`.
pub(super) fn read_boxes<B: Space>(header: &Header, bytes: &[u8]) -> Result<Vec<B>, Error> {
    let [_, coords, branches, ids, ..] = header.sections(bytes, ELEMENT_SIZES)?;
    let coords: Vec<B::Float> = pod_collect_to_vec(coords);
    let words: Vec<u32> = pod_collect_to_vec(branches);
    let mut ids: Vec<u32> = pod_collect_to_vec(ids);
    ids.truncate(header.objects as usize);
    validate_ids(&ids)?;

    let links = words.chunks(BRANCH_WORDS).flat_map(|branch| &branch[..4]).map(|&word| Link(word));
    let mut leaves: Vec<Link> = links.filter(|link| link.is_leaf()).collect();
    leaves.sort_unstable_by_key(|leaf| leaf.position());
    let mut boxes = vec![B::default(); ids.len()];
    let mut first = 0;
    for leaf in leaves {
        ensure(leaf.position() == first, "leaves are not back to back")?;
        let members =
            ids.get(first..first + leaf.len()).ok_or(Error::Corrupt("a leaf lies outside its arrays"))?;
        for (lane, &id) in members.iter().enumerate() {
            let aabb = B::from_rows(|row| coords[B::ROWS * first + row * leaf.len() + lane]);
            ensure(aabb.is_valid(), "a stored box is invalid")?;
            boxes[id as usize] = aabb;
        }
        first += leaf.len();
    }
    ensure(first == boxes.len(), "the header miscounts the boxes")?;
    Ok(boxes)
}
