// An edge-stopping Gaussian along one axis. A workgroup decodes its cells once, into shared memory.

import package::common::{
    math::square,
    packing::unpack_rgb9e5,
    view::{PERSPECTIVE, is_sky, view},
};
import package::gi::{
    moments::{Moments, with_sample},
    screen::{chain::{cell_point, cell_width, clamp_cell, guide_cells}, texels::{Guide, MATTE, NO_SAMPLE, blur_share, unpack_guide}},
};

var noisy_light: texture_2d<u32>;

const BLUR_TILE = 16u;
@if(!unfiltered) const BLUR_RADIUS = 4;
@if(unfiltered) const BLUR_RADIUS = 0;
@if(vertical) const BLUR_AXIS = vec2i(0, 1);
@if(!vertical) const BLUR_AXIS = vec2i(1, 0);
const BLUR_CELLS = (BLUR_TILE + u32(2 * BLUR_RADIUS)) * BLUR_TILE;
const BLUR_WIDTH = BLUR_TILE + u32(2 * BLUR_RADIUS * BLUR_AXIS.x);
const BLUR_STRIDE = BLUR_AXIS.x + BLUR_AXIS.y * i32(BLUR_WIDTH);

// The Gaussian's sigma in cells, at the least and the most blur.
const LEAST_SIGMA = 1.0;
const MOST_SIGMA = 6.0;
// exp(-x² / 2) is 2 to the power of this times x².
const GAUSSIAN_EXP2 = -0.7213;
// A glossy lobe's sigma, in cells per unit of roughness.
const GLOSSY_SIGMA = 12.0;
// As a roughness: the cell has no specular light to share.
const UNLIKE_ANY = 2.0;
// A tap counts for nothing this many cells' widths off the surface's plane.
const OFF_PLANE_CELLS = 3.0;

// Normal and `planar_depth`; diffuse light and roughness; specular light as half floats.
var<workgroup> blur_surfaces: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_light: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_specular: array<vec2u, BLUR_CELLS>;

struct Blurred {
    diffuse: Moments,
    specular: Moments,
}

// A measure of depth that is linear across the screen on a plane.
fn planar_depth(depth: f32) -> f32 {
    return select(-depth, 1.0 / depth, PERSPECTIVE);
}

// The texels of one of the tile's cells.
struct Fetched {
    guide: vec2u,
    light: vec2u,
    inside: bool,
}

fn fetch_cell(tile: vec2u, index: u32) -> Fetched {
    let wanted = vec2i(tile * BLUR_TILE + vec2u(index % BLUR_WIDTH, index / BLUR_WIDTH)) - BLUR_AXIS * BLUR_RADIUS;
    let cell = clamp_cell(wanted);
    return Fetched(textureLoad(guide_cells, cell, 0).xy, textureLoad(noisy_light, cell, 0).xy, all(cell == wanted));
}

fn share_cell(index: u32, fetched: Fetched) {
    let guide = unpack_guide(fetched.guide.xyxy);
    // A zero normal takes all weight from the sky and from beyond the border.
    blur_surfaces[index] = vec4f(select(vec3f(0.0), guide.normal, fetched.inside && !is_sky(guide.depth)), planar_depth(guide.depth));
    blur_light[index] = vec4f(unpack_rgb9e5(fetched.light.x), select(guide.roughness, UNLIKE_ANY, fetched.light.y == NO_SAMPLE));
    var specular = vec2u(0u);
    if fetched.light.y != NO_SAMPLE {
        let light = unpack_rgb9e5(fetched.light.y);
        specular = vec2u(pack2x16float(light.rg), bitcast<u32>(light.b));
    }
    blur_specular[index] = specular;
}

// Every thread of the workgroup calls this. It fetches its two cells at once, to wait for memory only once.
fn load_blur_tile(tile: vec2u, thread: u32) {
    let second = thread + BLUR_TILE * BLUR_TILE;
    let fetched = array(fetch_cell(tile, thread), fetch_cell(tile, min(second, BLUR_CELLS - 1u)));
    share_cell(thread, fetched[0]);
    if second < BLUR_CELLS {
        share_cell(second, fetched[1]);
    }
    workgroupBarrier();
}

// A tap's distance from the cell's plane, over the tolerance, is x times its planar depth plus y times its offset plus z.
fn plane_terms(cell: vec2i, guide: Guide) -> vec3f {
    let across = cell_point(cell) * view.rays.xy + view.rays.zw;
    let per_depth = select(guide.normal.z, (guide.normal.z - dot(guide.normal.xy, across)) * guide.depth, PERSPECTIVE);
    let per_offset = dot(guide.normal.xy * view.rays.xy, vec2f(BLUR_AXIS)) * cell_width();
    return vec3f(per_depth, per_offset, -per_depth * planar_depth(guide.depth)) / (OFF_PLANE_CELLS * cell_width() * abs(view.rays.y));
}

fn tap_weight(centre: i32, offset: i32, normal: vec3f, plane: vec3f, falloff: f32) -> f32 {
    let surface = blur_surfaces[centre + offset * BLUR_STRIDE];
    let aligned = square(square(square(saturate(dot(surface.xyz, normal)))));
    let on_plane = saturate(1.0 - abs(plane.x * surface.w + plane.y * f32(offset) + plane.z));
    return aligned * on_plane * exp2(falloff * f32(offset * offset));
}

// `guide` is the cell's own, and `local` its place in the tile.
fn blur(cell: vec2i, guide: Guide, local: vec2u) -> Blurred {
    let centre = i32(local.y * BLUR_WIDTH + local.x) + BLUR_RADIUS * BLUR_STRIDE;
    let plane = plane_terms(cell, guide);
    let sigma = LEAST_SIGMA * exp2(log2(MOST_SIGMA / LEAST_SIGMA) * blur_share(guide.blur));
    var blurred: Blurred;
    for (var offset = -BLUR_RADIUS; offset <= BLUR_RADIUS; offset++) {
        let light = blur_light[centre + offset * BLUR_STRIDE].rgb;
        blurred.diffuse = with_sample(blurred.diffuse, light, tap_weight(centre, offset, guide.normal, plane, GAUSSIAN_EXP2 / square(sigma)));
    }
    if guide.roughness != MATTE {
        let falloff = GAUSSIAN_EXP2 / square(min(GLOSSY_SIGMA * guide.roughness + 0.1, MOST_SIGMA));
        for (var offset = -BLUR_RADIUS; offset <= BLUR_RADIUS; offset++) {
            let tap = centre + offset * BLUR_STRIDE;
            let alike = saturate(1.0 - 4.0 * abs(blur_light[tap].a - guide.roughness));
            let weight = square(tap_weight(centre, offset, guide.normal, plane, 0.5 * falloff)) * alike;
            let light = blur_specular[tap];
            blurred.specular = with_sample(blurred.specular, vec3f(unpack2x16float(light.x), bitcast<f32>(light.y)), weight);
        }
    }
    return blurred;
}
