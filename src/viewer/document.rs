//! The files behind what is shown, and the set-up that records it all.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

use super::{Outcome, Side, Workbench, loader::Loading, log::Log, system::Watch};
use crate::{
    asset::Asset,
    edit::Value,
    setup::{self, Setup, SideB, Sort, Source, TomlFile, lasting_name},
};

#[derive(Default)]
pub struct Document {
    pub source: Source,
    pub pipelines: Vec<PathBuf>,
    /// The set-up's file, once one has been opened or saved.
    pub file: Option<PathBuf>,
    pub loading: Option<Loading>,
    /// As it was then, or as the scene opened.
    saved: Setup,
    watch: Option<Watch>,
    watched: BTreeSet<PathBuf>,
}

impl Document {
    pub fn new(source: Source, pipelines: Vec<PathBuf>) -> Self {
        Self { source, pipelines, ..Self::default() }
    }

    pub fn title(&self) -> String {
        self.file.as_deref().map_or_else(|| self.source.title(), setup::title)
    }

    /// Watches the source's files. Those of earlier exports stay watched, since this one may not be whole yet.
    pub fn watch(&mut self, asset: &Asset, is_same_scene: bool, log: &mut Log) {
        if !is_same_scene {
            (self.watch, self.watched) = Default::default();
        }
        let files = self.source.file.iter().chain(&self.source.environment).chain(&asset.files);
        let known = self.watched.len();
        self.watched.extend(files.filter_map(|file| file.canonicalize().ok()));
        if self.watched.len() > known
            && let Some(mut watch) = log.unless_failed(Watch::of_files(self.watched.clone()))
        {
            self.watch.take().into_iter().for_each(|older| watch.succeed(older));
            self.watch = Some(watch);
        }
    }

    /// True once after each export, when nothing is loading.
    pub fn was_exported(&mut self) -> bool {
        self.loading.is_none() && self.watch.as_mut().is_some_and(Watch::has_changed)
    }
}

impl Workbench {
    /// All that `save` writes.
    pub fn setup(&self) -> Setup {
        let is_animated = self.is_animated();
        Setup {
            source: self.document.source.clone(),
            pipelines: self.document.pipelines.clone(),
            animation: self.chosen_animation(),
            time: if is_animated { self.clock.time } else { 0.0 },
            playing: is_animated && self.clock.playing,
            size: Some(self.size),
            camera: Some(self.cameras.viewpoint(&self.scene)),
            bookmarks: self.cameras.bookmarks.clone(),
            variables: self.variables.assignments(Side::A),
            b: SideB {
                shown: self.views.is_comparing(),
                divider: Value::round(self.views.divider.into()),
                flipped: self.views.flipped,
                variables: self.variables.assignments(Side::B),
            },
            edits: self.editor.history.edits().clone(),
        }
    }

    /// `None` while all that share no target play.
    pub(super) fn chosen_animation(&self) -> Option<String> {
        let asset = self.scene.asset();
        let index = self.scene.animation().filter(|_| self.scene.animations() != asset.concurrent_animations())?;
        Some(lasting_name(asset.animations.iter().map(|each| &each.name), index))
    }

    /// Whether closing would lose edits or bookmarks, or changes to the files and variables of a set-up.
    pub fn has_unsaved_edits(&self) -> bool {
        let Document { source, pipelines, file, saved, .. } = &self.document;
        let variables = || Side::BOTH.map(|side| self.variables.assignments(side));
        let is_restaged = || {
            (source, pipelines) != (&saved.source, &saved.pipelines)
                || variables().each_ref() != [&saved.variables, &saved.b.variables]
        };
        (self.editor.history.edits(), &self.cameras.bookmarks) != (&saved.edits, &saved.bookmarks)
            || (file.is_some() && is_restaged())
    }

    /// From now on, changes count from here.
    pub(super) fn mark_saved(&mut self, file: Option<PathBuf>) {
        (self.document.saved, self.document.file) = (self.setup(), file);
    }

    pub(super) fn save(&mut self, path: &Path) -> Outcome {
        if TomlFile::read(path).is_ok_and(|file| file.sort() == Sort::Pipeline) {
            return Err(format!("cannot write {}: that would overwrite a pipeline", path.display()));
        }
        self.host.write(path, self.setup().to_toml(path)?.as_bytes())?;
        self.mark_saved(Some(path.into()));
        let hint = if setup::is_toml(path) { "" } else { "; its name must end in .toml for it to open as a scene" };
        Ok(format!("Wrote {}{hint}", path.display()))
    }
}
