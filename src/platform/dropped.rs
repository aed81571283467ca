//! The files that a web page has been given, by relative path.

use std::{
    cell::{Cell, RefCell},
    collections::{BTreeMap, BTreeSet},
    ffi::OsString,
    io::{self, Cursor},
    path::{Component, Path, PathBuf},
};

use js_sys::Uint8Array;

/// The number of the drop that brought a file.
pub type Stamp = u32;

thread_local! {
    /// The bytes stay outside WebAssembly's memory, which is 4 GiB at most.
    static FILES: RefCell<BTreeMap<PathBuf, (Stamp, Uint8Array)>> = RefCell::default();
    static DROPS: Cell<Stamp> = Cell::default();
}

/// Takes in files that came together.
#[cfg(feature = "app")]
pub fn add(files: impl IntoIterator<Item = (PathBuf, Uint8Array)>) {
    let stamp = DROPS.replace(DROPS.get() + 1);
    FILES.with_borrow_mut(|all| all.extend(files.into_iter().map(|(path, bytes)| (normal(&path), (stamp, bytes)))));
}

pub fn open(path: &Path) -> io::Result<Cursor<Vec<u8>>> {
    find(path).map(|(_, _, bytes)| Cursor::new(bytes.to_vec()))
}

pub fn size(path: &Path) -> io::Result<u64> {
    find(path).map(|(_, _, bytes)| bytes.length().into())
}

pub fn stamp(path: &Path) -> Option<Stamp> {
    find(path).ok().map(|(_, stamp, _)| stamp)
}

/// The one path that all the names of an existing file have.
pub fn canonical(path: &Path) -> Option<PathBuf> {
    find(path).ok().map(|(path, ..)| path)
}

pub fn names_in(folder: &Path) -> io::Result<Vec<OsString>> {
    let folder = normal(folder);
    let name = |path: &PathBuf| Some(path.strip_prefix(&folder).ok()?.iter().next()?.to_owned());
    Ok(FILES.with_borrow(|all| all.keys().filter_map(name).collect::<BTreeSet<_>>()).into_iter().collect())
}

/// A file picker gives no folders, so a bare name stands for that name in any folder. The later drop wins.
fn find(path: &Path) -> io::Result<(PathBuf, Stamp, Uint8Array)> {
    let names = path.file_name().map(PathBuf::from).into_iter().chain([normal(path)]);
    let found = |name| FILES.with_borrow(|all| all.get(&name).cloned()).map(|(stamp, bytes)| (name, stamp, bytes));
    let missing = || io::Error::new(io::ErrorKind::NotFound, "the page does not have this file; drop it here too");
    names.filter_map(found).max_by_key(|(_, stamp, _)| *stamp).ok_or_else(missing)
}

fn normal(path: &Path) -> PathBuf {
    let mut normal = PathBuf::new();
    for part in path.components() {
        match part {
            Component::Normal(name) => normal.push(name),
            Component::ParentDir => _ = normal.pop(),
            _ => {}
        }
    }
    normal
}
