#!/usr/bin/env bash
# Checks that the smallest library compiles alone, and that a crate outside the checkout can run the example against
# the packaged library.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}
outside=$(mktemp -d)
trap 'rm -rf "$outside"' EXIT
cd "$root"

tree=$(cargo tree --locked --no-default-features --features wgpu-27,world --edges normal --prefix none)
if grep -E '^(winit|egui|gltf|image|clap) ' <<<"$tree"; then
    echo "error: the library with `world` depends on the crates above" >&2
    exit 1
fi
cargo build --locked --no-default-features --features wgpu-27 --lib

cargo package --locked --no-verify --allow-dirty
package=$(head -n 1 <<<"$tree" | sed -E 's/^([^ ]+) v([^ ]+).*/\1-\2/')
tar -xzf "$CARGO_TARGET_DIR/package/$package.crate" -C "$outside"

mkdir -p "$outside/host/src"
cd "$outside/host"
cp "../$package/examples/own_renderer.rs" src/main.rs
cp -r "../$package/examples/host" src/
# With the same versions and profile, the dependencies that were just built serve again.
cp "../$package/Cargo.lock" .
cat >Cargo.toml <<TOML
[package]
name = "host"
edition = "2024"

[dependencies]
pollster = "1"
wgpu-ssgi = { path = "../$package", default-features = false, features = ["wgpu-27", "world"] }

$(sed -n '/^\[profile\.dev\]/,$p' "$root/Cargo.toml")
TOML
cargo run -- room.ppm
test -s room.ppm
