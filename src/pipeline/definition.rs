//! A pipeline file, read and checked as far as that is possible without a GPU.

use std::{path::Path, sync::Once};

use toml::Spanned;

use super::{
    PipelineError, Source,
    error::{BACKSLASH, Document, read_text},
    parameters::{self, Parameter, TAGS, WEIGHT},
    schema::{self, File, Header, VERSION},
};
use crate::cvar::{Kind, Settings, Value};

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    pub document: Document,
    /// Its passes are in the order in which they run.
    pub file: File,
    pub parameters: Vec<Parameter>,
    pub sources: Vec<Source>,
    /// The parameters, weight and tags under their full names.
    variables: Vec<Parameter>,
    /// Says once that a required buffer is missing.
    pub waiting: Once,
}

impl Definition {
    pub fn read(path: &Path) -> Result<Self, PipelineError> {
        let text = read_text(path).map_err(|error| PipelineError::file(path, error))?;
        let document = Document { path: path.into(), text };
        check_version(&document)?;
        let mut file: File = document.parse()?;
        if file.passes.is_empty() {
            return Err(document.error_at(0, "the pipeline has no [[pass]]"));
        }
        for path in file.passes.iter().map(|pass| &pass.shader).chain(file.images.values().map(|image| &image.path)) {
            document.require(!path.get_ref().contains(char::is_control), path, BACKSLASH)?;
        }
        file.passes.sort_by_key(|pass| pass.at);
        file.check_buffers(&document)?;

        let parameters = file.parameters.iter().map(|(name, written)| Parameter::new(&document, name, written));
        let parameters = parameters.collect::<Result<Vec<_>, _>>()?;
        let sources = file.sources.iter().map(|written| source(&document, &parameters, written));
        let sources = sources.collect::<Result<_, _>>()?;
        let name = super::name_of(path);
        let variables = variables(&document, &name, &file, &parameters)?;
        Ok(Self { name, document, file, parameters, sources, variables, waiting: Once::new() })
    }

    /// The name of one of its variables or buffers outside the file.
    pub fn qualified(&self, name: &str) -> String {
        format!("{}.{name}", self.name)
    }

    pub fn declare_variables(&self, settings: &mut Settings) {
        for variable in &self.variables {
            declare(settings, variable).expect("reading the file declared each once");
        }
    }
}

fn check_version(document: &Document) -> Result<(), PipelineError> {
    match document.parse::<Header>()?.version {
        None => Err(document.error_at(0, format_args!("the file must begin with `version = {VERSION}`"))),
        Some(version) => {
            let cause = format!("the file has version {version}, and this program reads version {VERSION}");
            document.require(*version.get_ref() == VERSION, &version, cause)
        }
    }
}

fn source(
    document: &Document,
    known: &[Parameter],
    written: &Spanned<schema::Source>,
) -> Result<Source, PipelineError> {
    let schema::Source { priority, weight, views, overrides } = written.get_ref();
    let overrides = overrides.iter().map(|(name, value)| {
        let parsed =
            parameters::find(known, name.get_ref()).and_then(|own| parameters::parse(&own.name, &own.kind, value));
        Ok((name.get_ref().clone(), parsed.map_err(|cause| document.error(name, cause))?))
    });
    let overrides = overrides.collect::<Result<_, PipelineError>>()?;
    let source = Source { priority: *priority, weight: weight.unwrap_or(1.0), views: views.clone(), overrides };
    source.check(known).map_err(|cause| document.error(written, cause))?;
    Ok(source)
}

fn variables(
    document: &Document,
    name: &str,
    file: &File,
    parameters: &[Parameter],
) -> Result<Vec<Parameter>, PipelineError> {
    let fixed =
        |name: &str, kind, default, help: &str| Parameter { name: name.into(), kind, default, help: help.into() };
    let weight =
        fixed(WEIGHT, Kind::Float(0.0, 1.0), Value::Float(1.0), "Scales the pipeline's weight. At 0 it does not run.");
    let tags = file.tags.first().map(|first| {
        let all: Vec<_> = file.tags.iter().map(|tag| tag.get_ref().to_lowercase()).collect();
        let help = "The nodes in the pipeline's mask, with commas between: names, where * is any text, or indices.";
        (first.span().start, fixed(TAGS, Kind::Text, Value::Text(all.join(",")), help))
    });
    let own = file.parameters.keys().map(|key| key.span().start).zip(parameters.iter().cloned());
    let mut trial = Settings::default();
    let checked = std::iter::once((0, weight)).chain(tags).chain(own).map(|(offset, variable)| {
        let variable = Parameter { name: format!("{name}.{}", variable.name), ..variable };
        declare(&mut trial, &variable).map(|()| variable).map_err(|error| document.error_at(offset, error))
    });
    checked.collect()
}

fn declare(settings: &mut Settings, variable: &Parameter) -> Result<(), crate::cvar::CvarError> {
    settings.declare(&variable.name, variable.kind.clone(), variable.default.clone(), &variable.help)
}
