// Brings the cells' light to each pixel by depth and normal, and reflects it off the pixel's own material.

import package::common::{
    gbuffer::{load_depth, load_surface},
    math::square,
    view::{direction_to_eye, is_sky, pixel_size, view, view_position},
};
import package::gi::{
    combine::{reflected_indirect, store_combined},
    screen::{chain::{cell_point, cell_width, chain, clamp_cell}, texels::unpack_history},
};

var accumulated: texture_2d<u32>;

const COMPOSITE_TILE = 16u;
// Every tap keeps this much weight, so that a pixel whose own cell shows another surface can use a neighbour's.
const LEAST_BILINEAR = 0.03;

@compute @workgroup_size(COMPOSITE_TILE, COMPOSITE_TILE)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let pixel = vec2i(id.xy);
    let depth = load_depth(pixel);
    let position = view_position(vec2f(pixel) + 0.5, depth);
    let to_eye = direction_to_eye(position);
    let surface = load_surface(pixel, to_eye);
    let plane = surface.normal / (cell_width() * pixel_size(depth));
    let first = pixel >> vec2u(chain.shift);
    let share = fract(vec2f(pixel) / cell_width());

    var diffuse = vec3f(0.0);
    var specular = vec3f(0.0);
    var total = 1e-30;
    for (var index = 0u; index < 4u; index++) {
        let corner = vec2u(index & 1u, index >> 1u);
        let cell = clamp_cell(first + vec2i(corner));
        let tap = unpack_history(textureLoad(accumulated, cell, 0));
        let bilinear = select(1.0 - share, share, corner == vec2u(1u));
        let off_plane = min(square(dot(view_position(cell_point(cell), tap.depth) - position, plane)), 1e8);
        let aligned = square(square(square(saturate(dot(tap.normal, surface.normal))))) + 1e-3;
        let weight = (bilinear.x * bilinear.y + LEAST_BILINEAR) * aligned / (1.0 + off_plane) * f32(tap.age > 0.0);
        diffuse += tap.diffuse * weight;
        specular += tap.specular * weight;
        total += weight;
    }
    store_combined(pixel, select(reflected_indirect(surface, to_eye, diffuse, specular) / total, vec3f(0.0), is_sky(depth)));
}
