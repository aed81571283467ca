// Brings the cells' light to each pixel by depth and normal, and reflects it off the pixel's own material.
// A thread takes two pixels, one above the other, which lie between the same four cells.

import package::common::{
    gbuffer::{load_depth, load_surface},
    view::{direction_to_eye, is_sky, pixel_size, view, view_position},
};
import package::gi::{
    combine::{load_base, reflected_indirect, store_combined},
    screen::{chain::{cell_point, cell_width, chain, clamp_cell}, texels::unpack_history},
};

var accumulated: texture_2d<u32>;

@if(upsamples) const PIXEL_COUNT = 2u;
@if(!upsamples) const PIXEL_COUNT = 1u;
// Every tap keeps this much weight, so that a pixel whose own cell shows another surface can use a neighbour's.
const LEAST_BILINEAR = 0.03;

// Four cells, one in each column.
struct Taps {
    positions: mat4x3f,
    normals: mat4x3f,
    diffuse: mat4x3f,
    specular: mat4x3f,
    // 0 for the sky.
    present: vec4f,
}

fn load_taps(first: vec2i) -> Taps {
    var taps: Taps;
    for (var index = 0; index < 4; index++) {
        let cell = clamp_cell(first + vec2i(index & 1, index >> 1u));
        let tap = unpack_history(textureLoad(accumulated, cell, 0));
        taps.positions[index] = view_position(cell_point(cell), tap.depth);
        taps.normals[index] = tap.normal;
        taps.diffuse[index] = tap.diffuse;
        taps.specular[index] = tap.specular;
        taps.present[index] = saturate(tap.age);
    }
    return taps;
}

fn indirect_at(pixel: vec2i, taps: Taps) -> vec3f {
    let depth = load_depth(pixel);
    let point = vec2f(pixel) + 0.5;
    let position = view_position(point, depth);
    let to_eye = direction_to_eye(position);
    let surface = load_surface(pixel, to_eye);

    let share = fract((point - 0.5) * (1.0 / cell_width()));
    let bilinear = vec2f(1.0 - share.x, share.x).xyxy * vec2f(1.0 - share.y, share.y).xxyy + LEAST_BILINEAR;
    let off_plane = (surface.normal * taps.positions - dot(surface.normal, position)) * (1.0 / (cell_width() * pixel_size(depth)));
    var aligned = saturate(surface.normal * taps.normals);
    aligned *= aligned;
    aligned *= aligned;
    let weights = bilinear * taps.present * (aligned * aligned + 1e-3) / (1.0 + min(off_plane * off_plane, vec4f(1e8)));
    let scale = select(1.0 / (dot(weights, vec4f(1.0)) + 1e-30), 0.0, is_sky(depth));
    return reflected_indirect(surface, to_eye, taps.diffuse * weights, taps.specular * weights) * scale;
}

fn pixel_of(first: vec2u, index: u32) -> vec2i {
    return vec2i(min(first + vec2u(0u, index), view.size - 1u));
}

@compute @workgroup_size(16, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let first = vec2u(id.x, id.y * PIXEL_COUNT);
    if any(first >= view.size) {
        return;
    }
    let taps = load_taps(vec2i(first >> vec2u(chain.shift)));
    // No store comes before the last fetch, which lets all fetches be in flight together.
    var bases: array<vec4f, PIXEL_COUNT>;
    var indirect: array<vec3f, PIXEL_COUNT>;
    for (var index = 0u; index < PIXEL_COUNT; index++) {
        bases[index] = load_base(pixel_of(first, index));
        indirect[index] = indirect_at(pixel_of(first, index), taps);
    }
    for (var index = 0u; index < PIXEL_COUNT; index++) {
        store_combined(pixel_of(first, index), bases[index], indirect[index]);
    }
}
