// The light that the host supplies for rays that hit nothing on the screen.

import package::common::{
    gbuffer::gbuffer_texel,
    math::storable,
    samplers::point_sampler,
    sky::{sky_mip, sky_radiance},
    view::{to_world, turn_to_world},
};

// Radiance in RGB; in alpha, the share of directions that it stands for.
var ambient_texture: texture_2d<f32>;

// Depth maps from directions on two grids, one folded over each hemisphere, the upper one first.
var sky_depths: texture_2d<f32>;
var<storage> sky_views: array<mat4x4f>;
const UPPER_GRID = 9u;
const LOWER_GRID = 4u;
const SKY_COLUMNS = 10u;
// A lookup starts this many texels off the surface, to clear the surface's own plane.
const SKY_LIFT = 1.5;

fn sky_view_for(direction: vec3f) -> u32 {
    let flat = direction.xz / dot(abs(direction), vec3f(1.0));
    let side = select(LOWER_GRID, UPPER_GRID, direction.y >= 0.0);
    let cell = min(vec2u((vec2f(flat.x + flat.y, flat.x - flat.y) * 0.5 + 0.5) * f32(side)), vec2u(side - 1u));
    return select(UPPER_GRID * UPPER_GRID, 0u, direction.y >= 0.0) + cell.y * side + cell.x;
}

// 1 if the static scene leaves the sky open in about this direction. All arguments are in world space.
fn sky_openness(position: vec3f, normal: vec3f, direction: vec3f) -> f32 {
    // Leaning towards the normal keeps the nearest map's direction above the surface.
    let lean = max(select(0.6, 0.25, direction.y > 0.0) - dot(direction, normal), 0.0);
    let index = sky_view_for(direction + normal * lean);
    let projection = sky_views[index];
    let side = f32(textureDimensions(sky_depths).x / SKY_COLUMNS);
    let texel = 2.0 / (side * length(vec3f(projection[0].x, projection[1].x, projection[2].x)));
    let device = (projection * vec4f(position + normal * (SKY_LIFT * texel), 1.0)).xyz;
    let inside = clamp(device.xy * vec2f(0.5, -0.5) + 0.5, vec2f(1.0 / side), vec2f(1.0 - 1.0 / side));
    let uv = (vec2f(vec2u(index % SKY_COLUMNS, index / SKY_COLUMNS)) + inside) / f32(SKY_COLUMNS);
    // All four texels around must be clear, or light would leak through the edges of a sealed room.
    return f32(all(textureGather(0, sky_depths, point_sampler, uv) <= vec4f(max(device.z, 0.0) + 1e-4)));
}

// Radiance from a direction that the screen leaves open, and whether it is ambient light (1) or unseen surfaces (0).
// Arguments are in view space.
fn ambient_light(pixel: vec2i, position: vec3f, normal: vec3f, direction: vec3f, roughness: f32) -> vec4f {
    var light = vec4f(0.0);
    @if(ambient_input) {
        let texel = textureLoad(ambient_texture, gbuffer_texel(pixel), 0);
        light = vec4f(storable(texel.rgb), saturate(storable(texel.aaa).x));
    }
    @if(sky_visibility) if sky_openness(to_world(position), turn_to_world(normal), turn_to_world(direction)) == 0.0 {
        return light;
    }
    @if(sky_input) light = vec4f(sky_radiance(turn_to_world(direction), sky_mip(roughness)), 1.0);
    return light;
}
