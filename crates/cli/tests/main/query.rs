//! `quadrille query`, against brute force in `f64` and against answers known beforehand.

use crate::common::{HEADER, fail, finish, is_quiet, start, succeed};
use quadrille_scenes::{Rng, oracle};

/// The rows below the header.
fn ask(query: &str, file: &str) -> Vec<String> {
    succeed(&format!("query - {query}"), file).lines().skip(1).map(str::to_owned).collect()
}

fn gap(aabb: [f64; 4], [x, y]: [f64; 2]) -> f64 {
    let (dx, dy) = (x.clamp(aabb[0], aabb[2]) - x, y.clamp(aabb[1], aabb[3]) - y);
    (dx * dx + dy * dy).sqrt()
}

/// With a `leeway` above 1, it also hits what rounding may have made it miss, and with one below 1 it misses those.
fn cast(aabb: [f64; 4], start: [f64; 2], step: [f64; 2], leeway: f64) -> Option<f64> {
    let (mut enter, mut leave) = (0.0, f64::INFINITY);
    for axis in 0..2 {
        if step[axis] != 0.0 {
            let [a, b] = [aabb[axis], aabb[axis + 2]].map(|side| (side - start[axis]) / step[axis]);
            (enter, leave) = (a.min(b).max(enter), a.max(b).min(leave));
        } else if !(aabb[axis]..=aabb[axis + 2]).contains(&start[axis]) {
            return None;
        }
    }
    (enter <= leave * leeway).then(|| enter.abs() * (step[0] * step[0] + step[1] * step[1]).sqrt())
}

/// Asks each kind of query about boxes whose coordinates come from `side`. Returns how many rows each gave.
/// Where the numbers round, a ray that passes a box by less than `doubt` may hit or miss it.
fn compare(rng: &mut Rng, doubt: f64, side: impl Fn(&mut Rng) -> f64) -> [usize; 5] {
    let draw = |rng: &mut Rng, is_point: bool| {
        let [a, b, c, d] = [(); 4].map(|()| side(rng));
        if is_point { [a, b, a, b] } else { [a.min(c), b.min(d), a.max(c), b.max(d)] }
    };
    let boxes: Vec<[f64; 4]> = (0..600).map(|i| draw(rng, i % 50 != 0)).collect();
    let rows: String = boxes.iter().map(|[a, b, c, d]| format!("{a:e},{b:e},{c:e},{d:e}\n")).collect();
    let file = format!("{HEADER}{rows}");

    let ids = |query: String, keep: &dyn Fn([f64; 4]) -> bool| {
        let expected: Vec<_> =
            (0..boxes.len()).filter(|&id| keep(boxes[id])).map(|id| id.to_string()).collect();
        assert_eq!(ask(&query, &file), expected, "{query}");
        expected.len()
    };
    let hits = |query: String, count: usize, measure: &dyn Fn([f64; 4], f64) -> Option<f64>| {
        let parse = |(id, distance): (&str, &str)| (id.parse().unwrap(), distance.parse().unwrap());
        let found: Vec<(usize, f64)> =
            ask(&query, &file).iter().map(|row| parse(row.split_once(',').unwrap())).collect();
        let leeway = |id: usize| if found.iter().any(|hit| hit.0 == id) { 1.0 + doubt } else { 1.0 - doubt };
        let mut expected: Vec<_> =
            (0..boxes.len()).filter_map(|id| Some((id, measure(boxes[id], leeway(id))?))).collect();
        expected.sort_by(|a, b| a.1.total_cmp(&b.1));
        expected.truncate(count);
        assert_eq!(found, expected, "{query}");
        expected.len()
    };

    let rect @ [x0, y0, x1, y1] = draw(rng, false);
    let [x, y, ..] = draw(rng, true);
    // Rounding decides for a box within a hair of the edge, so the edge passes none that closely.
    let radius = gap(boxes[rng.below(boxes.len())], [x, y]) * (1.0 + 1e-12);
    let step @ [dx, dy] = [[1.0, 0.0], [-0.0, -1.0], [-1.0, 1.0], [3.0, 4.0], [-7.0, -1.0]][rng.below(5)];
    let count = [1, 2, 15, 100, 1000][rng.below(5)];
    [
        ids(format!("--rect={x0:e},{y0:e},{x1:e},{y1:e}"), &|b| oracle::overlaps(b, rect)),
        ids(format!("--point {x:e},{y:e}"), &|b| oracle::overlaps(b, [x, y, x, y])),
        ids(format!("--circle {x:e},{y:e},{radius:e}"), &|b| gap(b, [x, y]) <= radius),
        hits(format!("--ray {x:e},{y:e},{dx},{dy}"), usize::MAX, &|b, leeway| cast(b, [x, y], step, leeway)),
        hits(format!("--nearest {x:e},{y:e},{count}"), count, &|b, _| Some(gap(b, [x, y]))),
    ]
}

#[test]
fn every_query_gives_the_rows_of_brute_force_at_any_place_and_spacing() {
    let worlds: [(&[f64], f64); 6] = [
        (&[-10.0], 1.0),
        (&[-1.0], 0.1),
        (&[-1e15], 0.125),
        (&[-1e9, 0.0, 1e9], 1e-6),
        (&[0.0], 1e-100),
        (&[-9e149, 0.0, 9e149], 1e146),
    ];
    let rng = &mut Rng::new(1);
    for (anchors, spacing) in worlds {
        let side = |rng: &mut Rng| anchors[rng.below(anchors.len())] + spacing * rng.below(24) as f64;
        let found: Vec<[usize; 5]> = (0..20)
            .map(|_| compare(rng, if [1.0, 0.125].contains(&spacing) { 0.0 } else { 1e-14 }, side))
            .collect();
        assert!((0..5).all(|kind| found.iter().any(|rows| rows[kind] > 0)), "{anchors:?}");
    }
}

#[test]
fn the_header_stands_even_when_nothing_is_found() {
    for query in ["--rect=0,0,1,1", "--point=0,0", "--circle=0,0,1"] {
        assert_eq!(succeed(&format!("query - {query}"), HEADER), "id\n");
    }
    for query in ["--ray=0,0,1,1", "--nearest=0,0,3", "--nearest=0,0,0"] {
        assert_eq!(succeed(&format!("query {query} -"), HEADER), "id,distance\n");
    }
}

#[test]
fn a_region_may_be_infinite() {
    let file = "x,y\n3.4028235e38,0\n-3.4028235e38,0\n1,1\n";
    assert_eq!(ask("--rect -inf,-inf,inf,inf", file), ["0", "1", "2"]);
    assert_eq!(ask("--rect=-1e300,-inf,0,0", file), ["1"]);
    assert_eq!(ask("--circle=-3e38,0,inf", file), ["0", "1", "2"]);
    assert!(ask("--rect=inf,0,inf,0", file).is_empty());
}

#[test]
fn a_ray_gives_true_distances_whatever_the_length_of_its_direction() {
    let file = format!("{HEADER}4,2,6,5\n0.7,0,1,2\n-1,-1,0,9\n");
    for length in ["1", "3", "0.3", "1e308", "5e-324"] {
        assert_eq!(ask(&format!("--ray=0,2,{length},0"), &file), ["2,0.0", "1,0.7", "0,4.0"]);
    }
    for scale in [1.0, 2f64.powi(1000), f64::from_bits(1)] {
        assert_eq!(ask(&format!("--ray=1,6,{:e},{:e}", 3.0 * scale, -4.0 * scale), &file), ["0,5.0"]);
    }
    assert_eq!(ask("--ray=0,2,1e300,1e-300", &file), ["2,0.0", "0,4.0"]);
}

#[test]
fn distances_whose_squares_vanish_are_still_told_apart() {
    let file = "x,y\n2e-200,0\n0,1e-200\n0,0\n";
    assert_eq!(ask("--nearest=0,0,3", file), ["2,0.0", "1,1e-200", "0,2e-200"]);
    assert_eq!(ask("--circle=0,0,1e-200", file), ["1", "2"]);
}

#[test]
fn any_whole_count_is_taken() {
    let file = "x,y\n1,0\n0,3\n";
    assert!(ask("--nearest=0,0,0", file).is_empty());
    assert_eq!(ask("--nearest=0,0,99999999999999999999999", file), ["0,1.0", "1,3.0"]);
}

#[test]
fn in_a_crowd_ties_go_to_the_lower_id() {
    let file = format!("x,y\n{}7,-3.000000000001\n", "7,-3\n".repeat(200_000));
    assert_eq!(ask("--nearest=7,0,2", &file), ["0,3.0", "1,3.0"]);
    assert!(ask("--nearest=7,-9,1", &file)[0].starts_with("200000,"));
    assert!(ask("--point=7,-3", &file).into_iter().eq((0..200_000).map(|id| id.to_string())));
}

#[test]
fn a_bad_query_exits_with_2_and_a_bad_file_with_1() {
    let cases = [
        ("", "--rect"),
        (" --point=0,0 --circle=0,0,1", "cannot be used with"),
        (" --point=0,0 --point=1,1", "multiple times"),
        (" --rect=0,0,1", "4 numbers"),
        (" --rect=2,0,1,1", "X0 is above X1"),
        (" --rect=0,2,1,1", "Y0 is above Y1"),
        (" --rect=nan,0,1,1", "\"nan\" is not a number"),
        (" --point=1,", "\"\" is not a number"),
        (" --point=1e151,0", "within ±1e150"),
        (" --sphere=0,0,1", "4 numbers"),
        (" --box=0,0,2,1,1,1", "Z0 is above Z1"),
        (" --circle=0,0,-1", "R is negative"),
        (" --ray=0,0,0,-0", "not zero"),
        (" --ray=0,0,inf,1", "finite"),
        (" --nearest=0,0,1.5", "whole number"),
        (" --nearest=0,0,-1", "whole number"),
    ];
    for (query, hint) in cases {
        assert!(fail(&format!("query -{query}"), "", 2).contains(hint), "{query}");
    }
    assert!(fail("query - --point=0,0", "x,y\n1,two\n", 1).contains("standard input: line 2"));
}

#[test]
fn a_closed_pipe_ends_a_query_quietly() {
    let mut child = start(&["query", "-", "--nearest=0,0,1"]);
    drop(child.stdout.take());
    let (status, _, err) = finish(child, "x,y\n0,0\n");
    assert!(status == 0 && is_quiet(&err), "{err}");
}

#[test]
fn distances_beyond_the_range_of_f32_are_found() {
    let file = format!("x,y\n{}3e38,0\n", "3.2e38,3.2e38\n".repeat(100));
    assert_eq!(ask("--nearest=-3e38,0,1", &file), ["100,6e38"]);
    assert_eq!(ask("--ray=-3e38,0,1,0", &file), ["100,6e38"]);
    assert_eq!(ask("--ray=-3.2e38,0,2,1", &file).len(), 100);
}

#[test]
fn the_command_says_what_it_read_and_what_it_ignored() {
    let (status, out, err) =
        finish(start(&["pairs", "-"]), "name\x1b,x,y,Radius,mass\na,0,0,2,1\nb,1,1,2,1\n");
    assert_eq!((status, out.as_str()), (0, "a,b\n0,1\n"));
    let note =
        r#"read 2 rows as boxes around balls in 2D from "x", "y", "Radius"; ignored "name\u{1b}", "mass""#;
    assert_eq!(err, format!("note: standard input: {note}\n"));
}
