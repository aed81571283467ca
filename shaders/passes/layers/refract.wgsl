// The screen as seen through glass.

import package::common::{gbuffer::load_device_depth, math::square, view::view};
import package::passes::{blur::magnify::{bilinear_at, magnified}, layers::texels::unpack_bend};

struct Backdrop {
    // The pixels across a texel of each blurred level.
    texel_widths: vec3f,
}

var<uniform> backdrop: Backdrop;
var backdrop_sharp: texture_2d<f32>;
var backdrop_fine: texture_2d<f32>;
var backdrop_medium: texture_2d<f32>;
var backdrop_coarse: texture_2d<f32>;
var bends: texture_2d<u32>;

// The width of the blur behind the roughest glass, as a share of the view's height.
const WIDEST_BLUR = 0.15;

// `glass_depth` is a device depth.
fn refracted_screen(pixel: vec2u, glass_depth: f32) -> vec3f {
    let bend = unpack_bend(textureLoad(bends, pixel, 0));
    let centre = vec2f(pixel) + 0.5;
    // What stands before the glass cannot be seen through it.
    let point = select(centre + bend.offset, centre, load_device_depth(vec2i(centre + bend.offset)) > glass_depth);
    let width = square(bend.roughness) * WIDEST_BLUR * f32(view.size.y);
    let finer = vec3f(0.0, backdrop.texel_widths.xy);
    let passed = saturate((width - finer) / (backdrop.texel_widths - finer));
    let levels = mat4x3f(
        bilinear_at(backdrop_sharp, point),
        magnified(backdrop_fine, point / backdrop.texel_widths.x),
        magnified(backdrop_medium, point / backdrop.texel_widths.y),
        magnified(backdrop_coarse, point / backdrop.texel_widths.z),
    );
    return bend.tint * (levels * (vec4f(1.0, passed) - vec4f(passed, 0.0)));
}
