//! Chooses what to open of the files that are dropped or picked together.

use std::{collections::VecDeque, path::PathBuf};

use super::page;
use crate::{
    platform,
    setup::{Sort, TomlFile, is_toml},
    viewer::{Side, Workbench, files::extension},
};

/// What a `.gltf` file may name.
const PARTS: [&str; 6] = ["bin", "png", "jpg", "jpeg", "webp", "ktx2"];

#[derive(Default)]
pub struct Drops {
    /// A sky must wait for its scene.
    waiting: VecDeque<PathBuf>,
    /// It is opened again when more of its files come.
    latest_gltf: Option<PathBuf>,
}

/// Takes in the next files that the page has been given, and returns their paths, outermost first.
pub fn receive() -> Vec<PathBuf> {
    let files: Vec<_> = page::take_files().iter().map(|file| (PathBuf::from(file.path()), file.bytes())).collect();
    let mut paths: Vec<_> = files.iter().map(|(path, _)| path.clone()).collect();
    platform::add(files);
    paths.sort_by_cached_key(|path| (path.components().count(), path.clone()));
    paths
}

impl Drops {
    /// Queues one set-up, or else one scene, one sky, and all settings and pipelines.
    pub fn choose(&mut self, paths: &[PathBuf]) {
        let first = |wanted: &[&str]| paths.iter().find(|path| wanted.contains(&extension(path).as_str()));
        let tomls = paths.iter().filter(|path| is_toml(path));
        let setup = tomls.clone().find(|path| TomlFile::read(path).is_ok_and(|file| file.sort() == Sort::Setup));
        let scene = first(&["glb", "gltf"]);
        let chosen: Vec<_> = match setup {
            Some(setup) => vec![setup],
            None => scene.into_iter().chain(first(&["hdr", "exr"])).chain(tomls).collect(),
        };
        if chosen.is_empty() {
            // Of any other file, the loader says what is wrong with it.
            self.waiting.extend(first(&PARTS).and(self.latest_gltf.as_ref()).or(paths.first()).cloned());
        } else if setup.or(scene).is_some() {
            self.latest_gltf = scene.filter(|path| setup.is_none() && extension(path) == "gltf").cloned();
        }
        self.waiting.extend(chosen.into_iter().cloned());
    }

    pub fn is_busy(&self) -> bool {
        !self.waiting.is_empty()
    }

    pub fn open_next(&mut self, bench: &mut Workbench) {
        let is_free = bench.document.loading.is_none() && bench.requests.leaving.is_none();
        if let Some(path) = self.waiting.pop_front_if(|_| is_free) {
            let outcome = bench.open(Side::A, path);
            bench.log.report(outcome);
        }
    }
}
