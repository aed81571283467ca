//! The `ssgi render` command that reproduces a view.

use std::path::Path;

use glam::DVec3;

use super::{Side, Workbench};
use crate::scene::selector;

impl Workbench {
    /// The program's arguments.
    pub fn render_arguments(&self, side: Side) -> Vec<String> {
        let mut words = vec!["render".to_owned()];
        words.extend(self.file_with_edits().or(self.document.source.file.as_deref()).map(absolute));
        let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
        option("-o", "view.png".into());
        option("--size", format!("{}x{}", self.size.x, self.size.y));
        let (navigator, asset) = (&self.cameras.navigator, self.scene.asset());
        match navigator.followed {
            Some(index) => option("--camera", selector(asset.cameras.iter().map(|each| &each.name), index)),
            None => {
                option("--eye", point(navigator.camera.position));
                option("--target", point(navigator.pivot()));
                navigator.fov_degrees().into_iter().for_each(|fov| option("--fov", fov.to_string()));
            }
        }
        if let &[index] = self.scene.animations() {
            option("--animation", selector(asset.animations.iter().map(|each| &each.name), index));
        }
        if self.scene.animation().is_some() || self.clock.time != 0.0 {
            option("--time", format!("{:.4}", self.clock.time));
        }
        self.document.source.scene.iter().for_each(|scene| option("--scene", scene.clone()));
        self.document.source.variant.iter().for_each(|variant| option("--variant", variant.clone()));
        self.document.source.environment.iter().for_each(|path| option("--env", absolute(path)));
        self.shaders.folder.iter().for_each(|folder| option("--shaders", absolute(folder)));
        self.document.pipelines.iter().for_each(|path| option("--pipeline", absolute(path)));
        for (declaration, value) in self.variables.of(side).chosen() {
            option("--set", format!("{}={value}", declaration.name));
        }
        words
    }

    /// No option can say what an edit does, so they must come from the saved set-up, if that is up to date.
    pub(super) fn file_with_edits(&self) -> Option<&Path> {
        let is_needed = !self.editor.history.edits().is_empty();
        self.document.file.as_deref().filter(|_| is_needed && !self.has_unsaved_edits())
    }

    /// The same as a line for a shell.
    pub(super) fn render_command(&self, side: Side) -> String {
        self.render_arguments(side).iter().fold("ssgi".into(), |line, word| format!("{line} {}", quoted(word)))
    }
}

fn absolute(path: &Path) -> String {
    std::path::absolute(path).unwrap_or(path.into()).display().to_string()
}

fn point(point: DVec3) -> String {
    format!("{},{},{}", point.x, point.y, point.z)
}

/// For a POSIX shell, or PowerShell on Windows, where a comma makes a list.
fn quoted(word: &str) -> String {
    let (plain, quote) = if cfg!(windows) { ("-_./=", "''") } else { ("-_./=,", r"'\''") };
    if !word.is_empty() && word.chars().all(|sign| sign.is_ascii_alphanumeric() || plain.contains(sign)) {
        word.into()
    } else {
        format!("'{}'", word.replace('\'', quote))
    }
}

#[cfg(all(test, unix))]
mod tests {
    #[test]
    fn a_file_name_stays_one_word() {
        assert_eq!(super::quoted("gi.mode=off"), "gi.mode=off");
        assert_eq!(super::quoted("Ann's $HOME.glb"), r"'Ann'\''s $HOME.glb'");
    }
}
