//! A set-up: a scene with all that was done to it, as one TOML file. The scene's own file is only ever read.
//!
//! An error is a whole message for the user, and names the file.

mod file;
mod link;
mod paths;
mod source;
mod variables;
mod viewpoint;

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use glam::UVec2;

use crate::edit::Edits;
pub use file::{Sort, TomlFile};
pub use source::Source;
pub use variables::{Assignments, Declared};
pub use viewpoint::{Viewpoint, lasting_name};

/// Paths are ready to open, whatever the file makes them relative to.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Setup {
    pub source: Source,
    pub pipelines: Vec<PathBuf>,
    /// `None` plays all that share no target.
    pub animation: Option<String>,
    /// In seconds of the animation.
    pub time: f64,
    /// Whether the viewer goes on from there.
    pub playing: bool,
    /// Of the picture, in pixels.
    pub size: Option<UVec2>,
    pub camera: Option<Viewpoint>,
    pub bookmarks: BTreeMap<String, Viewpoint>,
    pub variables: Assignments,
    pub b: SideB,
    pub edits: Edits,
}

impl Setup {
    /// Whether its numbers are in range.
    fn check(&self) -> Result<(), String> {
        let named = self.bookmarks.iter().map(|(name, viewpoint)| (format!("bookmark `{name}`"), viewpoint));
        for (name, viewpoint) in named.chain(self.camera.iter().map(|camera| ("the camera".into(), camera))) {
            viewpoint.check().map_err(|cause| format!("{name} {cause}"))?;
        }
        let ranges = [
            ((-1e15..1e15).contains(&self.time), "time must be between -1e15 and 1e15"),
            ((0.0..=1.0).contains(&self.b.divider), "b.divider must be from 0 to 1"),
            (self.size.is_none_or(|size| size.min_element() > 0), "each side of size must be above 0"),
        ];
        ranges.into_iter().find(|(holds, _)| !holds).map_or(Ok(()), |(_, cause)| Err(cause.into()))
    }
}

/// The second view of a comparison.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct SideB {
    pub shown: bool,
    /// As a share of the width.
    pub divider: f64,
    pub flipped: bool,
    /// Where it differs from A.
    #[serde(skip_serializing_if = "Assignments::is_empty")]
    pub variables: Assignments,
}

impl Default for SideB {
    fn default() -> Self {
        Self { shown: false, divider: 0.5, flipped: false, variables: Assignments::default() }
    }
}

/// A file's name without its folder.
pub fn title(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into()
}

/// Whether a file's name ends in `.toml`.
pub fn is_toml(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
}
