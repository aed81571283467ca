// One glossy ray, walked over the pyramid by the 2.5D DDA.

import package::common::{
    packing::unpack_rgb9e5,
    view::{depth_of_projected, is_sky, pixel_size, view, view_height},
};
import package::gi::{
    screen::{
        ambient::ambient_light, chain::{cell_width, chain}, pyramid::{Surfel, level_for, load_surfel, plane_depth},
    },
    screen_ray::{ScreenRay, screen_ray, steps_to_border},
};

// An unlimited ray goes this many heights of the view.
const GLOSSY_REACH = 20.0;
const REFINEMENTS = 3u;
// A ray may end this far behind the surface that it hits, in heights of the view.
const GLOSSY_THICKNESS = 0.03;

struct Probe {
    surfel: Surfel,
    // The depth of the ray, and of the surface on the same pixel.
    ray_depth: f32,
    surface_depth: f32,
}

// `pixels` is the length of the step.
fn probe(ray: ScreenRay, share: f32, pixels: f32) -> Probe {
    let point = ray.start + ray.delta * share;
    let surfel = load_surfel(clamp(point.xy, vec2f(0.0), vec2f(view.size) - 0.5), level_for(0.25 * pixels));
    let slack = (pixels + 4.0 * cell_width()) * pixel_size(-surfel.position.z);
    return Probe(
        surfel, depth_of_projected(point.z), plane_depth(surfel, point.xy * view.rays.xy + view.rays.zw, slack),
    );
}

// The radiance at the hit and 1, or zero for a miss. `unseen` lights the backs of things.
fn march_glossy(position: vec3f, normal: vec3f, direction: vec3f, roughness: f32, jitter: f32, unseen: vec3f) -> vec4f {
    let origin = position + normal * (cell_width() * pixel_size(-position.z));
    let ray = screen_ray(origin, direction, min(chain.reach, GLOSSY_REACH * view_height(-position.z)));
    let pixels = length(ray.delta.xy);
    let last = min(steps_to_border(ray.start.xy, ray.delta.xy), 1.0);
    let first = 1.5 * cell_width() / max(pixels, 1e-6);
    let stride = 1.0 / f32(chain.steps + chain.steps / 2u);

    var before = 0.0;
    var after = -1.0;
    var depth_before = -origin.z;
    for (var start = 0.0; start < 1.0 - 0.5 * stride && first < last; start += stride) {
        let progress = start + jitter * stride;
        let share = mix(first, last, progress * progress);
        let found = probe(ray, share, (share - before) * pixels);
        let behind = found.ray_depth > found.surface_depth && !is_sky(found.surface_depth);
        if behind && min(depth_before, found.ray_depth) < found.surface_depth
            + GLOSSY_THICKNESS * view_height(found.surface_depth) {
            after = share;
            break;
        }
        before = share;
        depth_before = found.ray_depth;
    }
    if after < 0.0 {
        return vec4f(0.0);
    }

    for (var index = 0u; index < REFINEMENTS; index++) {
        let share = 0.5 * (before + after);
        let found = probe(ray, share, (share - before) * pixels);
        let behind = found.ray_depth > found.surface_depth;
        before = select(share, before, behind);
        after = select(after, share, behind);
    }
    // A rough lobe reads a coarser level, which has already averaged some of its noise.
    let found = probe(ray, after, after * pixels * roughness * roughness);
    let light = unpack_rgb9e5(found.surfel.radiance);
    return vec4f(
        select(min(light, unseen), light, dot(found.surfel.normal, direction) < 0.1), f32(!is_sky(found.surface_depth)),
    );
}

// The radiance along a ray, whether it hits or not.
fn light_along(
    pixel: vec2i, position: vec3f, normal: vec3f, direction: vec3f, roughness: f32, jitter: f32, unseen: vec3f,
) -> vec3f {
    let hit = march_glossy(position, normal, direction, roughness, jitter, unseen);
    if hit.a > 0.0 {
        return hit.rgb;
    }
    let ambient = ambient_light(pixel, position, normal, direction, roughness);
    return ambient.rgb + unseen * (1.0 - ambient.a);
}
