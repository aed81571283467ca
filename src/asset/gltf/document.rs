//! A parsed file, as every stage of loading sees it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use gltf::json::Root;
use gltf::json::validation::{Checked, USize64};
use serde_json::Value;

use super::buffers::Buffers;
use super::container::Container;
use crate::asset::budget::Budget;
use crate::asset::error::{Result, bail, one_line};
use crate::asset::files;

pub struct Document<'a> {
    pub root: &'a Root,
    /// See [`Container::source`].
    pub source: &'a Value,
    pub folder: Option<&'a Path>,
    /// The local files that it names.
    pub files: Vec<PathBuf>,
    pub budget: Budget,
    pub buffers: Buffers<'a>,
    /// A set, so that each warning comes once and in an order that does not depend on threads.
    warnings: Mutex<BTreeSet<String>>,
}

impl<'a> Document<'a> {
    /// `length` is the size of the file that `container` came from.
    pub fn new(container: &'a Container, length: usize, folder: Option<&'a Path>) -> Result<Self> {
        let Container { root, source, binary } = container;
        let uris = root.buffers.iter().map(|buffer| &buffer.uri).chain(root.images.iter().map(|image| &image.uri));
        let files = files::named(uris.filter_map(Option::as_deref), folder);
        let budget = Budget::new(files::total_size(&files).saturating_add(length as u64));
        let buffers = Buffers::new(root, binary.as_deref(), folder, &budget)?;
        Ok(Self { root, source, folder, files, budget, buffers, warnings: Mutex::default() })
    }

    /// What the file has at a JSON `pointer`, for a message.
    pub fn quote(&self, pointer: impl Display) -> String {
        let value = self.source.pointer(&pointer.to_string()).unwrap_or(&Value::Null);
        value.as_str().map_or_else(|| value.to_string(), str::to_owned)
    }

    /// The constant that the crate read at `pointer`, if it is one of its `kind`.
    pub fn known<T>(&self, constant: Checked<T>, pointer: impl Display, kind: &str) -> Result<T> {
        let Checked::Valid(constant) = constant else { bail!("{} is not {kind}", self.quote(pointer)) };
        Ok(constant)
    }

    pub fn warn(&self, warning: impl Display) {
        self.warnings.lock().unwrap_or_else(PoisonError::into_inner).insert(one_line(warning));
    }

    /// The value, or a warning that gives the failure and its `consequence`.
    pub fn tolerate<T>(&self, result: Result<T>, consequence: &str) -> Option<T> {
        result.map_err(|cause| self.warn(format_args!("{cause}; {consequence}"))).ok()
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings.into_inner().unwrap_or_else(PoisonError::into_inner).into_iter().collect()
    }
}

/// Follows an index from the file into its list of things of one `kind`.
pub fn lookup<'a, T>(list: &'a [T], index: usize, kind: &str) -> Result<&'a T> {
    let Some(item) = list.get(index) else { bail!("{kind} {index} does not exist (there are {})", list.len()) };
    Ok(item)
}

/// A count, offset or length. One too large for this machine stays too large for every range check.
pub fn to_usize(number: USize64) -> usize {
    number.0.try_into().unwrap_or(usize::MAX)
}

/// An element's name, empty if it has none.
pub fn name_of(name: &Option<String>) -> &str {
    name.as_deref().unwrap_or_default()
}

/// The first of `names` that is not empty, else the index.
pub fn name_or_index(names: &[&str], index: usize) -> String {
    names.iter().find(|name| !name.is_empty()).map_or_else(|| index.to_string(), |&name| name.to_owned())
}
