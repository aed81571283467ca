//! The tuned screen-space chain. `ambient` is a preset of it, and `hybrid` replaces one stage. `docs/gi.md` explains it.

mod ambient;
mod params;
mod stages;

pub use ambient::{Ambient, SkyVisibility};
pub(crate) use params::Purpose;
pub(crate) use stages::BuiltIn;
pub use stages::Stages;

use glam::{UVec2, UVec4, Vec4Swizzles};
use wgpu::TextureFormat;

use super::{Inputs, Output, ScreenSettings};
use crate::{
    cvar::Denoise,
    gpu::wgsl,
    graph::{Buffer, Exposed, Graph, History, Look, Pass, Texture, TextureDesc},
};

/// The size of the buffer that `gi/screen/memory.wgsl` declares.
const MEMORY_BYTES: u64 = 2 * (32 * (NOTED_SIDE * NOTED_SIDE + wgsl!("gi/screen/memory", RING) as u64) + 16);
const NOTED_SIDE: u64 = wgsl!("gi/screen/memory", NOTED_SIDE) as u64;
const RAW_NAMES: [&str; 2] = ["gi.raw", "gi.raw_specular"];

/// Light after the denoise stage.
#[derive(Clone, Copy, Debug)]
pub struct Denoised {
    pub light: Texture,
    /// It is filtered along X only. The built-in accumulate stage then filters along Y in the same pass.
    pub needs_y: bool,
}

/// What `hybrid` adds to its raw light.
#[derive(Clone, Copy, Debug)]
struct WorldRays {
    glossy: Texture,
    near: Texture,
}

/// One frame of the chain, once the GBuffer has been read. Its methods are the later stages, in order. They pass light
/// on as `gi/screen/texels.wgsl` describes.
#[derive(Clone, Copy, Debug)]
pub struct Chain {
    inputs: Inputs,
    uniform: Buffer,
    guide: Texture,
    pyramid: Texture,
    /// Last frame's history and trend, brought to this frame's cells.
    past: [Texture; 2],
    history: History,
    trend: History,
    quarters: History,
    /// Light as the built-in stages leave it, before and after the filter along X, each with what else they know of it.
    raw: [Texture; 2],
    after_x: [Texture; 2],
    world_rays: Option<WorldRays>,
    feedback: Texture,
    typical_radiance: Buffer,
    /// Albedo's alpha holds occlusion maps, to be held against what this says is open.
    openness: Option<Texture>,
    pub(super) filters: bool,
    /// Where the last stage puts specular light, if that is to be apart.
    pub(super) specular: Option<Texture>,
}

impl Chain {
    /// Builds the guide and the pyramid. A host that knows the lighting has just changed can cap the frames of
    /// history with `most_age`.
    pub(crate) fn prepare(
        graph: &mut Graph,
        inputs: &Inputs,
        settings: &ScreenSettings,
        purpose: Purpose,
        most_age: Option<u32>,
    ) -> Self {
        let params = params::ChainUniform::new(&inputs.gbuffer.view.info, settings, purpose, most_age);
        let desc = |format| TextureDesc::new(params.size, format);
        let padded = params::padded(params.size);
        let (narrow, wide) = (desc(TextureFormat::Rg32Uint), desc(TextureFormat::Rgba32Uint));
        let chain = Self {
            past: ["gi/past_history", "gi/past_trend"].map(|name| graph.texture(name, wide)),
            quarters: graph.history("gi/quarters", wide),
            trend: graph.history("gi/trend", wide),
            raw: [graph.texture("gi.raw", narrow), graph.texture("gi/weights", narrow)],
            after_x: [graph.texture("gi.after_x", narrow), graph.texture("gi/rows", wide)],
            world_rays: None,
            openness: None,
            filters: settings.denoise != Denoise::Off,
            specular: None,
            inputs: *inputs,
            uniform: graph.uniform(&params),
            guide: graph.texture("gi/guide", narrow),
            pyramid: graph
                .texture("gi/pyramid", TextureDesc::new(padded.with_x(padded.x / 2 * 3), TextureFormat::Rg32Uint)),
            history: graph.history("gi/history", wide),
            feedback: graph.kept_texture("gi/feedback", narrow, 0).resource,
            typical_radiance: graph.kept_buffer("gi/typical_radiance", 32).resource,
        };
        graph
            .compute("gi/screen/prepare")
            .read("chain", chain.uniform)
            .with(|pass| inputs.bind(pass))
            .read_if("glows", "emission", inputs.emission)
            .feature("float_emission", inputs.emission.is_some_and(|each| each.desc().format != TextureFormat::R32Uint))
            .read("feedback", chain.feedback)
            .read("typical_radiance", chain.typical_radiance)
            .read("previous_history", chain.history.previous)
            .read("previous_trend", chain.trend.previous)
            .write("new_past_history", chain.past[0])
            .write("new_past_trend", chain.past[1])
            .write("new_guide", chain.guide)
            .write("new_pyramid", chain.pyramid)
            .dispatch(padded);
        chain.expose_pyramid(graph, &params.level_corners);
        chain
    }

    /// The size in cells.
    pub fn size(&self) -> UVec2 {
        self.guide.size()
    }

    /// Binds the inputs, and what `gi/screen/chain.wgsl` and `gi/screen/pyramid.wgsl` declare.
    pub fn bind<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.inputs.bind(pass).read("chain", self.uniform).read("guide_cells", self.guide).read("pyramid", self.pyramid)
    }

    /// The same, with what the finished chain knows of the light.
    pub(super) fn bind_results<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        self.bind(pass).read("accumulated", self.history.current).modify("typical_radiance", self.typical_radiance)
    }

    pub(super) fn with_output(self, graph: &mut Graph, output: Output) -> Self {
        Self { specular: output.second_texture(graph, &self.inputs), ..self }
    }

    /// Has the last stage apply the occlusion maps of the renderer's own GBuffer.
    pub(super) fn with_occlusion_maps(self, graph: &mut Graph) -> Self {
        Self { openness: Some(self.world_rays.map_or_else(|| self.march_near(graph), |rays| rays.near)), ..self }
    }

    /// A texture for one frame's diffuse and specular light, which `view.show` offers as `names`.
    pub fn light_texture(&self, graph: &mut Graph, names: [&'static str; 2]) -> Texture {
        let texture = graph.texture(names[0], self.guide.desc());
        expose_light(graph, names, texture)
    }

    /// The chain for world rays in place of the march, and the raw light that they are to fill.
    pub(super) fn for_world_rays(self, graph: &mut Graph) -> (Self, Texture) {
        let glossy = graph.texture("gi/glossy", TextureDesc::new(self.size(), TextureFormat::R32Uint));
        let rays = WorldRays { glossy, near: self.near_texture(graph) };
        (Self { world_rays: Some(rays), ..self }, expose_light(graph, RAW_NAMES, self.raw[0]))
    }

    /// Binds what the pass that casts world rays reads and writes of the chain.
    pub(super) fn bind_world_rays<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>) -> Pass<'g, 'a, K> {
        let pass = self.bind(pass).read("past_history", self.past[0]).read("past_trend", self.past[1]);
        let pass = pass.write("raw_light", self.raw[0]).write("raw_weights", self.raw[1]);
        self.world_rays
            .iter()
            .fold(pass, |pass, rays| pass.write("glossy_light", rays.glossy).write("near_light", rays.near))
    }

    /// Casts this frame's rays.
    pub fn march(&self, graph: &mut Graph, ambient: &Ambient) -> Texture {
        let raw = expose_light(graph, RAW_NAMES, self.raw[0]);
        let memory = graph.kept_buffer("gi/memory", MEMORY_BYTES).resource;
        graph
            .compute("gi/screen/march")
            .with(|pass| self.bind(pass))
            .write("raw_light", raw)
            .write("raw_weights", self.raw[1])
            .modify("memory", memory)
            .modify("typical_radiance", self.typical_radiance)
            .with(|pass| ambient.bind(pass))
            .dispatch(self.size());
        raw
    }

    /// Casts diffuse rays only, and returns the light that they hit with the share of directions that hit nothing.
    pub fn march_near(&self, graph: &mut Graph) -> Texture {
        let near = self.near_texture(graph);
        graph.compute("gi/screen/near").with(|pass| self.bind(pass)).write("near_light", near).dispatch(self.size());
        near
    }

    fn near_texture(&self, graph: &mut Graph) -> Texture {
        let near = graph.texture("gi.near", self.guide.desc());
        graph.expose("gi.near", near, Look::PackedFirst);
        graph.expose("gi.open", near, Look::PackedShare);
        near
    }

    /// Filters along X.
    pub fn denoise_x(&self, graph: &mut Graph, noisy: Texture) -> Texture {
        self.bind_denoise_x(graph.compute("gi/screen/denoise_x"), noisy).dispatch(self.size());
        self.after_x(graph)
    }

    /// Binds what `gi/screen/denoise_x.wgsl` declares.
    pub(super) fn bind_denoise_x<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>, noisy: Texture) -> Pass<'g, 'a, K> {
        self.bind_noisy(pass, noisy).write("filtered_light", self.after_x[0]).write("filtered_rows", self.after_x[1])
    }

    /// The light that such a pass leaves.
    pub(super) fn after_x(&self, graph: &mut Graph) -> Texture {
        expose_light(graph, ["gi.after_x", "gi.after_x_specular"], self.after_x[0])
    }

    /// Filters along X and leaves Y to [`Chain::accumulate`], unless the filter is off.
    pub fn denoise(&self, graph: &mut Graph, raw: Texture) -> Denoised {
        Denoised { light: if self.filters { self.denoise_x(graph, raw) } else { raw }, needs_y: self.filters }
    }

    /// Blends light into the history, after filtering along Y if `denoise_y`. Returns the history.
    pub fn accumulate(&self, graph: &mut Graph, noisy: Texture, denoise_y: bool) -> Texture {
        let accumulated = self.history.current;
        graph
            .compute("gi/screen/accumulate")
            .feature("vertical", true)
            .feature("unfiltered", !denoise_y)
            .with(|pass| self.bind_noisy(pass, noisy))
            .read("past_trend", self.past[1])
            .read("quarters", self.quarters.previous)
            .write("new_quarters", self.quarters.current)
            .write("new_trend", self.trend.current)
            .write("new_history", accumulated)
            .write("new_feedback", self.feedback)
            .dispatch(self.size());
        graph.expose("gi.after_y", self.feedback, Look::PackedSecond);
        graph.expose("gi.variance", self.feedback, Look::FeedbackBlur);
        graph.expose("gi.diffuse", accumulated, Look::HistoryDiffuse);
        graph.expose("gi.specular", accumulated, Look::HistorySpecular);
        graph.expose("gi.age", accumulated, Look::HistoryAge);
        accumulated
    }

    /// Brings the accumulated light to full resolution and reflects it off each pixel's material.
    pub fn composite(&self, graph: &mut Graph, accumulated: Texture, output: Output) -> Texture {
        let combined = Output::texture(graph, &self.inputs);
        let own = accumulated == self.history.current;
        let upsamples = self.size() != combined.size();
        graph
            .compute("gi/screen/composite")
            .feature("upsamples", upsamples)
            .with(|pass| self.inputs.bind(pass))
            .read("chain", self.uniform)
            .read("accumulated", accumulated)
            .read_if("own_history", "accumulated_trend", own.then_some(self.trend.current))
            .read_if("own_history", "quarters", own.then_some(self.quarters.current))
            .read_if("occlusion_maps", "near_light", self.openness)
            .with(|pass| output.bind(pass, combined, self.specular))
            .dispatch(combined.size().with_y(combined.size().y.div_ceil(if upsamples { 2 } else { 1 })));
        combined
    }

    /// All stages after the first.
    pub(super) fn run(&self, graph: &mut Graph, stages: &dyn Stages, ambient: &Ambient, output: Output) -> Texture {
        if self.openness.is_none() {
            // For `view.show` alone: the graph culls it otherwise.
            self.march_near(graph);
        }
        let raw = stages.march(graph, self, ambient);
        let denoised = stages.denoise(graph, self, raw);
        let accumulated = stages.accumulate(graph, self, denoised);
        stages.composite(graph, self, accumulated, output)
    }

    /// Binds what `gi/screen/samples.wgsl` declares.
    fn bind_noisy<'g, 'a, K>(&self, pass: Pass<'g, 'a, K>, noisy: Texture) -> Pass<'g, 'a, K> {
        let weights = [self.raw, self.after_x].into_iter().find_map(|[light, rest]| (light == noisy).then_some(rest));
        let pass = self
            .bind(pass)
            .feature("after_x", noisy == self.after_x[0])
            .read("noisy_light", noisy)
            .read_if("weighted", "noisy_weights", weights)
            .read("past_history", self.past[0]);
        match self.world_rays {
            Some(rays) => {
                pass.feature("world_rays", true).read("glossy_light", rays.glossy).read("near_light", rays.near)
            }
            None => pass,
        }
    }

    fn expose_pyramid(&self, graph: &mut Graph, corners: &[UVec4]) {
        let depths = ["hzb.0", "hzb.1", "hzb.2", "hzb.3", "hzb.4"];
        let lights = ["hzb.light.0", "hzb.light.1", "hzb.light.2", "hzb.light.3", "hzb.light.4"];
        for (names, look) in [(depths, Look::PackedDepth), (lights, Look::PackedSecond)] {
            for (level, (name, corner)) in names.into_iter().zip(corners).enumerate() {
                let (origin, size) = (corner.xy(), self.size().map(|side| side.div_ceil(1 << level)));
                graph.expose_part(Exposed { name: name.into(), texture: self.pyramid, look, origin, size });
            }
        }
    }
}

fn expose_light(graph: &mut Graph, names: [&'static str; 2], texture: Texture) -> Texture {
    graph.expose(names[0], texture, Look::PackedFirst);
    graph.expose(names[1], texture, Look::PackedSecond);
    texture
}
