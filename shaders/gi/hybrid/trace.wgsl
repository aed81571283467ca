// Every ray of the frame, in one dispatch so that none waits for another. A row of workgroups is one job. The jobs
// whose rays are longest come first, and the march over the screen fills the GPU while the last of them finish.

import package::common::{
    brdf::{Surface, ggx_density, sample_cosine, sample_lobe},
    math::max3,
    packing::{pack_rgb9e5, unpack_direction},
    random::{hash, hilbert_index, seed_random, spread_noise},
    view::{direction_to_eye, is_sky, pixel_cone, pixel_size, to_world, turn_to_world, view},
};
import package::gi::{
    hybrid::{
        cache::{BOUNCE_FRAMES, LIFETIME, NO_RECORD, NO_SLOT, cache, cached_light, ray_records, result_record},
        patches::{PATCH_POINTS, make_patch_point},
        sample::{Rays, SHARP_ROUGHNESS, cast_rays, diffuse_light, store_no_sample, store_sample},
        shade::WorldRay,
        world::{TRACE_THREADS, block_of, cell_in_block, world},
    },
    screen::{
        chain::{cell_width, clamp_cell, guide_position, load_guide},
        near::{march_near, near_light},
        texels::{MATTE, NO_SAMPLE, unpack_history, unpack_trend},
    },
};

var past_history: texture_2d<u32>;
var past_trend: texture_2d<u32>;
var glossy_light: texture_storage_2d<r32uint, write>;

// The points of the spot lights' patches with the cache's rays; a glossy and a diffuse ray for each block; then for
// each cell of a block its march, and a glossy ray if it is the sharp kind and has had none.
const CACHE_JOB = 0u;
const GLOSSY_JOB = 1u;
const DIFFUSE_JOB = 2u;
const CELL_JOB = 3u;
// A ray starts this many pixels' widths off its surface, clear of the depth buffer's rounding.
const START_PIXELS = 0.1;

// A tile whose mean blur is no more than this casts half its rays. A shadow ray doubles what each costs, so with those
// the limit is higher, and a cell whose light changes at over this pace never counts as noisy.
@if(!(sampled_emitters || spots || sampled_sky)) const NOISY_BLUR = 10;
@if(sampled_emitters || spots || sampled_sky) const NOISY_BLUR = 14;
const RESTLESS_PACE = 0.002;

var<workgroup> tile_noise: atomic<i32>;

struct Job {
    ray: WorldRay,
    normal: vec3f,
    // These place the shadow ray.
    u: vec3f,
    wanted: bool,
}

fn cache_job(index: u32) -> Job {
    var job: Job;
    job.wanted = index < min(atomicLoad(&cache.counters[(view.frame & 1u) ^ 1u].rays), world.cache_rays);
    if job.wanted {
        let order = ray_records[index];
        let key = atomicLoad(&cache.keys[order.x]);
        let origin = cache.cells[order.x].origin;
        seed_random(vec2u(key, order.y), view.frame);
        let u = spread_noise(hash(key) + order.y, view.frame);
        job.u = u.zxw;
        job.normal = unpack_direction(origin.w, 16u);
        job.ray.origin = bitcast<vec3f>(origin.xyz);
        job.ray.direction = sample_cosine(job.normal, u.xy);
        job.ray.roughness = -1.0;
        job.ray.record = index;
        job.ray.expiry = order.z - BOUNCE_FRAMES;
        job.ray.importance = bitcast<f32>(order.w);
        job.ray.home = order.x;
        job.ray.guess = pack_rgb9e5(cached_light(order.x).rgb);
    }
    return job;
}

fn screen_job(kind: u32, block: vec2u, cell: vec2i, rests: bool) -> Job {
    let guide = load_guide(cell);
    var job: Job;
    let glossy = kind != CELL_JOB && guide.roughness < select(SHARP_ROUGHNESS, MATTE, kind == GLOSSY_JOB && !rests);
    job.wanted = !is_sky(guide.depth) && select(glossy, !rests, kind == DIFFUSE_JOB);
    if job.wanted {
        seed_random(vec2u(cell), 2u * view.frame + u32(kind == DIFFUSE_JOB));
        let u = spread_noise(hilbert_index(block) + 4096u * kind, view.frame);
        job.u = u.zxw;
        job.normal = turn_to_world(guide.normal);
        let position = guide_position(cell, guide);
        let to_eye = turn_to_world(direction_to_eye(position));
        let on_surface = to_world(position);
        let lift = START_PIXELS * pixel_size(guide.depth) + 1e-6 * max3(abs(on_surface));
        let record = world.cache_rays + ((kind - GLOSSY_JOB) * world.blocks.y + block.y) * world.blocks.x + block.x;
        job.ray.origin = on_surface + (job.normal + 2.0 * to_eye) * lift;
        job.ray.record = select(NO_RECORD, record, kind <= DIFFUSE_JOB);
        job.ray.expiry = view.frame + LIFETIME;
        job.ray.importance = 1.0;
        job.ray.cone = pixel_cone(guide.depth) * (0.5 * cell_width());
        job.ray.home = NO_SLOT;
        job.ray.guess = pack_rgb9e5(unpack_history(textureLoad(past_history, cell, 0)).diffuse);
        if kind == DIFFUSE_JOB {
            job.ray.direction = sample_cosine(job.normal, u.xy);
            job.ray.roughness = -1.0;
        } else {
            let lobe = Surface(job.normal, guide.roughness, vec3f(0.0), vec3f(1.0), 1.0);
            job.ray.direction = sample_lobe(lobe, to_eye, u.xy);
            job.ray.roughness = guide.roughness;
            job.ray.density =
                select(ggx_density(lobe, to_eye, job.ray.direction), 0.0, guide.roughness < SHARP_ROUGHNESS);
        }
    }
    return job;
}

// Whether a tile is noisy enough for rays from both of its colours. Every thread of the workgroup calls this.
fn is_noisy(cell: vec2i, thread: u32) -> bool {
    let guide = load_guide(clamp_cell(cell));
    var blur = i32(guide.blur);
    @if(sampled_emitters || spots || sampled_sky) {
        blur -= 2 * i32(abs(unpack_trend(textureLoad(past_trend, clamp_cell(cell), 0)).pace) > RESTLESS_PACE);
    }
    if thread == 0u {
        atomicStore(&tile_noise, 0);
    }
    workgroupBarrier();
    if !is_sky(guide.depth) {
        atomicAdd(&tile_noise, blur - NOISY_BLUR);
    }
    workgroupBarrier();
    return atomicLoad(&tile_noise) > 0;
}

@compute @workgroup_size(TRACE_THREADS)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) group: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let kind = group.y;
    let block = block_of(group.x, thread);
    let cell = cell_in_block(block, max(kind, CELL_JOB) - CELL_JOB);
    let inside = all(cell == clamp_cell(cell));
    var rests = false;
    if (kind == DIFFUSE_JOB || kind == GLOSSY_JOB) && (group.x & 1u) == 1u {
        rests = !is_noisy(cell, thread);
    }
    if kind == CACHE_JOB && id.x < PATCH_POINTS {
        if id.x == 0u {
            let counters = &cache.counters[view.frame & 1u];
            atomicStore(&(*counters).wishes, 0u);
            atomicStore(&(*counters).rays, 0u);
        }
        @if(spots) {
            seed_random(id.xy, view.frame);
            make_patch_point(id.x, spread_noise(0u, view.frame).xy);
        }
        return;
    }
    var job: Job;
    if kind == CACHE_JOB {
        job = cache_job(id.x - PATCH_POINTS);
    } else if inside {
        if kind >= CELL_JOB {
            textureStore(near_light, cell, march_near(cell));
        }
        job = screen_job(kind, block, cell, rests);
        if kind > CELL_JOB || (kind == DIFFUSE_JOB && !job.wanted) {
            store_no_sample(cell);
        }
    }
    var rays: Rays;
    if job.wanted {
        rays = cast_rays(job.ray, job.normal, job.u);
    }

    if kind == CACHE_JOB {
        if job.wanted {
            ray_records[result_record(job.ray.record)] = bitcast<vec4u>(diffuse_light(rays, job.normal));
        }
    } else if kind == DIFFUSE_JOB {
        if job.wanted {
            store_sample(cell, rays);
        }
    } else if inside && kind != CELL_JOB {
        textureStore(glossy_light, cell, vec4u(select(NO_SAMPLE, pack_rgb9e5(rays.found.rgb), rays.found.a > 0.0)));
    }
}
