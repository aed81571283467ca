//! The user interface, a file to a panel.

mod checkerboard;
mod console;
mod edit;
mod keys;
mod memory;
mod overlays;
mod saving;
mod scene;
mod settings;
mod timings;
mod toolbar;
mod viewport;

use std::time::Duration;

use egui::{Color32, Context, Ui};

use super::{Side, Workbench, system::Dialog};

const ACCENT: Color32 = Color32::from_rgb(255, 180, 84);
const SIDEBAR_WIDTH: f32 = 340.0;
/// The share of the way that the frame rate and the interface's CPU time go to each new value.
const SMOOTHING: f64 = 0.1;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Tab {
    #[default]
    Timings,
    Settings,
    Scene,
    Edit,
    Memory,
}

/// The state of the user interface.
#[derive(Default)]
pub struct Panels {
    /// `None` until the first frame, which opens the sidebar if the window has room.
    sidebar: Option<bool>,
    tab: Tab,
    /// The side that the sidebar is about.
    side: Side,
    help: bool,
    profiler: bool,
    console: console::Console,
    dialog: Dialog,
    edit: edit::EditPanel,
    saving: saving::Saving,
    settings: settings::SettingsPanel,
    timings: timings::TimingsPanel,
    /// The user has found the controls, and needs the hint no more.
    has_begun: bool,
    frame_seconds: Option<f64>,
    cpu_ms: Option<f64>,
}

impl Panels {
    /// Lays out one frame, and acts on its input.
    pub fn show(&mut self, context: &Context, bench: &mut Workbench) {
        if self.sidebar.is_none() {
            self.sidebar = Some(context.content_rect().width() > 2.5 * SIDEBAR_WIDTH);
            set_style(context);
        }
        hold_history(context, bench);
        if self.saving.is_asking() || bench.requests.leaving.is_some() {
            self.console.close(context);
        } else {
            self.console.take_keys(context);
            keys::act(context, self, bench);
        }
        self.dialog.take_files(context, bench);
        bench.instruments.timed = None;

        egui::TopBottomPanel::top("toolbar").show(context, |ui| toolbar::show(ui, self, bench));
        egui::TopBottomPanel::bottom("status").show(context, |ui| toolbar::status(ui, self, bench));
        if self.sidebar == Some(true) {
            let panel = egui::SidePanel::right("sidebar").exact_width(SIDEBAR_WIDTH).resizable(false);
            panel.show(context, |ui| self.show_sidebar(ui, bench));
        }
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| {
            self.show_picture(ui, bench);
            overlays::show(ui, bench, self.console.is_open, !self.has_begun);
            self.console.show(ui, bench);
            bench.announce_new_mode().into_iter().for_each(|mode| overlays::preparing(ui, mode));
        });
        self.saving.show(context, bench);
        keys::help(context, &mut self.help);
        let profiler = egui::Window::new("Profiler").default_size([820.0, 480.0]).default_pos([24.0, 60.0]);
        profiler.open(&mut self.profiler).show(context, |ui| bench.instruments.profiler.ui.ui(ui));
        if let Some(text) = bench.requests.copied.take() {
            context.copy_text(text);
        }
    }

    /// Takes in a frame's length, and the CPU time that the interface took of it.
    pub fn note_frame(&mut self, seconds: f64, cpu: Duration) {
        // A value far from the mean replaces it, so that one hitch or a change of mode does not linger.
        let smooth = |mean: Option<f64>, new: f64| {
            let near = mean.filter(|mean| (0.25..4.0).contains(&(new / mean)));
            Some(near.map_or(new, |mean| mean + SMOOTHING * (new - mean)))
        };
        self.frame_seconds = smooth(self.frame_seconds, seconds);
        self.cpu_ms = smooth(self.cpu_ms, cpu.as_secs_f64() * 1e3);
    }

    fn show_picture(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        let (picture, is_editing) = (viewport::show(ui, bench), self.sidebar == Some(true) && self.tab == Tab::Edit);
        let is_taken = self.edit.over_picture(ui, &picture, bench, is_editing);
        if picture.clicked() && bench.editor.selection.is_some() {
            self.begin_editing();
        }
        let steered = viewport::steer(ui, &picture, bench, is_taken);
        self.has_begun |= steered || is_editing || bench.views.is_comparing() || self.console.is_open || self.help;
    }

    fn begin_editing(&mut self) {
        (self.sidebar, self.tab) = (Some(true), Tab::Edit);
    }

    fn show_sidebar(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for tab in [Tab::Timings, Tab::Settings, Tab::Scene, Tab::Edit, Tab::Memory] {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
            }
            if !bench.views.is_comparing() {
                self.side = Side::A;
            } else if !matches!(self.tab, Tab::Scene | Tab::Edit) {
                ui.separator();
                for side in Side::BOTH {
                    ui.selectable_value(&mut self.side, side, side.name());
                }
            }
        });
        ui.separator();
        // The Edit tab scrolls in two parts of its own.
        let area = egui::ScrollArea::new([false, self.tab != Tab::Edit]).id_salt(self.tab as u8).auto_shrink(false);
        area.show(ui, |ui| match self.tab {
            Tab::Timings => self.timings.show(ui, bench, self.side),
            Tab::Settings => self.settings.show(ui, bench, self.side, &mut self.saving),
            Tab::Scene => scene::show(ui, bench, &mut self.dialog),
            Tab::Edit => self.edit.show(ui, bench, &mut self.saving),
            Tab::Memory => memory::show(ui, &bench.views.panes[self.side as usize].view.memory),
        });
    }
}

/// All that happens from a press of the pointer to its release is one step of undo.
fn hold_history(context: &Context, bench: &mut Workbench) {
    context.input(|input| {
        if input.pointer.any_pressed() {
            bench.editor.history.hold(false);
        }
        bench.editor.history.hold(input.pointer.any_down() || input.pointer.any_released());
    });
}

/// Room of one width in a row, whatever is put in it.
fn cell<T>(ui: &mut Ui, width: f32, add: impl FnOnce(&mut Ui) -> T) -> T {
    let (rect, _) = ui.allocate_exact_size(egui::vec2(width, ui.spacing().interact_size.y), egui::Sense::hover());
    add(&mut ui.new_child(egui::UiBuilder::new().max_rect(rect)))
}

fn set_style(context: &Context) {
    context.set_theme(egui::Theme::Dark);
    context.style_mut(|style| {
        style.interaction.selectable_labels = false;
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(200);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(210);
        style.visuals.error_fg_color = Color32::from_rgb(255, 120, 110);
    });
}

/// A table's row: a name that gives way, and figures in columns of one width at the right.
fn row(ui: &mut Ui, name: egui::RichText, swatch: Option<Color32>, figures: &[egui::RichText]) {
    const COLUMN: f32 = 56.0;
    const HEIGHT: f32 = 14.0;
    const INDENT: f32 = 14.0;
    let (rect, response) = ui.allocate_exact_size(egui::vec2(ui.available_width(), HEIGHT), egui::Sense::hover());
    response.widget_info(|| egui::WidgetInfo::labeled(egui::WidgetType::Label, true, name.text()));
    if !ui.is_rect_visible(rect) {
        return;
    }
    let paint = |text: egui::RichText, width: f32, align: egui::Align2, x: f32| {
        let galley = egui::WidgetText::from(text).into_galley(
            ui,
            Some(egui::TextWrapMode::Truncate),
            width,
            egui::TextStyle::Body,
        );
        let place = align.anchor_size(egui::pos2(x, rect.center().y), galley.size());
        ui.painter().galley(place.min, galley, ui.visuals().text_color());
    };
    let left = rect.left() + if swatch.is_some() { INDENT } else { 0.0 };
    if let Some(color) = swatch {
        let square =
            egui::Rect::from_center_size(egui::pos2(rect.left() + 5.0, rect.center().y), egui::Vec2::splat(8.0));
        ui.painter().rect_filled(square, 0.0, color);
    }
    let edge = |columns: usize| rect.right() - 6.0 - COLUMN * columns as f32;
    paint(name, edge(figures.len()) - left, egui::Align2::LEFT_CENTER, left);
    for (column, figure) in figures.iter().rev().enumerate() {
        paint(figure.clone().monospace(), 2.0 * COLUMN, egui::Align2::RIGHT_CENTER, edge(column));
    }
}
