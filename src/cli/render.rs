//! `ssgi render`.

mod encoders;
mod numbered;
mod sequence;

use std::path::{Path, PathBuf};

use super::{Failure, args::StageArguments, output::OutputFile, report, stage::Stage};
use crate::{
    cvar::{GiMode, vars},
    gpu::Pixels,
    renderer::{Radiance, Rendered, Sway},
};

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
    stage: StageArguments,
    #[command(flatten)]
    sequence: sequence::SequenceArguments,
}

#[derive(Clone, Copy, Debug)]
enum Format {
    Png,
    Exr,
}

impl Format {
    fn of(path: &Path) -> Result<Self, Failure> {
        match path.extension().map(|extension| extension.to_ascii_lowercase()) {
            Some(extension) if extension == "png" => Ok(Self::Png),
            Some(extension) if extension == "exr" => Ok(Self::Exr),
            _ => Err(Failure::Usage(format!("the output {} must end in .png or .exr", path.display()))),
        }
    }

    fn texture(self, rendered: &Rendered) -> &wgpu::Texture {
        match self {
            Self::Png => &rendered.picture,
            Self::Exr => &rendered.radiance,
        }
    }

    /// `texels` are those of [`Format::texture`].
    fn save(self, file: &OutputFile, texels: &Pixels, pre_exposure: f32) -> Result<(), Failure> {
        match self {
            Self::Png => file.write_png(texels),
            Self::Exr => file.write_exr(&Radiance::new(texels, pre_exposure)),
        }
    }
}

pub fn run(arguments: &RenderArguments) -> Result<(), Failure> {
    let format = Format::of(&arguments.output)?;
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

fn still(arguments: &RenderArguments, format: Format) -> Result<(), Failure> {
    let file = OutputFile::new(&arguments.output)?;
    let mut stage = Stage::new(&arguments.stage)?;
    let mut view = stage.view(stage.settings.clone());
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
    format.save(&file, &stage.offscreen.read(format.texture(&last))?, last.pre_exposure)
}
