// A guess at the radiance of the surfaces that the screen does not show: they are taken to be like those it does.

import package::common::{
    math::luminance,
    packing::unpack_rgb9e5,
    reduce::{REDUCE_THREADS, workgroup_sum},
    view::{is_sky, view},
};
import package::gi::screen::{chain::chain, pyramid::{level_for, load_surfel}};

// Frames take turns to write one and read the other.
var<storage, read_write> typical_radiance: array<vec4f, 2>;

const SURVEY_SIDE = 32u;
const SURVEYS_PER_THREAD = SURVEY_SIDE * SURVEY_SIDE / REDUCE_THREADS;
// A sample counts as at most this many times the geometric mean. A patch of sun or a lamp in view says little about
// what is out of view, and rays find it where it is.
const MOST_TYPICAL = 15.0;
// This share of the arithmetic mean is added under the geometric one, which black would otherwise bring to zero.
const SURVEY_FLOOR = 0.05;
// What lies beyond the screen is most like its border, and a torch lights only its middle. So a sample weighs as its
// distance from the middle to this power.
const BORDER_POWER = 6.0;

fn unseen_radiance() -> vec3f {
    return typical_radiance[(view.frame & 1u) ^ 1u].rgb * (view.history_exposure * chain.unseen);
}

// Every thread of one workgroup calls this.
fn survey_screen(thread: u32) {
    let spacing = vec2f(view.size) / f32(SURVEY_SIDE);
    var samples: array<vec4f, SURVEYS_PER_THREAD>;
    var sum = vec4f(0.0);
    for (var index = 0u; index < SURVEYS_PER_THREAD; index++) {
        let place = index * REDUCE_THREADS + thread;
        let point = vec2f(vec2u(place % SURVEY_SIDE, place / SURVEY_SIDE)) + 0.5;
        let surfel = load_surfel(point * spacing, level_for(spacing.y));
        let from_middle = abs(point * (2.0 / f32(SURVEY_SIDE)) - 1.0);
        let weight = pow(max(from_middle.x, from_middle.y), BORDER_POWER) * f32(!is_sky(-surfel.position.z));
        samples[index] = vec4f(unpack_rgb9e5(surfel.radiance), 1.0) * weight;
        sum += samples[index];
    }
    let total = workgroup_sum(thread, sum);
    let count = max(total.a, 1e-9);
    let least = SURVEY_FLOOR * luminance(total.rgb) / count + 1e-20;

    var logs = 0.0;
    for (var index = 0u; index < SURVEYS_PER_THREAD; index++) {
        logs += log2(luminance(samples[index].rgb) / max(samples[index].a, 1e-20) + least) * samples[index].a;
    }
    let most = MOST_TYPICAL * exp2(workgroup_sum(thread, vec4f(logs)).x / count);

    sum = vec4f(0.0);
    for (var index = 0u; index < SURVEYS_PER_THREAD; index++) {
        sum += samples[index] * min(1.0, most * samples[index].a / (luminance(samples[index].rgb) + 1e-20));
    }
    let typical = workgroup_sum(thread, sum) / count;
    if thread == 0u {
        typical_radiance[view.frame & 1u] = typical;
    }
}
