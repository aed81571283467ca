//! What is written over the picture.

use std::time::Duration;

use egui::{Align, Color32, Layout, Rect, RichText, Ui, UiBuilder, vec2};

use super::ACCENT;
use crate::{
    cvar::{GiMode, vars},
    viewer::{
        Side, Workbench,
        error_map::{FULL_ERROR, RAMP},
        log::Tone,
    },
};

const MARGIN: f32 = 8.0;
const MOST_NOTICES: usize = 3;
const NOTE_TIME: Duration = Duration::from_secs(5);
const ERROR_TIME: Duration = Duration::from_secs(12);
const HINT: &str =
    "Drag to orbit  ·  W A S D to fly  ·  Click to edit  ·  1 to 7 switch the GI  ·  C to compare  ·  F1 for all keys";

pub fn show(ui: &mut Ui, bench: &Workbench, console_is_open: bool, with_hint: bool) {
    let area = ui.max_rect().shrink(MARGIN);
    if !area.is_positive() {
        return;
    }
    let mut corner = |layout| ui.new_child(UiBuilder::new().max_rect(area).layout(layout));
    for (&side, align) in bench.views.sides().iter().zip([Align::Min, Align::Max]) {
        plate(&mut corner(Layout::top_down(align)), caption(bench, side).into());
    }
    let below = &mut corner(Layout::bottom_up(Align::Center));
    if bench.instruments.error_map.is_some() {
        legend(below);
    } else if with_hint {
        plate(below, HINT.into());
    }
    loading(below, bench);
    faults(below, bench);
    if !console_is_open {
        notices(below, bench);
    }
    probe(ui, bench);
}

/// It stays on the screen for as long as the next frame takes.
pub fn preparing(ui: &mut Ui, mode: GiMode) {
    let area = ui.max_rect().with_min_y(ui.max_rect().center().y);
    let middle = &mut ui.new_child(UiBuilder::new().max_rect(area).layout(Layout::top_down(Align::Center)));
    plate(middle, RichText::new(format!("Preparing {mode}: building its shaders…")).heading().color(ACCENT));
}

/// Text on a dark ground, as wide as the text.
fn plate(ui: &mut Ui, text: RichText) {
    const PADDING: egui::Vec2 = vec2(8.0, 4.0);
    let (width, plain) = (ui.available_width() - 2.0 * PADDING.x, text.text().to_owned());
    let galley =
        egui::WidgetText::from(text).into_galley(ui, Some(egui::TextWrapMode::Wrap), width, egui::TextStyle::Body);
    let (rect, response) = ui.allocate_exact_size(galley.size() + 2.0 * PADDING, egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, &plain));
    ui.painter().rect_filled(rect, 4.0, Color32::from_black_alpha(200));
    ui.painter().galley(rect.min + PADDING, galley, Color32::WHITE);
}

fn caption(bench: &Workbench, side: Side) -> String {
    let pane = &bench.views.panes[side as usize];
    let mode = pane.view.running_mode();
    let mut parts =
        vec![if bench.views.is_comparing() { format!("{}: {mode}", side.name()) } else { mode.to_string() }];
    if mode != pane.view.settings.get(vars::GI_MODE) {
        parts.push("too large a scene for hybrid".into());
    }
    parts.extend(Some(pane.view.settings.get(vars::VIEW_SHOW)).filter(|shown| shown != "final"));
    if side == Side::B {
        let own =
            bench.variables.own(side).chosen().filter(|(each, _)| !matches!(&*each.name, "gi.mode" | "view.show"));
        parts.extend(own.map(|(declaration, value)| format!("{} {value}", declaration.name)));
    }
    if pane.is_progressive() {
        parts.push(format!("{} spp", pane.view.samples()));
    }
    if bench.instruments.error_map.is_some() {
        parts.push(bench.error(side).map_or("error pending".into(), |error| format!("error {:.1}%", 100.0 * error)));
    }
    if bench.clock.frozen {
        parts.push(format!("frozen at frame {}", pane.view.samples()));
    }
    parts.join("  ·  ")
}

fn legend(ui: &mut Ui) {
    let (rect, _) = ui.allocate_exact_size(vec2(280.0, 22.0), egui::Sense::hover());
    ui.painter().rect_filled(rect, 4.0, Color32::from_black_alpha(200));
    let bar = Rect::from_min_max(rect.min + vec2(34.0, 6.0), rect.max - vec2(42.0, 6.0));
    let mut mesh = egui::Mesh::default();
    for (stop, [r, g, b]) in (0..).zip(RAMP) {
        let x = bar.left() + bar.width() * stop as f32 / (RAMP.len() - 1) as f32;
        [bar.top(), bar.bottom()]
            .into_iter()
            .for_each(|y| mesh.colored_vertex(egui::pos2(x, y), Color32::from_rgb(r, g, b)));
        if stop > 0 {
            mesh.add_triangle(2 * stop - 2, 2 * stop - 1, 2 * stop);
            mesh.add_triangle(2 * stop - 1, 2 * stop, 2 * stop + 1);
        }
    }
    ui.painter().add(mesh);
    let font = egui::TextStyle::Body.resolve(ui.style());
    let full = format!("{:.0}%", 100.0 * FULL_ERROR);
    ui.painter().text(
        rect.left_center() + vec2(8.0, 0.0),
        egui::Align2::LEFT_CENTER,
        "0%",
        font.clone(),
        Color32::WHITE,
    );
    ui.painter().text(rect.right_center() - vec2(8.0, 0.0), egui::Align2::RIGHT_CENTER, full, font, Color32::WHITE);
}

fn loading(ui: &mut Ui, bench: &Workbench) {
    if let Some(map) = &bench.instruments.error_map {
        let note = match map.reference.view.samples() {
            0 => "Rest the camera while the reference is traced".into(),
            samples => format!("Error against the reference at {samples} spp"),
        };
        plate(ui, note.into());
    }
    if let Some(loading) = &bench.document.loading {
        let (stage, share) = loading.progress();
        let note = format!("{}: {stage}, {:.1} s", loading.title(), loading.since.elapsed().as_secs_f32());
        ui.add(egui::ProgressBar::new(share).desired_width(ui.available_width().min(420.0)).text(note));
    }
    if let Some(progress) = bench.views.building() {
        let bar = egui::ProgressBar::new(progress.built as f32 / progress.total as f32).animate(true);
        ui.add(bar.desired_width(ui.available_width().min(420.0)).text(progress.to_string()));
    }
    if bench.scene.is_rebuilding() {
        plate(ui, "Building the BVH; until then, rays may pass through what has changed".into());
    }
    if ui.input(|input| !input.raw.hovered_files.is_empty()) {
        plate(ui, RichText::new("Drop a scene, a sky, a set-up or settings").heading().color(ACCENT));
    }
}

/// Errors that stay until their cause has gone.
fn faults(ui: &mut Ui, bench: &Workbench) {
    let panes = bench.views.panes.iter().chain(bench.instruments.error_map.iter().map(|map| &map.reference));
    let failures = panes.filter_map(|pane| Some(pane.failure.as_ref()?.to_string()));
    let reload =
        bench.shaders.error.iter().map(|error| format!("{}\nThe last good shaders keep running.", error.trim_end()));
    for fault in failures.take(1).chain(reload).chain(bench.shaders.pipeline_errors.iter().cloned()) {
        plate(ui, RichText::new(fault).monospace().color(ui.visuals().error_fg_color));
    }
}

fn notices(ui: &mut Ui, bench: &Workbench) {
    let entries = bench.log.entries.iter().rev().take(MOST_NOTICES).filter(|entry| !entry.is_seen);
    for entry in entries {
        match entry.tone {
            Tone::Note if entry.at.elapsed() < NOTE_TIME => plate(ui, RichText::new(&entry.text)),
            Tone::Error if entry.at.elapsed() < ERROR_TIME => {
                plate(ui, RichText::new(&entry.text).color(ui.visuals().error_fg_color));
            }
            _ => {}
        }
    }
}

fn probe(ui: &mut Ui, bench: &Workbench) {
    const SIZE: egui::Vec2 = vec2(290.0, 56.0);
    let Some(((side, at), reading)) =
        bench.instruments.probe.as_ref().and_then(|probe| probe.target.zip(probe.reading))
    else {
        return;
    };
    let Some(view) = bench.view(side) else { return };
    let shown = view.settings.get(vars::VIEW_SHOW);
    let [r, g, b] = reading.display;
    let text = format!(
        "{}, {}  {}\n{}\ndisplayed {r} {g} {b}",
        reading.pixel.x,
        reading.pixel.y,
        if shown == "final" { "radiance in cd/m²" } else { &shown },
        reading.value.to_array().map(five_digits).join("  "),
    );
    let picture = ui.max_rect();
    let pointer = picture.min + vec2(at.x, at.y) * picture.size();
    let place = Rect::from_min_size((pointer + vec2(16.0, 16.0)).min(picture.max - SIZE).max(picture.min), SIZE);
    plate(&mut ui.new_child(UiBuilder::new().max_rect(place)), RichText::new(text).monospace());
    ui.ctx().set_cursor_icon(egui::CursorIcon::Crosshair);
}

fn five_digits(value: f32) -> String {
    match value.abs() {
        0.0 => "0".into(),
        size @ 1e-3..1e6 => format!("{value:.*}", (4.0 - size.log10().floor()) as usize),
        _ => format!("{value:.4e}"),
    }
}
