//! Follows the link that the page was opened with, and then keeps the address up to date.

use std::{path::PathBuf, time::Duration};

use web_time::Instant;

use super::page;
use crate::{
    pipeline, platform,
    setup::{Setup, title},
    viewer::Workbench,
};

/// Browsers refuse an address that changes much more often.
const INTERVAL: Duration = Duration::from_millis(400);

pub struct Address {
    /// A link whose files the page lacks.
    waiting: Option<String>,
    written: Instant,
    /// The files that the browser has been asked to keep, with their stamps.
    kept: Vec<(PathBuf, Option<platform::Stamp>)>,
}

impl Address {
    pub fn follow(bench: &mut Workbench) -> Self {
        let link = page::link();
        let mut address = Self { waiting: None, written: Instant::now(), kept: Vec::new() };
        if !link.is_empty() {
            address.try_link(link, bench);
        }
        address
    }

    /// Returns whether the files that have just come are for the link. Any others end the wait for it.
    pub fn claims(&mut self, paths: &[PathBuf], bench: &mut Workbench) -> bool {
        let Some(link) = self.waiting.take() else { return false };
        page::ask("");
        let is_wanted =
            named_files(&link).iter().filter_map(|file| platform::canonical(file)).any(|file| paths.contains(&file));
        if is_wanted {
            self.try_link(link, bench);
        }
        is_wanted
    }

    fn try_link(&mut self, link: String, bench: &mut Workbench) {
        let files = named_files(&link);
        let missing: Vec<_> =
            files.iter().filter(|file| platform::size(file).is_err()).map(|file| title(file)).collect();
        if missing.is_empty() {
            let followed = bench.follow_link(&link);
            bench.log.unless_failed(followed);
        } else {
            page::ask(&format!("This link needs files that it cannot carry. Drop them here: {}", missing.join(", ")));
            self.waiting = Some(link);
        }
    }

    pub fn update(&mut self, bench: &Workbench) {
        if self.waiting.is_some() || bench.document.loading.is_some() || self.written.elapsed() < INTERVAL {
            return;
        }
        self.written = Instant::now();
        let setup = bench.setup();
        page::set_link(&setup.to_link());
        let parts = setup.pipelines.iter().flat_map(|path| pipeline::files_read(path));
        let files = setup.files().cloned().chain(bench.scene.asset().files.iter().cloned()).chain(parts);
        let files: Vec<_> =
            files.filter_map(|file| Some((platform::canonical(&file)?, platform::stamp(&file)))).collect();
        if !files.is_empty() && files != self.kept {
            page::keep_files(files.iter().map(|(path, _)| path.display().to_string()).collect());
            self.kept = files;
        }
    }
}

fn named_files(link: &str) -> Vec<PathBuf> {
    Setup::from_link(link).map(|setup| setup.files().cloned().collect()).unwrap_or_default()
}
