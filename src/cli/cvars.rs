//! `ssgi cvars`.

use serde_json::json;

use super::{Failure, report};
use crate::cvar::{Declaration, GiMode, Kind, Quality, Settings, Value, vars};

#[derive(Debug, clap::Args)]
pub struct CvarsArguments {
    /// Print a JSON list
    #[arg(long)]
    json: bool,
    /// Print the page docs/cvars.md
    #[arg(long, conflicts_with = "json")]
    markdown: bool,
}

pub fn run(arguments: &CvarsArguments) -> Result<(), Failure> {
    let settings = Settings::default();
    let declarations = settings.declarations().iter();
    if arguments.json {
        report::result(serde_json::to_string_pretty(
            &declarations.map(|each| as_json(&settings, each)).collect::<Vec<_>>(),
        )?)
    } else if arguments.markdown {
        let rows: Vec<_> = declarations.map(|each| as_row(&settings, each)).collect();
        report::result(format_args!("{}{}", include_str!("cvars_heading.md"), rows.join("\n")))
    } else {
        report::result(declarations.map(|each| as_text(&settings, each)).collect::<Vec<_>>().join("\n\n"))
    }
}

fn as_json(settings: &Settings, declaration: &Declaration) -> serde_json::Value {
    // Going through text keeps 0.06 from becoming 0.05999999865889549.
    let number = |number: f32| json!(number.to_string().parse::<f64>().ok());
    let default = match settings.default_of(declaration) {
        Value::Bool(value) => json!(value),
        Value::Int(value) => json!(value),
        Value::Float(value) => number(value),
        other => json!(other.to_string()),
    };
    let range = match declaration.kind {
        Kind::Int(min, max) => json!([min, max]),
        Kind::Float(min, max) => json!([number(min), number(max)]),
        Kind::Choice(names) => json!(names),
        _ => json!(null),
    };
    let Declaration { name, kind, unit, help, .. } = declaration;
    json!({"name": name, "type": kind.name(), "default": default, "range": range, "unit": unit, "help": help})
}

fn as_text(settings: &Settings, declaration: &Declaration) -> String {
    let Declaration { name, kind, help, .. } = declaration;
    format!("{name} = {}\n    {}: {}\n    {help}", defaults(settings, declaration), kind.name(), values(declaration))
}

fn as_row(settings: &Settings, declaration: &Declaration) -> String {
    format!(
        "| `{}` | {} | {} | {} |",
        declaration.name,
        defaults(settings, declaration),
        values(declaration),
        declaration.help
    )
}

fn values(declaration: &Declaration) -> String {
    match declaration.unit {
        "" => declaration.kind.range(),
        unit => format!("{} ({unit})", declaration.kind.range()),
    }
}

/// The default, and the modes and quality levels that have another: `3; screen: 6 (high: 12); naive, classic: 40`.
fn defaults(settings: &Settings, declaration: &Declaration) -> String {
    let usual = defaults_by_quality(settings, declaration);
    let mut others: Vec<(Vec<&str>, String)> = Vec::new();
    for mode in [GiMode::Screen, GiMode::Ambient, GiMode::Naive, GiMode::Classic] {
        let own = defaults_by_quality(&settings.with_mode(mode), declaration);
        match others.iter_mut().find(|(_, known)| *known == own) {
            Some((modes, _)) => modes.push(mode.name()),
            None if own != usual => others.push((vec![mode.name()], own)),
            None => {}
        }
    }
    others.iter().fold(usual, |text, (modes, own)| format!("{text}; {}: {own}", modes.join(", ")))
}

fn defaults_by_quality(settings: &Settings, declaration: &Declaration) -> String {
    let usual = settings.default_of(declaration);
    let differing = |&quality: &Quality| {
        let mut other = settings.clone();
        other.set(vars::GI_QUALITY, quality).ok()?;
        let own = other.default_of(declaration);
        (own != usual).then(|| format!("{quality}: {own}"))
    };
    let others: Vec<String> = Quality::ALL.iter().filter_map(differing).collect();
    if others.is_empty() { usual.to_string() } else { format!("{usual} ({})", others.join(", ")) }
}
