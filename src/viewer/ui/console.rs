//! The drop-down console.

use egui::{Color32, Context, Event, Id, Key, Modifiers, RichText, Ui, text::CCursor, text_selection::CCursorRange};

use super::ACCENT;
use crate::viewer::{Workbench, log::Tone};

const HEIGHT_SHARE: f32 = 0.42;
const MOST_SUGGESTIONS: usize = 12;

#[derive(Default)]
pub struct Console {
    pub is_open: bool,
    line: String,
    history: Vec<String>,
    /// How many lines back the history is; 0 is the line being typed.
    recalled: usize,
    draft: String,
    /// The completions that Tab is stepping through.
    cycle: Vec<String>,
}

fn input_id() -> Id {
    Id::new("console line")
}

impl Console {
    /// Opens and closes it, before any other widget sees the keys.
    pub fn take_keys(&mut self, context: &Context) {
        let toggles = context.input_mut(|input| {
            let is_toggle =
                |event: &Event| matches!(event, Event::Key { key: Key::Backtick, pressed: true, repeat: false, .. });
            input.events.retain(|event| !matches!(event, Event::Text(text) if text == "`"));
            input.events.iter().any(is_toggle) || (self.is_open && input.consume_key(Modifiers::NONE, Key::Escape))
        });
        self.is_open ^= toggles;
        if !self.is_open {
            self.close(context);
        } else if toggles || !context.wants_keyboard_input() {
            context.memory_mut(|memory| memory.request_focus(input_id()));
        }
    }

    pub fn close(&mut self, context: &Context) {
        self.is_open = false;
        context.memory_mut(|memory| memory.surrender_focus(input_id()));
    }

    pub fn show(&mut self, ui: &mut Ui, bench: &mut Workbench) {
        if !self.is_open {
            return;
        }
        if ui.memory(|memory| memory.has_focus(input_id())) {
            self.edit_line(ui.ctx(), bench);
        }
        let height = (ui.max_rect().height() * HEIGHT_SHARE).max(40.0);
        let frame = egui::Frame::NONE.fill(Color32::from_black_alpha(232)).inner_margin(8.0);
        frame.show(ui, |ui| {
            let scroll = egui::ScrollArea::vertical().max_height(height).auto_shrink(false).stick_to_bottom(true);
            scroll.show(ui, |ui| transcript(ui, bench));
            let edit = egui::TextEdit::singleline(&mut self.line).id(input_id()).font(egui::TextStyle::Monospace);
            let hint = "NAME [VALUE], or help. Tab completes";
            ui.add(edit.hint_text(hint).lock_focus(true).return_key(None).desired_width(f32::INFINITY));
            self.suggest(ui, bench);
        });
    }

    fn edit_line(&mut self, context: &Context, bench: &mut Workbench) {
        let pressed = |key| context.input_mut(|input| input.consume_key(Modifiers::NONE, key));
        if pressed(Key::Enter) {
            self.submit(bench);
        } else if pressed(Key::Tab) {
            self.complete(bench);
        } else if pressed(Key::ArrowUp) {
            self.recall((self.recalled + 1).min(self.history.len()));
        } else if pressed(Key::ArrowDown) {
            self.recall(self.recalled.saturating_sub(1));
        } else {
            return;
        }
        let mut state = egui::TextEdit::load_state(context, input_id()).unwrap_or_default();
        state.cursor.set_char_range(Some(CCursorRange::one(CCursor::new(self.line.chars().count()))));
        state.store(context, input_id());
    }

    fn submit(&mut self, bench: &mut Workbench) {
        let line = std::mem::take(&mut self.line).trim().to_owned();
        self.recalled = 0;
        if !line.is_empty() {
            bench.log.add(Tone::Echo, format!("> {line}"));
            bench.run(&line);
            self.history.retain(|earlier| *earlier != line);
            self.history.push(line);
        }
    }

    /// Completes as far as all candidates agree; after that, steps through them.
    fn complete(&mut self, bench: &Workbench) {
        if let Some(index) = self.cycle.iter().position(|line| *line == self.line) {
            self.line = self.cycle[(index + 1) % self.cycle.len()].clone();
            return;
        }
        let candidates = bench.completions(&self.line);
        let Some(first) = candidates.first() else { return };
        let shared = |length: &usize| {
            first.get(..*length).is_some_and(|start| candidates.iter().all(|each| each.starts_with(start)))
        };
        if candidates.len() == 1 {
            self.line = format!("{first} ");
        } else if let Some(length) = (self.line.len() + 1..=first.len()).rev().find(shared) {
            self.line = first[..length].into();
        } else {
            self.line = first.clone();
            self.cycle = candidates;
        }
    }

    fn recall(&mut self, back: usize) {
        if self.recalled == 0 {
            self.draft = self.line.clone();
        }
        self.recalled = back;
        self.line = self.history.get(self.history.len() - back).unwrap_or(&self.draft).clone();
    }

    fn suggest(&mut self, ui: &mut Ui, bench: &Workbench) {
        if !self.cycle.contains(&self.line) {
            self.cycle.clear();
        }
        if self.line.is_empty() {
            return;
        }
        let candidates = if self.cycle.is_empty() { bench.completions(&self.line) } else { self.cycle.clone() };
        let mut words: Vec<_> = candidates.iter().filter_map(|line| line.rsplit([' ', '=']).next()).collect();
        if words.len() > MOST_SUGGESTIONS {
            words.splice(MOST_SUGGESTIONS.., ["…"]);
        }
        if !words.is_empty() {
            ui.label(RichText::new(words.join("   ")).monospace().weak());
        }
    }
}

fn transcript(ui: &mut Ui, bench: &mut Workbench) {
    for entry in &mut bench.log.entries {
        entry.is_seen = true;
        let color = match entry.tone {
            Tone::Echo => ACCENT,
            Tone::Note => ui.visuals().text_color(),
            Tone::Error => ui.visuals().error_fg_color,
        };
        ui.add(egui::Label::new(RichText::new(&entry.text).monospace().color(color)).selectable(true));
    }
}
