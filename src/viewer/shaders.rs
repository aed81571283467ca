//! Reloads edited shaders and pipelines, and holds their errors.

use std::path::PathBuf;

use super::{
    Workbench,
    error_map::ErrorMap,
    log::{Log, Tone},
    system::Watch,
    text,
};

pub struct Shaders {
    /// Where they are read from, if they are not the built-in ones.
    pub folder: Option<PathBuf>,
    pub error: Option<String>,
    /// Why pipeline files are not running.
    pub pipeline_errors: Vec<String>,
    watch: Option<Watch>,
}

impl Shaders {
    pub fn new(folder: Option<PathBuf>, log: &mut Log) -> Self {
        let watch = folder.as_deref().and_then(|folder| log.unless_failed(Watch::of_shaders(folder)));
        Self { folder, error: None, pipeline_errors: Vec::new(), watch }
    }
}

impl Workbench {
    pub(super) fn reload_pipelines(&mut self) {
        let errors: Vec<_> = self.renderer.reload_pipelines().into_iter().map(text).collect();
        if errors != self.shaders.pipeline_errors {
            self.shaders.pipeline_errors = errors;
            self.reset_history();
        }
    }

    pub(super) fn reload_shaders(&mut self) {
        let Shaders { folder: Some(folder), watch: Some(watch), error, .. } = &mut self.shaders else { return };
        if !watch.has_changed() {
            return;
        }
        let of_map = self.instruments.error_map.as_mut().map(ErrorMap::pipelines);
        let mut all = std::iter::once(self.renderer.pipelines()).chain(of_map);
        let sources = || crate::gpu::Shaders::in_folder(folder.clone());
        *error = all.try_for_each(|pipelines| pipelines.set_shaders(sources())).err().map(text);
        if error.is_none() {
            self.log.add(Tone::Note, "Reloaded the shaders");
            self.reset_history();
        }
    }
}
