//! The report as text.

use std::fmt::{Display, Formatter, Result};

use super::{CameraReport, Reference, Report, Row, Summary};
use crate::measure::{budget::Search, shot::Motion};

const SUMMARY_HEADING: [&str; 4] = ["GI ms", "error", "energy", "FLIP"];

impl Display for Report {
    fn fmt(&self, f: &mut Formatter) -> Result {
        writeln!(f, "{}, {}x{}, {} frames", self.adapter, self.size[0], self.size[1], self.frames)?;
        self.cameras.iter().try_for_each(|camera| camera_table(f, camera))?;
        if self.cameras.len() > 1 {
            writeln!(f, "\nmean of {} cameras", self.cameras.len())?;
            table(f, &SUMMARY_HEADING, &self.mean, summary_cells)?;
        }
        self.budget.iter().try_for_each(|search| verdict(f, search))
    }
}

fn camera_table(f: &mut Formatter, camera: &CameraReport) -> Result {
    let motion = match camera.motion {
        Motion::Still => "still",
        Motion::Swaying => "swaying",
        Motion::Animated => "animated",
    };
    let Reference { noise, effort, .. } = camera.reference;
    writeln!(f, "\ncamera {:?}, {motion}, at {:.2} s", camera.name, camera.time)?;
    writeln!(
        f,
        "reference: noise {}, {} samples in {:.1} s, {:.2} million paths/s, {:.2} million rays/s",
        percent(noise),
        effort.samples,
        effort.seconds,
        effort.paths_per_second / 1e6,
        effort.rays_per_second / 1e6,
    )?;
    let moves = camera.motion != Motion::Still;
    let heading: Vec<_> =
        SUMMARY_HEADING.into_iter().chain(["flicker", "settles"]).chain(moves.then_some("if still")).collect();
    table(f, &heading, &camera.modes, |Row { summary, steadiness, .. }| {
        let mut cells = summary_cells(summary);
        cells.push(steadiness.flicker.map_or("-".into(), |flicker| format!("{:.2}%", 100.0 * flicker)));
        cells.push(steadiness.settle_frames.map_or("not yet".into(), |frames| frames.to_string()));
        cells.extend(moves.then(|| percent(steadiness.still_error)));
        cells
    })
}

fn summary_cells(Summary { score, gi_ms }: &Summary) -> Vec<String> {
    vec![format!("{gi_ms:.3}"), percent(score.error), format!("{:.2}", score.energy), format!("{:.3}", score.flip)]
}

fn table<T>(f: &mut Formatter, heading: &[&str], rows: &[(String, T)], cells: impl Fn(&T) -> Vec<String>) -> Result {
    let width = rows.iter().map(|(label, _)| label.len()).fold("mode".len(), usize::max);
    let mut line = |label: &str, cells: Vec<String>| {
        write!(f, "{label:width$}")?;
        cells.iter().try_for_each(|cell| write!(f, "{cell:>10}"))?;
        writeln!(f)
    };
    line("mode", heading.iter().map(ToString::to_string).collect())?;
    rows.iter().try_for_each(|(label, row)| line(label, cells(row)))
}

fn verdict(f: &mut Formatter, Search { budget_ms, best, trials }: &Search) -> Result {
    let fitting = trials.iter().filter(|trial| trial.error.is_some()).count();
    let (verdict, trial) = match best {
        Some(best) => {
            (format!("{fitting} of {} settings fit in {budget_ms} ms; the most accurate", trials.len()), Some(best))
        }
        None => (
            format!("none of {} settings fits in {budget_ms} ms; the fastest", trials.len()),
            trials.iter().min_by(|a, b| a.gi_ms.total_cmp(&b.gi_ms)),
        ),
    };
    trial.map_or(Ok(()), |trial| writeln!(f, "\n{verdict} is {}, at {:.3} ms", trial.label, trial.gi_ms))
}

fn percent(share: f64) -> String {
    format!("{:.1}%", 100.0 * share)
}
