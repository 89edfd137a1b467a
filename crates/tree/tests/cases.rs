//! Faults that users of other broad phases have met, on every layout, mirrored and scaled.

mod common;

use common::*;
use quadrille::{Aabb, Error, LinearQuadtree, Pairs};

/// A tree that holds a list of boxes, and answers with positions in it.
trait Layout {
    fn load(&mut self, boxes: &[Aabb]) -> Result<(), Error>;
    fn pair_count(&self) -> usize;
    fn find(&self, window: Aabb) -> Vec<u32>;
    fn bytes(&self) -> usize;
}

impl Layout for LinearQuadtree {
    fn load(&mut self, boxes: &[Aabb]) -> Result<(), Error> {
        self.refresh(boxes).and(self.validate())
    }

    fn pair_count(&self) -> usize {
        let mut pairs = Pairs::new();
        self.pairs(&mut pairs).unwrap();
        pairs.len()
    }

    fn find(&self, window: Aabb) -> Vec<u32> {
        let mut hits = Vec::new();
        self.query(window, &mut hits);
        sorted(&hits)
    }

    fn bytes(&self) -> usize {
        self.stats().bytes
    }
}

fn layouts() -> Vec<Box<dyn Layout>> {
    vec![Box::new(LinearQuadtree::new())]
}

/// A layout seen through a symmetry.
struct Subject(Box<dyn Layout>, fn(Aabb) -> Aabb);

impl Subject {
    fn with(&mut self, boxes: &[Aabb]) -> &Self {
        self.0.load(&boxes.iter().copied().map(self.1).collect::<Vec<_>>()).unwrap();
        self
    }

    fn pairs(&self) -> usize {
        self.0.pair_count()
    }

    fn find(&self, window: Aabb) -> Vec<u32> {
        self.0.find(self.1(window))
    }
}

fn subjects() -> impl Iterator<Item = Subject> {
    SYMMETRIES
        .into_iter()
        .flat_map(|symmetry| layouts().into_iter().map(move |layout| Subject(layout, symmetry)))
}

#[test]
fn coincident_points_all_pair() {
    for mut tree in subjects() {
        assert_eq!(tree.with(&[point(7.0, -3.0); 200]).pairs(), 19_900);
        assert_eq!(tree.with(&[point(7.0, -3.0); 199]).pairs(), 19_701);
    }
}

#[test]
fn points_that_share_one_coordinate_do_not_pair() {
    for mut tree in subjects() {
        let tree = tree.with(&(0..500).map(|i| point(-2.0, i as f32)).collect::<Vec<_>>());
        assert_eq!((tree.pairs(), tree.find(rect(-2.0, 10.0, -2.0, 19.0))), (0, (10..20).collect()));
    }
}

#[test]
fn large_twins_pair_once_and_are_stored_once() {
    for mut tree in subjects() {
        assert_eq!(tree.with(&[rect(1.0, 1.0, 1023.0, 1023.0); 60]).pairs(), 1770);
        assert!(tree.0.bytes() < 60 * 100);
    }
}

#[test]
fn points_on_cell_borders_are_found() {
    let at = |i: u32| 0.1 + 0.6 * i as f32 / 64.0;
    let lattice: Vec<Aabb> = (0..65 * 65).map(|i| point(at(i % 65), at(i / 65))).collect();
    for mut tree in subjects() {
        let tree = tree.with(&lattice);
        lattice.iter().zip(0..).for_each(|(&aabb, id)| assert_eq!(tree.find(aabb), [id]));
    }
}

#[test]
fn flat_boxes_find_only_themselves() {
    let mut boxes = vec![rect(8.0, 64.0, 24.0, 64.0), rect(32.0, 4.0, 32.0, 12.0), point(32.0, 32.0)];
    boxes.extend((0..100).map(|i| point(1.0 + (i % 10) as f32 / 5.0, 1.0 + (i / 10) as f32 / 5.0)));
    for mut tree in subjects() {
        for len in [3, 103] {
            let tree = tree.with(&boxes[..len]);
            (0..3).for_each(|id| assert_eq!(tree.find(boxes[id]), [id as u32]));
        }
    }
}

#[test]
fn touching_is_overlap() {
    for mut tree in subjects() {
        let tree = tree.with(&tiles(3, -1.0));
        assert_eq!(tree.pairs(), 20);
        assert_eq!([0.0, -0.0].map(|zero| tree.find(rect(zero, zero, 1.0, 1.0)).len()), [9, 9]);
    }
}

#[test]
fn an_invalid_box_is_named_and_changes_nothing() {
    for mut tree in layouts() {
        tree.load(&tiles(7, 0.0)).unwrap();
        for (row, at) in INVALID.into_iter().flat_map(|row| [0, 21, 48].map(|at| (row, at))) {
            let mut batch = tiles(7, 100.0);
            batch[at] = row.into();
            let error = tree.load(&batch).unwrap_err();
            assert!(matches!(error, Error::InvalidBox { index: Some(index), .. } if index == at));
            assert!(error.to_string().contains(&format!("{row:?}")));
            assert_eq!(tree.find(rect(0.0, 0.0, 7.0, 7.0)).len(), 49);
        }
    }
}

#[test]
fn an_invalid_window_finds_nothing_and_an_infinite_one_everything() {
    for mut tree in layouts() {
        tree.load(&tiles(7, 0.0)).unwrap();
        let found = INVALID.map(|row| tree.find(row.into()).len());
        assert_eq!((found, tree.find(Aabb::EVERYWHERE).len()), ([0, 0, 0, 2], 49));
        assert_eq!(tree.find(rect(0.0, 0.0, 9.0, f32::NAN)), []);
    }
}

#[test]
fn a_body_that_falls_forever_is_always_found() {
    for mut tree in layouts() {
        for power in 1..=38 {
            let body = point(0.0, -(10f32.powi(power)));
            tree.load(&[rect(0.0, 0.0, 2.0, 2.0), rect(1.0, 1.0, 3.0, 3.0), body]).unwrap();
            assert_eq!((tree.pair_count(), tree.find(body)), (1, vec![2]));
        }
    }
}

#[test]
fn a_new_and_an_emptied_tree_hold_nothing() {
    for mut tree in subjects() {
        assert_eq!((tree.pairs(), tree.find(Aabb::EVERYWHERE)), (0, vec![]));
        tree.with(&tiles(9, 0.0));
        assert_eq!((tree.with(&[]).pairs(), tree.find(Aabb::EVERYWHERE)), (0, vec![]));
    }
}
