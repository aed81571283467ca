// Shares the world rays' light among the cells around them, and puts back the detail that sharing blurs.
//
// A world ray measures all the light at its cell. The screen adds only how this cell differs from the cells whose rays
// it borrows: in the light from what is near, and in the share of directions that are open. Those differences average
// to zero, so nothing is counted twice, and the screen's own errors cancel.

import package::common::{
    math::{TAU, quick_floor, square, finite_or_black},
    packing::{pack_rgb9e5, unpack_rgb9e5},
    random::{hilbert_index, spread_noise},
    view::{is_sky, pixel_size, view, view_position},
};
import package::gi::{
    hybrid::world::{unpack_far_light, world},
    screen::{chain::{cell_point, cell_width, chain, load_guide}, texels::{NO_SAMPLE, blur_share}},
};

var near_light: texture_2d<u32>;
var far_light: texture_2d<u32>;
var glossy_light: texture_2d<u32>;
var raw_light: texture_storage_2d<rg32uint, write>;

const TAPS = 8u;
// The radius at the least blur is 2 to this power of that at the most.
const LEAST_RADIUS_STOPS = -1.5;
// A turn by the golden angle.
const NEXT_TAP = mat2x2f(-0.7373689, 0.6754903, -0.6754903, -0.7373689);
// A tap counts for nothing this far off the surface's plane, and this far away, both in radii.
const OFF_PLANE_RADII = 0.25;
const FARTHEST_RADII = 3.0;

@compute @workgroup_size(16, 16)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if any(id.xy >= chain.size) {
        return;
    }
    let cell = vec2i(id.xy);
    let guide = load_guide(cell);
    if is_sky(guide.depth) {
        textureStore(raw_light, cell, vec4u(0u, NO_SAMPLE, 0u, 0u));
        return;
    }
    let position = view_position(cell_point(cell), guide.depth);
    let per_cell = 1.0 / vec2f(world.block_size);
    let radius = max(world.radius * exp2(LEAST_RADIUS_STOPS * (1.0 - blur_share(guide.blur))) * f32(view.size.y) / cell_width(), f32(world.block_size.x));
    let per_radius = 1.0 / (radius * cell_width() * pixel_size(guide.depth));
    let noise = spread_noise(hilbert_index(id.xy), view.frame + 1000u);

    var heading = vec2f(cos(TAU * noise.x), sin(TAU * noise.x));
    var light = vec3f(0.0);
    var borrowed_near = vec4f(0.0);
    var total = 1e-30;
    for (var index = 0u; index < TAPS; index++) {
        let wanted = (vec2f(cell) + 0.5 + heading * (radius * (f32(index) + noise.y) / f32(TAPS))) * per_cell;
        heading = NEXT_TAP * heading;
        // Taps beyond the border fold back into the view.
        let last = vec2f(world.blocks) - 0.01;
        let folded = max(last - abs(last - abs(wanted)), vec2f(0.0));
        let block = vec2u(quick_floor(folded.x), quick_floor(folded.y));
        let tap = unpack_far_light(textureLoad(far_light, block, 0));
        let offset = (view_position(cell_point(vec2i(block * world.block_size + tap.offset)), tap.depth) - position) * per_radius;
        let aligned = square(square(square(saturate(dot(tap.normal, guide.normal)))));
        let close = saturate(1.0 - abs(dot(offset, guide.normal)) / OFF_PLANE_RADII) * saturate(1.0 - dot(offset, offset) / square(FARTHEST_RADII));
        // A thin thing may have no tap of its own surface, and then takes the nearest others.
        let weight = (aligned * close + 1e-4 / (1.0 + dot(offset, offset))) * f32(!is_sky(tap.depth));
        light += tap.light * weight;
        borrowed_near += vec4f(tap.near, tap.open) * weight;
        total += weight;
    }
    light /= total;
    let near = textureLoad(near_light, cell, 0);
    let detail = vec4f(unpack_rgb9e5(near.x), bitcast<f32>(near.y)) - borrowed_near / total;
    // Limiting the detail both ways keeps the sum positive without raising it.
    let diffuse = light + clamp(detail.rgb + light * detail.a, -light, light);
    textureStore(raw_light, cell, vec4u(pack_rgb9e5(finite_or_black(diffuse)), textureLoad(glossy_light, cell, 0).x, 0u, 0u));
}
