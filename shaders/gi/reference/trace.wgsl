// One path per pixel, added to a running mean.
//
// Each bounce sends one shadow ray, to a light chosen among the punctual lights, an emitter and the sky by what each
// would add. Paths end by Russian roulette alone. A thread whose path ends takes its workgroup's next pixel, so that
// one long path does not leave the others idle.

import package::common::{
    brdf::{Surface, ggx_density, reflectance, sample_cosine, sample_ggx, specular_share},
    math::{PI, is_finite, luminance, max3},
    random::{random, random2, seed_random},
    sky::sky_radiance,
    view::{direction_to_eye, to_world, turn_to_world, view, view_position},
};
import package::scene::{
    lights::{UNBOUNDED, light_arrival, lighting},
    material::{materials, shade_material},
    shadows::LEAST_LIT_ROUGHNESS,
    sun_disc::{is_map_sun, sky_in_view},
    trace::{
        area_lights::{LightSample, emitter_density, mis_weight, sample_emitter, sample_sky, sky_density},
        surface_point::surface_point,
        traverse::{ANY, CLOSEST, FROM_CAMERA, NONE, hit_corners, trace},
    },
};

struct Params {
    // The samples that each pixel has so far.
    samples: u32,
    seed: u32,
    // This frame traces every `slices`th row of tiles, from row `slice`.
    slice: u32,
    slices: u32,
    // A tile is this many blocks of 8x4 pixels side by side.
    blocks: u32,
    // Unless 0, a path ends at its first surface, and only punctual lights light that.
    direct_only: u32,
}

var<uniform> params: Params;
// Radiance, and the share of the pixel that geometry covers.
var<storage, read_write> means: array<vec4f>;
var ray_counts: texture_storage_2d<r32float, write>;

const BLOCK = vec2u(8u, 4u);
const THREADS = BLOCK.x * BLOCK.y;
// Below this throughput a path may end.
const ROULETTE_THROUGHPUT = 0.15;
// Ends paths in a closed white room too.
const MOST_SURVIVAL = 0.98;
// A lobe of GGX's alpha peaks at a density of 1 / (4 pi alpha²). Under a sky map's sun, none peaks at more than this
// many times the density of a bounce that led to it.
const MOST_CAUSTIC_GAIN = 10.0;

var<workgroup> taken: atomic<u32>;

struct Path {
    origin: vec3f,
    direction: vec3f,
    // The density with which `direction` was drawn; 0 for a camera ray.
    density: f32,
    // The least roughness with which a surface reflects a sky map's sun. Blurring that sun's caustics as much as the
    // path has spread keeps their light and leaves no fireflies (after Kaplanyan and Dachsbacher 2013).
    sun_roughness: f32,
    throughput: vec3f,
    radiance: vec3f,
    coverage: f32,
    rays: u32,
}

// The light that the bounce's shadow ray goes to.
struct Choice {
    direction: vec3f,
    reach: f32,
    light: vec3f,
    // The summed luminance of all candidates.
    total: f32,
}

fn start_path(pixel: vec2u) -> Path {
    seed_random(pixel, params.samples + params.seed);
    let point = vec2f(pixel) + random2();
    let direction = turn_to_world(-direction_to_eye(view_position(point, 1.0)));
    let origin = to_world(view_position(point, view.near));
    return Path(origin, direction, 0.0, LEAST_LIT_ROUGHNESS, vec3f(1.0), vec3f(0.0), 0.0, 0u);
}

// The chance of drawing from the specular lobe. A faint lobe gets more than its share, for the sake of highlights.
fn glossy_chance(surface: Surface, to_eye: vec3f) -> f32 {
    let share = specular_share(surface, dot(surface.normal, to_eye));
    return select(max(share, 0.15), 0.0, share <= 0.0);
}

fn bounce_density(surface: Surface, to_eye: vec3f, direction: vec3f) -> f32 {
    let diffuse = saturate(dot(surface.normal, direction)) / PI;
    return mix(diffuse, ggx_density(surface, to_eye, direction), glossy_chance(surface, to_eye));
}

fn offer(choice: ptr<function, Choice>, direction: vec3f, reach: f32, light: vec3f) {
    let weight = luminance(light);
    (*choice).total += weight;
    if weight > 0.0 && random() * (*choice).total <= weight {
        *choice = Choice(direction, reach, light / weight, (*choice).total);
    }
}

fn offer_sample(choice: ptr<function, Choice>, light: LightSample, surface: Surface, to_eye: vec3f) {
    let weight = mis_weight(light.density, bounce_density(surface, to_eye, light.direction)) / light.density;
    offer(choice, light.direction, light.reach, light.radiance * reflectance(surface, to_eye, light.direction) * weight);
}

fn choose_light(origin: vec3f, surface: Surface, to_eye: vec3f, sun_roughness: f32) -> Choice {
    var choice: Choice;
    for (var index = 0u; index < lighting.light_count; index++) {
        let arrival = light_arrival(index, origin);
        var lit = surface;
        lit.roughness = max(surface.roughness, select(0.0, sun_roughness, is_map_sun(index)));
        let light = arrival.irradiance * reflectance(lit, to_eye, arrival.to_light);
        offer(&choice, arrival.to_light, arrival.distance, light);
    }
    if params.direct_only != 0u {
        return choice;
    }
    @if(sampled_emitters) offer_sample(&choice, sample_emitter(origin, random2()), surface, to_eye);
    @if(sampled_sky) offer_sample(&choice, sample_sky(), surface, to_eye);
    return choice;
}

// Follows the path to its next surface and turns it there. Returns whether it goes on.
fn extend(path: ptr<function, Path>) -> bool {
    let from_camera = (*path).density == 0.0;
    let to_eye = -(*path).direction;
    let hit = trace((*path).origin, -to_eye, UNBOUNDED, select(CLOSEST, FROM_CAMERA, from_camera));
    (*path).rays++;
    if hit.row == NONE {
        if from_camera {
            (*path).radiance = sky_in_view(-to_eye);
        } else {
            let weight = mis_weight((*path).density, sky_density(-to_eye));
            (*path).radiance += (*path).throughput * sky_radiance(-to_eye, 0.0) * weight;
        }
        return false;
    }
    (*path).coverage = 1.0;
    let point = surface_point(hit_corners(hit), hit.weights);
    if !hit.front && materials[point.material].double_sided == 0u {
        return false;
    }
    let shading = shade_material(point.material, point.attributes, hit.front, to_eye);
    let weight = select(mis_weight((*path).density, emitter_density(point, to_eye, hit.distance)), 1.0, from_camera);
    (*path).radiance += (*path).throughput * (shading.emission * lighting.emissive_scale * weight + shading.unlit * lighting.unlit_scale);

    let surface = shading.surface;
    let outward = select(-point.flat_normal, point.flat_normal, hit.front);
    (*path).origin = point.position + outward * point.clearance;
    let choice = choose_light((*path).origin, surface, to_eye, (*path).sun_roughness);
    if choice.total > 0.0 && dot(choice.direction, outward) > 0.0 {
        (*path).rays++;
        if trace((*path).origin, choice.direction, choice.reach, ANY).row == NONE {
            (*path).radiance += (*path).throughput * choice.light * choice.total;
        }
    }
    if params.direct_only != 0u {
        return false;
    }

    let u = random2();
    let glossy = random() < glossy_chance(surface, to_eye);
    (*path).direction = select(sample_cosine(surface.normal, u), sample_ggx(surface, to_eye, u), glossy);
    (*path).density = max(bounce_density(surface, to_eye, (*path).direction), 1e-10);
    (*path).throughput *= reflectance(surface, to_eye, (*path).direction) / (*path).density;
    let spread = inverseSqrt(sqrt(4.0 * PI * MOST_CAUSTIC_GAIN * max((*path).density, 0.5 / PI)));
    (*path).sun_roughness = max((*path).sun_roughness, spread);
    let strength = max3((*path).throughput);
    let survival = select(min(strength / ROULETTE_THROUGHPUT, MOST_SURVIVAL), f32(strength > 0.0), from_camera);
    (*path).throughput /= survival;
    return random() < survival && dot((*path).direction, outward) > 0.0;
}

fn finish(path: Path, pixel: vec2u) {
    let index = pixel.y * view.size.x + pixel.x;
    let sample = vec4f(select(vec3f(0.0), path.radiance, is_finite(path.radiance)), path.coverage);
    let mean = select(means[index], sample, params.samples == 0u);
    means[index] = mean + (sample - mean) / f32(params.samples + 1u);
    textureStore(ray_counts, pixel, vec4f(f32(path.rays)));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    if thread == 0u {
        atomicStore(&taken, 0u);
    }
    workgroupBarrier();
    let corner = vec2u(tile.x * params.blocks, tile.y * params.slices + params.slice) * BLOCK;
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
