//! The camera motion that timings and errors are measured under.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::scene::{Camera, Scene};

const PERIOD_FRAMES: f64 = 120.0;
const YAW_DEGREES: f64 = 10.0;
/// The sideways reach as a share of the scene's diagonal, and as a share of the way to the nearest wall.
const SHARE_OF_DIAGONAL: f32 = 0.02;
const SHARE_OF_ROOM: f32 = 0.5;

/// A camera that turns and steps from side to side.
#[derive(Clone, Copy, Debug)]
pub struct Sway {
    centre: Camera,
    step: DVec3,
}

impl Sway {
    /// Sways around `centre`, without going through the scene's walls.
    pub fn new(scene: &Scene, centre: Camera) -> Self {
        let right = centre.rotation * DVec3::X;
        let room = [right, -right].into_iter().filter_map(|side| scene.distance_along(centre.position, side));
        let reach =
            room.map(|room| room * SHARE_OF_ROOM).fold(2.0 * scene.bounds().radius() * SHARE_OF_DIAGONAL, f32::min);
        Self { centre, step: right * f64::from(reach) }
    }

    /// The camera this many frames after it passed through the centre.
    pub fn at(&self, frame: i64) -> Camera {
        let swing = (TAU * frame as f64 / PERIOD_FRAMES).sin();
        Camera {
            position: self.centre.position + self.step * swing,
            rotation: DQuat::from_rotation_y(YAW_DEGREES.to_radians() * swing) * self.centre.rotation,
            ..self.centre
        }
    }
}
