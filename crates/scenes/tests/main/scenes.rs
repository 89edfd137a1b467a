//! The scenes, their motion and the oracle.

use quadrille_scenes::{Motion, Rng, Scene, oracle};

#[test]
fn the_generator_gives_the_reference_sequence_of_splitmix64() {
    let mut rng = Rng::new(0);
    assert_eq!([rng.next_u64(), rng.next_u64()], [0xe220_a839_7b1d_cdaf, 0x6e78_9e6a_a1b9_65f4]);
}

#[test]
fn every_scene_makes_and_moves_any_count_of_valid_boxes() {
    for scene in
        [Scene::ALL, Scene::UNUSUAL, Scene::SOLID].into_iter().flatten().chain(Scene::ASSORTED.concat())
    {
        for count in [0, 1, 2, 5, 2001] {
            let mut boxes = scene.solids(count, 3);
            assert_eq!((boxes.len(), &boxes), (count, &scene.solids(count, 3)));
            let mut motion = scene.motion(&boxes, 3);
            (0..50).for_each(|_| motion.advance(&mut boxes));
            assert!(
                boxes.iter().all(|&b| b.iter().all(|v| v.is_finite()) && oracle::overlaps(b, b)),
                "{scene}"
            );
        }
        assert_ne!(scene.solids(9, 1), scene.solids(9, 2));
    }
}

#[test]
fn scenes_are_found_by_name() {
    for set in [Scene::ALL, Scene::UNUSUAL, Scene::SOLID] {
        assert_eq!(set.map(|scene| scene.to_string().parse()), set.map(Ok));
    }
    assert_eq!("voxels".parse(), Ok(Scene::Voxels));
    assert!("bals".parse::<Scene>().unwrap_err().to_string().contains("balls, pile"));
}

#[test]
fn neighbours_change_while_a_scene_keeps_its_density() {
    for scene in Scene::ALL {
        let mut boxes = scene.boxes(2000, 5);
        let before = oracle::pairs(&boxes);
        let mut motion = scene.motion(&boxes, 5);
        (0..3000).for_each(|_| motion.advance(&mut boxes));
        let after = oracle::pairs(&boxes);

        let density = after.len() as f64 / before.len() as f64;
        assert!((0.6..1.4).contains(&density), "{scene}: {density}");
        let kept = after.iter().filter(|pair| before.binary_search(pair).is_ok()).count();
        assert_eq!(kept > after.len() / 2, scene == Scene::Pile, "{scene}: {kept} of {}", after.len());
    }
}

#[test]
fn an_unusual_scene_has_a_pair_or_so_a_box_at_any_count_and_its_pairs_change() {
    for scene in Scene::UNUSUAL {
        for count in [300, 3000] {
            let mut boxes = scene.boxes(count, 5);
            let before = oracle::pairs(&boxes);
            let mut motion = scene.motion(&boxes, 5);
            (0..30).for_each(|_| motion.advance(&mut boxes));
            let after = oracle::pairs(&boxes);
            assert_ne!(before, after, "{scene}");
            for pairs in [before.len(), after.len()] {
                assert!((count / 3..2 * count).contains(&pairs), "{scene}: {pairs} of {count}");
            }
            assert_eq!(boxes.iter().all(|b| b[1] == -b[3]), scene == Scene::Collinear);
        }
        assert_eq!(scene.boxes(99, 5).is_sorted_by_key(|b| b[0]), scene == Scene::Sorted);
    }
}

#[test]
fn points_travel_by_their_spacing_and_stay_on_their_tether() {
    let home: Vec<_> = (0..200).map(|i| [(i / 2) as f32 * 4.0, 0.0, (i / 2) as f32 * 4.0, 0.0]).collect();
    let farthest = |a: &[[f32; 4]], b: &[[f32; 4]]| {
        a.as_flattened().iter().zip(b.as_flattened()).map(|(a, b)| (a - b).abs()).fold(0.0, f32::max)
    };
    let (mut motion, mut boxes) = (Motion::new(&home, 1), home.clone());
    for _ in 0..1000 {
        let previous = boxes.clone();
        motion.advance(&mut boxes);
        assert!(farthest(&boxes, &previous) <= 0.401 && farthest(&boxes, &home) <= 40.001);
    }
    assert!(farthest(&boxes, &home) > 35.0);
}

#[test]
fn the_oracle_counts_touching_as_overlap() {
    let tiles: Vec<_> = (0..9).map(|i| [i % 3, i / 3, i % 3 + 1, i / 3 + 1].map(|v| v as f32)).collect();
    assert_eq!(oracle::pairs(&tiles).len(), 20);
    assert_eq!(oracle::window(&tiles, [1.0; 4]), [0, 1, 3, 4]);
    assert_eq!(oracle::neighbors(&tiles, 0, 0.0), [1, 3, 4]);
    assert_eq!(oracle::neighbors(&tiles, 0, 1.0).len(), 8);
}

#[test]
fn a_solid_scene_has_a_few_pairs_a_box_at_any_count_and_needs_its_third_axis() {
    for scene in Scene::SOLID.into_iter().chain(Scene::ASSORTED[1]) {
        for count in [500, 4000] {
            let mut boxes = scene.solids(count, 5);
            let before = oracle::pairs(&boxes);
            assert!(before.len() < oracle::pairs(&scene.boxes(count, 5)).len(), "{scene}");
            let mut motion = scene.motion(&boxes, 5);
            (0..30).for_each(|_| motion.advance(&mut boxes));
            let after = oracle::pairs(&boxes);
            assert_ne!(before, after, "{scene}");
            for pairs in [before.len(), after.len()] {
                assert!((count / 20..12 * count).contains(&pairs), "{scene}: {pairs} of {count}");
            }
        }
    }
}

#[test]
fn a_flat_scene_moves_alike_in_two_and_three_axes() {
    for scene in Scene::ALL.into_iter().chain(Scene::UNUSUAL).chain(Scene::ASSORTED[0]) {
        let (mut flat, mut solid) = (scene.boxes(50, 1), scene.solids(50, 1));
        scene.motion(&flat, 1).advance(&mut flat);
        scene.motion(&solid, 1).advance(&mut solid);
        assert!(flat.iter().map(|&[a, b, c, d]| [a, b, 0.0, c, d, 1.0]).eq(solid), "{scene}");
    }
}
