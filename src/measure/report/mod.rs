//! A comparison's results, as JSON, as text and as a web page.

mod album;
mod page;
mod table;

use serde::{Serialize, Serializer};

pub use album::{Album, Files, Pictures};

use super::{budget::Search, shot::Motion, statistics::mean, steadiness::Steadiness, truth::Effort, yardstick::Score};

/// Everything that a comparison measured. It displays as tables.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    pub scene: String,
    pub adapter: String,
    pub size: [u32; 2],
    pub frames: u32,
    pub cameras: Vec<CameraReport>,
    /// Over the cameras.
    #[serde(serialize_with = "as_object")]
    pub mean: Vec<(String, Summary)>,
    pub budget: Option<Search>,
}

/// The results of one shot.
#[derive(Clone, Debug, Serialize)]
pub struct CameraReport {
    pub name: String,
    pub motion: Motion,
    /// Scene time of the measured frame, in seconds.
    pub time: f64,
    pub reference: Reference,
    /// By label. Every camera has the same ones, in one order.
    #[serde(serialize_with = "as_object")]
    pub modes: Vec<(String, Row)>,
}

/// The truth of one shot.
#[derive(Clone, Debug, Serialize)]
pub struct Reference {
    /// The error that an exact picture would score against it.
    pub noise: f64,
    #[serde(flatten)]
    pub effort: Effort,
    pub files: Files,
}

/// One candidate in one shot.
#[derive(Clone, Debug, Serialize)]
pub struct Row {
    pub mode: &'static str,
    #[serde(flatten)]
    pub summary: Summary,
    #[serde(flatten)]
    pub steadiness: Steadiness,
    pub files: Files,
}

/// The figures that can be averaged over cameras.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Summary {
    #[serde(flatten)]
    pub score: Score,
    pub gi_ms: f64,
}

/// Each candidate's mean over the cameras.
pub fn means(cameras: &[CameraReport]) -> Vec<(String, Summary)> {
    let summarise = |(index, (label, _)): (usize, &(String, Row))| {
        let of = |figure: fn(&Summary) -> f64| {
            mean(&cameras.iter().map(|camera| figure(&camera.modes[index].1.summary)).collect::<Vec<_>>())
        };
        let score = Score {
            error: of(|each| each.score.error),
            energy: of(|each| each.score.energy),
            flip: of(|each| each.score.flip),
        };
        (label.clone(), Summary { score, gi_ms: of(|each| each.gi_ms) })
    };
    cameras.first().into_iter().flat_map(|camera| camera.modes.iter().enumerate()).map(summarise).collect()
}

fn as_object<T: Serialize, S: Serializer>(entries: &[(String, T)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(entries.iter().map(|(key, value)| (key, value)))
}
