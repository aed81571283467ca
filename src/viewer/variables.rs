//! The console variables of the two sides of a comparison.

use crate::{
    cvar::{CvarError, Settings},
    setup::{Assignments, Declared, Setup},
};

/// One of the two views that can be compared.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Side {
    #[default]
    A,
    B,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::A, Self::B];

    pub fn name(self) -> &'static str {
        ["A", "B"][self as usize]
    }
}

/// B follows A but for what is set on B, so that moving the sun or the exposure keeps a comparison fair.
#[derive(Clone, Debug)]
pub struct Variables {
    own: [Settings; 2],
    /// What a set-up gave the variables of broken pipelines. It is kept, and set once they are mended.
    waiting: [Assignments; 2],
}

impl Variables {
    pub fn new(settings: Settings) -> Self {
        let mut none = settings.clone();
        reset_all(&mut none);
        Self { own: [settings, none], waiting: Default::default() }
    }

    /// Those of a set-up.
    pub fn saved(setup: &Setup, declared: &Declared) -> Result<Self, String> {
        let mut variables = Self::new(declared.settings.clone());
        setup.variables.only(|name| declared.is_wanted(name)).apply(variables.own_mut(Side::A))?;
        variables.take_up(setup, declared).map(|()| variables)
    }

    /// Takes the rest of a set-up's variables, where A has its own already.
    pub fn take_up(&mut self, setup: &Setup, declared: &Declared) -> Result<(), String> {
        self.waiting = [&setup.variables, &setup.b.variables].map(|all| all.only(|name| !declared.is_wanted(name)));
        setup.b.variables.only(|name| declared.is_wanted(name)).apply(self.own_mut(Side::B))
    }

    /// What a set-up keeps of a side.
    pub fn assignments(&self, side: Side) -> Assignments {
        Assignments::of(self.own(side)).over(&self.waiting[side as usize])
    }

    /// What was set on this side itself.
    pub fn own(&self, side: Side) -> &Settings {
        &self.own[side as usize]
    }

    pub fn own_mut(&mut self, side: Side) -> &mut Settings {
        &mut self.own[side as usize]
    }

    /// Takes over the variables that pipeline files have declared in a view's settings.
    pub fn adopt_declarations(&mut self, view: &Settings) {
        for added in view.declarations().iter().skip(Settings::default().declarations().len()) {
            for settings in &mut self.own {
                let declared = settings.declare(&added.name, added.kind.clone(), view.default_of(added), &added.help);
                declared.expect("the view's settings accepted the same");
            }
        }
        for (settings, waiting) in self.own.iter_mut().zip(&mut self.waiting).filter(|(_, all)| !all.is_empty()) {
            let is_declared = |name: &str| view.declaration(name).is_ok();
            if waiting.only(is_declared).apply(settings).is_ok() {
                *waiting = waiting.only(|name| !is_declared(name));
            }
        }
    }

    /// The values in force on a side.
    pub fn of(&self, side: Side) -> Settings {
        let mut settings = self.own(Side::A).clone();
        if side == Side::B {
            for (declaration, value) in self.own(side).chosen() {
                settings.set_text(&declaration.name, &value.to_string()).expect("both sides declare the same");
            }
        }
        settings
    }
}

pub fn reset_all(settings: &mut Settings) {
    let names: Vec<_> = settings.chosen().map(|(declaration, _)| declaration.name.clone()).collect();
    names.iter().for_each(|name| settings.reset(name).expect("the name is its own"));
}

/// The settings with `view.show` at the finished picture.
pub fn showing_final(mut settings: Settings) -> Settings {
    settings.reset("view.show").expect("the variable is built in");
    settings
}

/// A variable's value, default, range and help.
pub fn describe(settings: &Settings, name: &str) -> Result<String, CvarError> {
    let declaration = settings.declaration(name)?;
    let value = format!("{} {}", settings.value(name)?, declaration.unit);
    let (default, range) = (settings.default_of(declaration), declaration.kind.range());
    Ok(format!("{} = {} (default {default}; {range})\n  {}", declaration.name, value.trim_end(), declaration.help))
}
