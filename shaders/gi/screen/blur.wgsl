// An edge-stopping Gaussian along one axis. A workgroup decodes its cells once, into shared memory.

import package::common::{
    math::square,
    packing::unpack_rgb9e5,
    view::{is_sky, pixel_size, view_position},
};
import package::gi::{
    moments::{Moments, with_sample},
    screen::{chain::{cell_point, cell_width, clamp_cell, load_guide}, texels::{MATTE, MOST_GUIDE_AGE, NO_SAMPLE}},
};

var noisy_light: texture_2d<u32>;

const BLUR_TILE = 16;
@if(!unfiltered) const BLUR_RADIUS = 5;
@if(unfiltered) const BLUR_RADIUS = 0;
const BLUR_SPAN = BLUR_TILE + 2 * BLUR_RADIUS;
@if(vertical) const BLUR_AXIS = vec2i(0, 1);
@if(!vertical) const BLUR_AXIS = vec2i(1, 0);

// The Gaussian's sigma in cells, without history and with a full one.
const YOUNG_SIGMA = 6.0;
const OLD_SIGMA = 2.5;
// exp(-x² / 2) is 2 to the power of this times x².
const GAUSSIAN_EXP2 = -0.7213;
// A glossy lobe's sigma, in cells per unit of roughness.
const GLOSSY_SIGMA = 12.0;
// A tap counts for nothing this many cells' widths off the surface's plane.
const OFF_PLANE_CELLS = 3.0;

// Position and age; normal and roughness; diffuse light and, as bits, specular.
var<workgroup> blur_positions: array<vec4f, BLUR_SPAN * BLUR_TILE>;
var<workgroup> blur_normals: array<vec4f, BLUR_SPAN * BLUR_TILE>;
var<workgroup> blur_light: array<vec4u, BLUR_SPAN * BLUR_TILE>;

struct Blurred {
    position: vec3f,
    normal: vec3f,
    roughness: f32,
    diffuse: Moments,
    specular: Moments,
}

// Every thread of the workgroup calls this.
fn load_blur_tile(tile: vec2u, thread: u32) {
    let width = BLUR_TILE + 2 * BLUR_RADIUS * BLUR_AXIS.x;
    let corner = vec2i(tile) * BLUR_TILE - BLUR_AXIS * BLUR_RADIUS;
    for (var index = i32(thread); index < BLUR_SPAN * BLUR_TILE; index += BLUR_TILE * BLUR_TILE) {
        let wanted = corner + vec2i(vec2u(u32(index) % u32(width), u32(index) / u32(width)));
        let cell = clamp_cell(wanted);
        let guide = load_guide(cell);
        let light = textureLoad(noisy_light, cell, 0);
        // A zero normal takes all weight from the sky and from beyond the border.
        let counts = all(cell == wanted) && !is_sky(guide.depth);
        blur_positions[index] = vec4f(view_position(cell_point(cell), guide.depth), guide.age);
        blur_normals[index] = vec4f(guide.normal * f32(counts), guide.roughness);
        blur_light[index] = vec4u(bitcast<vec3u>(unpack_rgb9e5(light.x)), light.y);
    }
    workgroupBarrier();
}

fn blur(local: vec2u) -> Blurred {
    let width = BLUR_TILE + 2 * BLUR_RADIUS * BLUR_AXIS.x;
    let stride = BLUR_AXIS.x + BLUR_AXIS.y * width;
    let centre = i32(local.y) * width + i32(local.x) + BLUR_RADIUS * stride;
    var blurred: Blurred;
    blurred.position = blur_positions[centre].xyz;
    blurred.normal = blur_normals[centre].xyz;
    blurred.roughness = blur_normals[centre].w;

    let sigma = mix(YOUNG_SIGMA, OLD_SIGMA, blur_positions[centre].w / MOST_GUIDE_AGE);
    let falloff = GAUSSIAN_EXP2 / square(sigma);
    let glossy_falloff = GAUSSIAN_EXP2 / square(min(GLOSSY_SIGMA * blurred.roughness + 0.1, YOUNG_SIGMA));
    let plane = blurred.normal / (OFF_PLANE_CELLS * cell_width() * pixel_size(-blurred.position.z));
    for (var offset = -BLUR_RADIUS; offset <= BLUR_RADIUS; offset++) {
        let tap = centre + offset * stride;
        let normal = blur_normals[tap];
        let light = blur_light[tap];
        let aligned = square(square(square(saturate(dot(normal.xyz, blurred.normal)))));
        let similar = aligned * saturate(1.0 - abs(dot(blur_positions[tap].xyz - blurred.position, plane)));
        blurred.diffuse = with_sample(blurred.diffuse, bitcast<vec3f>(light.xyz), similar * exp2(falloff * f32(offset * offset)));
        if blurred.roughness != MATTE && light.w != NO_SAMPLE {
            let alike = similar * square(aligned) * saturate(1.0 - 4.0 * abs(normal.w - blurred.roughness));
            blurred.specular = with_sample(blurred.specular, unpack_rgb9e5(light.w), alike * exp2(glossy_falloff * f32(offset * offset)));
        }
    }
    return blurred;
}
