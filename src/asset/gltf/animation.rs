//! Animations. All are kept, so that their indices are the file's, but only with the channels that move this scene.

use std::ops::Range;

use gltf::json::animation as json;
use gltf::json::validation::Checked::Valid;

use super::accessor::Accessor;
use super::document::{Document, lookup, name_of};
use super::nodes::Nodes;
use super::repair::NO_INDEX;
use crate::asset::error::{Context, Result, bail, ensure};
use crate::asset::{Animation, Channel, Interpolation, Property, limits};

/// A channel whose keys have not been read yet.
struct Plan<'a> {
    /// More than one only for the morph weights of GPU instances.
    nodes: Range<usize>,
    property: Property,
    interpolation: Interpolation,
    times: Accessor<'a>,
    values: Accessor<'a>,
}

pub fn read(document: &Document, nodes: &Nodes) -> Result<Vec<Animation>> {
    let mut plans = Vec::new();
    for (animation, json) in document.root.animations.iter().enumerate() {
        for (index, channel) in json.channels.iter().enumerate() {
            let place = format!("animation {animation}, channel {index}");
            plans.extend(
                Plan::new(document, nodes, animation, channel).at(&place)?.map(|plan| (animation, place, plan)),
            );
        }
    }
    limits::CHANNELS.check_sum(plans.iter().map(|(.., plan)| plan.nodes.len() as u64))?;
    limits::KEY_VALUES.check_sum(plans.iter().map(|(.., plan)| plan.numbers()))?;

    for (_, place, plan) in &plans {
        document.budget.claim::<Channel>(plan.nodes.len() as u64).at(place)?;
        document.budget.claim::<f32>(plan.numbers()).at(place)?;
    }

    let named = |json: &json::Animation| Animation { name: name_of(&json.name).into(), ..Animation::default() };
    let mut animations: Vec<_> = document.root.animations.iter().map(named).collect();
    for (animation, place, plan) in plans {
        plan.add_to(&mut animations[animation]).at(place)?;
    }
    Ok(animations)
}

impl<'a> Plan<'a> {
    /// `None` for a channel that moves nothing in the scene, or whose target an extension defines.
    fn new(document: &'a Document, nodes: &Nodes, animation: usize, json: &json::Channel) -> Result<Option<Self>> {
        let target = json.target.node.value();
        if target == NO_INDEX {
            return Ok(None);
        }
        let Some(placement) = lookup(&nodes.placements, target, "node")? else { return Ok(None) };
        let (itself, drawers) = (placement.node..placement.node + 1, placement.drawers.clone());
        let morph_targets = nodes.list[drawers.clone()].first().map_or(0, |node| node.weights.len());
        let (property, nodes, width, elements) = match json.target.path {
            Valid(json::Property::Translation) => (Property::Translation, itself, 3, 1),
            Valid(json::Property::Rotation) => (Property::Rotation, itself, 4, 1),
            Valid(json::Property::Scale) => (Property::Scale, itself, 3, 1),
            Valid(json::Property::MorphTargetWeights) if morph_targets > 0 => {
                (Property::Weights, drawers, 1, morph_targets)
            }
            _ => return Ok(None),
        };
        let keys = lookup(&document.root.animations[animation].samplers, json.sampler.value(), "sampler")?;
        let pointer = format!("/animations/{animation}/samplers/{}/interpolation", json.sampler);
        let interpolation = match document.known(keys.interpolation, pointer, "an interpolation")? {
            json::Interpolation::Step => Interpolation::Step,
            json::Interpolation::Linear => Interpolation::Linear,
            json::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        let (times, values) =
            (Accessor::new(document, keys.input, &[1])?, Accessor::new(document, keys.output, &[width])?);
        let needed = times.count * elements * interpolation.elements_per_key();
        ensure!(values.count == needed, "{} keys need {needed} values, not {}", times.count, values.count);
        Ok(Some(Self { nodes, property, interpolation, times, values }))
    }

    fn numbers(&self) -> u64 {
        (self.times.count as u64 + self.values.count as u64 * self.values.width as u64) * self.nodes.len() as u64
    }

    fn add_to(self, animation: &mut Animation) -> Result<()> {
        let Self { nodes, property, interpolation, .. } = self;
        let (times, values) = (self.times.finite_floats()?, self.values.finite_floats()?);
        let Some(&end) = times.last() else { bail!("it has no keys") };
        ensure!(times.is_sorted(), "its key times do not ascend");
        animation.duration = animation.duration.max(end);
        let channel = |node| Channel { node, property, interpolation, times: times.clone(), values: values.clone() };
        animation.channels.extend(nodes.map(channel));
        Ok(())
    }
}
