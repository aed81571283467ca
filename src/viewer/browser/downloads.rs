//! What the viewer writes, the browser downloads.

use std::path::Path;

use super::page;
use crate::{
    asset::Asset,
    gpu::Pixels,
    scene::SceneOptions,
    setup::title,
    viewer::{Host, Source, text},
};

pub struct Downloads;

impl Host for Downloads {
    fn read(&self, source: &Source) -> Result<(Asset, SceneOptions), String> {
        source.read().map_err(text)
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        page::download(&title(path), bytes);
        Ok(())
    }

    fn write_png(&self, path: &Path, picture: &Pixels) -> Result<(), String> {
        self.write(path, &picture.to_png(!picture.is_opaque()).map_err(text)?)
    }
}
