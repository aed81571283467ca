// The radiance of a ray's hit, where the screen shows it: in RGB, and 1 in alpha. Else it is zero.

import package::common::{
    gbuffer::{gbuffer_normal, load_depth},
    packing::unpack_rgb9e5,
    view::{is_in_view, pixel_along, pixel_size, turn_to_view, view},
};
import package::gi::screen::{chain::cell_width, pyramid::load_surfel};

// This frame's opaque surfaces with all their light.
var lit_opaque: texture_2d<f32>;

// The hit must lie within this many cells' or pixels' widths of the surface there, and face within this cosine of it.
const ON_SCREEN_WIDTHS = 3.0;
const ON_SCREEN_COSINE = 0.3;

fn radiance_on_screen(position: vec3f, normal: vec3f) -> vec4f {
    let in_view = (view.view_from_world * vec4f(position, 1.0)).xyz;
    let pixel = pixel_along(view.rays, in_view);
    if in_view.z >= 0.0 || !is_in_view(pixel) {
        return vec4f(0.0);
    }
    let reach = ON_SCREEN_WIDTHS * pixel_size(-in_view.z);
    @if(coarse_hits) {
        // An emitter in the same cell would count twice.
        let surfel = load_surfel(pixel, 0u);
        let near = distance(surfel.position, in_view) < reach * cell_width();
        return vec4f(unpack_rgb9e5(surfel.radiance), 1.0)
            * f32(near && !surfel.glows && dot(surfel.normal, turn_to_view(normal)) > ON_SCREEN_COSINE);
    }
    @if(!coarse_hits) {
        let near = abs(load_depth(vec2i(pixel)) + in_view.z) < reach;
        let facing = dot(textureLoad(gbuffer_normal, vec2i(pixel), 0).xyz, normal) > ON_SCREEN_COSINE;
        return vec4f(textureLoad(lit_opaque, vec2i(pixel), 0).rgb, 1.0) * f32(near && facing);
    }
}
