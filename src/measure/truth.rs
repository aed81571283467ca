//! Path-traces a view's true light within a time limit.
//!
//! Two halves with independent random numbers give the noise. Each traces direct light a second time along the same
//! camera rays, so that the noise of edges cancels when that is taken from the whole.

use std::time::Instant;

use serde::Serialize;

use super::{
    MeasureError,
    pictures::{combine, subtract},
    shot::{Studio, finite},
};
use crate::{
    cvar::{GiMode, Settings, vars},
    renderer::{Radiance, Rendered, View},
    scene::Camera,
};

/// The clock is read about this often. Waiting for the GPU more often would leave it idle.
const ROUND_SECONDS: f64 = 0.25;

/// When to stop tracing: at whichever comes first, but never before two samples per pixel.
#[derive(Clone, Copy, Debug)]
pub struct Allowance {
    pub seconds: f64,
    pub samples: u32,
}

/// What tracing cost.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Effort {
    pub samples: u32,
    pub seconds: f64,
    /// Complete paths, by the clock.
    pub paths_per_second: f64,
    /// Their camera, bounce and shadow rays.
    pub rays_per_second: f64,
}

/// A view's path-traced light.
#[derive(Clone, Debug)]
pub struct Truth {
    pub direct: Radiance,
    pub indirect: Radiance,
    /// The indirect light of half the samples. It is as far from `indirect` as that is likely to be from exact.
    pub half: Radiance,
    pub effort: Effort,
}

impl Truth {
    /// Traces the scene as it is posed. `progress` is told the share that is done.
    pub fn trace(
        studio: &mut Studio,
        camera: Camera,
        settings: &Settings,
        allowance: Allowance,
        mut progress: impl FnMut(f64),
    ) -> Result<Self, MeasureError> {
        // This also builds the BVH and the pipelines, before the clock starts.
        let rays_per_path = rays_per_path(studio, camera, settings)?;
        let mut whole = Halves::new(studio, camera, settings, false)?;
        let mut direct = Halves::new(studio, camera, settings, true)?;

        let (mut pairs, mut round, most_pairs) = (0, 1, allowance.samples.div_ceil(2).max(1));
        while round > 0 {
            whole.add(studio, round)?;
            direct.add(studio, round)?;
            pairs += round;
            let spent = whole.seconds + direct.seconds;
            progress((spent / allowance.seconds).max(f64::from(pairs) / f64::from(most_pairs)).min(1.0));
            let pairs_in = |seconds: f64| (seconds / spent * f64::from(pairs)) as u32;
            round = pairs_in(ROUND_SECONDS).max(1).min(pairs_in(allowance.seconds - spent)).min(most_pairs - pairs);
        }

        let paths_per_second = f64::from(2 * pairs) * studio.size.as_dvec2().element_product() / whole.seconds;
        let effort = Effort {
            samples: 2 * pairs,
            seconds: whole.seconds + direct.seconds,
            paths_per_second,
            rays_per_second: paths_per_second * rays_per_path,
        };
        let (whole, direct) = (whole.read(studio)?, direct.read(studio)?);
        let mean = |halves: &[Radiance]| combine(&halves[0], &halves[1], |a, b| a.midpoint(b));
        let (half, direct) = (subtract(&whole[0], &direct[0]), mean(&direct));
        Ok(Self { indirect: subtract(&mean(&whole), &direct), direct, half, effort })
    }
}

/// Two views that differ only in their random numbers.
struct Halves {
    views: [View; 2],
    latest: Vec<Rendered>,
    seconds: f64,
}

impl Halves {
    fn new(studio: &Studio, camera: Camera, settings: &Settings, direct_only: bool) -> Result<Self, MeasureError> {
        let half = |flip: u32| {
            let mut view = View::new(studio.size, camera).with_settings(settings.with_mode(GiMode::Reference));
            // Neither has the user's seed, which `reference` has when it is one of the compared modes.
            view.settings.set(vars::REFERENCE_SEED, settings.get(vars::REFERENCE_SEED) ^ flip)?;
            view.settings.set(vars::REFERENCE_DIRECT_ONLY, direct_only)?;
            view.settings.set(vars::BLOOM, 0.0)?;
            Ok::<_, MeasureError>(view)
        };
        Ok(Self { views: [half(1)?, half(2)?], latest: Vec::new(), seconds: 0.0 })
    }

    /// Adds samples to each half, and waits for them.
    fn add(&mut self, studio: &mut Studio, samples: u32) -> Result<(), MeasureError> {
        let start = Instant::now();
        for _ in 0..samples {
            let sample = |view| studio.offscreen.sample(studio.scene, view);
            self.latest = self.views.iter_mut().map(sample).collect::<Result<_, _>>()?;
        }
        studio.offscreen.renderer.gpu().wait(None)?;
        self.seconds += start.elapsed().as_secs_f64();
        Ok(())
    }

    fn read(&self, studio: &Studio) -> Result<Vec<Radiance>, MeasureError> {
        self.latest.iter().map(|half| finite(studio.offscreen.radiance(half)?, GiMode::Reference)).collect()
    }
}

/// The mean over one sample of every pixel.
fn rays_per_path(studio: &mut Studio, camera: Camera, settings: &Settings) -> Result<f64, MeasureError> {
    let mut halves = Halves::new(studio, camera, settings, false)?;
    let [plain, counting] = &mut halves.views;
    // Showing the counts culls the passes after the trace, so the other view is what builds their pipelines.
    studio.offscreen.sample(studio.scene, plain)?;
    counting.settings.set(vars::VIEW_SHOW, "reference.rays".into())?;
    let rendered = studio.offscreen.sample(studio.scene, counting)?;
    let counts = studio.offscreen.radiance(&rendered)?.pixels;
    Ok(counts.iter().map(|count| f64::from(count.x)).sum::<f64>() / counts.len() as f64)
}
