//! `ssgi render`.

use std::path::PathBuf;

use super::{Failure, args::StageArguments, output::OutputFile, report, stage::Stage};
use crate::renderer::Sway;

#[derive(Debug, clap::Args)]
pub struct RenderArguments {
    /// A tone-mapped .png, or an .exr of scene radiance in cd/m²
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Frames to render; for gi.mode=reference, samples per pixel
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    frames: u32,
    /// Move the camera as bench does, and end on the chosen view
    #[arg(long)]
    sway: bool,
    #[command(flatten)]
    stage: StageArguments,
}

pub fn run(arguments: &RenderArguments) -> Result<(), Failure> {
    let path = &arguments.output;
    let is = |extension: &str| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(extension));
    if !is("png") && !is("exr") {
        return Err(Failure::Usage(format!("the output {} must end in .png or .exr", path.display())));
    }
    let file = OutputFile::new(path)?;
    let mut stage = Stage::new(&arguments.stage)?;
    let mut view = stage.view(stage.settings.clone());
    // A moving camera would restart `reference` in every frame.
    let moves = arguments.sway && stage.settings.get(crate::cvar::vars::GI_MODE) != crate::cvar::GiMode::Reference;
    let sway = moves.then(|| Sway::new(&stage.scene, stage.camera));

    let mut progress = report::progress("rendering");
    let mut sample = |frame: u32| {
        view.camera = sway.map_or(stage.camera, |sway| sway.at(i64::from(frame) - i64::from(arguments.frames)));
        progress(f64::from(frame) / f64::from(arguments.frames));
        stage.offscreen.sample(&mut stage.scene, &mut view)
    };
    (1..arguments.frames).try_for_each(|frame| sample(frame).map(drop))?;
    let last = sample(arguments.frames)?;
    if is("exr") {
        file.write_exr(&stage.offscreen.radiance(&last)?)
    } else {
        file.write_png(&stage.offscreen.read(&last.picture)?)
    }
}
