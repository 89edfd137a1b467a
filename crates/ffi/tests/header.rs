//! The committed header and build files are in step with the source.

use std::path::Path;
use std::{env, fs};

#[test]
fn the_header_is_current() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let config = cbindgen::Config::from_file(root.join("cbindgen.toml")).unwrap();
    let bindings = cbindgen::Builder::new().with_config(config).with_src(root.join("src/lib.rs")).generate();
    let (mut fresh, header) = (Vec::new(), root.join("include/quadrille.h"));
    bindings.unwrap().write(&mut fresh);
    if env::var_os("QUADRILLE_WRITE_HEADER").is_some() {
        fs::write(&header, &fresh).unwrap();
    }
    let (committed, fresh) = (fs::read_to_string(header).unwrap(), String::from_utf8(fresh).unwrap());
    assert!(
        committed.lines().eq(fresh.lines()),
        "run this test with QUADRILLE_WRITE_HEADER=1 to renew the header"
    );
}

#[test]
fn cmake_states_the_version_of_the_crate() {
    assert!(
        include_str!("../CMakeLists.txt").contains(concat!("quadrille VERSION ", env!("CARGO_PKG_VERSION")))
    );
}
