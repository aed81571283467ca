//! The console's commands that read and write files.

use std::path::{Path, PathBuf};

use super::{
    Outcome, Side, Workbench,
    commands::{first_word, unquoted},
    screenshot::Screenshot,
    text,
};
use crate::{
    cvar::CvarError,
    setup::{TomlFile, is_toml},
};

pub fn extension(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}

/// The first of `ssgi-1.EXTENSION`, `ssgi-2.EXTENSION` and so on that would replace no file.
pub fn unused_name(extension: &str) -> String {
    (1..u32::MAX)
        .map(|number| format!("ssgi-{number}.{extension}"))
        .find(|name| !Path::new(name).exists())
        .unwrap_or_default()
}

pub fn open(bench: &mut Workbench, side: Side, file: &str) -> Outcome {
    bench.open(side, file.into())
}

pub fn exec(bench: &mut Workbench, side: Side, file: &str) -> Outcome {
    exec_file(bench, side, Path::new(file))
}

pub fn exec_file(bench: &mut Workbench, side: Side, path: &Path) -> Outcome {
    let note = |_| format!("Applied {}", path.display());
    if is_toml(path) {
        let file = TomlFile::read(path)?;
        return bench.adjust(side, |settings| file.apply(settings, |_| true)).map(note);
    }
    let failed = |cause: String| format!("{}: {cause}", path.display());
    let script = crate::platform::read_to_string(path).map_err(|error| failed(text(error)))?;
    let applied = bench.adjust(side, |settings| {
        let lines = (1..).zip(script.trim_start_matches('\u{feff}').lines().map(first_word));
        lines.filter(|(_, (name, _))| !name.is_empty() && !name.starts_with('#')).try_for_each(
            |(line, (name, value))| {
                let value = unquoted(value).trim_matches(['[', ']']);
                settings.set_text(name, value).map_err(|error| CvarError::Config { line, cause: text(error) })
            },
        )
    });
    applied.map(note).map_err(failed)
}

fn write(bench: &Workbench, file: &str, bytes: &[u8]) -> Outcome {
    bench.host.write(Path::new(file), bytes).map(|()| format!("Wrote {file}"))
}

pub fn save(bench: &mut Workbench, side: Side, file: &str) -> Outcome {
    match (side, bench.document.file.clone()) {
        (Side::A, Some(own)) if file.is_empty() => bench.save(&own),
        _ if file.is_empty() => Err("usage: save FILE".into()),
        (Side::A, _) => bench.save(Path::new(file)),
        (Side::B, _) => write(bench, file, bench.settings(side).to_toml().as_bytes()),
    }
}

pub fn screenshot(bench: &mut Workbench, _: Side, file: &str) -> Outcome {
    let path = PathBuf::from(if file.is_empty() { unused_name("png") } else { file.into() });
    if extension(&path) != "png" {
        return Err(format!("the screenshot {file} must end in .png"));
    }
    if file.is_empty() && !bench.instruments.screenshots.is_empty() {
        return Err("the last screenshot is still being written".into());
    }
    bench.instruments.screenshots.push(Screenshot::Asked(path));
    Ok(String::new())
}

pub fn export(bench: &mut Workbench, side: Side, file: &str) -> Outcome {
    let bytes = match extension(Path::new(file)).as_str() {
        "csv" => {
            let timings =
                bench.views.panes.get(side as usize).map(|pane| &pane.timings).filter(|timings| timings.count() > 0);
            timings.ok_or("there are no GPU timings to export")?.to_csv().into_bytes()
        }
        "puffin" => bench.instruments.profiler.to_puffin()?,
        "json" => bench.instruments.profiler.to_chrome_trace()?,
        _ => return Err(format!("{file} must end in .csv, .puffin or .json")),
    };
    write(bench, file, &bytes)
}
