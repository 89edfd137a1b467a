#!/usr/bin/env bash
# Opens each mode of the viewer for a few frames on a virtual screen, and fails if one does not end well.
#
# On Debian it needs: xvfb xauth libgl1 libglx-mesa0 libgl1-mesa-dri libx11-xcb1 libxcursor1 libxi6 libxkbcommon-x11-0
set -euo pipefail
cd "$(dirname "$0")/../.."

# This is the command of .ci/run, so nothing is built twice. The tests that open a window are its only ignored ones.
tests=(cargo test -p quadrille-benches -p quadrille-ffi -p quadrille-viewer)
"${tests[@]}" --no-run
env -u WAYLAND_DISPLAY xvfb-run --auto-servernum --server-args="-screen 0 1280x800x24" \
    timeout 300 "${tests[@]}" -- --ignored
