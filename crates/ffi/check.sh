#!/usr/bin/env bash
# Builds the C library with CMake and runs its C tests under valgrind. `cargo test` checks that the header is
# current. Needs cmake, pkg-config, valgrind, and compilers for C and C++.
set -euo pipefail
cd "$(dirname "$0")/../.."

target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
runner="valgrind;--quiet;--error-exitcode=1;--leak-check=full;--show-leak-kinds=definite;--errors-for-leak-kinds=definite"

cmake -S crates/ffi -B "$target/c" -DQUADRILLE_CARGO_DIR="$target" -DQUADRILLE_TEST_RUNNER="$runner"
cmake --build "$target/c" --parallel "$(nproc)"
ctest --test-dir "$target/c" --output-on-failure --no-tests=error --parallel "$(nproc)"
