//! A widget for each kind of property.

use std::ops::RangeInclusive;

use egui::{DragValue, Id, Slider, SliderClamping, Ui};
use glam::{DVec3, Vec3};

use crate::edit::{Kind, Property, Value};

/// A wider range gets a number to drag, since a slider could not be aimed.
const WIDEST_SLIDER: f64 = 20_000.0;
const PART_WIDTH: f32 = 58.0;
const DEGREES_PER_POINT: f64 = 0.5;

pub struct Field<'a> {
    pub property: &'a Property,
    pub unit: &'a str,
    /// How far a drag of one point moves a position.
    pub step: f64,
    /// The widget that names it.
    pub label: Id,
}

impl Field<'_> {
    /// Returns the new value, if the user gave one.
    pub fn show(&self, ui: &mut Ui, value: Value) -> Option<Value> {
        ui.spacing_mut().slider_width = 110.0;
        ui.spacing_mut().item_spacing.x = 4.0;
        let suffix = if matches!(self.unit, "" | "°") { self.unit.into() } else { format!(" {}", self.unit) };
        let new = match (self.property.kind, value) {
            (Kind::Number(min, max), Value::Number(mut number)) if max - min <= WIDEST_SLIDER => {
                let slider = Slider::new(&mut number, min..=max).logarithmic(self.unit == "K").suffix(suffix);
                let slider = slider.clamping(SliderClamping::Edits).update_while_editing(false);
                ui.add(slider).labelled_by(self.label).changed().then_some(Value::Number(number))
            }
            (Kind::Number(min, max), Value::Number(number)) => {
                let suffix = if self.property.name == "range" && number == 0.0 { " (no limit)".into() } else { suffix };
                self.number(ui, number, min..=max, None, &suffix).map(Value::Number)
            }
            (Kind::Vector(max), Value::Triple(all)) => self.vector(ui, all, max).map(Value::Triple),
            (Kind::Color(max), Value::Triple(color)) if max > 1.0 => {
                let strength = color.max_element();
                let hue = if strength > 0.0 { color / strength } else { DVec3::ONE };
                let recoloured = self.color(ui, hue).map(|hue| hue * if strength > 0.0 { strength } else { 1.0 });
                recoloured
                    .or(self.number(ui, strength, 0.0..=max, None, &suffix).map(|new| hue * new))
                    .map(Value::Triple)
            }
            (Kind::Color(_), Value::Triple(color)) => {
                let picked = self.color(ui, color.min(DVec3::ONE));
                ui.weak(format!("{:.2}  {:.2}  {:.2}", color.x, color.y, color.z));
                picked.map(Value::Triple)
            }
            _ => None,
        };
        new.filter(|new| *new != value)
    }

    /// Without a `speed`, a drag moves it in proportion to its size.
    fn number(
        &self,
        ui: &mut Ui,
        mut number: f64,
        range: RangeInclusive<f64>,
        speed: Option<f64>,
        suffix: &str,
    ) -> Option<f64> {
        // Leaving a field gives back what it shows, which is no edit.
        let shown = short(number).parse().ok();
        let speed = speed.unwrap_or((number.abs() * 0.01).max(0.002));
        let drag = DragValue::new(&mut number).range(range).clamp_existing_to_range(false).speed(speed).suffix(suffix);
        let drag = drag.custom_formatter(|number, _| short(number)).update_while_editing(false);
        let size = [PART_WIDTH * if suffix.len() > 2 { 2.0 } else { 1.0 }, ui.spacing().interact_size.y];
        ui.add_sized(size, drag).labelled_by(self.label).changed().then_some(number).filter(|_| shown != Some(number))
    }

    fn vector(&self, ui: &mut Ui, mut all: DVec3, max: f64) -> Option<DVec3> {
        let (speed, suffix) = match self.unit {
            "m" => (Some(self.step), ""),
            "°" => (Some(DEGREES_PER_POINT), "°"),
            _ => (None, ""),
        };
        let before = all;
        for part in all.as_mut() {
            *part = self.number(ui, *part, -max..=max, speed, suffix).unwrap_or(*part);
        }
        (all != before).then_some(all)
    }

    fn color(&self, ui: &mut Ui, color: DVec3) -> Option<DVec3> {
        let mut linear = color.as_vec3().to_array();
        let response = ui.color_edit_button_rgb(&mut linear).labelled_by(self.label);
        response.changed().then(|| Vec3::from(linear).clamp(Vec3::ZERO, Vec3::ONE).as_dvec3())
    }
}

/// Four significant digits, all of a whole part, and no more decimals than fit.
fn short(number: f64) -> String {
    let most = if number.abs() < 1e-3 { 6.0 } else { 4.0 };
    let unit = 10_f64.powi((3.0 - number.abs().log10().floor()).clamp(0.0, most) as i32);
    ((number * unit).round() / unit + 0.0).to_string()
}
