//! Runs the viewer as a user would. The tests that need a display are ignored; `check.sh` runs them under Xvfb.

use std::{
    io::Write,
    process::{Command, Stdio},
};

/// Runs the viewer on `input`, and gives its exit status and its messages.
fn run(command: &mut Command, input: &str) -> (Option<i32>, String) {
    let mut child = command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    (output.status.code(), String::from_utf8(output.stderr).unwrap())
}

fn viewer(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quadrille-viewer"));
    command.args(["--frames", "5"]).args(arguments);
    command
}

#[test]
#[ignore = "needs a display"]
fn each_mode_runs_for_a_few_frames() {
    for mode in ["viewport", "balls", "flock", "explain"] {
        let (status, messages) = run(&mut viewer(&["--mode", mode]), "");
        assert_eq!(status, Some(0), "{mode}: {messages}");
    }
}

#[test]
#[ignore = "needs a display"]
fn files_of_one_point_and_of_the_largest_boxes_are_shown() {
    let largest = "min_x,min_y,max_x,max_y\n-3.4e38,-3.4e38,3.4e38,3.4e38\n0,0,1e-30,1\n";
    for (mode, file) in
        ["viewport", "explain"].into_iter().flat_map(|mode| [(mode, "x,y\n1,2\n"), (mode, largest)])
    {
        let (status, messages) = run(&mut viewer(&["--mode", mode, "-"]), file);
        assert_eq!(status, Some(0), "{mode} on {file}: {messages}");
    }
}

#[test]
fn a_bad_file_is_refused_with_its_line() {
    let (status, messages) = run(&mut viewer(&["-"]), "x,y\n1,two\n");
    assert!(status == Some(1) && messages.starts_with("error: standard input: line 2"), "{messages}");
}

#[test]
#[cfg(target_os = "linux")]
fn without_a_display_it_says_what_it_needs() {
    let mut command = viewer(&[]);
    command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
    let (status, messages) = run(&mut command, "");
    assert!(status == Some(1) && messages.contains("needs a display"), "{messages}");
}
