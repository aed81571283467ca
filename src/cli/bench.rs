//! `ssgi bench`.

use std::path::PathBuf;

use serde_json::json;

use super::{Failure, args::StageArguments, output::OutputFile, report, stage::Stage};
use crate::{
    cvar::GiMode,
    measure::bench::{Bench, Figures},
};

#[derive(Debug, clap::Args)]
pub struct BenchArguments {
    /// The GI modes to time, in turn
    #[arg(long, value_name = "A,B", value_delimiter = ',', default_value = "off,classic,screen,hybrid")]
    modes: Vec<GiMode>,
    /// The mode whose GI time is 100% [default: classic if it is timed, else the first with GI]
    #[arg(long, value_name = "MODE")]
    baseline: Option<GiMode>,
    /// Frames to time, after warming up
    #[arg(long, value_name = "N", default_value_t = 240, value_parser = clap::value_parser!(u32).range(1..=4000))]
    frames: u32,
    /// Keep the camera still; it sways by default
    #[arg(long)]
    still: bool,
    /// Time batches of frames by the clock, as on an adapter without timestamps
    #[arg(long)]
    no_timestamps: bool,
    /// Also write the figures to this file
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    pub stage: StageArguments,
}

pub fn run(arguments: &BenchArguments) -> Result<(), Failure> {
    arguments.json.as_deref().map(OutputFile::probe).transpose()?;
    let wanted: Vec<_> = arguments.modes.iter().chain(&arguments.baseline).copied().collect();
    let mut stage = Stage::for_modes(&arguments.stage, Some(&wanted), !arguments.no_timestamps)?;
    let file = arguments.json.as_deref().map(|path| stage.inputs.output(path)).transpose()?;
    let (mut modes, mut baseline) = (Vec::new(), None);
    for (_, &wanted) in wanted.iter().enumerate().filter(|&(index, mode)| !wanted[..index].contains(mode)) {
        let mode = stage.running_mode(wanted)?;
        baseline = if arguments.baseline == Some(wanted) { Some(mode) } else { baseline };
        if !modes.contains(&mode) {
            modes.push(mode);
        }
    }
    let mut views: Vec<_> = modes.iter().map(|&mode| stage.view(stage.settings.with_mode(mode))).collect();
    let bench = Bench { frames: arguments.frames, sway: !arguments.still, time: arguments.stage.time };
    let figures = bench.run(&mut stage.offscreen, &mut stage.scene, &mut views, report::progress("timing"))?;
    let results: Vec<_> = modes.into_iter().zip(figures).collect();

    let adapter = stage.offscreen.renderer.gpu().name();
    if let Some(file) = file {
        let modes: serde_json::Map<_, _> =
            results.iter().map(|(mode, figures)| (mode.to_string(), json!(figures))).collect();
        let all = json!({"adapter": adapter, "size": stage.size.to_array(), "modes": modes});
        file.write(format!("{all:#}\n"))?;
    }
    let camera = if bench.sway { "swaying" } else { "still" };
    report::result(format_args!(
        "{adapter}, {}x{}, {} frames, camera {camera}\n",
        stage.size.x, stage.size.y, bench.frames
    ))?;
    report::result(table(&results, baseline, bench.frames))
}

/// Each mode's passes, then a row per mode.
pub fn table(results: &[(GiMode, Figures)], baseline: Option<GiMode>, frames: u32) -> String {
    let mut lines = Vec::new();
    if results.iter().any(|(_, figures)| figures.passes.is_empty()) {
        log::warn!("without usable timestamps, batches of frames were timed against gi.mode=off");
    }
    for (mode, figures) in results.iter().filter(|(_, figures)| !figures.passes.is_empty()) {
        lines.push(format!("{mode:28}{:>10}{:>10}", "median ms", "p95 ms"));
        for pass in &figures.passes {
            let seldom =
                if pass.frames < frames as usize { format!("  in {} frames", pass.frames) } else { String::new() };
            lines.push(format!("  {:26}{:10.3}{:10.3}{seldom}", pass.name, pass.median_ms, pass.p95_ms));
        }
        lines.push(String::new());
    }

    let find = |wanted: GiMode| results.iter().find(|(mode, _)| *mode == wanted);
    let baseline =
        find(baseline.unwrap_or(GiMode::Classic)).or_else(|| results.iter().find(|(mode, _)| *mode != GiMode::Off));
    let against = baseline.map_or("baseline".into(), |(mode, _)| format!("of {mode}"));
    let heading = ["GI ms", "GI p99", &against, "frame ms", "over off", "frames/s", "CPU ms", "GI MB"];
    let row = |name: &str, cells: [&str; 8]| format!("{name:10}{}", cells.map(|cell| format!("{cell:>11}")).concat());
    lines.push(row("mode", heading));
    for (mode, own) in results {
        // Against `off`, which has no GI time, whole frames are compared.
        let share =
            baseline.map(
                |(mode, base)| if *mode == GiMode::Off { own.frame_ms / base.frame_ms } else { own.gi_ms / base.gi_ms },
            );
        let cells = [
            format!("{:.3}", own.gi_ms),
            if own.passes.is_empty() { "-".into() } else { format!("{:.3}", own.gi_p99_ms) },
            share.filter(|share| share.is_finite()).map_or("-".into(), |share| format!("{:.0}%", 100.0 * share)),
            format!("{:.3}", own.frame_ms),
            find(GiMode::Off).map_or("-".into(), |(_, off)| format!("{:+.3}", own.frame_ms - off.frame_ms)),
            format!("{:.0}", 1e3 / own.frame_ms),
            format!("{:.2}", own.cpu_ms),
            format!("{:.1}", own.gi_bytes as f64 / 1e6),
        ];
        lines.push(row(mode.name(), cells.each_ref().map(String::as_str)));
    }
    lines.join("\n")
}
