//! Joins the GI modes to the renderer's frame, the way any extension joins.

use crate::{
    cvar::vars,
    frame::{Extension, Frame, InjectionPoint},
    gi::{self, Inputs, LayerLight, Mode, Output, ScreenSettings, Surroundings, screen::BuiltIn},
    graph::{Graph, Texture},
};

/// What the GBuffer does not say of the scene. The frame [shares](Frame::share) it.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Traits {
    pub emission: Option<Texture>,
    pub has_occlusion_maps: bool,
    pub has_layers: bool,
}

/// Adds the indirect light of `gi.mode` to scene colour.
pub(super) struct GiExtension;

impl Extension for GiExtension {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        let (InjectionPoint::AfterDirectLight, Some(gbuffer), Some(direct)) = (point, frame.gbuffer, frame.color)
        else {
            return;
        };
        let Some(mode) = Mode::from_variables(frame.settings) else { return };
        let Traits { emission, has_occlusion_maps, has_layers } = frame.shared().copied().unwrap_or_default();
        let inputs = Inputs { gbuffer, direct, emission };
        let around = Surroundings {
            ambient: frame.shared().copied().unwrap_or_default(),
            world: frame.shared(),
            stages: &BuiltIn,
            most_age: None,
            has_occlusion_maps,
            has_layers,
        };
        let shows_indirect = frame.settings.get(vars::VIEW_SHOW) == "indirect" && !matches!(mode, Mode::Reference(_));
        let output = if shows_indirect { Output::Indirect } else { Output::Combined };
        let beside = (has_layers && matches!(mode, Mode::Classic(_)))
            .then(|| LayerLight::on_screen(graph, &inputs, &ScreenSettings::read(frame.settings)));
        let Some(lit) = gi::declare(graph, &mode, &inputs, around, output) else { return };
        let light = LayerLight::after(&lit, around).or(beside);
        frame.color = Some(lit.textures.0);
        light.into_iter().for_each(|light| frame.share(light));
    }
}
