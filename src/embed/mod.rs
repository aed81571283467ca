//! The GI for any wgpu engine. `hybrid` and `reference` need the feature `world`.
//! `docs/embedding.md` is its manual.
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
mod view;

pub use camera::Camera;
pub use check::{Requirements, requirements};
pub use error::{GiError, Input};
pub use inputs::{AmbientLight, Channel, Decoded, HostFrame, Material, Motion, NormalEncoding, NormalSpace, Rect};
pub use view::GiView;

pub use crate::{
    cvar::{Denoise, March, Quality},
    gi::{
        ClassicSettings, HybridSettings, Mode, Output, ReferenceSettings, ScreenSettings, SettingError,
        screen::{Ambient, Chain, Denoised, Stages},
    },
    gpu::{FrameTiming, PassTiming},
};
use crate::{
    gi::{self, Surroundings, screen::BuiltIn},
    gpu::{DECODER, Shaders},
    graph::{Executor, Graph, GraphError},
};

const RESULT: &str = "gi";
const SPECULAR: &str = "gi/specular";

/// The pipelines and scratch textures that all views on one device share.
#[derive(Debug)]
pub struct Gi {
    executor: Executor,
    device: wgpu::Device,
    has_decoder: bool,
}

impl Gi {
    /// Fails if the device lacks the [`requirements`]. Pipelines are built when a frame first needs them.
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<Self, GiError> {
        check::limits(&device.limits())?;
        Ok(Self { executor: Executor::new(device, queue), device: device.clone(), has_decoder: false })
    }

    /// The same for a packed GBuffer, which your WGSL reads in each [`HostFrame::decoded`]. `shaders/host/decoder.wgsl`
    /// is an example.
    pub fn with_decoder(device: &wgpu::Device, queue: &wgpu::Queue, wgsl: &str) -> Result<Self, GiError> {
        let (mut gi, mut shaders) = (Self { has_decoder: true, ..Self::new(device, queue)? }, Shaders::default());
        shaders.add(DECODER, wgsl);
        shaders.link("gi/screen/prepare", &["host_decoder"]).map_err(GraphError::from)?;
        gi.add_shader(DECODER, wgsl);
        Ok(gi)
    }

    /// Adds a WGSL source for your own [`Stages`] to name. It may import the built-in ones.
    pub fn add_shader(&mut self, path: &str, source: impl Into<String>) {
        self.executor.pipelines.add_shader(path, source);
    }

    /// Records one frame of `view` into `encoder`, and never waits.
    ///
    /// The result is pre-exposed radiance in an `Rgba16Float` texture of the view rectangle's size, or for
    /// `reference` in an `Rgba32Float` one. The view's next frame overwrites it.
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
        puffin::profile_function!();
        let mode = view.mode;
        check::mode(&mode, frame, stages.is_some())?;
        check::textures(frame, self.device.features())?;
        if frame.decoded.is_some() && !self.has_decoder {
            return Err(GiError::NoDecoder);
        }
        let (eye, revision) = (frame.camera.eye()?, check::world(&mode, frame, &self.device)?);
        let info = view.begin_frame(eye, frame, revision);

        let mut graph = Graph::new(&mut view.memory);
        let (inputs, ambient) = import::import(&mut graph, frame, info);
        #[cfg(feature = "world")]
        let world = import::world(&mut graph, frame, &mode);
        let around = Surroundings {
            ambient,
            #[cfg(feature = "world")]
            world: world.as_ref(),
            stages: stages.unwrap_or(&BuiltIn),
            most_age: frame.most_age,
            has_occlusion_maps: false,
            has_layers: false,
        };
        let lit = gi::declare(&mut graph, &mode, &inputs, around, frame.output).ok_or(GiError::NoWorld)?;
        graph.export(RESULT, lit.textures.0);
        lit.textures.1.into_iter().for_each(|specular| graph.export(SPECULAR, specular));
        self.executor.execute(graph, encoder).inspect_err(|_| view.cut())?;
        Ok(view.memory.export(RESULT).expect("every frame exports it").clone())
    }
}
