//! Why a file did not load.

use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

/// A file that could not be loaded. It displays as one line: the file, the element at fault and the cause.
#[derive(Clone, Debug, thiserror::Error)]
#[error("{message}")]
pub struct AssetError {
    message: String,
}

pub(super) type Result<T, E = AssetError> = std::result::Result<T, E>;

impl AssetError {
    pub(super) fn new(cause: impl Display) -> Self {
        Self { message: one_line(cause) }
    }
}

/// Names come from the file, and must neither break the line nor steer a terminal.
pub(super) fn one_line(text: impl Display) -> String {
    text.to_string().replace(char::is_control, " ")
}

pub(super) trait Context<T> {
    /// Puts the place of a failure before its cause.
    fn at(self, place: impl Display) -> Result<T>;
}

impl<T, E: Display> Context<T> for Result<T, E> {
    fn at(self, place: impl Display) -> Result<T> {
        self.map_err(|cause| AssetError::new(format_args!("{place}: {cause}")))
    }
}

macro_rules! bail {
    ($($message:tt)+) => {
        return Err($crate::asset::AssetError::new(format_args!($($message)+)))
    };
}

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            $crate::asset::error::bail!($($message)+);
        }
    };
}

pub(super) use {bail, ensure};

/// Runs another crate's decoder on untrusted bytes, so that a panic in it fails only that decode.
pub(super) fn contain_panic<T>(decode: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(decode)).unwrap_or_else(|_| bail!("the data is corrupt"))
}
