// Finds the lamps whose range reaches the surfaces of a workgroup's tile.

import package::common::view::{is_sky, view, view_position};
import package::scene::lights::{Light, lighting, lights};

const TILE = 16u;
// Lamps are culled in batches of one per thread.
const BATCH = TILE * TILE;
const BATCH_WORDS = BATCH / 32u;
// The lamps that remain are copied to shared memory, because each read of a storage buffer checks its bounds at more
// cost than the test that rejects a lamp. Room for more than this would let fewer workgroups run at once.
@if(!crowded) const HAND = 64u;
// A crowd's lamps are weighed against the others of their hand, so there a larger one saves more than it costs.
@if(crowded) const HAND = 128u;

// The bits of the nearest and the farthest depth: positive floats order as their bits do.
var<workgroup> tile_near: atomic<u32>;
var<workgroup> tile_far: atomic<u32>;
var<workgroup> reaching_bits: array<atomic<u32>, BATCH_WORDS>;
// The batch's lamps that reach the tile, in the scene's order, so that their sum rounds alike in every run.
var<workgroup> reaching: array<u32, BATCH>;
var<workgroup> reaching_count: u32;
var<workgroup> hand: array<array<vec4f, 3>, HAND>;

// Every thread of the workgroup calls this, then `cull_batch`, and then `deal_hand`.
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

// May be called after a barrier that follows `measure_tile`.
fn has_surfaces() -> bool {
    return atomicLoad(&tile_far) != 0u;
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

// How many lamps before this thread's reach the tile.
fn reaching_before(thread: u32) -> u32 {
    var sum = countOneBits(atomicLoad(&reaching_bits[thread / 32u]) & ((1u << (thread % 32u)) - 1u));
    for (var word = 0u; word < thread / 32u; word++) {
        sum += countOneBits(atomicLoad(&reaching_bits[word]));
    }
    return sum;
}

// Fills `reaching` from the lamps that start at `first`, and returns how many it holds. It has one `return`, or FXC
// would take the count for one that varies among threads.
fn cull_batch(thread: u32, tile: vec2u, first: u32) -> u32 {
    var count = lighting.light_count - lighting.sun_count;
    // The probes of a crowd find the lamps that are out of range too, and one hand costs them less than culling does.
    @if(crowded) if count <= HAND {
        reaching[thread] = thread;
    } else {
        count = keep_reaching(thread, tile, first);
    }
    @if(!crowded) count = keep_reaching(thread, tile, first);
    return count;
}

fn keep_reaching(thread: u32, tile: vec2u, first: u32) -> u32 {
    if thread < BATCH_WORDS {
        atomicStore(&reaching_bits[thread], 0u);
    }
    let index = lighting.sun_count + first + thread;
    let light = lights[min(index, lighting.light_count - 1u)];
    workgroupBarrier();
    let reaches = index < lighting.light_count && reaches_tile(light, tile);
    if reaches {
        atomicOr(&reaching_bits[thread / 32u], 1u << (thread % 32u));
    }
    workgroupBarrier();
    if reaches || thread == BATCH - 1u {
        let place = reaching_before(thread);
        reaching[place] = first + thread;
        if thread == BATCH - 1u {
            reaching_count = place + u32(reaches);
        }
    }
    return workgroupUniformLoad(&reaching_count);
}

// Copies `count` lamps of `reaching`, from `start` on, for `light_in_hand`.
fn deal_hand(thread: u32, start: u32, count: u32) {
    if start > 0u {
        workgroupBarrier();
    }
    if thread < count {
        let light = lights[lighting.sun_count + reaching[start + thread]];
        hand[thread] = array(
            vec4f(light.position, light.inverse_range),
            vec4f(light.direction, light.spot_scale),
            vec4f(light.intensity, light.spot_offset),
        );
    }
    workgroupBarrier();
}

fn light_in_hand(place: u32) -> Light {
    let rows = hand[place];
    return Light(rows[0].xyz, rows[0].w, rows[1].xyz, rows[1].w, rows[2].xyz, rows[2].w);
}
