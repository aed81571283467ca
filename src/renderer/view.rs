//! One picture of a scene over time: its camera, settings and history.

use std::collections::HashSet;

use glam::{DAffine3, UVec2, Vec2};

use super::RenderError;
use crate::{
    cvar::{AaMode, FloorMode, GiMode, Settings, vars},
    frame::{Eye, ViewInfo},
    gi::{Mode, Moment, Timeline},
    graph::{Name, ViewMemory},
    passes::{shadows::most_shadowed, stage::Calm, taa::jitter, tonemap::METERING},
    scene::{Camera, Illumination, Scene, TextureDetail},
};

/// A view. Change its fields freely between frames; dropping it frees its history.
#[derive(Debug)]
pub struct View {
    /// For extensions to tell views apart.
    pub name: String,
    /// In pixels.
    pub size: UVec2,
    pub camera: Camera,
    pub settings: Settings,
    /// The place in time of pipelines' image sequences. `None` counts the frames since the last fresh start.
    pub picture_number: Option<i64>,
    /// Where noise and jitter begin at a fresh start. Two runs that reach a picture on the same turn have the same noise.
    pub first_turn: u32,
    /// History, timings and memory use.
    pub memory: ViewMemory,
    pub(super) buffers: Vec<Name>,
    last: Option<FrameStart>,
    timeline: Timeline,
    warned: HashSet<String>,
}

/// All that is decided about a frame before its passes are declared.
#[derive(Clone, Debug)]
pub(super) struct FrameStart {
    pub info: ViewInfo,
    /// The view's, unless the scene cannot be traced.
    pub settings: Settings,
    pub illumination: Illumination,
    /// The picture's size. `info` has the size that is rendered.
    pub size: UVec2,
    pub anti_aliased: bool,
    pub traced: Option<TextureDetail>,
    /// How far the sky has turned since the last frame, in radians.
    pub sky_turned: f32,
    /// The frames since the camera, the scene or its light last changed.
    calm_frames: u32,
    scene_id: u64,
    scene_revisions: (u64, u64),
}

impl FrameStart {
    pub fn mip_bias(&self) -> f32 {
        if self.anti_aliased { (self.info.size.y as f32 / self.size.y as f32).log2() - 1.0 } else { 0.0 }
    }

    pub fn calm(&self) -> Calm {
        Calm { frames: self.calm_frames, is_progressive: self.is_progressive() }
    }

    fn is_progressive(&self) -> bool {
        self.settings.get(vars::GI_MODE) == GiMode::Reference
    }
}

impl View {
    /// A view with default settings.
    pub fn new(size: UVec2, camera: Camera) -> Self {
        Self {
            name: "main".into(),
            size,
            camera,
            settings: Settings::default(),
            picture_number: None,
            first_turn: 0,
            memory: ViewMemory::default(),
            buffers: Vec::new(),
            last: None,
            timeline: Timeline::default(),
            warned: HashSet::new(),
        }
    }

    /// The same view with other settings.
    pub fn with_settings(self, settings: Settings) -> Self {
        Self { settings, ..self }
    }

    /// Makes the next frame a fresh start. A new size, mode or scene does that by itself.
    pub fn cut(&mut self) {
        self.last = None;
        self.timeline.cut();
    }

    /// The frames since the last fresh start. For `reference`, the samples that every pixel has.
    pub fn samples(&self) -> u32 {
        self.timeline.samples(&self.memory)
    }

    /// The mode that the latest frame ran: `screen` where `hybrid` was asked for and the scene is too large to trace.
    pub fn running_mode(&self) -> GiMode {
        self.last.as_ref().map_or(&self.settings, |last| &last.settings).get(vars::GI_MODE)
    }

    /// Readies the scene for the view's mode, as its next frame would. Returns the mode that will run.
    pub fn prepare(&mut self, scene: &mut Scene) -> Result<GiMode, RenderError> {
        Ok(self.prepare_mode(scene)?.0.get(vars::GI_MODE))
    }

    /// What `view.show` could name in the latest frame, besides `final`.
    pub fn buffers(&self) -> impl Iterator<Item = &str> {
        self.buffers.iter().map(|name| &**name)
    }

    pub(super) fn begin_frame(&mut self, scene: &mut Scene) -> Result<FrameStart, RenderError> {
        let (settings, traced) = self.prepare_mode(scene)?;
        let illumination = scene.illumination(&settings)?;
        self.warn_of_unshadowed_lights(scene, &illumination);
        let progressive = settings.get(vars::GI_MODE) == GiMode::Reference;
        let scale = if progressive { 1.0 } else { settings.get(vars::VIEW_SCALE) };
        let held = self.last.as_ref().map(|last| last.info.eye.pre_exposure);
        let camera = scene.staged_camera(self.camera, &illumination.staging);
        let eye = Eye {
            world_from_view: DAffine3::from_rotation_translation(camera.rotation, camera.position - scene.origin()),
            clip_from_view: camera.clip_from_view(self.size.x as f32 / self.size.y as f32),
            jitter: Vec2::ZERO,
            pre_exposure: scene.pre_exposure(&illumination, &camera, held),
        };
        let size = (self.size.as_vec2() * scale).round().as_uvec2().max(UVec2::ONE);
        let anti_aliased = !progressive && settings.get(vars::AA_MODE) == AaMode::Taa;
        let (scene_id, scene_revisions) = (scene.id(), (scene.revision(), scene.material_revision()));
        let is_set_up_alike =
            |last: &FrameStart| (last.scene_id, last.size, last.anti_aliased) == (scene_id, self.size, anti_aliased);
        let last = self.last.take().filter(is_set_up_alike);
        let moment = Moment {
            eye,
            origin: UVec2::ZERO,
            size,
            mode: Mode::from_variables(&settings),
            is_same_setup: last.is_some(),
            is_same_world: last
                .as_ref()
                .is_some_and(|last| (last.scene_revisions, &last.illumination) == (scene_revisions, &illumination)),
            first_turn: self.first_turn,
            spared: if settings.get(vars::EXPOSURE_LOCK) { &[METERING] } else { &[] },
        };
        let info = self
            .timeline
            .advance(moment, &mut self.memory, |turn| if anti_aliased { jitter(turn) } else { Vec2::ZERO });
        let start = FrameStart {
            info,
            size: self.size,
            anti_aliased,
            sky_turned: last
                .filter(|_| info.frame > 0)
                .map_or(0.0, |last| illumination.sky_turn - last.illumination.sky_turn),
            calm_frames: self.timeline.calm_frames,
            scene_id,
            scene_revisions,
            settings,
            illumination,
            traced,
        };
        self.last = Some(start.clone());
        Ok(start)
    }

    /// Readies the scene for the mode. Returns the settings to run with, and how rays see textures if any are traced.
    fn prepare_mode(&mut self, scene: &mut Scene) -> Result<(Settings, Option<TextureDetail>), RenderError> {
        let catches = self.settings.get(vars::FLOOR) == FloorMode::Catcher;
        let of_mode = TextureDetail::of_mode(self.settings.get(vars::GI_MODE));
        let Some(detail) = of_mode.or(catches.then_some(TextureDetail::Coarse)) else {
            return Ok((self.settings.clone(), None));
        };
        match scene.prepare_tracing(detail) {
            Ok(()) => Ok((self.settings.clone(), Some(detail))),
            Err(error) if detail == TextureDetail::Coarse && !catches => {
                self.warn(format!("using gi.mode=screen, because hybrid cannot trace this scene: {error}"));
                Ok((self.settings.with_mode(GiMode::Screen), None))
            }
            Err(error) => Err(error.into()),
        }
    }

    fn warn_of_unshadowed_lights(&mut self, scene: &Scene, illumination: &Illumination) {
        let suns = illumination.sun_count();
        let (most_suns, most_lamps) = most_shadowed(scene);
        for (kind, count, most) in
            [("directional", suns, most_suns), ("point and spot", illumination.lights.len() - suns, most_lamps)]
        {
            if count > most {
                self.warn(format!("only the first {most} of {count} {kind} lights cast shadows"));
            }
        }
    }

    fn warn(&mut self, message: String) {
        if !self.warned.contains(&message) {
            log::warn!("{message}");
            self.warned.insert(message);
        }
    }
}
