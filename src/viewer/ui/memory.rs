//! A view's GPU memory by resource.

use egui::{Color32, RichText, Ui};

use super::{ACCENT, row};
use crate::graph::{MemoryUse, ViewMemory};

pub fn show(ui: &mut Ui, memory: &ViewMemory) {
    let mut uses: Vec<&MemoryUse> = memory.uses().iter().collect();
    uses.sort_by_key(|each| std::cmp::Reverse(each.bytes));
    let total = |uses: &[&MemoryUse]| [mebibytes(uses.iter().map(|each| each.bytes).sum()).strong()];
    row(ui, RichText::new("Resource").weak(), None, &[RichText::new("MiB").weak()]);
    row(ui, RichText::new("This view").strong(), None, &total(&uses));
    row(ui, RichText::new("Because of GI").color(ACCENT), None, &[mebibytes(memory.gi_bytes()).color(ACCENT)]);
    for (title, pooled) in [("Kept between frames", false), ("Pooled, shared among views", true)] {
        let group: Vec<_> = uses.iter().copied().filter(|each| each.pooled == pooled).collect();
        ui.separator();
        row(ui, RichText::new(title).strong(), None, &total(&group));
        for each in group {
            row(
                ui,
                RichText::new(&*each.name),
                Some(if each.gi { ACCENT } else { Color32::GRAY }),
                &[mebibytes(each.bytes)],
            );
        }
    }
    ui.separator();
    ui.weak("The scene's meshes, textures and BVH are not counted.");
}

fn mebibytes(bytes: u64) -> RichText {
    RichText::new(format!("{:.2}", bytes as f64 / f64::from(1 << 20)))
}
