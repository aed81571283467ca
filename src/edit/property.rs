//! What can be edited. Parsing, files and widgets follow from these declarations.

use glam::DVec3;

use super::{LightType, Target};

/// A property's type, with its inclusive limits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    Switch,
    Number(f64, f64),
    /// Three numbers, none further from 0 than this.
    Vector(f64),
    /// Linear red, green and blue, from 0 to this.
    Color(f64),
    LightType,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Value {
    Switch(bool),
    Number(f64),
    /// A vector or a colour.
    Triple(DVec3),
    LightType(LightType),
}

#[derive(Debug, PartialEq)]
pub struct Property {
    pub name: &'static str,
    pub kind: Kind,
    pub unit: &'static str,
}

pub(super) const fn property(name: &'static str, kind: Kind, unit: &'static str) -> Property {
    Property { name, kind, unit }
}

pub(super) const OF_NODES: &[Property] = &[
    property("position", Kind::Vector(1e9), "m"),
    property("rotation", Kind::Vector(3600.0), "°"),
    property("scale", Kind::Vector(1e6), ""),
    property("hidden", Kind::Switch, ""),
    property("solo", Kind::Switch, ""),
];

impl Property {
    /// One of a target's properties by name, in any letter case.
    pub fn find(target: &Target, among: Vec<&'static Self>, name: &str) -> Result<&'static Self, String> {
        among.iter().copied().find(|each| each.name.eq_ignore_ascii_case(name)).ok_or_else(|| {
            let names: Vec<_> = among.iter().map(|each| each.name).collect();
            format!("{target} has no `{name}`; it has {}", names.join(", "))
        })
    }

    /// Reads a value as it is typed. One number stands for three of the same in a colour or a scale.
    pub fn parse(&self, text: &str) -> Result<Value, String> {
        let numbers: Option<Vec<f64>> = text.split(',').map(|part| part.trim().parse().ok()).collect();
        let is_uniform = matches!(self.kind, Kind::Color(_)) || self.name == "scale";
        let value = match (self.kind, numbers.as_deref()) {
            (Kind::Switch, _) => {
                crate::cvar::Kind::Bool.parse(text).map(|on| Value::Switch(on == crate::cvar::Value::Bool(true)))
            }
            (Kind::LightType, _) => LightType::named(text).map(Value::LightType),
            (_, Some(&[all])) if is_uniform => Some(Value::Triple(DVec3::splat(all))),
            (_, Some(&[number])) => Some(Value::Number(number)),
            (_, Some(&[x, y, z])) => Some(Value::Triple(DVec3::new(x, y, z))),
            _ => None,
        };
        value.filter(|&value| self.allows(value)).ok_or_else(|| self.refusal(text))
    }

    /// Whether `value` has this type and lies in its range.
    pub fn allows(&self, value: Value) -> bool {
        match (self.kind, value) {
            (Kind::Switch, Value::Switch(_)) | (Kind::LightType, Value::LightType(_)) => true,
            (Kind::Number(min, max), Value::Number(number)) => (min..=max).contains(&number),
            (Kind::Vector(max), Value::Triple(all)) => all.abs().cmple(DVec3::splat(max)).all(),
            (Kind::Color(max), Value::Triple(all)) => all.to_array().iter().all(|each| (0.0..=max).contains(each)),
            _ => false,
        }
    }

    pub(super) fn refusal(&self, value: impl std::fmt::Display) -> String {
        let expected = match self.kind {
            Kind::Switch => "true or false".into(),
            Kind::Number(min, max) => format!("a number from {min} to {max}"),
            Kind::Vector(max) => format!("x,y,z, each from -{max} to {max}"),
            Kind::Color(max) => format!("r,g,b, each from 0 to {max}"),
            Kind::LightType => format!("one of {}", LightType::ALL.map(LightType::name).join(", ")),
        };
        format!("`{value}` is not a value of {}: expected {expected}", self.name)
    }
}

impl Value {
    /// Without the digits that a drag or single precision leaves: five significant ones, and at least four decimals.
    pub fn round(number: f64) -> f64 {
        let decimals = (4.0 - number.abs().log10().floor()).clamp(4.0, 9.0);
        let unit = 10_f64.powi(decimals as i32);
        // Adding 0 takes the sign off a zero.
        (number * unit).round() / unit + 0.0
    }

    /// The same for each of its numbers.
    pub fn tidy(self) -> Self {
        match self {
            Self::Number(number) => Self::Number(Self::round(number)),
            Self::Triple(all) => Self::Triple(all.map(Self::round)),
            other => other,
        }
    }

    pub fn triple(self) -> Option<DVec3> {
        if let Self::Triple(all) = self { Some(all) } else { None }
    }
}

impl std::fmt::Display for Value {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Switch(on) => on.fmt(f),
            Self::Number(number) => number.fmt(f),
            Self::Triple(all) => write!(f, "{},{},{}", all.x, all.y, all.z),
            Self::LightType(kind) => kind.name().fmt(f),
        }
    }
}
