//! Blended and transmissive surfaces, drawn back to front over the lit scene.

use glam::{UVec2, Vec3};

use super::{blur::blur_levels, gbuffer::view_draws};
use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    graph::{Graph, Look, Texture, TextureDesc},
    scene::{Lighting, Purpose, Scene, Shadows},
};

/// The grid of light probes over the view.
const PROBES: UVec2 = UVec2::new(16, 12);
/// `REDUCE_THREADS` of `common/reduce.wgsl`.
const THREADS_PER_PROBE: u32 = 256;

crate::gpu_struct! {
    struct Backdrop {
        texel_widths: Vec3,
    }
}

/// Returns the new scene colour, and adds to the GBuffer's motion. With nothing translucent in view it runs no pass.
pub fn translucency(
    graph: &mut Graph,
    scene: &Scene,
    gbuffer: &GBuffer,
    color: Texture,
    (lighting, shadows): (&Lighting, &Shadows),
    mip_bias: f32,
) -> Texture {
    let (draws, raster) = view_draws(graph, scene, Purpose::Translucent, &gbuffer.view, mip_bias);
    let (false, Some(motion)) = (draws.is_empty(), gbuffer.motion) else { return color };
    let probes = light_probes(graph, gbuffer, lighting);
    let backdrop = draws
        .has_rough_glass()
        .then(|| blur_levels(graph, color, ["translucency/fine", "translucency/medium", "translucency/coarse"]));
    let canvas = copy(graph, color);

    let mut pass = graph
        .raster("passes/translucency/draw")
        .label("translucency")
        .read("raster", raster)
        .with(|pass| gbuffer.view.bind(pass))
        .with(|pass| lighting.bind(pass))
        .with(|pass| shadows.bind(pass))
        .read_if("probes", "light_probes", probes);
    if let Some(levels @ [fine, medium, coarse]) = backdrop {
        pass = pass
            .uniform("backdrop", Backdrop { texel_widths: levels.map(|level| level.texel_width as f32).into() })
            .read("backdrop_fine", fine.texture)
            .read("backdrop_medium", medium.texture)
            .read("backdrop_coarse", coarse.texture);
    }
    draws.run(pass.load(canvas).load(motion).load(gbuffer.depth));
    canvas
}

/// `color` may be an extension's history, or be what `view.show` names, so it is not drawn over.
fn copy(graph: &mut Graph, color: Texture) -> Texture {
    let canvas = graph.texture("translucency", TextureDesc::new(color.size(), COLOR_FORMAT));
    graph
        .compute("passes/translucency/copy")
        .label("translucency/copy")
        .read("opaque_color", color)
        .write("canvas", canvas)
        .dispatch(canvas.size());
    canvas
}

/// `None` if no GI has run.
fn light_probes(graph: &mut Graph, gbuffer: &GBuffer, lighting: &Lighting) -> Option<Texture> {
    let gathered = graph.exposed().iter().rfind(|exposed| exposed.name == "gi.diffuse")?.clone();
    let probes = graph.texture("translucency/probes", TextureDesc::new(PROBES, COLOR_FORMAT));
    graph
        .compute("passes/translucency/probes")
        .label("translucency/probes")
        .feature("packed_light", gathered.look == Look::HistoryDiffuse)
        .with(|pass| gbuffer.bind(pass))
        .with(|pass| lighting.sky.bind(pass))
        .read("gi_light", gathered.texture)
        .write("new_probes", probes)
        .dispatch(PROBES.with_x(PROBES.x * THREADS_PER_PROBE));
    Some(probes)
}
