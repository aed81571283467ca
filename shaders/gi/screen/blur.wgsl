// An edge-stopping filter along one axis. A workgroup decodes its cells once, into shared memory.
//
// It gives light under a Gaussian as wide as the cell asks, and under a wide one the surprise: by how much the new
// samples exceed the history where they were taken. That shows a change of light long before one cell's noise would.

import package::common::{
    math::{luminance, square},
    packing::unpack_rgb9e5,
    view::{PERSPECTIVE, is_sky, view},
};
import package::gi::screen::{
    chain::{cell_point, cell_width, clamp_cell, load_guide},
    response::{MOST_SIGMA, sigma_of},
    samples::{Sample, load_sample, past_history},
    texels::{Guide, MATTE, unpack_history},
};

// A world ray is far noisier than a fan.
@if(!unfiltered && world_rays) const BLUR_RADIUS = 12;
@if(!unfiltered && !world_rays) const BLUR_RADIUS = 6;
@if(unfiltered) const BLUR_RADIUS = 0;
@if(vertical) const BLUR_AXIS = vec2i(0, 1);
@if(!vertical) const BLUR_AXIS = vec2i(1, 0);
// A workgroup filters this many lines of this many cells.
const BLUR_LINES = 2u;
const BLUR_LENGTH = 64u;
const BLUR_THREADS = BLUR_LINES * BLUR_LENGTH;
const LOADED_LENGTH = BLUR_LENGTH + u32(2 * BLUR_RADIUS);
const BLUR_CELLS = BLUR_LINES * LOADED_LENGTH;
@if(vertical) const BLUR_TILE = vec2u(BLUR_LINES, BLUR_LENGTH);
@if(!vertical) const BLUR_TILE = vec2u(BLUR_LENGTH, BLUR_LINES);

const WIDE_SIGMA = 8.0;
// exp(-x² / 2) is 2 to the power of this times x².
const GAUSSIAN_EXP2 = -0.7213;
// A glossy lobe's sigma, in cells per unit of roughness.
const GLOSSY_SIGMA = 5.0;
// A tap counts for nothing this many cells' widths off the surface's plane, and this many more per cell of distance.
const OFF_PLANE_CELLS = 1.5;
const OFF_PLANE_SLOPE = 0.3;
// A tap's weight halves as its normal turns by this much, as 1 - cos.
const HALF_TURN = 0.08;
// For a glossy lobe it also halves at this many times the fourth power of its roughness, plus a floor.
const GLOSSY_TURN = 2.0;
const LEAST_GLOSSY_TURN = 0.002;
// All rougher surfaces are alike.
const ROUGH = 0.5;
// A thin thing may have no sample of its own surface, and then takes the others.
const STRANGER = 1e-4;
// A wide filter would smear the edge of a shadow. So a tap loses this many stops of weight, over the root of the sigma,
// for each stop by which its history differs; at most the second number, and in full from the third as its age.
const EDGE_STOPS = 12.0;
const MOST_EDGE_STOPS = 8.0;
const EDGE_AGE = 4.0;
// The slope of the light is fitted as if the taps' variance were greater by this share of the Gaussian's.
const RIDGE = 0.15;
const MOST_SLOPE_GAIN = 0.8;

// Normal and `planar_depth`; and the rest of each sample, with its roughness beside the lean.
var<workgroup> blur_surfaces: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_diffuse: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_specular: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_leans: array<vec4f, BLUR_CELLS>;
var<workgroup> blur_surprises: array<vec4f, BLUR_CELLS>;
// The history's luminance in stops, and how far that is to be trusted.
@if(world_rays) var<workgroup> blur_levels: array<vec2f, BLUR_CELLS>;

// A measure of depth that is linear across the screen on a plane.
fn planar_depth(depth: f32) -> f32 {
    return select(-depth, 1.0 / depth, PERSPECTIVE);
}

// A place along the axis and across it, as a cell.
fn along_axis(along: i32, line: u32) -> vec2i {
    return BLUR_AXIS * along + BLUR_AXIS.yx * i32(line);
}

// The cell that a thread filters.
fn blurred_cell(tile: vec2u, thread: u32) -> vec2i {
    return vec2i(tile * BLUR_TILE) + along_axis(i32(thread % BLUR_LENGTH), thread / BLUR_LENGTH);
}

fn share_cell(tile: vec2u, index: u32) {
    let wanted = vec2i(tile * BLUR_TILE) + along_axis(i32(index % LOADED_LENGTH) - BLUR_RADIUS, index / LOADED_LENGTH);
    let cell = clamp_cell(wanted);
    let guide = load_guide(cell);
    let sample = load_sample(cell, guide);
    let present = f32(all(cell == wanted) && !is_sky(guide.depth));
    blur_surfaces[index] = vec4f(guide.normal, planar_depth(guide.depth));
    blur_diffuse[index] = sample.diffuse * present;
    blur_specular[index] = sample.specular * present;
    blur_leans[index] = vec4f(sample.lean * present, min(guide.roughness, ROUGH));
    blur_surprises[index] = sample.surprise * present;
    @if(world_rays) {
        let past = unpack_history(textureLoad(past_history, cell, 0));
        blur_levels[index] = vec2f(log2(luminance(past.diffuse) + 1e-6), saturate(past.age / EDGE_AGE));
    }
}

// Every thread of the workgroup calls this.
fn load_blur_tile(tile: vec2u, thread: u32) {
    share_cell(tile, thread);
    if thread + BLUR_THREADS < BLUR_CELLS {
        share_cell(tile, thread + BLUR_THREADS);
    }
    workgroupBarrier();
}

// A tap's distance from the cell's plane, in cells' widths, is x times its planar depth plus y times its offset plus z.
fn plane_terms(cell: vec2i, guide: Guide) -> vec3f {
    let across = cell_point(cell) * view.rays.xy + view.rays.zw;
    let per_depth = select(guide.normal.z, (guide.normal.z - dot(guide.normal.xy, across)) * guide.depth, PERSPECTIVE);
    let per_offset = dot(guide.normal.xy * view.rays.xy, vec2f(BLUR_AXIS)) * cell_width();
    return vec3f(per_depth, per_offset, -per_depth * planar_depth(guide.depth)) / (cell_width() * abs(view.rays.y));
}

// How far a tap lies on the cell's own surface.
fn surface_weight(tap: u32, offset: i32, normal: vec3f, plane: vec3f) -> f32 {
    let surface = blur_surfaces[tap];
    let aligned = exp2((dot(surface.xyz, normal) - 1.0) * (1.0 / HALF_TURN));
    let off_plane = abs(plane.x * surface.w + (plane.y * f32(offset) + plane.z));
    let tolerance = OFF_PLANE_CELLS + OFF_PLANE_SLOPE * f32(abs(offset));
    return aligned * saturate(1.0 - off_plane * (1.0 / tolerance)) + STRANGER;
}

// The stops of weight that a tap loses across an edge in the history.
fn edge_stops(centre: u32, tap: u32, sigma: f32) -> f32 {
    @if(!world_rays) return 0.0;
    @if(world_rays) {
        let strength = blur_levels[centre].y * EDGE_STOPS * inverseSqrt(sigma);
        return min(strength * blur_levels[tap].y * abs(blur_levels[tap].x - blur_levels[centre].x), MOST_EDGE_STOPS);
    }
}

// At the border of a surface all taps lie on one side, and their mean is the light of some other place. This factor
// brings it back along a fitted line. `moments` are the sums of weight times offset, its square, and luminance.
fn slope_gain(sum: vec4f, moments: vec3f, sigma: f32) -> f32 {
    let means = moments.xy / max(sum.a, 1e-20);
    let variance = means.y - means.x * means.x + RIDGE * sigma * sigma;
    let slope = (moments.z / max(luminance(sum.rgb), 1e-20) - means.x) / variance;
    return 1.0 - clamp(slope * means.x, -MOST_SLOPE_GAIN, MOST_SLOPE_GAIN);
}

// `guide` is that of the thread's own cell.
fn blur(cell: vec2i, guide: Guide, thread: u32) -> Sample {
    var sum: Sample;
    if is_sky(guide.depth) {
        return sum;
    }
    let centre = thread + (thread / BLUR_LENGTH * 2u + 1u) * u32(BLUR_RADIUS);
    let plane = plane_terms(cell, guide);
    let sigma = sigma_of(guide.blur);
    let falloff = GAUSSIAN_EXP2 / square(sigma);
    let glossy_sigma = min(GLOSSY_SIGMA * guide.roughness * sqrt(sigma / 2.0) + 0.1, MOST_SIGMA);
    let glossy_falloff = select(GAUSSIAN_EXP2 / square(glossy_sigma), falloff, guide.roughness == MATTE);
    let glossy_turn = 1.0 / (GLOSSY_TURN * square(square(guide.roughness)) + LEAST_GLOSSY_TURN);
    var moments = vec3f(0.0);
    for (var offset = -BLUR_RADIUS; offset <= BLUR_RADIUS; offset++) {
        let tap = u32(i32(centre) + offset);
        let squared = f32(offset * offset);
        let on_surface = surface_weight(tap, offset, guide.normal, plane);
        let weight = on_surface * exp2(falloff * squared - edge_stops(centre, tap, sigma));
        let diffuse = blur_diffuse[tap];
        sum.diffuse += diffuse * weight;
        sum.lean += blur_leans[tap].xyz * weight;
        moments += vec3f(diffuse.a, diffuse.a * f32(offset), luminance(diffuse.rgb)) * (weight * f32(offset));

        let alike = saturate(1.0 - 4.0 * abs(blur_leans[tap].w - min(guide.roughness, ROUGH)));
        let turned = (dot(blur_surfaces[tap].xyz, guide.normal) - 1.0) * glossy_turn;
        sum.specular += blur_specular[tap] * (on_surface * alike * exp2(glossy_falloff * squared + turned));
        sum.surprise += blur_surprises[tap] * (on_surface * exp2(GAUSSIAN_EXP2 / square(WIDE_SIGMA) * squared));
    }
    @if(world_rays) {
        let gain = slope_gain(sum.diffuse, moments, sigma);
        sum.diffuse *= vec4f(vec3f(gain), 1.0);
        sum.lean *= gain;
    }
    return sum;
}
