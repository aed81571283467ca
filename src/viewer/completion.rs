//! Completes a line of the console.

use super::{
    Side, Workbench,
    commands::{addressed, commands, first_word},
};
use crate::{
    cvar::Kind,
    edit::{LightType, Target},
};

/// Among more names than this, the outliner's search serves better.
const MOST_NAMES: usize = 2000;

impl Workbench {
    /// The whole lines that a line could become: those that it starts, else those that have its last word.
    pub fn completions(&self, typed: &str) -> Vec<String> {
        let (side, line) = addressed(typed);
        let start = typed.rfind([' ', '=']).map_or(0, |at| at + 1);
        let (head, last) = (&typed[..start], typed[start..].to_lowercase());
        let is_first = line.len() <= typed.len() - start;
        let known = if is_first { self.first_words() } else { self.second_words(side, first_word(line).0) };
        let starts = |word: &String| word.to_lowercase().starts_with(&last);
        let starts_one = known.iter().any(starts);
        let fits = |word: &&String| if starts_one { starts(word) } else { word.to_lowercase().contains(&last) };
        known.iter().filter(fits).map(|word| format!("{head}{word}")).collect()
    }

    fn variable_names(&self) -> impl Iterator<Item = String> {
        self.variables.own(Side::A).declarations().iter().map(|declaration| declaration.name.to_string())
    }

    fn first_words(&self) -> Vec<String> {
        self.variable_names().chain(commands().map(|command| command.name.into())).collect()
    }

    fn second_words(&self, side: Side, first: &str) -> Vec<String> {
        let words = |words: &[&str]| words.iter().map(|&word| word.into()).collect();
        let nodes = || self.node_names().take(MOST_NAMES).map(String::from);
        let properties = |of: Target| of.properties().into_iter().map(|property| property.name.to_owned());
        match (first, self.variables.own(side).declaration(first).map(|declaration| &declaration.kind)) {
            ("reset", _) => self.variable_names().chain(["all".into()]).collect(),
            ("add", _) => words(&LightType::ALL.map(LightType::name)),
            ("camera" | "unbookmark", _) => self.cameras.bookmarks.keys().cloned().collect(),
            ("light", _) => properties(Target::Light(String::new())).chain(["lumens".into()]).chain(nodes()).collect(),
            ("material", _) => {
                let names = self.scene.names().materials.all().iter().take(MOST_NAMES).cloned();
                names.chain(properties(Target::Material(String::new()))).collect()
            }
            _ if commands().any(|each| each.name == first && each.takes_node()) => nodes().collect(),
            ("view.show", _) => self.buffer_names(side),
            (_, Ok(Kind::Choice(choices))) => words(choices),
            (_, Ok(Kind::Bool)) => words(&["true", "false"]),
            _ => Vec::new(),
        }
    }

    /// What `view.show` can name on a side.
    pub(super) fn buffer_names(&self, side: Side) -> Vec<String> {
        let mut names = vec!["final".to_owned()];
        for name in self.view(side).into_iter().flat_map(|view| view.buffers()).map(str::to_lowercase) {
            if !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }
}
