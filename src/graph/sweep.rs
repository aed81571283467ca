//! Spreads a sample per pixel over as many frames as its measured time asks for.
//!
//! Windows resets a GPU whose work takes two seconds, and GPUs and scenes differ in speed by a thousand times. So a view
//! begins with few paths, and each frame that it measures sets the size of those after.

use std::sync::{Arc, OnceLock};

use super::Graph;
use crate::gpu::{FrameTiming, Promise};

/// The paths of a frame before anything is known, and their limits after. A frame traces at least one row.
const FIRST_PATHS: f64 = 16_384.0;
const FEWEST_PATHS: f64 = 4096.0;
const MOST_PATHS: f64 = 2_097_152.0;
/// A few rows may show only sky, so a frame traces at most this many times the paths of the one measured.
const MOST_GROWTH: f64 = 8.0;
/// The default budget is this many times the rest of the frame, which every part of a sample runs again, within limits.
const TRACE_PER_REST: f64 = 16.0;
const LEAST_DEFAULT_MS: f64 = 100.0;
const MOST_DEFAULT_MS: f64 = 500.0;
/// The budget while the speed is that of another camera or pose. The new one may be a hundred times as slow.
const CHANGED_MS: f64 = 20.0;
/// Without timestamps, the time from recording a frame to its end is measured. That counts the frames queued before
/// it and the wait for the display, so it gets a budget of its own.
const LATENCY_MS: f64 = 250.0;

/// The rows that one frame traces: `(first + index * step) % rows`, for each index below `count`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rows {
    /// The samples that these rows have so far.
    pub samples: u32,
    pub first: u32,
    pub step: u32,
    pub count: u32,
}

/// One view's way through its rows, sample after sample.
#[derive(Debug, Default)]
pub struct Sweep {
    /// The GPU time that tracing should take of a frame. `None` favours throughput, at 100 to 500 ms.
    pub budget_ms: Option<f64>,
    samples: u32,
    rows: u32,
    /// The rows that have the latest sample, or 0 if all do.
    done: u32,
    /// Counts the restarts.
    picture: u64,
    declared: Option<Work>,
    probe: Option<Probe>,
    measured: Option<(Work, Time)>,
}

/// What a frame traces.
#[derive(Clone, Copy, Debug)]
struct Work {
    pass: &'static str,
    paths: f64,
    share: f64,
    picture: u64,
}

/// In milliseconds.
#[derive(Clone, Copy, Debug)]
enum Time {
    Stamped { trace: f64, rest: f64 },
    Latency(f64),
}

/// The frame that is being measured.
#[derive(Debug)]
struct Probe {
    work: Work,
    timing: Promise<FrameTiming>,
    latency_ms: Promise<f64>,
}

#[doc(hidden)]
impl Graph<'_> {
    /// Chooses the rows that the pass labelled `pass` traces in this frame, of `rows` with `row_paths` paths each.
    /// A sample takes at least `least_frames`, if it has that many rows.
    pub fn sweep(&mut self, pass: &'static str, rows: u32, row_paths: u32, least_frames: u32) -> Rows {
        self.memory.sweep.next(pass, rows.max(1), row_paths.max(1), least_frames.max(1))
    }

    /// Whether the rows chosen so far leave a sample unfinished.
    pub fn is_midway(&self) -> bool {
        self.memory.sweep.is_midway()
    }
}

impl Sweep {
    /// The samples that every row has.
    pub fn samples(&self) -> u32 {
        self.samples
    }

    /// Whether only some rows have the latest sample.
    pub fn is_midway(&self) -> bool {
        self.done > 0
    }

    /// Begins again with the first sample, for the same scene from another camera or in another pose.
    pub fn restart(&mut self) {
        (self.samples, self.done) = (0, 0);
        self.picture += 1;
    }

    /// Begins again, and knows nothing of the speed.
    pub(super) fn forget(&mut self) {
        *self = Self { budget_ms: self.budget_ms, ..Self::default() };
    }

    /// Measures the frame unless another is being measured. Returns its share of a sample, and where its timing goes.
    pub(super) fn end_frame(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
    ) -> (Option<f64>, Option<Arc<OnceLock<FrameTiming>>>) {
        let Some(work) = self.declared.take() else { return (None, None) };
        let listener = self.probe.is_none().then(|| {
            let ((timing, listener), (latency_ms, finish)) = (Promise::new(), Promise::new());
            // The standard library has no clock in a browser.
            let recorded = puffin::now_ns();
            encoder.on_submitted_work_done(move || _ = finish.set((puffin::now_ns() - recorded) as f64 * 1e-6));
            self.probe = Some(Probe { work, timing, latency_ms });
            listener
        });
        (Some(work.share), listener)
    }

    fn next(&mut self, pass: &'static str, rows: u32, row_paths: u32, least_frames: u32) -> Rows {
        if std::mem::replace(&mut self.rows, rows) != rows {
            self.restart();
        }
        if let Some(probe) = self.probe.take_if(|probe| probe.timing.is_settled() && probe.latency_ms.is_settled()) {
            self.measured = probe.time().map(|time| (probe.work, time)).or(self.measured);
        }
        let most = ((self.affordable_paths() / f64::from(row_paths)) as u32).min(rows / least_frames).max(1);
        // Equal parts, so that no frame is left with a few rows.
        let left = rows - self.done;
        let count = left.div_ceil(left.div_ceil(most));
        let step = if count == rows { 1 } else { scattering_step(rows) };
        let first = (u64::from(self.done) * u64::from(step) % u64::from(rows)) as u32;
        let chosen = Rows { samples: self.samples, first, step, count };

        let (paths, share) = (f64::from(count) * f64::from(row_paths), f64::from(count) / f64::from(rows));
        self.declared = Some(Work { pass, paths, share, picture: self.picture });
        self.done = (self.done + count) % rows;
        self.samples += u32::from(self.done == 0);
        chosen
    }

    fn affordable_paths(&self) -> f64 {
        let Some((work, time)) = self.measured else { return FIRST_PATHS };
        let is_changed = work.picture != self.picture;
        let growth = match time {
            Time::Stamped { trace, rest } => {
                let budget = self.budget_ms.unwrap_or((TRACE_PER_REST * rest).clamp(LEAST_DEFAULT_MS, MOST_DEFAULT_MS));
                (if is_changed { budget.min(CHANGED_MS) } else { budget }) / trace
            }
            Time::Latency(ms) => (if is_changed { LATENCY_MS / 4.0 } else { LATENCY_MS }) / ms,
        };
        (work.paths * growth.min(MOST_GROWTH)).clamp(FEWEST_PATHS, MOST_PATHS)
    }
}

impl Probe {
    /// `None` if the frame was never submitted.
    fn time(&self) -> Option<Time> {
        let stamped = self.timing.get().and_then(|timing| {
            let trace = timing.passes.iter().find(|pass| pass.name == self.work.pass)?.ms();
            Some(Time::Stamped { trace, rest: timing.frame_ms() - trace })
        });
        stamped.or(self.latency_ms.get().copied().map(Time::Latency))
    }
}

/// A step that visits every row once. Near the golden section, any few steps sample the whole picture, and so its cost.
fn scattering_step(rows: u32) -> u32 {
    let divides_both = |factor: u32, step: u32| step.is_multiple_of(factor) && rows.is_multiple_of(factor);
    let golden = (f64::from(rows) / std::f64::consts::GOLDEN_RATIO) as u32;
    (golden.max(1)..rows).find(|&step| !(2..=step).any(|factor| divides_both(factor, step))).unwrap_or(1)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// 1920x1080, in rows of four pixels.
    const ROWS: u32 = 270;
    const ROW_PATHS: u32 = 7680;

    /// Runs frames on a GPU that traces this many paths in a millisecond, and returns their times.
    fn run(sweep: &mut Sweep, paths_per_ms: f64, frames: usize) -> Vec<f64> {
        let frame = |_| {
            sweep.next("trace", ROWS, ROW_PATHS, 1);
            let work = sweep.declared.unwrap();
            let trace = work.paths / paths_per_ms;
            sweep.measured = Some((work, Time::Stamped { trace, rest: 1.0 }));
            trace
        };
        (0..frames).map(frame).collect()
    }

    #[test]
    fn a_fast_gpu_soon_traces_a_sample_in_each_frame() {
        let mut sweep = Sweep::default();
        run(&mut sweep, 130_000.0, 4);
        let before = sweep.samples();
        run(&mut sweep, 130_000.0, 10);
        assert_eq!((before, sweep.samples()), (1, 11));
    }

    #[test]
    fn a_slow_gpu_keeps_to_the_budget_from_its_first_frame() {
        for (budget_ms, most) in [(None, 100.0), (Some(40.0), 40.0)] {
            let times = run(&mut Sweep { budget_ms, ..Sweep::default() }, 500.0, 200);
            assert!(times.iter().all(|&ms| ms <= most) && times[100] > most / 2.0, "{times:?}");
        }
    }

    #[test]
    fn a_cut_to_a_view_eighty_times_as_slow_stays_under_two_seconds() {
        let mut sweep = Sweep::default();
        run(&mut sweep, 40_000.0, 20);
        sweep.restart();
        let times = run(&mut sweep, 500.0, 20);
        assert!(times[0] < 2000.0 && times[1..].iter().all(|&ms| ms <= 100.0), "{times:?}");
    }

    #[test]
    fn each_row_gets_each_sample_once_whatever_the_parts() {
        for rows in 1..=70 {
            let (mut sweep, mut samples) = (Sweep::default(), vec![0; rows as usize]);
            for least_frames in [3, 1, 7, 2, 100].into_iter().cycle().take(200) {
                let part = sweep.next("trace", rows, 1, least_frames);
                for row in (0..part.count).map(|index| (part.first + index * part.step) % rows) {
                    assert_eq!(samples[row as usize], part.samples);
                    samples[row as usize] += 1;
                }
                assert_eq!(samples.iter().min(), Some(&sweep.samples()));
            }
        }
    }
}
