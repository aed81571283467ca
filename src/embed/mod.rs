//! The screen-space GI for any wgpu engine. It needs none of the crate's features. `docs/embedding.md` is its manual.
//!
//! ```no_run
//! use wgpu_ssgi::embed::{Camera, Channel, Gi, GiView, HostFrame, Material};
//!
//! # fn host(device: &wgpu::Device, queue: &wgpu::Queue, encoder: &mut wgpu::CommandEncoder, matrix: [f32; 16],
//! #     [depth, normal, base_color, orm, lit]: [&wgpu::Texture; 5]) -> Result<(), wgpu_ssgi::embed::GiError> {
//! # let (view_from_world, clip_from_view) = (matrix, matrix);
//! let mut gi = Gi::new(device, queue)?;
//! let mut view = GiView::default();
//!
//! // In every frame, after direct lighting:
//! let camera = Camera::new(view_from_world, clip_from_view);
//! let material = Material::Metallic { base_color, metallic: Channel::B(orm) };
//! let frame = HostFrame::new(camera, depth, normal, Channel::G(orm), material, lit);
//! let indirect: wgpu::Texture = gi.render(encoder, &mut view, &frame)?;
//! # Ok(())
//! # }
//! ```

mod camera;
mod check;
mod error;
mod import;
mod inputs;
mod stages;
mod view;

pub use camera::Camera;
pub use check::{Requirements, requirements};
pub use error::{GiError, Input};
pub use inputs::{AmbientLight, Channel, HostFrame, Material, Motion, NormalEncoding, NormalSpace, Rect};
pub use stages::Stages;
pub use view::GiView;

pub use crate::gi::{Output, screen::Denoised};
use crate::{
    cvar::{GiMode, vars},
    gi::{classic::classic, screen::screen},
    graph::{Executor, Graph},
};

const RESULT: &str = "gi";

/// The pipelines and scratch textures that all views on one device share.
#[derive(Debug)]
pub struct Gi {
    executor: Executor,
    features: wgpu::Features,
}

impl Gi {
    /// Fails if the device lacks the [`requirements`]. Pipelines are built when a frame first needs them.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, GiError> {
        check::limits(&device.limits())?;
        Ok(Self { executor: Executor::new(device, queue), features: device.features() })
    }

    /// Adds a WGSL source for your own [`Stages`] to name. It may import the built-in ones.
    pub fn add_shader(&mut self, path: &str, source: impl Into<String>) {
        self.executor.pipelines.add_shader(path, source);
    }

    /// Records one frame of `view` into `encoder`, and neither submits nor waits.
    ///
    /// The result is pre-exposed radiance in an `Rgba16Float` texture of the view rectangle's size. The view's next
    /// frame overwrites it.
    pub fn render(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut GiView,
        frame: &HostFrame,
    ) -> Result<wgpu::Texture, GiError> {
        self.record(encoder, view, frame, None)
    }

    /// The same, with some stages replaced by your own.
    pub fn render_with(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut GiView,
        frame: &HostFrame,
        stages: &dyn Stages,
    ) -> Result<wgpu::Texture, GiError> {
        self.record(encoder, view, frame, Some(stages))
    }

    fn record(
        &mut self,
        encoder: &mut wgpu::CommandEncoder,
        view: &mut GiView,
        frame: &HostFrame,
        stages: Option<&dyn Stages>,
    ) -> Result<wgpu::Texture, GiError> {
        let mode = view.settings.get(vars::GI_MODE);
        check::mode(mode, frame, stages.is_some())?;
        check::textures(frame, self.features)?;
        let info = view.begin_frame(frame.camera.eye()?, frame.view_rect());

        let mut graph = Graph::new(&mut view.memory);
        let (inputs, ambient) = import::import(&mut graph, frame, info);
        let (settings, most_age, output) = (&view.settings, frame.most_age, frame.output);
        let result = match (mode, stages) {
            (GiMode::Naive | GiMode::Classic, _) => classic(&mut graph, &inputs, settings, output),
            (_, None) => screen(&mut graph, &inputs, &ambient, settings, most_age, output),
            (_, Some(stages)) => stages::run(&mut graph, stages, &inputs, &ambient, settings, frame),
        };
        graph.export(RESULT, result);
        self.executor.execute(graph, encoder).inspect_err(|_| view.cut())?;
        Ok(view.memory.export(RESULT).expect("every frame exports it").clone())
    }
}
