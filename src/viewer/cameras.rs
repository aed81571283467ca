//! Where the viewer looks from, and the places that it can go back to.

use std::collections::BTreeMap;

use super::navigation::Navigator;
use crate::{
    edit::Value,
    scene::{Camera, Scene, SceneError},
    setup::{Viewpoint, lasting_name},
};

pub struct Cameras {
    pub navigator: Navigator,
    /// The camera that the scene opened with.
    pub home: Camera,
    pub bookmarks: BTreeMap<String, Viewpoint>,
}

impl Cameras {
    pub fn new(scene: &Scene, camera: Camera) -> Self {
        Self { navigator: Navigator::new(scene, camera), home: camera, bookmarks: BTreeMap::new() }
    }

    /// A bookmark, one of the file's cameras, or without a name the first view.
    pub fn named(&self, scene: &Scene, name: &str) -> Result<Camera, SceneError> {
        match self.bookmarks.get(name) {
            Some(bookmark) => bookmark.camera(scene),
            None if name.is_empty() => Ok(self.home),
            None => scene.camera(name),
        }
    }

    /// The present view, as a set-up holds it.
    pub fn viewpoint(&self, scene: &Scene) -> Viewpoint {
        let (navigator, names) = (&self.navigator, scene.asset().cameras.iter().map(|camera| &camera.name));
        // To a millionth of the way to the target, which no pixel shows.
        let unit = 10_f64.powi(6 - navigator.pivot().distance(navigator.camera.position).log10().floor() as i32);
        let rounded = |point: glam::DVec3| ((point * unit).round() / unit + 0.0).to_array();
        Viewpoint {
            name: navigator.followed.map(|index| lasting_name(names, index)),
            eye: Some(rounded(navigator.camera.position)),
            target: Some(rounded(navigator.pivot())),
            fov: navigator.fov_degrees().map(|fov| Value::round(fov.into()).clamp(0.01, 179.0)),
        }
    }
}
