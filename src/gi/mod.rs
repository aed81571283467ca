//! The GI modes, as functions of GBuffer handles. `hybrid` and `reference` need a world too.

// Only the renderer has layers and occlusion maps, and only a world has rays.
#![cfg_attr(not(feature = "scene"), allow(dead_code))]

mod classic;
#[cfg(feature = "world")]
mod hybrid;
#[cfg(feature = "scene")]
mod layers;
#[cfg(feature = "world")]
pub(crate) mod reference;
pub mod screen;
mod settings;
mod timeline;
#[cfg(feature = "world")]
mod world;

use glam::Vec3;

#[cfg(feature = "scene")]
pub(crate) use self::layers::LayerLight;
use self::screen::{Ambient, Chain, Purpose, Stages};
pub use self::settings::{ClassicSettings, HybridSettings, Mode, ReferenceSettings, ScreenSettings, SettingError};
pub(crate) use self::timeline::{Moment, Timeline};
#[cfg(feature = "world")]
pub use self::world::WorldInputs;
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
    /// The emission within `direct`: RGB9E5 in an integer texture, or else RGB. Without it nothing is known to glow.
    pub emission: Option<Texture>,
}

/// What a frame's result holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// Direct plus indirect light: the new scene colour.
    Combined,
    /// The reflected indirect light alone, ready to add.
    Indirect,
    /// The diffuse part of that. The specular part goes to a second texture.
    Apart,
}

/// All that a mode may use beyond its [`Inputs`].
#[derive(Clone, Copy)]
pub(crate) struct Surroundings<'a> {
    pub ambient: Ambient,
    #[cfg(feature = "world")]
    pub world: Option<&'a WorldInputs>,
    pub stages: &'a dyn Stages,
    /// Caps the frames of history.
    pub most_age: Option<u32>,
    /// Albedo's alpha holds occlusion maps.
    pub has_occlusion_maps: bool,
    /// Further rays will follow, for what the GBuffer cannot hold.
    pub has_layers: bool,
}

/// What a mode leaves.
pub(crate) struct Lit {
    /// The second is there with [`Output::Apart`].
    pub textures: (Texture, Option<Texture>),
    pub chain: Option<Chain>,
    #[cfg(feature = "world")]
    pub cache: Option<hybrid::Cache>,
}

impl Lit {
    fn new(textures: (Texture, Option<Texture>), chain: Option<Chain>) -> Self {
        Self {
            textures,
            chain,
            #[cfg(feature = "world")]
            cache: None,
        }
    }
}

/// Declares a mode's passes. `None` if it needs a world, and there is none.
pub(crate) fn declare(
    graph: &mut Graph,
    mode: &Mode,
    inputs: &Inputs,
    around: Surroundings,
    output: Output,
) -> Option<Lit> {
    let tuned = |graph: &mut Graph, settings, purpose| {
        let chain = Chain::prepare(graph, inputs, settings, purpose, around.most_age).with_output(graph, output);
        let chain = if around.has_occlusion_maps { chain.with_occlusion_maps(graph) } else { chain };
        Lit::new((chain.run(graph, around.stages, &around.ambient, output), chain.specular), Some(chain))
    };
    graph.gi(|graph| {
        Some(match mode {
            Mode::Classic(settings) => Lit::new(classic::classic(graph, inputs, settings, output), None),
            Mode::Ambient(settings) => tuned(graph, settings, Purpose::Occlusion),
            Mode::Screen(settings) => tuned(graph, settings, Purpose::Light),
            #[cfg(feature = "world")]
            Mode::Hybrid(settings) => hybrid::hybrid(graph, inputs, around.world?, settings, around, output),
            #[cfg(feature = "world")]
            Mode::Reference(settings) => {
                Lit::new(reference::reference(graph, &inputs.gbuffer.view, around.world?, settings, output), None)
            }
            #[cfg(not(feature = "world"))]
            Mode::Hybrid(_) | Mode::Reference(_) => return None,
        })
    })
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

    fn second_texture(self, graph: &mut Graph, inputs: &Inputs) -> Option<Texture> {
        let desc = TextureDesc::new(inputs.gbuffer.view.info.size, COLOR_FORMAT);
        (self == Self::Apart).then(|| graph.texture("gi/specular output", desc))
    }

    /// Binds what `gi/combine.wgsl` writes.
    fn bind<'g, 'a, K>(self, pass: Pass<'g, 'a, K>, first: Texture, second: Option<Texture>) -> Pass<'g, 'a, K> {
        let pass = pass.feature("indirect_only", self != Self::Combined).write("combined", first);
        second.into_iter().fold(pass, |pass, second| pass.feature("apart", true).write("specular_part", second))
    }
}

/// A point of Halton's sequence in bases 2, 3 and 5.
pub fn halton(index: u32) -> Vec3 {
    Vec3::from_array([2, 3, 5].map(|base| {
        let digits = std::iter::successors(Some(index), |rest| (*rest >= base).then(|| rest / base));
        digits.zip(1..).map(|(rest, place)| (rest % base) as f32 / (base as f32).powi(place)).sum()
    }))
}
