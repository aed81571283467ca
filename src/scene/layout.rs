//! Where everything in a scene stands. It needs no GPU.

use std::{
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{
    Bounds, SceneError, find,
    shapes::{Shape, shapes},
    trace::PendingTrees,
};
use crate::asset::{Asset, Environment, Pose, Transform, Vertex};

/// What to choose from an asset, each by name or index.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    /// `None` plays the first, if there is one.
    pub animation: Option<String>,
    /// A `KHR_materials_variants` variant.
    pub variant: Option<String>,
    /// The sky of `sky.mode=map`.
    pub environment: Option<Environment>,
}

/// One primitive at one node.
#[derive(Clone, Debug)]
pub(super) struct Instance {
    pub node: usize,
    pub shape: usize,
    pub material: usize,
    /// From the node's space to render space.
    pub transform: Affine3A,
    pub previous: Affine3A,
    /// In render space.
    pub bounds: Bounds,
    /// Animated, deformed, or moved at some time by the caller.
    pub movable: bool,
}

/// A number that no scene has used yet, so that what a view caches for one scene never passes for another's.
fn new_revision() -> u64 {
    static LATEST: AtomicU64 = AtomicU64::new(0);
    LATEST.fetch_add(1, Ordering::Relaxed) + 1
}

fn item<'a, T>(kind: &'static str, items: &'a mut [T], index: usize) -> Result<&'a mut T, SceneError> {
    let count = items.len();
    items.get_mut(index).ok_or(SceneError::OutOfRange { kind, index, count })
}

/// An asset's instances in a pose: the part of a [`Scene`](super::Scene) that can be made while the device opens.
#[derive(Debug)]
pub struct Layout {
    pub(super) asset: Asset,
    pub(super) shapes: Vec<Shape>,
    pub(super) instances: Vec<Instance>,
    /// The runs of instances that share a material and a shape, sorted by both.
    batches: Vec<Range<usize>>,
    pub(super) world: Vec<DAffine3>,
    pub(super) pending_trees: Option<PendingTrees>,
    origin: DVec3,
    bounds: Bounds,
    static_bounds: Bounds,
    /// The indices of the movable instances, ascending.
    movers: Vec<usize>,
    /// For each node, whether it or an ancestor has been animated or moved.
    node_moves: Vec<bool>,
    pose: Pose,
    animation: Option<usize>,
    /// The pose has changed since the last placing.
    posed: bool,
    /// The last placing moved something, so the next must bring its velocity back to zero.
    moving: bool,
    id: u64,
    revision: u64,
    static_revision: u64,
}

impl Layout {
    /// Poses an asset at time 0.
    pub fn new(asset: Asset, options: &SceneOptions) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let variant = options.variant.as_ref().map(|name| find("variant", name, asset.variants.iter())).transpose()?;
        let animation = match &options.animation {
            Some(name) => Some(find("animation", name, asset.animations.iter().map(|each| &each.name))?),
            None => (!asset.animations.is_empty()).then_some(0),
        };
        let (shapes, placed) = shapes(&asset)?;
        let instance = |(node, shape): (usize, usize)| {
            let source = shapes[shape].source(&asset);
            let chosen = source.variant_materials.iter().find(|&&(each, _)| Some(each) == variant);
            Instance {
                node,
                shape,
                material: chosen.map_or(source.material, |&(_, material)| material),
                transform: Affine3A::IDENTITY,
                previous: Affine3A::IDENTITY,
                bounds: Bounds::EMPTY,
                movable: shapes[shape].deformed_by.is_some(),
            }
        };
        let mut instances: Vec<_> = placed.into_iter().map(instance).collect();
        instances.sort_by_key(|instance| (instance.material, instance.shape));
        let runs = instances.chunk_by(|a, b| (a.material, a.shape) == (b.material, b.shape));
        let batches = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end)).collect();

        let mut layout = Self {
            world: Vec::new(),
            pending_trees: None,
            origin: DVec3::ZERO,
            bounds: Bounds::EMPTY,
            static_bounds: Bounds::EMPTY,
            movers: Vec::new(),
            node_moves: vec![false; asset.nodes.len()],
            pose: asset.rest_pose(),
            animation: None,
            posed: false,
            moving: false,
            id: new_revision(),
            revision: new_revision(),
            static_revision: new_revision(),
            asset,
            shapes,
            instances,
            batches,
        };
        layout.play(animation);
        layout.place(true, |_, _, _| {});
        layout.origin = layout.bounds.centre().as_dvec3();
        layout.place(true, |_, _, _| {});
        if layout.bounds.radius().is_finite() { Ok(layout) } else { Err(SceneError::Unbounded) }
    }

    /// What the scene was made from.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// The index of the animation that plays.
    pub fn animation(&self) -> Option<usize> {
        self.animation
    }

    /// Switches to the start of another animation, or to the rest pose.
    pub fn play(&mut self, animation: Option<usize>) {
        self.animation = animation.filter(|&index| index < self.asset.animations.len());
        self.pose = self.asset.rest_pose();
        self.posed = true;
        let channels = self.animation.iter().flat_map(|&index| &self.asset.animations[index].channels);
        self.make_movable(channels.map(|channel| channel.node).collect::<Vec<_>>());
        self.set_time(0.0);
    }

    /// Poses the scene at a time of its animation, which repeats.
    pub fn set_time(&mut self, seconds: f64) {
        if let Some(animation) = self.animation.map(|index| &self.asset.animations[index]) {
            let duration = f64::from(animation.duration);
            let within = if seconds > duration && duration > 0.0 { seconds % duration } else { seconds };
            animation.apply(within as f32, &mut self.pose);
            self.posed = true;
        }
    }

    /// Moves a node within its parent, with its meshes, lights, cameras and children.
    pub fn set_transform(&mut self, node: usize, transform: Transform) -> Result<(), SceneError> {
        let Transform { translation, rotation, scale } = transform;
        let slot = item("node", &mut self.pose.transforms, node)?;
        if !(translation.is_finite() && rotation.is_finite() && scale.is_finite()) {
            return Err(SceneError::NotFinite("transform"));
        }
        *slot = transform;
        self.posed = true;
        self.make_movable([node]);
        Ok(())
    }

    /// Sets a light's colour times its intensity.
    pub fn set_light(&mut self, light: usize, intensity: Vec3) -> Result<(), SceneError> {
        let light = item("light", &mut self.asset.lights, light)?;
        if !intensity.is_finite() {
            return Err(SceneError::NotFinite("intensity"));
        }
        light.intensity = intensity;
        Ok(())
    }

    /// The bounds of all geometry, in render space. Never empty.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// The bounds of what never moves, in render space. Never empty.
    pub fn static_bounds(&self) -> Bounds {
        self.static_bounds.or_unit()
    }

    /// The point of the file's world space that is the origin of render space.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// Tells this scene from every other.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// Changes whenever geometry moves.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Changes when geometry that had never moved starts to.
    pub fn static_revision(&self) -> u64 {
        self.static_revision
    }

    /// The triangles of all instances, counting three indices of a line or point primitive as one.
    pub fn triangle_count(&self) -> u64 {
        self.instances.iter().map(|instance| self.shapes[instance.shape].indices.len() as u64 / 3).sum()
    }

    /// Each batch's first instance, which has the material and the shape of all, and the batch.
    pub(super) fn batches(&self) -> impl Iterator<Item = (&Instance, Range<usize>)> {
        self.batches.iter().map(|batch| (&self.instances[batch.start], batch.clone()))
    }

    /// The indices of the instances that emit light, and their emission.
    pub(super) fn emitting(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let batches = self.batches().map(|(first, batch)| (batch, self.asset.materials[first.material].emissive));
        batches
            .filter(|(_, emissive)| emissive.max_element() > 0.0)
            .flat_map(|(batch, emissive)| batch.map(move |index| (index, emissive)))
    }

    /// Whether [`Layout::place`] would change anything.
    pub(super) fn is_stale(&self) -> bool {
        self.posed || self.moving
    }

    /// Brings shapes and instances to the pose, and returns a range that holds every instance that changed.
    /// `deformed` is given each deformed shape, its vertices, and where they were unless this is a cut.
    pub(super) fn place(&mut self, cut: bool, deformed: impl Fn(&Shape, &[Vertex], Option<&[Vec3]>)) -> Range<usize> {
        puffin::profile_function!();
        self.world = self.asset.world_transforms(&self.pose);
        let mut moved = false;
        for shape in &mut self.shapes {
            if let Some(node) = shape.deformed_by {
                let vertices = self.asset.deform(node, shape.source(&self.asset), &self.pose, &self.world);
                let before = shape.deform(&vertices, cut);
                deformed(shape, &vertices, before.as_deref());
                moved |= matches!(shape.deformed, Some((_, true)));
            }
        }
        let chosen = if cut { (0..self.instances.len()).collect() } else { self.movers.clone() };
        chosen.iter().for_each(|&index| moved |= self.place_instance(index, cut));
        if cut {
            self.sort_movers();
        }
        let moving = self.movers.iter().map(|&index| self.instances[index].bounds);
        self.bounds = moving.fold(self.static_bounds, Bounds::union).or_unit();

        (self.posed, self.moving) = (false, moved && !cut);
        if moved {
            self.revision = new_revision();
        }
        chosen.first().zip(chosen.last()).map_or(0..0, |(&first, &last)| first..last + 1)
    }

    /// Returns whether it moved.
    fn place_instance(&mut self, index: usize, cut: bool) -> bool {
        let instance = &mut self.instances[index];
        let shape = &self.shapes[instance.shape];
        let world = self.asset.drawn_transform(instance.node, shape.source(&self.asset), &self.world);
        let transform =
            Affine3A::from_mat3_translation(world.matrix3.as_mat3(), (world.translation - self.origin).as_vec3());
        let before = std::mem::replace(&mut instance.transform, transform);
        instance.previous = if cut { transform } else { before };
        instance.bounds = shape.bounds.transformed(&transform);
        transform != before
    }

    /// Lists the movable instances, and bounds the others.
    fn sort_movers(&mut self) {
        self.movers = (0..self.instances.len()).filter(|&index| self.instances[index].movable).collect();
        let fixed = self.instances.iter().filter(|instance| !instance.movable);
        self.static_bounds = fixed.fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds));
    }

    /// Marks what hangs on these nodes. Takes time only if some node is new among those that move.
    fn make_movable(&mut self, nodes: impl IntoIterator<Item = usize>) {
        let mut is_new = false;
        nodes.into_iter().for_each(|node| is_new |= !std::mem::replace(&mut self.node_moves[node], true));
        if !is_new {
            return;
        }
        for (index, node) in self.asset.nodes.iter().enumerate() {
            self.node_moves[index] |= node.parent.is_some_and(|parent| self.node_moves[parent]);
        }
        for instance in self.instances.iter_mut().filter(|each| self.node_moves[each.node] && !each.movable) {
            instance.movable = true;
            self.static_revision = new_revision();
        }
        self.sort_movers();
    }
}
