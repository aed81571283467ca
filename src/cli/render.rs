//! `ssgi render`.

mod encoders;
mod numbered;
mod pictures;
mod sequence;

use std::path::PathBuf;

use super::{
    Failure,
    args::StageArguments,
    output::{OutputFile, write_all},
    report,
    stage::Stage,
};
use crate::{
    cvar::{GiMode, vars},
    pipeline::ImageFormat,
    renderer::Sway,
};
use pictures::Picture;

#[derive(Debug, clap::Args)]
pub struct RenderArguments {
    /// A tone-mapped .png, or an .exr of scene radiance in cd/m²
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
    /// Frames to render, or to lead up to a sequence; for gi.mode=reference, samples per pixel
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=1 << 24))]
    frames: u32,
    /// Move the camera as bench does, and end on the chosen view
    #[arg(long)]
    sway: bool,
    #[command(flatten)]
    pub stage: StageArguments,
    #[command(flatten)]
    sequence: sequence::SequenceArguments,
}

pub fn run(arguments: &RenderArguments) -> Result<(), Failure> {
    let format = pictures::format_of(&arguments.output)?;
    let wrong = |cause: &str| Err(Failure::Usage(format!("the output {} {cause}", arguments.output.display())));
    match (arguments.sequence.duration, numbered::Numbered::new(&arguments.output)) {
        (None, None) => still(arguments, format),
        (Some(duration), Some(names)) => sequence::run(arguments, duration, &names, format),
        (Some(_), None) => wrong("needs a place for each picture's number, as in frame_%04d.png"),
        (None, Some(_)) => wrong("names a sequence; give its length with --duration"),
    }
}

fn is_progressive(stage: &Stage) -> bool {
    stage.settings.get(vars::GI_MODE) == GiMode::Reference
}

fn still(arguments: &RenderArguments, format: ImageFormat) -> Result<(), Failure> {
    OutputFile::probe(&arguments.output)?;
    let mut stage = Stage::new(&arguments.stage)?;
    pictures::check_paths(&stage, arguments.output.clone())?;
    let mut view = stage.view(stage.settings.clone());
    view.picture_number = Some(0);
    // A moving camera would restart `reference` in every frame.
    let sway = (arguments.sway && !is_progressive(&stage)).then(|| Sway::new(&stage.scene, stage.camera));

    let mut progress = report::progress("rendering");
    let mut sample = |frame: u32| {
        view.camera = sway.map_or(stage.camera, |sway| sway.at(i64::from(frame) - i64::from(arguments.frames)));
        progress(f64::from(frame) / f64::from(arguments.frames));
        stage.offscreen.sample(&mut stage.scene, &mut view)
    };
    (1..arguments.frames).try_for_each(|frame| sample(frame).map(drop))?;
    let last = sample(arguments.frames)?;
    let exports = stage.offscreen.renderer.image_exports(&view);
    let pictures = Picture::all_of(last, exports, arguments.output.clone(), format);
    let files = pictures.iter().map(|(picture, texture)| picture.encode(&stage.offscreen.read(texture)?));
    write_all(&files.collect::<Result<Vec<_>, _>>()?)
}
