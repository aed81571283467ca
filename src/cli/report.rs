//! What the program prints.

use std::{
    fmt::Display,
    io::Write,
    sync::{LazyLock, Mutex, PoisonError},
    time::Duration,
};

use glam::UVec2;
use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use super::Failure;
use crate::{
    gpu::{BuildProgress, Gpu},
    scene::{Illumination, Scene},
};

/// Writes a result to stdout. A reader that has stopped reading, such as `head`, is no failure.
pub fn result(text: impl Display) -> Result<(), Failure> {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != std::io::ErrorKind::BrokenPipe => {
            Err(Failure::Failed(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes a line to stderr.
pub fn note(text: impl Display) {
    writeln!(std::io::stderr(), "{text}").ok();
}

/// Sends the library's warnings to stderr.
pub fn print_warnings() {
    struct Warnings;

    impl log::Log for Warnings {
        fn enabled(&self, metadata: &log::Metadata) -> bool {
            metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
        }

        fn log(&self, record: &log::Record) {
            if self.enabled(record.metadata()) {
                note(format_args!("warning: {}", record.args()));
            }
        }

        fn flush(&self) {}
    }

    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

/// Says what was loaded, what lights it, and where it is rendered.
pub fn scene(gpu: &Gpu, size: UVec2, scene: &Scene, illumination: &Illumination) {
    let asset = scene.asset();
    asset.warnings.iter().for_each(|warning| log::warn!("{warning}"));
    scene.lost_edits().for_each(|warning| log::warn!("{warning}"));
    let count = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let emitters = asset.materials.iter().filter(|material| material.emissive.max_element() > 0.0).count();
    note(format_args!("{}, {}x{}", gpu.name(), size.x, size.y));
    note(format_args!(
        "{}, {}, {}, {}; under {}{}",
        count(scene.triangle_count() as usize, "triangle"),
        count(scene.light_nodes().count(), "light"),
        count(emitters, "emissive material"),
        count(asset.cameras.len(), "camera"),
        illumination.sky_name(),
        if illumination.added_sun { " with an added sun" } else { "" },
    ));
}

/// Keeps bars that show at the same time apart.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Shows on stderr, if that is a terminal, how many shaders are built.
pub fn shader_progress(progress: BuildProgress) {
    static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);
    let mut bar = BAR.lock().unwrap_or_else(PoisonError::into_inner);
    if progress.built == progress.total {
        *bar = None;
    } else {
        let bar = bar.get_or_insert_with(|| BARS.add(ProgressBar::new_spinner().with_finish(ProgressFinish::AndClear)));
        bar.set_message(progress.to_string());
        bar.enable_steady_tick(Duration::from_millis(200));
    }
}

/// A progress bar on stderr, if that is a terminal. The closure takes the share that is done.
pub fn progress(message: &'static str) -> impl FnMut(f64) {
    const STEPS: u64 = 1000;
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% ({eta} left)")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(STEPS).with_style(style).with_message(message).with_finish(ProgressFinish::AndClear);
    let bar = BARS.add(bar);
    move |share| bar.set_position((share * STEPS as f64) as u64)
}
