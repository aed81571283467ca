//! All that the viewer shows, and one frame of it.

use std::sync::Arc;

use glam::UVec2;

use super::{
    Host, Outcome, Side, Start,
    cameras::Cameras,
    clock::Clock,
    document::Document,
    editor::Editor,
    instruments::Instruments,
    log::{Log, Tone},
    navigation::Navigator,
    pacing::is_software,
    pane::{Pane, Shot},
    requests::Requests,
    shaders::Shaders,
    text,
    variables::{Variables, showing_final},
    views::Views,
};
use crate::{
    cvar::{GiMode, Settings, vars},
    gpu::{Gpu, Readback},
    renderer::{RenderError, Renderer, View},
    scene::{Camera, Scene},
    setup::Declared,
};

/// `view.scale` on an adapter that runs on the CPU.
const SOFTWARE_SCALE: f32 = 0.5;

pub struct Workbench {
    /// Of the picture, in pixels.
    pub size: UVec2,
    pub(super) host: Arc<dyn Host>,
    pub(super) renderer: Renderer,
    pub(super) scene: Scene,
    pub(super) document: Document,
    pub(super) editor: Editor,
    pub(super) cameras: Cameras,
    pub(super) clock: Clock,
    pub(super) variables: Variables,
    pub(super) views: Views,
    pub(super) instruments: Instruments,
    pub(super) shaders: Shaders,
    pub(super) requests: Requests,
    pub(super) log: Log,
}

impl Workbench {
    pub fn new(start: Start) -> Self {
        let Start { host, renderer, mut scene, source, pipelines, setup, camera, settings, time, shaders } = start;
        let mut log = Log::default();
        scene.rebuild_in_background();
        scene.lost_edits().for_each(|line| log.add(Tone::Error, line));
        let mut document = Document::new(source, pipelines);
        document.watch(scene.asset(), false, &mut log);
        let mut bench = Self {
            size: UVec2::ONE,
            editor: Editor::default(),
            cameras: Cameras::new(&scene, camera),
            clock: Clock::new(time),
            variables: Variables::new(settings),
            views: Views::new(&renderer, camera),
            instruments: Instruments::new(),
            shaders: Shaders::new(shaders, &mut log),
            requests: Requests::default(),
            host,
            renderer,
            scene,
            document,
            log,
        };
        bench.spare_software();
        if let Some((path, setup)) = setup {
            let taken = bench.variables.take_up(&setup, &Declared::new(&bench.document.pipelines));
            bench.log.unless_failed(taken);
            bench.take_up(Some(path), &setup);
        }
        bench
    }

    /// Lowers `view.scale` on an adapter that runs on the CPU, unless the user has set it.
    pub(super) fn spare_software(&mut self) {
        let settings = self.variables.own_mut(Side::A);
        if is_software(self.renderer.gpu()) && settings.chosen_value("view.scale").is_none() {
            settings.set(vars::VIEW_SCALE, SOFTWARE_SCALE).expect("the scale is in range");
            self.log.add(Tone::Note, format!("This adapter runs on the CPU, so view.scale starts at {SOFTWARE_SCALE}"));
        }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn gpu(&self) -> &Gpu {
        self.renderer.gpu()
    }

    /// `None` for B unless the two are being compared.
    pub fn view(&self, side: Side) -> Option<&View> {
        self.views.panes.get(side as usize).map(|pane| &pane.view)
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
        let rendered = self.views.panes.get(side as usize)?.rendered.as_ref()?;
        Some(
            self.instruments
                .error_map
                .as_ref()
                .and_then(|map| map.sides[side as usize].heat.as_ref())
                .unwrap_or(&rendered.picture),
        )
    }

    /// A side's error against the reference, while the error map is on and the camera rests.
    pub fn error(&self, side: Side) -> Option<f32> {
        self.instruments.error_map.as_ref()?.sides[side as usize].error
    }

    /// Whether a scene is loading, its BVH is being built anew, or a screenshot is on its way.
    pub fn is_busy(&self) -> bool {
        self.document.loading.is_some() || self.scene.is_rebuilding() || !self.instruments.screenshots.is_empty()
    }

    /// The path tracer starts over whenever anything moves, so time stands still for it.
    pub(super) fn is_tracing(&self) -> bool {
        self.instruments.error_map.is_some() || self.views.panes.iter().any(Pane::is_progressive)
    }

    fn has_turntable(&self) -> bool {
        self.views.sides().iter().any(|&side| self.variables.of(side).get(vars::TURNTABLE) != 0.0)
    }

    /// Whether the picture depends on the time.
    pub(super) fn is_animated(&self) -> bool {
        self.scene.animation().is_some() || self.has_turntable()
    }

    /// Where side A is seen from in the scene's own space, which a turntable carries the camera round.
    pub(super) fn seen_from(&self) -> Camera {
        self.scene.staged_camera(self.cameras.navigator.camera, &self.scene.staging(self.variables.own(Side::A)))
    }

    pub(super) fn aspect(&self) -> f32 {
        self.size.x as f32 / self.size.y as f32
    }

    pub(super) fn look_from(&mut self, camera: Camera) {
        self.cameras.navigator = Navigator::new(&self.scene, camera).with_speed(self.cameras.navigator.speed);
        self.reset_history();
    }

    pub(super) fn reset_history(&mut self) {
        let reference = self.instruments.error_map.as_mut().map(|map| &mut map.reference);
        for pane in self.views.panes.iter_mut().chain(reference) {
            pane.view.cut();
            pane.invalidate();
        }
    }

    /// Changes a side's variables, unless the result cannot be rendered.
    pub(super) fn adjust<E: std::fmt::Display>(
        &mut self,
        side: Side,
        change: impl FnOnce(&mut Settings) -> Result<(), E>,
    ) -> Outcome {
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
            self.views.set_comparing(true, &mut self.renderer);
        }
        Ok(String::new())
    }

    /// Records the frame that comes `seconds` after the last. It neither submits nor waits.
    pub fn render(&mut self, encoder: &mut wgpu::CommandEncoder, seconds: f64) {
        puffin::profile_function!();
        self.take_in_finished_work();
        if self.views.preparing.take().is_some() {
            return;
        }
        let (held, turns) = (self.is_tracing(), self.has_turntable());
        let running = self.clock.tick(&mut self.scene, seconds, held, turns);
        if running {
            self.scene.advance();
            self.cameras.navigator.follow(&self.scene);
        }
        self.render_views(encoder, running);
        self.variables.adopt_declarations(&self.views.panes[0].view.settings);
        self.leave_missing_buffers();
        if self.views.building().is_none() {
            self.read_back(encoder);
        }
    }

    /// Ends the profiler's frame. No profiler scope may be open.
    pub fn end_frame(&mut self) {
        self.instruments.profiler.new_frame();
    }

    fn take_in_finished_work(&mut self) {
        for screenshot in self.instruments.screenshots.extract_if(.., |screenshot| screenshot.poll(&self.host)) {
            self.log.report(screenshot.finish());
        }
        self.take_in_scenes();
        self.reload_shaders();
        self.reload_pipelines();
    }

    /// Holds the next frame back if it would be the first of a mode, and returns that mode.
    pub(super) fn announce_new_mode(&mut self) -> Option<GiMode> {
        let shown = self.views.sides().iter().map(|&side| self.variables.of(side).get(vars::GI_MODE));
        self.views.expect(shown.chain(self.instruments.error_map.is_some().then_some(GiMode::Reference)));
        self.views.preparing
    }

    fn render_views(&mut self, encoder: &mut wgpu::CommandEncoder, running: bool) {
        let camera = self.cameras.navigator.camera;
        let shot = &mut Shot { renderer: &mut self.renderer, encoder, scene: &mut self.scene, camera };
        if let Some(map) = &mut self.instruments.error_map {
            map.trace(shot, self.size, self.variables.own(Side::A), running);
        }
        for (pane, side) in self.views.panes.iter_mut().zip(Side::BOTH) {
            pane.collect_timings().iter().for_each(|timing| self.instruments.profiler.add_gpu_frame(side, timing));
            let settings = self.variables.of(side);
            if running && self.instruments.timed == Some(side) && !pane.view.memory.lacks_timestamps() {
                self.instruments.baseline.update(shot, self.size, &settings);
            }
            pane.render(
                shot,
                self.size,
                if self.instruments.error_map.is_some() { showing_final(settings) } else { settings },
                running,
            );
            if side == Side::A {
                pane.lock.update(shot, &pane.view, self.variables.own_mut(side));
            }
            if let (Some(map), Some(rendered)) = (&mut self.instruments.error_map, &pane.rendered)
                && let Err(error) = map.measure(shot, side, rendered)
            {
                self.log.add(Tone::Error, text(error));
                self.instruments.error_map = None;
            }
        }
    }

    /// A buffer of one mode may be absent in the next.
    fn leave_missing_buffers(&mut self) {
        for (pane, side) in self.views.panes.iter_mut().zip(Side::BOTH) {
            if let Some(error) = pane.failure.take_if(|error| matches!(error, RenderError::NoSuchBuffer { .. })) {
                self.log.add(Tone::Error, text(error));
                self.variables.own_mut(side).set(vars::VIEW_SHOW, "final".into()).expect("any name is in range");
            }
        }
    }

    fn read_back(&mut self, encoder: &mut wgpu::CommandEncoder) {
        let device = self.gpu().device.clone();
        self.views.share_exposure(
            &device,
            encoder,
            self.variables.own(Side::B).chosen_value("exposure.auto").is_none(),
        );
        if let Some(probe) = &mut self.instruments.probe
            && let Some((side, at)) = probe.target
            && let Some(rendered) = self.views.panes.get(side as usize).and_then(|pane| pane.rendered.as_ref())
        {
            probe.update(&device, encoder, rendered, at);
        }
        let pictures: Vec<_> = self.views.sides().iter().filter_map(|&side| self.picture(side).cloned()).collect();
        for screenshot in &mut self.instruments.screenshots {
            let read = || pictures.iter().map(|picture| Readback::start(&device, encoder, picture)).collect();
            screenshot.capture(read, self.views.divider);
        }
    }
}
