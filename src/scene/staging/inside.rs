//! Finds a view from inside a building.
//!
//! Rays down through a grid over the scene find its floors. Of the places at eye height above them that have walls all
//! round, the roomiest wins. The camera looks along the longest view from there, and steps back to take in more.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3};
use rayon::prelude::*;

use crate::scene::{
    Camera, Layout,
    own_light::{Obstacles, on_sphere, scattered},
};

const FOV_DEGREES: f32 = 60.0;
/// In metres. Nothing lower is a building.
const LEAST_HEIGHT: f32 = 2.0;
/// The eye is this many metres above the floor, or this share of the scene's height if that is more.
const EYE_HEIGHT: f32 = 1.6;
const EYE_SHARE: f32 = 0.1;
/// The cells along a side of the grid. It is odd, so that one is in the middle.
const GRID: usize = 9;
/// The surfaces under each cell that are looked at, and how level a floor is at least.
const MOST_SURFACES: usize = 12;
const LEVEL: f32 = 0.97;
const SPHERE_RAYS: usize = 64;
const COMPASS_RAYS: usize = 32;
/// A place is inside if these shares of all directions, and of the level ones, meet something.
const ENCLOSED: f32 = 0.75;
const WALLED: f32 = 0.6;
/// The share of the room behind it that the camera steps back by.
const STEP_BACK: f32 = 0.6;

impl Layout {
    /// A view from inside, if the scene is a building. The first call casts some thousands of rays.
    pub fn inside_camera(&self) -> Option<Camera> {
        *self.findings.inside.get_or_init(|| {
            puffin::profile_function!();
            let pose = self.opening_pose();
            let world = self.asset.world_transforms(&pose);
            let (eye, forward) = view_inside(&Obstacles::new(self, &world, &self.asset.inherited(pose.hidden)))?;
            let position = self.origin() + eye.as_dvec3();
            Some(Camera::looking_at(position, position + forward.as_dvec3(), self.lens(Some(FOV_DEGREES))))
        })
    }
}

/// An eye and a direction, in render space.
fn view_inside(obstacles: &Obstacles) -> Option<(Vec3, Vec3)> {
    let (least, size) = (obstacles.bounds.min, obstacles.bounds.max - obstacles.bounds.min);
    if size.y < LEAST_HEIGHT {
        return None;
    }
    let eye_height = EYE_HEIGHT.max(EYE_SHARE * size.y);
    let places = (0..GRID * GRID).into_par_iter().flat_map_iter(|cell| {
        let share = (Vec2::new((cell % GRID) as f32, (cell / GRID) as f32) + 0.5) / GRID as f32;
        eyes_under(obstacles, least + size * Vec3::new(share.x, 1.01, share.y), eye_height)
    });
    let rated: Vec<_> = places.filter_map(|eye| Some((roominess(obstacles, eye)?, eye))).collect();
    let (_, eye) = rated.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;

    let clear = compass().map(|along| obstacles.seen(eye, along).map_or(0.0, |hit| hit.distance));
    // Its neighbours count too, so that a glimpse through a door does not win.
    let depth = |index: usize| [COMPASS_RAYS - 1, 0, 0, 1].map(|turn| clear[(index + turn) % COMPASS_RAYS].sqrt());
    let depth = |index: usize| depth(index).iter().sum::<f32>();
    let best = (0..COMPASS_RAYS).max_by(|&a, &b| depth(a).total_cmp(&depth(b)))?;
    let forward = compass()[best];
    Some((eye - forward * STEP_BACK * clear[(best + COMPASS_RAYS / 2) % COMPASS_RAYS], forward))
}

/// The places at eye height above each floor under `top` that has the headroom.
fn eyes_under(obstacles: &Obstacles, top: Vec3, eye_height: f32) -> Vec<Vec3> {
    let below = |from: Vec3| obstacles.seen(from, Vec3::NEG_Y);
    let surfaces = std::iter::successors(below(top), |hit| below(hit.place - Vec3::Y * 0.05 * eye_height));
    let floors = surfaces.take(MOST_SURFACES).filter(|hit| hit.normal.y > LEVEL);
    let roomy = floors.filter(|hit| obstacles.distance(hit.place, Vec3::Y, 1.1 * eye_height).is_none());
    roomy.map(|hit| hit.place + Vec3::Y * eye_height).collect()
}

/// The mean logarithm of the distance to the walls. `None` if the place is not inside.
fn roominess(obstacles: &Obstacles, eye: Vec3) -> Option<f32> {
    let walls: Vec<_> = compass().into_iter().filter_map(|along| obstacles.seen(eye, along)).collect();
    let around = (0..SPHERE_RAYS).filter_map(|index| obstacles.seen(eye, on_sphere(scattered(index, SPHERE_RAYS))));
    (walls.len() as f32 >= WALLED * COMPASS_RAYS as f32 && around.count() as f32 >= ENCLOSED * SPHERE_RAYS as f32)
        .then(|| walls.iter().map(|hit| hit.distance.ln()).sum::<f32>() / walls.len() as f32)
}

fn compass() -> [Vec3; COMPASS_RAYS] {
    std::array::from_fn(|index| Vec3::X.rotate_y(TAU * index as f32 / COMPASS_RAYS as f32))
}
