// One thread per slot: takes in the cell's rays, frees it if it has expired, and orders its rays for the next frame.

import package::common::{packing::unpack_direction, random::{random, seed_random}, view::view};
import package::gi::hybrid::{
    cache::{VISIT, WALL_TRIAL_FRAMES, cache, claimed_hit, ray_records, result_record},
    world::world,
};

// A cell's light counts for at most this many rays against new ones, and for this share of that a frame later. Rays
// average many cells, so a cell's noise matters less than how soon a bounce passes through it.
const REMEMBERED_RAYS = 4.0;
const LIGHT_DECAY = 0.8;
const MOST_RAYS_PER_CELL = 15u;
// Rounding by chance overshoots at times, so only this share of the budget is planned.
const PLANNED_SHARE = 0.95;
// A cell's wish for rays is its importance to this power, plus a floor, in this many steps to 1.
const IMPORTANCE_POWER = 0.7;
const LEAST_WISH = 0.1;
const WISH_STEPS = 64.0;
// The weight of a frame's visits in a cell's importance, and the share of that which its rays pass on.
const IMPORTANCE_ALPHA = 0.3;
const PASSED_ON = 0.5;

// A workgroup adds up its wishes and rays first: thousands of threads adding to one counter would queue.
var<workgroup> group_wishes: atomic<u32>;
var<workgroup> group_rays: atomic<u32>;
var<workgroup> group_first_ray: u32;

fn free_slot(slot: u32) {
    let cell = &cache.cells[slot];
    atomicStore(&cache.keys[slot], 0u);
    (*cell).rays = 0u;
    (*cell).light = vec4f(0.0);
    (*cell).wall = vec4f(0.0);
    (*cell).importance = 0.0;
    atomicStore(&(*cell).wall_expiry, 0u);
}

fn take_in_light(slot: u32) {
    let cell = &cache.cells[slot];
    let rays = (*cell).rays;
    let kept = min(max((*cell).light.a * LIGHT_DECAY, min((*cell).light.a, 0.1)), REMEMBERED_RAYS);
    var sum = vec4f((*cell).light.rgb * view.history_exposure, 1.0) * kept;
    // A loop of fixed length fetches all its results at once.
    for (var index = 0u; index < MOST_RAYS_PER_CELL; index++) {
        sum += select(vec4f(0.0), bitcast<vec4f>(ray_records[result_record(rays / 16u + index)]), index < rays % 16u);
    }
    (*cell).light = vec4f(sum.rgb / max(sum.a, 1e-6), sum.a);
}

fn take_in_hits(slot: u32) {
    let cell = &cache.cells[slot];
    let claim = atomicExchange(&(*cell).claim, 0u);
    let wall_claim = atomicExchange(&(*cell).wall_claim, 0u);
    let visits = f32(atomicExchange(&(*cell).visits, 0u)) / VISIT;
    (*cell).importance = mix((*cell).importance, visits, select(IMPORTANCE_ALPHA, 1.0, (*cell).importance == 0.0));
    let origin = select((*cell).origin, claimed_hit(claim), claim != 0u);
    (*cell).origin = origin;
    if wall_claim != 0u && atomicLoad(&(*cell).wall_expiry) <= view.frame {
        let hit = claimed_hit(wall_claim);
        let normal = unpack_direction(hit.w, 16u);
        let wall = vec4f(normal, -dot(normal, bitcast<vec3f>(hit.xyz)));
        // The cell is the side that its rays start from.
        (*cell).wall = select(-wall, wall, dot(wall, vec4f(bitcast<vec3f>(origin.xyz), 1.0)) >= 0.0);
        atomicStore(&(*cell).wall_expiry, view.frame + WALL_TRIAL_FRAMES);
    }
}

// Every thread of the workgroup calls this.
fn update_slot(slot: u32, thread: u32) {
    let now = view.frame & 1u;
    if thread == 0u {
        atomicStore(&group_wishes, 0u);
        atomicStore(&group_rays, 0u);
    }
    let all_wishes = f32(atomicLoad(&cache.counters[now ^ 1u].wishes)) / WISH_STEPS;
    let key = atomicLoad(&cache.keys[slot]);
    let expiry = atomicLoad(&cache.cells[slot].expiry);
    let alive = key != 0u && expiry > view.frame;
    workgroupBarrier();

    var wanted = 0u;
    var place = 0u;
    var passed_on = 0.0;
    if key != 0u {
        take_in_light(slot);
        take_in_hits(slot);
    }
    if alive {
        seed_random(vec2u(key, 0u), view.frame);
        let importance = cache.cells[slot].importance;
        let wish = pow(importance + 1e-9, IMPORTANCE_POWER) + LEAST_WISH;
        // In the first frame nothing is known of the other cells.
        let rays_per_wish = select(f32(world.cache_rays) / all_wishes, 1.0, all_wishes == 0.0);
        let rays = min(PLANNED_SHARE * rays_per_wish * wish, f32(MOST_RAYS_PER_CELL));
        wanted = min(u32(rays + random()), MOST_RAYS_PER_CELL);
        passed_on = PASSED_ON * importance / rays;
        place = atomicAdd(&group_rays, wanted);
        atomicAdd(&group_wishes, u32(wish * WISH_STEPS));
    } else if key != 0u {
        free_slot(slot);
    }
    workgroupBarrier();
    if thread == 0u {
        group_first_ray = atomicAdd(&cache.counters[now].rays, atomicLoad(&group_rays));
        atomicAdd(&cache.counters[now].wishes, atomicLoad(&group_wishes));
    }
    workgroupBarrier();

    if alive {
        let first = min(group_first_ray + place, world.cache_rays);
        let count = min(wanted, world.cache_rays - first);
        for (var index = 0u; index < count; index++) {
            ray_records[first + index] = vec4u(slot, index, expiry, bitcast<u32>(passed_on));
        }
        cache.cells[slot].rays = first * 16u + count;
    }
}
