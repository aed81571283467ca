//! Passes the viewer's log on to screen readers, its warnings to the browser's console, and a panic to the page.

use super::page;
use crate::viewer::log::{Log, Tone};

pub fn report_panics_and_warnings() {
    std::panic::set_hook(Box::new(|panic| page::stop(&format!("This is a bug in ssgi: {panic}"))));
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        page::warn(&record.args().to_string());
    }

    fn flush(&self) {}
}

/// How many entries of the log have been passed on.
#[derive(Default)]
pub struct Messages(usize);

impl Messages {
    pub fn announce(&mut self, log: &Log) {
        let new = log.added - std::mem::replace(&mut self.0, log.added);
        for entry in log.entries.range(log.entries.len().saturating_sub(new)..) {
            page::announce(&entry.text, entry.tone == Tone::Error);
        }
    }
}
