//! The table and the plot of per-pass GPU times.

use egui::{Color32, RichText, Ui, ecolor::Hsva};
use egui_plot::{Line, Plot, PlotPoint, PlotPoints};

use super::{ACCENT, row};
use crate::{
    cvar::GiMode,
    gpu::FrameTiming,
    viewer::{
        Side, Workbench,
        files::unused_name,
        timings::{Figures, Group, MOST_FRAMES, Series, Timings},
    },
};

/// Figures that changed in every frame could not be read.
const REFRESH_SECONDS: f64 = 0.2;

#[derive(Default)]
pub struct TimingsPanel {
    summary: Summary,
    refreshed: Option<(f64, Side)>,
}

#[derive(Default)]
struct Summary {
    frame: Figures,
    coarse_step_ms: Option<f64>,
    groups: Vec<(Group, Figures, Vec<Pass>)>,
}

struct Pass {
    name: String,
    color: Color32,
    figures: Figures,
    /// The sum of this pass and those before it, frame by frame.
    stacked: Vec<PlotPoint>,
}

impl TimingsPanel {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, side: Side) {
        let pane = &bench.views.panes[side as usize];
        if pane.view.memory.lacks_timestamps() {
            ui.label("This adapter gives no usable GPU timestamps, so passes cannot be timed.");
            ui.label("`ssgi bench` still times whole frames against gi.mode=off.");
            return;
        }
        let now = ui.input(|input| input.time);
        let is_fresh = self.refreshed.is_some_and(|(then, of)| of == side && now - then < REFRESH_SECONDS);
        if !is_fresh && pane.timings.count() > 0 {
            (self.summary, self.refreshed) = (Summary::new(&pane.timings), Some((now, side)));
        }
        let has_gi = pane.view.running_mode() != GiMode::Off;
        bench.instruments.timed = has_gi.then_some(side);
        if let Some(step) = self.summary.coarse_step_ms {
            let note = format!("Timestamps here are coarse: each time may be off by {step:.3} ms.");
            ui.colored_label(ui.visuals().warn_fg_color, note);
        }
        self.summary.plot(ui);
        ui.add_space(6.0);
        self.summary.table(ui, has_gi.then_some(bench.instruments.baseline.frame_ms));
        ui.separator();
        ui.horizontal(|ui| {
            ui.label("Export");
            for (label, extension) in [("CSV", "csv"), (".puffin", "puffin"), ("Chrome trace", "json")] {
                if ui.button(label).clicked() {
                    bench.run(&format!("{} export {}", side.name(), unused_name(extension)));
                }
            }
        });
    }
}

impl Summary {
    fn new(timings: &Timings) -> Self {
        let mut stack = vec![0.0; timings.count()];
        let group = |all: &[Series]| {
            let sums: Vec<f64> =
                (0..timings.count()).map(|frame| all.iter().map(|each| each.ms[frame]).sum()).collect();
            let total =
                if all[0].group == Group::Gi { timings.figures(FrameTiming::gi_ms) } else { Figures::of(&sums) };
            let passes = all.iter().enumerate().map(|(index, series)| Pass::new(series, index, &mut stack));
            (all[0].group, total, passes.collect())
        };
        let groups = timings.series().chunk_by(|a, b| a.group == b.group).map(group).collect();
        Self { frame: timings.figures(FrameTiming::frame_ms), coarse_step_ms: timings.coarse_step_ms(), groups }
    }

    fn plot(&self, ui: &mut Ui) {
        let passes = || self.groups.iter().flat_map(|(.., passes)| passes);
        let plot = Plot::new("history").height(110.0).sense(egui::Sense::hover()).show_axes([false, true]);
        let plot =
            plot.show_grid([false, true]).show_x(false).show_y(false).y_axis_min_width(24.0).grid_spacing(12.0..=60.0);
        plot.allow_drag(false).allow_zoom(false).allow_scroll(false).allow_boxed_zoom(false).show(ui, |plot| {
            // Scaled to the medians, so that one hitch does not flatten the rest.
            plot.set_plot_bounds_y(0.0..=(1.6 * passes().map(|pass| pass.figures.median).sum::<f64>()).max(1e-3));
            plot.set_plot_bounds_x(1.0 - MOST_FRAMES as f64..=0.0);
            for pass in passes().rev() {
                let line = Line::new(&pass.name, PlotPoints::Borrowed(&pass.stacked));
                plot.line(line.color(pass.color).width(0.0_f32).fill(0.0_f32).fill_alpha(1.0_f32));
            }
        });
    }

    /// `off_ms` is `None` without GI, and holds `None` until the frame without GI has been timed.
    fn table(&self, ui: &mut Ui, off_ms: Option<Option<f64>>) {
        let columns = |figures: Figures| [figures.now, figures.median, figures.p95].map(milliseconds);
        row(
            ui,
            RichText::new("GPU ms").weak(),
            None,
            &["now", "median", "p95"].map(|title| RichText::new(title).weak()),
        );
        row(ui, RichText::new("Frame").strong(), None, &columns(self.frame).map(RichText::strong));
        if let Some(off_ms) = off_ms {
            let off_ms = off_ms.filter(|_| !self.groups.is_empty());
            let extra = off_ms.map_or("…".into(), |off_ms| milliseconds(self.frame.median - off_ms));
            row(ui, RichText::new("Extra over off").color(ACCENT), None, &[extra.color(ACCENT), "".into()]);
        }
        for (group, total, passes) in &self.groups {
            let color = if *group == Group::Gi { ACCENT } else { ui.visuals().strong_text_color() };
            ui.separator();
            row(ui, RichText::new(group.name()).color(color), None, &columns(*total).map(|text| text.color(color)));
            for pass in passes {
                row(ui, RichText::new(&pass.name), Some(pass.color), &columns(pass.figures));
            }
        }
    }
}

impl Pass {
    fn new(series: &Series, index: usize, stack: &mut [f64]) -> Self {
        stack.iter_mut().zip(&series.ms).for_each(|(sum, ms)| *sum += ms);
        let ages = (1 - stack.len() as i32..).map(f64::from);
        // A hue for each group, in shades that set neighbours apart.
        let hue = [0.6, 0.01, 0.33][series.group as usize] + 0.02 * (index % 6) as f32;
        Self {
            name: series.name.trim_start_matches("gi/").into(),
            color: Hsva::new(hue, 0.88, [0.85, 0.4][index % 2], 1.0).into(),
            figures: Figures::of(&series.ms),
            stacked: ages.zip(stack).map(|(age, sum)| PlotPoint::new(age, *sum)).collect(),
        }
    }
}

fn milliseconds(ms: f64) -> RichText {
    let decimals = [10.0, 100.0, 1000.0].into_iter().filter(|&limit| ms.abs() < limit).count();
    RichText::new(format!("{ms:.decimals$}"))
}
