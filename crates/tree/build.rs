//! Tells the crate whether it is built without optimisation, which no `cfg` says.
//!
//! Such a build keeps every inlined temporary on the stack, so there the helpers of the kernels are not inlined.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!("cargo::rustc-check-cfg=cfg(unoptimized)");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "0") {
        println!("cargo::rustc-cfg=unoptimized");
    }
}
