//! Keyboard shortcuts, and the overlay that lists them.

use egui::{Context, Event, Key, RichText};

use super::{ACCENT, Panels};
use crate::{
    cvar::{GiMode, vars},
    viewer::{Side, Workbench},
};

enum Action {
    Line(&'static str),
    /// A line for the selection, if there is one.
    Selected(&'static str),
    Panel(fn(&mut Panels)),
}

use Action::{Line, Panel, Selected};

const SHORTCUTS: &[(Key, &str, Action)] = &[
    (Key::F, "Frame the whole scene", Line("frame")),
    (Key::Home, "Back to the first view", Line("camera")),
    (Key::C, "Compare A and B", Line("compare")),
    (Key::X, "Flip A and B", Line("flip")),
    (Key::M, "Error map against reference", Line("error")),
    (Key::I, "Pixel probe", Line("probe")),
    (Key::Space, "Play or pause the animation", Line("play")),
    (Key::Z, "Freeze", Line("freeze")),
    (Key::N, "Step one frame", Line("step")),
    (Key::R, "Reset history", Line("restart")),
    (Key::F12, "Screenshot", Line("screenshot")),
    (Key::G, "Move, turn or scale", Panel(next_tool)),
    (Key::Period, "Focus on the selection", Selected("focus")),
    (Key::H, "Hide it; with Shift, show all", Selected("hide")),
    (Key::Slash, "Solo it", Selected("solo")),
    (Key::Delete, "Delete the light", Selected("delete")),
    (Key::O, "Open a file", Panel(|panels| panels.dialog.open())),
    (Key::T, "Sidebar", Panel(|panels| panels.sidebar = panels.sidebar.map(|shown| !shown))),
    (Key::P, "Profiler", Panel(|panels| panels.profiler ^= true)),
    (Key::F1, "This help", Panel(|panels| panels.help ^= true)),
];

/// What is not one key with one action.
const OTHERS: &[(&str, &str)] = &[
    ("Drag", "Orbit"),
    ("Right drag", "Look around"),
    ("Middle or Shift drag", "Pan"),
    ("Wheel", "Move closer; with the right button, speed"),
    ("W A S D, Q E", "Fly, down and up; Shift is faster"),
    ("Click", "Select; Escape selects none"),
    ("Ctrl + D", "Copy the light"),
    ("Ctrl + Z, Ctrl + Y", "Undo and redo"),
    ("Ctrl + S", "Save the set-up"),
    ("L + drag", "Move the sun"),
    ("1 to 7", "GI mode"),
    ("Shift + 1 to 7", "Compare with that mode"),
    ("V, Shift + V", "Next and previous buffer"),
    ("` (backtick)", "Console"),
];

const DIGITS: [Key; 9] =
    [Key::Num1, Key::Num2, Key::Num3, Key::Num4, Key::Num5, Key::Num6, Key::Num7, Key::Num8, Key::Num9];

pub fn act(context: &Context, panels: &mut Panels, bench: &mut Workbench) {
    if context.wants_keyboard_input() || panels.console.is_open {
        return;
    }
    for event in context.input(|input| input.events.clone()) {
        let Event::Key { key, physical_key, pressed: true, repeat, modifiers } = event else { continue };
        if modifiers.command && !modifiers.alt {
            match key {
                Key::Z | Key::Y => bench.run(if key == Key::Y || modifiers.shift { "redo" } else { "undo" }),
                Key::D if !repeat => bench.run("duplicate"),
                Key::S if modifiers.shift => panels.saving.ask(bench),
                Key::S if !repeat => panels.saving.save(bench),
                _ => {}
            }
        }
        if modifiers.command || modifiers.ctrl || modifiers.alt || (repeat && key != Key::N) {
            continue;
        }
        // By place, because Shift turns a digit into a sign.
        let digit = DIGITS.iter().position(|&digit| digit == physical_key.unwrap_or(key));
        if let Some(&mode) = digit.and_then(|digit| GiMode::ALL.get(digit)) {
            set_mode(bench, if modifiers.shift { Side::B } else { Side::A }, mode);
        } else if key == Key::V {
            cycle_buffer(bench, modifiers.shift);
        } else if key == Key::Escape {
            // One Escape closes one kind of thing.
            let has_window = std::mem::take(&mut panels.help) | std::mem::take(&mut panels.profiler);
            bench.editor.selection.take_if(|_| !has_window && !egui::Popup::is_any_open(context));
        } else if key == Key::H && modifiers.shift {
            bench.run("show all");
            continue;
        }
        match SHORTCUTS.iter().find(|(shortcut, ..)| *shortcut == key) {
            Some((.., Line(line))) => bench.run(line),
            Some((.., Panel(action))) => action(panels),
            Some((.., Selected(line))) if bench.selected().is_some() => bench.run(line),
            _ => {}
        }
    }
}

fn next_tool(panels: &mut Panels) {
    panels.edit.next_tool();
    panels.begin_editing();
}

pub fn set_mode(bench: &mut Workbench, side: Side, mode: GiMode) {
    let outcome = bench.adjust(side, |settings| settings.set(vars::GI_MODE, mode));
    bench.log.report(outcome);
}

pub fn show_buffer(bench: &mut Workbench, name: &str) {
    let outcome = bench.adjust(Side::A, |settings| settings.set(vars::VIEW_SHOW, name.into()));
    bench.log.report(outcome);
}

fn cycle_buffer(bench: &mut Workbench, backwards: bool) {
    let (names, shown) = (bench.buffer_names(Side::A), bench.variables.own(Side::A).get(vars::VIEW_SHOW));
    let index = names.iter().position(|name| *name == shown).unwrap_or(0);
    show_buffer(bench, &names[(index + if backwards { names.len() - 1 } else { 1 }) % names.len()]);
}

pub fn help(context: &Context, open: &mut bool) {
    let window = egui::Window::new("Keys").anchor(egui::Align2::CENTER_CENTER, [0.0; 2]).collapsible(false);
    window.resizable(false).open(open).show(context, |ui| {
        let shortcuts = SHORTCUTS.iter().map(|(key, help, _)| (key.name(), *help));
        let all: Vec<_> = OTHERS.iter().copied().chain(shortcuts).collect();
        let (left, right) = all.split_at(all.len().div_ceil(2));
        egui::Grid::new("keys").spacing([14.0, 2.0]).show(ui, |ui| {
            for (index, first) in left.iter().enumerate() {
                for &(keys, help) in std::iter::once(first).chain(right.get(index)) {
                    ui.label(RichText::new(keys).color(ACCENT));
                    ui.label(help);
                }
                ui.end_row();
            }
        });
    });
}
