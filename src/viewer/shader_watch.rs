//! Notices when a shader file is saved.

use std::{
    path::PathBuf,
    sync::mpsc,
    time::{Duration, Instant},
};

use notify::{RecursiveMode, Watcher};

use crate::gpu::Shaders;

/// Editors save in several steps; the files must be quiet for this long.
const QUIET: Duration = Duration::from_millis(80);

pub struct ShaderWatch {
    folder: PathBuf,
    changes: mpsc::Receiver<Instant>,
    latest: Option<Instant>,
    _watcher: notify::RecommendedWatcher,
}

impl ShaderWatch {
    pub fn new(folder: PathBuf) -> Result<Self, String> {
        let (sender, changes) = mpsc::channel();
        let on_event = move |event: notify::Result<notify::Event>| {
            let is_shader = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "wgsl");
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(is_shader)) {
                sender.send(Instant::now()).ok();
            }
        };
        let failed = |error| format!("cannot watch {} for changes: {error}", folder.display());
        let mut watcher = notify::recommended_watcher(on_event).map_err(failed)?;
        watcher.watch(&folder, RecursiveMode::Recursive).map_err(failed)?;
        Ok(Self { folder, changes, latest: None, _watcher: watcher })
    }

    /// True once after each save.
    pub fn has_changed(&mut self) -> bool {
        self.latest = self.changes.try_iter().last().or(self.latest);
        self.latest.take_if(|latest| latest.elapsed() >= QUIET).is_some()
    }

    pub fn shaders(&self) -> Shaders {
        Shaders::in_folder(self.folder.clone())
    }
}
