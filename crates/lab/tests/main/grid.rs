//! The uniform grid is exact on any valid boxes, not only on those that it is tuned for.

use quadrille_lab::layouts::Grid;
use quadrille_scenes::{Rng, Scene, oracle};

fn check(grid: &mut Grid, boxes: &[[f32; 4]]) {
    grid.find_pairs(bytemuck::cast_slice(boxes));
    let mut pairs: Vec<[u32; 2]> = grid.found().iter().map(|&[a, b]| [a.min(b), a.max(b)]).collect();
    pairs.sort_unstable();
    assert_eq!(pairs, oracle::pairs(boxes), "{boxes:?}");
}

#[test]
fn it_matches_the_oracle_on_moving_scenes() {
    let mut grid = Grid::default();
    for scene in Scene::ALL {
        for count in [0, 1, 2, 9, 600] {
            let mut boxes = scene.boxes(count, 3);
            let mut motion = scene.motion(&boxes, 3);
            for _ in 0..3 {
                check(&mut grid, &boxes);
                motion.advance(&mut boxes);
            }
        }
    }
}

#[test]
fn it_matches_the_oracle_on_touching_flat_tiny_and_huge_boxes() {
    let (mut grid, mut rng) = (Grid::default(), Rng::new(5));
    let scales = [0.0, 1e-45, 0.1, 1.0, 1e7, f32::MAX / 8.0];
    for _ in 0..2_000 {
        let axes = [(); 2].map(|()| (scales[rng.below(scales.len())], [1, 2, 17][rng.below(3)]));
        let boxes: Vec<[f32; 4]> = (0..rng.below(50))
            .map(|_| {
                let [x, y] = axes.map(|(scale, sizes)| {
                    let min = rng.below(17);
                    [min, (min + rng.below(sizes)).min(16)].map(|step| (step as f32 - 8.0) * scale)
                });
                [x[0], y[0], x[1], y[1]]
            })
            .collect();
        check(&mut grid, &boxes);
    }
}
