//! Saved trees: round trips, and damage of every kind.

use proptest::prelude::*;
use quadrille_scenes::oracle;

use super::common::*;
use super::face::{Aabb, Error, Float, LinearQuadtree, SavedQuadtree};
use super::forgery::*;
use super::layouts::{Aligned, ask, find, sorted_pairs};

pub fn assert_holds(tree: &LinearQuadtree, boxes: &[Aabb]) {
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

/// Boxes of every scale, which make a tree of several nodes from few bytes.
fn sample() -> Vec<u8> {
    let mut boxes = tiles(8, 0.0);
    boxes.extend((0..17).flat_map(|power| [point(-Float::powi(9.0, power), 0.0); 17]));
    let tree = built(&boxes);
    assert!(tree.stats().depth > 1);
    tree.to_bytes()
}

#[test]
fn each_fault_has_its_own_error() {
    let saved = &sample()[..];
    assert_eq!(load(b"min_x,min_y,max_x,max_y").err(), Some(Error::NotSaved));
    assert_eq!(load(&forged(saved, 8, 3)).err(), Some(Error::NewerVersion { found: 3, supported: 2 }));
    let shifted = Aligned::new(&[&[0; 32], saved].concat());
    assert_eq!(SavedQuadtree::open(&shifted.bytes()[32..]).err(), Some(Error::Misaligned));
    assert!(matches!(load(&forged(saved, 16, u32::MAX)), Err(Error::Truncated { .. })));

    let [coordinates, _, ids] = offsets(saved);
    let root_link = 64 + 16 * size_of::<Aabb>();
    let with_first_coordinate = |value: Float| {
        let high = size_of::<Float>() - 4;
        forged(saved, coordinates + high, word(&value.to_le_bytes(), high))
    };
    for (bytes, fault) in [
        ([saved, &[0]].concat(), "after the end"),
        (forged(saved, 8, 0), "version 0"),
        (forged(saved, 20, u32::MAX), "too many"),
        (forged(saved, 24, 0), "no space"),
        (forged(saved, 24, word(saved, 24) | 1 << 17), "sections"),
        (forged(saved, root_link, 1000), "no node"),
        (forged(saved, root_link, u32::MAX), "outside its arrays"),
        (with_first_coordinate(Float::NAN), "invalid"),
        (with_first_coordinate(-1e30), "outside its leaf"),
        (forged(saved, ids, word(saved, 20)), "out of range"),
        (forged(saved, ids, word(saved, ids + 4)), "repeated"),
    ] {
        let error = load(&bytes).unwrap_err();
        assert!(matches!(error, Error::Corrupt(rule) if rule.contains(fault)), "{error}, not {fault}");
    }
}

#[test]
fn every_truncation_and_every_changed_byte_is_noticed() {
    assert_plain_damage_is_noticed(&sample());
}

#[test]
fn damage_behind_a_right_checksum_is_refused_or_harmless() {
    assert_hidden_damage_is_harmless(&sample());
}
