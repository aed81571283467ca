//! The edited values of one node, light or material.

use std::collections::BTreeMap;

use glam::{DQuat, DVec3, EulerRot};

use super::{Property, Value};
use crate::asset::Transform;

/// Values by the name of their property. Each is within that property's range.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub(super) BTreeMap<&'static str, Value>);

impl Fields {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn get(&self, name: &str) -> Option<Value> {
        self.0.get(name).copied()
    }

    /// Sets a value, unless it is out of range. A switch that is off is no edit.
    pub fn set(&mut self, property: &Property, value: Value) -> Result<(), String> {
        match value {
            _ if !property.allows(value) => return Err(property.refusal(value)),
            Value::Switch(false) => self.0.remove(property.name),
            _ => self.0.insert(property.name, value),
        };
        Ok(())
    }

    pub fn remove(&mut self, name: &str) {
        self.0.remove(name);
    }

    pub fn is_on(&self, name: &str) -> bool {
        self.get(name) == Some(Value::Switch(true))
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        if let Value::Number(number) = self.get(name)? { Some(number) } else { None }
    }

    pub fn triple(&self, name: &str) -> Option<DVec3> {
        self.get(name)?.triple()
    }

    /// These values, and those of `beneath` for the other properties.
    pub fn over(&self, mut beneath: Self) -> Self {
        beneath.0.extend(&self.0);
        beneath
    }

    /// A transform's parts. The rotation is in degrees about Z, then X, then Y: roll, pitch and yaw.
    pub fn of_transform(transform: &Transform) -> Self {
        let (y, x, z) = transform.rotation.to_euler(EulerRot::YXZ);
        let rotation = DVec3::new(x, y, z).map(f64::to_degrees);
        let parts = [("position", transform.translation), ("rotation", rotation), ("scale", transform.scale)];
        Self::tidily(parts.map(|(name, all)| (name, Value::Triple(all))))
    }

    /// `transform` with the parts that these fields replace.
    pub fn transform(&self, transform: Transform) -> Transform {
        let radians = self.triple("rotation").map(|degrees| degrees.map(f64::to_radians));
        Transform {
            translation: self.triple("position").unwrap_or(transform.translation),
            rotation: radians.map_or(transform.rotation, |by| DQuat::from_euler(EulerRot::YXZ, by.y, by.x, by.z)),
            scale: self.area_size().map(|size| size.extend(1.0)).or(self.triple("scale")).unwrap_or(transform.scale),
        }
    }

    pub(super) fn tidily(values: impl IntoIterator<Item = (&'static str, Value)>) -> Self {
        Self(values.into_iter().map(|(name, value)| (name, value.tidy())).collect())
    }
}
