//! The files that one frame gives.

use std::path::{Path, PathBuf};

use super::{Failure, OutputFile};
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

/// Where and how to save a texture.
pub struct Picture {
    pub path: PathBuf,
    format: ImageFormat,
    pre_exposure: f32,
}

impl Picture {
    /// What pipelines export, beside `path` as `STEM.PIPELINE.BUFFER.png` or `.exr`, and then the frame itself.
    pub fn all_of(
        rendered: Rendered,
        exports: Vec<ImageExport>,
        path: PathBuf,
        format: ImageFormat,
    ) -> Vec<(Self, wgpu::Texture)> {
        let beside = |ImageExport { name, format, texture }| {
            let path = path.with_extension(format!("{name}.{}", extension(format)));
            (Self { path, format, pre_exposure: 1.0 }, texture)
        };
        let mut all: Vec<_> = exports.into_iter().map(beside).collect();
        let texture = if format == ImageFormat::Png { rendered.picture } else { rendered.radiance };
        all.push((Self { path, format, pre_exposure: rendered.pre_exposure }, texture));
        all
    }

    pub fn save(&self, texels: &Pixels) -> Result<(), Failure> {
        let file = OutputFile::new(&self.path)?;
        match self.format {
            ImageFormat::Png => file.write_png(texels),
            ImageFormat::Exr => file.write_exr(&Radiance::new(texels, self.pre_exposure)),
        }
    }
}
