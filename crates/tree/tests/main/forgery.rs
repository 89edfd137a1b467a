//! Tampers with saved trees, and checks what the loader makes of them.

use quadrille::{Aabb, Error, LinearQuadtree, Neighbors, Pairs};

use crate::brute::check_tree;
use crate::common::Maker;
use crate::layouts::Aligned;

pub fn word(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(*bytes[at..].first_chunk().unwrap())
}

pub fn set_word(bytes: &mut [u8], at: usize, value: u32) {
    bytes[at..at + 4].copy_from_slice(&value.to_le_bytes());
}

pub fn mend_checksum(bytes: &mut [u8]) {
    let checksum = crc32fast::hash(&bytes[16..]);
    set_word(bytes, 12, checksum);
}

/// Where the coordinates, the branches and the ids start, as `docs/format.md` has it.
pub fn offsets(bytes: &[u8]) -> [usize; 3] {
    let [nodes, objects] = [16, 20].map(|at| word(bytes, at) as usize);
    let coordinates = 64 + 64 * nodes;
    let branches = coordinates + 64 * (objects + 32).div_ceil(4);
    [coordinates, branches, branches + 32 * nodes]
}

/// Loads the bytes in both ways, which must agree.
pub fn load(bytes: &[u8]) -> Result<LinearQuadtree, Error> {
    let loaded = LinearQuadtree::from_bytes(bytes);
    assert_eq!(Aligned::new(bytes).open().err(), loaded.as_ref().err().copied());
    loaded
}

/// Bytes that load must be a tree like any other, of whatever boxes they hold.
pub fn assert_refused_or_sound(bytes: &[u8]) {
    let Ok(mut tree) = load(bytes) else { return };
    let (mut boxes, mut maker) = (vec![Aabb::EVERYWHERE; tree.len()], Maker::new(word(bytes, 12).into()));
    tree.walk(|part, _| {
        part.boxes().for_each(|(id, aabb)| boxes[id as usize] = aabb);
        part.cell().is_none_or(|cell| cell.min <= cell.max)
    });
    tree.pairs_with(&tree, &mut Pairs::new()).unwrap();
    tree.neighbors(1.0, &mut Neighbors::new(), &mut boxes, |_, _, _| ()).unwrap();

    // As loaded, after a refresh that moves one box, and after one that moves them all.
    let ids: Vec<u32> = (0..boxes.len() as u32).collect();
    let changes: [fn(&mut [Aabb]); 2] =
        [|boxes| boxes.iter_mut().take(1).for_each(|aabb| aabb.max = aabb.min), <[Aabb]>::reverse];
    for round in 0..3 {
        maker.dictated = boxes.get(maker.rng.below(boxes.len())).copied();
        check_tree(&tree, &ids, &boxes, &mut maker);
        load(&tree.to_bytes()).unwrap();
        if let Some(change) = changes.get(round) {
            change(&mut boxes);
            tree.refresh(&boxes).and(tree.validate()).unwrap();
        }
    }
}
