//! The steps of a comparison, over all cameras and with their progress.

use super::{Failure, report};
use crate::{
    cvar::Settings,
    measure::{
        budget::Search,
        candidate::{Candidate, distinct},
        comparison::Comparison,
        report::{Album, CameraReport, Files, Reference, Row, Summary},
        shot::{Shot, Studio},
        truth::{Allowance, Truth},
    },
};

/// With less of the indirect light than this in the cells that count, the figures say little.
const LEAST_JUDGED_SHARE: f64 = 0.25;
const MORE_CELLS: &str = "try a closer camera, or a --size at least 360 high";

/// Above this, the reference's noise is a visible part of a good mode's error.
const MUCH_NOISE: f64 = 0.05;

/// Shots whose truth is known.
pub struct Session<'a> {
    studio: Studio<'a>,
    comparisons: Vec<Comparison>,
    /// Each comparison's pictures of the truth.
    truths: Vec<Files>,
    album: Album,
}

impl<'a> Session<'a> {
    /// Path-traces each shot. One without indirect light is left out.
    pub fn trace(
        studio: Studio<'a>,
        shots: Vec<Shot>,
        settings: &Settings,
        allowance: Allowance,
    ) -> Result<Self, Failure> {
        let mut session = Self { studio, comparisons: Vec::new(), truths: Vec::new(), album: Album::default() };
        let several = shots.len() > 1;
        for shot in shots {
            let name = shot.name.clone();
            report::note(format_args!("camera {name:?}: path tracing for up to {} s", allowance.seconds));
            session.studio.jump_to(shot.end.time);
            let progress = report::progress("path tracing");
            let truth = Truth::trace(&mut session.studio, shot.end.camera, settings, allowance, progress)?;
            if let Some((comparison, pictures)) = Comparison::new(shot, truth) {
                warn_of_noise(&comparison);
                warn_of_edges(&comparison);
                session.truths.push(session.album.add(session.truths.len(), &name, "truth", &pictures)?);
                session.comparisons.push(comparison);
            } else if several {
                log::warn!("camera {name:?} sees no indirect light away from sharp edges, and is left out");
            }
        }
        if session.comparisons.is_empty() {
            return Err(Failure::Failed(format!(
                "no indirect light is in view away from sharp edges, so there is nothing to compare; {MORE_CELLS}"
            )));
        }
        Ok(session)
    }

    /// Looks for the most accurate variant of the modes that fits the budget from every camera.
    pub fn search(&mut self, modes: &[Candidate], budget_ms: f64) -> Result<(Search, Option<Candidate>), Failure> {
        report::note(format_args!("searching for settings within {budget_ms} ms"));
        Ok(Search::run(&mut self.studio, &mut self.comparisons, modes, budget_ms, report::progress("searching"))?)
    }

    /// Times and scores every candidate from every camera.
    pub fn measure(self, candidates: Vec<Candidate>) -> Result<(Vec<CameraReport>, Album), Failure> {
        let Self { mut studio, comparisons, truths, mut album } = self;
        let candidates = distinct(candidates);
        let mut cameras = Vec::new();
        for (number, (mut comparison, files)) in comparisons.into_iter().zip(truths).enumerate() {
            let modes = rows(&mut studio, &mut comparison, &candidates, &mut album, number)?;
            let Comparison { shot, effort, noise, .. } = comparison;
            let reference = Reference { noise, effort, files };
            cameras.push(CameraReport { name: shot.name, motion: shot.motion, time: shot.end.time, reference, modes });
        }
        Ok((cameras, album))
    }
}

fn rows(
    studio: &mut Studio,
    comparison: &mut Comparison,
    candidates: &[Candidate],
    album: &mut Album,
    number: usize,
) -> Result<Vec<(String, Row)>, Failure> {
    let name = comparison.shot.name.clone();
    report::note(format_args!("camera {name:?}: timing and scoring"));
    let timings = comparison.time(studio, candidates, u32::MAX, report::progress("timing"))?;
    let mut progress = report::progress("scoring");
    let mut rows = Vec::new();
    for (candidate, timing) in candidates.iter().zip(timings) {
        progress(rows.len() as f64 / candidates.len() as f64);
        let (score, steadiness, pictures) = comparison.assess(studio, candidate)?;
        let files = album.add(number, &name, &candidate.stem(), &pictures)?;
        let summary = Summary { score, gi_ms: timing.gi_ms };
        rows.push((candidate.label(), Row { mode: candidate.mode().name(), summary, steadiness, files }));
    }
    Ok(rows)
}

fn warn_of_edges(comparison: &Comparison) {
    let (name, share) = (&comparison.shot.name, comparison.yardstick.judged_share());
    if share < LEAST_JUDGED_SHARE {
        log::warn!(
            "camera {name:?}: sharp edges leave only {:.0}% of the indirect light to judge; {MORE_CELLS}",
            100.0 * share
        );
    }
}

fn warn_of_noise(comparison: &Comparison) {
    if comparison.noise > MUCH_NOISE {
        log::warn!(
            "the reference has {:.0}% noise after {} samples, which inflates every error; allow it more \
             --reference-seconds or --reference-samples",
            100.0 * comparison.noise,
            comparison.effort.samples
        );
    }
}
