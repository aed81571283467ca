//! Writes files whole or not at all.

use std::{
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use image::{ExtendedColorType, ImageFormat};
use tempfile::NamedTempFile;

use super::Failure;
use crate::{gpu::Pixels, renderer::Radiance};

/// A path that was writable when the command began, so that a long render does not end in that error.
#[derive(Clone, Debug)]
pub struct OutputFile(PathBuf);

impl OutputFile {
    pub fn new(path: &Path) -> Result<Self, Failure> {
        // Through a link, it is the file behind it that is replaced.
        let file = Self(if path.is_symlink() { path.canonicalize().unwrap_or(path.into()) } else { path.into() });
        if path.metadata().is_ok_and(|existing| !existing.is_file()) {
            return Err(file.failure("it is not a regular file"));
        }
        file.draft().map(|_| file)
    }

    /// Replaces the file in one step.
    pub fn write(&self, bytes: &[u8]) -> Result<(), Failure> {
        let mut draft = self.draft()?;
        draft.write_all(bytes).map_err(|error| self.failure(error))?;
        draft.persist(&self.0).map(drop).map_err(|error| self.failure(error.error))
    }

    /// Writes a finished picture as PNG.
    pub fn write_png(&self, picture: &Pixels) -> Result<(), Failure> {
        let colors: Vec<u8> = picture.bytes.as_chunks::<4>().0.iter().flat_map(|&[r, g, b, _]| [r, g, b]).collect();
        self.write_image(&colors, picture.size, ExtendedColorType::Rgb8, ImageFormat::Png)
    }

    /// Writes radiance as OpenEXR with 32-bit floats.
    pub fn write_exr(&self, radiance: &Radiance) -> Result<(), Failure> {
        self.write_image(
            bytemuck::cast_slice(&radiance.pixels),
            radiance.size,
            ExtendedColorType::Rgb32F,
            ImageFormat::OpenExr,
        )
    }

    fn write_image(
        &self,
        texels: &[u8],
        size: glam::UVec2,
        color: ExtendedColorType,
        format: ImageFormat,
    ) -> Result<(), Failure> {
        let mut encoded = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut encoded, texels, size.x, size.y, color, format)
            .map_err(|error| self.failure(error))?;
        self.write(encoded.get_ref())
    }

    /// A temporary file beside the real one, with the permissions of any new file.
    fn draft(&self) -> Result<NamedTempFile, Failure> {
        let folder = self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let created = tempfile::Builder::new().prefix(".ssgi-").make_in(folder, |path| std::fs::File::create_new(path));
        created.map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                self.failure(format_args!("cannot create a file in the folder {}; does it exist?", folder.display()))
            }
            other => self.failure(other),
        })
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::Failed(format!("cannot write {}: {cause}", self.0.display()))
    }
}
