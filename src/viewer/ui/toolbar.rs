//! The bars above and below the picture.

use egui::{RichText, Ui};

use super::{ACCENT, Panels, keys};
use crate::{
    cvar::{GiMode, vars},
    viewer::{Side, Workbench},
};

pub fn show(ui: &mut Ui, panels: &mut Panels, bench: &mut Workbench) {
    ui.add_space(2.0);
    ui.horizontal_wrapped(|ui| {
        ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Extend);
        modes(ui, bench);
        ui.separator();
        buffers(ui, bench);
        ui.separator();
        let switches = [
            ("Compare", "compare", bench.views.is_comparing(), "Two views under a divider (C)"),
            ("Error", "error", bench.instruments.error_map.is_some(), "Error against the path tracer (M)"),
            ("Probe", "probe", bench.instruments.probe.is_some(), "Values under the cursor (I)"),
            ("Freeze", "freeze", bench.clock.frozen, "Stop rendering (Z); N steps one frame"),
        ];
        for (label, line, is_on, hint) in switches {
            if ui.selectable_label(is_on, label).on_hover_text(hint).clicked() {
                bench.run(line);
            }
        }
        ui.separator();
        ui.toggle_value(&mut panels.console.is_open, "Console").on_hover_text("Backtick");
        ui.toggle_value(&mut panels.profiler, "Profiler").on_hover_text("CPU and GPU flame graph (P)");
        ui.toggle_value(panels.sidebar.get_or_insert(true), "Sidebar").on_hover_text("T");
        ui.toggle_value(&mut panels.help, "Help").on_hover_text("F1");
    });
}

fn modes(ui: &mut Ui, bench: &mut Workbench) {
    let present = bench.mode(Side::A);
    for (key, &mode) in (1..).zip(GiMode::ALL) {
        let response = ui.selectable_label(mode == present, format!("{key} {mode}")).on_hover_ui(|ui| {
            ui.label(mode.summary());
            ui.weak("Right-click to compare with it");
        });
        if response.clicked() || response.secondary_clicked() {
            keys::set_mode(bench, if response.clicked() { Side::A } else { Side::B }, mode);
        }
    }
}

fn buffers(ui: &mut Ui, bench: &mut Workbench) {
    let shown = bench.variables.own(Side::A).get(vars::VIEW_SHOW);
    let menu = ui.menu_button(format!("Show: {shown} ⏷"), |ui| {
        egui::ScrollArea::vertical().show(ui, |ui| {
            for name in bench.buffer_names(Side::A) {
                if ui.selectable_label(name == shown, &name).clicked() {
                    keys::show_buffer(bench, &name);
                }
            }
        });
    });
    menu.response.on_hover_text("The final picture, or a buffer of the frame (V)");
}

pub fn status(ui: &mut Ui, panels: &Panels, bench: &mut Workbench) {
    ui.horizontal(|ui| {
        if let Some((seconds, cpu_ms)) = panels.frame_seconds.zip(panels.cpu_ms) {
            let decimals = usize::from(seconds > 0.1);
            ui.label(RichText::new(format!("{:4.decimals$} fps", seconds.recip())).monospace().color(ACCENT));
            ui.separator();
            ui.monospace(format!("UI {cpu_ms:5.2} ms")).on_hover_text("CPU time of the interface and the profiler");
        }
        ui.checkbox(&mut bench.requests.vsync, "Vsync");
        ui.separator();
        let scale = bench.variables.own(Side::A).get(vars::VIEW_SCALE);
        let is_scaled = scale < 1.0 && !bench.views.panes[0].is_progressive();
        let scaled = if is_scaled { format!(" from {:.0}%", 100.0 * scale) } else { String::new() };
        ui.label(format!("{}x{}{scaled}", bench.size.x, bench.size.y));
        ui.separator();
        ui.add(egui::Label::new(bench.gpu().name()).truncate());
    });
}
