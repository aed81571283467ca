//! Small, blurred copies of scene colour, for bloom and for rough glass.

use glam::UVec2;

use crate::{
    frame::COLOR_FORMAT,
    graph::{Graph, Texture, TextureDesc},
};

/// The finest level has about this many rows at any resolution, so that a blur is a share of the picture.
const FINEST_ROWS: u32 = 270;
/// Each further level is this many times smaller.
const LEVEL_RATIO: u32 = 4;

crate::gpu_struct! {
    struct Params {
        factor: u32,
    }
}

/// One blurred copy.
#[derive(Clone, Copy, Debug)]
pub struct Level {
    pub texture: Texture,
    /// The pixels of scene colour across one texel.
    pub texel_width: u32,
}

/// One pass per label, each shrinking the one before.
pub fn blur_levels<const N: usize>(graph: &mut Graph, color: Texture, labels: [&'static str; N]) -> [Level; N] {
    let finest = 2 * ((color.size().min_element() + FINEST_ROWS) / (2 * FINEST_ROWS)).max(1);
    let mut level = Level { texture: color, texel_width: 1 };
    labels.map(|label| {
        let factor = if level.texel_width == 1 { finest } else { LEVEL_RATIO };
        level = Level { texture: shrink(graph, level.texture, factor, label), texel_width: level.texel_width * factor };
        level
    })
}

fn shrink(graph: &mut Graph, source: Texture, factor: u32, label: &'static str) -> Texture {
    let size: UVec2 = source.size().map(|side| side.div_ceil(factor));
    let shrunk = graph.texture(label, TextureDesc::new(size, COLOR_FORMAT));
    let sample_type = source.desc().format.sample_type(None, None);
    graph
        .compute("passes/blur/shrink")
        .label(label)
        .feature("filterable", sample_type == Some(wgpu::TextureSampleType::Float { filterable: true }))
        .uniform("params", Params { factor })
        .read("source", source)
        .write("shrunk", shrunk)
        .dispatch(size);
    shrunk
}
