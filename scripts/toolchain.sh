# shellcheck shell=bash
# Sourced by the scripts that build for another platform.

# Downloads and other things that outlast a checkout.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/wgpu-ssgi

# The newest Rust on conda-forge. It is older than the crate asks for, so it is only the second choice.
conda_rust=1.96.0

# Lets `cargo` in this shell build for wasm32-unknown-unknown, aarch64-apple-darwin or x86_64-pc-windows-gnu.
use_target() {
    [[ -d $(rustc --print target-libdir --target "$1") ]] && return
    command -v rustup >/dev/null && RUSTUP_MAX_RETRIES=0 rustup target add "$1" 2>/dev/null && return
    if ! command -v micromamba >/dev/null; then
        echo "Rust's standard library for $1 is missing: run \`rustup target add $1\`" >&2
        return 1
    fi
    use_conda_rust "$1"
}

use_conda_rust() {
    local prefix=$cache/rust-$conda_rust
    if [[ ! -e $prefix/complete ]]; then
        echo "rustup cannot add $1. Installing Rust $conda_rust from conda-forge in $prefix" >&2
        local packages=(rust rust-src "rust-std-$(rustc --print host-tuple)")
        packages+=(rust-std-{wasm32-unknown-unknown,aarch64-apple-darwin})
        rm -rf "$prefix"
        # Its dependencies are a C compiler and its libraries, which the machine already has.
        micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge --override-channels --no-deps \
            "${packages[@]/%/=$conda_rust}" >&2 || return
        touch "$prefix/complete"
    fi
    export PATH=$prefix/bin:$PATH
    conda_flags=(--ignore-rust-version)
    if [[ ! -d $prefix/lib/rustlib/$1 ]]; then
        export RUSTC_BOOTSTRAP=1
        conda_flags+=(-Zbuild-std)
    fi
    # shellcheck disable=SC2317,SC2329 # The scripts that source this file call it.
    cargo() {
        case $1 in
        build | check | clippy | run | rustc | test) command cargo "$1" "${conda_flags[@]}" "${@:2}" ;;
        *) command cargo "$@" ;;
        esac
    }
}
