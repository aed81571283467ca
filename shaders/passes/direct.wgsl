// Direct light: punctual lights with shadows, and emitters and sky seen directly.

import package::common::{
    brdf::Surface,
    flat_normal::flat_normal_at,
    gbuffer::{load_albedo_alpha, load_depth, load_surface},
    math::{max3, storable},
    packing::unpack_rgb9e5,
    sky::sky_radiance,
    view::{direction_to_eye, is_sky, to_world, turn_to_world, view, view_position},
};
import package::passes::{
    lamp_crowd::crowd_light,
    lamp_probes::place_probes,
    light_tiles::{BATCH, HAND, TILE, cull_batch, deal_hand, light_in_hand, measure_tile, reaching},
};
import package::scene::{
    background::behind_scene,
    lights::lighting,
    shadows::{LEAST_LIT_ROUGHNESS, lamp_light, may_light, shadowed_light, sun_light},
    sun_disc::sun_in_view,
};

var emission: texture_2d<u32>;
var lit: texture_storage_2d<rgba16float, write>;

// Scene colour's alpha: 0 on the sky and 1 on geometry, but 2 on unlit triangles and -1 on unlit lines and points.
fn scene_alpha(pixel: vec2i, depth: f32, surface: Surface) -> f32 {
    let mark = select(load_albedo_alpha(pixel), 1.0, max3(surface.albedo) + surface.f90 > 0.0);
    return select(select(select(1.0, 2.0, mark < 0.75), -1.0, mark < 0.25), 0.0, is_sky(depth));
}

// Every thread of the workgroup calls this.
@if(tiled)
fn tile_lamps(
    thread: u32, tile: vec2u, depth: f32, surface: Surface, position: vec3f, flat_normal: vec3f, to_eye: vec3f,
) -> vec3f {
    measure_tile(thread, depth);
    @if(crowded) place_probes(thread, depth, position, flat_normal, to_eye);
    var radiance = vec3f(0.0);
    for (var first = 0u; lighting.sun_count + first < lighting.light_count; first += BATCH) {
        let count = cull_batch(thread, tile, first);
        for (var start = 0u; start < count; start += HAND) {
            let dealt = min(count - start, HAND);
            deal_hand(thread, start, dealt);
            @if(crowded) radiance += crowd_light(thread, start, dealt, surface, position, flat_normal, to_eye);
            @if(!crowded) for (var place = 0u; place < dealt; place++) {
                let light = light_in_hand(place);
                if may_light(light, position, surface.normal) {
                    radiance += lamp_light(light, reaching[start + place], surface, position, flat_normal, to_eye);
                }
            }
        }
    }
    return radiance;
}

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
    let alpha = scene_alpha(pixel, depth, surface);
    let to_eye = turn_to_world(direction_to_eye(in_view));

    var radiance = unpack_rgb9e5(textureLoad(emission, pixel, 0).x);
    @if(!tiled) for (var light = 0u; light < lighting.light_count && !is_sky(depth); light++) {
        radiance += shadowed_light(light, surface, position, flat_normal, to_eye);
    }
    @if(tiled) {
        // Lamps come first: FXC allows no barrier after a loop whose length varies among threads.
        radiance += tile_lamps(thread, tile.xy, depth, surface, position, flat_normal, to_eye);
        for (var sun = 0u; sun < lighting.sun_count && !is_sky(depth); sun++) {
            radiance += sun_light(sun, surface, position, flat_normal, to_eye);
        }
    }
    if is_sky(depth) {
        radiance = behind_scene(id.xy, -to_eye, sky_radiance(-to_eye, 0.0) + sun_in_view(-to_eye));
    }
    if all(id.xy < view.size) {
        textureStore(lit, pixel, vec4f(storable(radiance), alpha));
    }
}
