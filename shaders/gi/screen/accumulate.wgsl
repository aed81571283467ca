// The vertical half of the spatial filter, then temporal accumulation.

import package::common::{
    math::{luminance, square, storable},
    packing::pack_rgb9e5,
    view::{direction_to_eye, is_sky, previous_position, view, view_position},
};
import package::gi::screen::{
    blur::{BLUR_TILE, blur, blurred_cell, load_blur_tile},
    chain::{cell_point, chain, clamp_cell, load_guide},
    response::{age_at, alpha_at, change_in, next_trend, sigma_of},
    samples::{LEAST_WEIGHT, mean_light, openness, past_history},
    texels::{MATTE, MOST_AGE, MOST_BLUR, mean_lean, pack_history, pack_trend, unpack_history, unpack_trend},
};

var past_trend: texture_2d<u32>;
var new_history: texture_storage_2d<rgba32uint, write>;
var new_trend: texture_storage_2d<rgba32uint, write>;
var new_feedback: texture_storage_2d<rg32uint, write>;

// Under a change that is beyond doubt: the share of the wide surprise that history takes at once, and the weight of a
// new frame, when the wide filter or the cell's own has seen it.
const WIDE_GAIN = 1.0;
const WIDE_ALPHA = 0.6;
const NARROW_ALPHA = 0.7;
// Settled light rises by at most this factor a frame, unless the wide filter has seen a change.
const MOST_RISE = 1.5;
const CORRECTION_PER_DRIFT = 5.0;
const MOST_PACE = 0.12;
const PACE_ALPHA = 0.3;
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
    textureStore(new_feedback, cell, vec4u((bitcast<u32>(guide.depth) & ~MOST_BLUR) | guide.blur, pack_rgb9e5(fresh), 0u, 0u));

    // Each surprise is over the mean of old and new light, so that light which comes or goes entirely makes 2.
    let levels = vec2f(luminance(history.diffuse), sum.surprise.a);
    let rises = vec2f(luminance(fresh) - levels.x, luminance(sum.surprise.rgb));
    let sigma = sigma_of(guide.blur);
    let backed = vec2f(backed_alpha(0.5, sum.diffuse.a) * 2.0, 1.0);
    trend = next_trend(trend, backed * rises / max(max(levels, 0.5 * (levels + rises)), vec2f(1e-20)), history.age, sigma);
    let change = change_in(trend, sigma);

    let changing = max(change.x * NARROW_ALPHA, change.y * WIDE_ALPHA);
    let age = min(history.age, age_at(changing + 1e-6));
    let least_alpha = max(select(alpha_at(age), 0.0, age > MOST_AGE - 1.0), chain.diffuse_alpha);
    let alpha = backed_alpha(least_alpha, sum.diffuse.a);
    // History keeps its detail, and takes the wide filter's word for its level.
    let most = vec3f(min(CORRECTION_PER_DRIFT * (abs(trend.drift.y) + abs(trend.pace)), 4.0));
    let correction = clamp(sum.surprise.rgb / max(sum.surprise.a, 1e-20), -most, most) * (change.y * WIDE_GAIN);
    trend.pace = mix(trend.pace, clamp(luminance(correction), -MOST_PACE, MOST_PACE), PACE_ALPHA);
    let past = max(history.diffuse + correction * levels.x, vec3f(0.0));
    let past_specular = max(history.specular + correction * min(luminance(history.specular), 2.0 * levels.x), vec3f(0.0));

    let blended = mix(past, fresh, alpha);
    let allowed = min(MOST_RISE * luminance(past) / max(luminance(blended), 1e-20), 1.0);
    history.diffuse = storable(blended * select(mix(allowed, 1.0, smoothstep(0.8, 0.95, change.y)), 1.0, history.age == 0.0 || chain.clamp_gamma <= 0.0 || chain.diffuse_alpha >= 1.0));
    let fresh_lean = mean_lean(sum.lean, sum.diffuse.rgb) * luminance(fresh);
    trend.lean = mean_lean(mix(trend.lean * luminance(past), fresh_lean, alpha), history.diffuse);
    let glossy_alpha = max(least_alpha, specular_alpha(view_position(cell_point(cell), guide.depth), guide.roughness));
    history.specular = storable(mix(past_specular, mean_light(sum.specular), backed_alpha(glossy_alpha, sum.specular.a)));
    if sum.specular.a <= LEAST_WEIGHT && (guide.roughness == MATTE || history.age == 0.0) {
        history.specular = history.diffuse;
    }
    history.age = select(age + 1.0, 0.0, is_sky(guide.depth));
    textureStore(new_history, cell, pack_history(history));
    textureStore(new_trend, cell, pack_trend(trend));
}
