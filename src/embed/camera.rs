//! The host's camera.

use glam::{DAffine3, Mat3, Mat4, Vec2};

use super::GiError;
use crate::frame::Eye;

/// How far a view matrix's rotation may be from orthonormal.
const RIGID_TOLERANCE: f32 = 1e-2;

/// A camera in one frame. Matrices are column-major arrays, so that any maths library will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Camera {
    /// Without scale. View space has +X right and +Y up, and looks down -Z.
    pub view_from_world: [f32; 16],
    /// Without jitter: perspective or orthographic, with depth from 0 to 1 in either direction.
    pub clip_from_view: [f32; 16],
    /// Where each pixel was sampled, in pixels from its centre, right and down.
    pub jitter: [f32; 2],
    /// Lit colour is radiance times this. It may change from frame to frame.
    pub pre_exposure: f32,
}

impl Camera {
    /// A camera without jitter or pre-exposure.
    pub fn new(view_from_world: [f32; 16], clip_from_view: [f32; 16]) -> Self {
        Self { view_from_world, clip_from_view, jitter: [0.0; 2], pre_exposure: 1.0 }
    }

    pub(super) fn eye(&self) -> Result<Eye, GiError> {
        let require = |holds: bool, field, expected| holds.then_some(()).ok_or(GiError::Camera { field, expected });
        let [view, clip] = [&self.view_from_world, &self.clip_from_view].map(Mat4::from_cols_array);
        let (rotation, jitter, pre_exposure) = (Mat3::from_mat4(view), Vec2::from(self.jitter), self.pre_exposure);
        let rigid = (rotation * rotation.transpose()).abs_diff_eq(Mat3::IDENTITY, RIGID_TOLERANCE);
        require(view.is_finite() && rigid, "view_from_world", "a rotation and a translation")?;
        require(clip.is_finite() && clip.as_dmat4().determinant() != 0.0, "clip_from_view", "finite and invertible")?;
        let shaped = [(-1.0, 0.0), (0.0, 1.0)].contains(&(clip.z_axis.w, clip.w_axis.w));
        require(shaped, "clip_from_view", "a column-major projection that looks down -Z")?;
        require(jitter.is_finite(), "jitter", "finite")?;
        require(pre_exposure.is_normal() && pre_exposure > 0.0, "pre_exposure", "finite and above 0")?;
        Ok(Eye {
            world_from_view: DAffine3::from_mat4(view.as_dmat4()).inverse(),
            clip_from_view: clip,
            jitter,
            pre_exposure,
        })
    }
}

impl From<Eye> for Camera {
    fn from(eye: Eye) -> Self {
        Self {
            view_from_world: glam::DMat4::from(eye.world_from_view.inverse()).as_mat4().to_cols_array(),
            clip_from_view: eye.clip_from_view.to_cols_array(),
            jitter: eye.jitter.into(),
            pre_exposure: eye.pre_exposure,
        }
    }
}
