//! Joins the GI modes to the renderer's frame, the way any extension joins.

use super::{
    Inputs, Output,
    classic::classic,
    hybrid::hybrid,
    reference::reference,
    screen::{Ambient, screen},
};
use crate::{
    cvar::{GiMode, vars},
    frame::{Extension, Frame, InjectionPoint},
    graph::{Graph, Pass, Texture},
    scene::{Lighting, Shadows, Tracer},
};

/// The scene as `hybrid` and `reference` see it. The renderer [shares](Frame::share) it.
#[derive(Clone, Debug)]
pub struct WorldInputs {
    pub tracer: Tracer,
    pub lighting: Lighting,
    pub shadows: Shadows,
}

impl WorldInputs {
    pub(super) fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.shadows.bind(self.lighting.bind(self.tracer.bind(pass)))
    }
}

/// See [`Inputs::emission`]. The renderer [shares](Frame::share) it.
#[derive(Clone, Copy, Debug)]
pub struct Emission(pub Texture);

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
        frame.color = Some(match (settings.get(vars::GI_MODE), frame.shared::<WorldInputs>()) {
            (GiMode::Off, _) => direct,
            (GiMode::Naive | GiMode::Classic, _) => classic(graph, &inputs, settings, output),
            (GiMode::Hybrid, Some(world)) => hybrid(graph, &inputs, world, settings, output),
            (GiMode::Reference, Some(world)) => reference(graph, &frame.view, world, settings),
            _ => {
                screen(graph, &inputs, &frame.shared::<Ambient>().copied().unwrap_or_default(), settings, None, output)
            }
        });
    }
}
