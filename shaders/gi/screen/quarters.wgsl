// A mirror shows more than its cells can hold. So a mirror's cell casts its ray from each of its quarters in turn, and
// keeps the four apart for as long as the picture stands still.

import package::common::{math::luminance, packing::{pack_rgb9e5, unpack_rgb9e5}, view::view};
import package::gi::screen::{chain::{cell_width, chain, clamp_cell}, texels::NO_SAMPLE};

// A word for each quarter, row by row; NO_SAMPLE where the cell is no mirror.
var quarters: texture_2d<u32>;

// A surface is a mirror below this roughness.
const MIRROR_ROUGHNESS = 0.075;
// The weight of a quarter's new ray.
const QUARTER_ALPHA = 0.35;
// Each frame the quarters fall back to the cell's own light by at least this share, and wholly at this speed in pixels.
const LEAST_FALLBACK = 0.025;
const FALLBACK_SPEED = 1.5;

// Diagonally first.
fn quarter_in_turn() -> u32 {
    return (0x9cu >> (2u * (view.frame & 3u))) & 3u;
}

// One of a square's four words. An index would put them in slow memory.
fn of_four(words: vec4u, place: vec2u) -> u32 {
    let row = select(words.xy, words.zw, place.y != 0u);
    return select(row.x, row.y, place.x != 0u);
}

// `fresh` is this frame's light at `quarter`, and `whole` the cell's accumulated light.
fn next_quarters(cell: vec2i, quarter: vec2u, fresh: vec3f, whole: vec3f, speed: f32) -> vec4u {
    let old = textureLoad(quarters, cell, 0);
    let known = old.x != NO_SAMPLE && any(old != vec4u(0u));
    // A quarter that has changed much since its last turn shows that what is mirrored moves.
    let levels = vec2f(luminance(fresh), luminance(unpack_rgb9e5(of_four(old, quarter))) * view.history_exposure);
    let changed = abs(levels.x - levels.y) / (levels.x + levels.y + 1e-20);
    let fallback = select(1.0, saturate(LEAST_FALLBACK + speed / FALLBACK_SPEED + changed * changed), known);
    var words: vec4u;
    for (var index = 0u; index < 4u; index++) {
        let kept = mix(unpack_rgb9e5(old[index]) * view.history_exposure, whole, fallback);
        words[index] = pack_rgb9e5(mix(kept, fresh, select(0.0, QUARTER_ALPHA, index == quarter.x + 2u * quarter.y)));
    }
    return words;
}

// A pixel's specular light from the quarters around it. `fits` is how far each of its four cells shares its surface.
fn mirrored_light(pixel: vec2i, fits: vec4f, otherwise: vec3f) -> vec3f {
    let place = vec2f(pixel) * (2.0 / cell_width());
    let first_cell = vec2u(pixel) >> vec2u(chain.shift);
    let slack = 1e-3 * dot(fits, vec4f(1.0)) + 1e-30;
    var sum = vec4f(otherwise, 1.0) * slack;
    for (var tap = 0u; tap < 4u; tap++) {
        let quarter = vec2u(place) + vec2u(tap & 1u, tap >> 1u);
        let word = of_four(textureLoad(quarters, clamp_cell(vec2i(quarter / 2u)), 0), quarter & vec2u(1u));
        let tent = 1.0 - abs(place - vec2f(quarter));
        let fit = bitcast<f32>(of_four(bitcast<vec4u>(fits), quarter / 2u - first_cell));
        sum += vec4f(unpack_rgb9e5(word), 1.0) * select(tent.x * tent.y * fit, 0.0, word == NO_SAMPLE);
    }
    return sum.rgb / sum.a;
}
