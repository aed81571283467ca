//! Takes in what changes between frames: scenes that have loaded, and edited shaders and pipelines.

use super::{Side, Source, Workbench, error_map::ErrorMap, loader::Loading, log::Tone, text};
use crate::{cvar::vars, scene::Scene};

impl Workbench {
    /// Starts loading a scene. The present one stays until that has worked.
    pub(super) fn load(&mut self, source: Source) {
        let mode = self.variables.own(Side::A).get(vars::GI_MODE);
        self.loading = Some(Loading::start(self.host.clone(), self.gpu().clone(), source, mode));
    }

    pub(super) fn take_in_finished_work(&mut self) {
        for screenshot in self.screenshots.extract_if(.., |screenshot| screenshot.poll(&self.host)) {
            self.log.report(screenshot.finish());
        }
        if let Some(loading) = self.loading.take_if(|loading| loading.is_finished()) {
            let outcome = loading.finish().map(|(scene, source)| self.show(scene, source));
            self.log.report(outcome);
        }
        self.reload_shaders();
        self.reload_pipelines();
    }

    fn reload_pipelines(&mut self) {
        let errors: Vec<_> = self.renderer.reload_pipelines().into_iter().map(text).collect();
        if errors != self.pipeline_errors {
            self.pipeline_errors = errors;
            self.reset_history();
        }
    }

    fn show(&mut self, scene: Scene, source: Source) -> String {
        let same_file = (&source.file, &source.scene) == (&self.source.file, &self.source.scene);
        let animations = self.scene.animations().to_vec();
        (self.scene, self.source, self.turned_own_sun) = (scene, source, false);
        if same_file {
            self.scene.play_together(animations);
        } else {
            (self.time, self.home) = (0.0, self.scene.default_camera(self.aspect()));
            self.look_from(self.home);
        }
        self.seek(self.time);
        self.scene.jump();
        let opened = format!("Opened {}: {} triangles", self.source.title(), self.scene.triangle_count());
        self.scene.asset().warnings.iter().fold(opened, |note, warning| format!("{note}\n  warning: {warning}"))
    }

    fn reload_shaders(&mut self) {
        let Some(watch) = &mut self.shader_watch else { return };
        if !watch.has_changed() {
            return;
        }
        let mut all =
            std::iter::once(self.renderer.pipelines()).chain(self.error_map.as_mut().map(ErrorMap::pipelines));
        self.shader_error = all.try_for_each(|pipelines| pipelines.set_shaders(watch.shaders())).err().map(text);
        if self.shader_error.is_none() {
            self.log.add(Tone::Note, "Reloaded the shaders");
            self.reset_history();
        }
    }
}
