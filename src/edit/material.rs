//! The factors of a material.

use std::slice::from_mut;

use glam::Vec3;

use super::{Fields, Kind, Property, Value, property::property};
use crate::asset::{Alpha, Material};

/// Where a material keeps a factor's one or three numbers.
type Place = fn(&mut Material) -> &mut [f32];

const SHARE: Kind = Kind::Number(0.0, 1.0);
const COLOR: Kind = Kind::Color(1.0);

const FACTORS: &[(Property, Place)] = &[
    (property("base_color", COLOR, ""), |of| &mut of.base_color.as_mut()[..3]),
    (property("alpha", SHARE, ""), |of| &mut of.base_color.as_mut()[3..]),
    (property("metallic", SHARE, ""), |of| from_mut(&mut of.metallic)),
    (property("roughness", SHARE, ""), |of| from_mut(&mut of.roughness)),
    (property("emissive", Kind::Color(1e12), "cd/m²"), |of| of.emissive.as_mut()),
    (property("specular", SHARE, ""), |of| from_mut(&mut of.specular)),
    (property("specular_color", COLOR, ""), |of| of.specular_color.as_mut()),
    (property("ior", Kind::Number(1.0, 4.0), ""), |of| from_mut(&mut of.ior)),
    (property("transmission", SHARE, ""), |of| from_mut(&mut of.transmission)),
    (property("thickness", Kind::Number(0.0, 1e9), ""), |of| from_mut(&mut of.thickness)),
    (property("diffuse_transmission", SHARE, ""), |of| from_mut(&mut of.diffuse_transmission)),
    (property("clearcoat", SHARE, ""), |of| from_mut(&mut of.clearcoat)),
    (property("clearcoat_roughness", SHARE, ""), |of| from_mut(&mut of.clearcoat_roughness)),
    (property("sheen_color", COLOR, ""), |of| of.sheen_color.as_mut()),
    (property("sheen_roughness", SHARE, ""), |of| from_mut(&mut of.sheen_roughness)),
    (property("iridescence", SHARE, ""), |of| from_mut(&mut of.iridescence)),
    (property("normal_scale", Kind::Number(-10.0, 10.0), ""), |of| from_mut(&mut of.normal_scale)),
    (property("occlusion_strength", SHARE, ""), |of| from_mut(&mut of.occlusion_strength)),
];

pub(super) fn properties() -> impl Iterator<Item = &'static Property> {
    FACTORS.iter().map(|(property, _)| property)
}

impl Fields {
    /// A material's factors.
    pub fn of_material(material: &Material) -> Self {
        let mut material = material.clone();
        Self::tidily(FACTORS.iter().map(|(property, place)| match &*place(&mut material) {
            &[number] => (property.name, Value::Number(number.into())),
            color => (property.name, Value::Triple(Vec3::from_slice(color).as_dvec3())),
        }))
    }

    /// `material` with these factors. An alpha below 1 makes an opaque one blended.
    pub fn material(&self, material: &Material) -> Material {
        let mut material = material.clone();
        for (property, place) in FACTORS {
            match self.get(property.name) {
                Some(Value::Number(number)) => place(&mut material)[0] = number as f32,
                Some(Value::Triple(color)) => color.as_vec3().write_to_slice(place(&mut material)),
                _ => {}
            }
        }
        if material.alpha == Alpha::Opaque && self.number("alpha").is_some_and(|alpha| alpha < 1.0) {
            material.alpha = Alpha::Blend;
        }
        material
    }
}
