//! Console variables in a set-up.

use std::{collections::BTreeMap, path::PathBuf};

use serde::{Deserialize, Serialize};

use crate::{
    cvar::{CvarError, Settings},
    pipeline,
};

/// Values by variable name, not yet checked, since a pipeline's variables exist only while its file is sound.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "toml::Table")]
pub struct Assignments(BTreeMap<String, toml::Value>);

impl From<toml::Table> for Assignments {
    fn from(table: toml::Table) -> Self {
        let mut flat = BTreeMap::new();
        for (key, value) in table {
            match value {
                toml::Value::Table(inner) => {
                    flat.extend(Self::from(inner).0.into_iter().map(|(name, value)| (format!("{key}.{name}"), value)));
                }
                value => drop(flat.insert(key, value)),
            }
        }
        Self(flat)
    }
}

impl Assignments {
    /// The variables that the user set.
    pub fn of(settings: &Settings) -> Self {
        toml::from_str(&settings.to_toml()).expect("settings write sound TOML")
    }

    /// Each name with its value as it is typed.
    pub(super) fn texts(&self) -> impl Iterator<Item = (&str, String)> {
        self.0.iter().map(|(name, value)| (name.as_str(), super::file::as_typed(value)))
    }

    pub(super) fn set_text(&mut self, name: &str, value: &str) {
        self.0.insert(name.into(), value.into());
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Those whose names `keep` accepts.
    pub fn only(&self, keep: impl Fn(&str) -> bool) -> Self {
        Self(self.0.iter().filter(|(name, _)| keep(name)).map(|(name, value)| (name.clone(), value.clone())).collect())
    }

    /// These, and those of `beneath` for the other variables.
    pub fn over(self, beneath: &Self) -> Self {
        Self(beneath.0.clone().into_iter().chain(self.0).collect())
    }

    /// Sets them all. On an error nothing changes.
    pub fn apply(&self, settings: &mut Settings) -> Result<(), String> {
        let text = toml::to_string(&self.0).map_err(|error| error.to_string())?;
        settings.apply_toml(&text).map_err(|error| match error {
            CvarError::Config { cause, .. } => cause,
            other => other.to_string(),
        })
    }
}

/// Default settings with the variables of some pipelines.
pub struct Declared {
    pub settings: Settings,
    /// What the variables of each pipeline that cannot be read begin with.
    broken: Vec<String>,
}

impl Declared {
    pub fn new(pipelines: &[PathBuf]) -> Self {
        let mut settings = Settings::default();
        let broken = pipelines.iter().filter(|path| pipeline::declare_variables(path, &mut settings).is_err());
        let broken = broken.map(|path| format!("{}.", pipeline::name_of(path))).collect();
        Self { settings, broken }
    }

    /// False for a variable of a broken pipeline, which the viewer goes on without.
    pub fn is_wanted(&self, name: &str) -> bool {
        !self.broken.iter().any(|prefix| name.to_lowercase().starts_with(prefix))
    }
}
