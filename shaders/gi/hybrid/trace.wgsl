// Every world ray of the frame, in one dispatch so that none waits for another. A row of workgroups is one job: the
// cache's rays; each block's diffuse ray; then a glossy ray for each cell of a block, if that cell wants one.

import package::common::{
    brdf::{Surface, ggx_density, has_specular, reflectance, sample_lobe, specular_albedo},
    gbuffer::load_surface,
    math::{PI, luminance, max3, storable},
    packing::{pack_rgb9e5, unpack_direction},
    random::{hash, hilbert_index, random, seed_random, spread_noise},
    view::{direction_to_eye, is_sky, pixel_size, to_world, turn_to_view, turn_to_world, view},
};
import package::gi::{
    hybrid::{
        aim::{Aimed, aim_at_light},
        beacons::{Guidance, guidance_at, guided_density, offer_beacon, sample_guided},
        cache::{
            BOUNCE_FRAMES, LIFETIME, NO_RECORD, NO_SLOT, cache, cache_cell_size, cached_light, cell_at, ray_records,
            result_record,
        },
        shade::{WorldRay, follow},
        world::{cell_in_block, world},
    },
    screen::{
        chain::{cell_pixel, clamp_cell, guide_position, load_guide},
        texels::{MATTE, NO_SAMPLE, Weights, lean_of, pack_weights},
    },
};
import package::scene::trace::{area_lights::mis_weight, traverse::tracer};

var raw_light: texture_storage_2d<rg32uint, write>;
var raw_weights: texture_storage_2d<rg32uint, write>;
var glossy_light: texture_storage_2d<r32uint, write>;

const CACHE_JOB = 0u;
const DIFFUSE_JOB = 1u;
const GLOSSY_JOB = 2u;
const TRACE_TILE = 8u;
// Below this roughness every cell casts a glossy ray. Above it one per block does, and shares the block's shadow ray.
const SHARP_ROUGHNESS = 0.12;
// A ray starts this many pixels' widths off its surface, clear of the depth buffer's rounding.
const START_PIXELS = 0.1;

struct Job {
    ray: WorldRay,
    normal: vec3f,
    // These place the ray and the shadow ray.
    u: vec4f,
    wanted: bool,
}

// A diffuse ray and its shadow ray. Each light is over the density of its ray.
struct Gathered {
    direction: vec3f,
    density: f32,
    light: vec3f,
    aimed: Aimed,
    // The density with which the diffuse ray might have taken the shadow ray's direction.
    aimed_by_chance: f32,
}

fn cache_job(index: u32) -> Job {
    var job: Job;
    job.wanted = index < min(atomicLoad(&cache.counters[(view.frame & 1u) ^ 1u].rays), world.cache_rays);
    if job.wanted {
        let order = ray_records[index];
        let key = atomicLoad(&cache.keys[order.x]);
        let origin = cache.cells[order.x].origin;
        seed_random(vec2u(key, order.y), view.frame);
        job.u = spread_noise(hash(key) + order.y, view.frame);
        job.normal = unpack_direction(origin.w, 16u);
        let expiry = order.z - BOUNCE_FRAMES;
        job.ray = WorldRay(bitcast<vec3f>(origin.xyz), job.normal, -1.0, 0.0, index, expiry, bitcast<f32>(order.w), order.x);
    }
    return job;
}

fn screen_job(kind: u32, block: vec2u, cell: vec2i) -> Job {
    let guide = load_guide(cell);
    var job: Job;
    let glossy = guide.roughness < select(SHARP_ROUGHNESS, MATTE, kind == GLOSSY_JOB);
    job.wanted = !is_sky(guide.depth) && (kind == DIFFUSE_JOB || glossy);
    if job.wanted {
        seed_random(vec2u(cell), 2u * view.frame + u32(kind == DIFFUSE_JOB));
        job.u = spread_noise(hilbert_index(block) + 4096u * kind, view.frame);
        job.normal = turn_to_world(guide.normal);
        let position = guide_position(cell, guide);
        let to_eye = turn_to_world(direction_to_eye(position));
        let on_surface = to_world(position);
        let lift = START_PIXELS * pixel_size(guide.depth) + 1e-6 * max3(abs(on_surface));
        let origin = on_surface + (job.normal + 2.0 * to_eye) * lift;
        let place = world.cache_rays + ((kind - DIFFUSE_JOB) * world.blocks.y + block.y) * world.blocks.x + block.x;
        let record = select(NO_RECORD, place, kind <= GLOSSY_JOB);
        job.ray = WorldRay(origin, job.normal, -1.0, 0.0, record, view.frame + LIFETIME, 1.0, NO_SLOT);
        if kind == DIFFUSE_JOB {
            job.ray.home = cell_at(origin, job.normal, cache_cell_size(origin, tracer.scene_radius), false);
        } else {
            let lobe = Surface(job.normal, guide.roughness, vec3f(0.0), vec3f(1.0), 1.0);
            job.ray.direction = sample_lobe(lobe, to_eye, job.u.xy);
            job.ray.roughness = guide.roughness;
            job.ray.density = select(ggx_density(lobe, to_eye, job.ray.direction), 0.0, guide.roughness < SHARP_ROUGHNESS);
        }
    }
    return job;
}

fn gather(job: Job) -> Gathered {
    var ray = job.ray;
    var aimed = Aimed(job.normal, vec3f(0.0), 1.0);
    var aimed_by_chance = 0.0;
    let diffuse = ray.roughness < 0.0;
    if diffuse {
        aimed = aim_at_light(ray.origin, job.normal, job.u.zxw);
        let guidance = guidance_at(ray.home, ray.origin, job.normal);
        ray.direction = sample_guided(guidance, job.u.xyz);
        ray.density = guided_density(guidance, ray.direction);
        @if(sampled_emitters || sampled_sky) aimed_by_chance = guided_density(guidance, aimed.direction);
    }
    let cosine = dot(ray.direction, job.normal);
    var light = vec3f(0.0);
    if cosine > 0.0 {
        light = storable(follow(ray));
    }
    if diffuse && ray.home != NO_SLOT {
        offer_beacon(ray.home, ray.record, light, cached_light(ray.home).rgb, cosine / (PI * ray.density));
    }
    return Gathered(ray.direction, ray.density, light, aimed, aimed_by_chance);
}

// The light of the two rays in the mean over the hemisphere. The first has its weight in that mean beside it.
fn diffuse_parts(gathered: Gathered, normal: vec3f) -> mat2x4f {
    let weight = max(dot(gathered.direction, normal), 0.0) / (PI * gathered.density);
    let aimed = gathered.aimed;
    let aimed_weight = mis_weight(aimed.density, gathered.aimed_by_chance) * dot(aimed.direction, normal) / PI;
    return mat2x4f(vec4f(gathered.light, 1.0) * weight, vec4f(storable(aimed.light * aimed_weight), 0.0));
}

// Their light in the mean over the specular lobe, and its weight. A rough lobe takes both rays. A narrower one has a
// ray of its own, to which the shadow ray adds.
fn specular_part(gathered: Gathered, surface: Surface, to_eye: vec3f, rough: bool) -> vec4f {
    let lobe = Surface(surface.normal, surface.roughness, vec3f(0.0), vec3f(luminance(surface.f0)), surface.f90);
    let scale = 1.0 / max(specular_albedo(lobe, dot(lobe.normal, to_eye)).x, 1e-4);
    let aimed = gathered.aimed;
    let by_chance = select(ggx_density(lobe, to_eye, aimed.direction), gathered.aimed_by_chance, rough);
    let aimed_light = aimed.light * (mis_weight(aimed.density, by_chance) * reflectance(lobe, to_eye, aimed.direction).x * scale);
    let weight = select(0.0, reflectance(lobe, to_eye, gathered.direction).x * scale / gathered.density, rough);
    return vec4f(storable(gathered.light * weight + aimed_light), weight);
}

fn store_sample(cell: vec2i, job: Job, gathered: Gathered) {
    let guide = load_guide(cell);
    let to_eye = direction_to_eye(guide_position(cell, guide));
    var surface = load_surface(cell_pixel(cell, guide.corner), to_eye);
    surface.normal = job.normal;
    let parts = diffuse_parts(gathered, job.normal);
    let diffuse = parts[0] + parts[1];
    var specular = diffuse;
    if has_specular(surface) {
        specular = specular_part(gathered, surface, turn_to_world(to_eye), guide.roughness == MATTE);
        specular *= f32(guide.roughness >= SHARP_ROUGHNESS);
    }
    let shares = vec2f(luminance(parts[0].rgb), luminance(parts[1].rgb)) / max(luminance(diffuse.rgb), 1e-20);
    let lean = lean_of(gathered.direction, job.normal) * shares.x + lean_of(gathered.aimed.direction, job.normal) * shares.y;
    textureStore(raw_light, cell, vec4u(pack_rgb9e5(diffuse.rgb), pack_rgb9e5(specular.rgb), 0u, 0u));
    textureStore(raw_weights, cell, pack_weights(Weights(diffuse.a, specular.a, turn_to_view(lean))));
}

// The cells of a block from `first` on have no diffuse ray in this frame.
fn store_no_samples(block: vec2u, first: u32) {
    for (var later = first; later < world.block_size.x * world.block_size.y; later++) {
        let cell = cell_in_block(block, later);
        if all(cell == clamp_cell(cell)) {
            textureStore(raw_light, cell, vec4u(0u));
            textureStore(raw_weights, cell, vec4u(0u));
        }
    }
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
        atomicStore(&(*counters).wishes, 0u);
        atomicStore(&(*counters).rays, 0u);
    }
    let columns = (world.blocks.x + TRACE_TILE - 1u) / TRACE_TILE;
    let block = vec2u(group.x % columns, group.x / columns) * TRACE_TILE + vec2u(thread % TRACE_TILE, thread / TRACE_TILE);
    let cell = cell_in_block(block, max(kind, GLOSSY_JOB) - GLOSSY_JOB);
    let inside = all(cell == clamp_cell(cell));

    var job: Job;
    if kind == CACHE_JOB {
        job = cache_job(id.x);
    } else if inside {
        job = screen_job(kind, block, cell);
    }
    if kind == DIFFUSE_JOB {
        store_no_samples(block, u32(job.wanted));
    }
    if !job.wanted {
        if kind >= GLOSSY_JOB && inside {
            textureStore(glossy_light, cell, vec4u(NO_SAMPLE));
        }
        return;
    }

    let gathered = gather(job);
    if kind == DIFFUSE_JOB {
        store_sample(cell, job, gathered);
    } else if kind == CACHE_JOB {
        let parts = diffuse_parts(gathered, job.normal);
        // Dividing few rays by their weights would favour those that were drawn too often.
        ray_records[result_record(id.x)] = bitcast<vec4u>(vec4f((parts[0] + parts[1]).rgb, 1.0));
    } else {
        textureStore(glossy_light, cell, vec4u(pack_rgb9e5(gathered.light)));
    }
}
