// One thread per slot: takes in the cell's rays, frees it if it has expired, and orders its rays for the next frame.

import package::common::{random::{random, seed_random}, view::view};
import package::gi::hybrid::{cache::{RECORD_BITS, cache, hit_record, ray_records, result_record}, world::world};

// A cell's light counts for at most this many rays against new ones. Rays average many cells, so a cell's noise
// matters less than how soon a bounce passes through it.
const REMEMBERED_RAYS = 4.0;
const MOST_RAYS_PER_CELL = 8u;
// Rounding by chance overshoots at times, so only this share of the budget is planned.
const PLANNED_SHARE = 0.95;

// A workgroup adds up its cells and rays first: thousands of threads adding to one counter would queue.
var<workgroup> group_cells: atomic<u32>;
var<workgroup> group_rays: atomic<u32>;
var<workgroup> group_first_ray: u32;

fn free_slot(slot: u32) {
    atomicStore(&cache.cells[slot].key, 0u);
    atomicStore(&cache.cells[slot].claim, 0u);
    cache.cells[slot].rays = 0u;
    cache.cells[slot].light = vec4f(0.0);
}

fn take_in_rays(slot: u32) {
    let cell = &cache.cells[slot];
    let rays = (*cell).rays;
    let claim = atomicLoad(&(*cell).claim);
    var sum = vec4f((*cell).light.rgb * view.history_exposure, 1.0) * min((*cell).light.a, REMEMBERED_RAYS);
    // A loop of fixed length fetches all its results at once.
    for (var index = 0u; index < MOST_RAYS_PER_CELL; index++) {
        sum += select(vec4f(0.0), vec4f(bitcast<vec3f>(ray_records[result_record(rays / 16u + index)].xyz), 1.0), index < rays % 16u);
    }
    if claim != 0u {
        (*cell).origin = ray_records[hit_record(claim & ((1u << RECORD_BITS) - 1u))];
    }
    (*cell).light = vec4f(sum.rgb / max(sum.a, 1.0), sum.a);
    atomicStore(&(*cell).claim, 0u);
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(local_invocation_index) thread: u32) {
    let now = view.frame & 1u;
    let slot = id.x;
    if slot == 0u {
        atomicStore(&cache.counters[now ^ 1u].added, 0u);
    }
    if thread == 0u {
        atomicStore(&group_cells, 0u);
        atomicStore(&group_rays, 0u);
    }
    let cells = atomicLoad(&cache.counters[now ^ 1u].kept) + atomicLoad(&cache.counters[now].added);
    let key = atomicLoad(&cache.cells[slot].key);
    let expiry = atomicLoad(&cache.cells[slot].expiry);
    let alive = key != 0u && expiry > view.frame;
    workgroupBarrier();

    var wanted = 0u;
    var place = 0u;
    if alive {
        take_in_rays(slot);
        seed_random(vec2u(key, 0u), view.frame);
        wanted = min(u32(PLANNED_SHARE * f32(world.cache_rays) / f32(cells) + random()), MOST_RAYS_PER_CELL);
        place = atomicAdd(&group_rays, wanted);
        atomicAdd(&group_cells, 1u);
    } else if key != 0u {
        free_slot(slot);
    }
    workgroupBarrier();
    if thread == 0u {
        group_first_ray = atomicAdd(&cache.counters[now].rays, atomicLoad(&group_rays));
        atomicAdd(&cache.counters[now].kept, atomicLoad(&group_cells));
    }
    workgroupBarrier();

    if alive {
        let first = min(group_first_ray + place, world.cache_rays);
        let count = min(wanted, world.cache_rays - first);
        for (var index = 0u; index < count; index++) {
            ray_records[first + index] = vec4u(slot, index, expiry, 0u);
        }
        cache.cells[slot].rays = first * 16u + count;
    }
}
