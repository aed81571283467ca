// Finds the lights whose range reaches the surfaces of a workgroup's tile.

import package::common::view::{is_sky, view, view_position};
import package::scene::lights::{lighting, lights};

const TILE = 16u;
// Lights are culled in batches of one per thread.
const BATCH = TILE * TILE;
const BATCH_WORDS = BATCH / 32u;

// The bits of the nearest and the farthest depth: positive floats order as their bits do.
var<workgroup> tile_near: atomic<u32>;
var<workgroup> tile_far: atomic<u32>;
var<workgroup> reaching: array<atomic<u32>, BATCH_WORDS>;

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

// Sets the bits of `reaching` for the lights from `first` on.
fn cull_batch(thread: u32, tile: vec2u, first: u32) {
    workgroupBarrier();
    if thread < BATCH_WORDS {
        atomicStore(&reaching[thread], 0u);
    }
    workgroupBarrier();
    let near = bitcast<f32>(atomicLoad(&tile_near));
    let far = bitcast<f32>(atomicLoad(&tile_far));
    if first + thread < lighting.light_count && near <= far {
        let left_bottom = vec2f(vec2u(tile.x, tile.y + 1u) * TILE);
        let right_top = vec2f(vec2u(tile.x + 1u, tile.y) * TILE);
        let low = min(view_position(left_bottom, near), view_position(left_bottom, far));
        let high = max(view_position(right_top, near), view_position(right_top, far));
        let light = lights[first + thread];
        let centre = (view.view_from_world * vec4f(light.position, 1.0)).xyz;
        let gap = (centre - clamp(centre, low, high)) * light.inverse_range;
        if dot(gap, gap) < 1.0 {
            atomicOr(&reaching[thread / 32u], 1u << (thread % 32u));
        }
    }
    workgroupBarrier();
}
