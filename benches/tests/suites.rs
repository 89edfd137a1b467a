//! Every suite runs, with all contenders in agreement, on tiny inputs.

use clap::ValueEnum;
use quadrille_benches::plan::{Lineup, Plan};
use quadrille_benches::suites;

#[test]
fn every_suite_of_every_field_prints_a_table_of_finite_figures() {
    // Tiles that touch, and points that coincide.
    let tiles = (0..36_u8).map(|i| [i % 6, i / 6, 0, i % 6 + 1, i / 6 + 1, 1].map(f32::from));
    let tiles = Vec::from_iter(tiles.chain([[2.0, 2.0, 0.0, 2.0, 2.0, 1.0]; 5]));
    for &lineup in Lineup::value_variants() {
        let files =
            vec![("tiles".into(), tiles.clone()), ("one".into(), vec![[0.0, 0.0, 0.0, 0.0, 0.0, 1.0]])];
        let plan = Plan {
            lineup,
            quick: true,
            max_boxes: Some(150),
            max_frames: Some(20),
            files,
            ..Plan::default()
        };
        let mut out = Vec::new();
        let rows = suites::run(&plan, &mut out).unwrap_or_else(|error| panic!("{lineup:?}: {error:#}"));
        let text = String::from_utf8(out).unwrap();
        let tables = text.matches("Geometric mean").count();
        assert_eq!(text.lines().filter(|line| line.starts_with('|')).count(), rows + 2 * tables, "{text}");
        assert!(tables >= 14 && !text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

#[test]
fn a_filter_keeps_only_the_cases_that_it_names() {
    let plan = Plan { filter: "pile 1M".into(), quick: true, max_boxes: Some(10), ..Plan::default() };
    let names: Vec<String> =
        plan.ordinary::<quadrille::Aabb>(&[10_000, 1_000_000]).map(|case| case.name).collect();
    assert_eq!(names, ["pile 1M"]);
}

#[test]
fn a_suite_that_a_field_lacks_is_refused_with_those_that_it_has() {
    let plan = Plan { suites: vec!["frustums".into()], ..Plan::default() };
    assert!(suites::run(&plan, &mut Vec::new()).unwrap_err().to_string().contains("it has pairs, parallel"));
}
