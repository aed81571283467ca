//! Asks where to save the set-up, and what becomes of unsaved edits.

use std::path::Path;

use egui::{Context, Key, Ui, text_selection::CCursorRange};

use crate::viewer::{Workbench, files::unused_name, requests::Leaving};

const WIDTH: f32 = 380.0;

#[derive(Default)]
pub struct Saving {
    /// What is typed, while the question is up.
    path: Option<String>,
    error: Option<String>,
}

impl Saving {
    pub fn is_asking(&self) -> bool {
        self.path.is_some()
    }

    /// Saves to the set-up's file, or asks for one.
    pub fn save(&mut self, bench: &mut Workbench) {
        if bench.document.file.is_some() { bench.run("save") } else { self.ask(bench) }
    }

    pub fn ask(&mut self, bench: &Workbench) {
        let own = bench.document.file.as_ref().map(|path| path.display().to_string());
        *self = Self { path: Some(own.unwrap_or_else(|| unused_name("toml"))), error: None };
    }

    pub fn show(&mut self, context: &Context, bench: &mut Workbench) {
        if bench.requests.leaving.is_some() && !self.is_asking() {
            self.ask(bench);
        }
        if self.is_asking() && egui::Modal::new("saving".into()).show(context, |ui| self.form(ui, bench)).should_close()
        {
            (self.path, bench.requests.leaving) = (None, None);
        }
    }

    fn form(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let (Some(typed), leaving) = (&mut self.path, bench.requests.leaving.clone()) else { return };
        ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 24.0).max(0.0));
        ui.heading(match &leaving {
            Some(Leaving::Quit) => "Save your edits before closing?".into(),
            Some(Leaving::Open(path)) => format!("Save your edits before opening {}?", crate::setup::title(path)),
            None => "Save the set-up".into(),
        });
        let mut edit = egui::TextEdit::singleline(typed).desired_width(f32::INFINITY).show(ui);
        let field = edit.response;
        self.error.take_if(|_| field.changed());
        let is_entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.focused().is_none()) {
            field.request_focus();
            edit.state.cursor.set_char_range(Some(CCursorRange::select_all(&edit.galley)));
            edit.state.store(ui.ctx(), field.id);
        }
        let named = typed.trim();
        let path = std::path::PathBuf::from(if crate::setup::is_toml(Path::new(named)) {
            named.into()
        } else {
            format!("{named}.toml")
        });
        let replaces = path.exists() && bench.document.file.as_ref() != Some(&path);
        ui.weak(std::path::absolute(&path).as_ref().unwrap_or(&path).display().to_string());
        if let Some(error) = self.error.as_deref().or(replaces.then_some("That file exists.")) {
            ui.colored_label(ui.visuals().error_fg_color, error);
        }
        let has_name = !named.is_empty();
        ui.add_space(6.0);
        ui.horizontal(|ui| {
            let save = egui::Button::new(if replaces { "Replace" } else { "Save set-up" });
            let mut is_done = false;
            if ui.add_enabled(has_name, save).clicked() || (is_entered && has_name && !replaces) {
                let outcome = bench.save(&path);
                (is_done, self.error) = (outcome.is_ok(), outcome.clone().err());
                bench.log.report(outcome);
            }
            if is_done || (leaving.is_some() && ui.button("Discard").clicked()) {
                let outcome = leaving.map_or(Ok(String::new()), |leaving| bench.leave(leaving));
                bench.log.report(outcome);
                ui.close();
            }
            if ui.button("Cancel").clicked() {
                ui.close();
            }
        });
    }
}
