//! The frame, in order.

use super::{RenderError, extensions::Extensions, view::FrameStart};
use crate::{
    cvar::{GiMode, vars},
    frame::{Frame, FrameView, InjectionPoint},
    gi::{Emission, LayerLight, OcclusionMaps, WorldInputs, screen::Ambient},
    graph::{Exposed, Graph},
    passes::{
        direct::direct,
        gbuffer::gbuffer,
        inspect::inspect,
        layers::{LayerInputs, layers},
        shadows::shadows,
        sky_visibility::sky_visibility,
        taa::{taa, upscale},
        tonemap::{exposure, tonemap},
    },
    scene::{Lighting, Purpose, Scene, Shadows},
};

pub(super) const PICTURE: &str = "picture";
pub(super) const RADIANCE: &str = "radiance";

/// Declares a frame. Returns the factor by which the exported radiance is pre-exposed.
pub(super) fn declare(
    graph: &mut Graph,
    scene: &Scene,
    name: &str,
    start: &FrameStart,
    extensions: &Extensions,
) -> Result<f32, RenderError> {
    puffin::profile_function!();
    let FrameStart { info, settings, illumination, size, .. } = start;
    let mode = settings.get(vars::GI_MODE);
    let view = FrameView::new(graph, *info);
    let mut frame = Frame::new(name, view, settings);
    let active = extensions.active(&frame);
    let inject =
        |point, graph: &mut Graph, frame: &mut Frame| active.iter().for_each(|each| each.declare(point, graph, frame));
    inject(InjectionPoint::ViewBegin, graph, &mut frame);

    let lighting = Lighting::new(graph, scene, illumination, info.eye.pre_exposure);
    let (drawn, emission) = gbuffer(graph, scene, &lighting, view, start.mip_bias());
    frame.gbuffer = Some(drawn);
    inject(InjectionPoint::AfterGBuffer, graph, &mut frame);
    let surfaces = frame.gbuffer.unwrap_or(drawn);

    // `reference` replaces scene colour, which culls the passes above. Shadow maps would outlive that.
    let casting = if mode == GiMode::Reference { &[] } else { illumination.lights.as_slice() };
    let shadows = shadows(graph, scene, casting, &info.eye, settings.get(vars::SHADOW_SIZE));
    let mut color = direct(graph, &surfaces, emission, &lighting, &shadows);
    if scene.emits() {
        frame.share(Emission(emission));
    }
    share_gi_inputs(graph, &mut frame, scene, start, lighting, shadows);

    let pass_on = |point, graph: &mut Graph, frame: &mut Frame, color| {
        frame.color = Some(color);
        inject(point, graph, frame);
        frame.color.unwrap_or(color)
    };
    color = pass_on(InjectionPoint::AfterDirectLight, graph, &mut frame, color);
    color = pass_on(InjectionPoint::AfterGi, graph, &mut frame, color);
    if mode != GiMode::Reference {
        let (indirect, mip_bias) = (frame.shared::<LayerLight>(), start.mip_bias());
        color = layers(
            graph,
            scene,
            &drawn,
            color,
            &LayerInputs { lighting: &lighting, shadows: &shadows, indirect, mip_bias },
        );
    }
    color = pass_on(InjectionPoint::AfterTranslucency, graph, &mut frame, color);
    if start.anti_aliased {
        color = taa(graph, &surfaces, color, *size);
    } else if color.size() != *size {
        color = upscale(graph, &surfaces, color, *size);
    }
    color = pass_on(InjectionPoint::AfterTaa, graph, &mut frame, color);

    let exposure = exposure(graph, &view, color, illumination, settings);
    let mut picture =
        tonemap(graph, color, exposure, illumination.unlit_white() * info.eye.pre_exposure, *size, settings);
    picture = pass_on(InjectionPoint::AfterToneMap, graph, &mut frame, picture);
    let mut pre_exposure = info.eye.pre_exposure;
    if let Some(shown) = shown_buffer(graph, &settings.get(vars::VIEW_SHOW))? {
        (picture, color) = inspect(graph, &view, &shown, exposure, *size, scene.bounds().radius() / 2.0);
        pre_exposure = 1.0;
    }
    picture = pass_on(InjectionPoint::ViewEnd, graph, &mut frame, picture);
    graph.export(PICTURE, picture);
    graph.export(RADIANCE, color);
    Ok(pre_exposure)
}

/// Leaves what the GI mode needs beyond the GBuffer.
fn share_gi_inputs(
    graph: &mut Graph,
    frame: &mut Frame,
    scene: &Scene,
    start: &FrameStart,
    lighting: Lighting,
    shadows: Shadows,
) {
    if let Some(tracer) = start.traced.and_then(|detail| scene.tracer(graph, &start.illumination, detail)) {
        frame.share(WorldInputs { tracer, lighting, shadows, has_layers: scene.has_any(Purpose::Layers) });
    }
    if scene.has_occlusion_maps() {
        frame.share(OcclusionMaps);
    }
    match start.settings.get(vars::GI_MODE) {
        GiMode::Ambient => frame.share(Ambient::Sky(lighting.sky, None)),
        GiMode::Screen => frame.share(Ambient::Sky(lighting.sky, Some(sky_visibility(graph, scene)))),
        _ => {}
    }
}

fn shown_buffer(graph: &Graph, wanted: &str) -> Result<Option<Exposed>, RenderError> {
    if wanted == "final" {
        return Ok(None);
    }
    let found = graph.exposed().iter().rfind(|exposed| exposed.name.eq_ignore_ascii_case(wanted));
    found.cloned().map(Some).ok_or_else(|| {
        let names = graph.exposed().iter().map(|exposed| exposed.name.to_string());
        RenderError::NoSuchBuffer { wanted: wanted.into(), known: names.collect() }
    })
}
