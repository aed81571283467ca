//! The values of the selection and of its materials, a row for each property.

use egui::{ComboBox, RichText, Ui};

use super::widgets;
use crate::{
    cvar::GiMode,
    edit::{Fields, Kind, LightType, Property, Target, Value},
    viewer::{
        Side, Workbench,
        ui::{ACCENT, cell},
    },
};

/// A row's name and widget, of which a material's have the longer names.
const NODE_WIDTHS: (f32, f32) = (94.0, 186.0);
const MATERIAL_WIDTHS: (f32, f32) = (120.0, 160.0);
/// The material's factors that are shown before "More".
const COMMON_FACTORS: usize = 5;
const FIRST_KELVIN: f64 = 6500.0;
/// A drag of one point moves a node by this share of the scene's radius.
const MOVE_PER_POINT: f64 = 0.002;

#[derive(Default)]
pub struct Inspector {
    /// The scene and the node whose materials these are.
    listed: Option<(u64, usize)>,
    materials: Vec<String>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let Some((target, node)) = bench.selected() else {
            ui.weak("Click something in the picture or in the list, or add a light.");
            return;
        };
        let Some(values) = bench.scene.values(&target) else { return };
        let sort = values.light_type().map_or(String::new(), |kind| format!("  ({} light)", kind.name()));
        ui.add(egui::Label::new(RichText::new(format!("{}{sort}", target.name())).strong()).truncate());
        ui.horizontal(|ui| buttons(ui, bench, &target, &values));
        let is_listed = |property: &&Property| {
            let is_idle = property.name == "scale" && values.light_type().is_some();
            !matches!(property.kind, Kind::Switch | Kind::LightType) && !is_idle
        };
        for property in bench.properties(&target).into_iter().filter(is_listed) {
            property_row(ui, bench, &target, &values, property);
            if property.name == "intensity" {
                lumens_row(ui, bench, &target, &values);
            }
        }
        if values.area_size().is_some() && !matches!(bench.mode(Side::A), GiMode::Hybrid | GiMode::Reference) {
            ui.colored_label(ACCENT, "Only hybrid and reference give all of an area light's light.");
        }
        if self.listed.replace((bench.scene.id(), node)) != Some((bench.scene.id(), node)) {
            let names = bench.scene.names().materials.all();
            self.materials =
                bench.scene.materials_under(node).iter().filter_map(|&at| names.get(at).cloned()).collect();
        }
        self.material(ui, bench);
    }

    fn material(&self, ui: &mut Ui, bench: &mut Workbench) {
        let chosen = bench.editor.material.as_ref().filter(|name| self.materials.contains(name));
        let Some(mut name) = chosen.or(self.materials.first()) else { return };
        let target = Target::Material(name.clone());
        ui.separator();
        ui.horizontal(|ui| {
            cell(ui, MATERIAL_WIDTHS.0, |ui| ui.strong("Material"));
            ComboBox::from_id_salt("material").width(MATERIAL_WIDTHS.1).truncate().selected_text(name).show_ui(
                ui,
                |ui| {
                    self.materials.iter().for_each(|each| drop(ui.selectable_value(&mut name, each, each)));
                },
            );
        });
        bench.editor.material = Some(name.clone());
        let (Some(values), properties) = (bench.scene.values(&target), target.properties()) else { return };
        let mut rows = |ui: &mut Ui, some: &[&'static Property]| {
            some.iter().for_each(|property| property_row(ui, bench, &target, &values, property));
        };
        rows(ui, &properties[..COMMON_FACTORS]);
        egui::CollapsingHeader::new("More").show_unindented(ui, |ui| rows(ui, &properties[COMMON_FACTORS..]));
    }
}

/// They run the console's commands, on the selection.
fn buttons(ui: &mut Ui, bench: &mut Workbench, target: &Target, values: &Fields) {
    let is_light = values.light_type().is_some();
    let has_edits = matches!(target, Target::Node(_)) && bench.editor.history.edits().get(target).is_some();
    let buttons = [
        ("Focus", "focus", "Period", true, false),
        ("Hide", if values.is_on("hidden") { "show" } else { "hide" }, "H", true, values.is_on("hidden")),
        ("Solo", "solo", "Alone among meshes, or among lights (slash)", true, values.is_on("solo")),
        ("Here", "here", "Put it at the camera, shining along the view", is_light, false),
        ("Copy", "duplicate", "Ctrl + D", is_light, false),
        ("Delete", "delete", "Delete", is_light && !values.is_on("deleted"), false),
        ("Revert", "revert", "Back to what the file has", has_edits, false),
    ];
    for (label, line, hint, _, is_on) in buttons.into_iter().filter(|&(.., is_offered, _)| is_offered) {
        if ui.add(egui::Button::new(label).selected(is_on)).on_hover_text(hint).clicked() {
            bench.run(line);
        }
    }
}

fn name_cell(ui: &mut Ui, width: f32, name: &str, is_set: bool) -> egui::Id {
    let text = RichText::new(name.replace('_', " "));
    let label = egui::Label::new(if is_set { text.color(ACCENT) } else { text }).truncate();
    cell(ui, width, |ui| ui.add(label)).id
}

fn property_row(ui: &mut Ui, bench: &mut Workbench, target: &Target, values: &Fields, property: &'static Property) {
    let mut edited = bench.editor.fields(target);
    let (name, is_set) = (property.name, edited.get(property.name).is_some());
    let unit = values.light_type().filter(|_| name == "intensity").map_or(property.unit, LightType::unit);
    let glow = values.glow().map(|color| Value::Triple((color / color.max_element()).as_dvec3()));
    let node = bench.scene.node_of(target).filter(|_| name == "position");
    let parent = bench.scene.world_transform(node.and_then(|node| bench.scene.asset().nodes[node].parent));
    let step = MOVE_PER_POINT * f64::from(bench.scene.bounds().radius()) / parent.matrix3.x_axis.length().max(1e-9);
    ui.horizontal(|ui| {
        let widths = if matches!(target, Target::Material(_)) { MATERIAL_WIDTHS } else { NODE_WIDTHS };
        let is_resettable = is_set && !matches!(target, Target::Light(_));
        let label = name_cell(ui, widths.0, name, is_resettable);
        let changed = cell(ui, widths.1, |ui| match values.get(name).or(glow.filter(|_| name == "color")) {
            Some(value) => widgets::Field { property, unit, step, label }.show(ui, value),
            None => ui.button("Use a temperature").clicked().then_some(Value::Number(FIRST_KELVIN)),
        });
        let outcome = if is_resettable && ui.small_button("⟲").on_hover_text("Back to what the file has").clicked() {
            edited.remove(name);
            bench.change(vec![(target.clone(), edited)])
        } else {
            changed.map_or(Ok(String::new()), |value| bench.set(target, &[(name, value.tidy())]))
        };
        bench.log.report(outcome);
    });
}

fn lumens_row(ui: &mut Ui, bench: &mut Workbench, target: &Target, values: &Fields) {
    const LUMENS: Property = Property { name: "lumens", kind: Kind::Number(0.0, 1e12), unit: "lm" };
    let Some((per_unit, intensity)) = values.lumens_per_unit().zip(values.number("intensity")) else { return };
    ui.horizontal(|ui| {
        let field = widgets::Field {
            property: &LUMENS,
            unit: "lm",
            step: 0.0,
            label: name_cell(ui, NODE_WIDTHS.0, "lumens", false),
        };
        if let Some(Value::Number(lumens)) = field.show(ui, Value::Number(intensity * per_unit).tidy()) {
            let outcome = bench.set(target, &[("intensity", Value::Number(lumens / per_unit).tidy())]);
            bench.log.report(outcome);
        }
    });
}
