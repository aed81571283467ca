//! The viewer's edge in a web page. `web/page.js` is the other half.

mod address;
mod canvas;
mod clipboard;
mod downloads;
mod drops;
mod job;
mod messages;
mod page;

use std::{
    collections::BTreeSet,
    path::{Path, PathBuf},
};

pub use canvas::run_in_page;
pub use job::{Job, let_window_draw};

use super::Workbench;

/// The browser's file picker.
#[derive(Default)]
pub struct Dialog(bool);

impl Dialog {
    pub fn open(&mut self) {
        self.0 = true;
    }

    /// The files come back as a drop.
    pub fn take_files(&mut self, _: &egui::Context, _: &mut Workbench) {
        if std::mem::take(&mut self.0) {
            page::pick_files();
        }
    }
}

/// A page has copies of files, so there is never one to watch.
pub enum Watch {}

impl Watch {
    pub fn of_shaders(_: &Path) -> Result<Self, String> {
        Self::of_files(BTreeSet::new())
    }

    pub fn of_files(_: BTreeSet<PathBuf>) -> Result<Self, String> {
        Err("a web page cannot watch files".into())
    }

    pub fn has_changed(&mut self) -> bool {
        match *self {}
    }

    pub fn succeed(&mut self, _: Self) {}
}

pub fn puffin_file(_: &puffin::FrameView) -> Result<Vec<u8>, String> {
    Err("puffin cannot write its files in a browser; export a Chrome trace instead".into())
}
