//! The command as a user meets it: arguments and standard input in; text and an exit status out.

use crate::common::{HEADER, fail, finish, is_quiet, start, succeed};
use quadrille_scenes::{Scene, oracle};

#[test]
fn pairs_are_those_of_brute_force_in_order() {
    for scene in Scene::ALL {
        let boxes = scene.boxes(5000, 1);
        let rows: String = boxes.iter().map(|[a, b, c, d]| format!("{a},{b},{c},{d}\n")).collect();
        let file = format!("{HEADER}{rows}");
        let pairs = oracle::pairs(&boxes);
        let listed: String = pairs.iter().map(|[a, b]| format!("{a},{b}\n")).collect();
        assert_eq!(succeed("pairs -", &file), format!("a,b\n{listed}"), "{scene}");
        assert_eq!(succeed("pairs - --count", &file), format!("{}\n", pairs.len()), "{scene}");
    }
}

#[test]
fn a_file_of_no_boxes_has_no_pairs() {
    assert_eq!(succeed("pairs -", HEADER), "a,b\n");
    assert_eq!(succeed("pairs - --count", HEADER), "0\n");
}

#[test]
fn a_gap_too_fine_for_f32_still_separates() {
    let file = format!("{HEADER}0,0,1,1\n1.000000000001,0,2,1\n2,1,3,3\n");
    assert_eq!(succeed("pairs - --limit 1", &file), "a,b\n1,2\n");
}

#[test]
fn the_whole_range_of_f32_is_taken() {
    let file = "x,y\n3.4028235e38,0\n-3.4028235e38,0\n3.4028235e38,0\n";
    assert_eq!(succeed("pairs -", file), "a,b\n0,2\n");
}

#[test]
fn crowds_that_collapse_in_f32_are_told_apart() {
    let place = |i: u32| f64::from(i % 3) * 1e9 + f64::from(i) * 1e-5;
    let rows: String = (0..300_000).chain(0..3).map(|i| format!("{0},{0}\n", place(i))).collect();
    assert_eq!(succeed("pairs -", &format!("x,y\n{rows}")), "a,b\n0,300000\n1,300001\n2,300002\n");
}

#[test]
fn the_limit_counts_pairs_and_its_refusal_names_the_option() {
    let spot = |count: usize| format!("x,y\n{}", "7,-3\n".repeat(count));
    assert_eq!(succeed("pairs - --count --limit 19900", &spot(200)), "19900\n");
    assert!(fail("pairs - --count --limit 19899", &spot(200), 1).contains("--limit"));
    assert!(fail("pairs - --limit 1000000", &spot(400_000), 1).contains("--limit"));
}

#[test]
fn bad_input_names_the_file_the_line_and_the_cause() {
    let path = format!("{}/inverted.csv", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, format!("{HEADER}0,0,1,1\n\n5,0,4,1\n")).unwrap();
    let message = format!("error: {path}: line 4: min_x (5.0) is above max_x (4.0)\n");
    assert_eq!(finish(start(&["pairs", &path]), ""), (1, String::new(), message));
    assert!(fail("pairs absent.csv", "", 1).starts_with("error: absent.csv: "));
}

#[test]
fn bad_usage_exits_with_2() {
    let cases = [
        ("pairs", "<FILE>"),
        ("pears", "pears"),
        ("--scene bals", "balls, pile"),
        ("--count 4000000000", "limit of 20000000"),
        ("simulate --frames 0", "--frames"),
        ("simulate --threads 100000", "256"),
        ("--frames 3 pairs -", "pairs"),
    ];
    for (arguments, hint) in cases {
        assert!(fail(arguments, "", 2).contains(hint), "{arguments}");
    }
}

#[test]
fn a_closed_pipe_ends_every_subcommand_quietly() {
    let file = format!("x,y\n{}", "0,0\n".repeat(50));
    for arguments in ["pairs -", "query - --point=0,0", "draw - --out -", "profile - --layout grid"] {
        let mut child = start(&Vec::from_iter(arguments.split(' ')));
        drop(child.stdout.take());
        let (status, _, err) = finish(child, &file);
        assert!(status == 0 && is_quiet(&err), "{arguments}: {err}");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_memory_is_a_refusal() {
    let script = r#"ulimit -v 250000 && exec "$0" draw --count 20000000 --out -"#;
    let mut shell = std::process::Command::new("sh");
    let output = shell.args(["-c", script, env!("CARGO_BIN_EXE_quadrille")]).output().unwrap();
    assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
    assert!(String::from_utf8(output.stderr).unwrap().contains("raise the limit"));
}

#[test]
fn every_scene_is_simulated_and_checked() {
    for scene in Scene::ALL.into_iter().chain(Scene::SOLID) {
        for count in [1, 1000] {
            let report = succeed(&format!("simulate --scene {scene} --count {count} --frames 10"), "");
            for part in ["median ms", "refresh", "pairs a frame", "bytes a box", "SIMD", "match brute force"]
            {
                assert!(report.contains(part) && !report.contains("NaN"), "{report}");
            }
        }
    }
}

#[test]
fn a_run_depends_on_its_seed_and_not_on_its_threads() {
    let found = |arguments: &str| {
        let report = succeed(&format!("{arguments} --count 20000 --frames 30"), "");
        report.lines().find(|line| line.starts_with("found")).unwrap().to_owned()
    };
    let one_thread = found("--threads 1");
    assert_eq!(found("simulate --threads 3"), one_thread);
    assert_ne!(found("--seed 2"), one_thread);
}
