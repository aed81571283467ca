//! Animations. All are kept, so that their indices are the file's, but only with the channels that move this scene.

use std::ops::Range;

use gltf::json::{Index, animation as json};

use super::accessor::Accessor;
use super::document::{Document, lookup, name_of};
use super::nodes::Nodes;
use super::pointers;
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

pub fn read(document: &Document, nodes: &Nodes, pointers: &mut pointers::Builder) -> Result<Vec<Animation>> {
    let mut plans = Vec::new();
    for (animation, json) in document.root.animations.iter().enumerate() {
        for (index, channel) in json.channels.iter().enumerate() {
            let place = format!("animation {animation}, channel {index}");
            plans.extend(
                Plan::new(document, nodes, pointers, (animation, index), channel)
                    .at(&place)?
                    .map(|plan| (animation, place, plan)),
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

/// What a channel drives.
struct Target {
    nodes: Range<usize>,
    property: Property,
    /// The components of an element, and the elements of a key.
    width: usize,
    elements: usize,
}

impl Target {
    /// `path` is what follows the node in a pointer. `None` if that moves nothing in the scene.
    fn in_node(nodes: &Nodes, node: usize, path: &str) -> Result<Option<Self>> {
        let Some(placement) = lookup(&nodes.placements, node, "node")? else { return Ok(None) };
        let (itself, drawers) = (placement.node..placement.node + 1, placement.drawers.clone());
        let morph_targets = nodes.list[drawers.clone()].first().map_or(0, |node| node.weights.len());
        let one_weight = path.strip_prefix("weights/").and_then(|target| target.parse().ok());
        let (property, nodes, width, elements) = match (path, one_weight) {
            ("translation", _) => (Property::Translation, itself, 3, 1),
            ("rotation", _) => (Property::Rotation, itself, 4, 1),
            ("scale", _) => (Property::Scale, itself, 3, 1),
            ("extensions/KHR_node_visibility/visible", _) => (Property::Visibility, itself, 1, 1),
            ("weights", _) if morph_targets > 0 => (Property::Weights, drawers, 1, morph_targets),
            (_, Some(target)) if target < morph_targets => (Property::Weight(target), drawers, 1, 1),
            _ => return Ok(None),
        };
        Ok(Some(Self { nodes, property, width, elements }))
    }

    fn at_pointer(
        document: &Document,
        nodes: &Nodes,
        pointers: &mut pointers::Builder,
        pointer: &str,
        values: Index<gltf::json::Accessor>,
    ) -> Result<Option<Self>> {
        let in_node = pointer.strip_prefix("/nodes/").and_then(|rest| rest.split_once('/'));
        if let Some((Ok(node), path)) = in_node.map(|(node, path)| (node.parse(), path)) {
            return Self::in_node(nodes, node, path);
        }
        let width = Accessor::new(document, values, &[1, 2, 3, 4])?.width;
        let number = pointers.number(document, pointer, width)?;
        Ok(number.map(|number| Self { nodes: 0..1, property: Property::Pointer(number), width, elements: 1 }))
    }
}

impl<'a> Plan<'a> {
    /// `None` for a channel that changes nothing in the scene.
    fn new(
        document: &'a Document,
        nodes: &Nodes,
        pointers: &mut pointers::Builder,
        (animation, channel): (usize, usize),
        json: &json::Channel,
    ) -> Result<Option<Self>> {
        let keys = || lookup(&document.root.animations[animation].samplers, json.sampler.value(), "sampler");
        let written = &document.source["animations"][animation]["channels"][channel]["target"];
        let target =
            match (written["extensions"]["KHR_animation_pointer"]["pointer"].as_str(), json.target.node.value()) {
                (Some(pointer), _) => {
                    let target = Target::at_pointer(document, nodes, pointers, pointer, keys()?.output);
                    document.tolerate(target.at(format_args!("animation pointer {pointer}")), "it is skipped").flatten()
                }
                (None, NO_INDEX) => None,
                (None, node) => Target::in_node(nodes, node, written["path"].as_str().unwrap_or_default())?,
            };
        let Some(Target { nodes, property, width, elements }) = target else { return Ok(None) };
        let keys = keys()?;
        let pointer = format!("/animations/{animation}/samplers/{}/interpolation", json.sampler);
        let interpolation = match document.known(keys.interpolation, pointer, "an interpolation")? {
            json::Interpolation::Step => Interpolation::Step,
            json::Interpolation::Linear => Interpolation::Linear,
            json::Interpolation::CubicSpline => Interpolation::CubicSpline,
        };
        // A switch has nothing between its keys, whatever the file says.
        let is_switch = property == Property::Visibility && interpolation == Interpolation::Linear;
        let interpolation = if is_switch { Interpolation::Step } else { interpolation };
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
