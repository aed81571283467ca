//! A widget for every console variable, made from its declaration.

use egui::{ComboBox, DragValue, RichText, Slider, SliderClamping, Ui};

use super::{ACCENT, cell, saving::Saving};
use crate::{
    cvar::{Declaration, Kind, Settings, Value},
    viewer::{Side, Workbench},
};

const NAME_WIDTH: f32 = 146.0;
const WIDGET_WIDTH: f32 = 140.0;
/// A range wider than this gets a number to drag, since a slider could not be aimed.
const WIDEST_SLIDER: f32 = 1000.0;

#[derive(Default)]
pub struct SettingsPanel {
    filter: String,
}

impl SettingsPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, side: Side, saving: &mut Saving) {
        buttons(ui, bench, side, saving);
        ui.add(egui::TextEdit::singleline(&mut self.filter).hint_text("Filter").desired_width(f32::INFINITY));
        if side == Side::B {
            ui.weak("B follows A, but for what is set here.");
        }
        ui.spacing_mut().slider_width = 78.0;
        let (settings, filter) = (bench.settings(side), self.filter.trim().to_lowercase());
        let mut last_group = "";
        for declaration in settings.declarations().iter().filter(|each| each.name.contains(&filter)) {
            let (group, short_name) = declaration.name.split_once('.').unwrap_or(("", &declaration.name));
            if std::mem::replace(&mut last_group, group) != group {
                ui.add_space(4.0);
                ui.strong(group);
            }
            ui.horizontal(|ui| variable(ui, bench, side, &settings, declaration, short_name));
        }
    }
}

fn buttons(ui: &mut Ui, bench: &mut Workbench, side: Side, saving: &mut Saving) {
    ui.horizontal(|ui| {
        if ui.button("Save").on_hover_text("Write the whole set-up, which --config takes too (Ctrl + S)").clicked() {
            saving.save(bench);
        }
        let mut button = |label: &str, hint: &str, line: &str| {
            if ui.button(label).on_hover_text(hint).clicked() {
                bench.run(&format!("{} {line}", side.name()));
            }
        };
        button("Copy command line", "The ssgi render command that gives this picture", "copy");
        button("Reset all", "Forget every value set on this side", "reset all");
    });
}

fn variable(
    ui: &mut Ui,
    bench: &mut Workbench,
    side: Side,
    settings: &Settings,
    declaration: &Declaration,
    label: &str,
) {
    let name = &*declaration.name;
    let is_set = bench.variables.own(side).chosen_value(name).is_some();
    let label = egui::Label::new(if is_set { RichText::new(label).color(ACCENT) } else { label.into() }).truncate();
    cell(ui, NAME_WIDTH, |ui| ui.add(label.show_tooltip_when_elided(false))).on_hover_ui(|ui| {
        ui.label(format!("{name}, by default {} {}", settings.default_of(declaration), declaration.unit));
        ui.label(&*declaration.help);
    });
    let Ok(mut value) = settings.value(name) else { return };
    let before = value.clone();
    cell(ui, WIDGET_WIDTH, |ui| widget(ui, declaration, &mut value, || bench.buffer_names(side)));
    let outcome = if is_set && ui.small_button("⟲").on_hover_text("Reset").clicked() {
        bench.adjust(side, |settings| settings.reset(name))
    } else if value != before {
        bench.adjust(side, |settings| settings.set_text(name, &value.to_string()))
    } else {
        return;
    };
    bench.log.report(outcome);
}

fn widget(ui: &mut Ui, declaration: &Declaration, value: &mut Value, buffers: impl FnOnce() -> Vec<String>) {
    // A drag moves a number in proportion to its size.
    let drag = |number: f32| f64::from(number.abs() * 0.01).max(0.005);
    match (&declaration.kind, value) {
        (_, Value::Bool(on)) => drop(ui.checkbox(on, "")),
        (&Kind::Int(min, max), Value::Int(number)) => {
            ui.add(Slider::new(number, min..=max).logarithmic(min > 0).clamping(SliderClamping::Edits));
        }
        (&Kind::Float(min, max), Value::Float(number)) if max - min <= WIDEST_SLIDER => {
            let spans_decades = min > 0.0 && max > 100.0 * min;
            ui.add(Slider::new(number, min..=max).logarithmic(spans_decades).clamping(SliderClamping::Edits));
        }
        (&Kind::Float(min, max), Value::Float(number)) => {
            let speed = drag(*number);
            ui.add(DragValue::new(number).range(min..=max).speed(speed));
            ui.weak(declaration.unit);
        }
        (_, Value::Color(color)) => {
            for channel in color.as_mut() {
                let speed = drag(*channel);
                ui.add(DragValue::new(channel).range(0.0..=f32::MAX).speed(speed).max_decimals(2));
            }
        }
        (Kind::Choice(names), Value::Text(text)) => {
            choice(ui, &declaration.name, text, || names.iter().map(|&name| name.into()).collect());
        }
        (_, Value::Text(text)) if declaration.name == "view.show" => choice(ui, &declaration.name, text, buffers),
        (_, Value::Text(text)) => drop(ui.text_edit_singleline(text)),
        (_, other) => drop(ui.label(other.to_string())),
    }
}

fn choice(ui: &mut Ui, id: &str, chosen: &mut String, names: impl FnOnce() -> Vec<String>) {
    ComboBox::from_id_salt(id).width(WIDGET_WIDTH - 8.0).selected_text(chosen.as_str()).show_ui(ui, |ui| {
        for name in names() {
            ui.selectable_value(chosen, name.clone(), name);
        }
    });
}
