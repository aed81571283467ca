// Averages the GI's light over a coarse grid on the screen, a workgroup per probe.
//
// Comparing it with what the open sky would give the same surfaces tells how much sky arrives there (after Lazarov
// 2013). So glass mirrors the sky outdoors, and not in a cellar.

import package::common::{
    gbuffer::{load_depth, load_surface},
    math::{luminance, square, storable},
    reduce::{REDUCE_THREADS, workgroup_sum},
    view::{direction_to_eye, is_sky, turn_to_world, view, view_position},
};
import package::gi::screen::texels::unpack_history;
import package::passes::translucency::indirect::diffuse_sky;

@if(packed_light) var gi_light: texture_2d<u32>;
@if(!packed_light) var gi_light: texture_2d<f32>;
var new_probes: texture_storage_2d<rgba16float, write>;

// A probe's samples cover this many probes across.
const FOOTPRINT = 3.0;

fn gathered_light(uv: vec2f) -> vec3f {
    let texel = textureLoad(gi_light, vec2u(uv * vec2f(textureDimensions(gi_light))), 0);
    @if(packed_light) return unpack_history(texel).diffuse;
    @if(!packed_light) return texel.rgb;
}

@compute @workgroup_size(REDUCE_THREADS)
fn main(@builtin(workgroup_id) probe: vec3u, @builtin(local_invocation_index) thread: u32) {
    // A Fibonacci lattice over the footprint, weighted by a tent.
    let offset = vec2f((f32(thread) + 0.5) / f32(REDUCE_THREADS), fract(f32(thread) * 0.618034)) - 0.5;
    let weight = (0.5 - abs(offset.x)) * (0.5 - abs(offset.y));
    let place = (vec2f(probe.xy) + 0.5 + offset * FOOTPRINT) / vec2f(textureDimensions(new_probes));
    let uv = clamp(place, vec2f(0.0), vec2f(0.9999));

    let point = uv * vec2f(view.size);
    let depth = load_depth(vec2i(point));
    let to_eye = direction_to_eye(view_position(point, 1.0));
    let open_light = diffuse_sky(turn_to_world(select(load_surface(vec2i(point), to_eye).normal, to_eye, is_sky(depth))));
    let light = select(storable(gathered_light(uv)), open_light, is_sky(depth));

    let arriving = workgroup_sum(thread, vec4f(light, 1.0) * weight);
    let open = workgroup_sum(thread, vec4f(open_light * weight, 0.0)).rgb;
    if thread == 0u {
        // Squared, because dim light is more likely bounced than seen through a gap.
        let share = square(saturate(luminance(arriving.rgb) / max(luminance(open), 1e-20)));
        textureStore(new_probes, probe.xy, vec4f(storable((arriving.rgb - open * share) / arriving.w), share));
    }
}
