//! The files that a command reads, which it must never write.

use std::path::{Path, PathBuf};

use super::{Failure, args::StageArguments, output::OutputFile};
use crate::{asset::Asset, pipeline};

/// Each file with its length, which tells most files apart without opening them.
#[derive(Debug)]
pub struct Inputs(Vec<(PathBuf, u64)>);

impl Inputs {
    /// All that the options name, and the buffers and images of `asset`.
    pub fn new(arguments: &StageArguments, asset: &Asset) -> Self {
        let named = [&arguments.file, &arguments.env, &arguments.config].into_iter().flatten();
        let named = named.chain(arguments.given_file());
        Self::of(named.chain(&asset.files).cloned().chain(arguments.shader_files()))
    }

    pub fn of(paths: impl IntoIterator<Item = PathBuf>) -> Self {
        Self(paths.into_iter().filter_map(|path| length(&path).map(|length| (path, length))).collect())
    }

    /// The output at `path`, unless that is an input under any name, or cannot be written.
    pub fn output(&self, path: &Path) -> Result<OutputFile, Failure> {
        let length = length(path);
        let mut alike = self.0.iter().filter(|(_, own)| Some(*own) == length);
        match alike.find(|(input, _)| same_file::is_same_file(input, path).unwrap_or(false)) {
            Some((input, _)) => Err(Failure::Failed(format!(
                "cannot write {}: that would overwrite the input {}",
                path.display(),
                input.display()
            ))),
            None => OutputFile::new(path),
        }
    }
}

fn length(path: &Path) -> Option<u64> {
    path.metadata().ok().filter(|metadata| metadata.is_file()).map(|metadata| metadata.len())
}

impl StageArguments {
    /// What `--pipeline` and `--shaders` read.
    pub fn shader_files(&self) -> impl Iterator<Item = PathBuf> {
        let in_folder = self.shaders.iter().flat_map(|folder| walkdir::WalkDir::new(folder).follow_links(true));
        let shaders = in_folder.flatten().map(walkdir::DirEntry::into_path);
        let shaders = shaders.filter(|path| path.extension().is_some_and(|extension| extension == "wgsl"));
        self.pipeline.iter().flat_map(|path| pipeline::files_read(path)).chain(shaders)
    }
}
