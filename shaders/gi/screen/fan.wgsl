// One DDA march that serves a whole fan of diffuse directions.
//
// A ray's line on the screen is shared by every direction in the half plane through the ray and the eye. The march
// keeps one bit for each of 31 such directions (Therrien et al. 2023), spaced to have equal cosine weight (after
// Salm's GT-VBGI). Because the ray is drawn by cosine, the fan is drawn in proportion to its own weight, and the mean
// over its bits estimates the mean over the hemisphere with no further factor.

import package::common::{
    math::{PI, normalize_or, quick_floor},
    packing::unpack_rgb9e5,
    view::{PERSPECTIVE, direction_to_eye, pixel_size, view},
};
import package::gi::{
    screen::{chain::{cell_width, chain}, pyramid::{level_for, load_surfel, plane_depth}, texels::SURFEL_DEPTH_ERROR},
    screen_ray::steps_to_border,
};

const SECTORS = 31.0;
// A thing that glows mostly does so all round. Its back counts only in part, since `thickness` makes small things
// larger.
const GLOWING_BACK = 0.65;
// A step reads the level whose texels are about this share of its length, on a line as long as the view is high.
const TEXELS_PER_STEP = 0.2;
// A surfel's plane is followed up to this slope in depth.
const PLANE_SLOPE = 8.0;
// A surfel within this slope of the surface's plane, give or take the rounding of its depth, is part of it.
const OWN_PLANE = 0.01;
// A ray that is limited on the screen reaches this many times as far in depth.
const DEPTH_REACH = 2.0;

// The half plane. Its coordinates are the distance along the surface's tangent and the height above the surface.
struct Fan {
    // A point `s` pixels along the line has coordinates (base + s slope) divisor - depth deep - origin.
    base: vec2f,
    slope: vec2f,
    deep: vec2f,
    origin: vec2f,
    // Cosine and sine of the normal's tilt from the eye, each over the fan's total weight.
    tilt: vec2f,
}

struct Gathered {
    // The fan's mean radiance, counting open directions as black.
    radiance: vec3f,
    // The share of directions that hit nothing.
    open: f32,
    // Whether the ray itself is one of them.
    ray_is_open: bool,
}

// e - sin(e) cos(e) from cos(e), within 0.008.
fn sine_squared_integral(cosine: f32) -> f32 {
    let c2 = cosine * cosine;
    return 0.5 * PI - cosine * (2.0 - c2 * (0.262 + 0.1672 * c2));
}

// The weight below an elevation e is the integral of sin(e) cos(e - tilt). This is twice that, from cos(e).
fn weight_below(tilt: vec2f, cosine: f32) -> f32 {
    return tilt.x * (1.0 - cosine * cosine) + tilt.y * sine_squared_integral(cosine);
}

// The bits of the sectors below a point of the fan. Rounding by chance keeps small things right on average.
fn sectors_below(fan: Fan, point: vec2f, rounding: f32) -> u32 {
    let share =
        saturate(weight_below(fan.tilt, point.x * inverseSqrt(fma(point.x, point.x, fma(point.y, point.y, 1e-30)))));
    return (1u << quick_floor(select(0.0, share, point.y > 0.0) * SECTORS + rounding)) - 1u;
}

fn fan_point(fan: Fan, pixels: f32, depth: f32) -> vec2f {
    let per_depth = select(-fan.deep, (fan.base - fan.deep) + pixels * fan.slope, PERSPECTIVE);
    return per_depth * depth + select(fan.base + pixels * fan.slope - fan.origin, -fan.origin, PERSPECTIVE);
}

// Steps lengthen with distance, as the angle that a pixel covers shrinks.
fn step_spacing(share: f32) -> f32 {
    return share * share;
}

// `point` and `position` are the surface's, on the screen and in view space. `noise` is the steps' offset and the
// sectors' rounding. `unseen` lights the backs of things.
fn march_fan(point: vec2f, position: vec3f, normal: vec3f, ray: vec3f, noise: vec2f, unseen: vec3f) -> Gathered {
    let to_eye = direction_to_eye(position);
    let sideways = normalize_or(ray - to_eye * dot(ray, to_eye), vec3f(1.0, 0.0, 0.0));
    let across = point * view.rays.xy + view.rays.zw;
    let heading = normalize((sideways.xy + select(vec2f(0.0), across * sideways.z, PERSPECTIVE)) / view.rays.xy);
    let per_pixel = heading * view.rays.xy;

    let in_plane = vec2f(dot(normal, to_eye), dot(normal, sideways));
    let scale = inverseSqrt(dot(in_plane, in_plane));
    let tilt = in_plane * scale;
    let axes = mat2x3f(sideways * tilt.x - to_eye * tilt.y, normal * scale);
    let total = max(weight_below(tilt, -tilt.y), 1e-3);
    let fan = Fan(
        vec3f(across, 0.0) * axes,
        vec3f(per_pixel, 0.0) * axes,
        vec2f(axes[0].z, axes[1].z),
        position * axes,
        tilt / total,
    );

    let first = 0.75 * cell_width();
    let own_pixel = pixel_size(-position.z);
    let most = min(chain.screen_reach * f32(view.size.y), chain.reach / own_pixel);
    let span = min(steps_to_border(point, heading) - 0.1, most) - first;
    let reach = min(chain.reach, DEPTH_REACH * most * own_pixel);
    let stride = 1.0 / f32(chain.steps);
    let rounding = 0.996 * noise.y;
    // The same for every thread, which keeps the level's arithmetic out of each one's loop.
    let typical_span = TEXELS_PER_STEP * min(chain.screen_reach, 1.0) * f32(view.size.y);

    var hit = 0u;
    var radiance = vec3f(0.0);
    var inner = first;
    for (var start = 0.0; start < 1.0 - 0.5 * stride && span > 0.0; start += stride) {
        // This step stands for the stretch of the line from `inner` to `outer` pixels.
        let share = start + noise.x * stride;
        let pixels = first + span * step_spacing(share);
        let outer = first + span * select(step_spacing(share + 0.5 * stride), 1.0, start > 1.0 - 1.5 * stride);
        let surfel = load_surfel(
            point + heading * pixels, level_for(typical_span * (step_spacing(start + stride) - step_spacing(start))),
        );
        let distance = max(abs(surfel.position.z - position.z), pixels * own_pixel);
        let offset = surfel.position - position;
        let front = dot(surfel.normal, offset) < 0.0;
        // A coarse normal would tilt a piece of the surface's own plane into the fan.
        let counts =
            distance < reach && abs(dot(normal, offset)) > OWN_PLANE * distance - SURFEL_DEPTH_ERROR * position.z;

        // The surfel's plane covers the stretch. Its lower end is pushed away from the eye to give it thickness.
        let ends = select(vec2f(outer, inner), vec2f(inner, outer), front);
        let slack = PLANE_SLOPE * (outer - inner) * pixel_size(-surfel.position.z);
        let low = fan_point(
            fan, ends.x, plane_depth(surfel, across + per_pixel * ends.x, slack) + chain.thickness * distance,
        );
        let high = fan_point(fan, ends.y, plane_depth(surfel, across + per_pixel * ends.y, slack));
        let fresh = select(0u, sectors_below(fan, high, rounding) & ~(sectors_below(fan, low, rounding) | hit), counts);
        let light = unpack_rgb9e5(surfel.radiance);
        radiance += select(mix(min(light, unseen), light, select(0.0, GLOWING_BACK, surfel.glows)), light, front)
            * f32(countOneBits(fresh));
        hit |= fresh;
        inner = outer;
    }
    let ray_sector = min(sectors_below(fan, ray * axes, 0.0) + 1u, 1u << 30u);
    return Gathered(radiance / SECTORS, 1.0 - f32(countOneBits(hit)) / SECTORS, (hit & ray_sector) == 0u);
}
