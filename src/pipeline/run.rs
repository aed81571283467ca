//! One frame of one pipeline in one view. It joins the frame as any extension does.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex, PoisonError},
};

use glam::{UVec2, Vec2, Vec3};

use super::{
    Source,
    buffers::{COLOR, MASK, Origin, color_format, input_variable, output_variable},
    compile::shader_path,
    definition::Definition,
    mask,
    parameters::{self, TAGS, WEIGHT},
    schema::Pass,
    source,
};
use crate::{
    cvar::{CvarType, Settings, Value, is_named},
    frame::{Extension, Eye, Frame, InjectionPoint, ViewInfo},
    gpu::is_filterable,
    graph::{Buffer, Graph, Look, Texture, TextureDesc},
    scene::Scene,
};

/// What pipelines need to know of a frame before it begins.
pub(crate) struct FrameContext<'a> {
    pub scene: &'a Scene,
    pub view: &'a str,
    pub picture_number: i64,
    pub info: ViewInfo,
    /// The picture's size. `info` has the size that is rendered.
    pub size: UVec2,
    pub settings: &'a Settings,
}

crate::gpu_struct! {
    /// See `pipeline/common.wgsl`.
    struct SceneUniform {
        origin: Vec3,
        radius: f32,
    }
}

/// A pipeline's buffers that passes have written so far, by the names in `reads`.
type Written = HashMap<String, Texture>;

pub(crate) struct Run {
    definition: Arc<Definition>,
    params: Buffer,
    scene: Buffer,
    /// The size of the frame, and the mask if a pass reads it: before TAA, and from there on.
    sizes: [UVec2; 2],
    masks: [Option<Texture>; 2],
    /// `None` once a required buffer has been found missing.
    written: Mutex<Option<Written>>,
}

fn half_of_frame(point: InjectionPoint) -> usize {
    usize::from(point >= InjectionPoint::AfterTaa)
}

fn variable<T: CvarType>(definition: &Definition, settings: &Settings, name: &str) -> Option<T> {
    T::from_value(&settings.value(&definition.qualified(name)).ok()?)
}

/// The pipeline's weight and the values of its parameters in this view. What the user set wins over every source.
fn evaluate(definition: &Definition, sources: Vec<Source>, context: &FrameContext) -> (f32, Vec<Value>) {
    let (weight, mut values) = source::blend(&definition.parameters, sources, context.view);
    for (parameter, value) in definition.parameters.iter().zip(&mut values) {
        let name = definition.qualified(&parameter.name);
        if let Some(chosen) = context.settings.chosen_value(&name) {
            *value = chosen.clone();
        }
    }
    (weight * variable(definition, context.settings, WEIGHT).unwrap_or(1.0), values)
}

impl Run {
    /// `None` if the pipeline does not run in this view.
    pub(super) fn begin(
        graph: &mut Graph,
        definition: &Arc<Definition>,
        sources: Vec<Source>,
        tagged: &mut mask::Tagged,
        context: &FrameContext,
    ) -> Option<Self> {
        let (file, scene) = (&definition.file, context.scene);
        let (weight, values) = evaluate(definition, sources, context);
        if weight == 0.0 || !source::applies(&file.views, context.view) {
            return None;
        }
        let tags: Option<String> = variable(definition, context.settings, TAGS);
        let places = tags.map(|tags| tagged.places(&definition.name, scene, tags)).unwrap_or_default();
        if file.requires.iter().any(|name| name.get_ref() == MASK) && places.iter().all(|&place| place == 0) {
            return None;
        }

        let sizes = [context.info.size, context.size];
        // After TAA the picture is steady, and a jittered mask would tremble on it.
        let eyes = [context.info.eye, Eye { jitter: Vec2::ZERO, ..context.info.eye }];
        let masks = [0, 1].map(|half| {
            let reads =
                |pass: &Pass| half_of_frame(pass.at) == half && pass.reads.iter().any(|name| name.get_ref() == MASK);
            file.passes.iter().any(reads).then(|| {
                let mask = mask::draw(graph, scene, definition.qualified(MASK), places, &eyes[half], sizes[half]);
                graph.expose(definition.qualified(MASK), mask, Look::Color);
                mask
            })
        });
        Some(Self {
            definition: definition.clone(),
            params: graph.upload(None, |bytes| parameters::write(weight, &values, bytes)),
            scene: graph.uniform(&SceneUniform { origin: scene.origin().as_vec3(), radius: scene.bounds().radius() }),
            sizes,
            masks,
            written: Mutex::new(Some(Written::new())),
        })
    }

    pub(super) fn add_image(&mut self, name: &str, texture: Texture) {
        if let Ok(Some(written)) = self.written.get_mut() {
            written.insert(name.into(), texture);
        }
    }

    /// Finds the required buffers of others, and opens the histories. `None` if a required buffer is missing.
    fn start(&self, graph: &mut Graph, mut written: Written) -> Option<Written> {
        let file = &self.definition.file;
        for name in file.requires.iter().filter(|name| file.origin(name.get_ref()) == Some(Origin::Foreign)) {
            let is_read = file.passes.iter().any(|pass| pass.reads.contains(name));
            let is_float = |texture: &Texture| is_filterable(texture.desc().format, wgpu::Features::FLOAT32_FILTERABLE);
            let found = graph.exposed().iter().rfind(|exposed| is_named(&exposed.name.to_lowercase(), name.get_ref()));
            let Some(texture) = found.map(|exposed| exposed.texture).filter(|texture| !is_read || is_float(texture))
            else {
                let (pipeline, form) = (&self.definition.name, if is_read { " as floats" } else { "" });
                self.definition
                    .waiting
                    .call_once(|| log::warn!("pipeline {pipeline} does not run until a frame has `{name}`{form}"));
                return None;
            };
            written.insert(name.get_ref().clone(), texture);
        }
        for name in file.buffers.iter().filter(|(_, buffer)| buffer.history).map(|(name, _)| name.get_ref()) {
            let history = graph.history(self.definition.qualified(name), self.desc(name));
            written.insert(format!("{name}.previous"), history.previous);
            written.insert(format!("{name}.next"), history.current);
        }
        Some(written)
    }

    /// A buffer's size follows the frame's where it is first written.
    fn desc(&self, name: &str) -> TextureDesc {
        let file = &self.definition.file;
        let buffer = &file.buffers[name];
        let half = file.passes.iter().find(|pass| pass.writes(name)).map_or(0, |pass| half_of_frame(pass.at));
        let size = self.sizes[half].as_vec2() * buffer.scale.as_ref().map_or(1.0, |scale| *scale.get_ref());
        TextureDesc::new(size.ceil().as_uvec2(), buffer.format.into())
    }

    fn input(&self, name: &str, point: InjectionPoint, frame: &Frame, written: &Written) -> Option<Texture> {
        match name {
            COLOR => frame.color,
            MASK => self.masks[half_of_frame(point)],
            "depth" => Some(frame.gbuffer?.depth),
            "normal" => Some(frame.gbuffer?.normal),
            "albedo" => Some(frame.gbuffer?.albedo),
            "specular" => Some(frame.gbuffer?.specular),
            "motion" => frame.gbuffer?.motion,
            _ => written.get(name).copied(),
        }
    }

    /// Every write goes to a new texture, so a pass can read and write one name. A buffer's last is what it leaves.
    fn output(&self, graph: &mut Graph, name: &str, index: usize, frame: &mut Frame, written: &mut Written) -> Texture {
        let (file, qualified) = (&self.definition.file, self.definition.qualified(name));
        let Some(buffer) = file.buffers.get(name) else {
            let point = file.passes[index].at;
            let size = frame.color.map_or(self.sizes[half_of_frame(point)], Texture::size);
            return *frame.color.insert(graph.texture(qualified, TextureDesc::new(size, color_format(point).into())));
        };
        let is_last = !file.passes[index + 1..].iter().any(|pass| pass.writes(name));
        let kept = written.get(&format!("{name}.next")).copied().filter(|_| is_last);
        let texture = kept.unwrap_or_else(|| graph.texture(qualified.clone(), self.desc(name)));
        graph.expose(qualified.clone(), texture, Look::Color);
        if is_last && buffer.export.is_some() {
            graph.export(qualified, texture);
        }
        written.insert(name.into(), texture);
        texture
    }

    fn pass(&self, graph: &mut Graph, index: usize, frame: &mut Frame, written: &mut Written) {
        let declared = &self.definition.file.passes[index];
        let input = |name: &String| Some((input_variable(name), self.input(name, declared.at, frame, written)?));
        let inputs: Vec<_> = declared.reads.iter().map(|name| name.get_ref()).filter_map(input).collect();
        let output = |name: &String| (output_variable(name), self.output(graph, name, index, frame, written));
        let outputs: Vec<_> = declared.writes.get_ref().iter().map(|name| name.get_ref()).map(output).collect();
        let threads = outputs[0].1.size();

        let shader = self.definition.document.beside(declared.shader.get_ref());
        let label = format!("{}/{}", self.definition.name, super::name_of(&shader));
        let pass = graph.compute(shader_path(&self.definition, index)).label(label);
        let pass = frame.view.bind(pass).read("params", self.params).read("scene", self.scene);
        let pass = inputs.into_iter().fold(pass, |pass, (name, texture)| pass.read(name, texture));
        outputs.into_iter().fold(pass, |pass, (name, texture)| pass.write(name, texture)).dispatch(threads);
    }
}

impl Extension for Run {
    fn declare(&self, point: InjectionPoint, graph: &mut Graph, frame: &mut Frame) {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        for (index, _) in self.definition.file.passes.iter().enumerate().filter(|(_, pass)| pass.at == point) {
            if index == 0 {
                *written = written.take().and_then(|images| self.start(graph, images));
            }
            if let Some(written) = written.as_mut() {
                self.pass(graph, index, frame, written);
            }
        }
    }

    fn priority(&self) -> i32 {
        self.definition.file.priority
    }
}
