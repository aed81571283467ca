//! The recent GPU times of one view, and their statistics.

use std::collections::VecDeque;

use crate::{gpu::FrameTiming, graph::Name, measure::statistics::percentile};

pub const MOST_FRAMES: usize = 120;
/// No more frames than this are on their way back. Those that the adapter failed to time never arrive.
const MOST_IN_FLIGHT: usize = 6;
/// About the time of the shortest passes on a fast GPU.
const COARSE_MS: f64 = 0.01;

#[derive(Debug, Default)]
pub struct Timings {
    frames: VecDeque<FrameTiming>,
    in_flight: usize,
    /// How many of the frames in flight were recorded before the latest restart.
    stale: usize,
}

/// Milliseconds.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    pub now: f64,
    pub median: f64,
    pub p95: f64,
}

impl Figures {
    pub fn of(ms: &[f64]) -> Self {
        Self { now: ms.last().copied().unwrap_or_default(), median: percentile(ms, 0.5), p95: percentile(ms, 0.95) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    Scene,
    Gi,
    Picture,
}

impl Group {
    pub fn name(self) -> &'static str {
        ["Scene", "GI", "Picture"][self as usize]
    }
}

/// The passes of one name, frame by frame.
#[derive(Clone, Debug)]
pub struct Series {
    pub name: Name,
    pub group: Group,
    pub ms: Vec<f64>,
}

impl Timings {
    /// Forgets the frames so far, which no longer describe the view.
    pub fn restart(&mut self) {
        self.frames.clear();
        self.stale = self.in_flight;
    }

    /// Notes that a frame was recorded.
    pub fn expect(&mut self) {
        self.in_flight = (self.in_flight + 1).min(MOST_IN_FLIGHT);
    }

    /// Returns false for a frame from before the latest restart.
    pub fn add(&mut self, timing: &FrameTiming) -> bool {
        self.in_flight = self.in_flight.saturating_sub(1);
        if self.stale > 0 {
            self.stale -= 1;
            return false;
        }
        if self.frames.len() == MOST_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back(timing.clone());
        true
    }

    pub fn count(&self) -> usize {
        self.frames.len()
    }

    pub fn figures(&self, measure: fn(&FrameTiming) -> f64) -> Figures {
        Figures::of(&self.frames.iter().map(measure).collect::<Vec<_>>())
    }

    /// The step in which the timestamps count, if it is too large for short passes. Browsers round them on purpose.
    pub fn coarse_step_ms(&self) -> Option<f64> {
        let times = self.frames.iter().flat_map(|frame| &frame.passes).flat_map(|pass| [pass.start_ms, pass.end_ms]);
        let step_ns = times.map(|ms| (ms * 1e6).round() as u64).fold(0, common_divisor);
        Some(step_ns as f64 * 1e-6).filter(|&step| step >= COARSE_MS)
    }

    /// Every pass, by group and then in the order of the frame. A pass counts 0 in a frame that lacks it.
    pub fn series(&self) -> Vec<Series> {
        let mut all: Vec<Series> = Vec::new();
        for (index, frame) in self.frames.iter().enumerate() {
            let mut rest = Group::Scene;
            for pass in &frame.passes {
                if matches!(&*pass.name, "taa" | "exposure") {
                    rest = Group::Picture;
                }
                let group = if pass.gi { Group::Gi } else { rest };
                let row = all.iter().position(|series| series.name == pass.name).unwrap_or_else(|| {
                    all.push(Series { name: pass.name.clone(), group, ms: vec![0.0; self.frames.len()] });
                    all.len() - 1
                });
                all[row].ms[index] += pass.ms();
            }
        }
        all.sort_by_key(|series| series.group);
        all
    }

    /// A row per pass and frame.
    pub fn to_csv(&self) -> String {
        let rows = self.frames.iter().enumerate().flat_map(|(index, frame)| {
            frame.passes.iter().map(move |pass| {
                format!("{index},{},{},{:.6},{:.6}\n", csv_text(&pass.name), pass.gi, pass.start_ms, pass.ms())
            })
        });
        std::iter::once("frame,pass,gi,start_ms,duration_ms\n".to_owned()).chain(rows).collect()
    }
}

fn common_divisor(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { common_divisor(b, a % b) }
}

/// Users name their own passes, and a spreadsheet takes a cell with one of these first signs for a formula.
fn csv_text(text: &str) -> String {
    let guard = if text.starts_with(['=', '+', '-', '@', '\t', '\r']) { "'" } else { "" };
    format!("\"{guard}{}\"", text.replace('"', "\"\""))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::gpu::PassTiming;

    fn frame(name: &'static str, ms: f64) -> FrameTiming {
        FrameTiming {
            passes: vec![PassTiming { name: name.into(), gi: false, start_ms: 0.0, end_ms: ms }],
            share: None,
        }
    }

    #[test]
    fn frames_recorded_before_a_restart_do_not_count() {
        let mut timings = Timings::default();
        timings.expect();
        timings.restart();
        timings.expect();
        assert_eq!([timings.add(&frame("old", 9.0)), timings.add(&frame("new", 1.0))], [false, true]);
        assert_eq!(timings.figures(FrameTiming::frame_ms).p95, 1.0);
    }

    #[test]
    fn timestamps_are_coarse_while_all_are_multiples_of_a_large_step() {
        let mut timings = Timings::default();
        assert_eq!(timings.coarse_step_ms(), None);
        [0.0, 3.0, 5.0].into_iter().for_each(|steps| _ = timings.add(&frame("pass", steps * 0.065_536)));
        assert!((timings.coarse_step_ms().unwrap() - 0.065_536).abs() < 1e-9);
        timings.add(&frame("pass", 0.1));
        assert_eq!(timings.coarse_step_ms(), None);
    }

    #[test]
    fn a_pass_name_stays_text_in_csv() {
        let mut timings = Timings::default();
        timings.add(&frame("=a,\"b\"", 2.0));
        assert_eq!(timings.to_csv().lines().nth(1), Some("0,\"'=a,\"\"b\"\"\",false,0.000000,2.000000"));
    }
}
