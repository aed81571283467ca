//! The renderer: scenes in, pictures out.
//!
//! ```no_run
//! use wgpu_ssgi::{asset, gpu::Gpu, renderer::{Renderer, View}, scene::Scene};
//!
//! let gpu = Gpu::new(&Default::default())?;
//! let mut renderer = Renderer::new(&gpu);
//! let mut scene = Scene::new(&gpu, asset::load("room.glb".as_ref(), &Default::default())?, &Default::default())?;
//! let mut view = View::new(glam::UVec2::new(1280, 720), scene.default_camera(16.0 / 9.0));
//!
//! let mut encoder = gpu.device.create_command_encoder(&Default::default());
//! scene.advance();
//! let picture = renderer.render(&mut encoder, &mut scene, &mut view)?.picture;
//! gpu.queue.submit([encoder.finish()]);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod extensions;
mod frame_order;
mod gi;
mod offscreen;
mod sway;
mod view;

pub use extensions::ExtensionHandle;
pub use offscreen::{Offscreen, Radiance};
pub use sway::Sway;
pub use view::View;

use std::path::Path;

use glam::UVec2;

use crate::{
    frame::Extension,
    gpu::{Gpu, GpuError, Pipelines},
    graph::{Executor, GraphError},
    pipeline::{FrameContext, ImageExport, ImageFormat, PipelineError, PipelineFiles, Source, SourceHandle},
    scene::{Scene, SceneError},
};

/// Why a view could not be rendered.
#[derive(Clone, Debug, thiserror::Error)]
pub enum RenderError {
    #[error("cannot render at {}x{}: each side must be from 1 to {limit} on this adapter", .size.x, .size.y)]
    Size { size: UVec2, limit: u32 },
    #[error("view.show: this mode has no buffer `{wanted}`; it has final, {}", .known.join(", "))]
    NoSuchBuffer { wanted: String, known: Vec<String> },
    #[error(transparent)]
    Scene(#[from] SceneError),
    #[error(transparent)]
    Graph(#[from] GraphError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    /// Later frames go on without the pipeline.
    #[error(transparent)]
    Pipeline(#[from] PipelineError),
}

/// What a frame leaves. The view's next frame overwrites it.
#[derive(Clone, Debug)]
pub struct Rendered {
    /// RGBA8, sRGB-encoded, at the view's size.
    pub picture: wgpu::Texture,
    /// Scene radiance after anti-aliasing, or the values of the buffer that `view.show` names. Half or full floats.
    pub radiance: wgpu::Texture,
    /// `radiance` divided by this is in cd/m².
    pub pre_exposure: f32,
    /// Whether the background is transparent. The alpha of both textures is then coverage, and their values are
    /// premultiplied by it.
    pub transparent: bool,
}

/// Renders any number of views of any number of scenes on one device.
pub struct Renderer {
    gpu: Gpu,
    executor: Executor,
    extensions: extensions::Extensions,
    files: PipelineFiles,
    _gi: ExtensionHandle,
}

impl Renderer {
    /// Pipelines are built when a frame first needs them.
    pub fn new(gpu: &Gpu) -> Self {
        let mut extensions = extensions::Extensions::default();
        let gi = extensions.add(gi::GiExtension);
        Self {
            gpu: gpu.clone(),
            executor: Executor::new(&gpu.device, &gpu.queue),
            extensions,
            files: PipelineFiles::new(gpu),
            _gi: gi,
        }
    }

    /// The device that it renders on.
    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// The shaders, for adding or reloading some.
    pub fn pipelines(&mut self) -> &mut Pipelines {
        &mut self.executor.pipelines
    }

    /// Runs `extension` in every view until the handle is dropped.
    pub fn add_extension(&mut self, extension: impl Extension + 'static) -> ExtensionHandle {
        self.extensions.add(extension)
    }

    /// Runs a [pipeline file](crate::pipeline) from now on. One that fails is still watched for a correction.
    pub fn load_pipeline(&mut self, path: &Path) -> Result<(), PipelineError> {
        self.files.load(path, &mut self.executor.pipelines)
    }

    /// Stops running every pipeline file.
    pub fn unload_pipelines(&mut self) {
        self.files = PipelineFiles::new(&self.gpu);
    }

    /// Loads again each pipeline whose files have changed, and returns why any pipeline is not running. When nothing
    /// has changed it only reads the files' dates, so it can be called in every frame.
    pub fn reload_pipelines(&mut self) -> Vec<PipelineError> {
        // One of the extensions is the GI.
        self.files.reload(&mut self.executor.pipelines, self.extensions.count() > 1)
    }

    /// Adds a source to the pipeline of this name until the handle is dropped.
    pub fn activate_pipeline(&mut self, name: &str, source: Source) -> Result<SourceHandle, PipelineError> {
        self.files.activate(name, source)
    }

    /// The buffers that pipelines export as images, of those that the view's latest frame filled.
    pub fn image_exports(&self, view: &View) -> Vec<ImageExport> {
        self.files.image_exports(&view.memory)
    }

    /// The name and format of every buffer that a pipeline may export as an image.
    pub fn declared_images(&self) -> impl Iterator<Item = (String, ImageFormat)> {
        self.files.declared_images()
    }

    /// Records one frame of `view` into `encoder`. It neither submits nor waits.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        scene: &mut Scene,
        view: &mut View,
    ) -> Result<Rendered, RenderError> {
        puffin::profile_function!();
        let limit = self.gpu.device.limits().max_texture_dimension_2d;
        if view.size.min_element() == 0 || view.size.max_element() > limit {
            return Err(RenderError::Size { size: view.size, limit });
        }
        self.files.declare_variables(&mut view.settings);
        let result = view.begin_frame(scene).and_then(|start| {
            let mut graph = crate::graph::Graph::new(&mut view.memory);
            let context = FrameContext {
                scene,
                view: &view.name,
                picture_number: view.picture_number.unwrap_or(start.info.frame.into()),
                info: start.info,
                size: start.size,
                settings: &start.settings,
            };
            let runs = self.files.begin_frame(&mut graph, &context)?;
            let _for_this_frame: Vec<_> = runs.into_iter().map(|run| self.extensions.add(run)).collect();
            let declared = frame_order::declare(&mut graph, scene, &view.name, &start, &self.extensions);
            view.buffers = graph.exposed().iter().map(|exposed| exposed.name.clone()).collect();
            let frame_order::Exported { pre_exposure, transparent } = declared?;
            self.executor.execute(graph, encoder)?;
            let export = |name| view.memory.export(name).expect("every frame exports both").clone();
            Ok(Rendered {
                picture: export(frame_order::PICTURE),
                radiance: export(frame_order::RADIANCE),
                pre_exposure,
                transparent,
            })
        });
        if result.is_err() {
            view.cut();
        }
        result
    }
}
