// Finds the lights whose range reaches the surfaces of a workgroup's tile.

import package::common::view::{is_sky, view, view_position};
import package::scene::lights::{Light, lighting, lights};

const TILE = 16u;
// Lights are culled in batches of one per thread.
const BATCH = TILE * TILE;
const BATCH_WORDS = BATCH / 32u;

// The bits of the nearest and the farthest depth: positive floats order as their bits do.
var<workgroup> tile_near: atomic<u32>;
var<workgroup> tile_far: atomic<u32>;
var<workgroup> reaching_bits: array<atomic<u32>, BATCH_WORDS>;
// The batch's lights that reach the tile, in the scene's order, so that their sum rounds alike in every run.
var<workgroup> reaching: array<u32, BATCH>;

// Every thread of the workgroup calls this, and then `cull_batch`.
fn measure_tile(thread: u32, depth: f32) {
    if thread == 0u {
        atomicStore(&tile_near, 0x7f000000u);
        atomicStore(&tile_far, 0u);
    }
    workgroupBarrier();
    if !is_sky(depth) {
        atomicMin(&tile_near, bitcast<u32>(depth));
        atomicMax(&tile_far, bitcast<u32>(depth));
    }
}

fn reaches_tile(light: Light, tile: vec2u) -> bool {
    let near = bitcast<f32>(atomicLoad(&tile_near));
    let far = bitcast<f32>(atomicLoad(&tile_far));
    let left_bottom = vec2f(vec2u(tile.x, tile.y + 1u) * TILE);
    let right_top = vec2f(vec2u(tile.x + 1u, tile.y) * TILE);
    let low = min(view_position(left_bottom, near), view_position(left_bottom, far));
    let high = max(view_position(right_top, near), view_position(right_top, far));
    let centre = (view.view_from_world * vec4f(light.position, 1.0)).xyz;
    let gap = (centre - clamp(centre, low, high)) * light.inverse_range;
    return near <= far && dot(gap, gap) < 1.0;
}

// How many of the batch's first `count` lights reach the tile.
fn reaching_among(count: u32) -> u32 {
    var sum = 0u;
    for (var word = 0u; word < BATCH_WORDS; word++) {
        sum += countOneBits(extractBits(atomicLoad(&reaching_bits[word]), 0u, count - min(count, 32u * word)));
    }
    return sum;
}

// Fills `reaching` from the lights that start at `first`, and returns how many it holds.
fn cull_batch(thread: u32, tile: vec2u, first: u32) -> u32 {
    if thread < BATCH_WORDS {
        atomicStore(&reaching_bits[thread], 0u);
    }
    let index = min(first + thread, lighting.light_count - 1u);
    workgroupBarrier();
    let reaches = first + thread == index && reaches_tile(lights[index], tile);
    if reaches {
        atomicOr(&reaching_bits[thread / 32u], 1u << (thread % 32u));
    }
    workgroupBarrier();
    if reaches {
        reaching[reaching_among(thread)] = index;
    }
    let count = reaching_among(BATCH);
    workgroupBarrier();
    return count;
}
