//! Files that pin each version of the saved tree. Every later release must read them, so none is written again.

use quadrille::{Aabb, Filter, SavedQuadtree};
use quadrille_scenes::oracle;

use crate::common::*;
use crate::forgery::*;
use crate::layouts::{Aligned, find, sorted_pairs};
use crate::saved::assert_holds;

const VERSION_1: &[u8] = include_bytes!("version_1.bin");
const VERSION_2: &[u8] = include_bytes!("version_2.bin");

/// The boxes in both: a lattice, points that coincide, and large boxes of each shape.
fn pinned_boxes() -> Vec<Aabb> {
    let large = [rect(0.0, 3.0, 40.0, 3.0), rect(3.0, 0.0, 3.0, 40.0), rect(0.0, 0.0, 30.0, 30.0)];
    [&tiles(8, 0.0)[..], &[point(-7.0, 3.0); 40], &large].concat()
}

#[test]
fn every_version_loads_opens_and_answers() {
    for saved in [VERSION_1, VERSION_2] {
        assert_holds(&load(saved).unwrap(), &pinned_boxes());
        assert_eq!(
            find(&SavedQuadtree::open(Aligned::new(saved).bytes()).unwrap().clone(), &[3.0, 35.0]),
            [105]
        );
    }
}

#[test]
fn every_version_is_laid_out_as_documented() {
    for (version, saved) in [(1, VERSION_1), (2, VERSION_2)] {
        let [coordinates, branches, ids] = offsets(saved);
        assert_eq!(
            (&saved[..8], word(saved, 8), saved.len()),
            (&b"QUADRILL"[..], version, ids + 4 * (107 + 32))
        );
        let links: Vec<usize> = match version {
            1 => (branches..ids).step_by(32).flat_map(|branch| (branch..branch + 16).step_by(4)).collect(),
            _ => {
                (64..coordinates).step_by(320).flat_map(|node| (node + 256..node + 320).step_by(4)).collect()
            }
        };
        let mut read = vec![Aabb::EVERYWHERE; 107];
        for leaf in links.into_iter().filter_map(|at| (word(saved, at) as usize).checked_sub(1 << 28)) {
            let (first, len) = (leaf / 32, leaf % 32 + 1);
            for lane in 0..len {
                let row =
                    [0, 1, 2, 3].map(|row| word(saved, coordinates + 4 * (4 * first + row * len + lane)));
                read[word(saved, ids + 4 * (first + lane)) as usize] = row.map(f32::from_bits).into();
            }
        }
        assert_eq!(read, pinned_boxes());
    }
    assert_eq!(VERSION_2[24..28], [2, 32, 0, 0]);
}

#[test]
fn saved_filters_load_and_are_laid_out_as_documented() {
    const SAVED: &[u8] = include_bytes!("version_2_filters.bin");
    let filter = |id: usize| Filter { category: 1 << (id % 3), mask: !1, group: id as u32 / 50 };
    let mut expected = oracle::pairs(rows(&pinned_boxes()));
    expected.retain(|pair| may_pair(filter(pair[0] as usize), filter(pair[1] as usize)));
    assert_eq!(sorted_pairs(&load(SAVED).unwrap()), expected);
    assert_eq!(sorted_pairs(&Aligned::new(SAVED).open().unwrap()), expected);

    let filters = (offsets(SAVED)[2] + 4 * (107 + 32)).next_multiple_of(64) + 320 * word(SAVED, 16) as usize;
    assert_eq!((&SAVED[24..28], SAVED.len()), (&[2, 32, 1, 0][..], filters + 24 * 107));
    assert_eq!([0, 8, 16].map(|field| word(SAVED, filters + 24 * 101 + field)), [4, !1, 2]);
}

#[test]
fn a_damaged_version_1_is_refused_or_harmless() {
    assert_plain_damage_is_noticed(VERSION_1);
    assert_hidden_damage_is_harmless(VERSION_1);
}
