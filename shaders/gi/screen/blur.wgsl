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

// Normal and `planar_depth`; diffuse light and roughness; specular light, its red and green as half floats.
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

// Every thread of the workgroup calls this. One that has two cells fetches both at once, to wait for memory only once.
fn load_blur_tile(tile: vec2u, thread: u32) {
    let second = thread + BLUR_TILE * BLUR_TILE;
    if second < BLUR_CELLS {
        let fetched = array(fetch_cell(tile, thread), fetch_cell(tile, second));
        share_cell(thread, fetched[0]);
        share_cell(second, fetched[1]);
    } else {
        share_cell(thread, fetch_cell(tile, thread));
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

// How far a tap lies on the cell's own surface.
fn surface_weight(tap: u32, offset: i32, normal: vec3f, plane: vec3f) -> f32 {
    let surface = blur_surfaces[tap];
    let aligned = square(square(square(saturate(dot(surface.xyz, normal)))));
    return aligned * saturate(1.0 - abs(plane.x * surface.w + (plane.y * f32(offset) + plane.z)));
}

fn blur_taps(cell: vec2i, guide: Guide, local: vec2u, glossy: bool) -> Blurred {
    let plane = plane_terms(cell, guide);
    let falloff = GAUSSIAN_EXP2 / square(LEAST_SIGMA * exp2(log2(MOST_SIGMA / LEAST_SIGMA) * blur_share(guide.blur)));
    let glossy_falloff = GAUSSIAN_EXP2 / square(min(GLOSSY_SIGMA * guide.roughness + 0.1, MOST_SIGMA));
    var blurred: Blurred;
    for (var offset = -BLUR_RADIUS; offset <= BLUR_RADIUS; offset++) {
        let tap = local.y * BLUR_WIDTH + local.x + u32((BLUR_RADIUS + offset) * BLUR_STRIDE);
        let on_surface = surface_weight(tap, offset, guide.normal, plane);
        let light = blur_light[tap];
        blurred.diffuse = with_sample(blurred.diffuse, light.rgb, on_surface * exp2(falloff * f32(offset * offset)));
        if glossy {
            let alike = saturate(1.0 - 4.0 * abs(light.a - guide.roughness));
            let weight = square(on_surface) * alike * exp2(glossy_falloff * f32(offset * offset));
            let specular = blur_specular[tap];
            blurred.specular = with_sample(blurred.specular, vec3f(unpack2x16float(specular.x), bitcast<f32>(specular.y)), weight);
        }
    }
    return blurred;
}

// `guide` is the cell's own, and `local` its place in the tile.
fn blur(cell: vec2i, guide: Guide, local: vec2u) -> Blurred {
    // As two whole loops, neither holds the other's values in registers.
    if guide.roughness == MATTE {
        return blur_taps(cell, guide, local, false);
    }
    return blur_taps(cell, guide, local, true);
}
