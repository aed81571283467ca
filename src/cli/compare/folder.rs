//! A folder of results, which is not touched until all of them are ready.

use std::{
    fs,
    path::{Path, PathBuf},
};

use super::{Failure, PAGE};
use crate::cli::{
    ending::Uninterrupted,
    inputs::Inputs,
    output::{OutputFile, commit},
};

/// A folder that could be written to, or made, when the command began.
pub struct OutputFolder(PathBuf);

impl OutputFolder {
    pub fn new(path: &Path) -> Result<Self, Failure> {
        match missing(path).last() {
            Some(outermost) => OutputFile::probe(outermost)?,
            None if path.is_dir() => OutputFile::probe(&path.join(PAGE))?,
            None => return Err(Failure::Failed(format!("cannot write to {}: it is not a folder", path.display()))),
        };
        Ok(Self(path.into()))
    }

    /// Writes files by name. After a failure the folder is as it was, or still absent.
    pub fn write(&self, files: &[(String, Vec<u8>)], inputs: &Inputs) -> Result<(), Failure> {
        let uninterrupted = Uninterrupted::begin();
        let made = missing(&self.0);
        let written = fs::create_dir_all(&self.0)
            .map_err(|error| Failure::Failed(format!("cannot create {}: {error}", self.0.display())))
            .and_then(|()| files.iter().map(|(name, bytes)| Ok((inputs.output(&self.0.join(name))?, bytes))).collect())
            .and_then(|files: Vec<_>| commit(&files, &uninterrupted));
        written.inspect_err(|_| made.iter().for_each(|folder| drop(fs::remove_dir(folder))))
    }
}

/// The folders of a path that do not exist, from the innermost.
fn missing(path: &Path) -> Vec<&Path> {
    path.ancestors().take_while(|each| !each.as_os_str().is_empty() && !each.exists()).collect()
}
