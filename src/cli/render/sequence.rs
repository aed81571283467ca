//! Renders an animation as numbered pictures.

use std::ops::Range;

use super::{
    Failure, ImageFormat, OutputFile, Picture, RenderArguments, encoders::Encoders, numbered::Numbered, report,
};
use crate::{
    cli::{args::positive, stage::Stage},
    cvar::vars,
    passes::tonemap::FRAMES_BEFORE_LOCK,
    renderer::{Sway, View},
};

const MOST_PICTURES: f64 = 1e7;
/// A share also plays the pictures before it, up to this many times `--frames`. Settled history fades more slowly than
/// it forms, and what is left of a difference shows as a seam.
const MOST_EARLIER_LEADS: u32 = 3;

#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Sequences")]
pub struct SequenceArguments {
    /// Save this much of the animation from --time on, as pictures numbered from 0: -o frame_%04d.png
    #[arg(long, value_name = "SECONDS", value_parser = positive)]
    pub duration: Option<f64>,
    /// Pictures a second
    #[arg(long, value_name = "N", default_value = "30", value_parser = positive, requires = "duration")]
    fps: f64,
    /// Save only pictures A to B - 1, so that several machines can share a sequence
    #[arg(long, value_name = "A..B", value_parser = range, requires = "duration")]
    frame_range: Option<Range<u32>>,
}

impl SequenceArguments {
    /// The numbers of the pictures to save. A share that reaches past the end stops there.
    fn share(&self, duration: f64) -> Result<Range<u32>, Failure> {
        // 0.1 s at 30 a second is 3 pictures, though the product rounds to a little more.
        let count = (duration * self.fps * (1.0 - 1e-12)).ceil().max(1.0);
        if count > MOST_PICTURES {
            return Err(Failure::Usage(format!(
                "--duration and --fps make {count} pictures; the most is {MOST_PICTURES}"
            )));
        }
        let Range { start, end } = self.frame_range.clone().unwrap_or(0..u32::MAX);
        if start >= count as u32 {
            return Err(Failure::Usage(format!(
                "--frame-range starts at {start}, but the last picture is {}",
                count - 1.0
            )));
        }
        Ok(start..end.min(count as u32))
    }
}

fn range(text: &str) -> Result<Range<u32>, String> {
    let ends =
        text.split_once("..").and_then(|(start, end)| Some(start.trim().parse().ok()?..end.trim().parse().ok()?));
    ends.filter(|range| !range.is_empty()).ok_or_else(|| "expected two rising whole numbers, such as 100..200".into())
}

pub fn run(arguments: &RenderArguments, duration: f64, names: &Numbered, format: ImageFormat) -> Result<(), Failure> {
    let share = arguments.sequence.share(duration)?;
    OutputFile::probe(&names.path(share.start))?;
    let mut stage = Stage::new(&arguments.stage)?;
    share.clone().try_for_each(|number| super::pictures::check_paths(&stage, names.path(number)))?;
    let mut encoders = Encoders::new(stage.offscreen.renderer.gpu());
    let rendered = render(arguments, &mut stage, share, names, format, &mut encoders);
    let saved = encoders.finish();
    rendered.and(saved)
}

/// Locks the exposure at the sequence's first picture, whichever share is rendered.
fn meter(stage: &mut Stage, view: &mut View) -> Result<(), Failure> {
    view.picture_number = Some(0);
    (0..FRAMES_BEFORE_LOCK).try_for_each(|_| stage.offscreen.sample(&mut stage.scene, view).map(drop))?;
    view.cut();
    Ok(())
}

/// A real-time mode renders one frame a picture, as the viewer would. It first plays the frames that lead up to the
/// share, so that GI, TAA and exposure come to it with the history that they have in a whole run.
fn render(
    arguments: &RenderArguments,
    stage: &mut Stage,
    share: Range<u32>,
    names: &Numbered,
    format: ImageFormat,
    encoders: &mut Encoders,
) -> Result<(), Failure> {
    let progressive = super::is_progressive(stage);
    let earlier = share.start.min(MOST_EARLIER_LEADS * arguments.frames);
    let lead = if progressive { 0 } else { arguments.frames - 1 + earlier };
    let (first, end) = (i64::from(share.start) - i64::from(lead), i64::from(share.end));
    let sway = arguments.sway.then(|| Sway::new(&stage.scene, stage.camera));
    let mut view = stage.view(stage.settings.clone());
    if stage.settings.get(vars::EXPOSURE_LOCK) {
        meter(stage, &mut view)?;
    }
    // Each picture gets the same noise whichever share it is in.
    view.first_turn = share.start - earlier;
    let mut progress = report::progress("rendering");
    for frame in first..end {
        let moment = arguments.stage.play(&mut stage.scene, stage.camera, frame, arguments.sequence.fps)?;
        view.camera = sway.map_or(moment.camera, |sway| sway.at(frame));
        view.picture_number = Some(frame);
        if progressive {
            view.cut();
            (1..arguments.frames).try_for_each(|_| stage.offscreen.sample(&mut stage.scene, &mut view).map(drop))?;
        }
        let rendered = stage.offscreen.sample(&mut stage.scene, &mut view)?;
        if let Some(number) = u32::try_from(frame).ok().filter(|number| share.contains(number)) {
            let exports = stage.offscreen.renderer.image_exports(&view);
            encoders.save(Picture::all_of(rendered, exports, names.path(number), format))?;
        }
        progress((frame + 1 - first) as f64 / (end - first) as f64);
    }
    Ok(())
}
