//! Searches for the most accurate settings whose GI fits in a time.

use serde::Serialize;

use super::{
    MeasureError,
    candidate::{Candidate, vary},
    comparison::Comparison,
    shot::Studio,
    statistics::mean,
};
use crate::cvar::{CvarError, Quality, vars};

/// Each of the many trials is timed over no more frames than this.
const TIMED_FRAMES: u32 = 48;

/// One set of settings, over all cameras.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    pub label: String,
    /// From the slowest camera.
    pub gi_ms: f64,
    /// The mean. `None` for settings that are too slow, as those are not scored.
    pub error: Option<f64>,
}

/// What a search found.
#[derive(Clone, Debug, Serialize)]
pub struct Search {
    pub budget_ms: f64,
    /// `None` if nothing fits.
    pub best: Option<Trial>,
    pub trials: Vec<Trial>,
}

impl Search {
    /// Tries the variants of `modes`, and also returns the best. `progress` is told the share that is done.
    pub fn run(
        studio: &mut Studio,
        comparisons: &mut [Comparison],
        modes: &[Candidate],
        budget_ms: f64,
        mut progress: impl FnMut(f64),
    ) -> Result<(Self, Option<Candidate>), MeasureError> {
        let variants = modes.iter().filter(|mode| mode.is_tunable()).map(variants);
        let candidates = variants.collect::<Result<Vec<_>, _>>()?.concat();
        let mut trials: Vec<_> =
            candidates.iter().map(|each| Trial { label: each.label(), gi_ms: 0.0, error: None }).collect();
        for (index, comparison) in comparisons.iter().enumerate() {
            let progress = |share| progress((index as f64 + share) / comparisons.len() as f64 / 2.0);
            for (trial, figures) in
                trials.iter_mut().zip(comparison.time(studio, &candidates, TIMED_FRAMES, progress)?)
            {
                trial.gi_ms = trial.gi_ms.max(figures.gi_ms);
            }
        }
        for (index, (trial, candidate)) in trials.iter_mut().zip(&candidates).enumerate() {
            if trial.gi_ms <= budget_ms {
                let errors = comparisons.iter_mut().map(|comparison| comparison.error(studio, candidate));
                trial.error = Some(mean(&errors.collect::<Result<Vec<_>, _>>()?));
            }
            progress(0.5 + (index + 1) as f64 / candidates.len() as f64 / 2.0);
        }
        let scored =
            trials.iter().zip(candidates).filter_map(|(trial, each)| Some((trial.error?, trial.clone(), each)));
        let (best, candidate) = scored.min_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, trial, each)| (trial, each)).unzip();
        Ok((Self { budget_ms, best, trials }, candidate))
    }
}

/// A mode at each quality, resolution and number of steps. What the user set stays as it is.
fn variants(mode: &Candidate) -> Result<Vec<Candidate>, CvarError> {
    let is_free = |name: &str| mode.settings.chosen_value(name).is_none();
    let qualities: Vec<_> = Quality::ALL.iter().map(|quality| quality.name()).collect();
    let mut variants = vec![mode.clone()];
    for (name, values) in [("gi.quality", qualities), ("ssgi.downscale", vec!["0", "1", "2", "3"])] {
        if is_free(name) && !mode.mode().is_baseline() {
            variants = vary(&variants, name, &values)?;
        }
    }
    if !is_free("ssgi.max_steps") {
        return Ok(variants);
    }
    let stepped = variants.iter().flat_map(|variant| {
        let usual = variant.settings.get(vars::MAX_STEPS);
        [usual.div_ceil(2), usual, usual * 2].map(|steps| variant.with("ssgi.max_steps", &steps.to_string()))
    });
    stepped.collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cvar::{GiMode, Settings};

    #[test]
    fn only_what_acts_in_the_mode_and_was_left_open_is_varied() {
        let mut settings = Settings::default();
        let count = |settings: &Settings, mode| variants(&Candidate::new(settings, mode)).unwrap().len();
        assert_eq!((count(&settings, GiMode::Hybrid), count(&settings, GiMode::Classic)), (36, 3));
        settings.assign("ssgi.downscale=1").unwrap();
        settings.assign("ssgi.max_steps=5").unwrap();
        assert_eq!((count(&settings, GiMode::Hybrid), count(&settings, GiMode::Classic)), (3, 1));
    }
}
