//! All that the viewer shows, and one frame of it.

use std::{path::PathBuf, sync::Arc};

use glam::UVec2;

use super::{
    Host, Outcome, Side, Source, Start,
    baseline::Baseline,
    error_map::ErrorMap,
    exposure::SharedExposure,
    loader::Loading,
    log::{Log, Tone},
    navigation::Navigator,
    pacing::is_software,
    pane::{Pane, Shot},
    probe::Probe,
    profiler::Profiler,
    screenshot::Screenshot,
    shader_watch::ShaderWatch,
    text,
    variables::{Variables, showing_final},
};
use crate::{
    cvar::{CvarError, GiMode, Settings, vars},
    gpu::{Gpu, Readback},
    renderer::{RenderError, Renderer, View},
    scene::{Camera, Scene},
};

/// `view.scale` on an adapter that runs on the CPU.
const SOFTWARE_SCALE: f32 = 0.5;

pub struct Workbench {
    /// Of the picture, in pixels.
    pub size: UVec2,
    pub(super) host: Arc<dyn Host>,
    pub(super) options: Vec<(&'static str, PathBuf)>,
    pub(super) renderer: Renderer,
    pub(super) scene: Scene,
    pub(super) source: Source,
    pub(super) loading: Option<Loading>,
    pub(super) navigator: Navigator,
    /// The camera that the scene opened with.
    pub(super) home: Camera,
    /// In seconds of the animation.
    pub(super) time: f64,
    pub(super) playing: bool,
    pub(super) turned_own_sun: bool,

    pub(super) variables: Variables,
    /// A, and B while comparing.
    pub(super) panes: Vec<Pane>,
    /// As a share of the width.
    pub(super) divider: f32,
    pub(super) flipped: bool,
    pub(super) frozen: bool,
    /// Render one frame although frozen.
    pub(super) stepping: bool,
    pub(super) vsync: bool,
    pub(super) quitting: bool,

    pub(super) error_map: Option<ErrorMap>,
    pub(super) probe: Option<Probe>,
    /// The side whose extra over `off` is wanted.
    pub(super) timed: Option<Side>,
    pub(super) baseline: Baseline,
    pub(super) screenshots: Vec<Screenshot>,
    pub(super) profiler: Profiler,
    pub(super) log: Log,
    /// Text for the clipboard.
    pub(super) copied: Option<String>,
    pub(super) shader_error: Option<String>,
    /// Why pipeline files are not running.
    pub(super) pipeline_errors: Vec<String>,
    pub(super) shader_watch: Option<ShaderWatch>,
    shared_exposure: Option<SharedExposure>,
}

impl Workbench {
    pub fn new(start: Start) -> Self {
        let Start { host, renderer, scene, source, camera, mut settings, time, shaders, options } = start;
        let mut log = Log::default();
        if is_software(renderer.gpu()) && settings.chosen_value("view.scale").is_none() {
            settings.set(vars::VIEW_SCALE, SOFTWARE_SCALE).expect("the scale is in range");
            log.add(Tone::Note, format!("This adapter runs on the CPU, so view.scale starts at {SOFTWARE_SCALE}"));
        }
        let watch = |folder| ShaderWatch::new(folder).map_err(|error| log.add(Tone::Error, error)).ok();
        Self {
            size: UVec2::ONE,
            shader_watch: shaders.and_then(watch),
            navigator: Navigator::new(&scene, camera),
            home: camera,
            panes: vec![Pane::new(renderer.gpu(), camera)],
            variables: Variables::new(settings),
            loading: None,
            playing: true,
            turned_own_sun: false,
            divider: 0.5,
            flipped: false,
            frozen: false,
            stepping: false,
            vsync: true,
            quitting: false,
            error_map: None,
            probe: None,
            timed: None,
            baseline: Baseline::default(),
            screenshots: Vec::new(),
            profiler: Profiler::new(),
            copied: None,
            shader_error: None,
            pipeline_errors: Vec::new(),
            shared_exposure: None,
            host,
            options,
            renderer,
            scene,
            source,
            time,
            log,
        }
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// `None` for B unless the two are being compared.
    pub fn view(&self, side: Side) -> Option<&View> {
        self.panes.get(side as usize).map(|pane| &pane.view)
    }

    /// The values in force on a side.
    pub fn settings(&self, side: Side) -> Settings {
        self.variables.of(side)
    }

    /// The mode that a side is set to, or the one that runs in its place.
    pub(super) fn mode(&self, side: Side) -> GiMode {
        let asked = self.variables.of(side).get(vars::GI_MODE);
        self.view(side).filter(|view| view.settings.get(vars::GI_MODE) == asked).map_or(asked, View::running_mode)
    }

    /// What to draw for a side: its heat map if it has one, else its picture.
    pub fn picture(&self, side: Side) -> Option<&wgpu::Texture> {
        let rendered = self.panes.get(side as usize)?.rendered.as_ref()?;
        Some(
            self.error_map.as_ref().and_then(|map| map.sides[side as usize].heat.as_ref()).unwrap_or(&rendered.picture),
        )
    }

    /// A side's error against the reference, while the error map is on and the camera rests.
    pub fn error(&self, side: Side) -> Option<f32> {
        self.error_map.as_ref()?.sides[side as usize].error
    }

    /// Whether a scene is loading or a screenshot is on its way.
    pub fn is_busy(&self) -> bool {
        self.loading.is_some() || !self.screenshots.is_empty()
    }

    /// The sides on show, from left to right.
    pub(super) fn sides(&self) -> &'static [Side] {
        match (self.is_comparing(), self.flipped) {
            (false, _) => &[Side::A],
            (true, false) => &[Side::A, Side::B],
            (true, true) => &[Side::B, Side::A],
        }
    }

    pub(super) fn is_comparing(&self) -> bool {
        self.panes.len() > 1
    }

    pub(super) fn set_comparing(&mut self, on: bool) {
        if !on {
            self.panes.truncate(1);
            self.shared_exposure = None;
        } else if !self.is_comparing() {
            self.panes.push(Pane::new(self.renderer.gpu(), self.navigator.camera));
            self.shared_exposure = Some(SharedExposure::new(&mut self.renderer));
        }
    }

    /// The path tracer starts over whenever anything moves, so time stands still for it.
    pub(super) fn is_tracing(&self) -> bool {
        self.error_map.is_some() || self.panes.iter().any(Pane::is_progressive)
    }

    pub(super) fn aspect(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }

    pub(super) fn look_from(&mut self, camera: Camera) {
        self.navigator = Navigator::new(&self.scene, camera).with_speed(self.navigator.speed);
        self.reset_history();
    }

    pub(super) fn reset_history(&mut self) {
        let reference = self.error_map.as_mut().map(|map| &mut map.reference);
        for pane in self.panes.iter_mut().chain(reference) {
            pane.view.cut();
            pane.invalidate();
        }
    }

    pub(super) fn seek(&mut self, seconds: f64) {
        self.time = seconds;
        self.scene.set_time(seconds);
    }

    /// Changes a side's variables, unless the result cannot be rendered.
    pub(super) fn edit(&mut self, side: Side, change: impl FnOnce(&mut Settings) -> Result<(), CvarError>) -> Outcome {
        let mut variables = self.variables.clone();
        change(variables.own_mut(side)).map_err(text)?;
        let (before, after) = (self.variables.of(side), variables.of(side));
        self.scene.illumination(&after).map_err(text)?;
        let wanted = after.get(vars::VIEW_SHOW);
        // A view knows its buffers only for the mode that it last ran.
        let mode = after.get(vars::GI_MODE);
        let view = self.view(side).filter(|view| view.settings.get(vars::GI_MODE) == mode);
        let known: Vec<String> = view.into_iter().flat_map(View::buffers).map(String::from).collect();
        let exists =
            wanted == "final" || known.is_empty() || known.iter().any(|name| name.eq_ignore_ascii_case(&wanted));
        if !exists && wanted != before.get(vars::VIEW_SHOW) {
            return Err(text(RenderError::NoSuchBuffer { wanted, known }));
        }
        self.variables = variables;
        if side == Side::B {
            self.set_comparing(true);
        }
        Ok(String::new())
    }

    /// Records the frame that comes `seconds` after the last. It neither submits nor waits.
    pub fn render(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) {
        puffin::profile_function!();
        self.take_in_finished_work();
        let running = std::mem::take(&mut self.stepping) || !self.frozen;
        if running {
            self.advance(if self.frozen { 1.0 / 60.0 } else { seconds });
        }
        self.render_views(encoder, running);
        self.variables.adopt_declarations(&self.panes[0].view.settings);
        self.leave_missing_buffers();
        self.read_back(encoder);
    }

    /// Ends the profiler's frame. No profiler scope may be open.
    pub fn end_frame(&mut self) {
        self.profiler.new_frame();
    }

    fn advance(&mut self, seconds: f64) {
        let duration = self.scene.duration();
        let turns = self.panes.iter().any(|pane| pane.view.settings.get(vars::TURNTABLE) != 0.0);
        if (duration > 0.0 || turns) && self.playing && !self.is_tracing() {
            self.seek(if turns { self.time + seconds } else { (self.time + seconds).rem_euclid(duration) });
        }
        self.scene.advance();
        self.navigator.follow(&self.scene);
    }

    fn render_views(&mut self, encoder: &mut wgpu::CommandEncoder, running: bool) {
        let camera = self.navigator.camera;
        let shot = &mut Shot { renderer: &mut self.renderer, encoder, scene: &mut self.scene, camera };
        if let Some(map) = &mut self.error_map {
            map.trace(shot, self.size, self.variables.own(Side::A), running);
        }
        for (pane, side) in self.panes.iter_mut().zip(Side::BOTH) {
            pane.collect_timings().iter().for_each(|timing| self.profiler.add_gpu_frame(side, timing));
            let settings = self.variables.of(side);
            if running && self.timed == Some(side) && !pane.view.memory.lacks_timestamps() {
                self.baseline.update(shot, self.size, &settings);
            }
            pane.render(
                shot,
                self.size,
                if self.error_map.is_some() { showing_final(settings) } else { settings },
                running,
            );
            if side == Side::A {
                pane.lock.update(shot, &pane.view, self.variables.own_mut(side));
            }
            if let (Some(map), Some(rendered)) = (&mut self.error_map, &pane.rendered)
                && let Err(error) = map.measure(shot, side, rendered)
            {
                self.log.add(Tone::Error, text(error));
                self.error_map = None;
            }
        }
    }

    /// A buffer of one mode may be absent in the next.
    fn leave_missing_buffers(&mut self) {
        for (pane, side) in self.panes.iter_mut().zip(Side::BOTH) {
            if let Some(error) = pane.failure.take_if(|error| matches!(error, RenderError::NoSuchBuffer { .. })) {
                self.log.add(Tone::Error, text(error));
                self.variables.own_mut(side).set(vars::VIEW_SHOW, "final".into()).expect("any name is in range");
            }
        }
    }

    fn read_back(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let device = self.gpu().device.clone();
        if let (Some(shared), [a, b]) = (&mut self.shared_exposure, self.panes.as_mut_slice()) {
            shared.update(&device, encoder, &a.view);
            b.exposure = shared.stops.filter(|_| self.variables.own(Side::B).chosen_value("exposure.auto").is_none());
        }
        if let Some(probe) = &mut self.probe
            && let Some((side, at)) = probe.target
            && let Some(rendered) = self.panes.get(side as usize).and_then(|pane| pane.rendered.as_ref())
        {
            probe.update(&device, encoder, rendered, at);
        }
        let pictures: Vec<_> = self.sides().iter().filter_map(|&side| self.picture(side).cloned()).collect();
        for screenshot in &mut self.screenshots {
            let read = || pictures.iter().map(|picture| Readback::start(&device, encoder, picture)).collect();
            screenshot.capture(read, self.divider);
        }
    }
}
