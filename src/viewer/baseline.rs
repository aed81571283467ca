//! Times the present view without GI, to say what GI adds to a frame.

use glam::UVec2;

use super::pane::{Pane, Shot};
use crate::{
    cvar::{GiMode, Settings},
    gpu::FrameTiming,
    scene::Camera,
};

/// The view must rest this long first, so that flying and dragging cost nothing extra.
const RESTING_FRAMES: u32 = 8;
const MEASURED_FRAMES: usize = 9;

#[derive(Default)]
pub struct Baseline {
    /// The median GPU time of a frame with `gi.mode=off`, where the camera last rested.
    pub frame_ms: Option<f64>,
    subject: Option<(UVec2, Settings, u64)>,
    camera: Option<Camera>,
    rested: u32,
    /// Lives only while it is measured.
    pane: Option<Pane>,
}

impl Baseline {
    pub fn update(&mut self, shot: &mut Shot, size: UVec2, settings: &Settings) {
        let settings = super::variables::showing_final(settings.with_mode(GiMode::Off));
        let subject = Some((size, settings.clone(), shot.scene.id()));
        if subject != self.subject {
            *self = Self { subject, ..Self::default() };
        }
        // The first figure cannot wait for rest, since a file's camera may never stop.
        if self.camera.replace(shot.camera) != Some(shot.camera) && self.frame_ms.is_some() {
            (self.rested, self.pane) = (0, None);
        }
        self.rested = self.rested.saturating_add(1);
        if self.rested == RESTING_FRAMES {
            self.pane = Some(Pane::new(shot.renderer.gpu(), shot.camera));
        }
        let Some(pane) = &mut self.pane else { return };
        pane.collect_timings();
        if pane.timings.count() < MEASURED_FRAMES {
            pane.render(shot, size, settings, true);
        } else {
            self.frame_ms = Some(pane.timings.figures(FrameTiming::frame_ms).median);
            self.pane = None;
        }
    }
}
