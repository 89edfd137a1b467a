//! `quadrille profile`, run as a user runs it.

use std::{collections::HashMap, fs, path::Path, process::Command};

use crate::common::{HEADER, fail, finish, start, succeed};
use quadrille_scenes::{Scene, oracle};

/// The fields of a JSON row, as text. Those that are null are left out.
type Row = HashMap<String, String>;

fn parse(json: &str) -> Vec<Row> {
    let field = |field: &str| {
        field.split_once("\":").map(|(key, value)| (key.into(), value.trim_matches('"').into()))
    };
    let row = |line: &str| {
        let fields = line.trim_start_matches("{\"").trim_end_matches([',', '}']).split(",\"");
        fields.filter(|field| !field.ends_with(":null")).map(|text| field(text).unwrap()).collect()
    };
    json.strip_prefix("[\n").unwrap().strip_suffix("]\n").unwrap().lines().map(row).collect()
}

fn number(row: &Row, key: &str) -> usize {
    row[key].parse().unwrap()
}

fn rows(arguments: &str, input: &str) -> Vec<Row> {
    let arguments = Vec::from_iter(["profile", "--json"].into_iter().chain(arguments.split(' ')));
    let (status, out, err) = finish(start(&arguments), input);
    assert_eq!(status, 0, "{err}");
    parse(&out)
}

fn row<'a>(rows: &'a [Row], layout: &str, phase: &str) -> &'a Row {
    rows.iter().find(|row| row["layout"] == layout && row["phase"] == phase).unwrap()
}

#[test]
fn every_layout_reports_every_phase_and_the_pairs_of_brute_force() {
    let rows = rows("--scene mixed --count 300 --seed 4", "");
    assert_eq!(rows.len(), 30);
    let pairs = oracle::pairs(&Scene::Mixed.boxes(300, 4)).len();
    for row in &rows {
        assert_eq!(
            row.contains_key("l1_misses") || row.contains_key("ll_misses"),
            row.contains_key("misses")
        );
        if row["layout"] == "point" {
            assert!(row["skipped"].contains("only points") && !row.contains_key("seconds"));
            continue;
        }
        assert!(row.contains_key("seconds") && number(row, "bytes") >= 16 * 300, "{row:?}");
        assert_eq!(row.contains_key("box_tests"), row["phase"] != "build");
        assert_eq!(row.get("found") == Some(&pairs.to_string()), row["phase"] == "pairs");
    }
    assert_eq!(number(row(&rows, "scan", "query"), "box_tests"), 300 * 1000);
}

#[test]
fn the_settings_reach_the_textbook_trees() {
    let tests = |settings: &str| {
        let rows = rows(&format!("--count 200 --points --layout point,strict --phase pairs {settings}"), "");
        assert_eq!(rows.len(), 2);
        number(row(&rows, "strict", "pairs"), "box_tests")
    };
    assert_eq!([tests("--depth 0"), tests("--capacity 200")], [200 * 199 / 2; 2]);
    assert!(tests("--capacity 0") < 200);
}

#[test]
fn a_slow_phase_is_skipped_with_its_reason_and_the_rest_is_run() {
    let table = succeed("profile --count 3000 --layout linear,scan --max-tests 1000000", "");
    let lines = |layout: &str| Vec::from_iter(table.lines().filter(|line| line.starts_with(layout)));
    let skipped = |layout| Vec::from_iter(lines(layout).iter().map(|line| line.contains("skipped")));
    assert_eq!([skipped("scan"), skipped("linear")], [[false, true, true], [false; 3]], "{table}");
    assert!(lines("scan")[2].ends_with("box tests: every box meets every other"));
}

#[test]
fn a_crowd_is_built_but_not_searched() {
    let rows = rows("- --layout linear", &format!("x,y\n{}", "7,-3\n".repeat(110_000)));
    assert!(row(&rows, "linear", "build").contains_key("seconds"));
    for phase in ["query", "pairs"] {
        assert!(row(&rows, "linear", phase)["skipped"].contains("limit of 100 million"));
    }
}

#[test]
fn a_far_file_keeps_its_boxes_apart_and_a_count_takes_its_middle() {
    // In `f32` these would all touch. Only the boxes at the ends have twins.
    let line = |x: i64| format!("{x},0,{x}.5,1\n");
    let file = HEADER.to_owned() + &[0, 0, 1, 2, 3, 4, 4].map(|x| line(1_000_000_000_000 + x)).concat();
    let pairs = |arguments: &str| number(row(&rows(arguments, &file), "grid", "pairs"), "found");
    assert_eq!([pairs("-"), pairs("- --count 3"), pairs("- --count 99")], [2, 0, 2]);
}

#[test]
fn a_files_points_stay_points() {
    let rows = rows("- --layout point", "x,y\n0.1,0.7\n0.1,0.7\n-72.3,41.9\n3e38,-3e38\n");
    assert_eq!(number(row(&rows, "point", "pairs"), "found"), 1);
}

#[test]
fn a_sweep_plots_the_layouts_that_ran() {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("sweep.svg");
    let arguments = ["profile", "--json", "--count=500", "--layout=point,loose", "--phase=pairs", "--sweep"];
    let (status, out, _) = finish(start(&[&arguments[..], &[path.to_str().unwrap()]].concat()), "");
    assert_eq!(status, 0);
    let rows = parse(&out);
    let counts = rows.iter().filter(|row| row["layout"] == "loose").map(|row| number(row, "count"));
    assert_eq!(Vec::from_iter(counts), [100, 300, 500]);
    let svg = fs::read_to_string(&path).unwrap();
    assert!(svg.contains("\nloose\n") && !svg.contains("\npoint\n") && svg.trim_end().ends_with("</svg>"));
    fs::remove_file(path).unwrap();
}

#[test]
fn bad_input_and_bad_usage_are_told_apart() {
    assert!(fail("profile -", HEADER, 1).contains("no boxes"));
    assert!(fail("profile -", "x,y\n1,two\n", 1).contains("line 2"));
    assert!(fail("profile --sweep no/such/folder.svg", "", 1).contains("cannot write no/such/folder.svg"));
    for arguments in
        ["--count 0", "--layout octree", "--depth 33", "--keep x", "- --scene pile", "--sweep boxes.csv"]
    {
        fail(&format!("profile {arguments}"), "", 2);
    }
}

#[test]
fn a_missing_valgrind_gets_advice() {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quadrille"));
    let output = command.args(["profile", "--simulate"]).env("PATH", "").output().unwrap();
    assert_eq!(output.status.code(), Some(1));
    assert!(String::from_utf8(output.stderr).unwrap().contains("apt install valgrind"));
}

#[test]
#[cfg(target_os = "linux")]
fn the_simulation_ignores_the_users_valgrind_options() {
    let home = Path::new(env!("CARGO_TARGET_TMPDIR")).join("valgrind-home");
    fs::create_dir_all(&home).unwrap();
    fs::write(home.join(".valgrindrc"), "--track-origins=yes\n").unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_quadrille"));
    command.args("profile --json --simulate --layout scan --phase build --count 100".split(' '));
    command.env("VALGRIND_OPTS", "--leak-check=full").env("HOME", &home).current_dir(&home);
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(parse(&String::from_utf8(output.stdout).unwrap())[0]["misses"], "simulated");
}

/// A scan's misses can be worked out: none while its boxes fit in L1, and one a line once they do not.
#[test]
#[cfg(target_os = "linux")]
fn the_simulation_counts_the_measured_phase_alone() {
    let points = |count: usize| String::from_iter((0..count).map(|x| format!("{x},0\n")));
    let rows = rows("- --simulate --layout scan --phase build,pairs", &format!("x,y\n{}", points(500)));
    let pairs = row(&rows, "scan", "pairs");
    assert_eq!(pairs["misses"], "simulated");
    assert!(number(pairs, "l1_misses") < 30, "{pairs:?}");

    let rows = self::rows("--simulate --layout scan --phase build --count 20000", "");
    let [l1, ll, bytes] = ["l1_misses", "ll_misses", "bytes"].map(|key| number(&rows[0], key));
    let lines = (bytes + 16 * 20_000) / 64;
    assert!((lines..2 * lines).contains(&l1) && ll < lines, "{:?}", rows[0]);
}
