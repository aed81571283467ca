//! Measures candidates against the truth of one shot.

use serde::Serialize;

use super::{
    MeasureError,
    bench::{Bench, Figures},
    candidate::Candidate,
    pictures::{combine, subtract},
    report::Pictures,
    shot::{Motion, Shot, Studio},
    statistics::mean,
    truth::{Effort, Truth},
    yardstick::{Cells, Score, Yardstick},
};
use crate::{
    cvar::{GiMode, Settings},
    renderer::{Radiance, View},
};

/// Flicker is the mean change over this many last frames.
const FLICKER_FRAMES: u32 = 8;
/// A picture has settled once its added light stays within this share of the last frame's. Its error would not tell:
/// a mode that adds little light has nearly the same error however noisy it is.
const SETTLED_WITHIN: f64 = 0.1;
/// Reading every frame back would take far longer than rendering, so each one read is this much later than the last.
const STOP_SPACING: f64 = 1.15;
/// As many views as are timed in turn. Each holds its own history.
const VIEWS_AT_ONCE: usize = 7;
/// Variables with these prefixes leave `gi.mode=off` as it is.
const GI_GROUPS: [&str; 4] = ["gi.", "ssgi.", "hybrid.", "reference."];

/// How a mode behaves while nothing moves.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Steadiness {
    pub still_error: f64,
    /// The change in added light from one frame to the next, as a share of true indirect light. `None` for one frame.
    pub flicker: Option<f64>,
    /// `None` if the light was still changing in the second half of the frames.
    pub settle_frames: Option<u32>,
}

/// The pictures of some frames of a shot.
#[derive(Clone)]
struct Film {
    stops: Vec<Cells>,
    last: Radiance,
}

/// A film without GI, and what it was made with.
struct Baseline {
    settings: Settings,
    motion: Motion,
    film: Film,
}

/// A shot and its truth.
pub struct Comparison {
    pub shot: Shot,
    pub effort: Effort,
    /// The error that an exact picture would score against this truth.
    pub noise: f64,
    yardstick: Yardstick,
    direct: Radiance,
    /// The latest for each motion. Most candidates share them.
    baselines: Vec<Baseline>,
}

impl Comparison {
    /// Also returns the truth's pictures, whose error map shows its noise. `None` if the shot has no indirect light.
    pub fn new(shot: Shot, truth: Truth) -> Option<(Self, Pictures)> {
        let Truth { direct, indirect, half, effort } = truth;
        let yardstick = Yardstick::new(&direct, &indirect)?;
        let half = yardstick.cells(&half);
        let pictures = pictures(&yardstick, &combine(&direct, &indirect, |a, b| a + b), &indirect, &half);
        Some((Self { shot, effort, noise: yardstick.error(&half), yardstick, direct, baselines: Vec::new() }, pictures))
    }

    /// Times candidates as `ssgi bench` does, over at most `most_frames`.
    pub fn time(
        &self,
        studio: &mut Studio,
        candidates: &[Candidate],
        most_frames: u32,
        mut progress: impl FnMut(f64),
    ) -> Result<Vec<Figures>, MeasureError> {
        let bench = Bench { frames: self.shot.frames().min(most_frames), sway: true, time: self.shot.end.time };
        let mut figures = Vec::new();
        for group in candidates.chunks(VIEWS_AT_ONCE) {
            let view =
                |each: &Candidate| View::new(studio.size, self.shot.end.camera).with_settings(each.settings.clone());
            let mut views: Vec<_> = group.iter().map(view).collect();
            let done = figures.len() as f64;
            let progress = |share| progress((done + share * group.len() as f64) / candidates.len() as f64);
            studio.jump_to(bench.time);
            figures.extend(bench.run(studio.offscreen, studio.scene, &mut views, progress)?);
        }
        Ok(figures)
    }

    /// The error alone, which is quick.
    pub fn error(&mut self, studio: &mut Studio, candidate: &Candidate) -> Result<f64, MeasureError> {
        let (_, added) = self.added_light(studio, &self.shot.clone(), candidate, &[])?;
        Ok(self.yardstick.error(&self.yardstick.cells(&added.last)))
    }

    /// Every figure but the time, and the pictures.
    pub fn assess(
        &mut self,
        studio: &mut Studio,
        candidate: &Candidate,
    ) -> Result<(Score, Steadiness, Pictures), MeasureError> {
        let stops = stops(self.shot.frames());
        let (mut image, mut added) = self.added_light(studio, &self.shot.held(), candidate, &stops)?;
        let steadiness = steadiness(&self.yardstick, &stops, &added.stops);
        // Motion would restart `reference` in every frame.
        if self.shot.motion != Motion::Still && candidate.mode() != GiMode::Reference {
            (image, added) = self.added_light(studio, &self.shot.clone(), candidate, &[])?;
        }
        let cells = self.yardstick.cells(&added.last);
        Ok((self.yardstick.score(&image, &cells)?, steadiness, pictures(&self.yardstick, &image, &added.last, &cells)))
    }

    /// Returns the last picture, and the light that GI added to it and at the stops.
    fn added_light(
        &mut self,
        studio: &mut Studio,
        shot: &Shot,
        candidate: &Candidate,
        stops: &[u32],
    ) -> Result<(Radiance, Film), MeasureError> {
        let plain = match candidate.mode() {
            // A path tracer makes its own direct light, so the rasteriser's faults must not count against it.
            GiMode::Reference => {
                Film { stops: vec![self.yardstick.direct().clone(); stops.len()], last: self.direct.clone() }
            }
            _ => self.baseline(studio, shot, without_gi(&candidate.settings)?, stops)?,
        };
        let film = match candidate.mode() {
            GiMode::Off => plain.clone(),
            _ => self.film(studio, shot, &candidate.settings, stops)?,
        };
        let stops = film.stops.iter().zip(&plain.stops).map(|(lit, plain)| lit.minus(plain)).collect();
        let last = subtract(&film.last, &plain.last);
        Ok((film.last, Film { stops, last }))
    }

    fn baseline(
        &mut self,
        studio: &mut Studio,
        shot: &Shot,
        settings: Settings,
        stops: &[u32],
    ) -> Result<Film, MeasureError> {
        let serves = |known: &&Baseline| {
            known.motion == shot.motion && known.settings == settings && known.film.stops.len() >= stops.len()
        };
        if let Some(known) = self.baselines.iter().find(serves) {
            return Ok(known.film.clone());
        }
        let film = self.film(studio, shot, &settings, stops)?;
        self.baselines.retain(|known| known.motion != shot.motion);
        self.baselines.push(Baseline { settings, motion: shot.motion, film: film.clone() });
        Ok(film)
    }

    fn film(&self, studio: &mut Studio, shot: &Shot, settings: &Settings, stops: &[u32]) -> Result<Film, MeasureError> {
        let mut cells = Vec::new();
        let last = studio.film(shot, settings, stops, |image| cells.push(self.yardstick.cells(image)))?;
        Ok(Film { stops: cells, last })
    }
}

fn without_gi(settings: &Settings) -> Result<Settings, MeasureError> {
    let mut plain = settings.clone();
    for (declaration, _) in settings.chosen() {
        if GI_GROUPS.iter().any(|group| declaration.name.starts_with(group)) {
            plain.reset(&declaration.name)?;
        }
    }
    Ok(plain.with_mode(GiMode::Off))
}

fn pictures(yardstick: &Yardstick, image: &Radiance, indirect: &Radiance, judged: &Cells) -> Pictures {
    Pictures {
        picture: yardstick.tone.picture(image),
        indirect: yardstick.tone.picture(indirect),
        error: yardstick.error_map(judged),
    }
}

/// The numbers of the frames to read: ever fewer, and then each of the last.
fn stops(frames: u32) -> Vec<u32> {
    let tail = frames.saturating_sub(FLICKER_FRAMES).max(1);
    let spaced =
        std::iter::successors(Some(1), |&frame| Some((frame + 1).max((f64::from(frame) * STOP_SPACING) as u32)));
    spaced.take_while(|&frame| frame < tail).chain(tail..=frames).collect()
}

fn steadiness(yardstick: &Yardstick, stops: &[u32], added: &[Cells]) -> Steadiness {
    let last = &added[added.len() - 1];
    let last_pairs = added.windows(2).rev().take(FLICKER_FRAMES as usize);
    let changes: Vec<f64> = last_pairs.map(|pair| yardstick.amount(&pair[0].minus(&pair[1]))).collect();
    let limit = SETTLED_WITHIN * yardstick.amount(last);
    let near: Vec<bool> = added.iter().map(|cells| yardstick.amount(&cells.minus(last)) <= limit).collect();
    Steadiness {
        still_error: yardstick.error(last),
        flicker: (!changes.is_empty()).then(|| mean(&changes)),
        settle_frames: settle_frames(stops, &near),
    }
}

/// The stop from which all are near the last. Late frames are near it anyway, so those prove nothing.
fn settle_frames(stops: &[u32], near: &[bool]) -> Option<u32> {
    let (&first, _) = stops.iter().zip(near).rev().take_while(|&(_, &near)| near).last()?;
    (2 * first <= *stops.last()?).then_some(first)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stops_ascend_from_the_first_frame_and_end_on_consecutive_ones() {
        assert_eq!((stops(1), stops(3)), (vec![1], vec![1, 2, 3]));
        let many = stops(4000);
        assert!(many.len() < 100 && many.is_sorted_by(|a, b| a < b));
        assert!(many.starts_with(&[1, 2, 3]) && many.ends_with(&Vec::from_iter(3992..=4000)));
    }

    #[test]
    fn a_picture_settles_when_it_stays_near_the_last() {
        let stops = [1, 2, 4, 8, 16];
        assert_eq!(settle_frames(&stops, &[false, true, false, true, true]), Some(8));
        assert_eq!(settle_frames(&stops, &[true; 5]), Some(1));
        assert_eq!(settle_frames(&stops, &[false, false, false, false, true]), None);
    }
}
