//! Runs the command.

use std::{
    io::Write,
    process::{Child, Command, Stdio},
};

pub const HEADER: &str = "min_x,min_y,max_x,max_y\n";

pub fn start(arguments: &[&str]) -> Child {
    let mut command = Command::new(env!("CARGO_BIN_EXE_quadrille"));
    command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command.spawn().unwrap()
}

/// The exit status, standard output and standard error.
pub fn finish(mut child: Child, input: &str) -> (i32, String, String) {
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    (output.status.code().unwrap(), out, err)
}

/// Whether standard error has no more than the note on what was read.
pub fn is_quiet(err: &str) -> bool {
    err.is_empty() || err.lines().count() == 1 && err.starts_with("note: ") && err.contains(": read ")
}

pub fn succeed(arguments: &str, input: &str) -> String {
    let (status, out, err) = finish(start(&Vec::from_iter(arguments.split(' '))), input);
    assert!(status == 0 && is_quiet(&err), "{arguments}: {status}, {err}");
    out
}

pub fn fail(arguments: &str, input: &str, expected_status: i32) -> String {
    let (status, out, err) = finish(start(&Vec::from_iter(arguments.split(' '))), input);
    assert_eq!((status, out.as_str()), (expected_status, ""), "{arguments}");
    err
}
