// Every world ray of the frame, in one dispatch so that none waits for another. A row of workgroups is one job: the
// cache's rays; each block's diffuse ray; then a glossy ray for each cell of a block, if that cell wants one.

import package::common::{
    brdf::{Surface, sample_cosine, sample_lobe},
    math::{max3, storable},
    packing::{pack_rgb9e5, unpack_direction, unpack_rgb9e5},
    random::{hash, hilbert_index, seed_random, spread_noise},
    view::{direction_to_eye, is_sky, pixel_size, to_world, turn_to_world, view},
};
import package::gi::{
    hybrid::{
        cache::{BOUNCE_FRAMES, LIFETIME, cache, ray_records, result_record},
        shade::{NO_RECORD, WorldRay, incoming_light},
        world::{FarLight, cell_in_block, pack_far_light, world},
    },
    screen::{chain::{clamp_cell, guide_position, load_guide}, texels::{MATTE, NO_SAMPLE}},
};

var near_light: texture_2d<u32>;
var far_light: texture_storage_2d<rgba32uint, write>;
var glossy_light: texture_storage_2d<r32uint, write>;

const CACHE_JOB = 0u;
const DIFFUSE_JOB = 1u;
const GLOSSY_JOB = 2u;
const TRACE_TILE = 8u;
// Up to the first roughness every cell casts a glossy ray, up to the second every other one, and beyond it one per block.
const MIRROR_LIKE_ROUGHNESS = 0.06;
const SHARP_ROUGHNESS = 0.2;
// A ray starts this many pixels' widths off its surface, clear of the depth buffer's rounding.
const START_PIXELS = 0.1;

// A ray, and the numbers that place its sample of an emitter.
struct Job {
    ray: WorldRay,
    u: vec2f,
    wanted: bool,
}

fn cache_job(index: u32) -> Job {
    var job: Job;
    job.wanted = index < min(atomicLoad(&cache.counters[(view.frame & 1u) ^ 1u].rays), world.cache_rays);
    if job.wanted {
        let order = ray_records[index];
        let cell = &cache.cells[order.x];
        let key = atomicLoad(&(*cell).key);
        seed_random(vec2u(key, order.y), view.frame);
        let noise = spread_noise(hash(key) + order.y, view.frame);
        let normal = unpack_direction((*cell).origin.w, 16u);
        job.ray = WorldRay(bitcast<vec3f>((*cell).origin.xyz), sample_cosine(normal, noise.xy), normal, -1.0, index, order.z - BOUNCE_FRAMES);
        job.u = noise.zw;
    }
    return job;
}

fn screen_job(kind: u32, block: vec2u, cell: vec2i) -> Job {
    let guide = load_guide(cell);
    var job: Job;
    let glossy = guide.roughness < select(select(MIRROR_LIKE_ROUGHNESS, SHARP_ROUGHNESS, (kind - GLOSSY_JOB) % 2u == 0u), MATTE, kind == GLOSSY_JOB);
    job.wanted = !is_sky(guide.depth) && (kind == DIFFUSE_JOB || glossy);
    if job.wanted {
        seed_random(vec2u(cell), 2u * view.frame + u32(kind == DIFFUSE_JOB));
        let noise = spread_noise(hilbert_index(block) + 4096u * kind, view.frame);
        let position = guide_position(cell, guide);
        let normal = turn_to_world(guide.normal);
        let to_eye = turn_to_world(direction_to_eye(position));
        let on_surface = to_world(position);
        let origin = on_surface + (normal + 2.0 * to_eye) * (START_PIXELS * pixel_size(guide.depth) + 1e-6 * max3(abs(on_surface)));
        let record = world.cache_rays + ((kind - DIFFUSE_JOB) * world.blocks.y + block.y) * world.blocks.x + block.x;
        job.ray = WorldRay(origin, sample_cosine(normal, noise.xy), normal, -1.0, select(NO_RECORD, record, kind <= GLOSSY_JOB), view.frame + LIFETIME);
        job.u = noise.zw;
        if kind != DIFFUSE_JOB {
            job.ray.direction = sample_lobe(Surface(normal, guide.roughness, vec3f(0.0), vec3f(1.0), 1.0), to_eye, noise.xy);
            job.ray.roughness = guide.roughness;
        }
    }
    return job;
}

fn store_far_light(block: vec2u, cell: vec2i, light: vec3f) {
    let guide = load_guide(cell);
    let near = textureLoad(near_light, cell, 0);
    let offset = vec2u(cell) - block * world.block_size;
    let open = select(bitcast<f32>(near.y), 0.0, is_sky(guide.depth));
    textureStore(far_light, block, pack_far_light(FarLight(guide.depth, guide.normal, offset, light, unpack_rgb9e5(near.x), open)));
}

@compute @workgroup_size(TRACE_TILE * TRACE_TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let kind = group.y;
    if all(id.xy == vec2u(0u)) {
        let counters = &cache.counters[view.frame & 1u];
        atomicStore(&(*counters).kept, 0u);
        atomicStore(&(*counters).rays, 0u);
    }
    let columns = (world.blocks.x + TRACE_TILE - 1u) / TRACE_TILE;
    let block = vec2u(group.x % columns, group.x / columns) * TRACE_TILE + vec2u(thread % TRACE_TILE, thread / TRACE_TILE);
    let own_cell = cell_in_block(block, max(kind, GLOSSY_JOB) - GLOSSY_JOB);
    let cell = clamp_cell(own_cell);

    var job: Job;
    if kind == CACHE_JOB {
        job = cache_job(id.x);
    } else if any(block >= world.blocks) || (kind != DIFFUSE_JOB && any(cell != own_cell)) {
        return;
    } else {
        job = screen_job(kind, block, cell);
    }
    var light = vec3f(0.0);
    if job.wanted {
        light = storable(incoming_light(job.ray, job.u));
    }

    if kind == DIFFUSE_JOB {
        store_far_light(block, cell, light);
    } else if kind != CACHE_JOB {
        textureStore(glossy_light, cell, vec4u(select(NO_SAMPLE, pack_rgb9e5(light), job.wanted)));
    } else if job.wanted {
        ray_records[result_record(id.x)] = vec4u(bitcast<vec3u>(light), 0u);
    }
}
