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
    setup::{Setup, Source},
};

/// Reads scenes and writes files. An error is a whole message for the user.
pub trait Host: Send + Sync {
    /// Runs on a background thread.
    fn read(&self, source: &Source) -> Result<(Asset, SceneOptions), String>;
    /// Writes a file whole or not at all.
    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String>;
    fn write_png(&self, path: &Path, picture: &Pixels) -> Result<(), String>;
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
    /// The files that the renderer has loaded.
    pub pipelines: Vec<PathBuf>,
    /// The set-up that all this came from, if any. The scene has its edits.
    pub setup: Option<(PathBuf, Setup)>,
}
