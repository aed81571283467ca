//! Changes to a scene, as plain data beside its file.
//!
//! Edits are values that take the place of the file's own. They go by name, so they outlive a new export.
//! `Scene::set_edits` shows them.

mod fields;
mod history;
mod light;
mod material;
mod names;
mod property;

use std::collections::BTreeMap;

pub use fields::Fields;
pub use history::History;
pub use light::LightType;
pub use names::{NameList, Names};
pub use property::{Kind, Property, Value};

/// What an edit changes.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Target {
    /// One of the file's nodes, with its light if it has one.
    Node(String),
    /// A light that the file does not have.
    Light(String),
    Material(String),
}

impl Target {
    pub fn name(&self) -> &str {
        let (Self::Node(name) | Self::Light(name) | Self::Material(name)) = self;
        name
    }

    /// What a target of this sort may have, in the order in which it is listed.
    pub fn properties(&self) -> Vec<&'static Property> {
        let of_light = property::OF_NODES.iter().chain(light::PROPERTIES);
        match self {
            Self::Node(_) => of_light.chain([&light::DELETED]).collect(),
            Self::Light(_) => [&light::TYPE].into_iter().chain(of_light.filter(|each| each.name != "scale")).collect(),
            Self::Material(_) => material::properties().collect(),
        }
    }

    /// One of them by name, in any letter case.
    pub fn property(&self, name: &str) -> Result<&'static Property, String> {
        Property::find(self, self.properties(), name)
    }
}

impl std::fmt::Display for Target {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let sort = match self {
            Self::Node(_) => "node",
            Self::Light(_) => "light",
            Self::Material(_) => "material",
        };
        write!(f, "{sort} `{}`", self.name().replace(char::is_control, " "))
    }
}

/// All changes to one scene.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Edits(BTreeMap<Target, Fields>);

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Target, &Fields)> + Clone {
        self.0.iter()
    }

    pub fn get(&self, target: &Target) -> Option<&Fields> {
        self.0.get(target)
    }

    /// Gives a target these fields, and returns those that it had. With none, it is as the file has it, or gone.
    pub fn replace(&mut self, target: &Target, fields: Fields) -> Fields {
        let before = if fields.is_empty() { self.0.remove(target) } else { self.0.insert(target.clone(), fields) };
        before.unwrap_or_default()
    }
}
