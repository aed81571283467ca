//! One view in the window, with its latest picture and its timings.

use glam::UVec2;

use super::{exposure_lock::ExposureLock, pacing::trace_budget_ms, timings::Timings};
use crate::{
    cvar::{GiMode, Settings, vars},
    gpu::{BuildProgress, FrameTiming, Gpu},
    graph::GraphError,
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
    /// Set while its frames wait for shaders.
    pub building: Option<BuildProgress>,
    /// Stops that take the place of automatic exposure.
    pub exposure: Option<f32>,
    pub lock: ExposureLock,
    /// The size, settings and scene of the latest attempt.
    asked: Option<(UVec2, Settings, u64)>,
}

impl Pane {
    /// Every pane's view has the name of `ssgi render`'s, so that the same pipelines run in it.
    pub fn new(gpu: &Gpu, camera: Camera) -> Self {
        let mut view = View::new(UVec2::ONE, camera);
        view.memory.sweep.budget_ms = Some(trace_budget_ms(gpu));
        Self {
            view,
            rendered: None,
            timings: Timings::default(),
            failure: None,
            building: None,
            exposure: None,
            lock: ExposureLock::default(),
            asked: None,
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
        self.fix_exposure();
        self.building = None;
        match shot.renderer.render(shot.encoder, shot.scene, &mut self.view) {
            Ok(rendered) => {
                (self.rendered, self.failure) = (Some(rendered), None);
                self.timings.expect();
            }
            Err(RenderError::Graph(GraphError::Building(progress))) => {
                (self.building, self.failure, self.asked) = (Some(progress), None, None);
            }
            Err(error) => self.failure = Some(error),
        }
    }

    /// Takes in the timings that have come back, and returns them.
    pub fn collect_timings(&mut self) -> Vec<FrameTiming> {
        let arrived = self.view.memory.take_timings();
        for timing in &arrived {
            self.timings.add(timing);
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
}
