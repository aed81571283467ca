# shellcheck shell=bash
# Sourced, from the repository's root, by the scripts that give the shaders to other compilers.

# Installs the npm package `webgpu`, which holds Tint and FXC.
install_compilers() {
    local stamp=.ci/compilers/node_modules/.package-lock.json
    [[ $stamp -nt .ci/compilers/package-lock.json ]] || (cd .ci/compilers && npm ci --silent --ignore-scripts)
}

# Fills a new folder with the WGSL and HLSL of every shader variant.
write_variants() {
    rm -rf "$1"
    mkdir -p "$1"
    SHADER_VARIANTS=$(realpath "$1") cargo test --quiet --test all shaders::every_variant
}
