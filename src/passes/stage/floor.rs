//! Adds the floor to the GBuffer.

use crate::{
    frame::GBuffer,
    graph::{Command, Graph, Pass, RasterVariant, Texture},
    scene::Floor,
};

/// One triangle over the whole view, whose pixels find the floor as rays do.
pub fn floor(graph: &mut Graph, floor: Floor, gbuffer: &GBuffer, emission: Texture) {
    let Some(motion) = gbuffer.motion else { return };
    let pass = gbuffer.view.bind(graph.raster("passes/stage/floor").label("stage/floor")).uniform("stage_floor", floor);
    [gbuffer.albedo, gbuffer.specular, gbuffer.normal, motion, emission, gbuffer.depth]
        .into_iter()
        .fold(pass, Pass::load)
        .draw(vec![RasterVariant::default()], vec![Command::Variant(0), Command::Vertices(3)]);
}
