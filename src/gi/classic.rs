//! The published chain, after whlee503's UE5 Custom SSGI: the baseline, and with other settings `naive`.

use glam::Vec3;

use super::{ClassicSettings, Inputs, Output, halton};
use crate::{
    cvar::{Denoise, March},
    frame::COLOR_FORMAT,
    graph::{Graph, Look, Texture, TextureDesc},
};

/// The published ray length in metres.
const DEFAULT_REACH: f32 = 20.0;

crate::gpu_struct! {
    struct MarchParams {
        halton: Vec3,
        reach: f32,
        steps: u32,
    }
}

crate::gpu_struct! {
    struct ResolveParams {
        diffuse_alpha: f32,
        clamp_gamma: f32,
    }
}

/// Diffuse and specular light at full resolution.
#[derive(Clone, Copy)]
struct Light {
    diffuse: Texture,
    specular: Texture,
}

impl Light {
    fn new(graph: &mut Graph, inputs: &Inputs, names: [&'static str; 2]) -> Self {
        let [diffuse, specular] = names.map(|name| {
            let texture = graph.texture(name, TextureDesc::new(inputs.gbuffer.view.info.size, COLOR_FORMAT));
            graph.expose(name, texture, Look::Radiance);
            texture
        });
        Self { diffuse, specular }
    }
}

/// Runs the three passes.
pub fn classic(
    graph: &mut Graph,
    inputs: &Inputs,
    settings: &ClassicSettings,
    output: Output,
) -> (Texture, Option<Texture>) {
    let raw = march(graph, inputs, settings);
    let noisy = if settings.denoise == Denoise::Separable { denoise_x(graph, inputs, raw) } else { raw };
    resolve(graph, inputs, settings, noisy, output)
}

fn march(graph: &mut Graph, inputs: &Inputs, settings: &ClassicSettings) -> Light {
    let raw = Light::new(graph, inputs, ["gi.raw", "gi.raw_specular"]);
    let length = settings.max_ray_length;
    let params = MarchParams {
        halton: halton(inputs.gbuffer.view.info.turn.wrapping_add(1)),
        reach: if length > 0.0 { length } else { DEFAULT_REACH },
        steps: settings.max_steps,
    };
    graph
        .compute("gi/classic/march")
        .feature("world_steps", settings.march == March::World)
        .uniform("params", params)
        .with(|pass| inputs.bind(pass))
        .write("raw_diffuse", raw.diffuse)
        .write("raw_specular", raw.specular)
        .dispatch(raw.diffuse.size());
    raw
}

fn denoise_x(graph: &mut Graph, inputs: &Inputs, noisy: Light) -> Light {
    let filtered = Light::new(graph, inputs, ["gi.after_x", "gi.after_x_specular"]);
    graph
        .compute("gi/classic/denoise_x")
        .with(|pass| inputs.bind(pass))
        .read("noisy_diffuse", noisy.diffuse)
        .read("noisy_specular", noisy.specular)
        .write("filtered_diffuse", filtered.diffuse)
        .write("filtered_specular", filtered.specular)
        .dispatch(filtered.diffuse.size());
    filtered
}

fn resolve(
    graph: &mut Graph,
    inputs: &Inputs,
    settings: &ClassicSettings,
    noisy: Light,
    output: Output,
) -> (Texture, Option<Texture>) {
    let [diffuse, specular] = ["gi.diffuse", "gi.specular"].map(|name| {
        let history = graph.history(name, noisy.diffuse.desc());
        graph.expose(name, history.current, Look::Radiance);
        history
    });
    let (combined, second) = (Output::texture(graph, inputs), output.second_texture(graph, inputs));
    let params = ResolveParams { diffuse_alpha: settings.diffuse_alpha, clamp_gamma: settings.clamp_gamma };
    graph
        .compute("gi/classic/resolve")
        .feature("separable_filter", settings.denoise == Denoise::Separable)
        .feature("square_filter", settings.denoise == Denoise::Square)
        .uniform("params", params)
        .with(|pass| inputs.bind(pass))
        .read("noisy_diffuse", noisy.diffuse)
        .read("noisy_specular", noisy.specular)
        .read("previous_diffuse", diffuse.previous)
        .read("previous_specular", specular.previous)
        .write("accumulated_diffuse", diffuse.current)
        .write("accumulated_specular", specular.current)
        .with(|pass| output.bind(pass, combined, second))
        .dispatch(combined.size());
    (combined, second)
}
