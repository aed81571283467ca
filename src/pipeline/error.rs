//! Why a pipeline does not run.

use std::path::{Path, PathBuf};

use toml::Spanned;

use crate::cvar::line_at;

/// Why a pipeline does not run.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum PipelineError {
    #[error("{}: {cause}", .file.display())]
    File { file: PathBuf, cause: String },
    #[error("{}:{line}: {cause}", .file.display())]
    Line { file: PathBuf, line: usize, cause: String },
    /// The message begins with the WGSL file and line.
    #[error("{0}")]
    Shader(String),
    #[error("pipeline {pipeline}: {cause}")]
    Source { pipeline: String, cause: String },
}

impl PipelineError {
    pub(super) fn file(file: &Path, cause: impl ToString) -> Self {
        Self::File { file: file.into(), cause: cause.to_string() }
    }
}

pub(super) const BACKSLASH: &str = "in double quotes a backslash begins an escape; write /, or use single quotes";

/// A pipeline file's text, for errors to point into.
#[derive(Debug)]
pub(super) struct Document {
    pub path: PathBuf,
    pub text: String,
}

impl Document {
    pub fn error_at(&self, offset: usize, cause: impl ToString) -> PipelineError {
        PipelineError::Line { file: self.path.clone(), line: line_at(&self.text, offset), cause: cause.to_string() }
    }

    pub fn error<T>(&self, place: &Spanned<T>, cause: impl ToString) -> PipelineError {
        self.error_at(place.span().start, cause)
    }

    pub fn require<T>(&self, holds: bool, place: &Spanned<T>, cause: impl ToString) -> Result<(), PipelineError> {
        if holds { Ok(()) } else { Err(self.error(place, cause)) }
    }

    pub fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, PipelineError> {
        toml::from_str(&self.text).map_err(|error| {
            let cause = if error.message().contains("escape") { BACKSLASH } else { error.message().trim() };
            self.error_at(error.span().map_or(0, |span| span.start), cause)
        })
    }

    /// A path that the file gives, which counts from the file's folder. A backslash is a slash on every system.
    pub fn beside(&self, relative: &str) -> PathBuf {
        self.path.with_file_name("").join(relative.replace('\\', "/"))
    }

    /// Checks a name that shaders will use.
    pub fn require_identifier(&self, name: &Spanned<String>) -> Result<(), PipelineError> {
        let text = name.get_ref();
        let allowed = text.starts_with(|letter: char| letter.is_ascii_lowercase())
            && text.chars().all(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '_'));
        self.require(allowed, name, format_args!("`{text}` must be a lower-case letter, then letters, digits or _"))?;
        let reserved = wgpu::naga::keywords::wgsl::RESERVED.contains(&text.as_str());
        self.require(!reserved, name, format_args!("`{text}` is a reserved word in WGSL"))
    }
}

/// Reads a regular file. A pipe or a device could block or never end.
pub(super) fn read_text(path: &Path) -> std::io::Result<String> {
    crate::platform::size(path)?;
    crate::platform::read_to_string(path)
}
