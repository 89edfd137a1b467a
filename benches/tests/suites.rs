//! Every suite runs, with all contenders in agreement, on tiny inputs.

use quadrille_benches::plan::Plan;
use quadrille_benches::suites;

#[test]
fn every_suite_prints_a_table_of_finite_figures() {
    // Tiles that touch, and points that coincide.
    let tiles = (0..36_u8).map(|i| [i % 6, i / 6, i % 6 + 1, i / 6 + 1].map(f32::from));
    let files = vec![("tiles".into(), tiles.chain([[2.0; 4]; 5]).collect()), ("one".into(), vec![[0.0; 4]])];
    let plan = Plan { quick: true, max_boxes: Some(150), max_frames: Some(20), files, ..Plan::default() };
    for suite in suites::ALL {
        let mut out = Vec::new();
        let rows = suite.run(&plan, &mut out).unwrap_or_else(|error| panic!("{}: {error:#}", suite.name));
        let text = String::from_utf8(out).unwrap();
        assert_eq!(text.lines().filter(|line| line.starts_with('|')).count(), rows + 2, "{text}");
        assert!(text.contains("Geometric mean") && !text.contains("NaN") && !text.contains("inf"), "{text}");
    }
}

#[test]
fn a_filter_keeps_only_the_cases_that_it_names() {
    let plan = Plan { filter: "pile 1M".into(), quick: true, max_boxes: Some(10), ..Plan::default() };
    let names: Vec<String> = plan.ordinary(&[10_000, 1_000_000]).map(|case| case.name).collect();
    assert_eq!(names, ["pile 1M"]);
}
