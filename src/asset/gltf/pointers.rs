//! `KHR_animation_pointer` into materials, lights and cameras.
//!
//! A value is written into a copy of the element's JSON, which is then read as it was when the file loaded. So every
//! factor that the loader knows can be animated, with the same defaults and ranges.

use std::collections::HashMap;

use gltf::json::extensions::scene::khr_lights_punctual;
use gltf::json::validation::Checked::Valid;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::document::Document;
use super::{camera, light, material};
use crate::asset::error::{AssetError, Result, bail};
use crate::asset::{Alpha, Camera, Light, Material};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Kind {
    Material,
    Light,
    Camera,
}

const LISTS: [(&str, Kind); 3] = [
    ("/materials/", Kind::Material),
    ("/extensions/KHR_lights_punctual/lights/", Kind::Light),
    ("/cameras/", Kind::Camera),
];
/// No property of glTF lies deeper in its element.
const MOST_DEPTH: usize = 8;

/// One of the file's materials, lights or cameras.
#[derive(Clone, Debug)]
struct Element {
    kind: Kind,
    json: Value,
    /// Its copies in the asset.
    copies: Vec<usize>,
    /// Each pointer into it: its number, and its path from the element on.
    paths: Vec<(usize, String)>,
}

/// The properties of materials, lights and cameras that a file's animations drive.
#[derive(Clone, Debug, Default)]
pub struct Pointers {
    elements: Vec<Element>,
    count: usize,
}

impl Pointers {
    pub fn count(&self) -> usize {
        self.count
    }

    /// Brings an asset's lists from the [`Pose::values`](crate::asset::Pose::values) `before` to `values`, and returns
    /// the materials that changed. An element stays as it is while its values are impossible, such as a lens of 0°.
    pub fn apply(
        &self,
        before: &[Vec<f32>],
        values: &[Vec<f32>],
        (materials, lights, cameras): (&mut [Material], &mut [Light], &mut [Camera]),
    ) -> Vec<usize> {
        let mut changed = Vec::new();
        let differs = |&(number, _): &(usize, String)| before.get(number) != values.get(number);
        for element in self.elements.iter().filter(|element| element.paths.iter().any(differs)) {
            let mut json = element.json.clone();
            for (number, path) in &element.paths {
                write(&mut json, path, &values[*number]);
            }
            let copies = element.copies.iter().copied();
            match element.kind {
                Kind::Material => {
                    let Ok(json) = parse(&json) else { continue };
                    for index in copies {
                        if let Ok(material) = material::reread(&json, &materials[index]) {
                            materials[index] = material;
                            changed.push(index);
                        }
                    }
                }
                Kind::Light => {
                    let Ok(json @ khr_lights_punctual::Light { type_: Valid(kind), .. }) = parse(&json) else {
                        continue;
                    };
                    for index in copies {
                        let old = &mut lights[index];
                        *old = light::light(&json, kind, std::mem::take(&mut old.name), old.node);
                    }
                }
                Kind::Camera => {
                    let Ok(lens) = parse(&json).and_then(|json| camera::lens(&json)) else { continue };
                    copies.for_each(|index| cameras[index].lens = lens);
                }
            }
        }
        changed
    }

    /// The materials in which some animation may change how much light passes.
    pub fn fading<'a>(&'a self, materials: &'a [Material]) -> impl Iterator<Item = usize> {
        let elements = self.elements.iter().filter(|element| element.kind == Kind::Material);
        elements.flat_map(move |element| {
            let drives = move |words: &[&str]| {
                element.paths.iter().any(|(_, path)| words.iter().any(|word| path.contains(word)))
            };
            element.copies.iter().copied().filter(move |&index| {
                let Material { alpha, transmission, .. } = materials[index];
                drives(&["transmission"])
                    || (alpha != Alpha::Opaque && drives(&["baseColor", "diffuse", "alphaCutoff"]))
                    || (transmission > 0.0 && drives(&["pbrMetallicRoughness", "KHR_materials_"]))
            })
        })
    }
}

/// Numbers the pointers of a file as they are met.
pub struct Builder {
    pointers: Pointers,
    /// By the file's index: the copies in the asset.
    copies: HashMap<(Kind, usize), Vec<usize>>,
    elements: HashMap<(Kind, usize), usize>,
}

impl Builder {
    /// Takes what the scene uses, each with its index in the file.
    pub fn new(
        materials: impl Iterator<Item = Option<usize>>,
        cameras: &[(usize, Camera)],
        lights: &[(usize, Light)],
    ) -> Self {
        let materials = materials.enumerate().filter_map(|(copy, index)| Some((Kind::Material, index?, copy)));
        let cameras = cameras.iter().enumerate().map(|(copy, &(index, _))| (Kind::Camera, index, copy));
        let lights = lights.iter().enumerate().map(|(copy, &(index, _))| (Kind::Light, index, copy));
        let mut copies: HashMap<_, Vec<_>> = HashMap::new();
        for (kind, index, copy) in materials.chain(cameras).chain(lights) {
            copies.entry((kind, index)).or_default().push(copy);
        }
        Self { pointers: Pointers::default(), copies, elements: HashMap::new() }
    }

    /// The number of a pointer whose keys have `width` components. `None` if the scene does not use its element.
    pub fn number(&mut self, document: &Document, pointer: &str, width: usize) -> Result<Option<usize>> {
        let found = LISTS.into_iter().find_map(|(list, kind)| {
            let (index, path) = pointer.strip_prefix(list)?.split_once('/')?;
            Some((kind, index.parse().ok()?, document.source.pointer(&format!("{list}{index}"))?, path))
        });
        let Some((kind, index, json, path)) = found else { bail!("it names nothing that can be animated") };
        let Some(copies) = self.copies.get(&(kind, index)) else { return Ok(None) };

        let mut trial = json.clone();
        if path.split('/').count() > MOST_DEPTH || !write(&mut trial, path, &vec![0.5; width]) {
            bail!("its element has no such property");
        }
        match kind {
            Kind::Material => parse(&trial).and_then(|json| material::reread(&json, &Material::default())).map(drop),
            Kind::Light => parse::<khr_lights_punctual::Light>(&trial).map(drop),
            Kind::Camera => parse::<gltf::json::Camera>(&trial).map(drop),
        }?;

        let Pointers { elements, count } = &mut self.pointers;
        let element = *self.elements.entry((kind, index)).or_insert_with(|| {
            elements.push(Element { kind, json: json.clone(), copies: copies.clone(), paths: Vec::new() });
            elements.len() - 1
        });
        let paths = &mut elements[element].paths;
        let known = paths.iter().find(|(_, known)| known == path).map(|&(number, _)| number);
        Ok(known.or_else(|| {
            paths.push((*count, path.into()));
            Some(std::mem::replace(count, *count + 1))
        }))
    }

    pub fn finish(self) -> Pointers {
        self.pointers
    }
}

fn parse<T: DeserializeOwned>(json: &Value) -> Result<T> {
    T::deserialize(json).map_err(AssetError::new)
}

/// Sets a number or a vector, and adds the objects above it that the file left at their defaults. Returns whether it did.
fn write(json: &mut Value, path: &str, value: &[f32]) -> bool {
    let value = match value {
        [] => return false,
        &[number] => number.into(),
        vector => vector.into(),
    };
    let place = path.split('/').try_fold(json, |json, key| match json {
        Value::Array(items) => items.get_mut(key.parse::<usize>().ok()?),
        Value::Object(_) | Value::Null => Some(&mut json[key]),
        _ => None,
    });
    place.map(|place| *place = value).is_some()
}
