//! A set of variables and the values that the user gave them.

use std::{borrow::Cow, marker::PhantomData};

use super::{CvarType, Kind, Value, vars};

/// A typed handle to a variable of [`vars`].
pub struct Cvar<T> {
    pub(super) index: usize,
    pub(super) value: PhantomData<T>,
}

impl<T> Cvar<T> {
    pub(crate) fn kind(&self) -> &'static Kind {
        &vars::DECLARATIONS[self.index].kind
    }
}

/// Everything that is known of a variable.
#[derive(Clone, Debug)]
pub struct Declaration {
    /// Dotted, in lower case.
    pub name: Cow<'static, str>,
    pub kind: Kind,
    /// Empty for a plain number.
    pub unit: &'static str,
    pub help: Cow<'static, str>,
    /// The default, which may follow the mode and the quality level.
    pub(super) default: fn(&Settings) -> Value,
}

/// Why a variable could not be set.
#[derive(Debug, thiserror::Error, PartialEq)]
pub enum CvarError {
    #[error("unknown variable `{name}`; did you mean `{nearest}`?")]
    Unknown { name: String, nearest: String },
    #[error("unknown variable `{0}`; `ssgi cvars` lists them, and a pipeline's exist only with its --pipeline")]
    Unlike(String),
    #[error("`{value}` is not a value of {name}: expected {expected}")]
    BadValue { name: String, value: String, expected: String },
    #[error("`{0}` is not of the form NAME=VALUE")]
    NotAnAssignment(String),
    #[error("{0} is a built-in variable")]
    BuiltIn(String),
    #[error("line {line}: {cause}")]
    Config { line: usize, cause: String },
}

impl CvarError {
    /// `value` is not of the variable's kind.
    pub fn bad_value(name: &str, kind: &Kind, value: &dyn std::fmt::Display) -> Self {
        Self::BadValue { name: name.into(), value: value.to_string(), expected: kind.range() }
    }
}

/// The value of every variable.
///
/// ```
/// use wgpu_ssgi::cvar::{GiMode, Settings, vars};
///
/// let mut settings = Settings::default();
/// settings.assign("gi.mode=Classic")?;
/// assert_eq!(settings.get(vars::GI_MODE), GiMode::Classic);
/// assert_eq!(settings.get(vars::MAX_STEPS), 40);
/// # Ok::<(), wgpu_ssgi::cvar::CvarError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Settings {
    declarations: Cow<'static, [Declaration]>,
    chosen: Vec<Option<Value>>,
    /// The defaults of the variables declared at run time, which follow the built-in ones.
    added_defaults: Vec<Value>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            declarations: Cow::Borrowed(vars::DECLARATIONS),
            chosen: vec![None; vars::DECLARATIONS.len()],
            added_defaults: Vec::new(),
        }
    }
}

impl PartialEq for Settings {
    fn eq(&self, other: &Self) -> bool {
        let (own, others) = (self.chosen(), other.chosen());
        own.map(|(each, value)| (&each.name, value)).eq(others.map(|(each, value)| (&each.name, value)))
    }
}

impl Settings {
    /// The user's value, else the default for the present mode and quality.
    pub fn get<T: CvarType>(&self, cvar: Cvar<T>) -> T {
        T::from_value(&self.value_at(cvar.index)).expect("values are checked against their declaration")
    }

    /// Sets a variable, unless the value is out of range.
    pub fn set<T: CvarType>(&mut self, cvar: Cvar<T>, value: T) -> Result<(), CvarError> {
        self.choose(cvar.index, &value.into_value().to_string())
    }

    /// These settings in another GI mode.
    pub fn with_mode(&self, mode: super::GiMode) -> Self {
        let mut settings = self.clone();
        settings.chosen[vars::GI_MODE.index] = Some(mode.into_value());
        settings
    }

    /// Sets a variable from its name and the text of a value.
    pub fn set_text(&mut self, name: &str, value: &str) -> Result<(), CvarError> {
        self.choose(self.find(name)?, value)
    }

    /// Carries out `NAME=VALUE`.
    pub fn assign(&mut self, assignment: &str) -> Result<(), CvarError> {
        let (name, value) = assignment.split_once('=').ok_or_else(|| CvarError::NotAnAssignment(assignment.into()))?;
        self.set_text(name, value)
    }

    /// Returns a variable to its default.
    pub fn reset(&mut self, name: &str) -> Result<(), CvarError> {
        let index = self.find(name)?;
        self.chosen[index] = None;
        Ok(())
    }

    /// Adds a variable at run time, or redefines one added earlier. The user's value stays if it is still allowed.
    ///
    /// ```
    /// use wgpu_ssgi::cvar::{Kind, Settings, Value};
    ///
    /// let mut settings = Settings::default();
    /// settings.declare("fog.density", Kind::Float(0.0, 1.0), Value::Float(0.1), "Extinction per metre.")?;
    /// settings.assign("fog.density=0.5")?;
    /// assert_eq!(settings.value("fog.density")?, Value::Float(0.5));
    /// # Ok::<(), wgpu_ssgi::cvar::CvarError>(())
    /// ```
    pub fn declare(&mut self, name: &str, kind: Kind, default: Value, help: &str) -> Result<(), CvarError> {
        if !kind.allows(&default) {
            return Err(CvarError::bad_value(name, &kind, &default));
        }
        let index = self.position(name).unwrap_or(self.declarations.len());
        let added = index.checked_sub(vars::DECLARATIONS.len()).ok_or_else(|| CvarError::BuiltIn(name.into()))?;
        let declaration = Declaration {
            name: name.to_lowercase().into(),
            kind,
            unit: "",
            help: help.to_owned().into(),
            // `added_defaults` takes its place.
            default: |_| Value::Bool(false),
        };
        if index == self.declarations.len() {
            self.declarations.to_mut().push(declaration);
            self.chosen.push(None);
            self.added_defaults.push(default);
        } else {
            self.chosen[index].take_if(|value| !declaration.kind.allows(value));
            self.declarations.to_mut()[index] = declaration;
            self.added_defaults[added] = default;
        }
        Ok(())
    }

    /// Every variable, in the order of declaration.
    pub fn declarations(&self) -> &[Declaration] {
        &self.declarations
    }

    /// The variable of this name.
    pub fn declaration(&self, name: &str) -> Result<&Declaration, CvarError> {
        Ok(&self.declarations[self.find(name)?])
    }

    /// The value in force.
    pub fn value(&self, name: &str) -> Result<Value, CvarError> {
        Ok(self.value_at(self.find(name)?).into_owned())
    }

    /// What a variable would be had the user not set it.
    pub fn default_of(&self, declaration: &Declaration) -> Value {
        let mut added = self.declarations[vars::DECLARATIONS.len()..].iter().zip(&self.added_defaults);
        let found = added.find(|(each, _)| each.name == declaration.name);
        found.map_or_else(|| (declaration.default)(self), |(_, default)| default.clone())
    }

    /// The variables that the user set, with their values.
    pub fn chosen(&self) -> impl Iterator<Item = (&Declaration, &Value)> {
        self.declarations
            .iter()
            .zip(&self.chosen)
            .filter_map(|(declaration, value)| Some((declaration, value.as_ref()?)))
    }

    /// What the user set a variable to, if anything.
    pub fn chosen_value(&self, name: &str) -> Option<&Value> {
        self.chosen[self.position(name)?].as_ref()
    }

    fn value_at(&self, index: usize) -> Cow<'_, Value> {
        self.chosen[index]
            .as_ref()
            .map_or_else(|| Cow::Owned(self.default_of(&self.declarations[index])), Cow::Borrowed)
    }

    fn choose(&mut self, index: usize, text: &str) -> Result<(), CvarError> {
        let Declaration { name, kind, .. } = &self.declarations[index];
        self.chosen[index] = Some(kind.parse(text).ok_or_else(|| CvarError::bad_value(name, kind, &text))?);
        Ok(())
    }

    fn position(&self, name: &str) -> Option<usize> {
        let name = name.to_lowercase();
        self.declarations.iter().position(|each| each.name == name)
    }

    fn find(&self, name: &str) -> Result<usize, CvarError> {
        let name = name.trim();
        let spelt_plainly = || self.declarations.iter().position(|each| is_named(&each.name, name));
        self.position(name).or_else(spelt_plainly).ok_or_else(|| {
            let typed = name.to_lowercase();
            let distance = |known: &&str| (!known.contains(&typed), strsim::damerau_levenshtein(known, &typed));
            let nearest = self.declarations.iter().map(|each| &*each.name).min_by_key(distance).unwrap_or_default();
            let group = |name: &str| name.split('.').next().map(String::from);
            match distance(&nearest) {
                (true, edits) if 3 * edits > typed.len() && group(nearest) != group(&typed) => {
                    CvarError::Unlike(name.into())
                }
                _ => CvarError::Unknown { name: name.into(), nearest: nearest.into() },
            }
        })
    }
}

/// Whether `typed` means the lower-case name `own`: in any letter case, or with `_` for each sign beyond ASCII.
pub(crate) fn is_named(own: &str, typed: &str) -> bool {
    let typed = typed.to_lowercase();
    own == typed || own.chars().map(|sign| if sign.is_ascii() { sign } else { '_' }).eq(typed.chars())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cvar::{GiMode, Quality};

    #[test]
    fn a_mode_supplies_defaults_and_the_user_wins_in_any_order() {
        let mut settings = Settings::default();
        assert_eq!(settings.with_mode(GiMode::Classic).get(vars::MAX_STEPS), 40);
        settings.assign("SSGI.Max_Steps = 7").unwrap();
        settings.assign("gi.mode=CLASSIC").unwrap();
        assert_eq!(settings.get(vars::MAX_STEPS), 7);
        settings.reset("ssgi.max_steps").unwrap();
        assert_eq!(settings.get(vars::MAX_STEPS), 40);
    }

    #[test]
    fn an_unknown_name_suggests_the_nearest() {
        for (typed, nearest) in [("gi.mdoe", "gi.mode"), ("max_steps", "ssgi.max_steps")] {
            let error = Settings::default().set_text(typed, "1").unwrap_err();
            assert_eq!(error, CvarError::Unknown { name: typed.into(), nearest: nearest.into() });
        }
        assert_eq!(Settings::default().set_text("fog.density", "1"), Err(CvarError::Unlike("fog.density".into())));
    }

    #[test]
    fn a_bad_value_changes_nothing() {
        let mut settings = Settings::default();
        for line in ["ssgi.max_steps=0", "view.scale=nan", "sky.color=1,2", "sky.color=1,-2,3", "gi.mode=x", "gi.mode"]
        {
            assert!(settings.assign(line).is_err(), "{line}");
        }
        assert_eq!(settings, Settings::default());
    }

    #[test]
    fn every_default_is_in_range() {
        for (&mode, &quality) in GiMode::ALL.iter().flat_map(|mode| Quality::ALL.iter().map(move |q| (mode, q))) {
            let mut settings = Settings::default().with_mode(mode);
            settings.set(vars::GI_QUALITY, quality).unwrap();
            for declaration in settings.declarations() {
                assert!(declaration.kind.allows(&settings.default_of(declaration)), "{}", declaration.name);
            }
        }
    }
}
