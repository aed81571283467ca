//! Where a sun's shadow maps lie.
//!
//! A ladder of ever narrower maps leads from the whole scene, which world rays need, to just ahead of the camera. Further
//! maps go to whatever that leaves too coarse for its size in the picture, as a long lens does.

use glam::{Affine3A, Mat3, Mat4, Vec2, Vec3, Vec3Swizzles, camera::rh::proj::directx};

use crate::{
    frame::Eye,
    scene::{Bounds, Scene},
};

/// Each step of the ladder is this many times as wide as the one before.
const RATIO: f32 = 3.0;
/// A map moves in steps of this share of its width: a whole number of texels, so that shadows do not crawl, and a
/// large one, so that it is seldom redrawn.
const STEP: f32 = 1.0 / 8.0;
/// The ladder has this many steps, and more until the last is no wider than this many metres.
pub const USUAL_STEPS: usize = 4;
const MOST_STEPS: usize = 12;
const WIDEST_LAST_STEP: f32 = 6.0;
const MOST_FOCUSED: usize = 4;
/// In a scene of a smaller radius, the ladder serves any lens whose focal length is under this many half heights.
const SMALL_RADIUS: f32 = 27.0;
const LONG_FOCAL: f32 = 3.5;
/// A subject asks for a map of this many widths of the view, and is content with up to `RATIO` times that.
const MARGIN: f32 = 1.5;

/// Something in view, and the width of the map that would suit it.
pub struct Subject {
    place: Vec3,
    radius: f32,
    width: f32,
    /// Roughly its share of the picture.
    weight: f32,
}

/// A square in a light's space.
#[derive(Clone, Copy)]
struct Square {
    centre: Vec2,
    width: f32,
}

impl Square {
    fn near(point: Vec2, width: f32) -> Self {
        Self { centre: (point / (width * STEP)).round() * (width * STEP), width }
    }
}

fn line_of_sight(eye: &Eye) -> (Vec3, Vec3) {
    (eye.world_from_view.translation.as_vec3(), -eye.world_from_view.matrix3.z_axis.as_vec3())
}

/// What the ladder may leave too coarse, the most prominent first.
pub fn subjects(scene: &Scene, eye: &Eye) -> Vec<Subject> {
    let focal = Vec2::new(eye.clip_from_view.x_axis.x, eye.clip_from_view.y_axis.y);
    if scene.bounds().radius() < SMALL_RADIUS && eye.is_perspective() && focal.y < LONG_FOCAL {
        return Vec::new();
    }
    let (position, forward) = line_of_sight(eye);
    let view_width = |depth: f32| 2.0 / focal.min_element() * if eye.is_perspective() { depth } else { 1.0 };
    let subject = |bounds: Bounds| {
        let (radius, width) = (bounds.radius(), view_width(forward.dot(bounds.centre() - position)));
        if radius < width {
            let weight = (2.0 * radius / width).powi(2).min(1.0);
            return Some(Subject { place: bounds.centre(), radius, width: (MARGIN * width).max(3.0 * radius), weight });
        }
        // Of something larger than the view, what the middle of the view meets.
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - position) / forward);
        let (enter, leave) = (low.min(high).max_element().max(0.0), low.max(high).min_element());
        let (depth, width) = (enter.midpoint(leave), view_width(enter.midpoint(leave)));
        (enter <= leave && width > 0.0 && width.is_finite()).then_some(Subject {
            place: position + forward * depth,
            radius: width / 4.0,
            width: MARGIN * width,
            weight: 0.25,
        })
    };
    let mut subjects: Vec<_> = scene.bounds_in_view(&eye.clip_from_world().as_mat4()).filter_map(subject).collect();
    subjects.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    subjects
}

/// One sun's projections, finest first.
pub fn cascades(direction: Vec3, bounds: &Bounds, eye: &Eye, subjects: &[Subject]) -> Vec<Mat4> {
    let (light_from_world, seen) = along(direction, bounds);
    let project = |point| light_from_world.transform_point3(point).xy();
    let whole = (seen.max - seen.min).xy().max_element();
    let (position, forward) = line_of_sight(eye);
    // A camera outside the scene spends its ladder where its view enters it.
    let entry = position + forward * position.distance(position.clamp(bounds.min, bounds.max));
    let steps = ((whole / WIDEST_LAST_STEP).log(RATIO).ceil() as usize + 1).clamp(USUAL_STEPS, MOST_STEPS);
    let widths = (1..steps).map(|step| whole / RATIO.powi(step as i32));
    let mut squares: Vec<_> = widths.map(|width| Square::near(project(entry + forward * width * 0.3), width)).collect();
    squares.push(Square { centre: seen.centre().xy(), width: whole });

    for subject in subjects {
        let place = project(subject.place);
        let serves = |square: &Square| {
            square.width <= RATIO * subject.width
                && (place - square.centre).abs().max_element() + subject.radius < square.width / 2.0
        };
        if squares.len() < steps + MOST_FOCUSED && RATIO * subject.width < whole && !squares.iter().any(serves) {
            squares.push(Square::near(place, whole / (whole / subject.width).log2().floor().exp2()));
        }
    }
    squares.sort_by(|a, b| a.width.total_cmp(&b.width));
    squares.iter().map(|square| orthographic(square.centre, square.width, &seen) * light_from_world).collect()
}

/// A rotation to a space whose -Z is `direction`, and the scene's bounds in it with a small margin.
pub fn along(direction: Vec3, bounds: &Bounds) -> (Mat4, Bounds) {
    let right = Vec3::Y.cross(-direction).try_normalize().unwrap_or(Vec3::X);
    let light_from_world = Affine3A::from_mat3(Mat3::from_cols(right, right.cross(direction), -direction).transpose());
    let (seen, margin) = (bounds.transformed(&light_from_world), bounds.radius() * 0.02);
    (light_from_world.into(), Bounds { min: seen.min - margin, max: seen.max + margin })
}

/// Projects a square of a light's space, through the whole depth of `seen`, with reversed depth.
pub fn orthographic(centre: Vec2, width: f32, seen: &Bounds) -> Mat4 {
    let (low, high) = (centre - width / 2.0, centre + width / 2.0);
    directx::orthographic(low.x, high.x, low.y, high.y, -seen.min.z, -seen.max.z)
}
