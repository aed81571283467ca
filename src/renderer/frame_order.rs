//! The frame, in order.

use super::{RenderError, extensions::Extensions, gi::Traits, view::FrameStart};
use crate::{
    cvar::{GiMode, vars},
    frame::{Frame, FrameView, InjectionPoint},
    gi::{LayerLight, WorldInputs, screen::Ambient},
    graph::{Exposed, Graph},
    passes::{
        direct::direct,
        gbuffer::gbuffer,
        inspect::inspect,
        layers::{LayerInputs, layers},
        shadows::shadows,
        sky_visibility::sky_visibility,
        stage::{Matte, catcher, drawn_matte, floor, traced_matte, traced_mattes},
        taa::Resolver,
        tonemap::{exposure, tonemap},
    },
    scene::{Background, Lighting, Purpose, Scene},
};

pub(super) const PICTURE: &str = "picture";
pub(super) const RADIANCE: &str = "radiance";

/// How to read what a frame exports. See [`Rendered`](super::Rendered).
pub(super) struct Exported {
    pub pre_exposure: f32,
    pub transparent: bool,
}

/// Declares a frame.
pub(super) fn declare(
    graph: &mut Graph,
    scene: &Scene,
    name: &str,
    start: &FrameStart,
    extensions: &Extensions,
) -> Result<Exported, RenderError> {
    puffin::profile_function!();
    let FrameStart { info, settings, illumination, size, .. } = start;
    let mode = settings.get(vars::GI_MODE);
    let view = FrameView::new(graph, *info);
    let mut frame = Frame::new(name, view, settings);
    let active = extensions.active(&frame);
    let inject =
        |point, graph: &mut Graph, frame: &mut Frame| active.iter().for_each(|each| each.declare(point, graph, frame));
    inject(InjectionPoint::ViewBegin, graph, &mut frame);

    let staging = illumination.staging;
    let tracer = start.traced.and_then(|detail| scene.tracer(graph, illumination, detail));
    let mut lighting = Lighting::new(graph, scene, illumination, info.eye.pre_exposure);
    if let Some((floor, tracer)) = staging.catcher.zip(tracer) {
        lighting = lighting.with_caught(catcher(graph, floor, &view, &tracer, &lighting, start.calm()));
    }
    let (drawn, emission) = gbuffer(graph, scene, &lighting, view, start.mip_bias());
    if let Some(solid) = staging.floor {
        floor(graph, solid, &drawn, emission);
    }
    frame.gbuffer = Some(drawn);
    inject(InjectionPoint::AfterGBuffer, graph, &mut frame);
    let surfaces = frame.gbuffer.unwrap_or(drawn);

    // `reference` replaces scene colour, which culls the passes above. Shadow maps would outlive that.
    let casting = if mode == GiMode::Reference { &[] } else { illumination.lights.as_slice() };
    let shadows = shadows(graph, scene, casting, &info.eye, settings.get(vars::SHADOW_SIZE));
    let mut color = direct(graph, &surfaces, emission, &lighting, &shadows);
    frame.share(Traits {
        emission: scene.emits().then_some(emission),
        has_occlusion_maps: scene.has_occlusion_maps(),
        has_layers: scene.has_any(Purpose::Layers),
    });
    let needs_matte = staging.background.needs_matte();
    let mattes = (needs_matte && mode == GiMode::Reference).then(|| traced_mattes(graph, *size));
    if let Some(tracer) = tracer {
        let mut world = WorldInputs::lit_by(tracer, &lighting.world, move |pass| shadows.bind(lighting.bind(pass)));
        world.mattes = mattes;
        frame.share(world);
    }
    share_sky(graph, &mut frame, scene, &lighting);

    let pass_on = |point, graph: &mut Graph, frame: &mut Frame, color| {
        frame.color = Some(color);
        inject(point, graph, frame);
        frame.color.unwrap_or(color)
    };
    color = pass_on(InjectionPoint::AfterDirectLight, graph, &mut frame, color);
    color = pass_on(InjectionPoint::AfterGi, graph, &mut frame, color);
    let mut stopped = None;
    if mode != GiMode::Reference {
        let (indirect, mip_bias) = (frame.shared::<LayerLight>(), start.mip_bias());
        (color, stopped) = layers(
            graph,
            scene,
            &drawn,
            color,
            &LayerInputs { lighting: &lighting, shadows: &shadows, indirect, mip_bias },
        );
    }
    let FrameStart { anti_aliased, sky_turned, .. } = *start;
    let resolver = Resolver { gbuffer: &surfaces, size: *size, anti_aliased, sky_turned };
    let matte = needs_matte.then(|| match mattes {
        Some(mattes) => traced_matte(graph, mattes, *size),
        None => {
            let matte = drawn_matte(graph, &drawn, &lighting, color, stopped);
            resolver.resolve(graph, ["stage/taa", "stage/upscale"], matte)
        }
    });
    let matte = matte.map(|texture| Matte { texture, background: staging.background });
    color = pass_on(InjectionPoint::AfterTranslucency, graph, &mut frame, color);
    color = resolver.resolve(graph, ["taa", "upscale"], color);
    color = pass_on(InjectionPoint::AfterTaa, graph, &mut frame, color);

    let exposure = exposure(graph, &view, color, illumination, settings);
    let unlit_white = illumination.unlit_white() * info.eye.pre_exposure;
    let mut picture = tonemap(graph, color, matte, exposure, unlit_white, *size, settings);
    color = matte.map_or(color, |matte| matte.radiance(graph, color, unlit_white));
    picture = pass_on(InjectionPoint::AfterToneMap, graph, &mut frame, picture);
    let mut exported =
        Exported { pre_exposure: info.eye.pre_exposure, transparent: staging.background == Background::Transparent };
    if let Some(shown) = shown_buffer(graph, &settings.get(vars::VIEW_SHOW))? {
        (picture, color) = inspect(graph, &view, &shown, exposure, *size, scene.bounds().radius() / 2.0);
        exported = Exported { pre_exposure: 1.0, transparent: false };
    }
    picture = pass_on(InjectionPoint::ViewEnd, graph, &mut frame, picture);
    graph.export(PICTURE, picture);
    graph.export(RADIANCE, color);
    Ok(exported)
}

/// Leaves the light for screen-space rays that miss.
fn share_sky(graph: &mut Graph, frame: &mut Frame, scene: &Scene, lighting: &Lighting) {
    match frame.settings.get(vars::GI_MODE) {
        GiMode::Ambient => frame.share(Ambient::Sky(lighting.world.sky, None)),
        GiMode::Screen => frame.share(Ambient::Sky(lighting.world.sky, Some(sky_visibility(graph, scene)))),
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
