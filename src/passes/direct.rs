//! Direct light: punctual lights with shadows, and emitters and sky seen directly.

use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    graph::{Graph, Look, Texture, TextureDesc},
    scene::{Lighting, Shadows},
};

/// With more lights than this, each tile of the screen first finds those that reach it.
const MOST_UNCULLED_LIGHTS: usize = 8;
/// Where more lamps than this overlap, a few pixels of each tile look up shadows for the rest.
const MOST_UNCROWDED_LAMPS: f32 = 24.0;

/// Returns scene colour. `scene_alpha` in `passes/direct.wgsl` says what its alpha is.
pub fn direct(
    graph: &mut Graph,
    gbuffer: &GBuffer,
    emission: Texture,
    lighting: &Lighting,
    shadows: &Shadows,
) -> Texture {
    let color = graph.texture("direct", TextureDesc::new(gbuffer.view.info.size, COLOR_FORMAT));
    graph
        .compute("passes/direct")
        .label("direct")
        .feature("tiled", lighting.world.light_count > MOST_UNCULLED_LIGHTS)
        .feature("crowded", lighting.lamp_overlap > MOST_UNCROWDED_LAMPS)
        .with(|pass| gbuffer.bind(pass))
        .with(|pass| lighting.bind(pass))
        .with(|pass| shadows.bind(pass))
        .read("emission", emission)
        .write("lit", color)
        .dispatch(color.size());
    graph.expose("direct", color, Look::Radiance);
    color
}
