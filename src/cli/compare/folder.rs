//! A folder of results, which is not touched until all of them are ready.

use std::path::{Path, PathBuf};

use super::{Failure, PAGE};
use crate::cli::output::OutputFile;

/// A folder that could be written to, or made, when the command began.
pub struct OutputFolder(PathBuf);

impl OutputFolder {
    pub fn new(path: &Path) -> Result<Self, Failure> {
        let missing = path.ancestors().take_while(|each| !each.as_os_str().is_empty() && !each.exists());
        match missing.last() {
            Some(outermost) => OutputFile::new(outermost)?,
            None if path.is_dir() => OutputFile::new(&path.join(PAGE))?,
            None => return Err(Failure::Failed(format!("cannot write to {}: it is not a folder", path.display()))),
        };
        Ok(Self(path.into()))
    }

    /// Writes files by name, once each has been found writable.
    pub fn write(&self, files: &[(String, Vec<u8>)]) -> Result<(), Failure> {
        std::fs::create_dir_all(&self.0)
            .map_err(|error| Failure::Failed(format!("cannot create {}: {error}", self.0.display())))?;
        let outputs: Vec<_> =
            files.iter().map(|(name, _)| OutputFile::new(&self.0.join(name))).collect::<Result<_, _>>()?;
        outputs.iter().zip(files).try_for_each(|(output, (_, bytes))| output.write(bytes))
    }
}
