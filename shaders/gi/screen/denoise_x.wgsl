// The horizontal half of the spatial filter.

import package::common::packing::pack_rgb9e5;
import package::gi::screen::{
    blur::{BLUR_TILE, blur, blurred_cell, load_blur_tile},
    chain::{clamp_cell, load_guide},
    response::sigma_of,
    samples::{LEAST_WEIGHT, mean_light},
    texels::{NO_SAMPLE, Weights, mean_lean, pack_halves, pack_weights},
};

var filtered_light: texture_storage_2d<rg32uint, write>;
var filtered_rows: texture_storage_2d<rgba32uint, write>;

// Keeps the sum of a row's surprises within half floats.
const SURPRISE_SCALE = 1.0 / 16.0;

@compute @workgroup_size(BLUR_TILE.x, BLUR_TILE.y)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let cell = blurred_cell(tile.xy, thread);
    let guide = load_guide(clamp_cell(cell));
    load_blur_tile(tile.xy, thread);
    if all(cell == clamp_cell(cell)) {
        let sum = blur(cell, guide, thread);
        let specular = select(NO_SAMPLE, pack_rgb9e5(mean_light(sum.specular)), sum.specular.a > LEAST_WEIGHT);
        textureStore(filtered_light, cell, vec4u(pack_rgb9e5(mean_light(sum.diffuse)), specular, 0u, 0u));
        // Widely filtered rows must not outweigh the others.
        let scale = 1.0 / sqrt(sigma_of(guide.blur));
        let weights = Weights(sum.diffuse.a * scale, sum.specular.a * scale, mean_lean(sum.lean, sum.diffuse.rgb));
        textureStore(filtered_rows, cell, vec4u(pack_weights(weights).xy, pack_halves(sum.surprise * SURPRISE_SCALE)));
    }
}
