//! What the viewer is given by the program that runs it.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use crate::{
    asset::Asset,
    cvar::Settings,
    gpu::Pixels,
    renderer::Renderer,
    scene::{Camera, Scene, SceneOptions},
};

/// Reads scenes and writes files. An error is a whole message for the user.
pub trait Host: Send + Sync {
    /// Runs on a background thread.
    fn read(&self, source: &Source) -> Result<(Asset, SceneOptions), String>;
    /// Writes a file whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String>;
    fn write_png(&self, path: &Path, picture: &Pixels) -> Result<(), String>;
}

/// Where a scene comes from.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Source {
    /// `None` is the built-in scene.
    pub file: Option<PathBuf>,
    pub scene: Option<String>,
    pub variant: Option<String>,
    pub environment: Option<PathBuf>,
}

impl Source {
    pub(super) fn title(&self) -> String {
        let name = self.file.as_deref().and_then(Path::file_name);
        name.map_or("built-in scene".into(), |name| name.to_string_lossy().into())
    }
}

/// What the viewer opens with.
pub struct Start {
    pub host: Arc<dyn Host>,
    pub renderer: Renderer,
    pub scene: Scene,
    pub source: Source,
    pub camera: Camera,
    pub settings: Settings,
    /// In seconds of the scene's animation.
    pub time: f64,
    /// A folder of shaders to reload when they change.
    pub shaders: Option<PathBuf>,
    /// Further options that `ssgi render` needs to give the same picture, such as `--shaders` and its folder.
    pub options: Vec<(&'static str, PathBuf)>,
}
