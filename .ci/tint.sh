#!/usr/bin/env bash
# Puts every shader variant through Tint, the compiler in Chromium, as wgpu would hand it to a browser.
set -euo pipefail
cd "$(dirname "$0")/.."
source .ci/compilers/prepare.sh

variants=${CARGO_TARGET_DIR:-target}/tint
install_compilers
npm run --silent --prefix .ci/compilers lint
write_variants "$variants"
node .ci/compilers/tint.ts "$variants"
