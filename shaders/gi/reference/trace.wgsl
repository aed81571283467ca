// One path per pixel, added to a running mean.
//
// Each bounce sends one shadow ray, to a light chosen among the punctual lights, an emitter and the sky by what each
// would add. Paths end by Russian roulette alone. A thread whose path ends takes its workgroup's next pixel, so that
// one long path does not leave the others idle.

import package::common::{
    math::{PI, is_finite, luminance, max3},
    random::{random, random2, seed_random},
    sky::sky_radiance,
    view::{direction_to_eye, to_world, turn_to_world, view, view_position},
};
import package::scene::{
    background::{behind_scene, caught_at},
    bsdf::lobes::{Bsdf, Chances, bsdf_value, folded_bsdf, lobe_chances, roughened, weighted},
    lights::{UNBOUNDED, light_arrival, lighting},
    material::{has_back, materials},
    shading::{disperse, is_unlit, ray_channel, scatter_or_pass, shade_material},
    shadows::LEAST_LIT_ROUGHNESS,
    sun_disc::{is_map_sun, sun_in_view},
    trace::{
        area_lights::{LightSample, emitter_density, mis_weight, sample_emitter, sample_sky, sky_density},
        passage::passage,
        surface_point::surface_point,
        traverse::{CLOSEST, FROM_CAMERA, NONE, hit_corners, trace},
    },
};

struct Params {
    // The samples that each pixel has so far.
    samples: u32,
    seed: u32,
    // This frame traces every `row_step`th row of tiles from `first_row` on, and goes on at the top after the last.
    first_row: u32,
    row_step: u32,
    // A tile is this many blocks of 8x4 pixels side by side.
    blocks: u32,
    // Unless 0, a path ends at its first surface, and only punctual lights light that.
    direct_only: u32,
    // For indirect light alone: how much the first surface's diffuse lobes count, and its others.
    first_lobes: vec2f,
}

var<uniform> params: Params;
// Scene colour.
var<storage, read_write> means: array<vec4f>;
// See `passes/stage/matte.wgsl`.
var<storage, read_write> mattes: array<vec4f>;
var ray_counts: texture_storage_2d<r32float, write>;

const BLOCK = vec2u(8u, 4u);
const THREADS = BLOCK.x * BLOCK.y;
// Below this throughput a path may end.
const ROULETTE_THROUGHPUT = 0.15;
// Ends paths in a closed white room too.
const MOST_SURVIVAL = 0.98;
// A path that the camera sees through glass is spared that for this many rays.
const SURE_RAYS = 16u;
// A lobe of GGX's alpha peaks at a density of 1 / (4 pi alpha²). Under a sky map's sun, none peaks at more than this
// many times the density of a bounce that led to it.
const MOST_CAUSTIC_GAIN = 10.0;

var<workgroup> taken: atomic<u32>;

struct Path {
    origin: vec3f,
    direction: vec3f,
    // The density with which `direction` was drawn, and the way since then through clear glass. Both are 0 at the
    // camera.
    density: f32,
    travelled: f32,
    // It has only passed through things since the camera.
    is_direct: bool,
    // Per metre, in the solid that it is in.
    absorption: vec3f,
    // The least roughness with which a surface reflects a sky map's sun. Blurring that sun's caustics as much as the
    // path has spread keeps their light and leaves no fireflies (after Kaplanyan and Dachsbacher 2013).
    sun_roughness: f32,
    throughput: vec3f,
    radiance: vec3f,
    // See `passes/direct.wgsl`.
    alpha: f32,
    rays: u32,
    @if(staged) pixel: vec2u,
    // How much of the background it shows.
    @if(staged) shown: vec3f,
}

// The light that the bounce's shadow ray goes to.
struct Choice {
    direction: vec3f,
    reach: f32,
    light: vec3f,
    is_punctual: bool,
    // The summed luminance of all candidates.
    total: f32,
}

// Where a path meets a surface.
struct Meeting {
    position: vec3f,
    outward: vec3f,
    to_eye: vec3f,
    bsdf: Bsdf,
}

fn start_path(pixel: vec2u) -> Path {
    seed_random(pixel, params.samples + params.seed);
    ray_channel = 0u;
    let point = vec2f(pixel) + random2();
    var path: Path;
    path.origin = to_world(view_position(point, view.near));
    path.direction = turn_to_world(-direction_to_eye(view_position(point, 1.0)));
    path.is_direct = true;
    @if(staged) path.pixel = pixel;
    path.sun_roughness = LEAST_LIT_ROUGHNESS;
    path.throughput = vec3f(1.0);
    return path;
}

fn offer(choice: ptr<function, Choice>, direction: vec3f, reach: f32, light: vec3f, is_punctual: bool) {
    let weight = luminance(light);
    (*choice).total += weight;
    if weight > 0.0 && random() * (*choice).total <= weight {
        *choice = Choice(direction, reach, light / weight, is_punctual, (*choice).total);
    }
}

fn offer_sample(choice: ptr<function, Choice>, light: LightSample, here: Meeting, chances: Chances) {
    let found = folded_bsdf(here.bsdf, chances, here.to_eye, light.direction, here.outward);
    let weight = mis_weight(light.density, found.w) / light.density;
    offer(choice, light.direction, light.reach, light.radiance * found.rgb * weight, false);
}

fn choose_light(here: Meeting, path: Path) -> Choice {
    var choice: Choice;
    // No path can find a light of no size through smooth glass, so its shadow rays pass glass unbent. Only the camera
    // may then see it refracted, or it would count twice.
    let lit = weighted(here.bsdf, 1.0, 1.0, f32(path.is_direct));
    var light_count = lighting.light_count;
    @if(indirect_only) light_count *= u32(path.rays > 1u);
    for (var index = 0u; index < light_count; index++) {
        let arrival = light_arrival(index, here.position);
        let bsdf = roughened(lit, select(0.0, path.sun_roughness, is_map_sun(index)));
        let value = bsdf_value(bsdf, here.to_eye, arrival.to_light, dot(arrival.to_light, here.outward) < 0.0);
        offer(&choice, arrival.to_light, arrival.distance, arrival.irradiance * value, true);
    }
    if params.direct_only != 0u {
        return choice;
    }
    let chances = lobe_chances(here.bsdf, here.to_eye);
    @if(sampled_emitters) offer_sample(&choice, sample_emitter(here.position, random2()), here, chances);
    @if(sampled_sky) {
        let sky = sample_sky();
        // Through glass the camera sees the stage's background, which the path alone can find.
        @if(staged) if path.is_direct && max3(here.bsdf.glass) > 0.0 && dot(sky.direction, here.outward) < 0.0 {
            return choice;
        }
        offer_sample(&choice, sky, here, chances);
    }
    return choice;
}

// The share of a light that is left to the path, where a shadow ray finds it with this density.
fn path_weight(path: Path, aimed_density: f32) -> f32 {
    return select(mis_weight(path.density, aimed_density), 1.0, path.density == 0.0);
}

// Follows the path to its next surface and turns it there. Returns whether it goes on.
fn extend(path: ptr<function, Path>) -> bool {
    let from_camera = (*path).rays == 0u;
    let to_eye = -(*path).direction;
    let hit = trace((*path).origin, -to_eye, UNBOUNDED, select(CLOSEST, FROM_CAMERA, (*path).is_direct));
    (*path).rays++;
    if hit.row == NONE {
        var weight = path_weight(*path, sky_density(-to_eye));
        @if(staged) weight = select(weight, 1.0, (*path).is_direct);
        var sky = sky_radiance(-to_eye, 0.0) * weight;
        if (*path).density == 0.0 {
            sky += sun_in_view(-to_eye);
        }
        @if(staged) if (*path).is_direct {
            sky = behind_scene((*path).pixel, -to_eye, sky);
            (*path).shown = (*path).throughput * (1.0 - caught_at((*path).pixel).a);
        }
        @if(indirect_only) sky *= f32(!from_camera);
        (*path).radiance += (*path).throughput * sky;
        return false;
    }
    let point = surface_point(hit_corners(hit), hit.weights);
    let material = point.material;
    if from_camera {
        (*path).alpha = 1.0 + f32(is_unlit(material, point.attributes));
    }
    if !hit.front && !has_back(material) {
        return false;
    }
    let is_solid = materials[material].thickness > 0.0;
    @if(glass) {
        let absorption = select((*path).absorption, materials[material].absorption, is_solid && !hit.front);
        (*path).throughput *= exp(-absorption * hit.distance) * disperse(material, random());
    }
    var shading = shade_material(material, point.attributes, hit.front, to_eye);
    @if(indirect_only) if from_camera {
        shading.emission = vec3f(0.0);
        shading.unlit = vec3f(0.0);
        shading.straight *= params.first_lobes.y;
        shading.bsdf = weighted(shading.bsdf, params.first_lobes.x, params.first_lobes.y, params.first_lobes.y);
    }
    (*path).travelled += hit.distance;
    let shines = hit.front || materials[material].double_sided != 0u;
    let weight = path_weight(*path, emitter_density(point, to_eye, (*path).travelled)) * f32(shines);
    (*path).radiance +=
        (*path).throughput
            * (shading.emission * lighting.emissive_scale * weight + shading.unlit * lighting.unlit_scale);

    let outward = select(-point.flat_normal, point.flat_normal, hit.front);
    let lift = outward * point.clearance;
    let here = Meeting(point.position + lift, outward, to_eye, shading.bsdf);
    let choice = choose_light(here, *path);
    if choice.total > 0.0 {
        (*path).rays++;
        let crosses = dot(choice.direction, outward) < 0.0;
        let mode = select(CLOSEST, FROM_CAMERA, crosses && (*path).is_direct && !choice.is_punctual);
        let start = point.position + select(lift, -lift, crosses);
        // A solid's far face has the say on where a light appears.
        if !(crosses && choice.is_punctual && here.bsdf.eta > 1.0) {
            let passed = passage(start, choice.direction, choice.reach, mode, NONE, choice.is_punctual);
            (*path).radiance += (*path).throughput * choice.light * choice.total * passed;
        }
    }
    if params.direct_only != 0u {
        shading.bsdf = weighted(shading.bsdf, 0.0, 0.0, 1.0);
    }

    let next = scatter_or_pass(shading, to_eye, outward, vec4f(random2(), random2()));
    (*path).origin = point.position + select(lift, -lift, next.crosses);
    (*path).direction = next.direction;
    (*path).throughput *= next.weight;
    if next.density > 0.0 {
        (*path).density = next.density;
        (*path).travelled = 0.0;
        (*path).is_direct &= next.crosses && max3(here.bsdf.glass) > 0.0;
        let spread = inverseSqrt(sqrt(4.0 * PI * MOST_CAUSTIC_GAIN * max(next.density, 0.5 / PI)));
        (*path).sun_roughness = max((*path).sun_roughness, spread);
    }
    if is_solid {
        (*path).absorption = materials[material].absorption * f32(next.crosses == hit.front);
    }
    let strength = max3((*path).throughput);
    let is_sure = from_camera || ((*path).is_direct && (*path).rays < SURE_RAYS);
    let survival = select(min(strength / ROULETTE_THROUGHPUT, MOST_SURVIVAL), f32(strength > 0.0), is_sure);
    (*path).throughput /= survival;
    return random() < survival;
}

fn mean_with(before: vec4f, sample: vec4f) -> vec4f {
    let mean = select(before, sample, params.samples == 0u);
    return mean + (sample - mean) / f32(params.samples + 1u);
}

fn finish(path: Path, pixel: vec2u) {
    let index = pixel.y * view.size.x + pixel.x;
    let sample = vec4f(select(vec3f(0.0), path.radiance, is_finite(path.radiance)), path.alpha);
    means[index] = mean_with(means[index], sample);
    @if(staged && matted) {
        let hidden = select(vec3f(1.0), 1.0 - path.shown, is_finite(path.shown));
        mattes[index] = mean_with(mattes[index], vec4f(hidden, saturate(path.alpha - 1.0)));
    }
    textureStore(ray_counts, pixel, vec4f(f32(path.rays)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&taken, 0u);
    }
    workgroupBarrier();
    let row = (params.first_row + tile.y * params.row_step) % ((view.size.y + BLOCK.y - 1u) / BLOCK.y);
    let corner = vec2u(tile.x * params.blocks, row) * BLOCK;
    // Twice its share at most: a software rasteriser runs threads in turn, and cuts a long loop short.
    var allowance = 2u * params.blocks;
    var path: Path;
    var pixel: vec2u;
    var alive = false;
    loop {
        if !alive {
            if allowance == 0u {
                break;
            }
            allowance--;
            let index = atomicAdd(&taken, 1u);
            if index >= params.blocks * THREADS {
                break;
            }
            pixel = corner + vec2u(index / BLOCK.y, index % BLOCK.y);
            path = start_path(pixel);
        }
        alive = all(pixel < view.size) && extend(&path);
        if !alive && all(pixel < view.size) {
            finish(path, pixel);
        }
    }
}
