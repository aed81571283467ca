//! The fly and orbit camera.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec2, DVec3};

use crate::{
    asset::Lens,
    scene::{Camera, Scene},
};

/// Short of straight up, where "up" has no direction.
const STEEPEST: f64 = FRAC_PI_2 - 0.01;
/// The least distance to the pivot, as a share of the scene's radius.
const NEAREST_SHARE: f64 = 0.02;

/// A camera, and the point before it that it orbits.
#[derive(Clone, Copy, Debug)]
pub struct Navigator {
    pub camera: Camera,
    /// The file's camera that this one moves with, until the user steers.
    pub followed: Option<usize>,
    /// Multiplies the speed of flight.
    pub speed: f64,
    distance: f64,
}

/// What the user asked of the camera in one frame.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steering {
    /// Radians to the right and down, about the pivot and about the eye.
    pub orbit: DVec2,
    pub look: DVec2,
    /// In view heights, to the right and down.
    pub pan: DVec2,
    /// The logarithm of the factor by which to near the pivot.
    pub dolly: f64,
    /// Seconds of flight to the right, up and backwards.
    pub fly: DVec3,
}

impl Navigator {
    /// The pivot is the scene's middle, or the surface ahead if that is nearer.
    pub fn new(scene: &Scene, camera: Camera) -> Self {
        let radius = f64::from(scene.bounds().radius());
        let middle = (scene.origin() - camera.position).dot(camera.forward()).max(radius / 2.0);
        let ahead = scene.distance_along(camera.position, camera.forward()).map(f64::from);
        let is_outside = camera.position.distance(scene.origin()) > radius;
        let distance = ahead.filter(|_| !is_outside).map_or(middle, |ahead| ahead.min(middle));
        let followed = (0..scene.asset().cameras.len()).find(|&index| scene.camera_at(index) == Some(camera));
        Self { camera, followed, speed: 1.0, distance: distance.max(NEAREST_SHARE * radius) }
    }

    pub fn with_speed(self, speed: f64) -> Self {
        Self { speed, ..self }
    }

    pub fn pivot(&self) -> DVec3 {
        self.camera.position + self.camera.forward() * self.distance
    }

    /// `None` for an orthographic camera.
    pub fn fov_degrees(&self) -> Option<f32> {
        if let Lens::Perspective { y_fov, .. } = self.camera.lens { Some(y_fov.to_degrees()) } else { None }
    }

    pub fn follow(&mut self, scene: &Scene) {
        self.camera = self.followed.and_then(|index| scene.camera_at(index)).unwrap_or(self.camera);
    }

    /// Leaves the file's camera for an upright perspective one, which `--eye`, `--target` and `--fov` can describe.
    pub fn free(&mut self, scene: &Scene, fov_degrees: Option<f32>) {
        self.followed = None;
        self.camera = Camera::looking_at(self.camera.position, self.pivot(), scene.lens(fov_degrees));
    }

    /// Orbits a point from now on, from where a sphere of `radius` around it fills the view, or else from no further.
    pub fn focus(&mut self, scene: &Scene, centre: DVec3, radius: Option<f64>, aspect: f32) {
        self.free(scene, self.fov_degrees());
        let tangent = (self.fov_degrees().unwrap_or_default().to_radians() / 2.0).tan() * aspect.min(1.0);
        let fitting = radius.map(|radius| radius / f64::from(tangent.atan().sin()));
        let nearest = NEAREST_SHARE * f64::from(scene.bounds().radius());
        self.distance = fitting.filter(|&fitting| fitting > 0.0).unwrap_or(self.distance.min(10.0 * nearest));
        self.camera.position = centre - self.camera.forward() * self.distance;
    }

    pub fn steer(&mut self, scene: &Scene, steering: Steering) {
        if steering == Steering::default() {
            return;
        }
        self.free(scene, self.fov_degrees());
        let radius = f64::from(scene.bounds().radius());
        let pivot = self.pivot();
        self.turn(steering.orbit);
        // Once the pivot is as near as it may be, the wheel pushes it along.
        let distance = (self.distance * (-steering.dolly).exp()).min(1e3 * radius);
        self.camera.position = pivot - self.camera.forward() * distance;
        self.distance = distance.max(NEAREST_SHARE * radius);
        self.turn(steering.look);

        let half_fov = f64::from(self.fov_degrees().unwrap_or_default().to_radians()) / 2.0;
        let pan = DVec3::new(-steering.pan.x, steering.pan.y, 0.0) * 2.0 * self.distance * half_fov.tan();
        let flight = steering.fly * self.speed * radius / 3.0;
        self.camera.position += self.camera.rotation * (pan + flight.with_y(0.0)) + DVec3::Y * flight.y;
    }

    fn turn(&mut self, by: DVec2) {
        let forward = self.camera.forward();
        let yaw = (-forward.x).atan2(-forward.z) - by.x;
        let pitch = (forward.y.clamp(-1.0, 1.0).asin() - by.y).clamp(-STEEPEST, STEEPEST);
        self.camera.rotation = DQuat::from_rotation_y(yaw) * DQuat::from_rotation_x(pitch);
    }
}
