//! The GI's own copy of Bevy's scene.

use bevy::{light::EnvironmentMapLight, prelude::*};
use wgpu_ssgi::world::{self, WorldError};

use crate::{instances::Instances, lights::Lights, materials::Materials, pictures::Pictures};

/// Holds nothing while no camera traces rays.
#[derive(Resource, Default)]
pub struct Tracing(pub Option<Mirror>);

/// What the world takes from a camera: the first that traces it.
#[derive(Clone, Default)]
pub struct Surroundings {
    pub exposure: f32,
    /// In cd/m².
    pub ambient: Vec3,
    pub environment: Option<EnvironmentMapLight>,
}

#[derive(Default)]
pub struct Mirror {
    pub world: world::World,
    pub surroundings: Surroundings,
    pub pictures: Pictures,
    pub materials: Materials,
    pub instances: Instances,
    pub lights: Lights,
}

impl Tracing {
    pub fn surround(&mut self, surroundings: Option<Surroundings>) {
        self.0 = surroundings.map(|surroundings| Mirror { surroundings, ..self.0.take().unwrap_or_default() });
    }
}

/// A refused change leaves the world as it was, so the frame goes on without it.
pub fn or_warn<T>(result: Result<T, WorldError>, what: impl std::fmt::Display) -> Option<T> {
    result.inspect_err(|error| warn!("GI ignores {what}: {error}")).ok()
}

/// Bevy and the GI may be on different versions of glam.
pub fn vector(vector: Vec3) -> wgpu_ssgi::glam::Vec3 {
    vector.to_array().into()
}
