//! Opens scenes, skies and set-ups, and new exports of them. What is shown stays until that has worked.

use std::path::PathBuf;

use super::{
    Outcome, Side, Workbench,
    editor::Editor,
    files::{exec_file, extension},
    loader::{Loading, Order},
    requests::Leaving,
    text,
    variables::Variables,
};
use crate::{
    cvar::vars,
    scene::Scene,
    setup::{self, Declared, Setup, Sort, Source, TomlFile},
};

/// Why a scene is being loaded.
pub enum Occasion {
    /// Another scene, with no edits.
    Scene,
    /// From a file, or else from a link.
    Setup(Option<PathBuf>, Box<Setup>, Box<Variables>),
    /// The rest keep the camera and the edits.
    Sky,
    Variant,
    Export,
}

impl Workbench {
    /// Opens a scene, a sky, a set-up, settings or a pipeline.
    pub(super) fn open(&mut self, side: Side, path: PathBuf) -> Outcome {
        let sort = setup::is_toml(&path).then(|| TomlFile::read(&path)).transpose()?.map(|file| file.sort());
        match (sort, extension(&path).as_str()) {
            (Some(Sort::Settings), _) => exec_file(self, side, &path),
            (Some(Sort::Pipeline), _) => self.add_pipeline(path),
            (_, "hdr" | "exr") => {
                self.reload(Source { environment: Some(path), ..self.document.source.clone() }, Occasion::Sky);
                Ok(String::new())
            }
            _ => self.ask_to_leave(Leaving::Open(path)),
        }
    }

    fn add_pipeline(&mut self, path: PathBuf) -> Outcome {
        let outcome = self.renderer.load_pipeline(&path).map(|()| format!("Added {}", path.display())).map_err(text);
        if !self.document.pipelines.contains(&path) {
            self.document.pipelines.push(path);
        }
        outcome
    }

    /// Starts loading a scene or a set-up, whatever becomes of the present edits.
    pub(super) fn open_in_place(&mut self, path: PathBuf) -> Result<(), String> {
        let mode = self.variables.own(Side::A).get(vars::GI_MODE);
        if !setup::is_toml(&path) {
            let environment = self.document.source.environment.clone();
            let source = Source { file: Some(path), environment, ..Source::default() };
            self.load(Order { source, animation: None, edits: Default::default(), mode }, Occasion::Scene);
            return Ok(());
        }
        let setup = TomlFile::read(&path)?.setup()?;
        self.open_setup(Some(path), setup)
    }

    /// Shows what a [link](Setup::to_link) holds, whatever becomes of the present edits.
    pub fn follow_link(&mut self, link: &str) -> Result<(), String> {
        self.open_setup(None, Setup::from_link(link).map_err(within(&None))?)
    }

    /// A link to what is shown already needs no loading.
    fn open_setup(&mut self, path: Option<PathBuf>, setup: Setup) -> Result<(), String> {
        let variables = Variables::saved(&setup, &Declared::new(&setup.pipelines)).map_err(within(&path))?;
        let is_shown = (&setup.source, &setup.edits) == (&self.document.source, self.editor.history.edits());
        if path.is_none() && is_shown && setup.animation == self.chosen_animation() {
            check(&self.scene, &setup, &variables).map_err(within(&path))?;
            self.adopt(path, &setup, variables);
            return Ok(());
        }
        let Setup { source, animation, edits, .. } = setup.clone();
        let order = Order { source, animation, edits, mode: variables.own(Side::A).get(vars::GI_MODE) };
        self.load(order, Occasion::Setup(path, setup.into(), variables.into()));
        Ok(())
    }

    /// Starts loading the same scene anew.
    pub(super) fn reload(&mut self, source: Source, occasion: Occasion) {
        let (edits, mode) = (self.editor.history.edits().clone(), self.variables.own(Side::A).get(vars::GI_MODE));
        self.load(Order { source, animation: None, edits, mode }, occasion);
    }

    fn load(&mut self, order: Order, occasion: Occasion) {
        self.document.loading = Some(Loading::start(self.host.clone(), self.gpu().clone(), order, occasion));
    }

    pub(super) fn take_in_scenes(&mut self) {
        if let Some(loading) = self.document.loading.take_if(|loading| loading.is_finished()) {
            let (loaded, order, occasion) = loading.finish();
            let explain = |cause| match &occasion {
                Occasion::Setup(path, ..) => within(path)(cause),
                Occasion::Export => format!("{cause}\nThe scene stays as it was until the next export."),
                _ => cause,
            };
            let outcome = loaded.and_then(|scene| self.fit(scene, &order, &occasion)).map_err(explain);
            let outcome = outcome.map(|scene| self.show(scene, order.source, occasion));
            self.log.report(outcome);
        }
        if self.document.was_exported() {
            self.reload(self.document.source.clone(), Occasion::Export);
        }
    }

    /// Does all that can still fail.
    fn fit(&self, mut scene: Scene, order: &Order, occasion: &Occasion) -> Result<Scene, String> {
        match occasion {
            Occasion::Scene => {}
            Occasion::Setup(_, setup, variables) => check(&scene, setup, variables)?,
            _ if order.edits == *self.editor.history.edits() => {}
            _ => scene.set_edits(self.editor.history.edits()).map_err(text)?,
        }
        Ok(scene)
    }

    fn show(&mut self, mut scene: Scene, source: Source, occasion: Occasion) -> String {
        let (animation, followed) = (self.chosen_animation(), self.cameras.viewpoint(&self.scene).name);
        scene.rebuild_in_background();
        self.log.dismiss_errors();
        (self.scene, self.document.source) = (scene, source);
        let (title, triangles) = (self.document.source.title(), self.scene.triangle_count());
        let note = match &occasion {
            Occasion::Scene | Occasion::Variant | Occasion::Setup(None, ..) => {
                format!("Opened {title}: {triangles} triangles")
            }
            Occasion::Setup(Some(path), ..) => {
                format!("Opened {} on {title}: {triangles} triangles", setup::title(path))
            }
            Occasion::Export => format!("Reloaded {title}: {triangles} triangles"),
            Occasion::Sky => {
                format!("Opened the sky {}", self.document.source.environment.as_deref().map_or(title, setup::title))
            }
        };
        let is_same_scene = !matches!(occasion, Occasion::Scene | Occasion::Setup(..));
        let warnings = self.scene.asset().warnings.iter().filter(|_| !matches!(occasion, Occasion::Sky)).cloned();
        let note =
            warnings.chain(self.scene.lost_edits()).fold(note, |note, line| format!("{note}\n  warning: {line}"));
        self.document.watch(self.scene.asset(), is_same_scene, &mut self.log);
        match occasion {
            Occasion::Scene => {
                self.begin(&Setup { playing: self.clock.playing, ..Setup::default() });
                self.mark_saved(None);
            }
            Occasion::Setup(path, setup, variables) => self.adopt(path, &setup, *variables),
            _ => self.carry_on(animation, followed),
        }
        note
    }

    fn adopt(&mut self, path: Option<PathBuf>, setup: &Setup, variables: Variables) {
        self.variables = variables;
        self.spare_software();
        self.replace_pipelines(&setup.pipelines);
        self.begin(setup);
        self.take_up(path, setup);
    }

    fn replace_pipelines(&mut self, pipelines: &[PathBuf]) {
        self.renderer.unload_pipelines();
        // The errors stay over the picture.
        pipelines.iter().for_each(|path| drop(self.renderer.load_pipeline(path)));
        self.document.pipelines = pipelines.into();
    }

    /// Starts on a scene that has the set-up's edits already.
    fn begin(&mut self, setup: &Setup) {
        self.clock.seek(&mut self.scene, setup.time);
        self.scene.jump();
        let saved = setup.camera.as_ref().and_then(|viewpoint| viewpoint.camera(&self.scene).ok());
        self.cameras.home = saved.unwrap_or_else(|| self.scene.default_camera(self.aspect()));
        self.look_from(self.cameras.home);
        self.editor = Editor::default();
        self.cameras.bookmarks.clear();
    }

    /// Takes up what a set-up has beyond its scene, camera and variables.
    pub(super) fn take_up(&mut self, path: Option<PathBuf>, setup: &Setup) {
        self.editor = Editor::new(setup.edits.clone());
        self.cameras.bookmarks = setup.bookmarks.clone();
        self.views.set_comparing(setup.b.shown, &mut self.renderer);
        (self.views.divider, self.views.flipped) = (setup.b.divider as f32, setup.b.flipped);
        self.clock.playing = setup.playing || !self.is_animated();
        self.mark_saved(path);
    }

    /// Finds the animation and the camera again by name, since a new export may list them in another order.
    fn carry_on(&mut self, animation: Option<String>, followed: Option<String>) {
        if let Some(index) = animation.and_then(|name| self.scene.animation_index(&name).ok()) {
            self.scene.play(Some(index));
        }
        self.clock.seek(&mut self.scene, self.clock.time);
        self.scene.jump();
        self.cameras.navigator.followed = followed.and_then(|name| self.scene.camera_index(&name).ok());
    }
}

/// Whether a scene can be shown with a set-up's variables and camera.
fn check(scene: &Scene, setup: &Setup, variables: &Variables) -> Result<(), String> {
    Side::BOTH.iter().try_for_each(|&side| scene.illumination(&variables.of(side)).map(drop)).map_err(text)?;
    setup.camera.iter().try_for_each(|viewpoint| viewpoint.camera(scene).map(drop)).map_err(text)
}

fn within(path: &Option<PathBuf>) -> impl Fn(String) -> String {
    move |cause| format!("{}: {cause}", path.as_ref().map_or("the link".into(), |path| path.to_string_lossy()))
}
