//! Lets a set-up stand where SCENE does. It supplies each option that the command line leaves out.

use std::{path::PathBuf, sync::Arc};

use clap::{ArgMatches, parser::ValueSource};

use super::{Failure, args::StageArguments};
use crate::{
    cvar::Settings,
    setup::{self, Declared, Setup, TomlFile, Viewpoint},
};

/// A set-up and its file.
#[derive(Debug)]
pub struct Opened {
    pub path: PathBuf,
    pub setup: Setup,
}

impl StageArguments {
    /// Reads SCENE if it is a set-up. `given` is the command's part of the command line.
    pub fn open_setup(&mut self, given: &ArgMatches, has_window: bool) -> Result<(), Failure> {
        let Some(path) = self.file.take_if(|path| setup::is_toml(path)) else {
            return if self.side_b { Err(Failure::Usage("--side-b needs a set-up as SCENE".into())) } else { Ok(()) };
        };
        let setup = TomlFile::read(&path).and_then(|file| file.setup()).map_err(Failure::Failed)?;
        let Setup { source, animation, mut pipelines, size, time, .. } = setup.clone();
        self.file = source.file;
        self.env = self.env.take().or(source.environment);
        self.scene = self.scene.take().or(source.scene);
        self.variant = self.variant.take().or(source.variant);
        self.animation = self.animation.take().or(animation);
        let is_replaced = |own: &PathBuf, by: &PathBuf| crate::pipeline::name_of(own) == crate::pipeline::name_of(by);
        pipelines.retain(|own| !self.pipeline.iter().any(|given| is_replaced(own, given)));
        self.pipeline.splice(..0, pipelines);
        let is_open = |name| given.value_source(name) != Some(ValueSource::CommandLine);
        // A window's size is in points, and has the panels in it.
        self.size = size.filter(|_| is_open("size") && !has_window).unwrap_or(self.size);
        self.time = if is_open("time") && time != 0.0 { time } else { self.time };
        self.opened = Some(Arc::new(Opened { path, setup }));
        Ok(())
    }

    pub fn setup(&self) -> Option<&Setup> {
        self.opened.as_ref().map(|opened| &opened.setup)
    }

    /// SCENE as it was given.
    pub fn given_file(&self) -> Option<&PathBuf> {
        self.opened.as_ref().map(|opened| &opened.path).or(self.file.as_ref())
    }

    /// The bookmark that `--camera` names, or the set-up's camera if the options choose none.
    pub fn viewpoint(&self) -> Option<&Viewpoint> {
        match &self.camera {
            Some(name) => self.setup()?.bookmarks.get(name),
            None => self.setup()?.camera.as_ref().filter(|_| self.eye.is_none()),
        }
    }

    /// Default settings with the set-up's variables. Side B's are checked whether they are used or not.
    pub fn saved_settings(&self, declared: &Declared) -> Result<Settings, Failure> {
        let mut a = declared.settings.clone();
        let Some(setup) = self.setup() else { return Ok(a) };
        let failed = |cause| self.in_setup(Failure::Failed(cause));
        setup.variables.only(|name| declared.is_wanted(name)).apply(&mut a).map_err(failed)?;
        let mut b = a.clone();
        setup.b.variables.only(|name| declared.is_wanted(name)).apply(&mut b).map_err(failed)?;
        Ok(if self.side_b { b } else { a })
    }

    /// Puts the set-up's name, if there is one, before a failure of something that it names.
    pub fn in_setup(&self, failure: impl Into<Failure>) -> Failure {
        match (failure.into(), &self.opened) {
            (Failure::Failed(cause), Some(opened)) => Failure::Failed(format!("{}: {cause}", opened.path.display())),
            (failure, _) => failure,
        }
    }
}
