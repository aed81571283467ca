//! A pipeline's parameters: their types, and their form in WGSL.

use super::{PipelineError, error::Document, schema};
use crate::{
    cvar::{CvarError, CvarType, Kind, Value},
    gpu::write_field,
};

/// The variables that every pipeline has, or may have.
pub const WEIGHT: &str = "weight";
pub const TAGS: &str = "tags";

#[derive(Clone, Debug)]
pub struct Parameter {
    pub name: String,
    pub kind: Kind,
    pub default: Value,
    pub help: String,
}

impl Parameter {
    /// The type follows from how the default is written.
    pub fn new(document: &Document, name: &schema::Name, written: &schema::Parameter) -> Result<Self, PipelineError> {
        document.require_identifier(name)?;
        let taken = [WEIGHT, TAGS].contains(&name.get_ref().as_str());
        document.require(!taken, name, format_args!("the name `{name}` is taken"))?;
        let failed = |cause: String| document.error(&written.default, cause);
        let kind = match (written.default.get_ref(), written.range) {
            (toml::Value::Integer(_), Some(range)) => match range.map(|end| end as u32) {
                ends if ends.map(f64::from) == range => Kind::Int(ends[0], ends[1]),
                _ => {
                    let cause =
                        "a whole-number default needs a range of whole numbers from 0 up; a real one has a point";
                    return Err(failed(cause.into()));
                }
            },
            (toml::Value::Integer(_), None) => u32::KIND,
            (toml::Value::Float(_), Some([min, max])) => Kind::Float(min as f32, max as f32),
            (toml::Value::Float(_), None) => f32::KIND,
            (toml::Value::Boolean(_), None) => Kind::Bool,
            (toml::Value::Array(_), None) => Kind::Color,
            _ => {
                return Err(failed(
                    "a default is a number, true, false or [r, g, b]; only a number has a range".into(),
                ));
            }
        };
        let default = parse(name.get_ref(), &kind, written.default.get_ref()).map_err(failed)?;
        Ok(Self { name: name.get_ref().clone(), kind, default, help: written.help.clone() })
    }
}

/// Reads a value as the console would.
pub fn parse(name: &str, kind: &Kind, value: &toml::Value) -> Result<Value, String> {
    let text = match value {
        toml::Value::Array(items) => items.iter().map(ToString::to_string).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    };
    kind.parse(&text).ok_or_else(|| CvarError::bad_value(name, kind, &text).to_string())
}

pub fn find<'a>(parameters: &'a [Parameter], name: &str) -> Result<&'a Parameter, String> {
    let found = parameters.iter().find(|parameter| parameter.name.eq_ignore_ascii_case(name));
    found.ok_or_else(|| format!("there is no parameter `{name}`"))
}

/// Declares the uniform `params`.
pub fn wgsl(parameters: &[Parameter]) -> String {
    let field = |parameter: &Parameter| match parameter.kind {
        Kind::Float(..) => format!("{}: f32, ", parameter.name),
        Kind::Color => format!("{}: vec3f, ", parameter.name),
        _ => format!("{}: u32, ", parameter.name),
    };
    let fields: String = parameters.iter().map(field).collect();
    format!("struct PipelineParams {{ {WEIGHT}: f32, {fields}}}\nvar<uniform> params: PipelineParams;\n")
}

/// Appends the contents of `params`.
pub fn write(weight: f32, values: &[Value], bytes: &mut Vec<u8>) {
    write_field(&weight, bytes);
    for value in values {
        match value {
            Value::Bool(value) => write_field(&u32::from(*value), bytes),
            Value::Int(value) => write_field(value, bytes),
            Value::Float(value) => write_field(value, bytes),
            Value::Color(value) => write_field(value, bytes),
            Value::Text(_) => {}
        }
    }
}
