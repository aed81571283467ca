//! Where a view is seen from.

use glam::{DAffine3, DMat3, DQuat, DVec2, DVec3, Mat4, Vec2, Vec3, camera::rh::proj::directx};

use super::{Bounds, Layout, SceneError, find};
use crate::asset::{self, Lens};

/// The name of [`Layout::inside_camera`].
const INSIDE: &str = "inside";
/// The vertical field of view of a camera that the file did not give.
const DEFAULT_FOV_DEGREES: f32 = 50.0;
/// Where a framing camera stands as seen from the scene, and the share of its view that the scene's bounds fill.
const FRAMING_DIRECTION: DVec3 = DVec3::new(0.5, 0.45, 1.0);
const FRAMING_FILL: f32 = 0.92;
/// In metres.
const FARTHEST_NEAR_PLANE: f32 = 0.05;

/// A camera in the file's world space, looking down its own -Z.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    pub position: DVec3,
    pub rotation: DQuat,
    pub lens: Lens,
}

impl Camera {
    /// A camera at `position` that faces `target` with +Y up. The two points must differ.
    pub fn looking_at(position: DVec3, target: DVec3, lens: Lens) -> Self {
        let back = (position - target).normalize_or(DVec3::Z);
        Self { position, rotation: rotation_from(back, DVec3::Y), lens }
    }

    /// A camera placed by a node. glTF ignores a camera's scale.
    pub(super) fn at_node(world: &DAffine3, lens: Lens) -> Self {
        let rotation = rotation_from(world.matrix3.z_axis.normalize_or(DVec3::Z), world.matrix3.y_axis);
        Self { position: world.translation, rotation, lens }
    }

    /// The direction of view.
    pub fn forward(&self) -> DVec3 {
        self.rotation * DVec3::NEG_Z
    }

    /// The ray through a place in the view, which is from -1 to 1 upwards and in the same unit to the right.
    pub fn ray(&self, at: DVec2) -> (DVec3, DVec3) {
        match self.lens {
            Lens::Perspective { y_fov, .. } => {
                (self.position, (self.rotation * (at * f64::from(y_fov / 2.0).tan()).extend(-1.0)).normalize())
            }
            Lens::Orthographic { half_height, .. } => {
                (self.position + self.rotation * (at * f64::from(half_height)).extend(0.0), self.forward())
            }
        }
    }

    /// The projection, with reversed depth. A perspective one has no far plane.
    pub fn clip_from_view(&self, aspect: f32) -> Mat4 {
        match self.lens {
            Lens::Perspective { y_fov, near } => directx::perspective_infinite_reverse(y_fov, aspect, near),
            Lens::Orthographic { half_height: y, near, far } => {
                directx::orthographic(-y * aspect, y * aspect, -y, y, far, near)
            }
        }
    }
}

impl Layout {
    /// The names of the file's cameras. A building that has none offers `inside`.
    pub fn camera_names(&self) -> Vec<String> {
        let own = self.asset.cameras.iter().map(|camera| camera.name.clone());
        own.chain(self.offered_camera().map(|_| INSIDE.into())).collect()
    }

    /// One of those cameras, by name or index, where it is now.
    pub fn camera(&self, name: &str) -> Result<Camera, SceneError> {
        Ok(self.camera_at(self.camera_index(name)?).expect("every name has its camera"))
    }

    /// The same by its place among the names.
    pub fn camera_at(&self, index: usize) -> Option<Camera> {
        let own = self.asset.cameras.get(index).map(|camera| self.placed(camera));
        own.or_else(|| self.offered_camera().filter(|_| index == 0))
    }

    /// Which of the cameras a name or an index means.
    pub fn camera_index(&self, name: &str) -> Result<usize, SceneError> {
        find("camera", name, self.camera_names().iter())
    }

    fn offered_camera(&self) -> Option<Camera> {
        if self.asset.cameras.is_empty() { self.inside_camera() } else { None }
    }

    /// A perspective lens that suits the scene's size.
    pub fn lens(&self, fov_degrees: Option<f32>) -> Lens {
        Lens::Perspective {
            y_fov: fov_degrees.unwrap_or(DEFAULT_FOV_DEGREES).to_radians(),
            near: (self.bounds().radius() * 1e-4).min(FARTHEST_NEAR_PLANE),
        }
    }

    /// A camera that sees all of the scene from the front and a little above.
    pub fn framing_camera(&self, aspect: f32) -> Camera {
        self.camera_around(self.bounds(), aspect)
    }

    pub(super) fn camera_around(&self, bounds: Bounds, aspect: f32) -> Camera {
        let centre = self.origin() + bounds.centre().as_dvec3();
        let mut camera = Camera::looking_at(FRAMING_DIRECTION, DVec3::ZERO, self.lens(None));
        let tangents = Vec2::new(aspect, 1.0) * (DEFAULT_FOV_DEGREES.to_radians() / 2.0).tan();
        let fit = |corner: Vec3| {
            let seen = camera.rotation.inverse().as_quat() * (corner - bounds.centre());
            seen.z + (seen.truncate().abs() / (tangents * FRAMING_FILL)).max_element()
        };
        // What moves may turn any way, so it gets room for its bounding sphere.
        let distance = match self.animation() {
            Some(_) => bounds.radius() / tangents.min_element().atan().sin(),
            None => bounds.corners().map(fit).into_iter().fold(bounds.radius(), f32::max),
        };
        camera.position = centre - camera.forward() * f64::from(distance);
        camera
    }

    /// The file's first camera, else [`Layout::framing_camera`].
    pub fn default_camera(&self, aspect: f32) -> Camera {
        self.asset.cameras.first().map_or_else(|| self.framing_camera(aspect), |camera| self.placed(camera))
    }

    fn placed(&self, camera: &asset::Camera) -> Camera {
        Camera::at_node(&self.world[camera.node], camera.lens)
    }
}

fn rotation_from(back: DVec3, up: DVec3) -> DQuat {
    let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize()
}
