//! The version of the headers, and that of the library.

/// The version of this header.
pub const QD_VERSION_MAJOR: u32 = 0;
/// While the major version is 0, a new minor one may change the binary interface.
pub const QD_VERSION_MINOR: u32 = 1;
/// A new one changes no interface.
pub const QD_VERSION_PATCH: u32 = 0;
/// The three as one number.
pub const QD_VERSION: u32 = QD_VERSION_MAJOR * 1_000_000 + QD_VERSION_MINOR * 1000 + QD_VERSION_PATCH;

/// The `QD_VERSION` of the library that is linked.
#[unsafe(no_mangle)]
pub extern "C" fn qd_version() -> u32 {
    QD_VERSION
}
