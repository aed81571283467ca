//! Where everything in a scene stands. It needs no GPU.

mod editing;
mod placing;
mod playback;

use std::{collections::BTreeSet, ops::Range, sync::OnceLock};

use glam::{Affine3A, DAffine3, DVec3, Vec3};

use super::{
    Bounds, SceneError,
    filling::Filling,
    find,
    overlay::Overlay,
    own_light::Verdict,
    pace::Pace,
    shapes::{Shape, shapes},
    staging::Findings,
};
use crate::{
    asset::{Asset, Environment, Pose, Property, Transform},
    edit::{Edits, Names},
    world::new_stamp,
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
    pub(super) filling: Filling,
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
    /// This and the revisions are stamps, so what a view keeps of one scene never passes for another's.
    id: u64,
    revision: u64,
    static_revision: u64,
    static_pace: Pace,
    material_revision: u64,
}

impl Layout {
    /// Poses an asset at time 0.
    pub fn new(asset: Asset, options: &SceneOptions) -> Result<Self, SceneError> {
        puffin::profile_function!();
        let variant = options.variant.as_ref().map(|name| find("variant", name, asset.variants.iter())).transpose()?;
        let playing = match &options.animation {
            Some(name) => vec![playback::find_animation(&asset, name)?],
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
            filling: Filling::default(),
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
            id: new_stamp(),
            revision: new_stamp(),
            static_revision: new_stamp(),
            static_pace: Pace::default(),
            material_revision: new_stamp(),
            pose,
            fading,
            asset,
            shapes,
            instances,
            batches,
        };
        layout.make_movable(switched);
        layout.play_together(playing);
        layout.place(true);
        layout.origin = layout.bounds.centre().as_dvec3();
        layout.place(true);
        if !layout.bounds.radius().is_finite() {
            return Err(SceneError::Unbounded);
        }
        if !options.edits.is_empty() {
            layout.overlay(&options.edits)?;
            layout.loosened.clear();
            layout.instances.iter_mut().for_each(|instance| instance.loose = false);
            layout.place(true);
        }
        layout.fill()?;
        Ok(layout)
    }

    /// What the scene was made from, with the lights and materials that animations and edits have made of it.
    pub fn asset(&self) -> &Asset {
        &self.asset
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

    /// Whether any surface emits light.
    pub fn emits(&self) -> bool {
        self.emitting().next().is_some()
    }

    /// The indices of the shown instances that emit light, and their emission.
    pub(super) fn emitting(&self) -> impl Iterator<Item = (usize, Vec3)> {
        let batches = self.batches().map(|(first, batch)| (batch, self.asset.materials[first.material].emissive));
        batches
            .filter(|(_, emissive)| emissive.max_element() > 0.0)
            .flat_map(|(batch, emissive)| batch.map(move |index| (index, emissive)))
            .filter(|&(index, _)| !self.instances[index].hidden)
    }
}
