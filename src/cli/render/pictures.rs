//! The files that one frame gives.

use std::path::{Path, PathBuf};

use super::{Failure, OutputFile, Stage};
use crate::{
    gpu::Pixels,
    pipeline::{ImageExport, ImageFormat},
    renderer::{Radiance, Rendered},
};

fn extension(format: ImageFormat) -> &'static str {
    match format {
        ImageFormat::Png => "png",
        ImageFormat::Exr => "exr",
    }
}

/// The format that the name of `path` asks for.
pub fn format_of(path: &Path) -> Result<ImageFormat, Failure> {
    let is_named = |&format: &_| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension(format)));
    let found = [ImageFormat::Png, ImageFormat::Exr].into_iter().find(is_named);
    found.ok_or_else(|| Failure::Usage(format!("the output {} must end in .png or .exr", path.display())))
}

/// `STEM.PIPELINE.BUFFER.png` or `.exr`.
fn export_path(path: &Path, name: &str, format: ImageFormat) -> PathBuf {
    path.with_extension(format!("{name}.{}", extension(format)))
}

/// Refuses a picture's path if it, or that of an export beside it, must not be written.
pub fn check_paths(stage: &Stage, path: PathBuf) -> Result<(), Failure> {
    let exports = stage.offscreen.renderer.declared_images().map(|(name, format)| export_path(&path, &name, format));
    exports.chain([path.clone()]).try_for_each(|path| stage.inputs.output(&path).map(drop))
}

/// Where and how to save a texture.
pub struct Picture {
    pub path: PathBuf,
    format: ImageFormat,
    pre_exposure: f32,
    transparent: bool,
}

impl Picture {
    /// What pipelines export, beside `path`, and then the frame itself.
    pub fn all_of(
        rendered: Rendered,
        exports: Vec<ImageExport>,
        path: PathBuf,
        format: ImageFormat,
    ) -> Vec<(Self, wgpu::Texture)> {
        let beside = |ImageExport { name, format, texture }| {
            (Self { path: export_path(&path, &name, format), format, pre_exposure: 1.0, transparent: false }, texture)
        };
        let mut all: Vec<_> = exports.into_iter().map(beside).collect();
        let texture = if format == ImageFormat::Png { rendered.picture } else { rendered.radiance };
        all.push((
            Self { path, format, pre_exposure: rendered.pre_exposure, transparent: rendered.transparent },
            texture,
        ));
        all
    }

    /// The file and its bytes. [`check_paths`] has found that it is no input.
    pub fn encode(&self, texels: &Pixels) -> Result<(OutputFile, Vec<u8>), Failure> {
        let file = OutputFile::new(&self.path)?;
        let bytes = match self.format {
            ImageFormat::Exr if self.transparent => file.transparent_exr(texels, self.pre_exposure)?,
            ImageFormat::Png => file.png(texels, self.transparent)?,
            ImageFormat::Exr => file.exr(&Radiance::new(texels, self.pre_exposure))?,
        };
        Ok((file, bytes))
    }
}
