//! Runs the GI on Bevy's GBuffer, and adds its light to the picture.

use std::error::Error;

use bevy::{
    core_pipeline::prepass::ViewPrepassTextures,
    prelude::*,
    render::{
        camera::{ExtractedCamera, TemporalJitter},
        render_asset::RenderAssets,
        renderer::{RenderContext, RenderDevice, RenderQueue, ViewQuery},
        texture::GpuImage,
        view::{ExtractedView, ViewTarget},
    },
};
use wgpu_ssgi::{
    embed::{self, Gi, GiError, HostFrame, Motion, Rect},
    graph::{Command, Executor, Graph, RasterVariant},
    wgpu::{self, BlendComponent, BlendFactor, BlendOperation},
};

use crate::{
    cameras::{Cameras, GiCamera},
    mirror::{Mirror, Tracing},
    pictures::Copier,
};

const SUM: BlendComponent =
    BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation: BlendOperation::Add };

wgpu_ssgi::gpu_struct! {
    struct AddParams {
        origin: wgpu_ssgi::glam::UVec2,
    }
}

/// Nothing is made until a camera has GI.
#[derive(Resource, Default)]
pub struct Engine {
    parts: Option<Result<(Gi, Executor), GiError>>,
    /// The errors that have been logged.
    told: Vec<String>,
}

impl Engine {
    fn tell_once(&mut self, result: Result<(), Box<dyn Error>>) {
        if let Some(message) = result.err().map(|error| error.to_string()).filter(|each| !self.told.contains(each)) {
            error!("no GI: {message}");
            self.told.push(message);
        }
    }
}

fn parts(device: &wgpu::Device, queue: &wgpu::Queue) -> Result<(Gi, Executor), GiError> {
    let mut executor = Executor::new(device, queue);
    executor.pipelines.add_shader("bevy/add", include_str!("add.wgsl"));
    executor.pipelines.add_shader("bevy/shrink", include_str!("shrink.wgsl"));
    executor.pipelines.add_shader("bevy/sky", include_str!("sky.wgsl"));
    Ok((Gi::with_decoder(device, queue, include_str!("decoder.wgsl"))?, executor))
}

/// Brings the world up to date.
pub fn prepare(
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    images: Res<RenderAssets<GpuImage>>,
    cameras: Res<Cameras>,
    mut engine: ResMut<Engine>,
    mut tracing: ResMut<Tracing>,
) {
    if cameras.0.is_empty() {
        return;
    }
    let (device, queue) = (device.wgpu_device(), &**queue);
    let mut update = || -> Result<(), Box<dyn Error>> {
        let (_, executor) =
            engine.parts.get_or_insert_with(|| parts(device, queue)).as_mut().map_err(|error| error.clone())?;
        let Some(Mirror { world, pictures, surroundings, .. }) = &mut tracing.0 else { return Ok(()) };
        let copied = pictures.update(world, surroundings, &mut Copier { executor, device, queue, images: &images });
        world.update(device, queue)?;
        Ok(copied?)
    };
    let result = update();
    engine.tell_once(result);
}

type ViewParts = (
    &'static ExtractedView,
    &'static ExtractedCamera,
    &'static ViewTarget,
    Option<&'static ViewPrepassTextures>,
    Option<&'static TemporalJitter>,
);

pub fn render(
    view: ViewQuery<ViewParts>,
    tracing: Res<Tracing>,
    mut cameras: ResMut<Cameras>,
    mut engine: ResMut<Engine>,
    mut context: RenderContext,
) {
    let (Some(GiCamera { view: gi_view, adding }), Some(Ok((gi, executor)))) =
        (cameras.0.get_mut(&view.entity()), &mut engine.parts)
    else {
        return;
    };
    let (view, camera, target, prepass, jitter) = view.into_inner();
    let mut record = || -> Result<(), Box<dyn Error>> {
        let lacks = |component| format!("a camera with Ssgi has lost its {component}");
        let depth = prepass.and_then(|all| all.depth.as_ref()).ok_or_else(|| lacks("DepthPrepass"))?;
        let gbuffer = prepass.and_then(|all| all.deferred.as_ref()).ok_or_else(|| lacks("DeferredPrepass"))?;
        let lit: &wgpu::Texture = camera.hdr.then(|| target.main_texture()).ok_or_else(|| lacks("Hdr"))?;
        let motion = prepass.and_then(|all| all.motion_vectors.as_ref());
        let rect = Rect { origin: view.viewport.xy().into(), size: view.viewport.zw().into() };
        let textures = [("host_gbuffer", &*gbuffer.texture.texture)];
        let frame = HostFrame {
            rect: Some(rect),
            motion: motion.map(|each| Motion { texture: &each.texture.texture, scale: [-1.0; 2] }),
            world: tracing.0.as_ref().map(|mirror| &mirror.world),
            ..HostFrame::decoded(eye(view, camera, jitter), &depth.texture.texture, &textures, lit)
        };
        let indirect = match gi.render(context.command_encoder(), gi_view, &frame) {
            // `prepare` has said why.
            Err(GiError::StaleWorld) => return Ok(()),
            result => result?,
        };

        let mut graph = Graph::new(adding);
        let (indirect, lit) = (graph.import("indirect", &indirect), graph.import("lit", lit));
        let (origin, size) = (rect.origin.into(), rect.size.into());
        let pass =
            graph.raster("bevy/add").label("add").uniform("params", AddParams { origin }).read("indirect", indirect);
        let commands = vec![Command::Variant(0), Command::Viewport { origin, size }, Command::Vertices(3)];
        pass.load(lit)
            .blended(wgpu::BlendState { color: SUM, alpha: SUM })
            .draw(vec![RasterVariant::default()], commands);
        Ok(executor.execute(graph, context.command_encoder())?)
    };
    let result = record();
    engine.tell_once(result);
}

fn eye(view: &ExtractedView, camera: &ExtractedCamera, jitter: Option<&TemporalJitter>) -> embed::Camera {
    let (_, rotation, position) = view.world_from_view.to_scale_rotation_translation();
    embed::Camera {
        view_from_world: Mat4::from_rotation_translation(rotation, position).inverse().to_cols_array(),
        clip_from_view: view.clip_from_view.to_cols_array(),
        jitter: jitter.map_or(Vec2::ZERO, |jitter| jitter.offset).into(),
        pre_exposure: camera.exposure,
    }
}
