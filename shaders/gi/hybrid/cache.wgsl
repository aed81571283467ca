// A hash grid of the indirect light on the surfaces that rays hit. Paths end in it, and it holds their further bounces.
//
// A cell is keyed by its place, its size and the side its surface faces. It casts its own rays from a point that some
// ray has really hit, so a cell that no ray can reach, behind a wall, never holds light.

import package::common::{
    packing::pack_direction,
    random::{hash, random},
    view::{PERSPECTIVE, view, view_height},
};
import package::gi::hybrid::world::world;

const CACHE_CELLS = 65536u;
// A key lies within this many slots of its hash.
const PROBES = 8u;
// A cell lives this many frames after a ray from the screen hits it, and `BOUNCE_FRAMES` fewer per bounce in between.
// So cells that only keep each other alive die out.
const LIFETIME = 48u;
const BOUNCE_FRAMES = 2u;
// A claim is a random priority above the index of the ray's record.
const RECORD_BITS = 22u;

struct CacheCell {
    // 0 for a free slot.
    key: atomic<u32>,
    // The frame in which it expires.
    expiry: atomic<u32>,
    // The greatest claim on being the next `origin`.
    claim: atomic<u32>,
    // The first of its rays in flight, times 16, plus their number.
    rays: u32,
    // Mean incoming radiance, and the number of rays behind it.
    light: vec4f,
    // A point just off the surface, and its packed normal.
    origin: vec4u,
}

// Frames take turns to fill one and read the other.
struct Counters {
    // Cells that were kept by the frame's update, and cells that its rays added.
    kept: atomic<u32>,
    added: atomic<u32>,
    rays: atomic<u32>,
}

struct Cache {
    counters: array<Counters, 2>,
    cells: array<CacheCell, CACHE_CELLS>,
}

var<storage, read_write> cache: Cache;
// Three stretches: each cache ray's slot, number and expiry; the light it found; the point each claiming ray hit.
var<storage, read_write> ray_records: array<vec4u>;

fn result_record(ray: u32) -> u32 {
    return world.cache_rays + ray;
}

fn hit_record(ray: u32) -> u32 {
    return 2u * world.cache_rays + ray;
}

// Sizes are powers of two of `unit`, dithered so that a moving camera hands over gradually.
fn cache_cell_size(position: vec3f, unit: f32) -> f32 {
    let wanted = world.cache_cell * select(view_height(1.0), distance(position, view.world_from_view[3].xyz), PERSPECTIVE);
    return unit * exp2(max(floor(log2(wanted / unit) + 0.375 + 0.25 * random()), -16.0));
}

fn cache_key(position: vec3f, normal: vec3f, size: f32) -> u32 {
    let place = bitcast<vec3u>(vec3i(floor(position / size)));
    let lean = abs(normal);
    let axis = select(select(2u, 1u, lean.y >= lean.z), 0u, lean.x >= max(lean.y, lean.z));
    let side = 2u * axis + u32(dot(normal, vec3f(vec3u(0u, 1u, 2u) == vec3u(axis))) < 0.0);
    return max(hash(place.x + hash(place.y + hash(place.z + hash((bitcast<u32>(size) & ~7u) + side)))), 1u);
}

// CACHE_CELLS if the key is not there.
fn find_slot(key: u32) -> u32 {
    for (var probe = 0u; probe < PROBES; probe++) {
        let slot = (key + probe) % CACHE_CELLS;
        if atomicLoad(&cache.cells[slot].key) == key {
            return slot;
        }
    }
    return CACHE_CELLS;
}

// CACHE_CELLS if there is no room.
fn add_slot(key: u32) -> u32 {
    for (var probe = 0u; probe < PROBES; probe++) {
        let slot = (key + probe) % CACHE_CELLS;
        let result = atomicCompareExchangeWeak(&cache.cells[slot].key, 0u, key);
        if result.exchanged {
            atomicAdd(&cache.counters[view.frame & 1u].added, 1u);
        }
        if result.exchanged || result.old_value == key {
            return slot;
        }
    }
    return CACHE_CELLS;
}

// Mean incoming radiance in RGB; in alpha, 0 if the cell has none yet.
fn cached_light(slot: u32) -> vec4f {
    return select(vec4f(0.0), cache.cells[slot % CACHE_CELLS].light * view.history_exposure, slot < CACHE_CELLS);
}

// Keeps the key's cell alive until `expiry`, adding it if need be, and offers it a point to cast rays from. The point
// that wins does not depend on the order in which threads come. Returns the slot.
fn visit_cell(key: u32, origin: vec3f, normal: vec3f, ray: u32, expiry: u32) -> u32 {
    var slot = find_slot(key);
    if slot == CACHE_CELLS && expiry > view.frame + BOUNCE_FRAMES {
        slot = add_slot(key);
    }
    if slot < CACHE_CELLS {
        let claim = (max(u32(random() * 1024.0), 1u) << RECORD_BITS) | ray;
        if claim > atomicLoad(&cache.cells[slot].claim) {
            atomicMax(&cache.cells[slot].claim, claim);
            ray_records[hit_record(ray)] = vec4u(bitcast<vec3u>(origin), pack_direction(normal, 16u));
        }
        if expiry > atomicLoad(&cache.cells[slot].expiry) {
            atomicMax(&cache.cells[slot].expiry, expiry);
        }
    }
    return slot;
}
