//! Files that come from the file dialog or are dropped on the window.

use std::{
    path::PathBuf,
    thread::JoinHandle,
    time::{Duration, Instant},
};

use egui::Context;

use crate::viewer::{Side, Workbench, log::Tone};

/// A dialog that ends with no file this soon was never shown.
const TOO_SOON: Duration = Duration::from_millis(300);

/// Gives the file that was picked, and how long that took.
#[derive(Default)]
pub struct Dialog(Option<JoinHandle<(Option<PathBuf>, Duration)>>);

impl Dialog {
    /// The window keeps drawing while the dialog is up.
    pub fn open(&mut self) {
        self.0.get_or_insert_with(|| {
            let picked = rfd::AsyncFileDialog::new()
                .set_title("Open a scene, a sky, a set-up or settings")
                .add_filter("Scenes, skies, set-ups and settings", &["glb", "gltf", "hdr", "exr", "toml"])
                .pick_file();
            std::thread::spawn(|| {
                let since = Instant::now();
                (pollster::block_on(picked).map(|file| file.path().into()), since.elapsed())
            })
        });
    }

    pub fn take_files(&mut self, context: &Context, bench: &mut Workbench) {
        let mut files: Vec<_> =
            context.input(|input| input.raw.dropped_files.iter().filter_map(|file| file.path.clone()).collect());
        match self.0.take_if(|dialog| dialog.is_finished()).map(JoinHandle::join) {
            Some(Ok((file, waited))) if file.is_some() || waited > TOO_SOON => files.extend(file),
            Some(_) => bench.log.add(
                Tone::Error,
                "This desktop gave no file dialog. Drop a file on the window, or type `open FILE` in the console.",
            ),
            None => {}
        }
        for file in files {
            let outcome = bench.open(Side::A, file);
            bench.log.report(outcome);
        }
    }
}
