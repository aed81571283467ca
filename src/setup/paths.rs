//! Paths relative to a set-up's file.

use std::path::{Component, Path, PathBuf};

/// The file that the set-up at `setup` means by `written`.
pub fn resolve(setup: &Path, written: &str) -> PathBuf {
    setup.with_file_name("").join(written.replace('\\', "/"))
}

/// How the set-up at `setup` names `file`: relative to itself and with forward slashes, unless no such path exists.
pub fn relative(setup: &Path, file: &Path) -> Result<String, String> {
    // `..` leads out of the real folder, and not back through a link.
    let real_folder = |path: &Path| {
        let folder = path.with_file_name(".");
        folder.canonicalize().or_else(|_| std::path::absolute(&folder)).unwrap_or(folder)
    };
    let (from, to) = (real_folder(setup), real_folder(file).join(file.file_name().unwrap_or_default()));
    let drive = |path: &Path| path.components().next().map(Component::as_os_str).map(ToOwned::to_owned);
    let path = pathdiff::diff_paths(&to, &from).filter(|_| drive(&from) == drive(&to));
    let path = path.or_else(|| std::path::absolute(file).ok()).unwrap_or(to);
    let text = path.to_str().filter(|text| cfg!(windows) || !text.contains('\\'));
    text.map(|text| text.replace('\\', "/"))
        .ok_or_else(|| format!("a set-up cannot name {}, whose path has a backslash or is not Unicode", file.display()))
}
