//! Joins egui to the browser's clipboard, which winit does not reach.

use super::page;

pub struct Clipboard;

impl egui::Plugin for Clipboard {
    fn debug_name(&self) -> &'static str {
        "clipboard"
    }

    fn input_hook(&mut self, input: &mut egui::RawInput) {
        input.events.extend(page::take_pasted().map(egui::Event::Paste));
    }

    fn output_hook(&mut self, output: &mut egui::FullOutput) {
        for command in std::mem::take(&mut output.platform_output.commands) {
            if let egui::OutputCommand::CopyText(text) = command {
                page::copy(&text);
            }
        }
    }
}
