//! What activates a pipeline, and how several such sources blend.

use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::parameters::{self, Parameter};
use crate::cvar::{CvarError, Value};

/// A switch takes a source's value from this weight on.
const FLIP_WEIGHT: f32 = 0.5;

/// One reason for a pipeline to run, such as a volume that the camera is in.
#[derive(Clone, Debug, PartialEq)]
pub struct Source {
    /// Sources blend in ascending priority, so the highest has the last word.
    pub priority: i32,
    /// From 0 to 1.
    pub weight: f32,
    /// The names of the views that it applies to. Empty is all of them.
    pub views: Vec<String>,
    /// Values by parameter name.
    pub overrides: Vec<(String, Value)>,
}

impl Default for Source {
    fn default() -> Self {
        Self { priority: 0, weight: 1.0, views: Vec::new(), overrides: Vec::new() }
    }
}

impl Source {
    pub(super) fn check(&self, parameters: &[Parameter]) -> Result<(), String> {
        if !(0.0..=1.0).contains(&self.weight) {
            return Err(format!("a source's weight must be from 0 to 1, not {}", self.weight));
        }
        self.overrides.iter().try_for_each(|(name, value)| {
            let kind = &parameters::find(parameters, name)?.kind;
            if kind.allows(value) { Ok(()) } else { Err(CvarError::bad_value(name, kind, value).to_string()) }
        })
    }
}

/// Keeps a source active.
#[derive(Debug)]
#[must_use = "dropping the handle removes the source"]
pub struct SourceHandle(Arc<Mutex<Source>>);

impl SourceHandle {
    /// Changes the weight, within 0 to 1.
    pub fn set_weight(&self, weight: f32) {
        let weight = if weight.is_nan() { 0.0 } else { weight.clamp(0.0, 1.0) };
        self.0.lock().unwrap_or_else(PoisonError::into_inner).weight = weight;
    }
}

/// The sources that code has added to one pipeline.
#[derive(Debug, Default)]
pub(super) struct AddedSources(Vec<Weak<Mutex<Source>>>);

impl AddedSources {
    pub fn add(&mut self, source: Source) -> SourceHandle {
        let source = Arc::new(Mutex::new(source));
        self.0.retain(|known| known.strong_count() > 0);
        self.0.push(Arc::downgrade(&source));
        SourceHandle(source)
    }

    pub fn current(&self) -> impl Iterator<Item = Source> {
        self.0.iter().filter_map(Weak::upgrade).map(|each| each.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }
}

pub(super) fn applies(views: &[String], view: &str) -> bool {
    views.is_empty() || views.iter().any(|name| name.eq_ignore_ascii_case(view))
}

/// The greatest weight of the sources that apply to a view, and each parameter's value. No source at all counts as one
/// at full weight.
pub(super) fn blend(parameters: &[Parameter], mut sources: Vec<Source>, view: &str) -> (f32, Vec<Value>) {
    if sources.is_empty() {
        sources.push(Source::default());
    }
    sources.retain(|source| applies(&source.views, view));
    sources.sort_by_key(|source| source.priority);
    let value = |parameter: &Parameter| {
        sources.iter().fold(parameter.default.clone(), |value, source| {
            // A reload may have changed the parameter's type since code added the source.
            let fits =
                |(name, to): &&(String, Value)| name.eq_ignore_ascii_case(&parameter.name) && parameter.kind.allows(to);
            source.overrides.iter().filter(fits).fold(value, |value, (_, to)| mix(value, to, source.weight))
        })
    };
    (sources.iter().map(|source| source.weight).fold(0.0, f32::max), parameters.iter().map(value).collect())
}

fn mix(from: Value, to: &Value, weight: f32) -> Value {
    let between = |from: f64, to: f64| from + (to - from) * f64::from(weight);
    match (from, to) {
        (Value::Float(from), &Value::Float(to)) => Value::Float(between(from.into(), to.into()) as f32),
        (Value::Int(from), &Value::Int(to)) => Value::Int(between(from.into(), to.into()).round() as u32),
        (Value::Color(from), &Value::Color(to)) => Value::Color(from.lerp(to, weight)),
        _ if weight >= FLIP_WEIGHT => to.clone(),
        (from, _) => from,
    }
}
