// Finds what the scene does to a floor that is not there: the share of the floor's light that it blocks, and its own
// reflection. That is differential rendering (Debevec 1998). The same rays estimate the blocked light and all light, so
// their ratio has no noise where nothing is in the way (Heitz, Hill and McGuire 2018).
//
//   shadows      irradiance from punctual lights: blocked, all | from the sky and emitters: blocked, all
//   reflections  reflected light | the share of the background that it takes the place of

import package::common::{
    brdf::{sample_cosine, sample_lobe, specular_albedo},
    math::{PI, finite_or_black, luminance},
    random::{hilbert_index, random, random2, spread_noise},
    sky::sky_radiance,
    view::{camera_motion, direction_to_eye, is_in_view, to_world, turn_to_world, view, view_position},
};
import package::gi::{hybrid::reservoir::{new_reservoir, takes}, reference::trace::{Path, extend, start_path}};
import package::scene::{
    floor::{FLOOR_NORMAL, MISSES_FLOOR, floor_distance, floor_surface, stage_floor},
    lights::{UNBOUNDED, light_arrival, lighting},
    trace::{area_lights::{sample_emitter, sample_sky, sky_density}, passage::passage, traverse::{CLOSEST, NONE}},
};

struct CatcherParams {
    // Of this frame against the history.
    weight: f32,
    // Nothing has changed since the last frame.
    is_still: u32,
    // The share of its pixel that a sample may fall in.
    spread: f32,
    // Whether the floor reflects. `gpu/numbering.rs` says why no branch may ask `stage_floor` that.
    reflects: u32,
}

var<uniform> catcher: CatcherParams;
var past_shadows: texture_2d<f32>;
var past_reflections: texture_2d<f32>;
var new_shadows: texture_storage_2d<rgba32float, write>;
var new_reflections: texture_storage_2d<rgba32float, write>;

// A pixel's shadow rays. More punctual lights than this share theirs.
const PUNCTUAL_RAYS = 4u;
const SKY_RAYS = 4u;
const EMITTER_RAYS = 2u;
// What is caught fades out from this share of the floor's radius.
const FADE_START = 0.5;

// A shadow ray, and the irradiance that it stands for.
struct Feeler {
    direction: vec3f,
    reach: f32,
    light: vec3f,
}

// To one of every `PUNCTUAL_RAYS`th light from `first` on.
fn punctual_feeler(first: u32, position: vec3f) -> Feeler {
    var feeler: Feeler;
    var reservoir = new_reservoir(random());
    for (var index = first; index < lighting.light_count; index += PUNCTUAL_RAYS) {
        let arrival = light_arrival(index, position);
        let light = arrival.irradiance * saturate(arrival.to_light.y);
        if takes(&reservoir, luminance(light)) {
            feeler = Feeler(arrival.to_light, arrival.distance, light);
        }
    }
    feeler.light *= reservoir.total / max(reservoir.kept, 1e-30);
    return feeler;
}

// Where the sky has bright parts, every second ray aims at them, under the balance heuristic (Veach 1997).
fn sky_feeler(number: u32, pixel: vec2u) -> Feeler {
    @if(sampled_sky) const STRATEGIES = 2u;
    @if(!sampled_sky) const STRATEGIES = 1u;
    let each = SKY_RAYS / STRATEGIES;
    let u = spread_noise(hilbert_index(pixel), view.frame * each + number / STRATEGIES);
    var direction = sample_cosine(FLOOR_NORMAL, u.xy);
    @if(sampled_sky) if number % STRATEGIES == 1u {
        direction = sample_sky().direction;
    }
    let cosine = saturate(direction.y);
    let density = f32(each) * (cosine / PI + sky_density(direction));
    return Feeler(direction, UNBOUNDED, sky_radiance(direction, 0.0) * cosine / max(density, 1e-20));
}

fn feeler_of(ray: u32, pixel: vec2u, position: vec3f) -> Feeler {
    if ray < PUNCTUAL_RAYS {
        return punctual_feeler(ray, position);
    }
    if ray < PUNCTUAL_RAYS + SKY_RAYS {
        return sky_feeler(ray - PUNCTUAL_RAYS, pixel);
    }
    @if(!sampled_emitters) return Feeler();
    @if(sampled_emitters) {
        let emitter = sample_emitter(position, random2());
        let share = saturate(emitter.direction.y) / (f32(EMITTER_RAYS) * emitter.density);
        return Feeler(emitter.direction, emitter.reach, finite_or_black(emitter.radiance * share));
    }
}

fn shadows_at(pixel: vec2u, position: vec3f) -> vec4f {
    var sums = vec4f(0.0);
    for (var ray = 0u; ray < PUNCTUAL_RAYS + SKY_RAYS + EMITTER_RAYS; ray++) {
        let feeler = feeler_of(ray, pixel, position);
        if luminance(feeler.light) > 0.0 {
            let passed = passage(position, feeler.direction, feeler.reach, CLOSEST, NONE, true);
            let found = vec2f(luminance(feeler.light * (1.0 - passed)), luminance(feeler.light));
            sums += select(vec4f(0.0, 0.0, found), vec4f(found, 0.0, 0.0), ray < PUNCTUAL_RAYS);
        }
    }
    return sums;
}

// The sky's own reflection is taken to be in the background already, so only a ray that meets the scene counts.
fn reflection_at(start: Path, pixel: vec2u, position: vec3f, to_eye: vec3f) -> vec4f {
    if catcher.reflects == 0u {
        return vec4f(0.0);
    }
    let surface = floor_surface();
    var path = start;
    path.origin = position;
    path.direction = sample_lobe(surface, to_eye, spread_noise(hilbert_index(pixel), view.frame).zw);
    path.is_direct = false;
    path.sun_roughness = max(path.sun_roughness, surface.roughness);
    while extend(&path) {}
    return vec4f(finite_or_black(path.radiance), 1.0) * specular_albedo(surface, to_eye.y).x * saturate(path.alpha);
}

// Full floats cannot be filtered everywhere.
fn past_at(past: texture_2d<f32>, point: vec2f) -> vec4f {
    let share = fract(point - 0.5);
    let low = max(vec2i(floor(point - 0.5)), vec2i(0));
    let high = min(vec2i(floor(point + 0.5)), vec2i(view.size) - 1);
    return mix(
        mix(textureLoad(past, low, 0), textureLoad(past, vec2i(high.x, low.y), 0), share.x),
        mix(textureLoad(past, vec2i(low.x, high.y), 0), textureLoad(past, high, 0), share.x),
        share.y,
    );
}

@compute @workgroup_size(8, 4)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= view.size) {
        return;
    }
    let path = start_path(id.xy);
    let centre = vec2f(id.xy) + 0.5;
    let point = centre + (random2() - 0.5) * catcher.spread;
    let start = view_position(point, view.near);
    let along = -direction_to_eye(view_position(point, 1.0));
    let distance = floor_distance(to_world(start), turn_to_world(along));

    var shadows = vec4f(0.0);
    var reflections = vec4f(0.0);
    var was = centre;
    if distance != MISSES_FLOOR && catcher.weight > 0.0 {
        let in_view = start + along * distance;
        var position = to_world(in_view);
        position.y = stage_floor.centre.y;
        let fade = 1.0 - smoothstep(FADE_START, 1.0, length(position - stage_floor.centre) / stage_floor.radius);
        shadows = shadows_at(id.xy, position) * vec2f(fade, 1.0).xyxy;
        reflections = reflection_at(path, id.xy, position, -turn_to_world(along)) * fade;
        was += select(camera_motion(point, in_view), vec2f(0.0), catcher.is_still != 0u);
    }
    if is_in_view(was) {
        // A few punctual lights have no noise, and so need not lag behind what moves.
        let is_exact = catcher.is_still == 0u && lighting.light_count <= PUNCTUAL_RAYS;
        let weights = vec2f(select(catcher.weight, 1.0, is_exact), catcher.weight).xxyy;
        shadows = mix(past_at(past_shadows, was) * view.history_exposure, shadows, weights);
        let past = past_at(past_reflections, was) * vec2f(view.history_exposure, 1.0).xxxy;
        reflections = mix(past, reflections, catcher.weight);
    }
    textureStore(new_shadows, id.xy, shadows);
    textureStore(new_reflections, id.xy, reflections);
}
