// One thread per slot: takes in the cell's rays, frees it if it has expired, and orders its rays for the next frame.

import package::common::{random::{random, seed_random}, view::view};
import package::gi::hybrid::{cache::{RECORD_BITS, cache, hit_record, ray_records, result_record}, world::world};

// A cell's light counts for at most this many rays against new ones. Rays average many cells, so a cell's noise
// matters less than how soon a bounce passes through it.
const REMEMBERED_RAYS = 4.0;
const MOST_RAYS_PER_CELL = 12.0;
// Rounding by chance overshoots at times, so only this share of the budget is planned.
const PLANNED_SHARE = 0.95;

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let now = view.frame & 1u;
    if id.x == 0u {
        atomicStore(&cache.counters[now ^ 1u].added, 0u);
    }
    let cell = &cache.cells[id.x];
    let key = atomicLoad(&(*cell).key);
    if key == 0u {
        return;
    }
    if atomicLoad(&(*cell).expiry) <= view.frame {
        atomicStore(&(*cell).key, 0u);
        atomicStore(&(*cell).claim, 0u);
        (*cell).rays = 0u;
        (*cell).light = vec4f(0.0);
        return;
    }

    let remembered = min((*cell).light.a, REMEMBERED_RAYS);
    var sum = vec4f((*cell).light.rgb * view.history_exposure, 1.0) * remembered;
    for (var index = 0u; index < (*cell).rays % 16u; index++) {
        sum += vec4f(bitcast<vec3f>(ray_records[result_record((*cell).rays / 16u + index)].xyz), 1.0);
    }
    (*cell).light = vec4f(sum.rgb / max(sum.a, 1.0), sum.a);

    let claim = atomicExchange(&(*cell).claim, 0u);
    if claim != 0u {
        (*cell).origin = ray_records[hit_record(claim & ((1u << RECORD_BITS) - 1u))];
    }

    let cells = atomicLoad(&cache.counters[now ^ 1u].kept) + atomicLoad(&cache.counters[now].added);
    atomicAdd(&cache.counters[now].kept, 1u);
    seed_random(vec2u(key, 0u), view.frame);
    let wanted = u32(min(PLANNED_SHARE * f32(world.cache_rays) / f32(cells), MOST_RAYS_PER_CELL) + random());
    let first = min(atomicAdd(&cache.counters[now].rays, wanted), world.cache_rays);
    let count = min(wanted, world.cache_rays - first);
    for (var index = 0u; index < count; index++) {
        ray_records[first + index] = vec4u(id.x, index, atomicLoad(&(*cell).expiry), 0u);
    }
    (*cell).rays = first * 16u + count;
}
