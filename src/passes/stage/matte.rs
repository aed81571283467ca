//! How much of the background a frame hides. A backdrop or transparency is laid in by it after tone mapping.

use glam::{UVec2, Vec3};
use wgpu::TextureFormat;

use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    gi::reference::resolve_means,
    graph::{Buffer, Graph, Pass, Texture, TextureDesc},
    scene::{Background, Lighting},
};

crate::gpu_struct! {
    /// See `passes/stage/matte.wgsl`.
    struct Backing {
        color: Vec3,
        opacity: f32,
    }
}

/// A matte at the picture's size, and what goes behind it.
#[derive(Clone, Copy, Debug)]
pub struct Matte {
    /// The share of the background that is hidden, for each channel; and in alpha the share that is unlit.
    pub texture: Texture,
    pub background: Background,
}

impl Matte {
    /// Binds what `passes/stage/matte.wgsl` declares, with the backdrop's colour times `scale`.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>, scale: f32) -> Pass<'g, 'a, K> {
        let backing = match self.background {
            Background::Backdrop(color) => Backing { color: color * scale, opacity: 1.0 },
            _ => Backing::default(),
        };
        pass.feature("matted", true).read("matte", self.texture).uniform("backing", backing)
    }

    /// Scene colour over the backdrop, whose white has this pre-exposed radiance; or with its coverage in alpha.
    pub fn radiance(&self, graph: &mut Graph, color: Texture, white: f32) -> Texture {
        let backed = graph.texture("stage/radiance", TextureDesc::new(color.size(), TextureFormat::Rgba32Float));
        (self.bind(graph.compute("passes/stage/back_radiance").label("stage/radiance"), white))
            .read("scene_color", color)
            .write("backed_color", backed)
            .dispatch(color.size());
        backed
    }
}

/// The matte of one rasterised frame, to be anti-aliased as `color` is. `stopped` is what the layers stop.
pub fn drawn_matte(
    graph: &mut Graph,
    gbuffer: &GBuffer,
    lighting: &Lighting,
    color: Texture,
    stopped: Option<Texture>,
) -> Texture {
    let matte = graph.texture("stage/matte", TextureDesc::new(gbuffer.view.info.size, COLOR_FORMAT));
    (lighting.bind(gbuffer.bind(graph.compute("passes/stage/draw_matte").label("stage/matte"))))
        .read("scene_color", color)
        .read_if("has_layers", "stopped", stopped)
        .write("new_matte", matte)
        .dispatch(matte.size());
    matte
}

/// The buffer in which `reference` keeps the means of the matte.
pub fn traced_mattes(graph: &mut Graph, size: UVec2) -> Buffer {
    graph.kept_buffer("stage/mattes", 16 * size.as_u64vec2().element_product()).resource
}

/// That buffer as a matte, once `reference` has run.
pub fn traced_matte(graph: &mut Graph, mattes: Buffer, size: UVec2) -> Texture {
    resolve_means(graph, "stage/matte", mattes, size)
}
