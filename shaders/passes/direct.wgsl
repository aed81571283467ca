// Direct light: punctual lights with shadows, and emitters and sky seen directly.

import package::common::{
    flat_normal::flat_normal_at,
    gbuffer::{load_depth, load_surface},
    math::storable,
    packing::unpack_rgb9e5,
    sky::sky_radiance,
    view::{direction_to_eye, is_sky, to_world, turn_to_world, view, view_position},
};
import package::passes::light_tiles::{BATCH, TILE, cull_batch, measure_tile, reaching};
import package::scene::{lights::lighting, shadows::{LEAST_LIT_ROUGHNESS, shadowed_light}};

var emission: texture_2d<u32>;
var lit: texture_storage_2d<rgba16float, write>;

@compute @workgroup_size(TILE, TILE)
fn main(
    @builtin(global_invocation_id) id: vec3u,
    @builtin(workgroup_id) tile: vec3u,
    @builtin(local_invocation_index) thread: u32,
) {
    let pixel = vec2i(min(id.xy, view.size - 1u));
    let depth = load_depth(pixel);
    let in_view = view_position(vec2f(pixel) + 0.5, depth);
    var surface = load_surface(pixel, direction_to_eye(in_view));
    let flat_normal = turn_to_world(flat_normal_at(pixel, in_view, surface.normal));
    surface.normal = turn_to_world(surface.normal);
    surface.roughness = max(surface.roughness, LEAST_LIT_ROUGHNESS);
    let position = to_world(in_view);
    let to_eye = turn_to_world(direction_to_eye(in_view));

    var radiance = unpack_rgb9e5(textureLoad(emission, pixel, 0).x);
    @if(!tiled) for (var light = 0u; light < lighting.light_count && !is_sky(depth); light++) {
        radiance += shadowed_light(light, surface, position, flat_normal, to_eye);
    }
    @if(tiled) {
        measure_tile(thread, depth);
        for (var first = 0u; first < lighting.light_count; first += BATCH) {
            let count = select(cull_batch(thread, tile.xy, first), 0u, is_sky(depth));
            for (var place = 0u; place < count; place++) {
                radiance += shadowed_light(reaching[place], surface, position, flat_normal, to_eye);
            }
        }
    }
    if is_sky(depth) {
        radiance = sky_radiance(-to_eye, 0.0);
    }
    if all(id.xy < view.size) {
        textureStore(lit, pixel, vec4f(storable(radiance), f32(!is_sky(depth))));
    }
}
