//! Joins the GI modes to the renderer's frame, the way any extension joins.

use super::{
    Inputs, LayerLight, Output,
    classic::classic,
    hybrid::hybrid,
    layers::Way,
    reference::reference,
    screen::{Ambient, Chain},
};
use crate::{
    cvar::{GiMode, vars},
    frame::{Extension, Frame, InjectionPoint},
    graph::{Buffer, Graph, Pass, Texture},
    scene::{Lighting, Shadows, Tracer},
};

/// The scene as `hybrid` and `reference` see it. The renderer [shares](Frame::share) it.
#[derive(Clone, Debug)]
pub struct WorldInputs {
    pub tracer: Tracer,
    pub lighting: Lighting,
    pub shadows: Shadows,
    /// Where `reference` keeps how much of the background each pixel hides, if that is wanted.
    pub mattes: Option<Buffer>,
}

impl WorldInputs {
    pub(super) fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.shadows.bind(self.lighting.bind(self.tracer.bind(pass))).feature("spots", self.lighting.spot_count > 0)
    }
}

/// See [`Inputs::emission`]. The renderer [shares](Frame::share) it.
#[derive(Clone, Copy, Debug)]
pub struct Emission(pub Texture);

/// Says that albedo's alpha holds occlusion maps. The renderer [shares](Frame::share) it.
#[derive(Clone, Copy, Debug)]
pub struct OcclusionMaps;

/// Says that the scene has something that the GBuffer cannot hold. The renderer [shares](Frame::share) it.
#[derive(Clone, Copy, Debug)]
pub struct Layered;

/// Adds the indirect light of `gi.mode` to scene colour.
#[derive(Clone, Copy, Debug)]
pub struct GiExtension;

impl Extension for GiExtension {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        let (InjectionPoint::AfterDirectLight, Some(gbuffer), Some(direct)) = (point, frame.gbuffer, frame.color)
        else {
            return;
        };
        let emission = frame.shared::<Emission>().map(|emission| emission.0);
        let (inputs, settings) = (Inputs { gbuffer, direct, emission }, frame.settings);
        let output = if settings.get(vars::VIEW_SHOW) == "indirect" { Output::Indirect } else { Output::Combined };
        let has_occlusion_maps = frame.shared::<OcclusionMaps>().is_some();
        let has_layers = frame.shared::<Layered>().is_some();
        let (color, light) = match (settings.get(vars::GI_MODE), frame.shared::<WorldInputs>()) {
            (GiMode::Off, _) => (direct, None),
            (GiMode::Reference, Some(world)) => (reference(graph, &frame.view, world, settings), None),
            (GiMode::Hybrid, Some(world)) => {
                let (color, light) = hybrid(graph, &inputs, world, settings, has_occlusion_maps, has_layers, output);
                (color, Some(light))
            }
            (GiMode::Naive | GiMode::Classic, _) => {
                // The published chain knows opaque surfaces only. Layers march the pyramid, and their misses are black.
                let chain = has_layers.then(|| graph.gi(|graph| Chain::prepare(graph, &inputs, settings, None)));
                let light = chain.map(|chain| LayerLight { chain, way: Way::Screen(Ambient::None) });
                (classic(graph, &inputs, settings, output), light)
            }
            _ => graph.gi(|graph| {
                let ambient = frame.shared::<Ambient>().copied().unwrap_or_default();
                let chain = Chain::prepare(graph, &inputs, settings, None);
                let chain = if has_occlusion_maps { chain.with_occlusion_maps(graph) } else { chain };
                (chain.run(graph, &ambient, settings, output), Some(LayerLight { chain, way: Way::Screen(ambient) }))
            }),
        };
        frame.color = Some(color);
        light.into_iter().for_each(|light| frame.share(light));
    }
}
