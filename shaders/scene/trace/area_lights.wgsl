// Aiming rays at emitters and at the bright parts of the sky, and the densities that MIS needs for both.

import package::common::{
    math::{PI, luminance},
    random::{random, random2},
    sky::{sky_direction, sky_radiance, sky_uv},
};
import package::scene::{
    lights::{UNBOUNDED, lighting},
    material::{material_emission, material_coverage, materials},
    trace::{surface_point::{SurfacePoint, surface_point}, traverse::tracer},
};

// An emissive triangle and its entry in the alias table.
struct Emitter {
    corners: vec4u,
    keep: f32,
    other: u32,
}

var<storage> emitters: array<Emitter>;
// Per cell: the chance of keeping it, its alias, and its chance of being picked times the number of cells.
var sky_table: texture_2d<f32>;

struct LightSample {
    direction: vec3f,
    // How far a shadow ray must get.
    reach: f32,
    radiance: vec3f,
    // Per steradian.
    density: f32,
}

// The power heuristic (Veach 1997): the weight of a sample of density `own`.
fn mis_weight(own: f32, other: f32) -> f32 {
    let ratio = other / own;
    return 1.0 / (1.0 + min(ratio * ratio, UNBOUNDED));
}

// The density with which `sample_emitter` finds a point from `distance` away along `direction`.
fn emitter_density(point: SurfacePoint, direction: vec3f, distance: f32) -> f32 {
    @if(!sampled_emitters) return 0.0;
    @if(sampled_emitters) {
        let per_area = luminance(materials[point.material].emissive) / tracer.emitter_power;
        return per_area * distance * distance / max(abs(dot(point.flat_normal, direction)), 1e-6);
    }
}

// The corners of a triangle, drawn by its power. Nearby values of `u` mostly give nearby triangles.
fn pick_emitter(u: f32) -> vec4u {
    let first = emitters[min(u32(u * f32(tracer.emitter_count)), tracer.emitter_count - 1u)];
    return select(emitters[first.other].corners, first.corners, random() < first.keep);
}

fn emitter_light(point: SurfacePoint, origin: vec3f) -> LightSample {
    let distance = max(length(point.position - origin), 1e-15);
    let direction = (point.position - origin) / distance;
    let cosine = -dot(point.flat_normal, direction);
    var radiance = material_emission(point.material, point.attributes.uv) * lighting.emissive_scale;
    radiance *= f32(cosine > 0.0 || materials[point.material].double_sided != 0u);
    @if(holes) {
        radiance *= material_coverage(point.material, point.attributes.uv, point.attributes.color);
    }
    let reach = distance * 0.9999 - 2.0 * point.clearance / max(abs(cosine), 0.01);
    return LightSample(direction, reach, radiance, max(emitter_density(point, direction, distance), 1e-20));
}

fn sample_emitter(origin: vec3f, u: vec2f) -> LightSample {
    return emitter_light(surface_point(pick_emitter(random()), select(u, 1.0 - u, u.x + u.y > 1.0)), origin);
}

fn sky_density(direction: vec3f) -> f32 {
    @if(!sampled_sky) return 0.0;
    @if(sampled_sky) {
        let size = textureDimensions(sky_table);
        let uv = sky_uv(direction);
        let share = textureLoad(sky_table, min(vec2u(vec2f(fract(uv.x), uv.y) * vec2f(size)), size - 1u), 0).z;
        return share / (2.0 * PI * PI * max(length(direction.xz), 1e-6));
    }
}

fn sample_sky() -> LightSample {
    let size = textureDimensions(sky_table);
    let first = min(vec2u(random2() * vec2f(size)), size - 1u);
    let entry = textureLoad(sky_table, first, 0);
    let cell = select(vec2u(u32(entry.y) % size.x, u32(entry.y) / size.x), first, random() < entry.x);
    // Kept off the cell's border, so that the density is looked up in the same cell.
    let direction = sky_direction((vec2f(cell) + 0.01 + 0.98 * random2()) / vec2f(size));
    return LightSample(direction, UNBOUNDED, sky_radiance(direction, 0.0), max(sky_density(direction), 1e-20));
}
