//! What measures and records the views.

use super::{Side, baseline::Baseline, error_map::ErrorMap, probe::Probe, profiler::Profiler, screenshot::Screenshot};

pub struct Instruments {
    pub error_map: Option<ErrorMap>,
    pub probe: Option<Probe>,
    /// The side whose extra over `off` is wanted.
    pub timed: Option<Side>,
    pub baseline: Baseline,
    pub screenshots: Vec<Screenshot>,
    pub profiler: Profiler,
}

impl Instruments {
    pub fn new() -> Self {
        let (baseline, profiler) = (Baseline::default(), Profiler::new());
        Self { error_map: None, probe: None, timed: None, baseline, screenshots: Vec::new(), profiler }
    }
}
