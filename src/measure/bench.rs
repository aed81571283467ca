//! Times several views of one scene, frame by frame in turn, so that a GPU that throttles slows them all alike.

use std::time::Instant;

use serde::Serialize;

use super::statistics::{mean, percentile};
use crate::{
    cvar::{GiMode, vars},
    gpu::{FrameTiming, Gpu, GpuError},
    renderer::{Offscreen, RenderError, Sway, View},
    scene::Scene,
};

/// Scene time advances by one frame of this rate.
pub const FRAMES_PER_SECOND: f64 = 60.0;
/// Without timestamps, the clock times this many frames of a view at once.
const BATCH_FRAMES: u32 = 8;
const MOST_WARM_UP_FRAMES: u32 = 60;

/// How to run a benchmark.
#[derive(Clone, Copy, Debug)]
pub struct Bench {
    /// Frames to time, after a quarter as many to warm up.
    pub frames: u32,
    /// Move the camera as [`Sway`] does.
    pub sway: bool,
    /// Scene time at the first frame, in seconds.
    pub time: f64,
}

/// One pass over the frames in which it ran.
#[derive(Clone, Debug, Serialize)]
pub struct PassFigures {
    pub name: String,
    pub gi: bool,
    pub median_ms: f64,
    pub p95_ms: f64,
    /// In how many of the timed frames it ran.
    pub frames: usize,
}

/// One view's costs.
#[derive(Clone, Debug, Serialize)]
pub struct Figures {
    /// The mean of the GI passes and the gaps between them, and its 99th percentile.
    pub gi_ms: f64,
    pub gi_p99_ms: f64,
    /// The mean from a frame's first timestamp to its last.
    pub frame_ms: f64,
    /// The median time to declare, record and submit a frame.
    pub cpu_ms: f64,
    pub gi_bytes: u64,
    /// Empty if the adapter has no usable timestamps. Then `frame_ms` is by the clock, and `gi_ms` is its excess over
    /// the same view with GI off.
    pub passes: Vec<PassFigures>,
}

impl Bench {
    /// Returns each view's figures. `progress` is told the share that is done.
    pub fn run(
        &self,
        offscreen: &mut Offscreen,
        scene: &mut Scene,
        views: &mut [View],
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<Figures>, RenderError> {
        let gpu = offscreen.renderer.gpu().clone();
        let warm_up = (self.frames / 4).clamp(1, MOST_WARM_UP_FRAMES);
        let sways: Vec<_> = views.iter().map(|view| self.sway.then(|| Sway::new(scene, view.camera))).collect();
        let mut cpu_ms = vec![Vec::new(); views.len()];
        let mut timings = vec![Vec::new(); views.len()];
        for frame in 0..warm_up + self.frames {
            if frame == warm_up {
                remaining_timings(&gpu, views)?;
                if views.iter().any(|view| view.memory.lacks_timestamps()) {
                    return self.run_by_clock(offscreen, scene, views, &sways, progress);
                }
                cpu_ms.iter_mut().for_each(Vec::clear);
                timings.iter_mut().for_each(Vec::clear);
            }
            self.pose(scene, frame);
            for (((view, sway), cpu_ms), timings) in views.iter_mut().zip(&sways).zip(&mut cpu_ms).zip(&mut timings) {
                cpu_ms.push(timed_frame(offscreen, scene, view, sway, frame)?);
                timings.extend(view.memory.take_timings());
            }
            progress(f64::from(frame + 1) / f64::from(warm_up + self.frames));
        }
        timings.iter_mut().zip(remaining_timings(&gpu, views)?).for_each(|(timings, rest)| timings.extend(rest));
        let summarise = |((view, cpu_ms), timings): ((&mut View, Vec<f64>), Vec<FrameTiming>)| {
            let timings: Vec<_> = timings.into_iter().map(FrameTiming::per_sample).collect();
            figures(&timings, &cpu_ms, view)
        };
        Ok(views.iter_mut().zip(cpu_ms).zip(timings).map(summarise).collect())
    }

    fn run_by_clock(
        &self,
        offscreen: &mut Offscreen,
        scene: &mut Scene,
        views: &mut [View],
        sways: &[Option<Sway>],
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<Figures>, RenderError> {
        let gpu = offscreen.renderer.gpu().clone();
        let without_gi =
            |view: &View| View::new(view.size, view.camera).with_settings(view.settings.with_mode(GiMode::Off));
        let mut plain: Vec<View> = views.iter().map(without_gi).collect();
        let batches = self.frames.div_ceil(BATCH_FRAMES);
        // Per view: the clock's time per frame with and without GI, and the CPU's.
        let mut times = vec![[Vec::new(), Vec::new(), Vec::new()]; views.len()];
        for batch in 0..batches {
            for (((view, plain), sway), [with_gi, without, cpu_ms]) in
                views.iter_mut().zip(&mut plain).zip(sways).zip(&mut times)
            {
                let mut time_batch = |view: &mut View, cpu_ms: &mut Vec<f64>| {
                    // The untimed frame builds what a first frame needs.
                    offscreen.sample(scene, view)?;
                    gpu.wait(None)?;
                    let start = Instant::now();
                    for frame in batch * BATCH_FRAMES..(batch + 1) * BATCH_FRAMES {
                        self.pose(scene, frame);
                        cpu_ms.push(timed_frame(offscreen, scene, view, sway, frame)?);
                    }
                    gpu.wait(None)?;
                    Ok::<_, RenderError>(start.elapsed().as_secs_f64() * 1e3 / f64::from(BATCH_FRAMES))
                };
                let ms = time_batch(view, cpu_ms)?;
                with_gi.push(ms);
                without.push(if view.settings.get(vars::GI_MODE) == GiMode::Off {
                    ms
                } else {
                    time_batch(plain, &mut Vec::new())?
                });
            }
            progress(f64::from(batch + 1) / f64::from(batches));
        }
        let summarise = |(view, [with_gi, without, cpu_ms]): (&View, &[Vec<f64>; 3])| {
            let extra: Vec<f64> = with_gi.iter().zip(without).map(|(with_gi, without)| with_gi - without).collect();
            Figures {
                gi_ms: mean(&extra).max(0.0),
                gi_p99_ms: percentile(&extra, 0.99).max(0.0),
                frame_ms: mean(with_gi),
                ..figures(&[], cpu_ms, view)
            }
        };
        Ok(views.iter().zip(&times).map(summarise).collect())
    }

    fn pose(&self, scene: &mut Scene, frame: u32) {
        scene.set_time(self.time + f64::from(frame) / FRAMES_PER_SECOND);
        scene.advance();
    }
}

/// Waits for each view's timings that are still on their way. On Metal they take two trips.
fn remaining_timings(gpu: &Gpu, views: &mut [View]) -> Result<Vec<Vec<FrameTiming>>, GpuError> {
    let mut timings = vec![Vec::new(); views.len()];
    for _ in 0..2 {
        gpu.wait(None)?;
        timings.iter_mut().zip(&mut *views).for_each(|(timings, view)| timings.extend(view.memory.take_timings()));
    }
    Ok(timings)
}

/// Renders a frame, or a whole sample of `reference`, and returns the CPU's milliseconds for one frame.
fn timed_frame(
    offscreen: &mut Offscreen,
    scene: &mut Scene,
    view: &mut View,
    sway: &Option<Sway>,
    frame: u32,
) -> Result<f64, RenderError> {
    view.camera = sway.map_or(view.camera, |sway| sway.at(frame.into()));
    offscreen.throttle()?;
    let start = Instant::now();
    offscreen.frame(scene, view)?;
    let cpu_ms = start.elapsed().as_secs_f64() * 1e3;
    if view.memory.sweep.is_midway() {
        offscreen.sample(scene, view)?;
    }
    Ok(cpu_ms)
}

fn figures(timings: &[FrameTiming], cpu_ms: &[f64], view: &View) -> Figures {
    let gi_ms: Vec<f64> = timings.iter().map(FrameTiming::gi_ms).collect();
    Figures {
        gi_ms: mean(&gi_ms),
        gi_p99_ms: percentile(&gi_ms, 0.99),
        frame_ms: mean(&timings.iter().map(FrameTiming::frame_ms).collect::<Vec<_>>()),
        cpu_ms: percentile(cpu_ms, 0.5),
        gi_bytes: view.memory.gi_bytes(),
        passes: pass_figures(timings),
    }
}

/// Summarises every pass that ran in any of these frames, in the order of the frame.
fn pass_figures(timings: &[FrameTiming]) -> Vec<PassFigures> {
    let mut passes: Vec<(&str, bool, Vec<f64>)> = Vec::new();
    for timing in timings {
        let mut next = 0;
        for pass in &timing.passes {
            let known = passes[next..].iter().position(|(name, ..)| *name == pass.name);
            next += known.unwrap_or_else(|| {
                passes.insert(next, (&pass.name, pass.gi, Vec::new()));
                0
            });
            passes[next].2.push(pass.ms());
            next += 1;
        }
    }
    let summarise = |(name, gi, ms): (&str, bool, Vec<f64>)| PassFigures {
        name: name.into(),
        gi,
        median_ms: percentile(&ms, 0.5),
        p95_ms: percentile(&ms, 0.95),
        frames: ms.len(),
    };
    passes.into_iter().map(summarise).collect()
}
