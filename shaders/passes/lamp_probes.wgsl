// Chooses the few pixels of a tile that look at every lamp on behalf of the others.
//
// Each quarter of the tile has four, on a grid. Its corner stays. The others move to the pixels that lie farthest in
// front of and behind the surface through the corners, and to the one that is turned farthest from it. Where no pixel
// stands out, the corners and the middle four are enough.

import package::common::view::{PERSPECTIVE, is_sky, pixel_size};
import package::passes::light_tiles::{BATCH, TILE};

// The number of each kind's first probe. The quarters follow in order.
const CORNER_PROBES = 0u;
const TURNED_PROBES = 4u;
const FRONT_PROBES = 8u;
const BACK_PROBES = 12u;
const QUARTERS = 4u;
const FEWEST_PROBES = 8u;
const MOST_PROBES = 16u;
// The grid's step in pixels.
const PROBE_STEP = (TILE - 1u) / 3u;
// A pixel draws a probe if it is this many of its widths off that surface, or if one less the cosine to it is this.
const LEAST_RELIEF = 4.0;
const LEAST_TURN = 0.1;
// The bits of a claim that name its thread. The rest are those of a positive float, its strength.
const CLAIMANT = BATCH - 1u;

struct Probe {
    position: vec3f,
    // How far the next probe is along the surface. Negative on the sky.
    spacing: f32,
    flat_normal: vec3f,
    thread: u32,
}

// A thread's share of the probes' work: one probe, and every `crews`th lamp from lamp `crew` on.
struct Duty {
    probe: u32,
    crew: u32,
    crews: u32,
}

// Each corner's flat normal and planar depth.
var<workgroup> corner_surfaces: array<vec4f, QUARTERS>;
var<workgroup> claims: array<atomic<u32>, MOST_PROBES>;
var<workgroup> probe_count: atomic<u32>;
var<workgroup> probes: array<Probe, MOST_PROBES>;

fn place_in_tile(thread: u32) -> vec2u {
    return vec2u(thread % TILE, thread / TILE);
}

// The weights that interpolate between the tile's corners.
fn corner_weights(thread: u32) -> vec4f {
    let after = vec2f(place_in_tile(thread)) * (1.0 / f32(TILE - 1u));
    let before = 1.0 - after;
    return vec4f(before.x, after.x, before.x, after.x) * vec4f(before.yy, after.yy);
}

// Turns depth into a number that is linear across the picture of a plane, and back.
fn planar_depth(depth: f32) -> f32 {
    return select(depth, 1.0 / depth, PERSPECTIVE);
}

// `inward` counts pixels from the quarter's corner.
fn start_on_grid(thread: u32, quarter: u32, inward: vec2u, surface: vec4f) {
    let is_inner = inward == vec2u(PROBE_STEP);
    if all(is_inner | (inward == vec2u(0u))) {
        let on_edge = select(CORNER_PROBES, BACK_PROBES, is_inner.y);
        let first = select(on_edge, select(FRONT_PROBES, TURNED_PROBES, is_inner.y), is_inner.x);
        atomicStore(&claims[first + quarter], thread);
        if first == CORNER_PROBES {
            corner_surfaces[quarter] = surface;
            atomicStore(&probe_count, FEWEST_PROBES);
        }
    }
}

fn claim_probe(probe: u32, thread: u32, strength: f32, least: f32) {
    if strength > least {
        // The thread replaces the lowest bits. With a mask, FXC makes invalid code if `strength` is an `abs`.
        atomicMax(&claims[probe], (bitcast<u32>(strength) | CLAIMANT) - (CLAIMANT - thread));
        atomicStore(&probe_count, MOST_PROBES);
    }
}

// Every thread of the workgroup calls this. `probes` may be read after the next barrier.
fn place_probes(thread: u32, depth: f32, position: vec3f, flat_normal: vec3f, to_eye: vec3f) {
    let place = place_in_tile(thread);
    let is_far = place >= vec2u(TILE / 2u);
    let quarter = u32(is_far.x) + 2u * u32(is_far.y);
    start_on_grid(thread, quarter, select(place, TILE - 1u - place, is_far), vec4f(flat_normal, planar_depth(depth)));
    workgroupBarrier();

    if !is_sky(depth) {
        let corners = vec4f(corner_surfaces[0].w, corner_surfaces[1].w, corner_surfaces[2].w, corner_surfaces[3].w);
        let relief = (depth - planar_depth(dot(corners, corner_weights(thread)))) / pixel_size(depth);
        claim_probe(select(FRONT_PROBES, BACK_PROBES, relief > 0.0) + quarter, thread, abs(relief), LEAST_RELIEF);
        claim_probe(TURNED_PROBES + quarter, thread, 1.0 - dot(flat_normal, corner_surfaces[quarter].xyz), LEAST_TURN);
    }
    workgroupBarrier();

    let spacing = f32(PROBE_STEP) * pixel_size(depth) / max(dot(flat_normal, to_eye), 1e-3);
    for (var first = 0u; first < MOST_PROBES; first += QUARTERS) {
        if (atomicLoad(&claims[first + quarter]) & CLAIMANT) == thread {
            probes[first + quarter] = Probe(position, select(spacing, -1.0, is_sky(depth)), flat_normal, thread);
        }
    }
}

fn duty_of(thread: u32) -> Duty {
    let count = atomicLoad(&probe_count);
    let shift = firstTrailingBit(count);
    return Duty(thread & (count - 1u), thread >> shift, BATCH >> shift);
}
