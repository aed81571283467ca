//! `ssgi` without a command.

use std::{
    path::{Path, PathBuf},
    sync::{Arc, Mutex, PoisonError},
};

use super::{Failure, args::StageArguments, demo, ending, inputs::Inputs, output::OutputFile, report};
use crate::{
    asset::Asset,
    cvar::vars,
    gpu::{Gpu, Pixels},
    renderer::Renderer,
    scene::{Scene, SceneOptions},
    setup::Source,
    viewer::{Display, Host, Start},
};

pub fn run(arguments: &StageArguments) -> Result<(), Failure> {
    let settings = arguments.settings()?;
    let Some(display) = Display::connect() else {
        report::note("There is no display to open a window on, so here are the GI modes as a picture.");
        return demo::run(arguments);
    };
    let (layout, environment) = arguments.lay_out(&[settings.get(vars::GI_MODE)])?;
    let start = |gpu: &Gpu| {
        ending::watch(gpu);
        let files = Files { arguments: arguments.clone(), opened: Mutex::default() };
        files.note(&arguments.source(), layout.asset());
        let scene = Scene::upload(gpu, layout, environment.as_ref())?;
        gpu.check()?;
        let camera = arguments.camera(&scene)?;
        let mut renderer = Renderer::new(gpu);
        arguments.configure(&mut renderer)?;
        report::scene(gpu, arguments.size, &scene, &scene.illumination(&settings).map_err(Failure::from)?);
        let StageArguments { shaders, pipeline, time, .. } = arguments.clone();
        Ok(Start {
            host: Arc::new(files),
            source: arguments.source(),
            pipelines: pipeline,
            setup: arguments.opened.as_ref().map(|opened| (opened.path.clone(), opened.setup.clone())),
            renderer,
            scene,
            camera,
            settings,
            time,
            shaders,
        })
    };
    display.run(arguments.size, &arguments.gpu_options(), start, Failure::Failed)
}

/// Gives the viewer the loading and writing that the other commands use.
struct Files {
    arguments: StageArguments,
    /// The files of every scene and sky so far. Set-ups are not among them: `save` is for writing those again.
    opened: Mutex<Vec<PathBuf>>,
}

impl Files {
    fn note(&self, source: &Source, asset: &Asset) {
        let files = source.file.iter().chain(&source.environment).chain(&asset.files);
        self.opened.lock().unwrap_or_else(PoisonError::into_inner).extend(files.cloned());
    }

    fn output(&self, path: &Path) -> Result<OutputFile, Failure> {
        let opened = self.opened.lock().unwrap_or_else(PoisonError::into_inner).clone();
        Inputs::of(opened.into_iter().chain(self.arguments.shader_files())).output(path)
    }
}

impl Host for Files {
    fn read(&self, source: &Source) -> Result<(Asset, SceneOptions), String> {
        source.read().inspect(|(asset, _)| self.note(source, asset)).map_err(|error| error.to_string())
    }

    fn write(&self, path: &Path, bytes: &[u8]) -> Result<(), String> {
        self.output(path).and_then(|file| file.write(bytes)).map_err(message)
    }

    fn write_png(&self, path: &Path, picture: &Pixels) -> Result<(), String> {
        self.output(path).and_then(|file| file.write_png(picture)).map_err(message)
    }
}

fn message((Failure::Usage(message) | Failure::Failed(message)): Failure) -> String {
    message
}
