//! Tampers with saved trees, and checks what the loader makes of them.

use quadrille_scenes::{Rng, oracle};

use super::brute::check_tree;
use super::common::{Maker, may_pair, rows};
use super::face::{Aabb, Error, Filter, Float, LinearQuadtree, Neighbors, Pairs};
use super::layouts::{Aligned, sorted_pairs};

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
    let [node, branch] = if word(bytes, 8) == 1 { [64, 32] } else { [16 * size_of::<Aabb>() + 64, 16] };
    let coordinates = 64 + node * nodes;
    let branches = coordinates + (size_of::<Aabb>() * (objects + 32)).next_multiple_of(64);
    [coordinates, branches, branches + branch * nodes]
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
    let (mut boxes, mut maker) =
        (vec![Aabb::EVERYWHERE; tree.len()], Maker::measurable(word(bytes, 12).into()));
    tree.walk(|part, _| {
        part.boxes().for_each(|(id, aabb)| boxes[id as usize] = aabb);
        part.cell().is_none_or(|cell| cell.min <= cell.max)
    });
    tree.pairs_with(&tree, &mut Pairs::new()).unwrap();
    tree.neighbors(1.0, &mut Neighbors::new(), &mut boxes, |_, _, _| ()).unwrap();
    if bytes[26] == 1 && word(bytes, 8) > 1 {
        let filter = |id: u32| {
            let at = bytes.len() - 24 * (boxes.len() - id as usize);
            let long = |at: usize| u64::from_le_bytes(*bytes[at..].first_chunk().unwrap());
            Filter { category: long(at), mask: long(at + 8), group: word(bytes, at + 16) }
        };
        let mut expected = oracle::pairs(rows(&boxes));
        expected.retain(|&[a, b]| may_pair(filter(a), filter(b)));
        assert_eq!(sorted_pairs(&tree), expected);
        tree.refresh(&boxes).unwrap();
    }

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

/// The bytes with one word changed, and a checksum that hides it.
pub fn forged(bytes: &[u8], at: usize, value: u32) -> Vec<u8> {
    let mut bytes = bytes.to_vec();
    set_word(&mut bytes, at, value);
    mend_checksum(&mut bytes);
    bytes
}

pub fn assert_plain_damage_is_noticed(saved: &[u8]) {
    for at in 0..saved.len() {
        let needed = if at < 64 { 64 } else { saved.len() as u64 };
        assert_eq!(load(&saved[..at]).err(), Some(Error::Truncated { needed, found: at }));
        let mut bytes = saved.to_vec();
        bytes[at] ^= 1 << (at % 8);
        assert!(load(&bytes).is_err(), "byte {at}");
    }
}

/// Changes each word in turn, and then copies links and branches over one another.
pub fn assert_hidden_damage_is_harmless(saved: &[u8]) {
    let (mut rng, [coordinates, branches, ids]) = (Rng::new(1), offsets(saved));
    let is_link = |at: usize| {
        (64..coordinates).contains(&at) && (at - 64) % (16 * size_of::<Aabb>() + 64) >= 16 * size_of::<Aabb>()
    };
    let is_structure = |at: &usize| (branches..ids).contains(at) || is_link(*at);
    let high_word = |value: Float| word(&value.to_le_bytes(), size_of::<Float>() - 4);
    let extremes = [Float::MAX, Float::MIN, Float::INFINITY].map(high_word);
    for at in (16..saved.len()).step_by(4) {
        let old = word(saved, at);
        let values = [0, 1, 2, old.wrapping_add(1), old.wrapping_sub(1), old ^ 32, 1 << 28, u32::MAX];
        let stride = if is_structure(&at) { 1 } else { 4 * size_of::<Aabb>() / 8 };
        for &value in values.iter().chain(&extremes).skip(rng.below(stride)).step_by(stride) {
            assert_refused_or_sound(&forged(saved, at, value));
        }
    }
    let fields: Vec<usize> = (0..saved.len()).step_by(4).filter(is_structure).collect();
    for _ in 0..1000 {
        let [a, b, c, d] = [(); 4].map(|()| fields[rng.below(fields.len())]);
        assert_refused_or_sound(&forged(&forged(saved, a, word(saved, b)), c, word(saved, d)));
    }
}
