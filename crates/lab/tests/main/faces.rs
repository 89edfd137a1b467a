//! Every layout gives the oracle's answers with a third axis, and in `f64`.

use std::array::from_fn;

use quadrille::{d2_f64, d3, d3_f64};
use quadrille_lab::face::Face;
use quadrille_lab::layouts::{Name, Settings};
use quadrille_scenes::{Rng, Scene, oracle};

fn check<B: Face, const N: usize>(boxes: Vec<B>, settings: Settings) {
    for name in Name::ALL {
        let shrink = |aabb: &B| if name == Name::Point { B::from_point(aabb.corners()[0]) } else { *aabb };
        let boxes = Vec::from_iter(boxes.iter().map(shrink));
        let rows: Vec<[f64; N]> = boxes.iter().map(|aabb| from_fn(|side| aabb.row()[side].into())).collect();
        let (mut layout, mut hits) = (name.layout(settings), Vec::new());
        layout.build(&boxes).and(layout.pairs()).unwrap();
        let mut pairs: Vec<_> = layout.found_pairs().iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
        pairs.sort_unstable();
        assert!(pairs == oracle::pairs(&rows), "{name} {boxes:?}");
        for (&window, &row) in boxes.iter().zip(&rows).take(8) {
            layout.query(window, &mut hits);
            hits.sort_unstable();
            assert_eq!(hits, oracle::window(&rows, row), "{name} {window:?}");
        }
    }
}

fn check_faces(rows: &[[f64; 6]], settings: Settings) {
    fn boxes<B: Face>(rows: &[[f64; 6]]) -> Vec<B> {
        rows.iter().map(|row| B::from_row(row)).filter(B::is_valid).collect()
    }
    check::<d3::Aabb, 6>(boxes(rows), settings);
    check::<d2_f64::Aabb, 4>(boxes(rows), settings);
    check::<d3_f64::Aabb, 6>(boxes(rows), settings);
}

#[test]
fn on_the_scenes_near_and_far() {
    for scene in Scene::SOLID.into_iter().chain([Scene::Balls]) {
        for offset in [0.0, 1e7] {
            let rows =
                Vec::from_iter(scene.solids(300, 1).iter().map(|row| row.map(|v| f64::from(v) + offset)));
            check_faces(&rows, Settings { capacity: 8, depth: 3 });
        }
    }
}

#[test]
fn on_touching_flat_tiny_and_huge_boxes() {
    let rng = &mut Rng::new(2);
    for _ in 0..300 {
        let scales =
            [(); 3].map(|()| ([0.0, 5e-324, 0.1, 1.0, 1.0, 1e149][rng.below(6)], [1, 2, 17][rng.below(3)]));
        let snapped = |rng: &mut Rng| {
            let intervals = scales.map(|(scale, sizes)| {
                let min = rng.below(17);
                [min, (min + rng.below(sizes)).min(16)].map(|step| (step as f64 - 8.0) * scale)
            });
            from_fn(|side| intervals[side % 3][side / 3])
        };
        let rows = Vec::from_iter((0..rng.below(50)).map(|_| snapped(rng)));
        check_faces(&rows, Settings { capacity: rng.below(4), depth: rng.below(3) });
    }
}
