//! Saved trees: round trips, damage of every kind, and a file that pins the format.

use proptest::prelude::*;
use quadrille::{Aabb, Error, LinearQuadtree, SavedQuadtree};
use quadrille_scenes::{Rng, oracle};

use crate::common::*;
use crate::forgery::{assert_refused_or_sound, load, mend_checksum, offsets, set_word, word};
use crate::layouts::{Aligned, ask, find, sorted_pairs};

/// Version 1 of the format. Every later release must read it, so it is never written again.
const PINNED: &[u8] = include_bytes!("version_1.bin");

/// The boxes in it: a lattice, points that coincide, and large boxes of each shape.
fn pinned_boxes() -> Vec<Aabb> {
    let large = [rect(0.0, 3.0, 40.0, 3.0), rect(3.0, 0.0, 3.0, 40.0), rect(0.0, 0.0, 30.0, 30.0)];
    [&tiles(8, 0.0)[..], &[point(-7.0, 3.0); 40], &large].concat()
}

/// The pinned file with one word changed, and a checksum that hides it.
fn forged(at: usize, value: u32) -> Vec<u8> {
    let mut bytes = PINNED.to_vec();
    set_word(&mut bytes, at, value);
    mend_checksum(&mut bytes);
    bytes
}

fn assert_holds(tree: &LinearQuadtree, boxes: &[Aabb]) {
    tree.validate().unwrap();
    assert_eq!(sorted_pairs(tree), oracle::pairs(rows(boxes)));
    for &window in boxes.iter().step_by(30) {
        assert_eq!(find(tree, &window), oracle::window(rows(boxes), window.into()));
    }
}

proptest! {
    #![proptest_config(config(60))]

    #[test]
    fn a_loaded_tree_is_the_same_and_can_be_refreshed(seed: u64, count in 0..600usize) {
        let mut maker = Maker::new(seed);
        let (mut tree, mut boxes) = (built(&maker.boxes(700)), maker.boxes(count));
        tree.rebuild(&boxes).unwrap();
        let bytes = tree.to_bytes();
        prop_assert!(bytes == built(&boxes).to_bytes(), "the tree's past shows in its bytes");
        let mut loaded = LinearQuadtree::from_bytes(&[&[0], &bytes[..]].concat()[1..]).unwrap();
        prop_assert!(loaded.to_bytes() == bytes);
        prop_assert_eq!(ask(&loaded, Aabb::EVERYWHERE), ask(&tree, Aabb::EVERYWHERE));
        for len in [count, count, count / 2] {
            boxes.truncate(len);
            boxes.iter_mut().step_by(50).for_each(|aabb| *aabb = maker.aabb());
            loaded.refresh(&boxes).unwrap();
            assert_holds(&loaded, &boxes);
        }
    }
}

#[test]
fn the_pinned_file_opens_and_answers() {
    let (boxes, bytes) = (pinned_boxes(), Aligned::new(PINNED));
    assert_holds(&load(PINNED).unwrap(), &boxes);
    assert_eq!(find(&bytes.open().unwrap(), &[3.0, 35.0]), [105]);
}

#[test]
fn the_pinned_file_is_laid_out_as_documented() {
    let (boxes, [coordinates, branches, ids]) = (pinned_boxes(), offsets(PINNED));
    assert_eq!((&PINNED[..8], word(PINNED, 8), PINNED.len()), (&b"QUADRILL"[..], 1, ids + 4 * (107 + 32)));
    let branches = PINNED[branches..ids].chunks(32);
    assert!((0..3).all(|split| branches.clone().skip(1).any(|branch| branch[30] == split)));

    let links = branches.flat_map(|branch| [0, 4, 8, 12].map(|at| word(branch, at) as usize));
    let mut read = vec![Aabb::EVERYWHERE; boxes.len()];
    for (first, len) in
        links.filter_map(|link| link.checked_sub(1 << 28)).map(|leaf| (leaf / 32, leaf % 32 + 1))
    {
        for lane in 0..len {
            let row = [0, 1, 2, 3].map(|row| word(PINNED, coordinates + 4 * (4 * first + row * len + lane)));
            read[word(PINNED, ids + 4 * (first + lane)) as usize] = row.map(f32::from_bits).into();
        }
    }
    assert_eq!(read, boxes);
}

#[test]
fn each_fault_has_its_own_error() {
    assert_eq!(load(b"min_x,min_y,max_x,max_y").err(), Some(Error::NotSaved));
    assert_eq!(load(&forged(8, 2)).err(), Some(Error::NewerVersion { found: 2, supported: 1 }));
    let shifted = Aligned::new(&[&[0; 32], PINNED].concat());
    assert_eq!(SavedQuadtree::open(&shifted.bytes()[32..]).err(), Some(Error::Misaligned));
    assert!(matches!(load(&forged(16, u32::MAX)), Err(Error::Truncated { .. })));

    let [coordinates, branches, ids] = offsets(PINNED);
    for (bytes, fault) in [
        ([PINNED, &[0]].concat(), "after the end"),
        (forged(8, 0), "version 0"),
        (forged(20, u32::MAX), "too many"),
        (forged(branches, 1000), "no node"),
        (forged(branches, u32::MAX), "outside its arrays"),
        (forged(coordinates, f32::NAN.to_bits()), "invalid"),
        (forged(coordinates, (-1e9f32).to_bits()), "outside its leaf"),
        (forged(ids, 107), "out of range"),
        (forged(ids, word(PINNED, ids + 4)), "repeated"),
    ] {
        let error = load(&bytes).unwrap_err();
        assert!(matches!(error, Error::Corrupt(rule) if rule.contains(fault)), "{error}, not {fault}");
    }
}

#[test]
fn every_truncation_and_every_changed_byte_is_noticed() {
    for at in 0..PINNED.len() {
        let needed = if at < 64 { 64 } else { PINNED.len() as u64 };
        assert_eq!(load(&PINNED[..at]).err(), Some(Error::Truncated { needed, found: at }));
        let mut bytes = PINNED.to_vec();
        bytes[at] ^= 1 << (at % 8);
        assert!(load(&bytes).is_err(), "byte {at}");
    }
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    let (mut rng, [_, branches, ids]) = (Rng::new(1), offsets(PINNED));
    for at in (16..PINNED.len()).step_by(4) {
        let old = word(PINNED, at);
        let values = [0, 1, 2, old.wrapping_add(1), old.wrapping_sub(1), old ^ 32, 1 << 28, u32::MAX];
        let extremes = [f32::MAX, f32::MIN, f32::INFINITY].map(f32::to_bits);
        let tries = if (branches..ids).contains(&at) { 1 } else { 4 };
        for &value in values.iter().chain(&extremes).skip(rng.below(tries)).step_by(tries) {
            assert_refused_or_sound(&forged(at, value));
        }
    }
    for _ in 0..3000 {
        let mut bytes = PINNED.to_vec();
        let mut field = || branches + 4 * rng.below((ids - branches) / 4);
        for [to, from] in [[field(), field()], [field(), field()]] {
            set_word(&mut bytes, to, word(PINNED, from));
        }
        mend_checksum(&mut bytes);
        assert_refused_or_sound(&bytes);
    }
}

/// A point at the origin, below a chain of nodes that each have one child.
fn chain(depth: u32) -> Vec<u8> {
    let mut bytes = PINNED[..64].to_vec();
    set_word(&mut bytes, 16, depth + 1);
    set_word(&mut bytes, 20, 1);
    let rows = [1.0, 1.0, -1.0, -1.0].map(|sign| sign * f32::INFINITY).map(|none| [0.0, none, none, none]);
    (0..=depth).for_each(|_| bytes.extend(bytemuck::bytes_of(&rows)));
    bytes.resize(offsets(&bytes)[1], 0);
    for node in 0..=depth {
        let link = if node == depth { 1 << 28 } else { node + 1 };
        bytes.extend(bytemuck::bytes_of(&[link, 0, 0, 0, 0, 1, 4 * node.saturating_sub(1), 0]));
    }
    bytes.extend([0; 4 * 33]);
    mend_checksum(&mut bytes);
    bytes
}

#[test]
fn a_tree_may_be_1024_nodes_deep_and_no_deeper() {
    assert_eq!(load(&chain(1024)).unwrap().stats().depth, 1024);
    assert_refused_or_sound(&chain(1024));
    assert_eq!(load(&chain(1025)).err(), Some(Error::Corrupt("the tree is too deep")));
}
