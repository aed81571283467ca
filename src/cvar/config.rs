//! Settings as a TOML file: one key per variable, dotted or in tables.

use toml::{
    Spanned,
    de::{DeTable, DeValue},
};

use super::{CvarError, Settings, Value};

impl Settings {
    /// Sets every variable that a TOML document names. On an error nothing changes.
    pub fn apply_toml(&mut self, text: &str) -> Result<(), CvarError> {
        self.apply_toml_where(text, |_| true)
    }

    /// The same for the variables whose names `is_wanted` accepts.
    pub fn apply_toml_where(&mut self, text: &str, is_wanted: impl Fn(&str) -> bool) -> Result<(), CvarError> {
        let at = |offset: usize, cause: String| CvarError::Config { line: line_at(text, offset), cause };
        let table = DeTable::parse(text)
            .map_err(|error| at(error.span().map_or(0, |span| span.start), error.message().trim().into()))?;
        let mut entries = Vec::new();
        flatten("", table.get_ref(), &mut entries);
        entries.retain(|(name, _)| is_wanted(name));
        entries.sort_by_key(|(_, value)| value.span().start);

        let mut changed = self.clone();
        for (name, value) in entries {
            let result = changed.set_text(&name, &plain_text(value, text));
            result.map_err(|error| at(value.span().start, error.to_string()))?;
        }
        *self = changed;
        Ok(())
    }

    /// The variables that the user set, as a document for [`Settings::apply_toml`].
    pub fn to_toml(&self) -> String {
        let line = |(declaration, value): (&super::Declaration, &Value)| {
            let literal = match value {
                Value::Text(text) => toml::Value::from(text.as_str()).to_string(),
                Value::Color(color) => format!("{:?}", color.to_array()),
                Value::Float(number) => format!("{number:?}"),
                plain => plain.to_string(),
            };
            // A bare key of TOML is ASCII.
            let quote = if declaration.name.is_ascii() { "" } else { "\"" };
            format!("{quote}{}{quote} = {literal}\n", declaration.name)
        };
        self.chosen().map(line).collect()
    }
}

/// The line, counting from 1, that holds a byte.
pub(crate) fn line_at(text: &str, offset: usize) -> usize {
    text.bytes().take(offset).filter(|&byte| byte == b'\n').count() + 1
}

fn flatten<'a>(prefix: &str, table: &'a DeTable<'a>, entries: &mut Vec<(String, &'a Spanned<DeValue<'a>>)>) {
    for (key, value) in table {
        let name = format!("{prefix}{}", key.get_ref());
        match value.get_ref() {
            DeValue::Table(inner) => flatten(&format!("{name}."), inner, entries),
            _ => entries.push((name, value)),
        }
    }
}

/// A TOML value as it would be typed after `--set`.
fn plain_text(value: &Spanned<DeValue<'_>>, source: &str) -> String {
    match value.get_ref() {
        DeValue::String(text) => text.to_string(),
        DeValue::Array(items) => items.iter().map(|item| plain_text(item, source)).collect::<Vec<_>>().join(","),
        _ => source[value.span()].replace('_', ""),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn assigned(lines: &[&str]) -> Settings {
        let mut settings = Settings::default();
        lines.iter().for_each(|line| settings.assign(line).unwrap());
        settings
    }

    #[test]
    fn saved_settings_load_whole() {
        let saved = assigned(&["gi.mode=classic", "sky.color=0.1,2,3e20", "view.scale=0.7", "ssgi.max_steps=9"]);
        let mut loaded = Settings::default();
        loaded.apply_toml(&saved.to_toml()).unwrap();
        assert_eq!(loaded, saved);
    }

    #[test]
    fn a_file_as_editors_save_it_reads_like_a_clean_one() {
        let mut loaded = Settings::default();
        loaded.apply_toml("\u{feff}\"gi.mode\" = 'Off'\r\n[sky]\r\ncolor = [1_000, 2, 3.5] # dusk").unwrap();
        assert_eq!(loaded, assigned(&["gi.mode=off", "sky.color=1000,2,3.5"]));
    }

    #[test]
    fn an_error_gives_its_line_and_changes_nothing() {
        for text in ["gi.mode = 'off'\nview.scale = 9", "gi.mode = 'off'\nview.scale 1"] {
            let mut settings = Settings::default();
            assert!(matches!(settings.apply_toml(text), Err(CvarError::Config { line: 2, .. })), "{text}");
            assert_eq!(settings, Settings::default());
        }
    }
}
