//! Measures candidates against the truth of one shot.

use super::{
    MeasureError,
    bench::{Bench, Figures},
    candidate::Candidate,
    pictures::{combine, subtract},
    report::Pictures,
    shot::{Motion, Shot, Studio},
    steadiness::{Steadiness, steadiness, stops},
    truth::{Effort, Truth},
    yardstick::{Cells, Score, Yardstick},
};
use crate::{
    cvar::{GiMode, Settings},
    renderer::{Radiance, View},
};

/// As many views as are timed in turn. Each holds its own history.
const VIEWS_AT_ONCE: usize = 7;
/// Variables with these prefixes leave `gi.mode=off` as it is.
const GI_GROUPS: [&str; 4] = ["gi.", "ssgi.", "hybrid.", "reference."];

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
    pub yardstick: Yardstick,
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
