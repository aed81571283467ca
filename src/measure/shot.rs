//! The frames that lead up to a measured picture.

use glam::UVec2;
use serde::Serialize;

use super::MeasureError;
use crate::{
    cvar::{GiMode, Settings, vars},
    renderer::{Offscreen, Radiance, View},
    scene::{Camera, Scene},
};

/// How a camera arrives at the view that is measured.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Motion {
    Still,
    Swaying,
    /// The scene's animation plays, and carries the camera if it is animated.
    Animated,
}

/// One frame's scene time, in seconds, and camera.
#[derive(Clone, Copy, Debug)]
pub struct Moment {
    pub time: f64,
    pub camera: Camera,
}

/// A camera's way to a view.
#[derive(Clone, Debug)]
pub struct Shot {
    pub name: String,
    pub motion: Motion,
    /// The frames before the measured one.
    pub approach: Vec<Moment>,
    pub end: Moment,
}

impl Shot {
    /// As many frames, all at the end.
    pub fn held(&self) -> Self {
        Self { motion: Motion::Still, approach: vec![self.end; self.approach.len()], ..self.clone() }
    }

    /// The number of the measured frame, counting from 1.
    pub fn frames(&self) -> u32 {
        self.approach.len() as u32 + 1
    }
}

/// A scene, and what renders it.
pub struct Studio<'a> {
    pub offscreen: &'a mut Offscreen,
    pub scene: &'a mut Scene,
    pub size: UVec2,
}

impl Studio<'_> {
    /// Poses the scene at a time, at rest.
    pub fn jump_to(&mut self, time: f64) {
        self.scene.set_time(time);
        self.scene.jump();
    }

    /// Renders a shot without history, and returns its last frame. `look` gets the frames whose numbers are in `stops`.
    pub fn film(
        &mut self,
        shot: &Shot,
        settings: &Settings,
        stops: &[u32],
        mut look: impl FnMut(&Radiance),
    ) -> Result<Radiance, MeasureError> {
        let mode = settings.get(vars::GI_MODE);
        let mut view = View::new(self.size, shot.end.camera).with_settings(settings.clone());
        self.jump_to(shot.approach.first().unwrap_or(&shot.end).time);
        let mut last = Radiance { size: self.size, pixels: Vec::new() };
        for (frame, moment) in (1..).zip(shot.approach.iter().chain([&shot.end])) {
            if shot.motion == Motion::Animated {
                self.scene.set_time(moment.time);
                self.scene.advance();
            }
            view.camera = moment.camera;
            let rendered = self.offscreen.sample(self.scene, &mut view)?;
            let is_stop = stops.contains(&frame);
            if is_stop || frame == shot.frames() {
                last = finite(self.offscreen.radiance(&rendered)?, mode)?;
            }
            if is_stop {
                look(&last);
            }
        }
        Ok(last)
    }
}

pub(super) fn finite(image: Radiance, mode: GiMode) -> Result<Radiance, MeasureError> {
    if image.pixels.iter().all(|pixel| pixel.is_finite()) { Ok(image) } else { Err(MeasureError::NotFinite(mode)) }
}
