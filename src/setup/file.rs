//! Reads and writes a set-up's TOML.

use std::{
    collections::BTreeMap,
    fmt::Display,
    path::{Path, PathBuf},
};

use glam::UVec2;
use serde::{Deserialize, Serialize, Serializer};
use toml::Spanned;

use super::{Assignments, Setup, SideB, Source, Viewpoint, paths};
use crate::{
    cvar::{Settings, line_at},
    edit::{Edits, Fields, Target, Value},
};

const VERSION: i64 = 1;

/// `E` is the table of one edit.
#[derive(Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct Schema<E: Default> {
    version: i64,
    scene: Option<String>,
    gltf_scene: Option<String>,
    variant: Option<String>,
    sky: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pipelines: Vec<String>,
    animation: Option<String>,
    time: Option<f64>,
    play: Option<bool>,
    size: Option<[u32; 2]>,
    camera: Option<Viewpoint>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    bookmarks: BTreeMap<String, Viewpoint>,
    #[serde(skip_serializing_if = "Assignments::is_empty")]
    variables: Assignments,
    b: Option<SideB>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    lights: BTreeMap<String, E>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    nodes: BTreeMap<String, E>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    materials: BTreeMap<String, E>,
}

type Read = BTreeMap<String, Spanned<toml::Value>>;

/// In the order of the properties.
#[derive(Default)]
struct Written(Vec<(&'static str, toml::Value)>);

impl Serialize for Written {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, value)| (name, value)))
    }
}

/// What a `.toml` file can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sort {
    Setup,
    Settings,
    Pipeline,
}

/// A file of any sort, in sound TOML.
pub struct TomlFile {
    path: PathBuf,
    text: String,
    table: toml::Table,
}

impl TomlFile {
    pub fn read(path: &Path) -> Result<Self, String> {
        let text = crate::platform::read_to_string(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let file = Self { path: path.into(), text, table: toml::Table::new() };
        Ok(Self { table: file.parse()?, ..file })
    }

    /// Settings have only dotted names, and the other two a version.
    pub fn sort(&self) -> Sort {
        let has = |key| self.table.get(key).is_some_and(|value| !value.is_table());
        match (has("version") || has("scene"), has("pass")) {
            (true, true) => Sort::Pipeline,
            (true, false) => Sort::Setup,
            (false, _) => Sort::Settings,
        }
    }

    /// Sets the variables of settings, or those of a set-up's side A, whose names `is_wanted` accepts.
    pub fn apply(&self, settings: &mut Settings, is_wanted: impl Fn(&str) -> bool) -> Result<(), String> {
        match self.sort() {
            Sort::Settings => settings.apply_toml_where(&self.text, is_wanted).map_err(|error| self.failure(error)),
            _ => self.setup()?.variables.only(is_wanted).apply(settings).map_err(|error| self.failure(error)),
        }
    }

    pub fn setup(&self) -> Result<Setup, String> {
        self.check_sort()?;
        let file: Schema<Read> = self.parse()?;
        let mut edits = Edits::default();
        let sorts = [
            (file.lights, Target::Light as fn(_) -> _),
            (file.nodes, Target::Node),
            (file.materials, Target::Material),
        ];
        for (tables, target) in sorts {
            for (target, table) in tables.into_iter().map(|(name, table)| (target(name), table)) {
                edits.replace(&target, self.fields(&target, &table)?);
            }
        }
        let resolve = |written: String| paths::resolve(&self.path, &written);
        let setup = Setup {
            source: Source {
                file: file.scene.map(resolve),
                scene: file.gltf_scene,
                variant: file.variant,
                environment: file.sky.map(resolve),
            },
            pipelines: file.pipelines.into_iter().map(resolve).collect(),
            animation: file.animation,
            playing: file.play.unwrap_or(false),
            size: file.size.map(UVec2::from_array),
            camera: file.camera,
            bookmarks: file.bookmarks,
            variables: file.variables,
            time: file.time.unwrap_or(0.0),
            b: file.b.unwrap_or_default(),
            edits,
        };
        setup.check().map(|()| setup).map_err(|cause| self.failure(cause))
    }

    /// It comes before all else, since a newer file may have any keys.
    fn check_sort(&self) -> Result<(), String> {
        Err(self.failure(match (self.sort(), self.table.get("version").and_then(toml::Value::as_integer)) {
            (Sort::Setup, Some(VERSION)) => return Ok(()),
            (Sort::Setup, Some(newer)) if newer > VERSION => {
                format!(
                    "this set-up is of version {newer}, and this ssgi reads version {VERSION}; it needs a newer one"
                )
            }
            (Sort::Setup, _) => format!("a set-up begins with `version = {VERSION}`"),
            (Sort::Settings, _) => "these are settings, not a set-up; give them with --config".into(),
            (Sort::Pipeline, _) => "this is a pipeline, not a set-up or settings; give it with --pipeline".into(),
        }))
    }

    fn fields(&self, target: &Target, table: &Read) -> Result<Fields, String> {
        let mut fields = Fields::default();
        for (name, value) in table {
            let set = |property| fields.set(property, property.parse(&as_typed(value.get_ref()))?);
            target.property(name).and_then(set).map_err(|cause| self.failure_at(value.span().start, cause))?;
        }
        if matches!(target, Target::Light(_)) && fields.light_type().is_none() {
            return Err(self.failure(format_args!("{target} needs a type: point, spot, sun or area")));
        }
        Ok(fields)
    }

    fn parse<T: serde::de::DeserializeOwned>(&self) -> Result<T, String> {
        toml::from_str(&self.text)
            .map_err(|error| self.failure_at(error.span().map_or(0, |span| span.start), error.message().trim()))
    }

    fn failure_at(&self, offset: usize, cause: impl Display) -> String {
        self.failure(format_args!("line {}: {cause}", line_at(&self.text, offset)))
    }

    fn failure(&self, cause: impl Display) -> String {
        format!("{}: {cause}", self.path.display())
    }
}

pub(super) fn as_typed(value: &toml::Value) -> String {
    match value {
        toml::Value::String(text) => text.clone(),
        toml::Value::Array(items) => items.iter().map(as_typed).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

impl Setup {
    /// The text of a file at `path`.
    pub fn to_toml(&self, path: &Path) -> Result<String, String> {
        let relative = |file: &PathBuf| paths::relative(path, file);
        let mut file = Schema::<Written> {
            version: VERSION,
            scene: self.source.file.as_ref().map(relative).transpose()?,
            gltf_scene: self.source.scene.clone(),
            variant: self.source.variant.clone(),
            sky: self.source.environment.as_ref().map(relative).transpose()?,
            pipelines: self.pipelines.iter().map(relative).collect::<Result<_, _>>()?,
            animation: self.animation.clone(),
            time: Some(self.time).filter(|&time| time != 0.0),
            play: self.playing.then_some(true),
            size: self.size.map(Into::into),
            camera: self.camera.clone(),
            bookmarks: self.bookmarks.clone(),
            variables: self.variables.clone(),
            b: Some(self.b.clone()).filter(|b| *b != SideB::default()),
            ..Schema::default()
        };
        for (target, fields) in self.edits.iter() {
            let tables = match target {
                Target::Light(_) => &mut file.lights,
                Target::Node(_) => &mut file.nodes,
                Target::Material(_) => &mut file.materials,
            };
            let values = target.properties().into_iter().filter_map(|each| Some((each.name, fields.get(each.name)?)));
            tables.insert(target.name().into(), Written(values.map(|(name, value)| (name, literal(value))).collect()));
        }
        toml::to_string(&file).map_err(|error| format!("cannot write {}: {error}", path.display()))
    }
}

fn literal(value: Value) -> toml::Value {
    match value {
        Value::Switch(on) => on.into(),
        Value::Number(number) => number.into(),
        Value::Triple(all) => all.to_array().to_vec().into(),
        Value::LightType(kind) => kind.name().into(),
    }
}
