//! One view in the window, with its latest picture and its timings.

use glam::UVec2;

use super::{exposure_lock::ExposureLock, pacing::Pacing, timings::Timings};
use crate::{
    cvar::{GiMode, Settings, vars},
    gpu::{FrameTiming, Gpu},
    renderer::{RenderError, Rendered, Renderer, View},
    scene::{Camera, Scene},
};

/// What the views of one frame are rendered with.
pub struct Shot<'a> {
    pub renderer: &'a mut Renderer,
    pub encoder: &'a mut wgpu::CommandEncoder,
    pub scene: &'a mut Scene,
    pub camera: Camera,
}

pub struct Pane {
    pub view: View,
    pub rendered: Option<Rendered>,
    pub timings: Timings,
    /// Why the latest frame failed. It is not tried again until something changes.
    pub failure: Option<RenderError>,
    /// Stops that take the place of automatic exposure.
    pub exposure: Option<f32>,
    pub lock: ExposureLock,
    /// The size, settings and scene of the latest attempt.
    asked: Option<(UVec2, Settings, u64)>,
    pacing: Pacing,
}

impl Pane {
    /// Every pane's view has the name of `ssgi render`'s, so that the same pipelines run in it.
    pub fn new(gpu: &Gpu, camera: Camera) -> Self {
        Self {
            view: View::new(UVec2::ONE, camera),
            rendered: None,
            timings: Timings::default(),
            failure: None,
            exposure: None,
            lock: ExposureLock::default(),
            asked: None,
            pacing: Pacing::new(gpu),
        }
    }

    pub fn is_progressive(&self) -> bool {
        self.view.settings.get(vars::GI_MODE) == GiMode::Reference
    }

    /// Makes the next frame happen even if the view is frozen or has failed.
    pub fn invalidate(&mut self) {
        self.asked = None;
    }

    /// Records a frame if `running`, or if the size, the settings or the scene have changed.
    pub fn render(&mut self, shot: &mut Shot, size: UVec2, settings: Settings, running: bool) {
        let asked = Some((size, settings.clone(), shot.scene.id()));
        if asked != self.asked {
            self.timings.restart();
        } else if !running || self.failure.is_some() {
            return;
        }
        self.asked = asked;
        (self.view.size, self.view.camera, self.view.settings) = (size, shot.camera, settings);
        if self.is_progressive() {
            self.pace();
        }
        self.fix_exposure();
        match shot.renderer.render(shot.encoder, shot.scene, &mut self.view) {
            Ok(rendered) => {
                (self.rendered, self.failure) = (Some(rendered), None);
                self.timings.expect();
            }
            Err(error) => self.failure = Some(error),
        }
    }

    /// Takes in the timings that have come back, and returns them.
    pub fn collect_timings(&mut self) -> Vec<FrameTiming> {
        let arrived = self.view.memory.take_timings();
        for timing in &arrived {
            if self.timings.add(timing) && self.is_progressive() {
                self.pacing.observe(self.view.size, timing);
            }
        }
        arrived
    }

    fn fix_exposure(&mut self) {
        let settings = &mut self.view.settings;
        if let Some(stops) = self.exposure.filter(|_| settings.get(vars::EXPOSURE_AUTO))
            && settings.set(vars::EXPOSURE_BIAS, stops + settings.get(vars::EXPOSURE_BIAS)).is_ok()
        {
            settings.set(vars::EXPOSURE_AUTO, false).expect("a bool is in range");
        }
    }

    fn pace(&mut self) {
        if self.view.memory.lacks_timestamps() {
            self.pacing.observe_clock(self.view.size);
        }
        if self.view.settings.chosen_value("reference.slices").is_none() {
            let slices = self.pacing.slices(self.view.size);
            self.view.settings.set(vars::REFERENCE_SLICES, slices).expect("pacing keeps within the range");
        }
    }
}
