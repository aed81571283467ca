// The light that reaches each cell this frame.

import package::common::{
    brdf::{Surface, sample_cosine, sample_lobe},
    math::{finite_or_black, luminance},
    packing::pack_rgb9e5,
    random::{hilbert_index, spread_noise},
    view::{direction_to_eye, is_sky, view, view_position},
};
import package::gi::screen::{
    ambient::ambient_light,
    chain::{cell_pixel, chain, load_guide},
    fan::march_fan,
    glossy::light_along,
    memory::{recalled_light, remember_screen},
    texels::{MATTE, NO_SAMPLE, Weights, lean_of, mean_lean, pack_weights},
    unseen::{survey_screen, unseen_radiance},
};

var raw_light: texture_storage_2d<rg32uint, write>;
var raw_weights: texture_storage_2d<rg32uint, write>;

struct Marched {
    words: vec2u,
    lean: vec3f,
}

fn gather(cell: vec2i) -> Marched {
    let guide = load_guide(cell);
    if is_sky(guide.depth) {
        return Marched(vec2u(0u, NO_SAMPLE), vec3f(0.0));
    }
    let pixel = cell_pixel(cell, guide.corner);
    let point = vec2f(pixel) + 0.5;
    let position = view_position(point, guide.depth);
    let place = hilbert_index(vec2u(cell));
    let unseen = unseen_radiance();

    var diffuse = vec3f(0.0);
    var lean = vec3f(0.0);
    for (var index = 0u; index < chain.rays; index++) {
        let noise = spread_noise(place * chain.rays + index, view.frame);
        let ray = sample_cosine(guide.normal, noise.xy);
        let fan = march_fan(point, position, guide.normal, ray, noise.zw, unseen);
        var light =
            fan.radiance + (unseen + recalled_light(position, guide.normal, unseen, noise.w) * chain.lit) * fan.open;
        if fan.ray_is_open {
            // The ray samples how much of the open share is ambient light, and not unseen surfaces after all.
            let ambient = ambient_light(pixel, position, guide.normal, ray, 1.0);
            light += ambient.rgb - unseen * ambient.a;
        }
        diffuse += light;
        lean += lean_of(ray, guide.normal) * luminance(light);
    }
    let diffuse_word = pack_rgb9e5(finite_or_black(diffuse / f32(chain.rays)));
    lean = finite_or_black(mean_lean(lean, diffuse));

    if guide.roughness == MATTE {
        return Marched(vec2u(diffuse_word), lean);
    }
    let noise = spread_noise(place, view.frame);
    let lobe = Surface(guide.normal, guide.roughness, vec3f(0.0), vec3f(1.0), 1.0);
    let ray = sample_lobe(lobe, direction_to_eye(position), noise.xy);
    let specular = light_along(pixel, position, guide.normal, ray, guide.roughness, noise.z, unseen);
    return Marched(vec2u(diffuse_word, pack_rgb9e5(finite_or_black(specular))), lean);
}

@compute @workgroup_size(16, 16)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    // A pass of its own would cost more in overhead than this workgroup's extra work does.
    if all(tile.xy == vec2u(0u)) {
        survey_screen(thread);
    } else if all(tile.xy == vec2u(1u, 0u)) {
        remember_screen(thread);
    }
    if all(id.xy < chain.size) {
        let marched = gather(vec2i(id.xy));
        textureStore(raw_light, id.xy, vec4u(marched.words, 0u, 0u));
        textureStore(raw_weights, id.xy, pack_weights(Weights(1.0, 1.0, marched.lean)));
    }
}
