//! What the workbench asks of its window and of the user.

use std::path::PathBuf;

use super::{Outcome, Workbench};

/// A way to leave the present work behind.
#[derive(Clone, Debug, PartialEq)]
pub enum Leaving {
    Quit,
    /// A scene or a set-up.
    Open(PathBuf),
}

pub struct Requests {
    pub vsync: bool,
    pub quitting: bool,
    /// Text for the clipboard.
    pub copied: Option<String>,
    /// It waits for the user to say what becomes of the unsaved edits.
    pub leaving: Option<Leaving>,
}

impl Default for Requests {
    fn default() -> Self {
        Self { vsync: true, quitting: false, copied: None, leaving: None }
    }
}

impl Workbench {
    pub fn is_quitting(&self) -> bool {
        self.requests.quitting
    }

    /// Leaves at once if nothing would be lost, and else asks first.
    pub(super) fn ask_to_leave(&mut self, leaving: Leaving) -> Outcome {
        if !self.has_unsaved_edits() {
            return self.leave(leaving);
        }
        self.requests.leaving = Some(leaving);
        Ok(String::new())
    }

    pub(super) fn leave(&mut self, leaving: Leaving) -> Outcome {
        self.requests.leaving = None;
        match leaving {
            Leaving::Quit => self.requests.quitting = true,
            Leaving::Open(path) => self.open_in_place(path)?,
        }
        Ok(String::new())
    }
}
