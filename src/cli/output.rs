//! Writes files whole or not at all.

use std::{
    fs::{self, File, Metadata},
    io::{Cursor, Write},
    path::{Path, PathBuf},
};

use image::{ExtendedColorType, ImageFormat};
use tempfile::{NamedTempFile, TempPath};

use super::{Failure, ending::Uninterrupted};
use crate::{gpu::Pixels, renderer::Radiance};

/// A path that holds no file, or one that may be replaced. [`Inputs::output`](super::inputs::Inputs::output) makes it.
#[derive(Clone, Debug)]
pub struct OutputFile(PathBuf);

impl OutputFile {
    pub(super) fn new(path: &Path) -> Result<Self, Failure> {
        // Through a link, it is the file behind it that is replaced.
        let file = Self(if path.is_symlink() { path.canonicalize().unwrap_or(path.into()) } else { path.into() });
        match path.metadata() {
            Ok(old) if !old.is_file() => Err(file.failure("it is not a regular file")),
            // Renaming over a file asks nothing of the file itself.
            Ok(old) if old.permissions().readonly() || File::options().write(true).open(path).is_err() => {
                Err(file.failure("it is read-only"))
            }
            _ => Ok(file),
        }
    }

    /// Finds out now whether a file can be made at `path`, so that a long render does not end in that error.
    pub fn probe(path: &Path) -> Result<(), Failure> {
        let _uninterrupted = Uninterrupted::begin();
        Self::new(path)?.draft(&[]).map(drop)
    }

    /// Replaces the file in one step.
    pub fn write(self, bytes: impl AsRef<[u8]>) -> Result<(), Failure> {
        write_all(&[(self, bytes)])
    }

    /// Writes a finished picture as PNG, with alpha if it has any.
    pub fn write_png(self, picture: &Pixels) -> Result<(), Failure> {
        let bytes = self.png(picture, !picture.is_opaque())?;
        self.write(bytes)
    }

    /// Encodes a finished picture.
    pub fn png(&self, picture: &Pixels, with_alpha: bool) -> Result<Vec<u8>, Failure> {
        picture.to_png(with_alpha).map_err(|error| self.failure(error))
    }

    /// Encodes pre-exposed, premultiplied radiance as OpenEXR, whose alpha is premultiplied too.
    pub fn transparent_exr(&self, radiance: &Pixels, pre_exposure: f32) -> Result<Vec<u8>, Failure> {
        let mut texels = radiance.to_floats().unwrap_or_default();
        texels.iter_mut().for_each(|texel| *texel = (texel.truncate() / pre_exposure).extend(texel.w));
        self.encode_exr(bytemuck::cast_slice(&texels), radiance.size, ExtendedColorType::Rgba32F)
    }

    /// Encodes radiance as OpenEXR with 32-bit floats.
    pub fn exr(&self, radiance: &Radiance) -> Result<Vec<u8>, Failure> {
        let texels = bytemuck::cast_slice(&radiance.pixels);
        self.encode_exr(texels, radiance.size, ExtendedColorType::Rgb32F)
    }

    fn encode_exr(&self, texels: &[u8], size: glam::UVec2, color: ExtendedColorType) -> Result<Vec<u8>, Failure> {
        let mut encoded = Cursor::new(Vec::new());
        image::write_buffer_with_format(&mut encoded, texels, size.x, size.y, color, ImageFormat::OpenExr)
            .map_err(|error| self.failure(error))?;
        Ok(encoded.into_inner())
    }

    /// A temporary file beside the real one, with the permissions of the file that it will replace, if any.
    fn draft(&self, bytes: &[u8]) -> Result<TempPath, Failure> {
        let folder = self.0.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
        let created = tempfile::Builder::new().prefix(".ssgi-").make_in(folder, |path| File::create_new(path));
        let (mut file, path) = created.map(NamedTempFile::into_parts).map_err(|error| match error.kind() {
            std::io::ErrorKind::NotFound => {
                self.failure(format_args!("cannot create a file in the folder {}; does it exist?", folder.display()))
            }
            other => self.failure(other),
        })?;
        if let Ok(old) = self.0.metadata() {
            inherit(&file, &old);
        }
        file.write_all(bytes).map_err(|error| self.failure(error))?;
        Ok(path)
    }

    fn failure(&self, cause: impl std::fmt::Display) -> Failure {
        Failure::Failed(format!("cannot write {}: {cause}", self.0.display()))
    }
}

/// As far as the user and the file system allow: FAT has no permissions, and only root can give a file away.
fn inherit(file: &File, old: &Metadata) {
    #[cfg(unix)]
    {
        use std::os::unix::fs::{MetadataExt, fchown};
        fchown(file, None, Some(old.gid())).and_then(|()| fchown(file, Some(old.uid()), None)).ok();
    }
    file.set_permissions(old.permissions()).ok();
}

/// Writes all of the files or none.
pub fn write_all(files: &[(OutputFile, impl AsRef<[u8]>)]) -> Result<(), Failure> {
    commit(files, &Uninterrupted::begin())
}

pub(super) fn commit(files: &[(OutputFile, impl AsRef<[u8]>)], _: &Uninterrupted) -> Result<(), Failure> {
    let drafts = files.iter().map(|(file, bytes)| Ok((file.0.exists(), file, file.draft(bytes.as_ref())?)));
    let mut drafts = drafts.collect::<Result<Vec<_>, Failure>>()?;
    // A new name takes room in its folder, and can be taken back. Replacing a file does neither, so that comes last.
    drafts.sort_by_key(|&(existed, ..)| existed);
    let mut added = Vec::new();
    for (existed, file, draft) in drafts {
        if let Err(error) = draft.persist(&file.0) {
            added.into_iter().for_each(|path| drop(fs::remove_file(path)));
            return Err(file.failure(error.error));
        }
        added.extend((!existed).then_some(&file.0));
    }
    Ok(())
}
