//! The user interface, a file to a panel.

mod checkerboard;
mod console;
mod dialog;
mod keys;
mod memory;
mod overlays;
mod scene;
mod settings;
mod timings;
mod toolbar;
mod viewport;

use std::time::Duration;

use egui::{Color32, Context, Ui};

use super::{Side, Workbench};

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
    dialog: dialog::Dialog,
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
        self.console.take_keys(context);
        keys::act(context, self, bench);
        self.dialog.take_files(context, bench);
        bench.timed = None;

        egui::TopBottomPanel::top("toolbar").show(context, |ui| toolbar::show(ui, self, bench));
        egui::TopBottomPanel::bottom("status").show(context, |ui| toolbar::status(ui, self, bench));
        if self.sidebar == Some(true) {
            let panel = egui::SidePanel::right("sidebar").exact_width(SIDEBAR_WIDTH).resizable(false);
            panel.show(context, |ui| self.show_sidebar(ui, bench));
        }
        egui::CentralPanel::default().frame(egui::Frame::NONE).show(context, |ui| {
            self.has_begun |= viewport::show(ui, bench) || bench.is_comparing() || self.console.is_open || self.help;
            overlays::show(ui, bench, self.console.is_open, !self.has_begun);
            self.console.show(ui, bench);
        });
        keys::help(context, &mut self.help);
        let profiler = egui::Window::new("Profiler").default_size([820.0, 480.0]).default_pos([24.0, 60.0]);
        profiler.open(&mut self.profiler).show(context, |ui| bench.profiler.ui.ui(ui));
        if let Some(text) = bench.copied.take() {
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

    fn show_sidebar(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        ui.add_space(4.0);
        ui.horizontal(|ui| {
            for tab in [Tab::Timings, Tab::Settings, Tab::Scene, Tab::Memory] {
                ui.selectable_value(&mut self.tab, tab, format!("{tab:?}"));
            }
            if !bench.is_comparing() {
                self.side = Side::A;
            } else if self.tab != Tab::Scene {
                ui.separator();
                for side in Side::BOTH {
                    ui.selectable_value(&mut self.side, side, side.name());
                }
            }
        });
        ui.separator();
        egui::ScrollArea::vertical().id_salt(self.tab as u8).auto_shrink(false).show(ui, |ui| match self.tab {
            Tab::Timings => self.timings.show(ui, bench, self.side),
            Tab::Settings => self.settings.show(ui, bench, self.side),
            Tab::Scene => scene::show(ui, bench, &mut self.dialog),
            Tab::Memory => memory::show(ui, &bench.panes[self.side as usize].view.memory),
        });
    }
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
