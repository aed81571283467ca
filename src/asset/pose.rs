//! Where the nodes are at one moment.

use std::collections::HashSet;

use glam::{DAffine3, DQuat, DVec3, DVec4};

use super::{Animation, Asset, Channel, Interpolation, Property, Transform};

/// Each node's local transform, morph weights and own visibility, and the values of what pointers drive.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Pose {
    pub transforms: Vec<Transform>,
    pub weights: Vec<Vec<f32>>,
    pub hidden: Vec<bool>,
    /// For each of [`Asset::pointers`]; empty where the file's own value holds.
    pub values: Vec<Vec<f32>>,
}

impl Transform {
    pub fn to_affine(&self) -> DAffine3 {
        DAffine3::from_scale_rotation_translation(self.scale, self.rotation, self.translation)
    }
}

/// The rotation of a quaternion of any length; none for a length of 0.
pub(super) fn unit_rotation(xyzw: DVec4) -> DQuat {
    DQuat::from_vec4(xyzw.normalize_or(DVec4::W))
}

#[doc(hidden)]
impl Asset {
    /// The pose that the file stores, with no animation applied.
    pub fn rest_pose(&self) -> Pose {
        Pose {
            transforms: self.nodes.iter().map(|node| node.transform).collect(),
            weights: self.nodes.iter().map(|node| node.weights.clone()).collect(),
            hidden: self.nodes.iter().map(|node| node.hidden).collect(),
            values: vec![Vec::new(); self.pointers.count()],
        }
    }

    /// Each node's world-from-local transform.
    pub fn world_transforms(&self, pose: &Pose) -> Vec<DAffine3> {
        let mut world: Vec<DAffine3> = Vec::with_capacity(self.nodes.len());
        for (node, transform) in self.nodes.iter().zip(&pose.transforms) {
            let local = transform.to_affine();
            world.push(node.parent.map_or(local, |parent| world[parent] * local));
        }
        world
    }

    /// For each node, whether `own` holds for it or for an ancestor, as being hidden does.
    pub fn inherited(&self, mut own: Vec<bool>) -> Vec<bool> {
        for (index, node) in self.nodes.iter().enumerate() {
            own[index] |= node.parent.is_some_and(|parent| own[parent]);
        }
        own
    }

    /// The animations that play unless one is chosen: each that shares no target with an earlier one of them. Blender
    /// writes one for each object, whereas a character's walk and run drive the same joints.
    pub fn concurrent_animations(&self) -> Vec<usize> {
        let mut driven = HashSet::new();
        let is_free = |&index: &usize| {
            let targets = self.animations[index].channels.iter().map(|channel| match channel.property {
                Property::Weight(_) => (channel.node, Property::Weights),
                property => (channel.node, property),
            });
            let is_free = !targets.clone().any(|target| driven.contains(&target));
            driven.extend(targets.filter(|_| is_free));
            is_free
        };
        (0..self.animations.len()).filter(is_free).collect()
    }
}

#[doc(hidden)]
impl Animation {
    /// Overwrites what this animation drives. Before its first key and after its last, a channel holds still.
    pub fn apply(&self, seconds: f32, pose: &mut Pose) {
        for channel in &self.channels {
            let span = Span::at(channel, seconds);
            let node = channel.node;
            match channel.property {
                Property::Translation => pose.transforms[node].translation = span.vector(),
                Property::Rotation => pose.transforms[node].rotation = span.rotation(),
                Property::Scale => pose.transforms[node].scale = span.vector(),
                Property::Weights => {
                    for (target, weight) in pose.weights[node].iter_mut().enumerate() {
                        *weight = span.component(target) as f32;
                    }
                }
                Property::Weight(target) => pose.weights[node][target] = span.component(0) as f32,
                Property::Visibility => pose.hidden[node] = span.component(0) == 0.0,
                Property::Pointer(index) => {
                    let width = channel.values.len() / channel.times.len() / channel.interpolation.elements_per_key();
                    pose.values[index].clear();
                    pose.values[index].extend((0..width).map(|component| span.component(component) as f32));
                }
            }
        }
    }
}

impl Interpolation {
    /// A spline key is an in-tangent, a value and an out-tangent.
    pub(super) fn elements_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// The two keys around a moment. The formulas are those of the glTF 2.0 specification, appendix C.
struct Span<'a> {
    channel: &'a Channel,
    keys: [usize; 2],
    seconds: f64,
    /// From 0 at the first key to 1 at the second.
    progress: f64,
}

impl<'a> Span<'a> {
    fn at(channel: &'a Channel, moment: f32) -> Self {
        let passed = channel.times.partition_point(|&time| time <= moment);
        let keys = [passed.saturating_sub(1), passed.min(channel.times.len() - 1)];
        let [start, end] = keys.map(|key| f64::from(channel.times[key]));
        let progress = if end > start { (f64::from(moment) - start) / (end - start) } else { 0.0 };
        Self { channel, keys, seconds: end - start, progress }
    }

    fn stored(&self, key: usize, element: usize, component: usize) -> f64 {
        let Channel { times, values, interpolation, .. } = self.channel;
        let key_length = values.len() / times.len();
        values[key * key_length + element * key_length / interpolation.elements_per_key() + component].into()
    }

    fn component(&self, component: usize) -> f64 {
        let ([from, to], t) = (self.keys, self.progress);
        let stored = |key, element| self.stored(key, element, component);
        match self.channel.interpolation {
            Interpolation::Step => stored(from, 0),
            Interpolation::Linear => stored(from, 0) * (1.0 - t) + stored(to, 0) * t,
            Interpolation::CubicSpline => {
                let ease = t * t * (3.0 - 2.0 * t);
                let tangents = stored(from, 2) * (1.0 - t) - stored(to, 0) * t;
                stored(from, 1) * (1.0 - ease) + stored(to, 1) * ease + self.seconds * t * (1.0 - t) * tangents
            }
        }
    }

    fn vector(&self) -> DVec3 {
        DVec3::from_array(std::array::from_fn(|axis| self.component(axis)))
    }

    fn rotation(&self) -> DQuat {
        let rotation = |component: &dyn Fn(usize) -> f64| unit_rotation(DVec4::from_array([0, 1, 2, 3].map(component)));
        if self.channel.interpolation == Interpolation::Linear {
            let [from, to] = self.keys.map(|key| rotation(&|axis| self.stored(key, 0, axis)));
            from.slerp(to, self.progress)
        } else {
            rotation(&|axis| self.component(axis))
        }
    }
}
