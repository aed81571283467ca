//! What stands around a scene: a floor, a background and a turntable.
//!
//! None of it is among the scene's instances. So each view can have its own, and it moves no bounds, camera or BVH.

mod background;
mod floor;
mod footing;
mod inside;

use std::{f64::consts::TAU, sync::OnceLock};

use glam::{DQuat, Vec3};

pub(super) use background::BackgroundInputs;
pub use floor::Floor;

use super::{Camera, Layout};
use crate::cvar::{BackgroundMode, FloorMode, Settings, vars};

/// What the camera sees where the scene has nothing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Background {
    /// `blur` is the deviation of a Gaussian, in radians.
    Sky {
        blur: f32,
    },
    /// A linear display colour.
    Backdrop(Vec3),
    Transparent,
}

impl Background {
    /// Whether the scene is rendered over black, and needs a matte that says how much of the background it hides.
    pub fn needs_matte(self) -> bool {
        !matches!(self, Self::Sky { .. })
    }
}

/// The stage at one moment.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Staging {
    /// A floor that is part of the scene's light transport.
    pub floor: Option<Floor>,
    /// A floor that only adds shadows and reflections to the background.
    pub catcher: Option<Floor>,
    pub background: Background,
    /// How far the turntable has turned about +Y, in radians. The scene is not moved: the camera, the sky and an added
    /// sun go round it the other way.
    pub turn: f64,
}

/// What is found out about a scene when it is first needed.
#[derive(Debug, Default)]
pub(super) struct Findings {
    pub footing: OnceLock<footing::Footing>,
    inside: OnceLock<Option<Camera>>,
}

#[doc(hidden)]
impl Layout {
    /// The stage under these settings, at the scene's present time.
    pub fn staging(&self, settings: &Settings) -> Staging {
        let floor = |mode| (settings.get(vars::FLOOR) == mode).then(|| Floor::new(self, settings));
        let period = f64::from(settings.get(vars::TURNTABLE));
        let turns = self.time / period;
        Staging {
            floor: floor(FloorMode::Solid),
            catcher: floor(FloorMode::Catcher),
            background: match settings.get(vars::BACKGROUND) {
                BackgroundMode::Sky => Background::Sky { blur: settings.get(vars::SKY_BLUR).to_radians() },
                BackgroundMode::Backdrop => Background::Backdrop(settings.get(vars::BACKDROP_COLOR).min(Vec3::ONE)),
                BackgroundMode::Transparent => Background::Transparent,
            },
            turn: if turns.is_finite() { TAU * turns.rem_euclid(1.0) } else { 0.0 },
        }
    }

    /// Where a camera that stands beside the turntable is in the scene's own space.
    pub fn staged_camera(&self, camera: Camera, staging: &Staging) -> Camera {
        if staging.turn == 0.0 {
            return camera;
        }
        let (axis, back) = (self.origin() + self.footing().middle.as_dvec3(), DQuat::from_rotation_y(-staging.turn));
        Camera { position: axis + back * (camera.position - axis), rotation: back * camera.rotation, ..camera }
    }
}
