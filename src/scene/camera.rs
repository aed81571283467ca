//! Where a view is seen from.

use glam::{DAffine3, DMat3, DQuat, DVec3, Mat4, camera::rh::proj::directx};

use crate::asset::Lens;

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

fn rotation_from(back: DVec3, up: DVec3) -> DQuat {
    let right = up.cross(back).try_normalize().unwrap_or_else(|| back.any_orthonormal_vector());
    DQuat::from_mat3(&DMat3::from_cols(right, back.cross(right), back)).normalize()
}
