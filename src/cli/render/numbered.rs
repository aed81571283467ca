//! File names with a place for a picture's number.

use std::path::{Path, PathBuf};

/// A path whose file name holds `%d`, or `%04d` for four digits. Any other `%` is itself.
#[derive(Debug)]
pub struct Numbered {
    path: PathBuf,
    before: String,
    digits: usize,
    after: String,
}

impl Numbered {
    /// `None` if the name has no such place. The `%d` of `100%done.png` is none.
    pub fn new(path: &Path) -> Option<Self> {
        let name = path.file_name()?.to_str()?;
        name.rmatch_indices('%').find_map(|(at, _)| {
            let (width, after) = name[at + 1..].split_once('d')?;
            let digits = if width.is_empty() { 0 } else { width.parse::<u8>().ok()?.into() };
            let whole = !after.starts_with(char::is_alphabetic);
            whole.then(|| Self { path: path.into(), before: name[..at].into(), digits, after: after.into() })
        })
    }

    pub fn path(&self, number: u32) -> PathBuf {
        let Self { path, before, digits, after } = self;
        path.with_file_name(format!("{before}{number:0digits$}{after}"))
    }
}
