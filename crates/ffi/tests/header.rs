//! The committed headers and build files are in step with the source.
//!
//! cbindgen expands no macros, so it is given each face's files with the face's names filled in.

use std::path::{Path, PathBuf};
use std::{env, fs};

use quadrille_ffi::{QD_VERSION_MAJOR, QD_VERSION_MINOR, QD_VERSION_PATCH};

const SHARED: [&str; 5] = ["version", "status", "types", "callbacks", "options"];
const EVERY_FACE: [&str; 11] =
    ["proxy", "probe", "region", "broad", "moves", "step", "snapshot", "tree", "stored", "search", "batch"];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

/// Replaces each word of a text.
fn reworded(text: &str, new: impl Fn(&str) -> String) -> String {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    text.as_bytes()
        .chunk_by(|a, b| is_in_word(a) == is_in_word(b))
        .map(|word| new(str::from_utf8(word).unwrap()))
        .collect()
}

/// The files of a face, as plain Rust.
fn sources(axes: usize, float: &str) -> Vec<PathBuf> {
    let own = [if axes == 2 { "flat" } else { "solid" }].into_iter().chain(EVERY_FACE);
    let write = |name: &str| {
        let text = fs::read_to_string(root().join(format!("src/face/{name}.rs"))).unwrap();
        let lines = text
            .lines()
            .map(|line| if line.starts_with("#[unsafe(export_name") { "#[unsafe(no_mangle)]" } else { line });
        let text = Vec::from_iter(lines).join("\n").replace("; AXES]", &format!("; {axes}]"));
        let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}_{axes}{float}.rs"));
        fs::write(&path, reworded(&text, |word| if word == "Float" { float } else { word }.into())).unwrap();
        path
    };
    own.chain((float == "f32").then_some("doubles")).map(write).collect()
}

fn generate(config: cbindgen::Config, sources: &[PathBuf]) -> String {
    let builder =
        sources.iter().fold(cbindgen::Builder::new().with_config(config), cbindgen::Builder::with_src);
    let mut header = Vec::new();
    builder.generate().unwrap().write(&mut header);
    String::from_utf8(header).unwrap()
}

fn assert_is_current(name: &str, fresh: &str) {
    let path = root().join("include").join(name);
    if env::var_os("QUADRILLE_WRITE_HEADER").is_some() {
        fs::write(&path, fresh).unwrap();
    }
    let is_current = fs::read_to_string(path).unwrap().lines().eq(fresh.lines());
    assert!(is_current, "run this test with QUADRILLE_WRITE_HEADER=1 to renew {name}");
}

#[test]
fn the_headers_are_current() {
    let config = cbindgen::Config::from_file(root().join("cbindgen.toml")).unwrap();
    let shared = SHARED.map(|name| root().join(format!("src/{name}.rs")));
    assert_is_current("quadrille.h", &generate(config.clone(), &[&shared[..], &sources(2, "f32")].concat()));

    let shared = shared.map(|path| fs::read_to_string(path).unwrap()).concat();
    let is_shared = |word: &str| {
        ["struct", "enum", "type", "fn"]
            .iter()
            .any(|kind| [" ", "("].iter().any(|end| shared.contains(&format!("{kind} {word}{end}"))))
    };
    for (axes, float, floats) in [(3, "f32", "floats"), (2, "f64", "doubles"), (3, "f64", "doubles")] {
        let (face, mut config) = (format!("{axes}{float}"), config.clone());
        config.header = Some(format!(
            "/* Quadrille with {axes} axes, in {floats}. The rules in quadrille.h hold here too. */"
        ));
        config.include_guard = Some(format!("QUADRILLE_{}_H", face.to_uppercase()));
        (config.sys_includes, config.includes) = (Vec::new(), vec!["quadrille.h".into()]);
        let rename = |word: &str| match word {
            // A face of doubles has just one kind of box.
            "QdBoxD" if float == "f64" => format!("Qd{face}Box"),
            _ if is_shared(word) => word.into(),
            _ => word.replacen("Qd", &format!("Qd{face}"), 1).replacen("qd_", &format!("qd_{face}_"), 1),
        };
        let sources = sources(axes, float);
        for path in &sources {
            fs::write(path, reworded(&fs::read_to_string(path).unwrap(), rename)).unwrap();
        }
        assert_is_current(&format!("quadrille_{face}.h"), &generate(config, &sources));
    }
}

#[test]
fn cmake_and_the_header_state_the_version_of_the_crate() {
    let version = env!("CARGO_PKG_VERSION");
    assert!(include_str!("../CMakeLists.txt").contains(&format!("quadrille VERSION {version}")));
    assert_eq!(format!("{QD_VERSION_MAJOR}.{QD_VERSION_MINOR}.{QD_VERSION_PATCH}"), version);
}
