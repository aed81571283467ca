// One level of the edge-avoiding à-trous wavelet filter (Dammertz et al. 2010), on diffuse light.

import package::common::{packing::{pack_rgb9e5, unpack_rgb9e5}, view::{is_sky, pixel_size}};
import package::gi::screen::chain::{cell_width, chain, clamp_cell, guide_position, load_guide};

struct Level {
    // Cells between taps.
    stride: u32,
}

var<uniform> level: Level;
var noisy: texture_2d<u32>;
var filtered: texture_storage_2d<rg32uint, write>;

// A tap counts for nothing this many cells' widths off the surface's plane.
const PLANE_CELLS = 3.0;
const NORMAL_POWER = 8.0;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= chain.size) {
        return;
    }
    let cell = vec2i(id.xy);
    let guide = load_guide(cell);
    let position = guide_position(cell, guide);
    let plane = guide.normal / (PLANE_CELLS * cell_width() * pixel_size(guide.depth));
    var sum = vec4f(0.0, 0.0, 0.0, 1e-20);
    for (var index = 0; index < 9; index++) {
        let offset = vec2i(index % 3, index / 3) - 1;
        let tap = clamp_cell(cell + offset * i32(level.stride));
        let other = load_guide(tap);
        let kernel = exp2(-f32(abs(offset.x) + abs(offset.y)));
        let on_plane = saturate(1.0 - abs(dot(guide_position(tap, other) - position, plane)));
        let weight = kernel * on_plane * pow(saturate(dot(other.normal, guide.normal)), NORMAL_POWER);
        sum += vec4f(unpack_rgb9e5(textureLoad(noisy, tap, 0).x), 1.0) * select(weight, 0.0, is_sky(other.depth));
    }
    // Specular light passes through.
    textureStore(filtered, cell, vec4u(pack_rgb9e5(sum.rgb / sum.a), textureLoad(noisy, cell, 0).y, 0u, 0u));
}
