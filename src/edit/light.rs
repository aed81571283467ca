//! Lights in physical units.

use std::f64::consts::{PI, TAU};

use glam::{DVec2, Vec3};

use super::{
    Fields, Kind, Property, Value,
    property::{OF_NODES, property},
};
use crate::asset::{Light, LightKind, temperature::color_of};

pub(super) const TYPE: Property = property("type", Kind::LightType, "");
/// Puts out one of the file's lights.
pub(super) const DELETED: Property = property("deleted", Kind::Switch, "");
pub(super) const PROPERTIES: &[Property] = &[
    property("color", Kind::Color(1.0), ""),
    property("temperature", Kind::Number(1000.0, 15_000.0), "K"),
    property("intensity", Kind::Number(0.0, 1e12), ""),
    property("range", Kind::Number(0.0, 1e9), "m"),
    property("inner_angle", Kind::Number(0.0, 90.0), "°"),
    property("outer_angle", Kind::Number(0.1, 90.0), "°"),
    property("width", Kind::Number(1e-6, 1e6), "m"),
    property("height", Kind::Number(1e-6, 1e6), "m"),
];

/// glTF's, in degrees.
const DEFAULT_OUTER_ANGLE: f32 = 45.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LightType {
    Point,
    Spot,
    Sun,
    /// A rectangle that glows towards its -Z.
    Area,
}

impl LightType {
    pub const ALL: [Self; 4] = [Self::Point, Self::Spot, Self::Sun, Self::Area];

    pub fn name(self) -> &'static str {
        ["point", "spot", "sun", "area"][self as usize]
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|each| each.name().eq_ignore_ascii_case(name.trim()))
    }

    pub fn of(kind: LightKind) -> Self {
        match kind {
            LightKind::Directional => Self::Sun,
            LightKind::Point => Self::Point,
            LightKind::Spot { .. } => Self::Spot,
        }
    }

    /// The unit of its intensity.
    pub fn unit(self) -> &'static str {
        ["cd", "cd", "lux", "cd/m²"][self as usize]
    }

    /// Whether a property means anything to a light of this type, or with `None` to a node that is no light.
    pub fn uses(light: Option<Self>, property: &Property) -> bool {
        match property.name {
            "range" => matches!(light, Some(Self::Point | Self::Spot)),
            "inner_angle" | "outer_angle" => light == Some(Self::Spot),
            "width" | "height" => light == Some(Self::Area),
            _ => light.is_some() || OF_NODES.contains(property),
        }
    }
}

impl Fields {
    /// A white light of intensity 1, with every property that its type uses.
    pub fn new_light(kind: LightType) -> Self {
        let sides = ["width", "height"].map(|side| (side, Value::Number(1.0)));
        let mut fields = Self::of_light(&plain_light(kind));
        fields.0.extend(sides.into_iter().chain([(TYPE.name, Value::LightType(kind))]));
        fields
            .0
            .retain(|name, _| PROPERTIES.iter().all(|each| each.name != *name || LightType::uses(Some(kind), each)));
        fields
    }

    /// A light's type and values.
    pub fn of_light(light: &Light) -> Self {
        let (color, intensity) = split(light.intensity);
        let number = |number: f32| Value::Number(number.into());
        let mut values = vec![
            (TYPE.name, Value::LightType(LightType::of(light.kind))),
            ("color", Value::Triple(color.as_dvec3())),
            ("intensity", number(intensity)),
        ];
        if light.kind != LightKind::Directional {
            values.push(("range", number(light.range.unwrap_or(0.0))));
        }
        if let LightKind::Spot { inner, outer } = light.kind {
            values.extend([("inner_angle", number(inner.to_degrees())), ("outer_angle", number(outer.to_degrees()))]);
        }
        Self::tidily(values)
    }

    pub fn light_type(&self) -> Option<LightType> {
        if let Value::LightType(kind) = self.get(TYPE.name)? { Some(kind) } else { None }
    }

    /// The width and height, if this is an area light.
    pub fn area_size(&self) -> Option<DVec2> {
        let sides = || ["width", "height"].map(|side| self.number(side).unwrap_or(1.0)).into();
        (self.light_type() == Some(LightType::Area)).then(sides)
    }

    /// `light` with these values. A temperature takes the place of its colour, and a type that of all of it.
    pub fn light(&self, light: &Light) -> Light {
        let Light { kind, intensity, range, .. } = self.light_type().map_or_else(|| light.clone(), plain_light);
        let (color, strength) = split(intensity);
        let glow = self.glow();
        let color = match self.triple("color") {
            Some(filter) => filter.as_vec3() * glow.unwrap_or(Vec3::ONE),
            None => glow.unwrap_or(color),
        };
        let single = |name| self.number(name).map(|number| number as f32);
        let strength = if self.is_on(DELETED.name) { 0.0 } else { single("intensity").unwrap_or(strength) };
        let kind = match kind {
            LightKind::Spot { inner, outer } => {
                let outer = single("outer_angle").map_or(outer, f32::to_radians);
                LightKind::Spot { inner: single("inner_angle").map_or(inner, f32::to_radians).min(outer), outer }
            }
            other => other,
        };
        let range = single("range").or(range).filter(|&range| range > 0.0 && kind != LightKind::Directional);
        Light { name: light.name.clone(), node: light.node, kind, intensity: color * strength, range }
    }

    /// The colour of the temperature, if there is one.
    pub fn glow(&self) -> Option<Vec3> {
        self.number("temperature").map(|kelvin| color_of(kelvin as f32))
    }

    /// Colour times intensity, of a light that has a type.
    pub fn emission(&self) -> Vec3 {
        self.light(&plain_light(LightType::Point)).intensity
    }

    /// The lumens that each unit of intensity gives in white, for a light that has a type other than sun.
    pub fn lumens_per_unit(&self) -> Option<f64> {
        if let Some(size) = self.area_size() {
            return Some(PI * size.element_product());
        }
        match self.light(&plain_light(LightType::Sun)).kind {
            LightKind::Directional => None,
            LightKind::Point => Some(2.0 * TAU),
            // Between the two cones the falloff is the square of a ramp in the cosine, whose mean is a third.
            LightKind::Spot { inner, outer } => {
                let [inner, outer] = [inner, outer].map(|angle| f64::from(angle).cos());
                Some(TAU * (1.0 - inner + (inner - outer) / 3.0))
            }
        }
    }
}

fn plain_light(kind: LightType) -> Light {
    let kind = match kind {
        LightType::Point | LightType::Area => LightKind::Point,
        LightType::Spot => LightKind::Spot { inner: 0.0, outer: DEFAULT_OUTER_ANGLE.to_radians() },
        LightType::Sun => LightKind::Directional,
    };
    Light { name: String::new(), node: 0, kind, intensity: Vec3::ONE, range: None }
}

/// A colour whose greatest channel is 1, and its multiplier.
fn split(intensity: Vec3) -> (Vec3, f32) {
    let most = intensity.max_element();
    (if most > 0.0 { intensity / most } else { Vec3::ONE }, most)
}
