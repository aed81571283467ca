//! The files that a scene is read from.

use std::path::PathBuf;

use super::title;
use crate::{
    asset::{self, Asset, AssetError, LoadOptions},
    scene::SceneOptions,
};

/// The scene that needs no file.
const BUILT_IN: &[u8] = include_bytes!("../../scenes/gallery.glb");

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
    pub fn title(&self) -> String {
        self.file.as_deref().map_or("built-in scene".into(), title)
    }

    /// Reads the scene and the sky. It needs no GPU.
    pub fn read(&self) -> Result<(Asset, SceneOptions), AssetError> {
        let options = LoadOptions { scene: self.scene.clone() };
        let (asset, environment) = rayon::join(
            || match &self.file {
                Some(path) => asset::load(path, &options),
                None => asset::load_bytes(BUILT_IN, None, &options),
            },
            || self.environment.as_deref().map(asset::load_environment).transpose(),
        );
        Ok((asset?, SceneOptions { variant: self.variant.clone(), environment: environment?, ..Default::default() }))
    }
}
