// One DDA march that serves a whole fan of diffuse directions.
//
// A ray's line on the screen is shared by every direction in the half plane through the ray and the eye. The march
// keeps one bit for each of 31 such directions (Therrien et al. 2023), spaced to have equal cosine weight (after
// Salm's GT-VBGI). Because the ray is drawn by cosine, the fan is drawn in proportion to its own weight, and the mean
// over its bits estimates the mean over the hemisphere with no further factor.

import package::common::{
    math::{PI, normalize_or},
    packing::unpack_rgb9e5,
    view::{direction_to_eye, divisor_at, is_sky, pixel_size, view},
};
import package::gi::{
    screen::{chain::{cell_width, chain}, pyramid::{level_for, load_surfel, plane_depth}},
    screen_ray::steps_to_border,
};

const SECTORS = 31.0;
// A step reads the level whose texels are about this share of its length.
const TEXELS_PER_STEP = 0.25;
// A surfel's plane is followed up to this slope in depth.
const PLANE_SLOPE = 2.0;

// The half plane, measured from the surface's tangent up.
struct Fan {
    // A point's height above the surface, and its distance along the tangent, are its dot products with these.
    up: vec3f,
    along: vec3f,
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

// Within 0.01 of acos.
fn quick_acos(x: f32) -> f32 {
    let acute = (0.5 * PI - 0.1565 * abs(x)) * sqrt(saturate(1.0 - abs(x)));
    return select(PI - acute, acute, x >= 0.0);
}

// The share of the fan's weight that lies below an offset from the surface: the integral of sin(e) cos(e - tilt) up to
// its elevation e.
fn share_below(fan: Fan, offset: vec3f) -> f32 {
    let in_fan = vec2f(dot(offset, fan.along), dot(offset, fan.up));
    let unit = in_fan * inverseSqrt(dot(in_fan, in_fan) + 1e-30);
    let share = fan.tilt.x * unit.y * unit.y + fan.tilt.y * (quick_acos(unit.x) - unit.x * unit.y);
    return select(0.0, saturate(share), unit.y > 0.0);
}

// The bits of the sectors below a share. Rounding by chance keeps small things right on average.
fn sectors_below(share: f32, rounding: f32) -> u32 {
    return (1u << u32(share * SECTORS + rounding)) - 1u;
}

// Steps lengthen with distance, as the angle that a pixel covers shrinks.
fn step_spacing(share: f32) -> f32 {
    return share * share * share;
}

// `point` and `position` are the surface's, on the screen and in view space. `noise` is the steps' offset and the
// sectors' rounding. `unseen` lights the backs of things.
fn march_fan(point: vec2f, position: vec3f, normal: vec3f, ray: vec3f, noise: vec2f, unseen: vec3f) -> Gathered {
    let to_eye = direction_to_eye(position);
    let sideways = normalize_or(ray - to_eye * dot(ray, to_eye), vec3f(1.0, 0.0, 0.0));
    let in_plane = vec2f(dot(normal, to_eye), dot(normal, sideways));
    let scale = inverseSqrt(dot(in_plane, in_plane));
    let tilt = in_plane * scale;
    let fan = Fan(normal * scale, sideways * tilt.x - to_eye * tilt.y, tilt / (tilt.x + tilt.y * (PI - quick_acos(tilt.y))));

    let across = point * view.rays.xy + view.rays.zw;
    let heading = normalize((sideways.xy + across * sideways.z * view.perspective) / view.rays.xy);
    let first = 0.75 * cell_width();
    let most = min(chain.screen_reach * f32(view.size.y), chain.reach / pixel_size(-position.z));
    let span = min(steps_to_border(point, heading), most) - first;
    let reach = min(chain.reach, 2.0 * most * pixel_size(-position.z));
    let stride = 1.0 / f32(chain.steps);

    var hit = 0u;
    var radiance = vec3f(0.0);
    var inner = first;
    for (var index = 0u; index < chain.steps && span > 0.0; index++) {
        // This step stands for the stretch of the line from `inner` to `outer` pixels.
        let share = (f32(index) + noise.x) * stride;
        let outer = first + span * select(step_spacing(share + 0.5 * stride), 1.0, index + 1u == chain.steps);
        let surfel = load_surfel(point + heading * (first + span * step_spacing(share)), level_for((outer - inner) * TEXELS_PER_STEP));
        let offset = surfel.position - position;
        let distance = length(offset);
        let front = dot(surfel.normal, offset) < 0.0;

        // The surfel's plane covers the stretch. Its lower end is pushed away from the eye to give it thickness.
        let ends = select(vec2f(outer, inner), vec2f(inner, outer), front);
        let low = across + heading * view.rays.xy * ends.x;
        let high = across + heading * view.rays.xy * ends.y;
        let slack = PLANE_SLOPE * (outer - inner) * pixel_size(-surfel.position.z);
        let low_depth = plane_depth(surfel, low, slack) + chain.thickness * distance;
        let high_depth = plane_depth(surfel, high, slack);
        let covered = sectors_below(share_below(fan, vec3f(high * divisor_at(high_depth), -high_depth) - position), noise.y)
            & ~sectors_below(share_below(fan, vec3f(low * divisor_at(low_depth), -low_depth) - position), noise.y);
        let fresh = select(0u, covered & ~hit, distance < reach && !is_sky(-surfel.position.z));
        let light = unpack_rgb9e5(surfel.radiance);
        radiance += select(min(light, unseen), light, front) * f32(countOneBits(fresh));
        hit |= fresh;
        inner = outer;
    }
    let ray_sector = min(u32(share_below(fan, ray) * SECTORS), u32(SECTORS) - 1u);
    return Gathered(radiance / SECTORS, 1.0 - f32(countOneBits(hit)) / SECTORS, (hit & (1u << ray_sector)) == 0u);
}
