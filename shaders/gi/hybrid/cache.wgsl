// A hash grid of the indirect light on the surfaces that rays hit. Paths end in it, and it holds their further bounces.
//
// A cell is keyed by its place, its size and the side its surface faces. It casts its own rays from a point that some
// ray has really hit, so a cell that no ray can reach, behind a wall, never holds light. Where rays reach both sides
// of a wall within one cell, the cell learns the wall's plane, and what lies behind that has a cell of its own.

import package::common::{
    math::luminance,
    packing::pack_direction,
    random::{hash, random},
    view::{PERSPECTIVE, view, view_height},
};
import package::gi::hybrid::world::world;

const CACHE_CELLS = 65536u;
const NO_SLOT = CACHE_CELLS;
// A key lies within this many slots of its hash.
const PROBES = 8u;
// A cell lives this many frames after a ray from the screen hits it, and `BOUNCE_FRAMES` fewer per bounce in between.
// So cells that only keep each other alive die out.
const LIFETIME = 48u;
const BOUNCE_FRAMES = 2u;
// A claim is a priority of ten bits above the index of the ray's record.
const RECORD_BITS = 22u;
const MOST_PRIORITY = 1023.0;
const PRIORITY_PER_STOP = 32.0;
const WEIGHTED = true;
// As a ray's record: it reads the cache and leaves it as it is.
const NO_RECORD = 0xffffffffu;
// A ray from the screen adds this to the `visits` of the cell that it hits.
const VISIT = 256.0;

// A place has at most this many walls between it and its first cell.
const MOST_WALLS = 2u;
// A surface may be a wall if it is hit within this many cells' widths.
const WALL_REACH = 1.5;
// A wall is kept for this many frames after the light on its two sides has differed by this factor.
const WALL_FRAMES = 48u;
const WALL_CONTRAST = 2.0;
// A new wall has this many frames to show that.
const WALL_TRIAL_FRAMES = 6u;

struct CacheCell {
    // The frame in which it expires.
    expiry: atomic<u32>,
    // The greatest claims on being the next `origin` and the next `wall`.
    claim: atomic<u32>,
    wall_claim: atomic<u32>,
    // The frame until which `wall` stays.
    wall_expiry: atomic<u32>,
    // Mean incoming radiance, and the number of rays behind it.
    light: vec4f,
    // A plane that is negative behind the wall, or zero.
    wall: vec4f,
    // A point just off the surface, and its packed normal.
    origin: vec4u,
    // How much this frame's hits on it matter to the screen, and the running mean of that.
    visits: atomic<u32>,
    importance: f32,
    // The first of its rays in flight, times 16, plus their number.
    rays: u32,
}

// Frames take turns to fill one and read the other.
struct Counters {
    // The sum of the cells' wishes for rays, and the rays that they were given.
    wishes: atomic<u32>,
    rays: atomic<u32>,
}

struct Cache {
    counters: array<Counters, 2>,
    // 0 for a free slot.
    keys: array<atomic<u32>, CACHE_CELLS>,
    cells: array<CacheCell, CACHE_CELLS>,
}

var<storage, read_write> cache: Cache;
// Three stretches: each cache ray's order; the light it found; the point that each ray hit, and the normal there.
var<storage, read_write> ray_records: array<vec4u>;

fn result_record(ray: u32) -> u32 {
    return world.cache_rays + ray;
}

fn hit_record(ray: u32) -> u32 {
    return 2u * world.cache_rays + ray;
}

fn record_hit(ray: u32, position: vec3f, normal: vec3f) {
    ray_records[hit_record(ray)] = vec4u(bitcast<vec3u>(position), pack_direction(normal, 16u));
}

// The greatest claim wins, whatever the order in which threads come. The greatest of weights over exponential random
// numbers is a draw in proportion to weight (Efraimidis and Spirakis 2006).
fn claim_of(weight: f32, ray: u32) -> u32 {
    let stops = log2((weight + 1e-9) / (1e-9 - log(1.0 - random())));
    return (u32(clamp(0.5 * MOST_PRIORITY + PRIORITY_PER_STOP * stops, 1.0, MOST_PRIORITY)) << RECORD_BITS) | ray;
}

fn claimed_hit(claim: u32) -> vec4u {
    return ray_records[hit_record(claim & ((1u << RECORD_BITS) - 1u))];
}

// Sizes are powers of two of `unit`, dithered so that a moving camera hands over gradually.
fn cache_cell_size(position: vec3f, unit: f32) -> f32 {
    let distance = select(view_height(1.0), distance(position, view.world_from_view[3].xyz), PERSPECTIVE);
    return unit * exp2(max(floor(log2(world.cache_cell * distance / unit) + 0.375 + 0.25 * random()), -16.0));
}

fn cache_key(position: vec3f, normal: vec3f, size: f32) -> u32 {
    let place = bitcast<vec3u>(vec3i(floor(position / size)));
    let lean = abs(normal);
    let axis = select(select(2u, 1u, lean.y >= lean.z), 0u, lean.x >= max(lean.y, lean.z));
    let side = 2u * axis + u32(dot(normal, vec3f(vec3u(0u, 1u, 2u) == vec3u(axis))) < 0.0);
    return max(hash(place.x + hash(place.y + hash(place.z + hash((bitcast<u32>(size) & ~7u) + side)))), 1u);
}

fn find_slot(key: u32) -> u32 {
    for (var probe = 0u; probe < PROBES; probe++) {
        let slot = (key + probe) % CACHE_CELLS;
        if atomicLoad(&cache.keys[slot]) == key {
            return slot;
        }
    }
    return NO_SLOT;
}

fn add_slot(key: u32) -> u32 {
    for (var probe = 0u; probe < PROBES; probe++) {
        let slot = (key + probe) % CACHE_CELLS;
        let result = atomicCompareExchangeWeak(&cache.keys[slot], 0u, key);
        if result.exchanged || result.old_value == key {
            return slot;
        }
    }
    return NO_SLOT;
}

// Mean incoming radiance in RGB; in alpha, 0 if the cell has none yet.
fn cached_light(slot: u32) -> vec4f {
    return select(vec4f(0.0), cache.cells[slot % CACHE_CELLS].light * view.history_exposure, slot != NO_SLOT);
}

fn keep_wall_between(front: u32, behind: u32) {
    let sides = vec2f(luminance(cached_light(front).rgb), luminance(cached_light(behind).rgb));
    if cached_light(behind).a > 0.0 && any(sides > WALL_CONTRAST * sides.yx) {
        atomicMax(&cache.cells[front].wall_expiry, view.frame + WALL_FRAMES);
    }
}

// Whether light and dark meet at a wall in the cell.
fn has_wall(slot: u32) -> bool {
    return atomicLoad(&cache.cells[slot % CACHE_CELLS].wall_expiry) > view.frame + WALL_TRIAL_FRAMES;
}

// The slot of the cell that holds a point. Without `adds`, or without room, it may be NO_SLOT.
fn cell_at(position: vec3f, normal: vec3f, size: f32, adds: bool) -> u32 {
    var key = cache_key(position, normal, size);
    var front = NO_SLOT;
    var slot: u32;
    for (var walls = 0u; ; walls++) {
        slot = find_slot(key);
        if slot == NO_SLOT && adds {
            slot = add_slot(key);
        }
        if front != NO_SLOT && adds {
            keep_wall_between(front, slot);
        }
        if slot == NO_SLOT || walls == MOST_WALLS || dot(cache.cells[slot].wall, vec4f(position, 1.0)) >= 0.0 {
            break;
        }
        key = max(hash(key), 1u);
        front = slot;
    }
    return slot;
}

// Keeps a cell alive until `expiry`, and offers it the ray's hit as a point to cast rays from.
fn visit_cell(slot: u32, ray: u32, expiry: u32, importance: f32) {
    if slot == NO_SLOT {
        return;
    }
    atomicMax(&cache.cells[slot].claim, claim_of(select(1.0, importance, WEIGHTED), ray));
    atomicMax(&cache.cells[slot].expiry, expiry);
    atomicAdd(&cache.cells[slot].visits, u32(importance * VISIT + random()));
}

// Offers a cell the surface that its ray hit this many cells' widths away.
fn offer_wall(slot: u32, ray: u32, widths: f32) {
    if slot != NO_SLOT && widths < WALL_REACH {
        atomicMax(&cache.cells[slot].wall_claim, claim_of(1.0, ray));
    }
}
