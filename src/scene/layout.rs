//! Where everything in a scene stands. It needs no GPU.

use std::{
    collections::BTreeSet,
    ops::Range,
    sync::{
        OnceLock,
        atomic::{AtomicU64, Ordering},
    },
};

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{
    Bounds, SceneError, find,
    overlay::Overlay,
    own_light::Verdict,
    pace::Pace,
    shapes::{Shape, shapes},
    staging::Findings,
    trace::PendingTrees,
};
use crate::{
    asset::{Asset, Environment, Material, Node, Pose, Property, Transform, Vertex},
    edit::{Edits, Names},
};

/// What to choose from an asset, each by name or index.
#[derive(Clone, Debug, Default)]
pub struct SceneOptions {
    /// `None` plays [`Asset::concurrent_animations`].
    pub animation: Option<String>,
    /// A `KHR_materials_variants` variant.
    pub variant: Option<String>,
    /// The sky of `sky.mode=map`.
    pub environment: Option<Environment>,
    /// Laid over the file from the start.
    pub edits: Edits,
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
    /// In render space. Empty while it is hidden, so that every view culls it.
    pub bounds: Bounds,
    pub hidden: bool,
    /// Animated, deformed, faded, or moved at some time by the caller.
    pub movable: bool,
    /// An edit has moved it since the scene was made. It counts as static, but has its own tree so that it can go on.
    pub loose: bool,
}

impl Instance {
    fn new(node: usize, shape: usize, material: usize, movable: bool) -> Self {
        let (transform, previous) = (Affine3A::IDENTITY, Affine3A::IDENTITY);
        Self { node, shape, material, transform, previous, bounds: Bounds::EMPTY, hidden: true, movable, loose: false }
    }

    /// Whether it is part of the one tree in render space.
    pub fn is_fixed(&self) -> bool {
        !self.movable && !self.loose
    }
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
    /// For each node, whether it or an ancestor is hidden.
    pub(super) hidden: Vec<bool>,
    /// For each material, whether an animation may change how much light passes it.
    pub(super) fading: Vec<bool>,
    /// The materials that have changed since they were last sent to the GPU.
    pub(super) changed_materials: BTreeSet<usize>,
    pub(super) own_light: OnceLock<Verdict>,
    pub(super) pending_trees: Option<PendingTrees>,
    pub(super) findings: Findings,
    /// In seconds, as it was last set.
    pub(super) time: f64,
    pub(super) names: OnceLock<Names>,
    pub(super) overlay: Overlay,
    origin: DVec3,
    bounds: Bounds,
    static_bounds: Bounds,
    fixed_bounds: Bounds,
    /// The indices of the instances that are not fixed, ascending.
    movers: Vec<usize>,
    /// For each node, whether it or an ancestor has been animated or moved.
    node_moves: Vec<bool>,
    /// The nodes that edits have moved since the scene was made.
    loosened: BTreeSet<usize>,
    /// Without edits.
    pub(super) pose: Pose,
    /// The values of the pose that the asset's materials, lights and cameras have.
    applied: Vec<Vec<f32>>,
    playing: Vec<usize>,
    /// The pose has changed since the last placing.
    posed: bool,
    /// The last placing moved something, so the next must bring its velocity back to zero.
    moving: bool,
    /// An edit may have hidden or shown a fixed instance since the last placing.
    masked: bool,
    id: u64,
    revision: u64,
    static_revision: u64,
    static_pace: Pace,
    /// Changes with anything that the BVH's trees of triangles hold.
    pub(super) tree_revision: u64,
    material_revision: u64,
}

impl Layout {
    /// Poses an asset at time 0.
    pub fn new(asset: Asset, options: &SceneOptions) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let variant = options.variant.as_ref().map(|name| find("variant", name, asset.variants.iter())).transpose()?;
        let playing = match &options.animation {
            Some(name) => vec![find("animation", name, asset.animations.iter().map(|each| &each.name))?],
            None => asset.concurrent_animations(),
        };
        let pose = asset.rest_pose();
        let channels = asset.animations.iter().flat_map(|animation| &animation.channels);
        let switched: Vec<_> =
            channels.filter(|each| each.property == Property::Visibility).map(|each| each.node).collect();
        let mut never_shown = pose.hidden.clone();
        switched.iter().for_each(|&node| never_shown[node] = false);
        let mut fading = vec![false; asset.materials.len()];
        asset.pointers.fading(&asset.materials).for_each(|material| fading[material] = true);
        let (shapes, placed) = shapes(&asset, &asset.inherited(never_shown))?;
        let instance = |(node, shape): (usize, usize)| {
            let source = shapes[shape].source(&asset);
            let chosen = source.variant_materials.iter().find(|&&(each, _)| Some(each) == variant);
            let material = chosen.map_or(source.material, |&(_, material)| material);
            Instance::new(node, shape, material, shapes[shape].deformed_by.is_some() || fading[material])
        };
        let mut instances: Vec<_> = placed.into_iter().map(instance).collect();
        instances.sort_by_key(|instance| (instance.material, instance.shape));
        let runs = instances.chunk_by(|a, b| (a.material, a.shape) == (b.material, b.shape));
        let batches = runs.scan(0, |end, run| Some(std::mem::replace(end, *end + run.len())..*end)).collect();

        let mut layout = Self {
            world: Vec::new(),
            hidden: Vec::new(),
            changed_materials: BTreeSet::new(),
            own_light: OnceLock::new(),
            pending_trees: None,
            findings: Findings::default(),
            time: 0.0,
            names: OnceLock::new(),
            overlay: Overlay::default(),
            origin: DVec3::ZERO,
            bounds: Bounds::EMPTY,
            static_bounds: Bounds::EMPTY,
            fixed_bounds: Bounds::EMPTY,
            movers: Vec::new(),
            loosened: BTreeSet::new(),
            node_moves: vec![false; asset.nodes.len()],
            applied: pose.values.clone(),
            playing: Vec::new(),
            posed: false,
            moving: false,
            masked: false,
            id: new_revision(),
            revision: new_revision(),
            static_revision: new_revision(),
            static_pace: Pace::default(),
            tree_revision: new_revision(),
            material_revision: new_revision(),
            pose,
            fading,
            asset,
            shapes,
            instances,
            batches,
        };
        layout.make_movable(switched);
        layout.play_together(playing);
        layout.place(true, |_, _, _| {});
        layout.origin = layout.bounds.centre().as_dvec3();
        layout.place(true, |_, _, _| {});
        if !layout.bounds.radius().is_finite() {
            return Err(SceneError::Unbounded);
        }
        if !options.edits.is_empty() {
            layout.overlay(&options.edits)?;
            layout.loosened.clear();
            layout.instances.iter_mut().for_each(|instance| instance.loose = false);
            layout.place(true, |_, _, _| {});
        }
        Ok(layout)
    }

    /// What the scene was made from, with the lights and materials that animations and edits have made of it.
    pub fn asset(&self) -> &Asset {
        &self.asset
    }

    /// The index of the animation that plays, or of the first if several do.
    pub fn animation(&self) -> Option<usize> {
        self.playing.first().copied()
    }

    /// Which of the asset's animations a name or an index means.
    pub fn animation_index(&self, name: &str) -> Result<usize, SceneError> {
        find("animation", name, self.asset.animations.iter().map(|each| &each.name))
    }

    /// The indices of the animations that play.
    pub fn animations(&self) -> &[usize] {
        &self.playing
    }

    /// The seconds after which they repeat: those of the longest.
    pub fn duration(&self) -> f64 {
        self.playing.iter().map(|&index| f64::from(self.asset.animations[index].duration)).fold(0.0, f64::max)
    }

    /// Switches to the start of another animation, or to the rest pose.
    pub fn play(&mut self, animation: Option<usize>) {
        self.play_together(animation);
    }

    /// The same for several, on one timeline. Where they share a target, the last wins.
    pub fn play_together(&mut self, animations: impl IntoIterator<Item = usize>) {
        self.playing = animations.into_iter().filter(|&index| index < self.asset.animations.len()).collect();
        (self.pose, self.posed, self.own_light) = (self.asset.rest_pose(), true, OnceLock::new());
        let channels = self.playing.iter().flat_map(|&index| &self.asset.animations[index].channels);
        let of_nodes = channels.filter(|channel| !matches!(channel.property, Property::Pointer(_)));
        self.make_movable(of_nodes.map(|channel| channel.node).collect::<Vec<_>>());
        self.set_time(0.0);
        if self.overlay.is_laid() {
            self.lift_edits();
            self.own_light();
            self.lay_edits();
        }
    }

    /// Poses the scene at a time of its animations, which repeat.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = seconds;
        let duration = self.duration();
        let within = if seconds > duration && duration > 0.0 { seconds % duration } else { seconds };
        for &index in &self.playing {
            self.asset.animations[index].apply(within as f32, &mut self.pose);
            self.posed = true;
        }
    }

    /// The pose at a time within the animations.
    pub(super) fn pose_at(&self, seconds: f32) -> Pose {
        let mut pose = self.pose.clone();
        self.playing.iter().for_each(|&index| self.asset.animations[index].apply(seconds, &mut pose));
        pose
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
        let slot = item("light", &mut self.asset.lights, light)?;
        if !intensity.is_finite() {
            return Err(SceneError::NotFinite("intensity"));
        }
        slot.intensity = intensity;
        if self.own_light.get().is_some_and(|verdict| verdict.is_outshone_by(light, intensity)) {
            self.own_light.take();
        }
        Ok(())
    }

    /// The bounds of what a node and its descendants show, in render space. `None` if they show nothing.
    pub fn bounds_under(&self, node: usize) -> Option<Bounds> {
        let under = self.nodes_under([node]);
        let shown = self.instances.iter().filter(|instance| under[instance.node] && !instance.hidden);
        shown.map(|instance| instance.bounds).reduce(Bounds::union)
    }

    /// The materials that a node and its descendants draw with.
    pub fn materials_under(&self, node: usize) -> BTreeSet<usize> {
        let under = self.nodes_under([node]);
        self.instances.iter().filter(|instance| under[instance.node]).map(|instance| instance.material).collect()
    }

    /// The bounds of all geometry but added lights, in render space. Never empty.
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

    /// Changes whenever geometry moves, appears, vanishes or fades.
    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Changes whenever a material does.
    pub fn material_revision(&self) -> u64 {
        self.material_revision
    }

    /// Changes when geometry that had never moved starts to, and every few frames while edits change what is static.
    pub fn static_revision(&self) -> u64 {
        self.static_revision
    }

    /// The triangles of all instances, counting three indices of a line or point primitive as one.
    pub fn triangle_count(&self) -> u64 {
        let own = self.instances.iter().filter(|instance| !self.is_added(instance.node));
        own.map(|instance| self.shapes[instance.shape].indices.len() as u64 / 3).sum()
    }

    /// Each batch's first instance, which has the material and the shape of all, and the batch.
    pub(super) fn batches(&self) -> impl Iterator<Item = (&Instance, Range<usize>)> {
        self.batches.iter().map(|batch| (&self.instances[batch.start], batch.clone()))
    }

    /// The indices of the shown instances that emit light, and their emission.
    pub(super) fn emitting(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let batches = self.batches().map(|(first, batch)| (batch, self.asset.materials[first.material].emissive));
        batches
            .filter(|(_, emissive)| emissive.max_element() > 0.0)
            .flat_map(|(batch, emissive)| batch.map(move |index| (index, emissive)))
            .filter(|&(index, _)| !self.instances[index].hidden)
    }

    /// Whether [`Layout::place`] would change anything.
    pub(super) fn is_stale(&self) -> bool {
        self.posed || self.moving || self.static_pace.is_waiting()
    }

    /// Brings shapes and instances to the pose, and returns a range that holds every instance that changed.
    /// `deformed` is given each deformed shape, its vertices, and where they were unless this is a cut.
    pub(super) fn place(&mut self, cut: bool, deformed: impl Fn(&Shape, &[Vertex], Option<&[Vec3]>)) -> Range<usize> {
        puffin::profile_function!();
        (self.world, self.hidden) = self.edited_pose();
        let mut moved = self.follow_pointers();
        for shape in &mut self.shapes {
            if let Some(node) = shape.deformed_by {
                let vertices = self.asset.deform(node, shape.source(&self.asset), &self.pose, &self.world);
                let before = shape.deform(&vertices, cut);
                deformed(shape, &vertices, before.as_deref());
                moved |= matches!(shape.deformed, Some((_, true)));
            }
        }
        let all = std::mem::take(&mut self.masked) || cut;
        let chosen = if all { (0..self.instances.len()).collect() } else { self.movers.clone() };
        let (mut static_changed, mut fixed_changed) = (false, false);
        for &index in &chosen {
            let changed = self.place_instance(index, cut);
            moved |= changed;
            static_changed |= changed && !self.instances[index].movable;
            fixed_changed |= changed && self.instances[index].is_fixed();
        }
        if self.static_pace.is_due(static_changed, cut || fixed_changed) {
            self.static_revision = new_revision();
        }
        if fixed_changed {
            self.tree_revision = new_revision();
        }
        if all {
            self.sort_movers();
        }
        self.bound();

        (self.posed, self.moving) = (false, moved && !cut);
        if moved {
            self.revision = new_revision();
        }
        chosen.first().zip(chosen.last()).map_or(0..0, |(&first, &last)| first..last + 1)
    }

    /// Brings materials, lights and cameras to the pose. Returns whether that may change a shadow.
    fn follow_pointers(&mut self) -> bool {
        if self.applied == self.pose.values {
            return false;
        }
        self.lift_edits();
        let Asset { pointers, materials, lights, cameras, .. } = &mut self.asset;
        let changed = pointers.apply(&self.applied, &self.pose.values, (materials, lights, cameras));
        self.applied.clone_from(&self.pose.values);
        self.lay_edits();
        if !changed.is_empty() {
            self.material_revision = new_revision();
        }
        self.changed_materials.extend(&changed);
        changed.iter().any(|&material| self.fading[material])
    }

    /// Returns whether it moved, appeared or vanished.
    fn place_instance(&mut self, index: usize, cut: bool) -> bool {
        let transform = self.transform_of(&self.instances[index], &self.world);
        let instance = &mut self.instances[index];
        let shape = &self.shapes[instance.shape];
        let before = std::mem::replace(&mut instance.transform, transform);
        instance.previous = if cut || instance.hidden { transform } else { before };
        let was_hidden = std::mem::replace(&mut instance.hidden, self.hidden[instance.node]);
        instance.bounds = if instance.hidden { Bounds::EMPTY } else { shape.bounds.transformed(&transform) };
        transform != before || instance.hidden != was_hidden
    }

    /// From an instance's space to render space, with the nodes at `world`.
    pub(super) fn transform_of(&self, instance: &Instance, world: &[DAffine3]) -> Affine3A {
        let world = self.asset.drawn_transform(instance.node, self.shapes[instance.shape].source(&self.asset), world);
        Affine3A::from_mat3_translation(world.matrix3.as_mat3(), (world.translation - self.origin).as_vec3())
    }

    /// Bounds the fixed instances, and lists the others.
    fn sort_movers(&mut self) {
        self.movers = (0..self.instances.len()).filter(|&index| !self.instances[index].is_fixed()).collect();
        let fixed = self.instances.iter().filter(|instance| instance.is_fixed());
        self.fixed_bounds = fixed.fold(Bounds::EMPTY, |all, instance| all.union(instance.bounds));
    }

    fn bound(&mut self) {
        let movers = self.movers.iter().map(|&index| &self.instances[index]).filter(|each| !self.is_added(each.node));
        let around = |all: Bounds, instance: &Instance| all.union(instance.bounds);
        let still = movers.clone().filter(|instance| !instance.movable).fold(self.fixed_bounds, around);
        (self.static_bounds, self.bounds) = (still, movers.fold(still, around).or_unit());
    }

    /// For each node, whether it is one of these or a descendant of one.
    fn nodes_under(&self, nodes: impl IntoIterator<Item = usize>) -> Vec<bool> {
        let mut own = vec![false; self.asset.nodes.len()];
        nodes.into_iter().for_each(|node| own[node] = true);
        self.asset.inherited(own)
    }

    /// Takes in that edits have moved nodes, hidden or shown some, or changed materials and the light that passes them.
    pub(super) fn note_edits(&mut self, moved: Vec<usize>, masked: bool, materials: Vec<usize>, passed: bool) {
        (self.posed, self.masked) = (true, self.masked || masked);
        let new: Vec<_> = moved.into_iter().filter(|&node| self.loosened.insert(node)).collect();
        if !new.is_empty() {
            let under = self.nodes_under(new);
            for instance in self.instances.iter_mut().filter(|each| under[each.node] && each.is_fixed()) {
                (instance.loose, self.tree_revision) = (true, new_revision());
            }
            self.sort_movers();
        }
        if !materials.is_empty() {
            self.material_revision = new_revision();
        }
        self.changed_materials.extend(materials);
        if passed {
            [self.revision, self.static_revision, self.tree_revision] = [new_revision(); 3];
        }
    }

    /// Adds a node without a parent. Returns its index.
    pub(super) fn append_node(&mut self, node: Node) -> usize {
        self.pose.transforms.push(node.transform);
        self.pose.weights.push(Vec::new());
        self.pose.hidden.push(node.hidden);
        self.world.push(node.transform.to_affine());
        self.hidden.push(node.hidden);
        self.node_moves.push(true);
        self.asset.nodes.push(node);
        self.asset.nodes.len() - 1
    }

    /// Draws a shape at such a node, with a material of its own that has no textures. Returns the material's index.
    pub(super) fn append_instance(&mut self, node: usize, shape: usize, material: Material) -> usize {
        let index = self.instances.len();
        self.instances.push(Instance::new(node, shape, self.asset.materials.len(), true));
        self.batches.push(index..index + 1);
        self.movers.push(index);
        self.fading.push(false);
        self.tree_revision = new_revision();
        self.asset.materials.push(material);
        self.asset.materials.len() - 1
    }

    /// Marks what hangs on these nodes. Takes time only if some node is new among those that move.
    fn make_movable(&mut self, nodes: impl IntoIterator<Item = usize>) {
        let mut is_new = false;
        nodes.into_iter().for_each(|node| is_new |= !std::mem::replace(&mut self.node_moves[node], true));
        if !is_new {
            return;
        }
        self.node_moves = self.asset.inherited(std::mem::take(&mut self.node_moves));
        for instance in self.instances.iter_mut().filter(|each| self.node_moves[each.node] && !each.movable) {
            instance.movable = true;
            [self.static_revision, self.tree_revision] = [new_revision(); 2];
        }
        self.sort_movers();
        self.bound();
    }
}
