//! What lies over the GBuffer: blended surfaces, glass, and the lobes of solid surfaces that it cannot hold.
//! `docs/materials.md` explains the passes.

use glam::{UVec2, Vec3};
use wgpu::{BlendComponent, BlendFactor, BlendOperation, BlendState, TextureFormat};

use super::{blur::blur_levels, gbuffer::ViewDraws, shadows::STOPPING};
use crate::{
    frame::{COLOR_FORMAT, GBuffer},
    gi::LayerLight,
    graph::{Buffer, ComputePass, Graph, Pass, Texture, TextureDesc},
    scene::{Lighting, Purpose, Scene, Shadows},
};

/// The list has room for this many layers a pixel on average, within these numbers of nodes. The most fill the largest
/// storage buffer that WebGPU promises.
const NODES_PER_PIXEL: u64 = 3;
const LEAST_NODES: u64 = 1 << 19;
const MOST_NODES: u64 = 1 << 23;
const NODE_BYTES: u64 = 16;

const SUM: BlendComponent =
    BlendComponent { src_factor: BlendFactor::One, dst_factor: BlendFactor::One, operation: BlendOperation::Add };
const ADDING: BlendState = BlendState { color: SUM, alpha: SUM };

crate::gpu_struct! {
    /// See `passes/layers/refract.wgsl`.
    struct Backdrop {
        texel_widths: Vec3,
    }
}

/// What lights the layers.
pub struct LayerInputs<'a> {
    pub lighting: &'a Lighting,
    pub shadows: &'a Shadows,
    /// `None` if no GI has run.
    pub indirect: Option<&'a LayerLight>,
    pub mip_bias: f32,
}

/// One frame's list, once it is planned.
struct List<'a> {
    gbuffer: &'a GBuffer,
    draws: ViewDraws,
    nodes: Buffer,
    plan: Texture,
    passing: Texture,
    stopped: Texture,
    has_world_rays: bool,
}

/// What shading leaves: see `passes/layers/shade.wgsl`.
struct Shaded {
    direct: Texture,
    weights: Texture,
    /// The rays and the leads, if there is GI.
    rays: Option<[Texture; 2]>,
    /// The light behind glass and the bends, if glass refracts the screen.
    bends: Option<[Texture; 2]>,
}

/// Returns the new scene colour and the share of light that the layers stop, and adds to the GBuffer's motion. With no
/// layer in view it runs no pass.
pub fn layers(
    graph: &mut Graph,
    scene: &Scene,
    gbuffer: &GBuffer,
    color: Texture,
    inputs: &LayerInputs,
) -> (Texture, Option<Texture>) {
    let draws = ViewDraws::new(graph, scene, Purpose::Layers, gbuffer.view, inputs.mip_bias);
    let (false, Some(motion)) = (draws.draws.is_empty(), gbuffer.motion) else { return (color, None) };
    let has_world_rays = inputs.indirect.is_some_and(LayerLight::has_world_rays);
    let bends_screen = !has_world_rays && draws.draws.has_feature("glass") && scene.bends_light();
    let list = List::new(graph, gbuffer, draws, has_world_rays);
    let shaded = list.shade(graph, motion, inputs, bends_screen);
    let backdrop = shaded.bends.map(|[behind, bends]| (list.backdrop(graph, color, shaded.direct, behind), bends));

    let layered = graph.texture("layers", TextureDesc::new(color.size(), COLOR_FORMAT));
    let resolve = |graph: &mut Graph| {
        let lit = inputs.indirect.zip(shaded.rays).map(|(light, [rays, leads])| {
            (light.follow(graph, list.plan, rays, color), leads, graph.history("layers/history", rays.desc()))
        });
        let mut pass = (list.compute(graph, "passes/layers/resolve", "layers/resolve", color))
            .read("layers_direct", shaded.direct)
            .read("layers_weights", shaded.weights);
        if let Some((samples, leads, history)) = lit {
            pass = (pass.feature("lit", true).read("layer_samples", samples).read("leads", leads))
                .read("past_layers", history.previous)
                .write("new_past_layers", history.current);
        }
        if let Some(((levels, texel_widths), bends)) = backdrop {
            let names = ["backdrop_sharp", "backdrop_fine", "backdrop_medium", "backdrop_coarse"];
            pass =
                pass.feature("bends_screen", true).read("bends", bends).uniform("backdrop", Backdrop { texel_widths });
            pass = names.into_iter().zip(levels).fold(pass, |pass, (name, level)| pass.read(name, level));
        }
        pass.write("layered_color", layered).dispatch(color.size());
    };
    if inputs.indirect.is_some() {
        graph.gi(resolve)
    } else {
        resolve(graph)
    }
    (layered, Some(list.stopped))
}

impl<'a> List<'a> {
    fn new(graph: &mut Graph, gbuffer: &'a GBuffer, draws: ViewDraws, has_world_rays: bool) -> Self {
        let size = gbuffer.view.info.size;
        let pixels = size.as_u64vec2().element_product();
        let heads = graph.kept_buffer("layers/heads", 4 * (2 + pixels)).resource;
        let nodes =
            graph.buffer("layers/nodes", NODE_BYTES * (NODES_PER_PIXEL * pixels).clamp(LEAST_NODES, MOST_NODES));
        let stopped = texture(graph, "layers/stopped", size, COLOR_FORMAT);
        let pass = gbuffer.bind(graph.raster("passes/layers/collect").label("layers/collect"));
        draws.clone().run(pass.modify("heads", heads).write("new_nodes", nodes).clear(stopped).blended(STOPPING));

        let [plan, passing] =
            ["layers/plan", "layers/passing"].map(|name| texture(graph, name, size, TextureFormat::Rgba32Uint));
        graph
            .compute("passes/layers/plan")
            .label("layers/plan")
            .feature("world_rays", has_world_rays)
            .with(|pass| gbuffer.view.bind(pass))
            .modify("heads", heads)
            .read("nodes", nodes)
            .read("stopped", stopped)
            .write("new_plan", plan)
            .write("new_passing", passing)
            .dispatch(size);
        Self { gbuffer, draws, nodes, plan, passing, stopped, has_world_rays }
    }

    fn shade(&self, graph: &mut Graph, motion: Texture, inputs: &LayerInputs, bends_screen: bool) -> Shaded {
        let mut new = |name, format| texture(graph, name, self.plan.size(), format);
        let shaded = Shaded {
            direct: new("layers/direct", COLOR_FORMAT),
            weights: new("layers/weights", COLOR_FORMAT),
            rays: inputs
                .indirect
                .map(|_| ["layers/rays", "layers/leads"].map(|name| new(name, TextureFormat::Rgba32Uint))),
            bends: bends_screen
                .then(|| [new("layers/behind", COLOR_FORMAT), new("layers/bends", TextureFormat::Rg32Uint)]),
        };
        let mut pass = graph
            .raster("passes/layers/shade")
            .label("layers/shade")
            .feature("world_rays", self.has_world_rays)
            .with(|pass| inputs.shadows.bind(inputs.lighting.bind(pass)))
            .read("nodes", self.nodes)
            .read("layer_plan", self.plan)
            .with(|pass| pass.clear(shaded.direct).blended(ADDING).clear(shaded.weights).blended(ADDING))
            .with(|pass| pass.load(motion).blended(BlendState::PREMULTIPLIED_ALPHA_BLENDING));
        if let Some([rays, leads]) = shaded.rays {
            pass = pass.feature("lit", true).write("new_rays", rays).write("new_leads", leads);
        }
        if let Some([behind, bends]) = shaded.bends {
            pass = pass.feature("bends_screen", true).write("new_bends", bends).clear(behind).blended(ADDING);
        }
        self.draws.clone().run(pass.load(self.gbuffer.depth));
        shaded
    }

    /// The sharp backdrop and three blurred ones, with the widths of their texels.
    fn backdrop(&self, graph: &mut Graph, color: Texture, direct: Texture, behind: Texture) -> ([Texture; 4], Vec3) {
        let sharp = texture(graph, "layers/backdrop", color.size(), COLOR_FORMAT);
        self.compute(graph, "passes/layers/backdrop", "layers/backdrop", color)
            .read("layers_direct", direct)
            .read("layers_behind", behind)
            .write("new_backdrop", sharp)
            .dispatch(color.size());
        let levels @ [fine, medium, coarse] =
            blur_levels(graph, sharp, ["layers/fine", "layers/medium", "layers/coarse"]);
        ([sharp, fine.texture, medium.texture, coarse.texture], levels.map(|level| level.texel_width as f32).into())
    }

    fn compute<'g, 'm>(
        &self,
        graph: &'g mut Graph<'m>,
        shader: &'static str,
        label: &'static str,
        color: Texture,
    ) -> Pass<'g, 'm, ComputePass> {
        (self.gbuffer.bind(graph.compute(shader).label(label)))
            .feature("world_rays", self.has_world_rays)
            .read("layer_plan", self.plan)
            .read("passing", self.passing)
            .read("opaque_color", color)
    }
}

fn texture(graph: &mut Graph, name: &'static str, size: UVec2, format: TextureFormat) -> Texture {
    graph.texture(name, TextureDesc::new(size, format))
}
