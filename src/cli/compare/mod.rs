//! `ssgi compare`.

mod candidates;
mod folder;
mod session;
mod shots;

use std::path::PathBuf;

use super::{
    Failure,
    args::{StageArguments, positive},
    report,
    stage::Stage,
};
use crate::{
    cvar::GiMode,
    measure::{
        report::{Report, means},
        shot::Studio,
        truth::Allowance,
    },
};
use candidates::Sweep;
use folder::OutputFolder;
use session::Session;

const PAGE: &str = "report.html";
const FIGURES: &str = "report.json";
const CONFIG: &str = "budget.toml";

#[derive(Debug, clap::Args)]
#[command(after_help = "--camera all measures from every camera of the file, and every bookmark of a set-up.")]
#[command(mut_arg("time", |time| time.default_value_if("play", "true", "2")))]
#[command(mut_arg("frames", |frames| frames.default_value_if("play", "true", "120")))]
pub struct CompareArguments {
    /// The folder for the pictures, report.html and report.json
    #[arg(short, long, value_name = "DIR")]
    output: PathBuf,
    /// The GI modes to measure
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "off,classic,screen,hybrid")]
    modes: Vec<GiMode>,
    /// Frames that each mode renders before it is measured, and is timed over
    #[arg(long, value_name = "N", default_value_t = 64, value_parser = clap::value_parser!(u32).range(1..=4000))]
    frames: u32,
    /// Play the animation up to --time, at 60 frames a second, and measure there [defaults: --time 2 --frames 120]
    #[arg(long)]
    play: bool,
    /// Arrive at the view with the camera moving as in bench
    #[arg(long)]
    sway: bool,
    /// The most time to path-trace each camera's reference for
    #[arg(long, value_name = "SECONDS", default_value = "20", value_parser = positive)]
    reference_seconds: f64,
    /// The most samples per pixel of the reference
    #[arg(long, value_name = "N", default_value_t = 16_384, value_parser = clap::value_parser!(u32).range(2..=1 << 24))]
    reference_samples: u32,
    /// Also measure each mode with each of these values; several sweeps give every combination
    #[arg(long, value_name = "NAME=A,B,C")]
    sweep: Vec<Sweep>,
    /// Search the modes' quality, resolution and steps, and write the most accurate that fit to DIR/budget.toml
    #[arg(long, value_name = "MS", value_parser = positive)]
    budget_ms: Option<f64>,
    #[command(flatten)]
    pub stage: StageArguments,
}

pub fn run(arguments: &CompareArguments) -> Result<(), Failure> {
    if arguments.play && arguments.stage.time <= 0.0 {
        return Err(Failure::Usage("--play ends at --time, and nothing moves before 0; give a later --time".into()));
    }
    let folder = OutputFolder::new(&arguments.output)?;
    let mut settings = arguments.stage.settings()?;
    // It is the finished, whole light that is measured, whatever a config file shows in the viewer.
    settings.reset("view.show")?;
    settings.reset("reference.direct_only")?;
    let modes = candidates::modes(arguments, &settings)?;
    let mut candidates = candidates::with_sweeps(&modes, &arguments.sweep)?;

    let Stage { mut offscreen, mut scene, size, inputs, .. } = Stage::new(&shots::opening(&arguments.stage))?;
    for name in [PAGE, FIGURES].into_iter().chain(arguments.budget_ms.map(|_| CONFIG)) {
        inputs.output(&arguments.output.join(name))?;
    }
    candidates::require_one_truth(&scene, &settings, &candidates)?;
    let adapter = offscreen.renderer.gpu().name();
    let mut studio = Studio { offscreen: &mut offscreen, scene: &mut scene, size };
    let shots = shots::shots(&mut studio, arguments)?;
    let allowance = Allowance { seconds: arguments.reference_seconds, samples: arguments.reference_samples };
    let mut session = Session::trace(studio, shots, &settings, allowance)?;

    let (budget, best) = arguments.budget_ms.map(|ms| session.search(&modes, ms)).transpose()?.unzip();
    let best = best.flatten();
    candidates.extend(best.clone());
    let (cameras, album) = session.measure(candidates)?;
    let scene = arguments.stage.given_file().and_then(|path| path.file_name());
    let results = Report {
        scene: scene.map_or("the built-in scene".into(), |name| name.to_string_lossy().into()),
        size: size.to_array(),
        frames: arguments.frames,
        mean: means(&cameras),
        adapter,
        cameras,
        budget,
    };

    let page = results.to_html(&album)?;
    let mut files = album.pngs;
    files.extend(best.as_ref().map(|best| (CONFIG.into(), best.settings.to_toml().into())));
    files.push((FIGURES.into(), format!("{}\n", serde_json::to_string_pretty(&results)?).into()));
    files.push((PAGE.into(), page.into()));
    folder.write(&files, &inputs)?;
    let path = |name| arguments.output.join(name).display().to_string();
    let config = best.map_or(String::new(), |_| format!(", and {} for --config", path(CONFIG)));
    report::result(format_args!("{results}\nWrote {}{config}", path(PAGE)))
}
