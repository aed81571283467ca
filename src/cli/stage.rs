//! Turns the options that all commands share into a scene and a view.

use glam::UVec2;

use super::{Failure, args::StageArguments, ending, inputs::Inputs, report};
use crate::{
    asset::{Asset, Environment},
    cvar::{GiMode, Settings, vars},
    gpu::{Gpu, GpuOptions, Shaders},
    measure::shot::Moment,
    pipeline,
    renderer::{Offscreen, Renderer, View},
    scene::{Camera, Layout, Scene, SceneOptions},
    setup::{Declared, Source, TomlFile},
};

/// A scene on a GPU, ready to render without a window.
pub struct Stage {
    pub offscreen: Offscreen,
    pub scene: Scene,
    pub settings: Settings,
    pub camera: Camera,
    pub size: UVec2,
    pub inputs: Inputs,
}

impl Stage {
    pub fn new(arguments: &StageArguments) -> Result<Self, Failure> {
        Self::for_modes(arguments, None, true)
    }

    /// `modes` are those that will run, if not that of the settings.
    pub fn for_modes(arguments: &StageArguments, modes: Option<&[GiMode]>, timestamps: bool) -> Result<Self, Failure> {
        let gpu_options = GpuOptions { timestamps, ..arguments.gpu_options() };
        for path in &arguments.pipeline {
            pipeline::declare_variables(path, &mut Settings::default())?;
        }
        let settings = arguments.settings()?;
        let own_mode = [settings.get(vars::GI_MODE)];
        let (laid_out, gpu) = std::thread::scope(|scope| {
            let gpu = scope.spawn(|| Gpu::new(&gpu_options));
            (arguments.lay_out(modes.unwrap_or(&own_mode)), gpu.join())
        });
        let ((layout, environment), gpu) = (laid_out?, gpu.unwrap_or_else(|panic| std::panic::resume_unwind(panic))?);
        ending::watch(&gpu);
        let inputs = Inputs::new(arguments, layout.asset());
        let scene = Scene::upload(&gpu, layout, environment.as_ref())?;
        gpu.check()?;
        let camera = arguments.camera(&scene)?;
        let mut offscreen = Offscreen::new(&gpu);
        offscreen.renderer.pipelines().watch(report::shader_progress);
        arguments.configure(&mut offscreen.renderer)?;
        if let Some(error) = offscreen.renderer.reload_pipelines().into_iter().next() {
            return Err(error.into());
        }
        report::scene(&gpu, arguments.size, &scene, &scene.illumination(&settings)?);
        Ok(Self { offscreen, scene, settings, camera, size: arguments.size, inputs })
    }

    /// The mode that runs when `mode` is asked for. A warning says why if that is another.
    pub fn running_mode(&mut self, mode: GiMode) -> Result<GiMode, Failure> {
        Ok(self.view(self.settings.with_mode(mode)).prepare(&mut self.scene)?)
    }

    /// A new view from the stage's camera.
    pub fn view(&self, settings: Settings) -> View {
        View::new(self.size, self.camera).with_settings(settings)
    }
}

impl StageArguments {
    /// A broken pipeline is no failure here, since the viewer goes on without it and without its variables.
    pub fn settings(&self) -> Result<Settings, Failure> {
        let declared = Declared::new(&self.pipeline);
        let (mut settings, is_wanted) = (self.saved_settings(&declared)?, |name: &str| declared.is_wanted(name));
        if let Some(path) = &self.config {
            TomlFile::read(path).and_then(|file| file.apply(&mut settings, is_wanted)).map_err(Failure::Failed)?;
        }
        for assignment in self.set.iter().filter(|each| is_wanted(each)) {
            settings.assign(assignment).map_err(|error| Failure::Usage(error.to_string()))?;
        }
        Ok(settings)
    }

    pub fn gpu_options(&self) -> GpuOptions {
        GpuOptions { adapter: self.adapter.clone(), ..GpuOptions::default() }
    }

    pub fn source(&self) -> Source {
        let Self { file, scene, variant, env, .. } = self.clone();
        Source { file, scene, variant, environment: env }
    }

    fn load(&self) -> Result<(Asset, SceneOptions), Failure> {
        let (asset, options) = self.source().read()?;
        let edits = self.setup().map(|setup| setup.edits.clone()).unwrap_or_default();
        Ok((asset, SceneOptions { animation: self.animation.clone(), edits, ..options }))
    }

    /// Loads and poses the scene, and starts on its BVH if one of `modes` needs it. Also returns the sky.
    pub fn lay_out(&self, modes: &[GiMode]) -> Result<(Layout, Option<Environment>), Failure> {
        let (asset, options) = self.load().map_err(|failure| self.in_setup(failure))?;
        let mut layout = Layout::new(asset, &options).map_err(|error| self.in_setup(error))?;
        layout.set_time(self.time);
        modes.iter().for_each(|&mode| layout.begin_tracing(mode));
        Ok((layout, options.environment))
    }

    /// Loads shaders and pipelines. [`Renderer::reload_pipelines`] returns the errors of the pipelines.
    pub fn configure(&self, renderer: &mut Renderer) -> Result<(), Failure> {
        if let Some(folder) = &self.shaders {
            std::fs::read_dir(folder).map_err(|error| Failure::Failed(format!("{}: {error}", folder.display())))?;
            renderer.pipelines().set_shaders(Shaders::in_folder(folder.clone()))?;
        }
        for path in &self.pipeline {
            renderer.load_pipeline(path).ok();
        }
        Ok(())
    }

    /// Plays the scene on to a frame, counted from `--time`. `opening` is the camera at `--time`.
    pub fn play(&self, scene: &mut Scene, opening: Camera, frame: i64, fps: f64) -> Result<Moment, Failure> {
        let time = self.time + frame as f64 / fps;
        scene.set_time(time);
        scene.advance();
        // The file's cameras move with its animation. One that frames the scene stays, or it would chase the bounds.
        let is_carried = self.eye.is_none() && !scene.asset().cameras.is_empty();
        Ok(Moment { time, camera: if is_carried { self.camera(scene)? } else { opening } })
    }

    /// The camera that the options ask for, where it is at the scene's present time.
    pub fn camera(&self, scene: &Scene) -> Result<Camera, Failure> {
        let mut camera = match (self.viewpoint(), &self.camera) {
            (Some(viewpoint), _) => viewpoint.camera(scene).map_err(|error| self.in_setup(error))?,
            (None, Some(name)) => scene.camera(name)?,
            (None, None) => scene.default_camera(self.size.x as f32 / self.size.y as f32),
        };
        if self.fov.is_some() || self.eye.is_some() {
            camera.lens = scene.lens(self.fov);
        }
        if self.eye.is_some() || self.target.is_some() {
            let (eye, target) = (self.eye.unwrap_or(camera.position), self.target.unwrap_or(scene.origin()));
            if eye == target {
                return Err(Failure::Usage(
                    "the camera is at its own target; give different --eye and --target".into(),
                ));
            }
            camera = Camera::looking_at(eye, target, camera.lens);
        }
        Ok(camera)
    }
}
