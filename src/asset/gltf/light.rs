//! `KHR_lights_punctual`.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};

use glam::Vec3;
use gltf::json::extensions::scene::khr_lights_punctual::{self, Type};

use super::document::{Document, lookup, name_of, name_or_index};
use super::material::positive;
use super::nodes::Nodes;
use crate::asset::error::{Context, Result};
use crate::asset::{Light, LightKind};

/// Each with its index in the file.
pub fn read(document: &Document, nodes: &Nodes) -> Result<Vec<(usize, Light)>> {
    let extension = document.root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
    let defined = extension.map_or(&[][..], |extension| &extension.lights);
    let mut lights = Vec::new();
    for (holder, node) in nodes.shown(document.root) {
        let Some(index) =
            holder.extensions.as_ref().and_then(|all| Some(all.khr_lights_punctual.as_ref()?.light.value()))
        else {
            continue;
        };
        let json = lookup(defined, index, "light")?;
        let pointer = format!("/extensions/KHR_lights_punctual/lights/{index}/type");
        let kind = document.known(json.type_, pointer, "a type of light").at(format_args!("light {index}"));
        let Some(kind) = document.tolerate(kind, "it is skipped") else { continue };
        let name = name_or_index(&[name_of(&json.name), name_of(&holder.name)], index);
        // Each node that places the light gets a copy.
        document.budget.claim::<u8>(name.len() as u64).at(format_args!("light {index}"))?;
        lights.push((index, light(json, kind, name, node)));
    }
    Ok(lights)
}

pub fn light(json: &khr_lights_punctual::Light, kind: Type, name: String, node: usize) -> Light {
    let kind = match kind {
        Type::Directional => LightKind::Directional,
        Type::Point => LightKind::Point,
        Type::Spot => {
            let spot = json.spot.as_ref();
            let outer = spot.map_or(FRAC_PI_4, |spot| spot.outer_cone_angle.clamp(0.0, FRAC_PI_2));
            LightKind::Spot { inner: spot.map_or(0.0, |spot| spot.inner_cone_angle.clamp(0.0, outer)), outer }
        }
    };
    Light {
        name,
        node,
        kind,
        intensity: Vec3::from(json.color.map(positive)) * positive(json.intensity),
        range: json.range.filter(|&range| range > 0.0 && range.is_finite() && kind != LightKind::Directional),
    }
}
