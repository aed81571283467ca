//! Notices when files are saved.

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
    sync::mpsc,
    time::{Duration, Instant},
};

use notify::{RecursiveMode, Watcher};

/// Editors and exporters save in several steps; the files must be quiet for this long.
const QUIET_SHADERS: Duration = Duration::from_millis(80);
const QUIET_FILES: Duration = Duration::from_millis(400);

pub struct Watch {
    changes: mpsc::Receiver<Instant>,
    latest: Option<Instant>,
    quiet: Duration,
    _watcher: notify::RecommendedWatcher,
}

impl Watch {
    /// Of every shader under a folder.
    pub fn of_shaders(folder: &Path) -> Result<Self, String> {
        let is_shader = |path: &PathBuf| path.extension().is_some_and(|extension| extension == "wgsl");
        Self::new([folder.to_owned()].into(), RecursiveMode::Recursive, QUIET_SHADERS, is_shader)
    }

    /// Of files with canonical paths. It goes by their folders, since many programs save by replacing a file.
    pub fn of_files(files: BTreeSet<PathBuf>) -> Result<Self, String> {
        let folders = files.iter().filter_map(|file| file.parent()).filter(|folder| folder.is_dir());
        let folders = folders.map(Path::to_owned).collect();
        Self::new(folders, RecursiveMode::NonRecursive, QUIET_FILES, move |path| files.contains(path))
    }

    fn new(
        folders: BTreeSet<PathBuf>,
        mode: RecursiveMode,
        quiet: Duration,
        is_watched: impl Fn(&PathBuf) -> bool + Send + 'static,
    ) -> Result<Self, String> {
        let (sender, changes) = mpsc::channel();
        let on_event = move |event: notify::Result<notify::Event>| {
            if event.is_ok_and(|event| !event.kind.is_access() && event.paths.iter().any(&is_watched)) {
                sender.send(Instant::now()).ok();
            }
        };
        let mut watcher =
            notify::recommended_watcher(on_event).map_err(|error| format!("cannot watch for changes: {error}"))?;
        for folder in folders {
            let failed = |error| format!("cannot watch {} for changes: {error}", folder.display());
            watcher.watch(&folder, mode).map_err(failed)?;
        }
        Ok(Self { changes, latest: None, quiet, _watcher: watcher })
    }

    /// True once after each save.
    pub fn has_changed(&mut self) -> bool {
        self.poll();
        self.latest.take_if(|latest| latest.elapsed() >= self.quiet).is_some()
    }

    /// Takes over a save that `older` has seen and not yet reported.
    pub fn succeed(&mut self, mut older: Self) {
        older.poll();
        self.latest = older.latest;
    }

    fn poll(&mut self) {
        self.latest = self.changes.try_iter().last().or(self.latest);
    }
}
