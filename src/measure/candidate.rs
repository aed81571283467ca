//! The settings that a comparison tries.

use crate::cvar::{CvarError, GiMode, Settings, Value, vars};

/// A mode, perhaps with some variables changed.
#[derive(Clone, Debug)]
pub struct Candidate {
    pub settings: Settings,
    /// What sets it apart from the plain mode.
    pub changes: Vec<(String, Value)>,
}

impl Candidate {
    /// A mode under the user's settings.
    pub fn new(settings: &Settings, mode: GiMode) -> Self {
        Self { settings: settings.with_mode(mode), changes: Vec::new() }
    }

    /// Its `gi.mode`.
    pub fn mode(&self) -> GiMode {
        self.settings.get(vars::GI_MODE)
    }

    /// Whether it is a real-time GI mode, and so has settings to trade.
    pub fn is_tunable(&self) -> bool {
        !matches!(self.mode(), GiMode::Off | GiMode::Reference)
    }

    /// The same with one more variable changed.
    pub fn with(&self, name: &str, value: &str) -> Result<Self, CvarError> {
        let mut changed = self.clone();
        changed.settings.set_text(name, value)?;
        changed.changes.push((self.settings.declaration(name)?.name.to_string(), changed.settings.value(name)?));
        Ok(changed)
    }

    /// Such as `screen ssgi.max_steps=4`.
    pub fn label(&self) -> String {
        self.changes.iter().fold(self.mode().to_string(), |label, (name, value)| format!("{label} {name}={value}"))
    }

    /// Such as `screen_ssgi.max_steps-4`, for the names of files.
    pub fn stem(&self) -> String {
        self.changes.iter().fold(self.mode().to_string(), |stem, (name, value)| format!("{stem}_{name}-{value}"))
    }
}

/// Each candidate with each value of a variable.
pub fn vary(candidates: &[Candidate], name: &str, values: &[impl AsRef<str>]) -> Result<Vec<Candidate>, CvarError> {
    candidates.iter().flat_map(|each| values.iter().map(move |value| each.with(name, value.as_ref()))).collect()
}

/// Drops each candidate whose label an earlier one has.
pub fn distinct(mut candidates: Vec<Candidate>) -> Vec<Candidate> {
    let mut seen = std::collections::HashSet::new();
    candidates.retain(|candidate| seen.insert(candidate.label()));
    candidates
}
