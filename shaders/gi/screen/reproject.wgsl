// Finds a surface in last frame's history, rejecting each tap that lay on another.

import package::common::{
    math::{luminance, rotation_of},
    view::{camera_motion, is_sky, pixel_size, position_along, previous_position, view, view_height},
};
import package::gi::screen::{
    chain::{cell_point, cell_width, chain},
    texels::{History, Trend, mean_lean, unpack_history, unpack_trend},
};

var previous_history: texture_2d<u32>;
var previous_trend: texture_2d<u32>;

// A tap is the same surface within this share of the view's height from its plane, and this cosine of its normal.
const PLANE_TOLERANCE = 0.005;
const LEAST_NORMAL_COSINE = 0.6;

// A surface as it was in last frame's view space.
struct Sought {
    normal: vec3f,
    // Its plane's distance from the eye.
    offset: f32,
    tolerance: f32,
}

// Sums of light and age, and of their weights.
struct Found {
    diffuse: vec3f,
    age: f32,
    specular: vec3f,
    weight: f32,
    lean: vec3f,
    pace: f32,
    drift_and_noise: vec4f,
}

struct Past {
    history: History,
    trend: Trend,
}

fn add_tap(found: ptr<function, Found>, sought: Sought, cell: vec2i, weight: f32) {
    let tap = unpack_history(textureLoad(previous_history, min(vec2u(cell), chain.size - 1u), 0));
    let off_plane =
        abs(dot(position_along(view.previous_rays, cell_point(cell), tap.depth), sought.normal) - sought.offset);
    let same = tap.age > 0.0 && off_plane < sought.tolerance && dot(tap.normal, sought.normal) > LEAST_NORMAL_COSINE;
    let counted = select(0.0, weight, same && all(vec2u(cell) < chain.size));
    (*found).diffuse += tap.diffuse * counted;
    (*found).specular += tap.specular * counted;
    (*found).age += tap.age * counted;
    (*found).weight += counted;
    let trend = unpack_trend(textureLoad(previous_trend, min(vec2u(cell), chain.size - 1u), 0));
    (*found).lean += trend.lean * (luminance(tap.diffuse) * counted);
    (*found).pace += trend.pace * counted;
    (*found).drift_and_noise += vec4f(trend.drift, trend.noise) * counted;
}

// The age is 0 for a surface that was not in view. `motion` is in pixels.
fn reproject(cell: vec2i, position: vec3f, normal: vec3f, motion: vec2f) -> Past {
    // An object's own motion in depth is unknown, so it is taken to be like its motion across the screen.
    let own_motion = length(motion - camera_motion(cell_point(cell), position));
    let tolerance =
        PLANE_TOLERANCE * view_height(-position.z) + (cell_width() + 2.0 * own_motion) * pixel_size(-position.z);
    let previous_normal = rotation_of(view.previous_from_view) * normal;
    let sought = Sought(previous_normal, dot(previous_normal, previous_position(position)), tolerance);

    let was = vec2f(cell) + motion / cell_width();
    let first = vec2i(floor(was));
    let share = fract(was);
    var found: Found;
    add_tap(&found, sought, first, (1.0 - share.x) * (1.0 - share.y));
    add_tap(&found, sought, first + vec2i(1, 0), share.x * (1.0 - share.y));
    add_tap(&found, sought, first + vec2i(0, 1), (1.0 - share.x) * share.y);
    add_tap(&found, sought, first + vec2i(1, 1), share.x * share.y);
    if found.weight < 1e-4 && !is_sky(-position.z) {
        // Jitter flips a cell on a silhouette from one side to the other. A neighbour still has its surface.
        let nearest = vec2i(round(was));
        add_tap(&found, sought, nearest + vec2i(-1, 0), 1.0);
        add_tap(&found, sought, nearest + vec2i(1, 0), 1.0);
        add_tap(&found, sought, nearest + vec2i(0, -1), 1.0);
        add_tap(&found, sought, nearest + vec2i(0, 1), 1.0);
    }
    if found.weight < 1e-4 {
        // At an age of 0 this counts for nothing, but tells what light to expect.
        let nearest = vec2u(vec2i(round(was)));
        let there = unpack_history(textureLoad(previous_history, min(nearest, chain.size - 1u), 0));
        found = Found();
        found.diffuse = select(vec3f(0.0), there.diffuse, all(nearest < chain.size));
        found.weight = 1.0;
    }
    let scale = 1.0 / found.weight;
    let exposed = scale * view.history_exposure;
    let age = min(found.age * scale, chain.most_age);
    let lean = mean_lean(found.lean, found.diffuse) * rotation_of(view.previous_from_view);
    return Past(
        History(-position.z, age, normal, found.diffuse * exposed, found.specular * exposed),
        Trend(lean, found.pace * scale, found.drift_and_noise.xy * scale, found.drift_and_noise.zw * scale),
    );
}
