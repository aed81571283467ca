//! The Edit tab, and what it draws over the picture.

mod gizmo;
mod inspector;
mod markers;
mod outliner;
mod widgets;

use egui::{Button, Response, Ui};

use super::saving::Saving;
use crate::{edit::LightType, viewer::Workbench};
use gizmo::{Handles, Tool};

/// The outliner's share of the tab's height.
const OUTLINER_SHARE: f32 = 0.3;

#[derive(Default)]
pub struct EditPanel {
    outliner: outliner::Outliner,
    inspector: inspector::Inspector,
    markers: markers::Markers,
    handles: Handles,
}

impl EditPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, saving: &mut Saving) {
        let height = ui.available_height() * OUTLINER_SHARE;
        ui.horizontal(|ui| buttons(ui, bench, saving));
        ui.horizontal(|ui| {
            for tool in Tool::ALL {
                ui.selectable_value(&mut self.handles.tool, tool, format!("{tool:?}")).on_hover_text("G; Ctrl snaps");
            }
            ui.checkbox(&mut self.handles.is_local, "Own axes");
            if bench.editor.history.edits().iter().any(|(_, fields)| fields.is_on("solo"))
                && ui.button("End solo").clicked()
            {
                bench.run("solo off");
            }
        });
        self.outliner.show(ui, bench, height);
        ui.separator();
        egui::ScrollArea::vertical().id_salt("inspector").auto_shrink(false).show(ui, |ui| {
            lost_edits(ui, bench);
            self.inspector.show(ui, bench);
        });
    }

    pub fn next_tool(&mut self) {
        self.handles.tool = Tool::ALL[(self.handles.tool as usize + 1) % Tool::ALL.len()];
    }

    /// Draws the lights, the selection and its gizmo if the tab `is_open`, and selects what is clicked. Returns whether
    /// the gizmo has the pointer.
    pub fn over_picture(&mut self, ui: &Ui, picture: &Response, bench: &mut Workbench, is_open: bool) -> bool {
        let lens = markers::Projection::new(bench.seen_from(), picture.rect);
        let light = is_open.then(|| self.markers.show(ui, picture, bench, &lens)).flatten();
        let is_held = is_open && self.handles.show(ui, picture, bench, &mut self.markers);
        if let Some(pointer) = picture.interact_pointer_pos().filter(|_| picture.clicked() && !is_held) {
            let (from, along) = lens.ray(pointer);
            let pick = light.is_none().then(|| bench.scene.pick(from, along)).flatten();
            bench.editor.selection = light.or(pick.map(|pick| pick.node)).and_then(|node| bench.scene.target_at(node));
            bench.editor.material =
                pick.and_then(|pick| bench.scene.names().materials.all().get(pick.material).cloned());
        }
        is_held
    }
}

fn buttons(ui: &mut Ui, bench: &mut Workbench, saving: &mut Saving) {
    ui.menu_button("Add light", |ui| {
        for (kind, label) in LightType::ALL.into_iter().zip(["Point", "Spot", "Sun", "Area"]) {
            if ui.button(label).clicked() {
                bench.run(&format!("add {}", kind.name()));
            }
        }
    });
    let history = &bench.editor.history;
    for (label, hint, is_possible) in
        [("Undo", "Ctrl + Z", history.can_undo()), ("Redo", "Ctrl + Y", history.can_redo())]
    {
        if ui.add_enabled(is_possible, Button::new(label)).on_hover_text(hint).clicked() {
            bench.run(label);
        }
    }
    ui.separator();
    if ui.button("Save").on_hover_text("Write the whole set-up (Ctrl + S)").clicked() {
        saving.save(bench);
    }
    if ui.button("Save as…").clicked() {
        saving.ask(bench);
    }
}

fn lost_edits(ui: &mut Ui, bench: &Workbench) {
    const MOST_LINES: usize = 50;
    let count = bench.scene.lost_edits().count();
    if count > 0 {
        let title = egui::RichText::new(format!("Edits with no node or material: {count}")).color(super::ACCENT);
        egui::CollapsingHeader::new(title).id_salt("lost").show(ui, |ui| {
            ui.weak("They are kept when you save. `revert NAME` forgets one.");
            bench.scene.lost_edits().take(MOST_LINES).for_each(|line| drop(ui.label(line)));
        });
    }
}
