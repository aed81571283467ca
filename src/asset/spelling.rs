//! Finds a file whose name was written on a system that ignores letter case and Unicode composition.

use std::ffi::OsStr;
use std::path::{Component, Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::error::{Result, bail};
use crate::platform;

/// Links back to a folder, under several spellings, could multiply the candidates at each step.
const MOST_CANDIDATES: usize = 64;

/// The one file in `folder` that the missing `name` is another spelling of, if there is one.
pub fn find(folder: &Path, name: &Path) -> Result<Option<PathBuf>> {
    let mut found = vec![folder.to_owned()];
    for part in name.components() {
        found = found.iter().flat_map(|folder| fitting(folder, part)).take(MOST_CANDIDATES).collect();
    }
    found.retain(|path| platform::size(path).is_ok());
    found.sort();
    if let [first, second, ..] = &found[..] {
        bail!("no file has just this name, and both {} and {} nearly do", first.display(), second.display());
    }
    Ok(found.pop())
}

fn fitting(folder: &Path, part: Component) -> Vec<PathBuf> {
    let Component::Normal(name) = part else { return vec![folder.join(part)] };
    let wanted = folded(name);
    let names = platform::names_in(folder).into_iter().flatten();
    names.filter(|name| folded(name) == wanted).map(|name| folder.join(name)).collect()
}

fn folded(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase().nfd().collect()
}
