//! Punctual lights.

use std::f32::consts::PI;

use glam::Vec3;

use super::{LightId, World, WorldError};

/// The kinds of `KHR_lights_punctual`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LightKind {
    Directional,
    Point,
    /// Half angles in radians.
    Spot {
        inner: f32,
        outer: f32,
    },
}

/// A light of no size. Rays find its shadows for themselves.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Light {
    pub kind: LightKind,
    pub position: Vec3,
    /// Where it shines.
    pub direction: Vec3,
    /// Colour times intensity: lux for a directional light, candela for the others.
    pub intensity: Vec3,
    /// The distance at which it has faded to nothing.
    pub range: Option<f32>,
}

impl Light {
    pub fn sun(direction: Vec3, lux: Vec3) -> Self {
        Self { kind: LightKind::Directional, position: Vec3::ZERO, direction, intensity: lux, range: None }
    }

    pub fn point(position: Vec3, candela: Vec3) -> Self {
        Self { kind: LightKind::Point, position, direction: Vec3::NEG_Z, intensity: candela, range: None }
    }

    /// Sorts lights as shaders take them: directional ones first, then spot lights.
    pub(crate) fn sort(lights: &mut [Self]) {
        lights.sort_by_key(|light| (light.kind != LightKind::Directional, light.kind == LightKind::Point));
    }

    fn checked(&self) -> Result<Self, WorldError> {
        let require = |holds, field, expected| WorldError::require(holds, "light", field, expected);
        let direction = self.direction.try_normalize();
        require(self.position.is_finite(), "position", "finite")?;
        require(direction.is_some() || self.kind == LightKind::Point, "direction", "finite and not zero")?;
        let is_light = self.intensity.is_finite() && self.intensity.min_element() >= 0.0;
        require(is_light, "intensity", "finite and not negative")?;
        require(self.range.is_none_or(|range| range > 0.0), "range", "above 0")?;
        if let LightKind::Spot { inner, outer } = self.kind {
            require([inner, outer].iter().all(|angle| (0.0..=PI).contains(angle)), "angles", "from 0 to pi")?;
        }
        Ok(Self { direction: direction.unwrap_or(Vec3::NEG_Z), ..*self })
    }
}

impl World {
    pub fn add_light(&mut self, light: &Light) -> Result<LightId, WorldError> {
        let id = self.lights.add(light.checked()?);
        self.touch();
        Ok(id)
    }

    pub fn set_light(&mut self, id: LightId, light: &Light) -> Result<(), WorldError> {
        let new = light.checked()?;
        if std::mem::replace(self.lights.get_mut(id)?, new) != new {
            self.touch();
        }
        Ok(())
    }

    pub fn remove_light(&mut self, id: LightId) -> Result<(), WorldError> {
        self.lights.remove(id, "")?;
        self.touch();
        Ok(())
    }
}
