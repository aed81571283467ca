// The vertical half of the spatial filter, then temporal accumulation.

import package::common::{
    gbuffer::load_motion,
    math::{luminance, square, storable},
    packing::pack_rgb9e5,
    view::{direction_to_eye, is_sky, previous_position, view},
};
import package::gi::screen::{
    blur::{BLUR_TILE, blur, blurred_cell, load_blur_tile},
    chain::{cell_pixel, chain, clamp_cell, guide_position, load_guide},
    quarters::{MIRROR_ROUGHNESS, next_quarters},
    response::{age_at, alpha_at, change_in, next_trend, sigma_of},
    samples::{LEAST_WEIGHT, Sample, mean_light, openness, past_history},
    texels::{
        Guide, History, MATTE, MOST_AGE, MOST_BLUR, NO_SAMPLE, Trend, mean_lean, pack_history, pack_trend,
        unpack_history, unpack_trend,
    },
};

var past_trend: texture_2d<u32>;
var new_history: texture_storage_2d<rgba32uint, write>;
var new_trend: texture_storage_2d<rgba32uint, write>;
var new_quarters: texture_storage_2d<rgba32uint, write>;
var new_feedback: texture_storage_2d<rg32uint, write>;

// The weight of a new frame under a change that is beyond doubt, if the cell's own filter or the wide one has seen it.
const CHANGING_ALPHA = vec2f(0.7, 0.6);
// History is corrected by at most this many times the drift and pace, and by at most this many times its light.
const CORRECTION_PER_DRIFT = 5.0;
const MOST_CORRECTION = 4.0;
// The weight of a frame's correction in the pace, and the most that it counts as.
const PACE_ALPHA = 0.3;
const MOST_PACE = 0.12;
// One frame raises history by at most this factor, until the wide filter's change lies within these.
const MOST_RISE = 1.5;
const CERTAIN_CHANGE = vec2f(0.8, 0.95);
const LASTING_DRIFT = 0.3;
// A surface that has just come into view may have this many times more than the one that was there.
const NEW_SURFACE_RISE = 2.0;
// The least weight of a new frame on a mirror, and the roughness from which specular light blends as diffuse does.
const MIRROR_ALPHA = 0.3;
const SETTLED_ROUGHNESS = 0.3;
// A reflection's history is kept until the direction to the eye has turned by about this share of its lobe.
const LOBE_SHARE = 0.3;
// A cell whose filter found less than this weight of samples leans on its history.
const ENOUGH_WEIGHT = 0.3;

// A reflection does not move with its surface, so it needs a shorter history while the camera moves.
fn specular_alpha(position: vec3f, roughness: f32) -> f32 {
    let to_eye = (view.previous_from_view * vec4f(direction_to_eye(position), 0.0)).xyz;
    let turn = distance(to_eye, direction_to_eye(previous_position(position)));
    let moving = turn / (turn + LOBE_SHARE * square(roughness) + abs(view.rays.y));
    return max(mix(MIRROR_ALPHA, 0.0, saturate(roughness / SETTLED_ROUGHNESS)), moving);
}

// The weight of a new frame whose filter found this weight of samples.
fn backed_alpha(alpha: f32, weight: f32) -> f32 {
    let trust = saturate(weight / ENOUGH_WEIGHT) * f32(weight > LEAST_WEIGHT);
    return alpha * trust / max(1.0 - alpha + alpha * trust, 1e-20);
}

// Unless a change is certain, light rises only so fast, which leaves a rare bright ray no spot.
fn held_back(light: vec3f, before: vec3f, change: f32) -> vec3f {
    let allowed = min(MOST_RISE * luminance(before) / max(luminance(light), 1e-20), 1.0);
    return storable(light * mix(allowed, 1.0, smoothstep(CERTAIN_CHANGE.x, CERTAIN_CHANGE.y, change)));
}

// How this frame differs from history, under the cell's own filter and the wide one. Light that goes out makes -1, and
// light that comes from nothing 2.
fn surprise_of(sum: Sample, fresh: vec3f, history: History) -> vec2f {
    let levels = vec2f(luminance(history.diffuse), sum.surprise.a);
    let rises = vec2f(luminance(fresh) - levels.x, luminance(sum.surprise.rgb));
    let backed = vec2f(2.0 * backed_alpha(0.5, sum.diffuse.a), 1.0);
    return backed * rises / max(max(levels, 0.5 * (levels + rises)), vec2f(1e-20));
}

// History keeps its detail, and takes the wide filter's word for its level. This is the rise, as a share of its light.
fn correction_of(sum: Sample, trend: Trend) -> vec3f {
    let most = vec3f(min(CORRECTION_PER_DRIFT * (abs(trend.drift.y) + abs(trend.pace)), MOST_CORRECTION));
    return clamp(sum.surprise.rgb / max(sum.surprise.a, 1e-20), -most, most);
}

fn store_quarters(cell: vec2i, guide: Guide, specular: vec4f, whole: vec3f) {
    var words = vec4u(NO_SAMPLE);
    if guide.roughness < MIRROR_ROUGHNESS && specular.a > LEAST_WEIGHT {
        let speed = length(load_motion(cell_pixel(cell, guide.corner), guide_position(cell, guide)));
        words = next_quarters(cell, guide.corner, mean_light(specular), whole, speed);
    }
    textureStore(new_quarters, cell, words);
}

@compute @workgroup_size(BLUR_TILE.x, BLUR_TILE.y)
fn main(@builtin(workgroup_id) tile: vec3u, @builtin(local_invocation_index) thread: u32) {
    let wanted = blurred_cell(tile.xy, thread);
    let cell = clamp_cell(wanted);
    let guide = load_guide(cell);
    var history = unpack_history(textureLoad(past_history, cell, 0));
    var trend = unpack_trend(textureLoad(past_trend, cell, 0));
    let open = openness(cell);
    load_blur_tile(tile.xy, thread);
    if any(cell != wanted) {
        return;
    }
    let sum = blur(cell, guide, thread);
    let fresh = mean_light(sum.diffuse) * open;
    let depth_and_blur = (bitcast<u32>(guide.depth) & ~MOST_BLUR) | guide.blur;
    textureStore(new_feedback, cell, vec4u(depth_and_blur, pack_rgb9e5(fresh), 0u, 0u));

    let sigma = sigma_of(guide.blur);
    trend = next_trend(trend, surprise_of(sum, fresh, history), history.age, sigma);
    let change = change_in(trend, sigma);
    let age = min(history.age, age_at(max(change.x * CHANGING_ALPHA.x, change.y * CHANGING_ALPHA.y) + 1e-6));
    let least_alpha = max(select(alpha_at(age), 0.0, age > MOST_AGE - 1.0), chain.diffuse_alpha);
    let correction = correction_of(sum, trend) * change.y;
    trend.pace = mix(trend.pace, clamp(luminance(correction), -MOST_PACE, MOST_PACE), PACE_ALPHA);

    let level = luminance(history.diffuse);
    let past = max(history.diffuse + correction * level, vec3f(0.0));
    let alpha = backed_alpha(least_alpha, sum.diffuse.a);
    let unchecked = chain.clamp_gamma <= 0.0 || chain.diffuse_alpha >= 1.0;
    let blended = mix(past, fresh, alpha);
    @if(world_rays) history.diffuse = held_back(blended, past, select(change.y, 1.0, unchecked || history.age == 0.0));
    @if(!world_rays) {
        // Fans meet a small emitter in many cells at once, which the wide filter may take for a change.
        let lasting = change.y * saturate(trend.drift.y / LASTING_DRIFT);
        let before = history.diffuse * select(1.0, NEW_SURFACE_RISE, history.age == 0.0);
        let unknown = chain.starting != 0u || (history.age == 0.0 && level == 0.0);
        history.diffuse = held_back(blended, before, select(lasting, 1.0, unchecked || unknown));
    }
    let fresh_lean = mean_lean(sum.lean, sum.diffuse.rgb) * luminance(fresh);
    trend.lean = mean_lean(mix(trend.lean * luminance(past), fresh_lean, alpha), blended);

    let past_specular = max(history.specular + correction * min(luminance(history.specular), 2.0 * level), vec3f(0.0));
    let glossy_alpha = max(least_alpha, specular_alpha(guide_position(cell, guide), guide.roughness));
    history.specular =
        storable(mix(past_specular, mean_light(sum.specular), backed_alpha(glossy_alpha, sum.specular.a)));
    if sum.specular.a <= LEAST_WEIGHT && (guide.roughness == MATTE || history.age == 0.0) {
        history.specular = history.diffuse;
    }
    history.age = select(age + 1.0, 0.0, is_sky(guide.depth));
    textureStore(new_history, cell, pack_history(history));
    textureStore(new_trend, cell, pack_trend(trend));
    store_quarters(cell, guide, sum.specular, history.specular);
}
