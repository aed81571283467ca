// The light that the fog scatters: the picture's mean radiance, steadied over time.

import package::common::view::view;
import package::pipeline::common::{load_at, uv_of};

const TAPS = vec2u(24u, 16u);
const NEW_SHARE = 0.1;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    var mean = vec3f(0.0);
    for (var tap = 0u; tap < TAPS.x * TAPS.y; tap++) {
        mean += load_at(color, uv_of(vec2u(tap % TAPS.x, tap / TAPS.x), TAPS)).rgb / f32(TAPS.x * TAPS.y);
    }
    // Alpha is 0 where there is no history.
    let before = textureLoad(light_previous, id.xy, 0);
    textureStore(light_out, id.xy, vec4f(mix(mean, before.rgb * view.history_exposure, before.a * (1.0 - NEW_SHARE)), 1.0));
}
