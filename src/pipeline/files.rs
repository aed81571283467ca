//! The pipelines that a renderer runs, and the watch on their files.

use std::{
    path::{Path, PathBuf},
    sync::Arc,
};

use super::{
    FrameContext, ImageExport, ImageFormat, PipelineError, Source, SourceHandle, compile::compile,
    definition::Definition, images::Sequence, mask::Tagged, name_of, requires, run::Run, schema::Export,
    source::AddedSources,
};
use crate::{
    cvar::{Settings, is_named},
    gpu::{Gpu, Pipelines},
    graph::{Graph, ViewMemory},
    platform,
};

/// Files, each with its stamp when it was read, if it existed.
#[derive(Default)]
struct Watch(Vec<(PathBuf, Option<platform::Stamp>)>);

impl Watch {
    fn add(&mut self, path: &Path) {
        self.0.push((path.into(), platform::stamp(path)));
    }

    fn has_changed(&self) -> bool {
        self.0.iter().any(|(path, stamp)| platform::stamp(path) != *stamp)
    }
}

struct Loaded {
    definition: Arc<Definition>,
    /// In the order of the definition's images.
    images: Vec<Sequence>,
    tagged: Tagged,
}

impl Loaded {
    fn new(gpu: &Gpu, path: &Path, pipelines: &mut Pipelines, watch: &mut Watch) -> Result<Self, PipelineError> {
        watch.add(path);
        let definition = Definition::read(path)?;
        let Definition { document, file, .. } = &definition;
        for (index, pass) in file.passes.iter().enumerate() {
            watch.add(&document.beside(pass.shader.get_ref()));
            compile(&definition, index, gpu, pipelines)?;
        }
        let images =
            file.images.values().map(|image| Sequence::open(gpu, document, image, &mut |path| watch.add(path)));
        Ok(Self {
            images: images.collect::<Result<_, _>>()?,
            definition: Arc::new(definition),
            tagged: Tagged::default(),
        })
    }
}

struct Slot {
    path: PathBuf,
    watch: Watch,
    loaded: Result<Loaded, PipelineError>,
    sources: AddedSources,
}

impl Slot {
    fn begin_frame(
        &mut self,
        gpu: &Gpu,
        graph: &mut Graph,
        context: &FrameContext,
    ) -> Result<Option<Run>, PipelineError> {
        let Ok(Loaded { definition, images, tagged }) = &mut self.loaded else { return Ok(None) };
        let sources = definition.sources.iter().cloned().chain(self.sources.current()).collect();
        let Some(mut run) = Run::begin(graph, definition, sources, tagged, context) else { return Ok(None) };
        for (name, sequence) in definition.file.images.keys().zip(images) {
            let texture = sequence.at(gpu, context.picture_number, &mut |path| self.watch.add(path))?;
            run.add_image(name.get_ref(), graph.import(definition.qualified(name.get_ref()), texture));
        }
        Ok(Some(run))
    }
}

pub(crate) struct PipelineFiles {
    gpu: Gpu,
    slots: Vec<Slot>,
}

impl PipelineFiles {
    pub fn new(gpu: &Gpu) -> Self {
        Self { gpu: gpu.clone(), slots: Vec::new() }
    }

    /// A file that is loaded already stays as it is.
    pub fn load(&mut self, path: &Path, pipelines: &mut Pipelines) -> Result<(), PipelineError> {
        let same_file = |slot: &Slot| {
            slot.path == path
                || platform::canonical(path).is_some_and(|real| platform::canonical(&slot.path) == Some(real))
        };
        let index = self.slots.iter().position(same_file).unwrap_or_else(|| {
            let mut watch = Watch::default();
            let loaded = match self.slots.iter().find(|slot| name_of(&slot.path) == name_of(path)) {
                Some(other) => {
                    Err(PipelineError::file(path, format_args!("{} has the same name", other.path.display())))
                }
                None => Loaded::new(&self.gpu, path, pipelines, &mut watch),
            };
            self.slots.push(Slot { path: path.into(), watch, loaded, sources: AddedSources::default() });
            self.slots.len() - 1
        });
        self.slots[index].loaded.as_ref().map(drop).map_err(Clone::clone)
    }

    pub fn reload(&mut self, pipelines: &mut Pipelines, has_extensions: bool) -> Vec<PipelineError> {
        for slot in self.slots.iter_mut().filter(|slot| slot.watch.has_changed()) {
            slot.watch = Watch::default();
            slot.loaded = Loaded::new(&self.gpu, &slot.path, pipelines, &mut slot.watch);
        }
        let sound: Vec<_> = self.definitions().collect();
        let unmet = (0..sound.len()).filter_map(|index| requires::check(&sound, index, has_extensions).err());
        self.slots.iter().filter_map(|slot| slot.loaded.as_ref().err().cloned()).chain(unmet).collect()
    }

    pub fn activate(&mut self, name: &str, source: Source) -> Result<SourceHandle, PipelineError> {
        let failed = |cause: String| PipelineError::Source { pipeline: name.into(), cause };
        let slot = self.slots.iter_mut().find(|slot| is_named(&name_of(&slot.path), name));
        let slot = slot.ok_or_else(|| failed("no file of that name is loaded".into()))?;
        source.check(&slot.loaded.as_ref().map_err(Clone::clone)?.definition.parameters).map_err(failed)?;
        Ok(slot.sources.add(source))
    }

    pub fn declare_variables(&self, settings: &mut Settings) {
        self.definitions().for_each(|definition| definition.declare_variables(settings));
    }

    /// The pipelines that run in this frame. One that fails is left out of later frames, until its files change.
    pub fn begin_frame(&mut self, graph: &mut Graph, context: &FrameContext) -> Result<Vec<Run>, PipelineError> {
        let begin = |slot: &mut Slot| {
            slot.begin_frame(&self.gpu, graph, context)
                .inspect_err(|error| slot.loaded = Err(error.clone()))
                .transpose()
        };
        self.slots.iter_mut().filter_map(begin).collect()
    }

    pub fn image_exports(&self, memory: &ViewMemory) -> Vec<ImageExport> {
        let filled =
            |(name, format): (String, _)| Some(ImageExport { texture: memory.export(&name)?.clone(), name, format });
        self.declared_images().filter_map(filled).collect()
    }

    pub fn declared_images(&self) -> impl Iterator<Item = (String, ImageFormat)> {
        let buffers = self.definitions().flat_map(|each| each.file.buffers.iter().map(move |buffer| (each, buffer)));
        buffers.filter_map(|(definition, (name, buffer))| {
            let format = match buffer.export.as_ref()?.get_ref() {
                Export::Texture => return None,
                Export::Png => ImageFormat::Png,
                Export::Exr => ImageFormat::Exr,
            };
            Some((definition.qualified(name.get_ref()), format))
        })
    }

    fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.slots.iter().filter_map(|slot| Some(&*slot.loaded.as_ref().ok()?.definition))
    }
}
