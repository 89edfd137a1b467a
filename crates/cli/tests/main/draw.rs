//! `quadrille draw`, as a user runs it.

use std::fs;

use crate::common::{HEADER, fail, finish, start, succeed};

/// How many rectangles the group with this id has.
fn shapes(svg: &str, id: &str) -> usize {
    let (_, group) = svg.split_once(&format!("<g id=\"{id}\"")).unwrap();
    group.split_once("</g>").unwrap().0.matches('z').count()
}

#[test]
fn every_tree_shows_the_hits_that_query_lists() {
    let rows: String = (0..400).map(|i| format!("{},{}\n", 5_000_000_000_u64 + i % 20, i / 20)).collect();
    let file = format!("x,y\n{rows}");
    for query in [
        "rect=-inf,3,5000000004,5",
        "point=5e9,1",
        "circle=5e9,9,3",
        "ray=5e9,0,1e300,1e300",
        "nearest=5e9,2,9",
    ] {
        let hits = succeed(&format!("query - --{query}"), &file).lines().count() - 1;
        for layout in ["point", "strict", "duplicating", "loose", "pooled", "editable", "linear"] {
            let svg = succeed(&format!("draw - --out - --layout {layout} --{query}"), &file);
            assert_eq!((shapes(&svg, "boxes"), shapes(&svg, "hits")), (400, hits), "{layout} {query}");
            assert!(shapes(&svg, "visited") > 0 && shapes(&svg, "cells") > 1, "{layout} {query}");
        }
    }
}

#[test]
fn capacity_and_depth_shape_a_textbook_tree() {
    let svg = succeed("draw - --out - --layout strict --capacity 0 --depth 3", "x,y\n0,0\n8,8\n");
    assert!(svg.contains("nodes: 21, depth: 3"), "{svg}");
}

#[test]
fn many_boxes_make_a_small_picture() {
    for scene in ["viewport", "lines"] {
        let svg = succeed(&format!("draw --out - --scene {scene} --count 200000 --rect=0,0,inf,inf"), "");
        assert!(svg.contains("as density") && svg.len() < 3_000_000, "{scene}: {}", svg.len());
    }
}

#[test]
fn an_outlier_is_left_out_of_view_and_reported() {
    let rows: String = (0..50).map(|i| format!("{i},{i}\n")).collect();
    let file = format!("x,y\n{rows}1e30,0\n");
    assert!(succeed("draw - --out -", &file).contains("out of view: 1"));
    assert_eq!(shapes(&succeed("draw - --out - --view=-1,-1,2.5,2.5", &file), "boxes"), 3);
}

#[test]
fn degenerate_worlds_give_finite_pictures() {
    for rows in ["", "1,1,1,1\n", "0,2,9,2\n", "0,0,1e-44,1e-44\n", "-3e38,-3e38,3e38,3e38\n3e38,0,3e38,0\n"]
    {
        for options in ["--circle=0,0,inf", "--layout loose --ray=-3e38,0,1,0", "--rect=-inf,0,inf,inf"] {
            let svg = succeed(&format!("draw - --out - {options}"), &format!("{HEADER}{rows}"));
            assert!(!svg.contains("NaN") && !svg.contains("inf"), "{svg}");
            assert_eq!(shapes(&svg, "boxes"), rows.lines().count(), "{svg}");
        }
    }
}

#[test]
fn bad_requests_are_explained() {
    assert!(fail("draw --out boxes.csv", "", 2).contains(".svg"));
    assert!(fail("draw --out - --layout grid", "", 2).contains("strict"));
    assert!(fail("draw a.csv --out - --scene pile", "", 2).contains("cannot be used with"));
    assert!(fail("draw --out - --circle=0,0,-1", "", 2).contains("R is negative"));
    assert!(fail("draw --out - --view=0,0,0,1", "", 2).contains("X0 below X1"));
    assert!(fail("draw --out - --depth 3", "", 1).contains("--layout strict"));
    assert!(fail("draw --out - --layout point", "", 1).contains("only points"));
}

#[test]
fn a_file_is_replaced_whole_or_not_at_all_and_its_name_stays_text() {
    let folder = tempfile::tempdir().unwrap();
    let [input, picture, taken] = ["a&b.csv", "tree.svg", "folder.svg"].map(|name| folder.path().join(name));
    let draw = |out: &std::path::Path| {
        finish(start(&["draw", input.to_str().unwrap(), "--out", out.to_str().unwrap()]), "").0
    };
    fs::create_dir(&taken).unwrap();
    fs::write(&input, "x,y\n1,2\n").unwrap();
    assert_eq!((draw(&picture), draw(&taken)), (0, 1));
    fs::write(&input, "x,y\n1,two\n").unwrap();
    assert_eq!(draw(&picture), 1);
    assert!(fs::read_to_string(&picture).unwrap().contains(">a&amp;b.csv: linear<"));
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 3);
}
