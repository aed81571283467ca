//! A camera as a set-up holds it.

use glam::DVec3;
use serde::{Deserialize, Serialize};

use crate::scene::{Camera, Layout, SceneError, selector};

/// One of the scene's cameras, or a place to look from. With both, the place serves once that camera has gone.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Viewpoint {
    pub name: Option<String>,
    pub eye: Option<[f64; 3]>,
    pub target: Option<[f64; 3]>,
    /// Vertical, in degrees.
    pub fov: Option<f64>,
}

impl Viewpoint {
    pub(super) fn check(&self) -> Result<(), &'static str> {
        let mut numbers = self.eye.iter().chain(&self.target).flatten();
        match (self.eye, self.target) {
            _ if !numbers.all(|number| number.abs() < 1e15) => Err("needs numbers between -1e15 and 1e15"),
            _ if self.fov.is_some_and(|fov| !(0.01..=179.0).contains(&fov)) => Err("needs a fov of 0.01 to 179"),
            (Some(eye), Some(target)) if eye == target => Err("is at its own target"),
            (Some(_), Some(_)) => Ok(()),
            (None, None) if self.name.is_some() => Ok(()),
            _ => Err("needs a name, or an eye and a target"),
        }
    }

    /// Where it is at the scene's present time.
    pub fn camera(&self, scene: &Layout) -> Result<Camera, SceneError> {
        let lens = scene.lens(self.fov.map(|fov| fov as f32));
        let placed = self.eye.zip(self.target).map(|(eye, at)| Camera::looking_at(eye.into(), DVec3::from(at), lens));
        match (&self.name, placed) {
            (Some(name), Some(placed)) => Ok(scene.camera(name).unwrap_or(placed)),
            (None, Some(placed)) => Ok(placed),
            (name, None) => scene.camera(name.as_deref().unwrap_or_default()),
        }
    }
}

/// The text that chooses the camera or animation at `index` in a later export too: its name, unless that repeats.
pub fn lasting_name<'a>(names: impl Iterator<Item = &'a String> + Clone, index: usize) -> String {
    let own = names.clone().nth(index).filter(|own| names.clone().position(|name| name == *own) == Some(index));
    own.cloned().unwrap_or_else(|| selector(names, index))
}
