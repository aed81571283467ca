//! The GI modes, as functions of GBuffer handles. `screen` and `classic` need no scene.

pub mod classic;
#[cfg(feature = "scene")]
mod extension;
#[cfg(feature = "scene")]
mod hybrid;
#[cfg(feature = "scene")]
mod layers;
#[cfg(feature = "scene")]
pub mod reference;
pub mod screen;

#[cfg(feature = "scene")]
pub use extension::{Emission, GiExtension, Layered, OcclusionMaps, WorldInputs};
#[cfg(feature = "scene")]
pub use layers::LayerLight;

use glam::Vec3;

use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    graph::{Graph, Look, Pass, Texture, TextureDesc},
};

/// What every real-time mode reads.
#[derive(Clone, Copy, Debug)]
pub struct Inputs {
    pub gbuffer: GBuffer,
    /// Pre-exposed direct light and emission, laid out as the GBuffer is.
    pub direct: Texture,
    /// The emission within `direct`, as RGB9E5 in an integer texture. Without it nothing is known to glow.
    pub emission: Option<Texture>,
}

/// What a mode's last pass writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Direct plus indirect light: the new scene colour.
    Combined,
    /// The reflected indirect light alone, ready to add.
    Indirect,
}

impl Inputs {
    /// Binds the GBuffer, and the direct light that `gi/combine.wgsl` declares.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.gbuffer.bind(pass).read("direct_light", self.direct)
    }
}

impl Output {
    fn texture(graph: &mut Graph, inputs: &Inputs) -> Texture {
        let texture = graph.texture("gi/output", TextureDesc::new(inputs.gbuffer.view.info.size, COLOR_FORMAT));
        // Whoever shows this buffer asks for `Output::Indirect`.
        graph.expose("indirect", texture, Look::Radiance);
        texture
    }
}

/// A point of Halton's sequence in bases 2, 3 and 5.
pub fn halton(index: u32) -> Vec3 {
    Vec3::from_array([2, 3, 5].map(|base| {
        let digits = std::iter::successors(Some(index), |rest| (*rest >= base).then(|| rest / base));
        digits.zip(1..).map(|(rest, place)| (rest % base) as f32 / (base as f32).powi(place)).sum()
    }))
}
