//! A parsed file, as every stage of loading sees it.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use super::buffers::Buffers;
use super::schema::Root;
use crate::asset::error::{Result, bail, one_line};

pub struct Document<'a> {
    pub root: &'a Root,
    pub folder: Option<&'a Path>,
    pub buffers: Buffers<'a>,
    /// A set, so that each warning comes once and in an order that does not depend on threads.
    warnings: Mutex<BTreeSet<String>>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Root, binary: Option<&'a [u8]>, folder: Option<&'a Path>) -> Result<Self> {
        Ok(Self { root, folder, buffers: Buffers::new(root, binary, folder)?, warnings: Mutex::default() })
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

/// The first of `names` that is not empty, else the index.
pub fn name_or_index(names: &[&str], index: usize) -> String {
    names.iter().find(|name| !name.is_empty()).map_or_else(|| index.to_string(), |&name| name.to_owned())
}
