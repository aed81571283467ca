//! The scene's tree, with search. A frame lays out only the rows in sight, and the list is made only when it changes.

use egui::{Align2, Rect, Sense, TextStyle, Ui, WidgetInfo, WidgetType, pos2, vec2};

use crate::{
    edit::{Target, Value},
    scene::Scene,
    viewer::Workbench,
};

const ROW_HEIGHT: f32 = 18.0;
const INDENT: f32 = 12.0;
const MOST_INDENTS: usize = 10;

#[derive(Default)]
pub struct Outliner {
    search: String,
    tree: Tree,
    /// The file's nodes on the list, each with its depth. `None` when they must be listed anew.
    rows: Option<Vec<(usize, usize)>>,
    /// The selection that the list last went to.
    revealed: Option<usize>,
}

/// The file's nodes.
#[derive(Default)]
struct Tree {
    scene: u64,
    roots: Vec<usize>,
    children: Vec<Vec<usize>>,
    is_open: Vec<bool>,
    lower_names: Vec<String>,
}

impl Tree {
    fn new(scene: &Scene) -> Self {
        let names = scene.names().nodes.all();
        let (mut roots, mut children) = (Vec::new(), vec![Vec::new(); names.len()]);
        for (index, node) in scene.asset().nodes[..names.len()].iter().enumerate() {
            node.parent.map_or(&mut roots, |parent| &mut children[parent]).push(index);
        }
        // Exporters wrap a scene in nodes that have nothing to choose among.
        let mut is_open = vec![false; names.len()];
        let only = |nodes: &[usize]| if let &[node] = nodes { Some(node) } else { None };
        std::iter::successors(only(&roots), |&node| only(&children[node])).for_each(|node| is_open[node] = true);
        let lower_names = names.iter().map(|name| name.to_lowercase()).collect();
        Self { scene: scene.id(), roots, children, is_open, lower_names }
    }

    fn rows(&self, search: &str) -> Vec<(usize, usize)> {
        if !search.is_empty() {
            let found = self.lower_names.iter().enumerate().filter(|(_, name)| name.contains(search));
            return found.map(|(node, _)| (node, 0)).collect();
        }
        let (mut rows, mut waiting) = (Vec::new(), self.roots.iter().rev().map(|&node| (node, 0)).collect::<Vec<_>>());
        while let Some((node, depth)) = waiting.pop() {
            rows.push((node, depth));
            if self.is_open[node] {
                waiting.extend(self.children[node].iter().rev().map(|&child| (child, depth + 1)));
            }
        }
        rows
    }
}

impl Outliner {
    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench, height: f32) {
        puffin::profile_function!();
        let field = egui::TextEdit::singleline(&mut self.search).hint_text("Search").desired_width(f32::INFINITY);
        let has_changed = ui.add(field).changed();
        if self.tree.scene != bench.scene.id() {
            (self.tree, self.rows, self.revealed) = (Tree::new(&bench.scene), None, None);
        }
        let selected = bench.selected().map(|(_, node)| node);
        let to_reveal = selected.filter(|_| self.revealed != selected);
        self.revealed = selected;
        let parent = |node: usize| bench.scene.asset().nodes[node].parent;
        for ancestor in std::iter::successors(to_reveal.and_then(parent), |&node| parent(node)) {
            self.tree.is_open[ancestor] = true;
            self.rows = None;
        }

        let search = self.search.trim().to_lowercase();
        let own = self.rows.take().filter(|_| !has_changed).unwrap_or_else(|| self.tree.rows(&search));
        let added = bench.editor.history.edits().iter().filter(|(target, _)| matches!(target, Target::Light(_)));
        let added = added.filter(|(target, _)| target.name().to_lowercase().contains(&search));
        let added: Vec<_> = added.filter_map(|(target, _)| Some((bench.scene.node_of(target)?, 0))).collect();
        let count = added.len() + own.len();

        let mut area = egui::ScrollArea::vertical().id_salt("outliner").max_height(height).auto_shrink(false);
        if let Some(row) = to_reveal.and_then(|wanted| added.iter().chain(&own).position(|&(node, _)| node == wanted)) {
            area = area.vertical_scroll_offset((row as f32 * ROW_HEIGHT - height / 2.0).max(0.0));
        }
        let mut is_relisted = false;
        ui.scope(|ui| {
            ui.spacing_mut().item_spacing.y = 0.0;
            ui.visuals_mut().clip_rect_margin = 0.0;
            area.show_rows(ui, ROW_HEIGHT, count, |ui, seen| {
                for &(node, depth) in added.iter().chain(&own).skip(seen.start).take(seen.len()) {
                    is_relisted |= self.row(ui, bench, node, depth, search.is_empty());
                }
                if count == 0 {
                    ui.weak("No node has that in its name.");
                }
            });
        });
        self.rows = (!is_relisted).then_some(own);
    }

    /// Returns whether it was opened or closed.
    fn row(&mut self, ui: &mut Ui, bench: &mut Workbench, node: usize, depth: usize, in_tree: bool) -> bool {
        let (rect, _) = ui.allocate_exact_size(vec2(ui.available_width(), ROW_HEIGHT), Sense::hover());
        let Some(target) = bench.scene.target_at(node) else { return false };
        let (fields, is_selected) = (bench.editor.fields(&target), self.revealed == Some(node));
        let part = |name: &str, rect: Rect, label: &str| {
            let response = ui.interact(rect, ui.id().with((node, name)), Sense::CLICK);
            response.widget_info(|| WidgetInfo::labeled(WidgetType::Button, true, label));
            response
        };
        let square = |left: f32| Rect::from_min_size(pos2(left, rect.top()), vec2(ROW_HEIGHT, ROW_HEIGHT));
        let arrow = square(rect.left() + INDENT * depth.min(MOST_INDENTS) as f32);
        let eye = square(rect.right() - ROW_HEIGHT - ui.spacing().scroll.bar_width);

        let (whole, visuals) = (part("row", rect, target.name()), ui.visuals());
        if is_selected || whole.contains_pointer() {
            let fill = if is_selected { visuals.selection.bg_fill } else { visuals.widgets.hovered.weak_bg_fill };
            ui.painter().rect_filled(rect, 2.0, fill);
        }
        let is_off = bench.scene.is_hidden(node) || fields.is_on("deleted");
        let color = match target {
            _ if is_off => visuals.weak_text_color(),
            Target::Node(_) if !fields.is_empty() => crate::viewer::ui::ACCENT,
            _ => visuals.text_color(),
        };
        let is_light = fields.light_type().is_some() || bench.scene.names().light_at(node).is_some();
        let text = format!("{}{}", if is_light { "☀ " } else { "" }, target.name());
        let (painter, font) = (ui.painter(), TextStyle::Body.resolve(ui.style()));
        let clipped = painter.with_clip_rect(rect.with_max_x(eye.left()));
        clipped.text(arrow.right_center(), Align2::LEFT_CENTER, text, font.clone(), color);
        let is_hidden = fields.is_on("hidden");
        let eye_color = if is_hidden { crate::viewer::ui::ACCENT } else { visuals.weak_text_color() };
        painter.text(eye.center(), Align2::CENTER_CENTER, if is_hidden { "🚫" } else { "👁" }, font.clone(), eye_color);

        let mut is_toggled = false;
        if in_tree && self.tree.children.get(node).is_some_and(|children| !children.is_empty()) {
            let is_open = &mut self.tree.is_open[node];
            painter.text(arrow.center(), Align2::CENTER_CENTER, if *is_open { "⏷" } else { "⏵" }, font, color);
            is_toggled = part("arrow", arrow, &format!("Expand {}", target.name())).clicked();
            *is_open ^= is_toggled;
        }
        let verb = if is_hidden { "Show" } else { "Hide" };
        let outcome = if part("eye", eye, &format!("{verb} {}", target.name())).on_hover_text(verb).clicked() {
            bench.set(&target, &[("hidden", Value::Switch(!is_hidden))])
        } else if whole.double_clicked() {
            bench.focus(&target)
        } else {
            Ok(String::new())
        };
        bench.log.report(outcome);
        if whole.clicked() {
            (bench.editor.selection, self.revealed) = (Some(target), Some(node));
        }
        is_toggled
    }
}
