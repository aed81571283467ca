// The published edge-stopping Gaussian.

import package::common::{
    gbuffer::{gbuffer_normal, gbuffer_texel, load_depth},
    math::square,
    view::{is_sky, turn_to_view, view, view_position},
};
import package::gi::moments::{Moments, with_sample};

var noisy_diffuse: texture_2d<f32>;
var noisy_specular: texture_2d<f32>;

const RADIUS = 5;
const SIGMA = 3.45;
// In metres.
const PLANE_TOLERANCE = 0.02;
// Below this roughness a surface is a mirror, whose reflection is not filtered.
const MIRROR_ROUGHNESS = 1.0 / 16.0;

struct Filtered {
    diffuse: Moments,
    specular: Moments,
}

// Filters over `radius` pixels either way on each axis.
fn bilateral(pixel: vec2i, radius: vec2i) -> Filtered {
    let position = view_position(vec2f(pixel) + 0.5, load_depth(pixel));
    let centre = textureLoad(gbuffer_normal, gbuffer_texel(pixel), 0);
    let plane = turn_to_view(centre.xyz) / PLANE_TOLERANCE;
    let blur = saturate(centre.w / MIRROR_ROUGHNESS);
    var filtered: Filtered;
    for (var y = -radius.y; y <= radius.y; y++) {
        for (var x = -radius.x; x <= radius.x; x++) {
            let tap = clamp(pixel + vec2i(x, y), vec2i(0), vec2i(view.size) - 1);
            let depth = load_depth(tap);
            let cosine = saturate(dot(textureLoad(gbuffer_normal, gbuffer_texel(tap), 0).xyz, centre.xyz));
            let off_plane = abs(dot(view_position(vec2f(tap) + 0.5, depth) - position, plane));
            let similar =
                exp(-f32(x * x + y * y) / (2.0 * SIGMA * SIGMA) - off_plane) * square(square(square(square(cosine))));
            let own = x == 0 && y == 0;
            let weight = select(select(0.0, similar, similar > 0.0 && !is_sky(depth)), 1.0, own);
            filtered.diffuse = with_sample(filtered.diffuse, textureLoad(noisy_diffuse, tap, 0).rgb, weight);
            filtered.specular = with_sample(
                filtered.specular, textureLoad(noisy_specular, tap, 0).rgb, weight * select(blur, 1.0, own),
            );
        }
    }
    return filtered;
}
