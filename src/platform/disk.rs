//! Files on a disk.

use std::{
    ffi::OsString,
    fs::File,
    io,
    path::{Path, PathBuf},
};

/// It changes when a file does.
pub type Stamp = (std::time::SystemTime, u64);

pub fn open(path: &Path) -> io::Result<File> {
    File::open(path)
}

/// Fails for all but a regular file. A pipe or a device could block or never end.
pub fn size(path: &Path) -> io::Result<u64> {
    let metadata = path.metadata()?;
    if metadata.is_file() { Ok(metadata.len()) } else { Err(io::Error::other("not a regular file")) }
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    let metadata = path.metadata().ok()?;
    Some((metadata.modified().ok()?, metadata.len()))
}

/// The one path that all the names of an existing file have.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok()
}

pub fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    // The folder of a bare file name is empty, which the system does not take for the present one.
    folder.join(".").read_dir()?.map(|entry| Ok(entry?.file_name())).collect()
}
