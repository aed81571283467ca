//! The `ssgi render` command that reproduces a view.

use std::path::Path;

use glam::DVec3;

use super::{Side, Workbench};
use crate::scene::selector;

impl Workbench {
    /// The program's arguments.
    pub fn render_arguments(&self, side: Side) -> Vec<String> {
        let mut words = vec!["render".to_owned()];
        words.extend(self.source.file.as_deref().map(absolute));
        let mut option = |name: &str, value: String| words.extend([name.to_owned(), value]);
        option("-o", "view.png".into());
        option("--size", format!("{}x{}", self.size.x, self.size.y));
        let (navigator, asset) = (&self.navigator, self.scene.asset());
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
        if self.scene.animation().is_some() || self.time != 0.0 {
            option("--time", format!("{:.4}", self.time));
        }
        self.source.scene.iter().for_each(|scene| option("--scene", scene.clone()));
        self.source.variant.iter().for_each(|variant| option("--variant", variant.clone()));
        self.source.environment.iter().for_each(|path| option("--env", absolute(path)));
        self.options.iter().for_each(|(name, path)| option(name, absolute(path)));
        for (declaration, value) in self.variables.of(side).chosen() {
            option("--set", format!("{}={value}", declaration.name));
        }
        words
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
