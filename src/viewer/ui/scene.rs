//! The scene's file, cameras, animation, variants and sun.

use egui::{ComboBox, Slider, Ui};

use crate::{
    cvar::vars,
    viewer::{Side, Source, Workbench, opening::Occasion, system::Dialog},
};

const TOGETHER: &str = "all that share no target";

pub fn show(ui: &mut Ui, bench: &mut Workbench, dialog: &mut Dialog) {
    ui.spacing_mut().slider_width = 160.0;
    ui.add(egui::Label::new(egui::RichText::new(bench.document.source.title()).strong()).truncate());
    let asset = bench.scene.asset();
    let (lights, materials) = (bench.scene.light_nodes().count(), bench.scene.names().materials.all().len());
    ui.label(format!("Triangles: {}   Lights: {lights}   Materials: {materials}", bench.scene.triangle_count()));
    if !asset.warnings.is_empty() {
        ui.collapsing("Warnings", |ui| ui.label(asset.warnings.join("\n")));
    }
    ui.horizontal(|ui| {
        if ui.button("Open…").on_hover_text("Or drop a file on the window").clicked() {
            dialog.open();
        }
        for (label, line) in [("Frame all", "frame"), ("Reset history", "restart"), ("Screenshot", "screenshot")] {
            if ui.button(label).clicked() {
                bench.run(line);
            }
        }
    });
    ui.separator();
    egui::Grid::new("scene").num_columns(2).spacing([10.0, 6.0]).show(ui, |ui| {
        camera(ui, bench);
        bookmarks(ui, bench);
        animation(ui, bench);
        variant(ui, bench);
        sun(ui, bench);
    });
}

fn field<T>(ui: &mut Ui, label: &str, add: impl FnOnce(&mut Ui) -> T) -> T {
    ui.label(label);
    let result = add(ui);
    ui.end_row();
    result
}

/// A row that chooses among names, if there are any. Returns the index that was clicked.
fn pick(ui: &mut Ui, label: &str, names: &[&str], chosen: Option<usize>, otherwise: &str) -> Option<usize> {
    if names.is_empty() {
        return None;
    }
    let shown = chosen.and_then(|index| names.get(index)).unwrap_or(&otherwise);
    let list = |ui: &mut Ui| {
        (0..names.len()).filter(|&index| ui.selectable_label(chosen == Some(index), names[index]).clicked()).max()
    };
    field(ui, label, |ui| {
        ComboBox::from_id_salt(label).width(220.0).truncate().selected_text(*shown).show_ui(ui, list).inner?
    })
}

fn camera(ui: &mut Ui, bench: &mut Workbench) {
    let names = bench.scene.camera_names();
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let picked = pick(ui, "Camera", &names, bench.cameras.navigator.followed, "free");
    if let Some(camera) = picked.and_then(|index| bench.scene.camera_at(index)) {
        bench.look_from(camera);
    }
    if let Some(mut fov) = bench.cameras.navigator.fov_degrees() {
        let slider = Slider::new(&mut fov, 10.0..=120.0).suffix("°").clamping(egui::SliderClamping::Edits);
        if field(ui, "Field of view", |ui| ui.add(slider)).changed() {
            bench.cameras.navigator.free(&bench.scene, Some(fov));
        }
    }
    field(ui, "Flying speed", |ui| {
        ui.add(Slider::new(&mut bench.cameras.navigator.speed, 0.01..=100.0).logarithmic(true))
    });
}

fn bookmarks(ui: &mut Ui, bench: &mut Workbench) {
    if field(ui, "Bookmarks", |ui| ui.button("Keep this view")).clicked() {
        bench.run("bookmark");
    }
    for name in bench.cameras.bookmarks.keys().cloned().collect::<Vec<_>>() {
        let row = |ui: &mut Ui| {
            if ui.small_button("🗙").on_hover_text("Forget it").clicked() {
                bench.cameras.bookmarks.remove(&name);
            }
            ui.add(egui::Button::new(&name).truncate()).clicked()
        };
        if field(ui, "", |ui| ui.horizontal(row)).inner
            && let Ok(camera) = bench.cameras.named(&bench.scene, &name)
        {
            bench.look_from(camera);
        }
    }
}

fn animation(ui: &mut Ui, bench: &mut Workbench) {
    let animations = &bench.scene.asset().animations;
    let (count, alone) = (animations.len(), bench.scene.animation().filter(|_| bench.scene.animations().len() == 1));
    let names = animations.iter().map(|animation| animation.name.as_str());
    let names: Vec<_> = names.chain((count > 1).then_some(TOGETHER)).collect();
    if let Some(index) = pick(ui, "Animation", &names, alone, TOGETHER) {
        let chosen = if index < count { vec![index] } else { bench.scene.asset().concurrent_animations() };
        bench.scene.play_together(chosen);
        bench.clock.seek(&mut bench.scene, 0.0);
    }
    if !bench.is_animated() {
        return;
    }
    let turn = bench.variables.own(Side::A).get(vars::TURNTABLE);
    let (mut time, duration) = (bench.clock.time, bench.scene.duration().max(turn.abs().into()));
    let slider = Slider::new(&mut time, 0.0..=duration).suffix(" s").clamping(egui::SliderClamping::Edits);
    if field(ui, "Time", |ui| ui.add(slider.custom_formatter(|time, _| format!("{time:.2}")))).changed() {
        bench.clock.playing = false;
        bench.clock.seek(&mut bench.scene, time);
    }
    let label = if bench.is_tracing() { "Play (held for the path tracer)" } else { "Play" };
    field(ui, "", |ui| ui.checkbox(&mut bench.clock.playing, label));
}

fn variant(ui: &mut Ui, bench: &mut Workbench) {
    let variants = &bench.scene.asset().variants;
    if variants.is_empty() {
        return;
    }
    let names: Vec<_> = std::iter::once("default").chain(variants.iter().map(String::as_str)).collect();
    let present = bench.document.source.variant.as_deref();
    let chosen = present.map_or(Some(0), |name| Some(variants.iter().position(|each| each == name)? + 1));
    if let Some(index) = pick(ui, "Variant", &names, chosen, present.unwrap_or_default()) {
        let variant = index.checked_sub(1).map(|index| variants[index].clone());
        bench.reload(Source { variant, ..bench.document.source.clone() }, Occasion::Variant);
    }
}

fn sun(ui: &mut Ui, bench: &mut Workbench) {
    let Some(mut sun) = bench.sun() else {
        if field(ui, "Sun", |ui| ui.button("Add daylight")).clicked() {
            bench.run("sky.mode daylight");
        }
        return;
    };
    let mut angle = |label, value: &mut f32, range| {
        let slider = Slider::new(value, range).suffix("°").clamping(egui::SliderClamping::Edits);
        field(ui, label, |ui| ui.add(slider.custom_formatter(|angle, _| format!("{angle:.0}")))).changed()
    };
    if angle("Sun azimuth", &mut sun.x, -180.0..=179.0) | angle("Sun elevation", &mut sun.y, 0.0..=90.0) {
        let outcome = bench.move_sun(sun);
        bench.log.report(outcome);
    }
}
