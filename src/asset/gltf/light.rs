//! `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_2;

use glam::Vec3;

use super::document::{Document, lookup, name_or_index};
use super::material::positive;
use super::nodes::Nodes;
use super::schema;
use crate::asset::error::{Context, Result, bail};
use crate::asset::{Light, LightKind};

pub fn read(document: &Document, nodes: &Nodes) -> Result<Vec<Light>> {
    let mut lights = Vec::new();
    for (holder, node) in nodes.shown(document.root) {
        let Some(index) = holder.extensions.light.light else { continue };
        let json = lookup(&document.root.extensions.lights.lights, index, "light")?;
        let Some(kind) = document.tolerate(kind(json).at(format_args!("light {index}")), "it is skipped") else {
            continue;
        };
        lights.push(Light {
            name: name_or_index(&[&json.name, &holder.name], index),
            node,
            kind,
            intensity: Vec3::from(json.color.map(positive)) * positive(json.intensity),
            range: json.range.filter(|&range| range > 0.0 && range.is_finite() && kind != LightKind::Directional),
        });
    }
    Ok(lights)
}

fn kind(json: &schema::Light) -> Result<LightKind> {
    Ok(match json.kind.as_str() {
        "directional" => LightKind::Directional,
        "point" => LightKind::Point,
        "spot" => {
            let outer = json.spot.outer_cone_angle.clamp(0.0, FRAC_PI_2);
            LightKind::Spot { inner: json.spot.inner_cone_angle.clamp(0.0, outer), outer }
        }
        other => bail!("{other:?} is not a type of light"),
    })
}
