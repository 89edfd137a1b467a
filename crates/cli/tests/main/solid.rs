//! Files with a third axis, and the agreement of all subcommands on any file.

use crate::common::{HEADER, fail, finish, start, succeed};
use quadrille_scenes::{Scene, oracle};

fn file(boxes: &[[f64; 6]]) -> String {
    let rows = boxes.iter().map(|row| row.map(|v| v.to_string()).join(",") + "\n");
    "min_x,min_y,min_z,max_x,max_y,max_z\n".to_owned() + &String::from_iter(rows)
}

fn scene(scene: Scene, count: usize, offset: f64) -> Vec<[f64; 6]> {
    scene.solids(count, 1).iter().map(|row| row.map(|v| f64::from(v) + offset)).collect()
}

fn ids(arguments: &str, file: &str) -> Vec<u32> {
    succeed(arguments, file)
        .lines()
        .skip(1)
        .map(|row| row.split(',').next().unwrap().parse().unwrap())
        .collect()
}

fn profile(arguments: &str, file: &str) -> String {
    let arguments = Vec::from_iter("profile --json --phase pairs".split(' ').chain(arguments.split(' ')));
    finish(start(&arguments), file).1
}

#[test]
fn pairs_heed_the_axes_that_are_chosen() {
    for kind in Scene::SOLID {
        let boxes = scene(kind, 800, 1e9);
        let listed = |pairs: Vec<[u32; 2]>| {
            "a,b\n".to_owned() + &String::from_iter(pairs.iter().map(|[a, b]| format!("{a},{b}\n")))
        };
        assert_eq!(succeed("pairs -", &file(&boxes)), listed(oracle::pairs(&boxes)), "{kind}");
        for (axes, [a, b]) in [("xy", [0, 1]), ("xz", [0, 2]), ("yz", [1, 2])] {
            let flat = Vec::from_iter(boxes.iter().map(|row| [row[a], row[b], row[a + 3], row[b + 3]]));
            assert_eq!(
                succeed(&format!("pairs - --axes {axes}"), &file(&boxes)),
                listed(oracle::pairs(&flat))
            );
        }
    }
}

#[test]
fn every_query_finds_what_brute_force_does_and_draw_shows_as_many() {
    let boxes = scene(Scene::Gas, 900, 0.0);
    let gap = |&id: &u32| {
        let row = boxes[id as usize];
        (0..3).map(|axis| (7.0_f64.clamp(row[axis], row[axis + 3]) - 7.0).powi(2)).sum::<f64>()
    };
    let mut nearest = Vec::from_iter(0..900);
    nearest.sort_by(|a, b| gap(a).total_cmp(&gap(b)));
    let mut above = oracle::window(&boxes, [7.0, 7.0, 0.0, 7.0, 7.0, 99.0]);
    above.sort_by(|&a, &b| boxes[a as usize][2].total_cmp(&boxes[b as usize][2]));
    for (query, expected) in [
        ("--box=1,2,3,5,6,inf", oracle::window(&boxes, [1.0, 2.0, 3.0, 5.0, 6.0, 99.0])),
        ("--rect=1,2,5,6", oracle::window(&boxes, [1.0, 2.0, -99.0, 5.0, 6.0, 99.0])),
        ("--axes xz --rect=1,2,5,6", oracle::window(&boxes, [1.0, -99.0, 2.0, 5.0, 99.0, 6.0])),
        ("--point=7,7,7", oracle::window(&boxes, [7.0; 6])),
        ("--sphere=7,7,7,3", (0..900).filter(|id| gap(id) <= 9.0).collect()),
        ("--ray=7,7,-1,0,0,5", above),
        ("--nearest=7,7,7,20", nearest[..20].to_vec()),
    ] {
        assert_eq!(ids(&format!("query - {query}"), &file(&boxes)), expected, "{query}");
        for layout in ["strict", "loose", "editable", "linear"] {
            let svg = succeed(&format!("draw - --out - --layout {layout} {query}"), &file(&boxes));
            assert!(svg.contains(&format!("hits: {}<", expected.len())), "{layout} {query}");
        }
    }
    assert_eq!(succeed("query - --ray=0,0,0,2,3,6", "x,y,z\n4,6,12\n"), "id,distance\n0,14.0\n");
}

#[test]
fn an_octree_is_drawn_along_any_axis() {
    let points = "x,y,z\n0,0,0\n8,80,800\n";
    for (along, ranges) in
        [("x", ["y from", ", z from"]), ("y", ["x from", ", z from"]), ("z", ["x from", ", y from"])]
    {
        let svg = succeed(&format!("draw - --out - --layout strict --capacity 1 --along {along}"), points);
        assert!(ranges.iter().all(|range| svg.contains(range)) && svg.contains("nodes: 9,"), "{svg}");
    }
    assert!(succeed("draw --out - --scene town --along y", "").contains("boxes: 1000,"));
}

#[test]
fn a_query_and_a_file_that_do_not_fit_are_explained() {
    assert!(fail("query - --point=1,2,3", "x,y\n", 1).contains("no column z"));
    assert!(fail("query - --axes xz --point=1,2,3", "", 1).contains("two coordinates"));
    assert!(fail("draw - --out - --along x", HEADER, 1).contains("--along is for an octree"));
    assert!(fail("profile --axes xy", "", 2).contains("FILE"));
}

#[test]
fn profile_finds_the_pairs_of_the_file_in_the_least_float_that_holds_them_apart() {
    for (offset, float) in [(0.0, "f32"), (0.1, "f32"), (1e9, "f64")] {
        let boxes = scene(Scene::Gas, 300, offset);
        let row = format!("\"axes\":3,\"float\":\"{float}\"");
        let found = format!("\"found\":{},", oracle::pairs(&boxes).len());
        let report = profile("-", &file(&boxes));
        assert_eq!([report.matches(&row).count(), report.matches(&found).count()], [10, 9], "{report}");
    }
    assert!(profile("- --layout linear", "x,y\n1e100,0\n").contains("\"axes\":2,\"float\":\"f64\""));
    assert!(
        succeed("profile --scene mesh --count 200 --layout grid", "").contains("mesh, seed 1, in 3D and f32")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn the_caches_are_simulated_in_the_face_that_was_timed() {
    let report = profile("- --simulate --layout strict", &file(&scene(Scene::Gas, 300, 1e9)));
    assert!(report.contains("\"misses\":\"simulated\""), "{report}");
}
