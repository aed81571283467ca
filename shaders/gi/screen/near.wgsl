// What the screen shows near a cell.

import package::common::{
    brdf::sample_cosine,
    math::finite_or_black,
    packing::pack_rgb9e5,
    random::{hilbert_index, spread_noise},
    view::{is_sky, view, view_position},
};
import package::gi::screen::{chain::{cell_pixel, chain, load_guide}, fan::march_fan};

var near_light: texture_storage_2d<rg32uint, write>;

// The light that its fans hit, and the share of directions that hit nothing.
fn march_near(cell: vec2i) -> vec4u {
    let guide = load_guide(cell);
    let point = vec2f(cell_pixel(cell, guide.corner)) + 0.5;
    let position = view_position(point, guide.depth);
    var sum = vec4f(0.0);
    for (var index = 0u; index < chain.rays && !is_sky(guide.depth); index++) {
        let noise = spread_noise(hilbert_index(vec2u(cell)) * chain.rays + index, view.frame);
        let fan = march_fan(point, position, guide.normal, sample_cosine(guide.normal, noise.xy), noise.zw, vec3f(0.0));
        sum += vec4f(fan.radiance, 1.0 - fan.open) / f32(chain.rays);
    }
    return vec4u(pack_rgb9e5(finite_or_black(sum.rgb)), bitcast<u32>(1.0 - sum.a), 0u, 0u);
}

@compute @workgroup_size(16, 16)
fn near_pass(@builtin(global_invocation_id) id: vec3u) {
    if all(id.xy < chain.size) {
        textureStore(near_light, id.xy, march_near(vec2i(id.xy)));
    }
}
