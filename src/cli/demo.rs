//! What `ssgi` does where there is no display: a picture of the modes side by side, and their timings.

use std::path::PathBuf;

use glam::UVec2;

use super::{Failure, args::StageArguments, bench::table, output::OutputFile, report, stage::Stage};
use crate::{cvar::GiMode, gpu::Pixels, measure::bench::Bench};

/// Left to right, then top to bottom.
const MODES: [GiMode; 4] = [GiMode::Off, GiMode::Classic, GiMode::Screen, GiMode::Hybrid];
const FRAMES: u32 = 32;

pub fn run(arguments: &StageArguments) -> Result<(), Failure> {
    let quarter = StageArguments { size: (arguments.size / 2).max(UVec2::ONE), ..arguments.clone() };
    let path = unused_path();
    OutputFile::probe(&path)?;
    let mut stage = Stage::new(&quarter)?;
    let mut modes = MODES;
    for mode in &mut modes {
        *mode = stage.running_mode(*mode)?;
    }
    let mut views = modes.map(|mode| stage.view(stage.settings.with_mode(mode)));
    let bench = Bench { frames: FRAMES, sway: false, time: arguments.time };
    let figures = bench.run(&mut stage.offscreen, &mut stage.scene, &mut views, report::progress("rendering"))?;

    let mut pictures = Vec::new();
    for view in &mut views {
        let rendered = stage.offscreen.sample(&mut stage.scene, view)?;
        pictures.push(stage.offscreen.read(&rendered.picture)?);
    }
    stage.inputs.output(&path)?.write_png(&two_by_two(&pictures))?;
    let mut results: Vec<_> = modes.into_iter().zip(figures).collect();
    results.dedup_by_key(|(mode, _)| *mode);
    report::result(table(&results, None, FRAMES))?;
    let [a, b, c, d] = modes;
    report::result(format_args!("\nWrote {}: {a} and {b} above, {c} and {d} below.", path.display()))
}

/// The user did not name this file, so it must not replace one of theirs.
fn unused_path() -> PathBuf {
    let numbered = (2..).map(|number| PathBuf::from(format!("ssgi-modes-{number}.png")));
    std::iter::once("ssgi-modes.png".into()).chain(numbered).find(|path: &PathBuf| !path.exists()).unwrap_or_default()
}

fn two_by_two(pictures: &[Pixels]) -> Pixels {
    let Pixels { size, format, .. } = pictures[0];
    let rows = |index: usize| pictures[index].bytes.chunks(4 * size.x as usize);
    let joined =
        [0, 2].into_iter().flat_map(|left| rows(left).zip(rows(left + 1)).flat_map(|(left, right)| [left, right]));
    Pixels { size: size * 2, format, bytes: joined.flatten().copied().collect() }
}
